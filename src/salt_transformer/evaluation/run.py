"""`evaluate`: score a model on a split of a corpus."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data.corpus import Languages, Source, read_sources
from ..data.directions import Direction, available_directions, sentence_pairs
from ..data.languages import match_language
from ..data.table import Table
from ..drafts import new_folder
from ..loading import check_translates, load_translator, model_path
from ..model.errors import UsageError
from ..model.translator import Translator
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

    Returns:
        `{"directions": {"eng-lug": {"bleu", "chrf", "sentences"}}, "mean": {"bleu", "chrf"}, "signatures": {}}`,
        with `"sunbird_bleu"`, `"left_out"`, and `"against"` if that was given.
    """
    folder = None if output is None else new_folder(output)
    translator = load_translator(model, device)
    models = {str(name): model_path(name) for name in (model, against) if name and not _is_translations(name)}
    table, left_out = choose_rows(read_sources(data, languages), split, models)
    pairs = {d: sentence_pairs(table, d) for d in _directions(translator, table, src_lang, tgt_lang)}
    options: dict[str, Any] = {} if beams is None else {"num_beams": beams}
    options["progress"] = logger.isEnabledFor(logging.INFO)
    theirs = None if against is None else _other_system(against, pairs, device, options)
    if src_lang and tgt_lang:  # the pair may have to go through a third language
        options["src_lang"] = next(iter(pairs)).source
    ours = by_direction(lines := translate_pairs(translator, pairs, **options), pairs)
    scores = score_translations(lines, pairs) | {"sunbird_bleu": sunbird_bleu(ours, pairs), "left_out": left_out}
    if theirs is not None:
        scores["against"] = {"system": str(against), **compare(ours, theirs, pairs)}
    if folder:
        write_results(folder, ours, pairs, scores)
        logger.info("%s holds the translations and the scores.", folder)
    return scores


def _is_translations(system: str | Path) -> bool:
    return system != "bundled" and holds_translations(Path(system).expanduser())


def _other_system(
    against: str | Path, pairs: PairsByDirection, device: str | None, options: dict[str, Any]
) -> Translations:
    check_size(pairs)
    if _is_translations(against):
        return read_translations(Path(against).expanduser(), pairs)
    try:
        other = load_translator(against, device)
        check_translates(other.config)
        for direction in pairs:
            other.check_direction(*direction)
    except UsageError as error:
        raise UsageError(f"Can't compare with {against}, as a model or as a file of translations. {error}") from error
    # With its source named, a pair that this model was not trained on goes through a third language.
    return {d: translate_pairs(other, {d: rows}, src_lang=d.source, **options) for d, rows in pairs.items()}


def _directions(translator: Translator, table: Table, source: str | None, target: str | None) -> list[Direction]:
    known, config = translator.tokenizer.languages, translator.config
    check_translates(config)
    source, target = (name and match_language(name, known) for name in (source, target))
    if target:
        translator.check_direction(source, target)
    elif source:
        translator.tokenizer.check_language(source)
    asked = [d for d in available_directions(table) if source in (None, d.source) and target in (None, d.target)]
    directions = [direction for direction in asked if str(direction) in (config.directions or [])]
    if not directions and (config.unlisted_directions or not config.directions or (source and target)):
        directions = [direction for direction in asked if set(direction) <= set(known)]
    if not directions:
        raise UsageError(
            f"There is nothing to score: the data has {', '.join(table)}, and the model translates "
            f"{', '.join(config.directions or known)}. Check --model, --from and --to."
        )
    return directions
