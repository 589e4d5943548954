"""The only place that imports CTranslate2, and the way to keep it in a process of its own.

It and torch each bring an OpenMP library. On Windows the two abort a process, and elsewhere they share its settings.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import Any

Tokens = list[list[str]]
MOST_THREADS = 16


class Runner:
    def gpus(self) -> int:
        import ctranslate2

        return ctranslate2.get_cuda_device_count()

    def load(self, name: str, files: dict[str, bytes] | None, device: str) -> None:
        """From `files`, or else from the folder `name`."""
        import ctranslate2

        kind, _, index = device.partition(":")
        # The matrices are too small to share among cores, so each core takes a batch of its own.
        options = {"inter_threads": cores() if kind == "cpu" else 1, "intra_threads": 1, "max_queued_batches": -1}
        self.model = ctranslate2.Translator(name, kind, device_index=int(index or 0), files=files, **options)
        if kind != "cpu":
            self.model.translate_batch([["</s>"]], max_decoding_length=1)  # CUDA's libraries load only now

    def translate(self, groups: list[tuple[Tokens, int]], **options: Any) -> list[tuple[Tokens, list[float]]]:
        """Each group of sources has its own length limit. All are queued before any is waited for."""
        options |= {"asynchronous": True, "max_input_length": 0, "return_scores": True, "return_end_token": True}
        pending = [self.model.translate_batch(rows, max_decoding_length=most, **options) for rows, most in groups]
        results = (result.result() for group in pending for result in group)
        return [(result.hypotheses, result.scores) for result in results]

    def score(self, sources: Tokens, targets: Tokens, **options: Any) -> list[list[float]]:
        results = self.model.score_batch(sources, targets, max_input_length=0, **options)
        return [result.log_probs for result in results]


def cores() -> int:
    if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(1, int(chosen))
    return min(MOST_THREADS, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


class ChildRunner:
    """Has `Runner`'s methods, and runs them in a child. `multiprocessing` would run the user's script again there."""

    def __init__(self) -> None:
        self.process = subprocess.Popen([sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.lock, self.unanswered = threading.Lock(), 0
        weakref.finalize(self, _end, self.process, os.getpid())

    def __getattr__(self, method: str) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            process: Any = self.process
            with self.lock:
                try:
                    while self.unanswered:  # an earlier call was interrupted
                        pickle.load(process.stdout)
                        self.unanswered -= 1
                    process.stdin.write(pickle.dumps((method, args, kwargs)))
                    process.stdin.flush()
                    self.unanswered += 1
                    answer = pickle.load(process.stdout)
                    self.unanswered -= 1
                except (EOFError, BrokenPipeError) as error:
                    raise RuntimeError(f"CTranslate2's process ended with status {process.wait()}") from error
            if isinstance(answer, Exception):
                raise answer
            return answer

        return call


def _end(process: subprocess.Popen, owner: int) -> None:
    if os.getpid() == owner:  # and not a fork of it
        process.kill()
        with suppress(OSError), process:
            pass


def new_runner() -> Any:
    """On Windows, torch may yet be imported."""
    return ChildRunner() if "torch" in sys.modules or sys.platform == "win32" else Runner()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    answers, runner = os.fdopen(os.dup(1), "wb"), Runner()
    os.dup2(2, 1)  # whatever a library prints is no answer
    with suppress(EOFError, BrokenPipeError):
        while True:
            method, args, kwargs = pickle.load(sys.stdin.buffer)
            try:
                answer = getattr(runner, method)(*args, **kwargs)
            except Exception as error:
                answer = error
            answers.write(pickle.dumps(answer))
            answers.flush()


if __name__ == "__main__":
    _serve()
