"""Pairs that a base model makes for itself, so that fine-tuning goes on practising what it knew.

Its training data is not at hand. But a small model turns any string of words into a fluent sentence of the kind that it
was trained on. Those sentences, with its own translations of them, stand in for that data.

The loss asks for the base's whole distribution at each token. Its likeliest token alone would move an unchanged model.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any

import regex
import torch

from ...data.directions import Direction, Pairs
from ...data.table import Table
from ...model.engine import Engine, Request
from ...model.loss import IGNORED
from ..recipe import Recipe

PLENTY = 5000  # pairs. A direction that has as many in the new data needs no others.
WITHOUT_ENGLISH = 0.25  # such a direction's weight. It learns much from the two with English.
PAIRS_A_MINUTE, PAIRS_A_STEP, MOST_PAIRS = 2500, 20, 60_000
HELD_OUT = 10  # the first pairs of each direction are never trained on
QUESTIONS = 0.15
OWN_SHARE = 0.8  # of the sources, at most, are the new data's. Else a sentence's style, not its tag, picks the target.
FEWEST_USES = 3  # of a token in the new text, for its embedding to move
FIRMNESS, BESIDE_A_NEW_LANGUAGE = 8, 3  # a rehearsed token's weight in the loss


def weight(directions: Iterable[Direction]) -> float:
    return sum(1 if "eng" in direction else WITHOUT_ENGLISH for direction in directions)


def make_pairs(
    engine: Engine, tokens: Iterable[str], table: Table, new_pairs: Mapping[Direction, int], recipe: Recipe
) -> Pairs:
    """
    Args:
        tokens: The base model's vocabulary.
        table, new_pairs: The new data, and how many pairs it has in each direction.
    """
    abilities, random = engine.abilities, Random(recipe.seed)
    known = [Direction(*name.split("-")) for name in abilities.directions if name not in abilities.stale]
    wanted = sorted((d for d in known if new_pairs.get(d, 0) < PLENTY), key=lambda d: d.source != "eng")
    words = sorted((token[1:] for token in tokens if regex.fullmatch(r"▁\p{L}+", token)), key=lambda w: (len(w), w))
    words = [word.lower() for word in words[len(words) // 3 :]]  # the shortest are mostly parts of words
    total = min(MOST_PAIRS, recipe.budget * (PAIRS_A_MINUTE if recipe.minutes else PAIRS_A_STEP))

    def translate(texts: Sequence[str], source: str | None, target: str) -> list[str]:
        return [row[0].text for row in engine.translate([Request(t, source, target) for t in texts], num_beams=1)]

    def invent(language: str, count: int) -> list[str]:
        texts = [" ".join(random.choices(words, k=random.randint(3, 12))).capitalize() for _ in range(count)]
        texts = [text + ("?" if random.random() < QUESTIONS else ".") for text in texts]
        return translate(texts, None, language) if any(d.target == language for d in known) else texts

    made: Pairs = {}
    sources = sorted({d.source for d in wanted})  # they draw from one generator, so their order must be fixed
    own = {language: _sample(engine, table.get(language, ()), random) for language in sources}
    from_english: dict[str, list[str]] = {}  # these are more fluent than invented ones, and cost nothing more
    for source, target in wanted if words else ():
        count = HELD_OUT + max(1, round(total * weight([Direction(source, target)]) / weight(known)))
        ready = from_english.get(source, [])[:count]
        if not new_pairs.get(Direction(source, target)):  # else they would hold it to what it has to unlearn
            ready = [*random.sample(own[source], min(len(own[source]), round(OWN_SHARE * count))), *ready][:count]
        texts = ready + invent(source, count - len(ready))
        translations = translate(texts, source, target)
        if source == "eng":
            from_english[target] = translations
        made[Direction(source, target)] = [pair for pair in zip(texts, translations, strict=True) if all(pair)]
    return made


def _sample(engine: Engine, column: Sequence[str], random: Random) -> list[str]:
    cells = (column[row].strip() for row in random.sample(range(len(column)), min(len(column), MOST_PAIRS)))
    return list(islice((cell for cell in cells if cell and engine.fits(cell)), PLENTY))


def hold_other_tokens(embedding: torch.Tensor, uses: torch.Tensor, first_new: int) -> None:
    """Keep the embeddings of the base's tokens that the new text hardly has.

    Their gradient is tiny, but always says "not this one", and Adam scales it up to a full step. That erases the words.
    """
    moves = ((uses >= FEWEST_USES) | (torch.arange(len(uses)) >= first_new))[:, None]
    embedding.register_hook(lambda gradient: gradient * moves.to(gradient.device))


@torch.no_grad()
def with_soft_targets(batch: dict[str, Any], base: Any, vocabulary: int, firmness: float = FIRMNESS) -> dict[str, Any]:
    """In the rehearsed rows, what `base` expects of its first `vocabulary` tokens takes the place of the labels."""
    batch = dict(batch)
    rows, labels = batch.pop("rehearsed")[:, 0] == 1, batch["labels"]
    if not rows.any():
        return batch
    shown, places = base.prepare_decoder_input_ids_from_labels(labels), rows[:, None] & (labels != IGNORED)
    source = {name: batch[name][rows] for name in ("input_ids", "attention_mask")}
    states = base.to(labels.device).model(**source, decoder_input_ids=shown[rows], use_cache=False).last_hidden_state
    wanted = firmness * base.lm_head(states[places[rows]])[:, :vocabulary].softmax(-1)
    soft = {"labels": labels.masked_fill(places, IGNORED), "soft_targets": (places, wanted)}
    return {"decoder_input_ids": shown} | batch | soft
