"""The output folder of a run: its record, its checkpoints, and in the end its model."""

import json
import math
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import yaml
from filelock import FileLock, Timeout
from transformers import TrainerState

from ... import __version__
from ...data.trained_rows import PRIVATE
from ...engines.folders import COUNT_FILES
from ...model.errors import UsageError
from ..recipe import Recipe, validate
from .checkpoints import MODEL_FILES, STATE, Checkpoints, drafting, is_whole, replace_text, sync, writing_to
from .edits import update_text

RECORD = "training_run.json"
_LIBRARIES = ("transformers", "tokenizers", "datasets", "evaluate", "accelerate", "sacrebleu")
LESSON = f"{PRIVATE}/teaching.json"  # a teacher works before there is a record
_IDENTITY = {
    "command": "another command",
    "corpus_hash": "other data",
    "init": "another --init",
    "monolingual_hash": "other --monolingual text",
    "teacher": "another --teacher",
}
_LOCK = ".lock"
_LITTER = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", f"{RECORD}.part"}


class RunFolder:
    """Opening one changes nothing, and refuses a folder that holds anything but a run of ours."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.checkpoints = Checkpoints(self.path.resolve() / "checkpoints")
        self.private = self.path / PRIVATE
        self.record: dict[str, Any] = {}
        ours = _LITTER | ({PRIVATE} if any(self.path.glob(f"{LESSON}*")) else set())
        if (self.path / RECORD).is_file():
            self.record = self._read_record()
        elif self.path.exists() and (not self.path.is_dir() or {p.name for p in self.path.iterdir()} - ours):
            raise UsageError(f"{self.path} already holds something else. Give a new or empty folder as --output.")

    def _read_record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.path / RECORD).read_bytes())
        except ValueError:
            record = None
        if not isinstance(record, dict) or not {"recipe", "corpus_hash", "finished"} <= record.keys():
            raise UsageError(f"{self.path / RECORD} is not the record of a run. Give a new folder as --output.")
        return record

    def saved_recipe(self, settings: dict[str, Any], identity: dict[str, Any]) -> Recipe | None:
        """The recipe of the run that is already here, if this command asks for the same, or for a larger budget."""
        if not self.record:
            return None
        recipe = validate(self.record["recipe"], str(self.path / RECORD))
        for name in ("minutes", "steps"):
            if settings.get(name, 0) > (getattr(recipe, name) or math.inf):
                recipe = recipe.model_copy(update={name: settings[name]})
        changes = [
            f"{name} {getattr(recipe, name)}, not {value}"
            for name, value in settings.items()
            if getattr(recipe, name) != value
        ]
        changes += [change for name, change in _IDENTITY.items() if identity[name] != self.record.get(name)]
        if changes:
            raise UsageError(
                f"{self.path} holds a run with {'; '.join(changes)}. "
                "Repeat its command to carry it on, with a larger budget if you like, or give a new folder as --output."
            )
        return recipe

    def has_finished(self, recipe: Recipe | None) -> bool:
        return bool(recipe and self.record["finished"] and recipe.budget == Recipe(**self.record["recipe"]).budget)

    def begin(self, recipe: Recipe, **facts: Any) -> dict[str, Any]:
        versions = {"salt_transformer": __version__, "python": platform.python_version()}
        versions |= {name: version(name) for name in _LIBRARIES} | {"torch": str(torch.__version__)}  # with its build
        fields = recipe.model_dump(exclude_none=True)
        old, new = (yaml.safe_dump(saved, sort_keys=False) for saved in (self.record.get("recipe", fields), fields))
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._update(finished=False, recipe=fields, seed=recipe.seed, **facts, versions=versions)
            update_text(self.path / "recipe.yaml", old, new)
        except OSError as error:
            raise UsageError(f"Could not write to {self.path}: {error.strerror}. Give another --output.") from error
        return self.record

    def last_state(self) -> TrainerState | None:
        return self.checkpoints.last_state(self.record.get("best", {}).get("step"))

    def weights(self) -> Path | None:
        """Its model, if it has finished before, and else its last checkpoint."""
        whole = [self.checkpoints[step] for step in self.checkpoints.steps() if is_whole(self.checkpoints[step])]
        return self.path if "best" in self.record else whole[-1] if whole else None

    def reopen(self, state: TrainerState) -> None:
        """Make a checkpoint to go further from: the one from before the decay, or else the model, at `state`."""
        self.checkpoints.remove()
        files = [self.path / name for name in (*MODEL_FILES, *COUNT_FILES) if (self.path / name).is_file()]
        if is_whole(kept := self.checkpoints.before_decay):
            files, state = list(kept.iterdir()), TrainerState.load_from_json(str(kept / STATE))
            state.best_metric = state.best_global_step = None  # those weights are gone
        with self.checkpoints.adding(state.global_step, None) as checkpoint:
            for file in files:
                shutil.copyfile(file, checkpoint / file.name)
            state.save_to_json(str(checkpoint / STATE))

    @contextmanager
    def replacing_model(self) -> Iterator[Path]:
        """Gives a folder to write in. Its files move here once all are whole.

        An extended run has the same settings as before, so the files that hold those stay, with any edits.
        """
        with drafting(self.checkpoints.draft) as draft:
            yield draft
            if (self.path / "generation_config.json").is_file():
                shutil.copyfile(self.path / "generation_config.json", draft / "generation_config.json")
            if self.record.get("best", {}).get("step"):  # else the config was the base model's
                old, new = (json.loads((folder / "config.json").read_bytes()) for folder in (self.path, draft))
                merged = new | old | {"confidence": new["confidence"]}
                (draft / "config.json").write_text(json.dumps(merged, indent=2) + "\n", encoding="utf-8")
            sync(files := list(draft.iterdir()))
            for file in files:
                file.replace(self.path / file.name)

    def finish(self, **results: Any) -> None:
        with writing_to(self.path):
            self._update(finished=True, **results)
        self.checkpoints.remove()

    def _update(self, **fields: Any) -> None:
        self.record |= fields
        replace_text(self.path / RECORD, json.dumps(self.record, indent=2) + "\n")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The system lets go of the lock when a process dies, however it dies."""
    is_new, lock = not path.exists(), FileLock(path / _LOCK, timeout=0)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise UsageError(f"Another run is using {path}. Wait for it, or give another --output.") from error
    except OSError as error:
        raise UsageError(f"Could not write to {path}: {error.strerror}. Give another --output.") from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses while it is open
            (path / _LOCK).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):  # unless it has been written to
                path.rmdir()
