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

    def evidence(sentence: Sentence, span: Span) -> Sequence[float]:
        whole, hidden = answers[question(sentence, None)], answers[question(sentence, span)]
        return (np.subtract(whole, hidden) + _linked(engine, sentence, words[sentence], span)).tolist()

    finished = []
    for sentence, choice in translated:
        if not words[sentence]:  # never drop a sentence
            finished.append(Finished(sentence.text, 0.0, ["Not translated: the model wrote nothing for it."]))
            continue
        text, notes = sentence.finish(words[sentence], {span: evidence(sentence, span) for span in spans[sentence]})
        if not notes and misplaced_numbers(sentence.seen, choice.text):
            notes = ["The model repeated or miscopied a figure, and that was mended. Check where each stands."]
        finished.append(Finished(text, choice.confidence, notes + sentence.cautions()))
    return finished


def _linked(engine: Engine, sentence: Sentence, words: list[str], span: Span) -> np.ndarray:
    """For each of `words`, in nats: how much more it is tied to that stretch of the source than to the rest."""
    direction = str(sentence.source), str(sentence.target)
    if not engine.wording or not engine.wording.knows(*direction):
        return np.zeros(len(words))
    ties = engine.wording.ties(sentence.seen.split(), words, *direction)
    inside, outside = (rows.max(0, initial=0) for rows in (ties[slice(*span)], np.delete(ties, slice(*span), 0)))
    return np.log((FAINT_TIE + inside) / (FAINT_TIE + outside))
