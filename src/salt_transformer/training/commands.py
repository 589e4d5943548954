"""`train` and `pretrain`, as users call them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data.parts import Languages, Source, as_list
from .objectives.masked_lm import MaskedLM
from .objectives.objective import Objective
from .objectives.translation import Translation
from .run import Options, run

OBJECTIVES: dict[str, type[Objective]] = {kind.command: kind for kind in (Translation, MaskedLM)}


def train(
    data: Source | Sequence[Source] | None,
    output: str | Path,
    *,
    recipe: str | Path | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    init: str | Path | None = None,
    monolingual: Source | Sequence[Source] | None = None,
    teacher: str | Path | None = None,
    languages: Languages | None = None,
    device: str | None = None,
    push_to_hub: str | None = None,
    public: bool = False,
) -> dict[str, Any]:
    """Train a translator. Called again with the same arguments, it carries on from its last checkpoint.

    Args:
        data: One or more sources, as for `load_corpus`. With a teacher it may be `None`.
        output: A new or empty folder. It ends as a Hugging Face model, with the weights that were best on dev.
        recipe: A YAML file. What it leaves out is chosen for the corpus, the device and the budget.
        minutes: The budget for the whole call, in place of the recipe's. The default is 15.
        init: The model to start from: a folder, a Hub id or `bundled`. By default, training starts from scratch.
        monolingual: Files of text in one language, named like `news.lug.txt`, to make further pairs of.
        teacher: A model to translate that text. By default, the model so far does.
        push_to_hub: A Hub repository for the finished model. It is private unless `public` is true.

    Returns:
        The record of the run, which is also saved as `training_run.json`.
    """
    shared = output, recipe, minutes, seed, init, languages, device, push_to_hub, public
    return run(Translation, Options(as_list(data or []), *shared, as_list(monolingual or []), teacher))


def pretrain(
    data: Source | Sequence[Source],
    output: str | Path,
    *,
    recipe: str | Path | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    init: str | Path | None = None,
    languages: Languages | None = None,
    device: str | None = None,
    push_to_hub: str | None = None,
    public: bool = False,
) -> dict[str, Any]:
    """Train a masked language model. Its arguments are as for `train`, and `data` may also be plain text."""
    options = Options(as_list(data), output, recipe, minutes, seed, init, languages, device, push_to_hub, public)
    return run(MaskedLM, options)
