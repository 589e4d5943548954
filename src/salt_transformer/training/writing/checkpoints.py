"""A run's checkpoints. One gets its name only when it is whole and on the disk, so a power cut costs only minutes."""

import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from safetensors import SafetensorError, safe_open
from transformers import TrainerState

from ...model.errors import UsageError

logger = logging.getLogger(__name__)

STATE = "trainer_state.json"
MODEL_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json")


def sync(paths: Iterable[Path]) -> None:
    for path in paths:
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def replace_text(path: Path, text: str) -> None:
    """After a power cut, the file holds all of the old text or all of the new."""
    (draft := path.with_name(f"{path.name}.part")).write_text(text, encoding="utf-8")
    sync([draft])
    draft.replace(path)


def is_whole(checkpoint: Path) -> bool:
    names = {*MODEL_FILES, STATE}
    if any(checkpoint.glob("*.pt")):  # one that was made from a finished model has neither
        names |= {"optimizer.pt", "scheduler.pt"}
    try:
        for path in {*(checkpoint / name for name in names), *checkpoint.glob("*.pt")}:
            if path.suffix == ".json":
                json.loads(path.read_bytes())
            else:
                with ZipFile(path) if path.suffix == ".pt" else safe_open(path, "pt"):
                    pass  # each checks its index against the file's length
    except (FileNotFoundError, ValueError, BadZipFile, SafetensorError):
        return False
    return True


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
        self.stage_ends = path / "stage-ends"

    def __getitem__(self, step: int) -> Path:
        return self.path / f"checkpoint-{step}"

    def steps(self) -> list[int]:
        names = (path.name.removeprefix("checkpoint-") for path in self.path.glob("checkpoint-*"))
        return sorted(int(name) for name in names if name.isdigit())

    def last_state(self, finished_at: int | None = None) -> TrainerState | None:
        """Of the latest whole checkpoint. Any that was cut short, as by copying, is removed.

        Args:
            finished_at: The step whose weights the run's folder holds, if it has finished before.
        """
        for step in [step for step in self.steps() if not is_whole(self[step])]:
            logger.warning("%s is cut short or damaged, so the run does without it.", self[step])
            shutil.rmtree(self[step])
        if not (steps := self.steps()):
            return None
        state = TrainerState.load_from_json(str(self[steps[-1]] / STATE))
        if state.best_global_step not in (*steps, finished_at, None):
            state.best_metric = state.best_global_step = None
            state.save_to_json(str(self[steps[-1]] / STATE))
        return state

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
        others = [self.draft, self.stage_ends, *map(self.__getitem__, self.steps())]
        for path in others if self.before_decay.is_dir() else [self.path]:
            shutil.rmtree(path, ignore_errors=True)


def _put(draft: Path, place: Path) -> None:
    sync(draft.iterdir())
    shutil.rmtree(place, ignore_errors=True)
    draft.rename(place)
