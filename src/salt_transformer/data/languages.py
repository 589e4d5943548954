"""From the ways that people name a language to its ISO 639-3 code."""

import re
from collections.abc import Sequence
from functools import cache

import pycountry

from ..model.errors import UsageError
from .salt import LANGUAGE_NAMES

_PRIVATE_USE = re.compile(r"q[a-t][a-z]")  # the codes that ISO 639 leaves free
_WITH_SUFFIX = re.compile(r"(?P<name>.+?)(?:[_-](?P<script>[a-z]{4}))?(?:[_-][a-z]{2})?")  # lug_Latn, en-GB


@cache
def _codes() -> dict[str, str]:
    """Every name and code, in small letters. Where two languages share one, the later entry wins."""
    languages = sorted(pycountry.languages, key=lambda language: hasattr(language, "alpha_2"))
    codes = {re.sub(r" \(.*\)", "", language.name).casefold(): language.alpha_3 for language in languages}
    for field in ("name", "common_name", "bibliographic", "alpha_2", "alpha_3"):
        codes |= {getattr(lang, field).casefold(): lang.alpha_3 for lang in languages if hasattr(lang, field)}
    return codes | LANGUAGE_NAMES


def find_language(name: str) -> str | None:
    """`Luganda`, `lg` and `LUG` give `lug`. A script is kept, as in `srp_Cyrl`. `None` if `name` is no language."""
    name = name.strip().casefold()
    if code := _codes().get(name):
        return code
    if not (match := _WITH_SUFFIX.fullmatch(name)):
        return None
    code = match["name"] if _PRIVATE_USE.fullmatch(match["name"]) else _codes().get(match["name"])
    if code is None or match["script"] is None:
        return code
    script = pycountry.scripts.get(alpha_4=match["script"])
    return f"{code}_{script.alpha_4}" if script else None


def language_name(code: str) -> str:
    """`lug` gives `Luganda`. A code that has no name stands for itself."""
    bare, _, script = code.partition("_")
    ours = next((name.title() for name, known in LANGUAGE_NAMES.items() if known == bare), None)
    name = ours or getattr(pycountry.languages.get(alpha_3=bare), "name", bare)
    return f"{name} ({script})" if script else name


def without_script(code: str) -> str:
    return code.partition("_")[0]


def drop_needless_scripts(codes: Sequence[str]) -> list[str]:
    """Keep a script only where it separates two of `codes`."""
    bare = [without_script(code) for code in set(codes)]
    return [code if bare.count(without_script(code)) > 1 else without_script(code) for code in codes]


def parse_languages(names: str | Sequence[str], fewest: int = 2) -> list[str]:
    """The codes for a list such as `eng,lug`."""
    codes = []
    for name in names.split(",") if isinstance(names, str) else names:
        if (code := find_language(name)) is None:
            raise UsageError(
                f"'{name}' is not a language that ISO 639-3 lists. Give its three-letter code, "
                "or one from qaa to qtz for a language that has none."
            )
        codes.append(code)
    if len(set(codes)) < max(len(codes), fewest):
        raise UsageError(f"Give two or more different languages, such as eng,lug; not {','.join(codes)}.")
    return drop_needless_scripts(codes)


def match_language(name: str, known: Sequence[str]) -> str:
    """The one of `known` that `name` means, or else `name` itself, for the caller to refuse."""
    if name in known or (code := find_language(name)) is None:
        return name
    return next((candidate for candidate in (code, without_script(code)) if candidate in known), name)
