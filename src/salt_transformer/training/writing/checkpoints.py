"""A run's checkpoints. One gets its name only when it is whole and on the disk, so a power cut costs only minutes."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError
from transformers import TrainerState

from ...model.errors import UsageError

STATE = "trainer_state.json"


def sync(paths: Iterable[Path]) -> None:
    for path in paths:
        with path.open("r+b") as file:
            os.fsync(file.fileno())


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """A failure to write names the remedy."""
    try:
        yield
    except Exception as error:  # torch and tokenizers report a full disk as RuntimeError and as plain Exception
        if not isinstance(error, (OSError, SafetensorError, RuntimeError)) and type(error) is not Exception:
            raise
        raise UsageError(
            f"Could not write to {folder}: {str(error).splitlines()[0]}\n"
            "If the disk is full, make room. The same command then carries on from the last whole checkpoint."
        ) from error


@contextmanager
def drafting(draft: Path) -> Iterator[Path]:
    """An empty folder to write in, which is removed afterwards."""
    try:
        with writing_to(draft.parent):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


class Checkpoints:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.draft = path / "unfinished"
        self.before_decay = path / "before-decay"

    def __getitem__(self, step: int) -> Path:
        return self.path / f"checkpoint-{step}"

    def steps(self) -> list[int]:
        names = (path.name.removeprefix("checkpoint-") for path in self.path.glob("checkpoint-*"))
        return sorted(int(name) for name in names if name.isdigit())

    def last_state(self) -> TrainerState | None:
        for step in reversed(self.steps()):
            try:
                return TrainerState.load_from_json(str(self[step] / STATE))
            except (FileNotFoundError, ValueError):  # cut short, by a release that wrote in place, or by copying
                shutil.rmtree(self[step])
        return None

    @contextmanager
    def adding(self, step: int, best: int | None, before_decay: bool = False) -> Iterator[Path]:
        """Gives the folder to write. Once that is whole, it takes the place of all but the best and the one before."""
        with drafting(self.draft):
            (new := self.draft / self[step].name).mkdir()
            yield new
            if before_decay:
                _put(shutil.copytree(new, self.draft / self.before_decay.name), self.before_decay)
            _put(new, self[step])
        for old in self.steps()[:-2]:
            if old != best:
                shutil.rmtree(self[old], ignore_errors=True)

    def remove(self) -> None:
        """All but the one from before the decay."""
        for path in [self.draft, *map(self.__getitem__, self.steps())] if self.before_decay.is_dir() else [self.path]:
            shutil.rmtree(path, ignore_errors=True)


def _put(draft: Path, place: Path) -> None:
    sync(draft.iterdir())
    shutil.rmtree(place, ignore_errors=True)
    draft.rename(place)
