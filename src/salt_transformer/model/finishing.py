"""Put back what was set aside from each sentence, which takes knowing which words translate which.

The model is asked: the words of a translation that grow unlikely when some of the source is hidden translate that part.
So any engine that can score will do, and a sentence with nothing to place costs nothing. But hiding a word
unsettles its neighbours too, so where the model has a `wording.py`, its links have a say.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .choosing import Choice
from .engine import Engine, Request
from .literals import misplaced_numbers
from .marks import Span
from .sentence import Sentence

MOST_SPANS = 10  # that are asked about, in one sentence. The rest go about as far into it as they were.
FAINT_TIE = 0.03  # a link between two words that is weaker says little


class Finished(NamedTuple):
    text: str
    confidence: float
    notes: list[str]


def finish_all(engine: Engine, translated: Sequence[tuple[Sentence, Choice]]) -> list[Finished]:
    words = {sentence: sentence.words_of(choice.text) for sentence, choice in translated}
    spans = {sentence: sorted(sentence.spans(row))[:MOST_SPANS] for sentence, row in words.items() if row}

    def question(sentence: Sentence, span: Span | None) -> tuple[Request, tuple[str, ...]]:
        return sentence.request()._replace(text=sentence.without(span) if span else sentence.seen), (*words[sentence],)

    asked = list(dict.fromkeys(question(it, span) for it, row in spans.items() if row for span in (None, *row)))
    scores = engine.word_scores([request for request, _ in asked], [row for _, row in asked])
    answers = dict(zip(asked, scores, strict=True))

    def evidence(sentence: Sentence) -> dict[Span, Sequence[float]]:
        if not spans[sentence]:
            return {}
        whole, ties = answers[question(sentence, None)], _ties(engine, sentence, words[sentence])
        return {
            span: (np.subtract(whole, answers[question(sentence, span)]) + _linked(ties, span)).tolist()
            for span in spans[sentence]
        }

    finished = []
    for sentence, choice in translated:
        if not words[sentence]:  # never drop a sentence
            finished.append(Finished(sentence.text, 0.0, ["Not translated: the model wrote nothing for it."]))
            continue
        text, notes = sentence.finish(words[sentence], evidence(sentence))
        if not notes and misplaced_numbers(sentence.seen, choice.text):
            notes = ["The model repeated or miscopied a figure, and that was mended. Check where each stands."]
        finished.append(Finished(text, choice.confidence, notes + sentence.cautions()))
    return finished


def _ties(engine: Engine, sentence: Sentence, words: list[str]) -> np.ndarray:
    """A row for each word of the source, and a column for each of `words`. All zero where no links are known."""
    seen, direction = sentence.seen.split(), (str(sentence.source), str(sentence.target))
    if not engine.wording or not engine.wording.knows(*direction):
        return np.zeros((len(seen), len(words)))
    return engine.wording.ties(seen, words, *direction)


def _linked(ties: np.ndarray, span: Span) -> np.ndarray:
    """For each word of the translation, in nats: how much more it is tied to that span than to the rest."""
    inside, outside = (rows.max(0, initial=0) for rows in (ties[slice(*span)], np.delete(ties, slice(*span), 0)))
    return np.log((FAINT_TIE + inside) / (FAINT_TIE + outside))
