"""`evaluate`: score a model on a split of a corpus."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..data.directions import Direction, available_directions, sentence_pairs
from ..data.parts import Languages, Source, read_sources
from ..data.table import Table
from ..drafts import new_folder
from ..model.errors import UsageError
from ..translating.translator import Translator
from .comparison import check_size, compare
from .outputs import holds_translations, read_translations, write_results
from .rows import choose_rows
from .scores import PairsByDirection, Translations, by_direction, score_translations, sunbird_bleu, translate_pairs

logger = logging.getLogger(__name__)


def evaluate(
    data: Source | Sequence[Source],
    *,
    split: str | None = None,
    src_lang: str | None = None,
    tgt_lang: str | None = None,
    model: str | Path = "bundled",
    against: str | Path | None = None,
    output: str | Path | None = None,
    languages: Languages | None = None,
    beams: int | None = None,
    device: str | None = None,
    engine: str | None = None,
) -> dict[str, Any]:
    """Score `model` in every direction that it was trained on and that `data` has.

    Args:
        split: `dev`, `test`, `train`, or `all` for every row. By default, a source's own dev split, or else all
            of its rows, less any that were trained on.
        src_lang: Score only directions from this language.
        tgt_lang: Score only directions into this language.
        against: A system to compare with: a model, or a file or folder of its translations.
        output: A new or empty folder for the translations and the scores.
        beams: The beam size, in place of the model's own.
        engine: `ctranslate2` or `torch`, as for `Translator`.

    Returns:
        `{"directions": {"eng-lug": {"bleu", "chrf", "sentences"}}, "mean": {"bleu", "chrf"}, "signatures": {}}`,
        with `"sunbird_bleu"`, `"left_out"`, and `"against"` if that was given.
    """
    folder = None if output is None else new_folder(output)
    options: dict[str, Any] = {"device": device, "beams": beams}
    translator = Translator(model, engine=engine, **options)
    other = None if against is None or _is_translations(against) else _other_model(against, engine=engine, **options)
    models = {str(model): translator.folder.path} | ({str(against): other.folder.path} if other else {})
    table, left_out = choose_rows(read_sources(data, languages), split, models)
    pairs = {d: sentence_pairs(table, d) for d in _directions(translator, table, src_lang, tgt_lang)}
    theirs = None if against is None else _other_system(against, other, pairs)
    ours = by_direction(lines := translate_pairs(translator, pairs), pairs)
    scores = score_translations(lines, pairs) | {"sunbird_bleu": sunbird_bleu(ours, pairs), "left_out": left_out}
    if theirs is not None:
        scores["against"] = {"system": str(against), **compare(ours, theirs, pairs)}
    if folder:
        write_results(folder, ours, pairs, scores)
        logger.info("%s holds the translations and the scores.", folder)
    return scores


def _is_translations(system: str | Path) -> bool:
    return system != "bundled" and holds_translations(Path(system).expanduser())


@contextmanager
def _comparing_with(against: str | Path) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"Can't compare with {against}, as a model or as a file of translations. {error}") from error


def _other_model(against: str | Path, **options: Any) -> Translator:
    with _comparing_with(against):
        return Translator(against, **options)


def _other_system(against: str | Path, model: Translator | None, pairs: PairsByDirection) -> Translations:
    check_size(pairs)
    if model is None:
        return read_translations(Path(against).expanduser(), pairs)
    with _comparing_with(against):
        for direction in pairs:
            model.engine.abilities.check_direction(*map(model.code_of, direction))
    return by_direction(translate_pairs(model, pairs), pairs)


def _directions(translator: Translator, table: Table, source: str | None, target: str | None) -> list[Direction]:
    abilities = translator.engine.abilities
    source, target = (name and translator.code_of(name) for name in (source, target))
    if source and target:
        abilities.check_direction(source, target)
    elif target or (source and not abilities.any_source):
        abilities.check_language(target or str(source))
    directions = []
    for direction in available_directions(table):
        start, end = map(translator.code_of, direction)
        is_known = end in abilities.languages and (abilities.any_source or start in abilities.languages)
        if is_known and source in (None, start) and target in (None, end):
            directions.append((direction, f"{start}-{end}" in abilities.directions))
    listed = [direction for direction, is_listed in directions if is_listed]
    if not listed and (abilities.unlisted or not abilities.directions or (source and target)):
        listed = [direction for direction, _ in directions]
    if not listed:
        raise UsageError(
            f"There is nothing to score: the data has {', '.join(table)}, and the model translates "
            f"{', '.join(abilities.directions or abilities.languages)}. Check --model, --from and --to."
        )
    return listed
