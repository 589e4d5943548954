"""The work that has been accepted. Texts that wait together are translated together, which is several times faster."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from ...model.flow import Translation
from ...translating.translator import Translator

MOST_WAITING = 128  # requests
MOST_IN_A_BATCH = 20_000  # characters, unless one request has more


class Busy(Exception):
    """The queue is full."""


class _Waiting(NamedTuple):
    texts: list[str]
    way: tuple[str, str | None]  # the target and the source
    answer: asyncio.Future


class Queue:
    """Its methods are called from the event loop alone."""

    def __init__(self, translator: Translator) -> None:
        self.translator, self.accepted = translator, 0
        self.waiting: list[_Waiting] = []
        self.for_texts, self.for_the_rest = ThreadPoolExecutor(1), ThreadPoolExecutor(1)  # a file holds up no message
        self.worker: asyncio.Task | None = None

    async def translate(self, texts: list[str], target: str, source: str | None) -> list[Translation]:
        self.waiting.append(waiting := _Waiting(texts, (target, source), asyncio.get_running_loop().create_future()))
        if self.worker is None or self.worker.done():
            self.worker = asyncio.create_task(self._work())
        return await waiting.answer

    async def run(self, work: Callable[..., Any], *args: Any) -> Any:
        """What can't be batched."""
        return await asyncio.get_running_loop().run_in_executor(self.for_the_rest, work, *args)

    def __enter__(self) -> None:
        """A request holds a place from before its body is read, so a full queue costs no memory."""
        if self.accepted >= MOST_WAITING:
            raise Busy
        self.accepted += 1

    def __exit__(self, *_: Any) -> None:
        self.accepted -= 1

    async def _work(self) -> None:
        while self.waiting:
            batch, rest, size = list[_Waiting](), list[_Waiting](), 0
            for waiting in self.waiting:
                fits = not batch or (waiting.way == batch[0].way and size < MOST_IN_A_BATCH)
                (batch if fits else rest).append(waiting)
                size += fits * sum(map(len, waiting.texts))
            self.waiting = rest
            answers = await asyncio.get_running_loop().run_in_executor(self.for_texts, self._translate, batch)
            for waiting, answer in zip(batch, answers, strict=True):
                if not waiting.answer.done():
                    (waiting.answer.set_exception if isinstance(answer, Exception) else waiting.answer.set_result)(
                        answer
                    )

    def _translate(self, batch: list[_Waiting]) -> list[Any]:
        try:
            passages = iter(self.translator.passages([text for it in batch for text in it.texts], *batch[0].way))
            return [[next(passages).whole() for _ in waiting.texts] for waiting in batch]
        except Exception as error:  # one request's fault must not fail the others
            return [error] if len(batch) == 1 else [self._translate([waiting])[0] for waiting in batch]
