"""From the ways that people name a language to its ISO 639-3 code."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..model.errors import UsageError
from .local_names import LOCAL_NAMES

_PRIVATE_USE = re.compile(r"q[a-t][a-z]")  # the codes that ISO 639 leaves free
_TAG = re.compile(  # BCP 47: lug_Latn, en-GB, es-419, ca-valencia, lgg-x-terego
    r"(?P<name>.+?)(?:[_-](?P<script>[a-z]{4}))?(?:[_-](?:[a-z]{2}|\d{3}))?"
    r"(?P<rest>(?:-(?:[a-z]{5,8}|\d[a-z\d]{3,7}))*(?:-[a-z](?:-[a-z\d]{1,8})+)?)"
)
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ꞌʼ", "'"))
_LONGEST_NAME = 100


def _iso() -> Any:
    import pycountry  # not at the top: a language that is given by its code needs no list

    return pycountry


@cache
def _codes() -> dict[str, str]:
    fields = ("bibliographic", "alpha_2", "alpha_3")
    return {getattr(lang, field): lang.alpha_3 for field in fields for lang in _iso().languages if hasattr(lang, field)}


@cache
def _names() -> dict[str, set[str]]:
    """The languages that each name may mean, as it is listed and as it is typed: `Ma'di` also gives `madi`."""
    listed = [
        (getattr(language, field), language.alpha_3)
        for language in _iso().languages
        for field in ("name", "common_name")
        if hasattr(language, field)
    ]
    names = defaultdict(set)
    for name, code in [*listed, *((name, code) for code, own in LOCAL_NAMES.items() for name in own)]:
        name = _folded(name)
        names[name].add(code)
        if "(individual language)" not in name:  # its macrolanguage has the same name, and is the usual code
            bare = re.sub(r" \(.*\)", "", name)
            names[bare].add(code)
            names[re.sub("[' \u0300-\u036f-]", "", bare)].add(code)
    return dict(names)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.strip().casefold().translate(_APOSTROPHES))


def meanings(name: str) -> list[str]:
    """The code of each language that `name` may mean. A script is kept, as in `srp_Cyrl`."""
    folded = _folded(name)
    if len(folded) > _LONGEST_NAME:
        return []
    if code := _codes().get(folded):  # `Soo` is a language of Uganda, and `soo` the code of another
        return sorted({code, *(other for other, own in LOCAL_NAMES.items() if name.strip() in own)})
    if found := _names().get(folded) or (len(folded) > 6 and _names().get(re.sub("[ -]", "", folded))):
        return sorted(found)
    if not (tag := _TAG.fullmatch(folded)):
        return []
    if code := tag["name"] if _PRIVATE_USE.fullmatch(tag["name"]) else _codes().get(tag["name"]):
        codes = [code] if not tag["rest"] or "-x-" in folded or is_familiar(code) else []  # not `sub-topic`
    else:
        codes = [] if tag["rest"] else sorted(_names().get(tag["name"], ()))
    if tag["script"] is None:
        return codes
    script = _iso().scripts.get(alpha_4=tag["script"])
    return [f"{code}_{script.alpha_4}" for code in codes] if script else []


def find_language(name: str) -> str | None:
    """`Luganda`, `lg` and `LUG` give `lug`. `None` if `name` is no language, and an error if it is that of several."""
    if len(codes := meanings(name)) > 1:
        raise UsageError(f"'{name.strip()}' {is_shared(codes)}. Write the code that you mean in its place.")
    return codes[0] if codes else None


def is_shared(codes: Sequence[str]) -> str:
    """Words for a message."""
    names = (f"{code} is {_iso().languages.get(alpha_3=without_script(code)).name}" for code in codes)
    return f"names more than one language: {'; '.join(names)}"


def is_familiar(code: str) -> bool:
    """Uganda's languages, and those with a two-letter code. The other 7,700 have codes that spell everyday words."""
    code = without_script(code)
    return code in LOCAL_NAMES or hasattr(_iso().languages.get(alpha_3=code), "alpha_2")


def language_name(code: str) -> str:
    """`lug` gives `Luganda`. A code that has no name stands for itself."""
    bare, _, script = code.partition("_")
    [name, *_] = LOCAL_NAMES.get(bare) or [getattr(_iso().languages.get(alpha_3=bare), "name", bare)]
    return f"{name} ({script})" if script else name


def short_code(code: str) -> str:
    """As web pages and forms have it: two letters, if the language has such a code."""
    bare, _, script = code.partition("_")
    return getattr(_iso().languages.get(alpha_3=bare), "alpha_2", bare) + (f"-{script}" if script else "")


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
    if name in known:
        return name
    fitting = [form for code in meanings(name) for form in dict.fromkeys((code, without_script(code))) if form in known]
    if not fitting:  # NLLB has swh, which is "Swahili (individual language)", and not swa
        names = {f"{language_name(code)} (individual language)" for code in meanings(name)}
        fitting = [code for code in known if language_name(code) in names]
    if len(set(map(without_script, fitting))) > 1:
        find_language(name)  # which refuses it
    return fitting[0] if fitting else name
