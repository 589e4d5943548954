"""Start a translator as a dictionary, so that its steps are spent on what a word alignment can't tell.

Translations start with embeddings that are close, and cross-attention starts by copying what it looks at. The embedding
is also the output layer, so looking at a word then already votes for that word's translations.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ...model.tokenization_salt import SaltTokenizer
from ..preparing.meanings import Meanings, translated

LENGTH = 0.7  # of an embedding
MEANING = 0.6  # its share that translations have in common. The rest is random, to tell them apart.
LANGUAGE = 0.4  # along a direction for each language that has the token
FREQUENCY = 0.08  # along one more, for each nat of its frequency
COPYING = 0.6


@torch.no_grad()
def give_head_start(model: Any, tokenizer: SaltTokenizer, meanings: Meanings) -> None:
    (size, width), counts, decoder = model.lm_head.weight.shape, meanings.counts, model.model.decoder
    embedding = F.normalize(MEANING * meanings.vectors + (1 - MEANING) * meanings.random(size, width), dim=-1)
    if len(counts) < width / 4:  # there is room
        *_, by_frequency = directions = _orthogonal(meanings, width)[: len(counts) + 1]
        embedding = F.normalize(embedding - embedding @ directions.T @ directions, dim=-1)
        embedding += LANGUAGE * (counts / counts.sum(0).clamp(min=1)).T.sqrt() @ directions[:-1]
        embedding[[tokenizer.tag_id(language) for language in meanings.languages]] = directions[:-1]
        frequency = (counts.sum(0) + 1).log()
        embedding += FREQUENCY * (frequency - frequency[frequency > 0].mean())[:, None] * by_frequency
        decoder.layer_norm.bias += 0.7 / (FREQUENCY * LENGTH) * by_frequency  # so common tokens start likelier
    model.lm_head.weight.copy_(LENGTH * embedding)
    for layer in decoder.layers:
        there = COPYING * _orthogonal(meanings, width)
        layer.encoder_attn.v_proj.weight.copy_(there)
        layer.encoder_attn.out_proj.weight.copy_(there.T)


@torch.no_grad()
def start_new_tokens(embedding: Tensor, first_new: int, meanings: Meanings) -> None:
    """Move each token that a trained model has just been given towards the old tokens that translate it."""
    known = embedding.clone()
    known[first_new:] = 0
    ways = [way for links in meanings.links.values() for way in (links, links.turned())]
    towards = F.normalize(sum((translated(links, known) for links in ways), torch.zeros_like(known)), dim=-1)
    moved = MEANING * towards[first_new:] + (1 - MEANING) * F.normalize(embedding[first_new:], dim=-1)
    moved = F.normalize(moved, dim=-1) * known[:first_new].norm(dim=-1).mean()
    embedding[first_new:] = torch.where(towards[first_new:].any(-1, keepdim=True), moved, embedding[first_new:])


def _orthogonal(meanings: Meanings, width: int) -> Tensor:
    return torch.linalg.qr(meanings.random(width, width))[0]
