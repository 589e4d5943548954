"""The mean of the weights that a run's later stages end with.

Each stage settles in another place near the same minimum, and their mean lies nearer to it than any one does. But a
stage that is far behind the last pulls the mean down, so dev chooses how many to take.
"""

import logging
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from ..writing.checkpoints import Checkpoints, sync, writing_to

logger = logging.getLogger(__name__)

WEIGHTS = "model.safetensors"


class Mean(NamedTuple):
    steps: list[int]
    weights: dict[str, torch.Tensor]


class StageEnds:
    """
    Args:
        earlier: How many ends before the last one may go into a mean.
    """

    def __init__(self, checkpoints: Checkpoints, earlier: int) -> None:
        self.checkpoints, self.folder, self.earlier = checkpoints, checkpoints.stage_ends, earlier

    def _kept(self) -> dict[int, Path]:
        return dict(sorted((int(path.stem), path) for path in self.folder.glob("[0-9]*.safetensors")))

    def keep(self, step: int) -> None:
        """That checkpoint's weights, in the place of any that no mean needs now."""
        if not self.earlier:
            return
        with writing_to(self.folder):
            self.folder.mkdir(exist_ok=True)
            sync([draft := Path(shutil.copyfile(self.checkpoints[step] / WEIGHTS, self.folder / "unfinished"))])
            draft.replace(self.folder / f"{step}.safetensors")
        for path in list(self._kept().values())[: -self.earlier]:
            path.unlink()

    def means(self, last_step: int) -> Iterator[Mean]:
        """Of the last two ends, of the last three, and so on."""
        if not (kept := self._kept()):
            return
        steps, total = [last_step], load_file(self.checkpoints[last_step] / WEIGHTS)
        for step, path in reversed(kept.items()):
            try:
                end = load_file(path)
            except SafetensorError:
                logger.warning("%s is cut short or damaged, so the run does without it.", path)
                continue
            steps, total = [step, *steps], {name: total[name] + end[name] for name in total}
            yield Mean(steps, {name: tensor / len(steps) for name, tensor in total.items()})
