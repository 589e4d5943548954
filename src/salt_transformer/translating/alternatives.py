"""Other translations of a text than the best."""

from collections.abc import Sequence

from ..model.choosing import Choice
from ..model.engine import Request
from ..model.flow import Flow, Progress


class _Ranked(Flow):
    """Searches once, and can then give each sentence's hypothesis of any rank."""

    def __init__(self, like: Flow) -> None:
        super().__init__(like.engine, like.name_of, like.choose, **like.search)
        self.aids, self.rank = like.aids, 0
        self.known: dict[Request, Choice] = {}

    def ask(self, requests: list[Request], progress: Progress | None) -> dict[Request, Choice]:
        self.known |= super().ask([request for request in requests if request not in self.known], progress)
        choices = ((request, self.known[request]) for request in requests)
        return {request: it._replace(text=(it.text, *it.others)[: self.rank + 1][-1]) for request, it in choices}


def alternatives(flow: Flow, texts: Sequence[str], target: str, source: str | None, most: int) -> list[list[str]]:
    ranked, rounds = _Ranked(flow), []
    for ranked.rank in range(most + 1):
        rounds.append([passage.whole().text for passage in ranked.translate(texts, target, source)])
    return [list(dict.fromkeys(versions))[1:] for versions in zip(*rounds, strict=True)]
