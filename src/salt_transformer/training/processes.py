"""The processes of one run, when `torchrun` or `accelerate launch` starts several."""

import atexit
import gc
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object

from ..model.errors import UsageError

T = TypeVar("T")


class Processes:
    """Every process must call each method at the same point, or the others wait for it. By default there is one."""

    def __init__(self, rank: int = 0, count: int = 1) -> None:
        self.rank = rank
        self.count = count
        self.is_main = rank == 0

    @classmethod
    def join(cls, device: torch.device) -> "Processes":
        launched = int(os.environ.get("WORLD_SIZE", 1))
        if launched == 1:
            return cls()
        if device.type == "mps":
            raise UsageError("Several processes can't share an MPS device. Start one, or give --device cpu.")
        state = PartialState(cpu=device.type == "cpu")
        if state.num_processes != launched:  # each would train a model of its own, in the same folder
            raise UsageError(f"{launched} processes were started, but did not connect. Start them with torchrun.")
        atexit.register(_leave, state)
        return cls(state.process_index, state.num_processes)

    def own(self, device: torch.device) -> torch.device:
        """Of several GPUs, this process's."""
        return device if self.count == 1 else PartialState(cpu=device.type == "cpu").device

    def on_main(self, work: Callable[[], T]) -> T:
        """Only the main process does `work`. All get its result, or its `UsageError`."""
        if self.count == 1:
            return work()
        result: Any = None
        if self.is_main:
            try:
                result = work()
            except UsageError as error:
                result = error
        [result] = broadcast_object_list([result])
        if isinstance(result, UsageError):
            raise result
        return result

    def map(self, work: Callable[[Sequence[Any]], list[T]], items: Sequence[Any]) -> list[T]:
        """`work(items)`, shared out so that each item is done once. All get every result, in order."""
        if self.count == 1:
            return work(items)
        results: list[Any] = [None] * len(items)
        for rank, share in enumerate(gather_object([work(items[self.rank :: self.count])])):
            results[rank :: self.count] = share
        return results


def _leave(state: PartialState) -> None:
    """End the group's threads. One that frees a tensor while Python is shutting down aborts the process."""
    gc.collect()  # they last while anything holds the group, and a finished trainer does, from a reference cycle
    state.destroy_process_group()


ALONE = Processes()
