"""Processes that prepare data beside the one that trains, so that a GPU need not wait for it."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, cast

import torch
from torch.utils.data import DataLoader

T = TypeVar("T")

MOST_WORKERS = 7


def worker_count(device: torch.device) -> int:
    """None on a CPU, whose cores are busy. They share the memory-mapped corpus by forking, which needs Linux."""
    if device.type != "cuda" or sys.platform != "linux":
        return 0
    cores = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return min(MOST_WORKERS, max(0, cores - 1) // 2)


def with_workers(count: int) -> dict[str, Any]:
    """Arguments for a `DataLoader`."""
    if not count or sys.platform != "linux":
        return {"num_workers": count}
    return {"num_workers": count, "multiprocessing_context": "fork", "worker_init_fn": _heed_only_the_parent}


def _heed_only_the_parent(_: int) -> None:
    """A terminal, Slurm and systemd signal every process. A worker lives on, so that the run can end its step and save.

    It can't just ignore SIGTERM, which is also how its parent ends it.
    """
    stops, parent = {signal.SIGINT, signal.SIGTERM}, os.getppid()
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)

    def wait() -> None:
        while signal.sigwaitinfo(stops).si_pid != parent:
            pass
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()


def in_workers(work: Callable[[Any], T], items: Sequence[Any], count: int) -> Iterator[T]:
    """`map(work, items)`. Workers start at once; with none, each item waits until it is asked for."""
    dataset: Any = items
    loader = DataLoader(
        dataset,
        batch_size=None,
        collate_fn=cast(Any, work),
        prefetch_factor=len(items) // count + 1 if count else None,
        generator=torch.Generator(),
        **with_workers(count),
    )
    return iter(loader)
