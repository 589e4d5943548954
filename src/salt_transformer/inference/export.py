"""`export`: write a model in CTranslate2's format."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from ..drafts import filling, new_folder
from ..loading import EXPORT_KEY, check_translates, load_model, model_path
from ..model.errors import UsageError
from ..model.modeling_salt import SaltForConditionalGeneration
from ..model.positions import sinusoidal_positions
from ..model.tokenization_salt import SaltTokenizer
from ..model.translator import length_limit
from .extras import require

QUANTIZATIONS = ("float32", "int8")
# A CPU without VNNI adds two products of a byte and a weight in 16 bits. 2 * 255 * 64 fits, and 2 * 255 * 127 does not.
LARGEST_INT8_WEIGHT = 64


def export(output: str | Path, *, model: str | Path = "bundled", quantization: str | None = None) -> str:
    """Write `model` for the CTranslate2 engine, which `translate` and `evaluate` use when they are given the result.

    Args:
        output: A new or empty folder.
        quantization: `int8` is the fastest and the smallest. The default is `float32`.

    Returns:
        The folder.
    """
    quantization = quantization or "float32"
    if quantization not in QUANTIZATIONS:
        raise UsageError(f"There is no quantization '{quantization}'. Choose one of: {', '.join(QUANTIZATIONS)}.")
    specs = require("ctranslate2", "export").specs
    folder = new_folder(output)
    network, tokenizer = load_model(model, SaltForConditionalGeneration, dtype=torch.float32)
    check_translates(network.config)

    spec = _describe(specs, network.requires_grad_(False), tokenizer)
    settings = {"config": network.config, "generation": network.generation_config}
    record = {name: json.loads(value.to_json_string()) for name, value in settings.items()}
    spec.config.add_attribute(EXPORT_KEY, {**record, "quantization": quantization})
    if quantization == "int8":
        _round_to_int8(specs, spec)
    spec.validate()
    spec.optimize()
    with filling(folder) as draft:
        spec.save(str(draft))
        tokenizer.save_pretrained(draft)
        if (card := model_path(model) / "README.md").is_file():  # the weights keep their licence and credits
            shutil.copyfile(card, draft / card.name)
    return str(folder)


def _describe(specs: Any, network: SaltForConditionalGeneration, tokenizer: SaltTokenizer) -> Any:
    """CTranslate2's name for each of our weights."""
    config, encoder, decoder = network.config, network.model.encoder, network.model.decoder
    spec = specs.TransformerSpec(
        specs.TransformerEncoderSpec(config.encoder_layers, config.encoder_attention_heads),
        specs.TransformerDecoderSpec(config.decoder_layers, config.decoder_attention_heads),
    )
    positions = max(config.max_position_embeddings, length_limit(config.max_source_tokens + 1))
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = encoder.embed_tokens.weight.numpy()
    _linear(spec.decoder.projection, network.lm_head)
    for theirs, ours in ((spec.encoder, encoder), (spec.decoder, decoder)):
        theirs.position_encodings.encodings = sinusoidal_positions(torch.arange(positions), config.d_model).numpy()
        _norm(theirs.layer_norm, ours.layer_norm)
        for layer, our_layer in zip(theirs.layer, ours.layers, strict=True):
            _layer(layer, our_layer)

    tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    tokens += [f"<unused {index}>" for index in range(len(tokens), config.vocab_size)]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.unk_token = tokenizer.pad_token  # it must name one, though no text is unknown to our tokenizer
    spec.config.layer_norm_epsilon = encoder.layer_norm.eps
    return spec


def _round_to_int8(specs: Any, part: Any) -> None:
    """Store each row of each matrix as small integers and a scale."""
    if hasattr(part, "weight_scale"):
        largest = np.abs(part.weight).max(axis=1)
        part.weight_scale = LARGEST_INT8_WEIGHT / np.maximum(largest, 1e-12)
        part.weight = np.rint(part.weight * part.weight_scale[:, None]).astype(np.int8)
    for child in part if isinstance(part, list) else vars(part).values():
        if isinstance(child, list | specs.LayerSpec):
            _round_to_int8(specs, child)


def _layer(theirs: Any, ours: Any) -> None:
    attention = ours.self_attn
    _norm(theirs.self_attention.layer_norm, ours.self_attn_layer_norm)
    _linear(theirs.self_attention.linear[0], attention.q_proj, attention.k_proj, attention.v_proj)
    _linear(theirs.self_attention.linear[1], attention.out_proj)
    if attention := getattr(ours, "encoder_attn", None):
        _norm(theirs.attention.layer_norm, ours.encoder_attn_layer_norm)
        _linear(theirs.attention.linear[0], attention.q_proj)
        _linear(theirs.attention.linear[1], attention.k_proj, attention.v_proj)
        _linear(theirs.attention.linear[2], attention.out_proj)
    _norm(theirs.ffn.layer_norm, ours.final_layer_norm)
    _linear(theirs.ffn.linear_0, ours.feed_forward.fc1)
    _linear(theirs.ffn.linear_1, ours.feed_forward.fc2)


def _linear(theirs: Any, *ours: nn.Linear) -> None:
    theirs.weight = torch.cat([linear.weight for linear in ours]).numpy()


def _norm(theirs: Any, ours: nn.LayerNorm) -> None:
    theirs.gamma, theirs.beta = ours.weight.numpy(), ours.bias.numpy()
