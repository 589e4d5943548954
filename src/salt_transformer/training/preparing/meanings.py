"""A vector for each token, such that tokens that translate each other have vectors that are close."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .alignment import Links, Sentences, align
from .pairs import PairDataset

OWN_WEIGHT = 2.0  # of a token's own vector, for each time that it stands in the central language
LEAST_LIKENESS = 0.3  # between two tokens' vectors, for attention to be guided from one to the other


class Meanings:
    """The language that is in most pairs gives its tokens random vectors. Each other language is aligned with one that
    already has vectors, and each of its tokens takes the mean of its translations'.

    Attributes:
        counts: (languages, vocabulary), in the order of `languages`.
        vectors: (vocabulary, width), of length 1, or 0 for a token that the pairs lack.
    """

    def __init__(self, pairs: PairDataset, size: int, width: int, seed: int, workers: int = 0) -> None:
        self.languages = list(pairs.sentences)
        self.counts = pairs.token_counts(size)
        columns = {name: Sentences(rows.ids, rows.starts, rows.lengths - 1) for name, rows in pairs.sentences.items()}
        self.centres, edges = _tree(pairs)
        with ThreadPoolExecutor(min(2 + workers, torch.get_num_threads())) as pool:  # each takes hundreds of megabytes
            found = pool.map(lambda edge: align(columns[edge[0]], columns[edge[1]]), edges)
            self.links = dict(zip(edges, found, strict=True))
        self.generator = torch.Generator().manual_seed(seed)
        self.vectors = self.spread(self.random(size, width))

    def random(self, *shape: int) -> Tensor:
        return F.normalize(torch.randn(shape, generator=self.generator), dim=-1)

    def spread(self, own: Tensor) -> Tensor:
        """From vectors for the central language's tokens to vectors for all."""
        total, of_language = torch.zeros_like(own), dict.fromkeys(self.centres, own)
        for centre in self.centres:
            total += OWN_WEIGHT * self.counts[self.languages.index(centre), :, None] * own
        for (language, known), links in self.links.items():
            total += (found := translated(links, of_language[known]))
            of_language[language] = F.normalize(found, dim=-1)
        return F.normalize(total, dim=-1)

    def attention_guide(self, sources: Tensor, is_real: Tensor, labels: Tensor) -> Tensor:
        """(batch, target, source): where each target token should look. A row sums to 1, or less if that is unclear."""
        self.vectors = self.vectors.to(labels.device)
        likeness = self.vectors[labels.clamp(min=0)] @ self.vectors[sources].mT
        wanted = (likeness - LEAST_LIKENESS).clamp(min=0) ** 2 * is_real[:, None] * (labels >= 0)[..., None]
        return wanted / wanted.sum(-1, keepdim=True).clamp(min=0.2)


def translated(links: Links, vectors: Tensor) -> Tensor:
    """For each token, the sum of its translations' vectors, each weighted by how often and how surely it is one."""
    places = torch.from_numpy(np.stack([links.first, links.second]))
    weights = torch.from_numpy(links.times * links.forward).float()
    return torch.sparse_coo_tensor(places, weights, (len(vectors),) * 2, check_invariants=False) @ vectors


def _tree(pairs: PairDataset) -> tuple[list[str], list[tuple[str, str]]]:
    """The central language of each group that shares pairs, and each other language with the one that it follows."""
    counts = np.bincount(pairs.each_pair[:, 0], minlength=len(pairs.directions)).tolist()
    shared, totals = Counter[tuple[str, str]](), Counter[str](dict.fromkeys(pairs.sentences, 0))
    for (source, target), count in zip(pairs.directions, counts, strict=True):
        shared.update({(source, target): count, (target, source): count})
        totals.update({source: count, target: count})
    centres, edges, placed = [], [], set[str]()
    for centre, _ in totals.most_common():
        if centre in placed:
            continue
        centres.append(centre)
        placed.add(centre)
        while ways := [edge for edge in shared if edge[0] not in placed and edge[1] in placed]:
            edges.append(max(ways, key=lambda edge: (shared[edge], edge[1] == centre)))
            placed.add(edges[-1][0])
    return centres, edges
