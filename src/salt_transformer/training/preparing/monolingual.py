"""Text in one language, and the pairs that a model makes of it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from random import Random
from statistics import median

from sacrebleu import CHRF

from ...data.directions import Direction
from ...data.formats.plain_text import is_plain_text, named_language, read_lines, sentences_of
from ...data.parts import Source
from ...data.splits import sentence_key
from ...data.table import CHUNK, Table
from ...engines.bulk_engine import BulkEngine
from ...model.engine import Engine, Request, TaggedEngine
from ...model.errors import UsageError
from ..workers import in_workers

Texts = Mapping[str, Sequence[str]]  # each language's sentences

MOST_SENTENCES = 2_000_000  # in a file
_CHRF = CHRF()


def read_texts(files: Sequence[Source], workers: int = 0) -> Texts:
    texts: dict[str, list[str]] = {}
    for file in files:
        path = Path(file).expanduser()
        if not path.is_file():
            raise UsageError(f"There is no file {file}. Give --monolingual a text file, such as news.lug.txt.")
        if not is_plain_text(path) or not (language := named_language(path)):
            raise UsageError(f"--monolingual takes plain text. Name {file} by its language, like news.lug.txt.")
        try:
            lines = list(islice(filter(str.strip, read_lines(path)), MOST_SENTENCES + 1))
        except OSError as error:
            raise UsageError(f"Could not read {file}: {error.strerror}. Check its permissions.") from error
        chunks = [lines[start : start + CHUNK] for start in range(0, len(lines), CHUNK)]
        parts = in_workers(lambda chunk: list(sentences_of(chunk)), chunks, workers)
        found = lines if len(lines) > MOST_SENTENCES else list(islice(chain.from_iterable(parts), MOST_SENTENCES + 1))
        if not 0 < len(found) <= MOST_SENTENCES:
            raise UsageError(f"{file} must have from 1 to {MOST_SENTENCES:,} sentences.")
        texts.setdefault(language, []).extend(" ".join(sentence.split()) for sentence in found)
    return {language: list(dict.fromkeys(sentences)) for language, sentences in texts.items()}


def texts_hash(texts: Texts) -> str | None:
    return hashlib.sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest() if texts else None


def without(texts: Texts, train: Table, held_out: Sequence[Table], ways: Sequence[Direction]) -> Texts:
    """Leave out each sentence that is held out, and each that `train` already has in all of its `ways`."""
    kept = {}
    for language, sentences in texts.items():
        others = [train[way.target] for way in ways if way.source == language]
        known = {sentence_key(row[0]) for row in zip(train[language], *others, strict=True) if all(row)}
        known |= {sentence_key(cell) for table in held_out for cell in table[language]}
        kept[language] = [sentence for sentence in sentences if sentence_key(sentence) not in known]
    return kept


def ways_back(texts: Texts, directions: Sequence[Direction]) -> list[Direction]:
    """Those to back-translate in, which have to be learnt both ways."""
    return ways_from(texts, [way for way in directions if way[::-1] in directions])


def ways_from(texts: Texts, directions: Sequence[Direction]) -> list[Direction]:
    """Of `directions`, those to translate the texts in: the ones with English, if a language has any."""
    ways = []
    for language in texts:
        possible = [direction for direction in directions if direction.source == language]
        ways += [direction for direction in possible if "eng" in direction] or possible
    return ways


Share = tuple[Direction, list[str]]


def shares(engine: Engine, texts: Texts, ways: Sequence[Direction], seed: str, most: int | None) -> list[Share]:
    """The work in a random order, with the directions in turn, so that it can be cut off anywhere.

    Args:
        most: Sentences in all.
    """
    size = 30_000 if isinstance(engine, BulkEngine) else 500 if isinstance(engine, TaggedEngine) else 64
    random, queues = Random(seed), []
    for way in ways:
        sentences = texts[way.source]
        sentences = random.sample(sentences, min(len(sentences), -(-most // len(ways)) if most else len(sentences)))
        queues.append([(way, sentences[start : start + size]) for start in range(0, len(sentences), size)])
    return [share for turn in zip_longest(*queues) for share in turn if share]


def translate_share(engine: Engine, way: Direction, sentences: list[str], least: float) -> list[tuple[str, str]]:
    """Each sentence with its translation, but for those that were only copied, or that do not come back well.

    Args:
        least: The lowest chrF of a round trip, as a share of the median. With 0, no round trip is made.
    """
    sentences = [sentence for sentence in sentences if engine.fits(sentence, stretch=2)]
    pairs = zip(sentences, _translate(engine, sentences, *way), strict=True)
    kept = [(text, made) for text, made in pairs if sentence_key(made) not in ("", sentence_key(text))]
    if not kept or not least or not engine.abilities.route(way.target, way.source) or engine.abilities.any_source:
        return kept
    back = _translate(engine, [made for _, made in kept], way.target, way.source)
    scores = [_CHRF.sentence_score(again, [text]).score for again, (text, _) in zip(back, kept, strict=True)]
    least *= median(scores)
    return [pair for pair, score in zip(kept, scores, strict=True) if score >= least]


def _translate(engine: Engine, sentences: list[str], source: str, target: str) -> list[str]:
    for step in engine.abilities.route(source, target) if sentences else ():
        found = engine.translate([Request(sentence, source, step) for sentence in sentences], num_beams=1)
        sentences, source = [row[0].text for row in found], step
    return sentences
