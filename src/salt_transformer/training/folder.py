"""The output folder of a run: its record, its checkpoints, and in the end its model."""

import json
import platform
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import yaml
from transformers import TrainerState

from .. import __version__
from ..model.errors import UsageError
from .recipe import Recipe, validate

RECORD = "training_run.json"
_LIBRARIES = ("transformers", "tokenizers", "datasets", "evaluate", "accelerate", "sacrebleu")
_IDENTITY = {"command": "another command", "corpus_hash": "other data", "init": "another --init"}
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", f"{RECORD}.part"}


class RunFolder:
    """Opening one changes nothing, and refuses a folder that holds anything but a run of ours."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.checkpoints = self.path.resolve() / "checkpoints"
        self.record: dict[str, Any] = {}
        if (self.path / RECORD).is_file():
            self.record = self._read_record()
        elif self.path.exists() and (not self.path.is_dir() or {p.name for p in self.path.iterdir()} - _LITTER):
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
        """The recipe of the run that is already here, if there is one and this command asks for the same."""
        if not self.record:
            return None
        recipe = validate(self.record["recipe"], str(self.path / RECORD))
        changes = [
            f"{name} {getattr(recipe, name)}, not {value}"
            for name, value in settings.items()
            if getattr(recipe, name) != value
        ]
        changes += [change for name, change in _IDENTITY.items() if identity[name] != self.record.get(name)]
        if changes:
            raise UsageError(
                f"{self.path} holds a run with {'; '.join(changes)}. "
                "Repeat its command to carry it on, or give a new folder as --output."
            )
        return recipe

    def begin(self, recipe: Recipe, **facts: Any) -> None:
        versions = {"salt_transformer": __version__, "python": platform.python_version()}
        versions |= {name: version(name) for name in _LIBRARIES} | {"torch": str(torch.__version__)}  # with its build
        fields = recipe.model_dump(exclude_none=True)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._update(finished=False, recipe=fields, seed=recipe.seed, **facts, versions=versions)
            (self.path / "recipe.yaml").write_text(yaml.safe_dump(fields, sort_keys=False), encoding="utf-8")
        except OSError as error:
            raise UsageError(f"Could not write to {self.path}: {error.strerror}. Give another --output.") from error

    def checkpoint(self, step: int) -> Path:
        return self.checkpoints / f"checkpoint-{step}"

    def last_state(self) -> TrainerState | None:
        """That of the newest whole checkpoint. Trainer writes it last, so a checkpoint without one was cut short."""
        names = (path.name.removeprefix("checkpoint-") for path in self.checkpoints.glob("checkpoint-*"))
        for step in sorted((int(name) for name in names if name.isdigit()), reverse=True):
            try:
                return TrainerState.load_from_json(str(self.checkpoint(step) / "trainer_state.json"))
            except (FileNotFoundError, ValueError):
                shutil.rmtree(self.checkpoint(step))  # or it would count among the checkpoints to keep
        return None

    def finish(self, **results: Any) -> None:
        self._update(finished=True, **results)
        shutil.rmtree(self.checkpoints, ignore_errors=True)

    def _update(self, **fields: Any) -> None:
        self.record |= fields
        draft = self.path / f"{RECORD}.part"
        draft.write_text(json.dumps(self.record, indent=2) + "\n", encoding="utf-8")
        draft.replace(self.path / RECORD)
