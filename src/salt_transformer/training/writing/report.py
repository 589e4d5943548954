"""What a run says about itself as it begins and ends."""

import logging
from typing import Any

from ...data.checks import suspicions
from ...model.configuration_salt import SaltConfig
from ...model.modeling_salt import SaltPreTrainedModel
from ..objectives.objective import Objective

logger = logging.getLogger(__name__)

_LEFT_OUT = {
    "overlapping_rows": "rows that share a sentence with dev or test",
    "incomplete_pairs": "pairs with an empty side",
    "too_long_pairs": "pairs longer than max_tokens",
    "too_long_sentences": "sentences longer than max_tokens",
}


def beginning(
    counts: dict[str, int],
    objective: Objective,
    model: SaltPreTrainedModel,
    machine: dict[str, Any],
    from_scratch: bool,
) -> None:
    shown = {name: f"{count:,}" for name, count in counts.items()}
    objective.report(from_scratch)
    for name, reason in _LEFT_OUT.items():
        if counts.get(name):
            logger.warning("Left out %s %s.", shown[name], reason)
    for suspicion in suspicions(objective.table, objective.directions):
        logger.warning("Check the data: %s", suspicion)
    place = machine["device"] + (f" ({machine['processes']} processes)" if machine["processes"] > 1 else "")
    logger.info("Model: %.1f million weights, on %s in %s.", model.num_parameters() / 1e6, place, machine["precision"])


def ending(record: dict[str, Any], config: SaltConfig, objective: Objective) -> None:
    if config.stale_directions:
        stale, remedy = ", ".join(config.stale_directions), objective.remedy_for_forgetting
        logger.warning("Not retrained, and so perhaps forgotten: %s. To keep them, %s.", stale, remedy)
    if record["best"]["step"] == 0:
        logger.warning(
            "Training only made dev worse, so the folder holds the base model's weights. "
            "Check the data, add more, or lower the recipe's learning rates."
        )
