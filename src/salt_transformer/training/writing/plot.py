"""A picture of a run: its loss and its dev score."""

import logging
from importlib.util import find_spec
from pathlib import Path
from typing import Any

logger = logging.getLogger(__name__)

PLOT = "training.png"
_SCORES = {"chrf": "Dev chrF", "accuracy": "Dev accuracy, %"}


def plot_run(record: dict[str, Any], metric: str, folder: Path) -> None:
    """Only where matplotlib is installed."""
    if find_spec("matplotlib") is None:
        return
    try:
        _draw(record, metric, folder / PLOT)
    except Exception as error:  # a full disk or a broken matplotlib: the model is safe, and matters more
        logger.warning("Could not draw %s: %s", folder / PLOT, error)


def _draw(record: dict[str, Any], metric: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((8, 3), dpi=110, layout="constrained")
    loss, dev = figure.subplots(1, 2, sharex=True)
    loss.plot(list(map(int, record["losses"])), list(record["losses"].values()), marker=".", markersize=3)
    dev.plot(*([scores[name] for scores in record["history"]] for name in ("step", metric)), marker="o")
    dev.plot(record["best"]["step"], record["best"][metric], "*", markersize=14, label="The saved weights")
    dev.legend()
    for axes, title in ((loss, "Training loss"), (dev, _SCORES[metric])):
        axes.set(title=title, xlabel="Step", xlim=(0, record["steps"] * 1.05))
        axes.grid(alpha=0.3)
    figure.savefig(path)
