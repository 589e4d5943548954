"""`train`: from data to a model folder."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import TrainerState, set_seed

from ..data.columns import Table
from ..data.corpus import Languages, Source, load_corpora
from ..data.directions import Direction, choose_directions, sentence_pairs
from ..data.splits import corpus_hash, drop_overlap
from ..evaluation.scores import PairsByDirection
from ..hardware import choose_device
from ..model.configuration_salt import SaltConfig
from ..model.errors import UsageError
from ..model.modeling_salt import SaltForConditionalGeneration
from ..model.tokenization_salt import SaltTokenizer
from .defaults import choose_recipe
from .folder import RunFolder
from .pairs import PairDataset
from .recipe import Recipe, read_settings
from .recipe_trainer import RecipeTrainer
from .schedule import Schedule
from .vocabulary import train_tokenizer

logger = logging.getLogger(__name__)


def train(
    data: Source | Sequence[Source],
    output: str | Path,
    *,
    recipe: str | Path | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    languages: Languages | None = None,
    device: str | None = None,
) -> dict[str, Any]:
    """Train a translator from scratch. Called again with the same arguments, it carries on from its last checkpoint.

    Args:
        data: One or more sources, as for `load_corpus`.
        output: A new or empty folder. It ends as a Hugging Face model, with the weights that were best on dev.
        recipe: A YAML file. What it leaves out is chosen for the corpus, the device and the budget.
        minutes: The budget for the whole call, in place of the recipe's. The default is 15.

    Returns:
        The record of the run, which is also saved as `training_run.json`.
    """
    started = time.monotonic()
    settings = read_settings(recipe, minutes, seed)
    hardware = choose_device(device)
    if hardware.index:
        raise UsageError(f"Training uses the first visible GPU. Set CUDA_VISIBLE_DEVICES={hardware.index} instead.")
    folder = RunFolder(output)
    corpus = load_corpora(data, languages)
    fingerprint = corpus_hash(corpus)
    saved = folder.saved_recipe(settings, fingerprint)
    if folder.record.get("finished"):
        logger.info("%s already holds this run, finished. There is nothing to do.", folder.path)
        return folder.record

    corpus, overlapping = drop_overlap(corpus)
    table = corpus["train"].to_dict()
    directions = choose_directions(table, saved.directions if saved else settings.get("directions", "auto"))
    table = {language: column for language, column in table.items() if any(language in d for d in directions)}
    resolved = saved or choose_recipe(settings, table, directions, hardware)
    dev = _sample_dev(corpus["dev"].to_dict(), directions, resolved.dev_pairs)

    schedule = Schedule(resolved, started)
    if state := folder.last_state():
        schedule.restore(state)
        tokenizer = SaltTokenizer.from_pretrained(folder.checkpoint(state.global_step))
        logger.info("Resuming from step %d, after %.1f minutes.", state.global_step, schedule.earlier_seconds / 60)
    else:
        texts = [cell for column in table.values() for cell in column]
        tokenizer = train_tokenizer(texts, list(table), resolved.vocab_size)
    pairs = PairDataset(table, directions, tokenizer, resolved.max_tokens)
    if not len(pairs):
        raise UsageError(f"Every pair is longer than {resolved.max_tokens} tokens. Put one sentence in each row.")
    counts = {
        "rows": len(corpus["train"]),
        "pairs": len(pairs),
        "overlapping_rows": overlapping,
        "incomplete_pairs": pairs.incomplete,
        "too_long_pairs": pairs.too_long,
        "dev_pairs": sum(map(len, dev.values())),
    }
    folder.begin(resolved, corpus_hash=fingerprint, data=counts)

    model = _new_model(resolved, tokenizer, pairs)
    trainer = RecipeTrainer(model, tokenizer, pairs, dev, schedule, folder.checkpoints, hardware)
    machine = {
        "device": trainer.args.device.type,
        "threads": torch.get_num_threads(),
        "precision": "bf16" if trainer.args.bf16 else "float32",
    }
    _report(counts, model, machine)
    if state is None or not schedule.ended:
        trainer.train(resume_from_checkpoint=state and str(folder.checkpoint(state.global_step)))
        state = trainer.state

    SaltForConditionalGeneration.from_pretrained(folder.checkpoint(state.best_global_step)).save_pretrained(folder.path)
    tokenizer.save_pretrained(folder.path)
    folder.finish(**machine, **_results(state, schedule))
    return folder.record


def _sample_dev(table: Table, directions: Sequence[Direction], size: int) -> PairsByDirection:
    """The same few pairs each time, shared evenly among the directions: all of dev would cost minutes of the budget."""
    share = max(1, size // len(directions))
    random = np.random.default_rng(0)
    sample = {}
    for direction in directions:
        if pairs := sentence_pairs(table, direction):
            sample[direction] = [pairs[index] for index in random.permutation(len(pairs))[:share]]
    if not sample:
        names = ", ".join(map(str, directions))
        raise UsageError(f"The dev split has no pair for {names}, so training can't be scored. Add some to it.")
    return sample


def _new_model(recipe: Recipe, tokenizer: SaltTokenizer, pairs: PairDataset) -> SaltForConditionalGeneration:
    set_seed(recipe.seed)
    config = SaltConfig(
        vocab_size=len(tokenizer),
        d_model=recipe.d_model,
        encoder_layers=recipe.encoder_layers,
        decoder_layers=recipe.decoder_layers,
        encoder_attention_heads=recipe.attention_heads,
        decoder_attention_heads=recipe.attention_heads,
        encoder_ffn_dim=recipe.ffn_dim,
        decoder_ffn_dim=recipe.ffn_dim,
        dropout=recipe.dropout,
        max_source_tokens=max(32, int(np.quantile(pairs.lengths[:, 0], 0.999))),
        directions=[str(pairs.directions[index]) for index in np.unique(pairs.pairs[:, 0])],
    )
    model = SaltForConditionalGeneration(config)
    model.generation_config.update(num_beams=4, max_length=recipe.max_tokens + 1)
    return model


def _report(counts: dict[str, int], model: SaltForConditionalGeneration, machine: dict[str, Any]) -> None:
    logger.info("Data: %s pairs, in %s.", f"{counts['pairs']:,}", ", ".join(model.config.directions or []))
    reasons = {
        "overlapping_rows": "rows that share a sentence with dev or test",
        "incomplete_pairs": "pairs with an empty side",
        "too_long_pairs": "pairs longer than max_tokens",
    }
    for name, reason in reasons.items():
        if counts[name]:
            logger.warning("Left out %s %s.", f"{counts[name]:,}", reason)
    millions = model.num_parameters() / 1e6
    logger.info("Model: %.1f million weights, on %s in %s.", millions, machine["device"], machine["precision"])
    logger.info("Dev scores are greedy, on %s pairs.", f"{counts['dev_pairs']:,}")


def _results(state: TrainerState, schedule: Schedule) -> dict[str, Any]:
    history = [
        {"step": entry["step"], "bleu": entry["eval_bleu"], "chrf": entry["eval_chrf"]}
        for entry in state.log_history
        if "eval_chrf" in entry
    ]
    return {
        "steps": state.global_step,
        "epochs": state.epoch,
        "minutes": schedule.seconds() / 60,
        "stopped_early": schedule.cool_down is not None,
        "best": next(entry for entry in history if entry["step"] == state.best_global_step),
        "history": history,
    }
