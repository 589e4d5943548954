"""One of our models in CTranslate2's format, made in memory in a fraction of a second.

So there is no cache to go stale. CTranslate2's own writer, `ctranslate2.specs`, imports torch, which takes seconds.
The format is version 6 of its `model.bin`, which its later releases promise to read.
"""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from safetensors import deserialize
from tokenizers import Tokenizer

from ..model.engine import length_limit
from ..model.errors import UsageError
from .folders import COUNT_FILES, REMEDY, ModelFolder

# A CPU without VNNI adds two products of a byte and a weight in 16 bits. 2 * 255 * 64 fits, and 2 * 255 * 127 does not.
LARGEST_INT8_WEIGHT = 64
_TYPES = ("float32", "int8", "int16")  # in the order of CTranslate2's numbers for them
_EMBEDDING = ("encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight")  # one of these is saved

Variables = Iterator[tuple[str, Any]]


def convert(folder: ModelFolder, tokenizer: Tokenizer, int8: bool, **more_config: Any) -> dict[str, bytes]:
    """The files that CTranslate2 loads, by name."""
    with folder.explained():
        config = folder.config
        variables = dict(_Network(folder).variables())
        tokens = [tokenizer.id_to_token(index) or f"<unused {index}>" for index in range(config["vocab_size"])]
        settings = {
            "decoder_start_token": tokens[config["decoder_start_token_id"]],
            "unk_token": tokens[config["pad_token_id"]],  # it must name one, though no text is unknown to our tokenizer
            "layer_norm_epsilon": 1e-5,
            **{"bos_token": "<s>", "eos_token": "</s>", "add_source_bos": False, "add_source_eos": False},
        }
    return {
        "model.bin": b"".join(_serialised(variables, int8)),
        "config.json": json.dumps(settings | more_config, indent=2).encode(),
        "shared_vocabulary.json": json.dumps(tokens).encode(),
    }


class _Network:
    """CTranslate2's name for each of our weights."""

    def __init__(self, folder: ModelFolder) -> None:
        self.folder, self.config, self.width = folder, folder.config, folder.config["d_model"]
        files = [path for path in folder.path.glob("*.safetensors") if path.name not in COUNT_FILES]
        whole = [path for path in files if path.name == "model.safetensors"]
        stored = (entry for path in whole or files for entry in deserialize(path.read_bytes()))
        self.weights = {name.removeprefix("model."): tensor for name, tensor in stored}

    def variables(self) -> Variables:
        config, size = self.config, (self.config["vocab_size"], self.width)
        embedding = self._weight(next((name for name in _EMBEDDING if name in self.weights), _EMBEDDING[0]), *size)
        yield "encoder/embeddings_0/weight", embedding
        for theirs, ours in {"embeddings": _EMBEDDING[1], "projection": _EMBEDDING[2]}.items():
            is_tied = config.get("tie_word_embeddings", True)
            yield f"decoder/{theirs}/weight", embedding if is_tied else self._weight(ours, *size)
        positions = np.arange(max(config["max_position_embeddings"], length_limit(config["max_source_tokens"] + 1)))
        angles = positions[:, None] / 10000 ** (np.arange(0, self.width, 2) / self.width)
        encodings = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, self.width).astype(np.float32)
        yield from {"encoder/embeddings_merge": np.int8(0), "decoder/alignment_layer": np.int16(-1)}.items()
        yield "decoder/alignment_heads", np.int16(1)
        for stack in ("encoder", "decoder"):
            yield f"{stack}/num_heads", np.int16(config[f"{stack}_attention_heads"])
            yield from {f"{stack}/{name}": np.int8(1) for name in ("pre_norm", "scale_embeddings")}.items()
            yield f"{stack}/activation", np.int8(0)  # ReLU
            yield f"{stack}/position_encodings/encodings", encodings
            yield from self._norm(stack, f"{stack}.layer_norm")
            for index in range(config[f"{stack}_layers"]):
                yield from self._layer(f"{stack}/layer_{index}", f"{stack}.layers.{index}", stack)

    def _layer(self, theirs: str, ours: str, stack: str) -> Variables:
        blocks = {"self_attention": ("self_attn", [("q", "k", "v"), ("out",)])}
        if stack == "decoder":
            blocks["attention"] = ("encoder_attn", [("q",), ("k", "v"), ("out",)])
        for block, (name, groups) in blocks.items():
            yield from self._norm(f"{theirs}/{block}", f"{ours}.{name}_layer_norm")
            for number, group in enumerate(groups):
                parts = [self._weight(f"{ours}.{name}.{part}_proj.weight", self.width, self.width) for part in group]
                yield f"{theirs}/{block}/linear_{number}/weight", np.concatenate(parts)
        inner = self.config[f"{stack}_ffn_dim"]
        yield from self._norm(f"{theirs}/ffn", f"{ours}.final_layer_norm")
        yield f"{theirs}/ffn/linear_0/weight", self._weight(f"{ours}.feed_forward.fc1.weight", inner, self.width)
        yield f"{theirs}/ffn/linear_1/weight", self._weight(f"{ours}.feed_forward.fc2.weight", self.width, inner)

    def _norm(self, theirs: str, ours: str) -> Variables:
        yield f"{theirs}/layer_norm/gamma", self._weight(f"{ours}.weight", self.width)
        yield f"{theirs}/layer_norm/beta", self._weight(f"{ours}.bias", self.width)

    def _weight(self, name: str, *shape: int) -> np.ndarray:
        if (tensor := self.weights.get(name)) is None:
            raise UsageError(f"{self.folder.name} does not hold a whole model: {name} is missing. {REMEDY}")
        if tensor["dtype"] == "BF16":  # the upper half of a float32
            values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
        else:
            values = np.frombuffer(tensor["data"], f"<f{int(tensor['dtype'].removeprefix('F')) // 8}")
        return values.astype(np.float32, copy=False).reshape(shape)


def _serialised(variables: dict[str, Any], int8: bool) -> Iterator[bytes]:
    def text(string: str) -> bytes:
        return struct.pack("<H", len(string) + 1) + string.encode() + b"\0"

    first_names: dict[int, str] = {}
    stored, aliases = {}, {}
    for name, value in variables.items():
        if value.ndim and (first := first_names.setdefault(id(value), name)) != name:
            aliases[name] = first
        elif int8 and name.endswith("/weight"):  # each row as small integers and a scale
            scale = stored[f"{name}_scale"] = LARGEST_INT8_WEIGHT / np.maximum(np.abs(value).max(axis=1), 1e-12)
            stored[name] = np.rint(value * scale[:, None]).astype(np.int8)
        else:
            stored[name] = value
    yield struct.pack("<I", 6) + text("TransformerSpec") + struct.pack("<II", 7, len(stored))  # version and revision
    for name, value in stored.items():
        header = (value.ndim, *value.shape, _TYPES.index(value.dtype.name), value.nbytes)
        yield from (text(name), struct.pack(f"<B{value.ndim}IBI", *header), value.tobytes())
    yield struct.pack("<I", len(aliases)) + b"".join(text(alias) + text(name) for alias, name in aliases.items())
