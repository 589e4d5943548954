"""The model that `--init` names."""

import hashlib
import logging
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save

from ...data.trained_rows import read_trained
from ...engines.folders import BUNDLED_MODEL
from ...engines.networks import load_model
from ..writing.card import inherited_terms
from ..writing.folder import RunFolder

logger = logging.getLogger(__name__)


class Base:
    """
    Attributes:
        languages: Those that it translates, if it does.
        sizes: The recipe's fields that it settles.
        embedding_size: Their root mean square.
        facts: For the record of the run. A folder goes by its last name, since the record may be published.
        stands_in: Whether it is a run's own weights, in the place of those that the run began with.
    """

    def __init__(self, source: str | Path, model_class: Any) -> None:
        self.source, self.stands_in = source, False
        self.model, self.tokenizer = load_model(source, model_class, dtype=torch.float32)
        config, path = self.model.config, Path(source).expanduser()
        self.languages = self.tokenizer.languages if "translation" in (config.trained_heads or []) else []
        self.sizes = {
            "vocab_size": max(400, config.vocab_size),
            "d_model": config.d_model,
            "attention_heads": config.encoder_attention_heads,
            "encoder_layers": config.encoder_layers,
            "decoder_layers": config.decoder_layers,
            "ffn_dim": config.encoder_ffn_dim,
        }
        self.embedding_size = self.model.get_input_embeddings().weight.detach().square().mean().sqrt().item()
        if source == "bundled" or path.resolve() == Path(BUNDLED_MODEL).resolve():
            kind, name = "bundled", "bundled"
        else:
            kind, name = ("folder", path.resolve().name) if path.exists() else ("hub", path.as_posix())
        weights = save({key: weight.data for key, weight in self.model.named_parameters()})
        self.facts = {"kind": kind, "name": name, "weights_hash": hashlib.sha256(weights).hexdigest()}
        self.trained_sentences = read_trained(path)
        self.terms = inherited_terms(kind, path, config)

    def for_run(self, folder: RunFolder) -> "Base":
        """Each release may bundle another model. A run that began with an earlier one goes on from its own weights."""
        began = folder.record.get("init") or {}
        if began == self.facts or {began.get("kind"), self.facts["kind"]} != {"bundled"}:
            return self
        if not (weights := folder.weights()):
            return self
        own = Base(weights, type(self.model))
        own.facts, own.stands_in = began, True
        return own

    def settle_sizes(self, settings: dict[str, Any]) -> dict[str, Any]:
        if changed := [name for name, size in self.sizes.items() if settings.get(name, size) != size]:
            logger.warning("The recipe's %s: not used, because --init settles the sizes.", ", ".join(changed))
        return settings | self.sizes
