"""What the benchmarks share: the data, the model's size, and the way that figures are taken and printed."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from importlib.metadata import version
from statistics import median
from typing import Any, NamedTuple

import torch

from salt_transformer import load_corpus
from salt_transformer.data.directions import choose_directions, sentence_pairs
from salt_transformer.data.splits import drop_overlap
from salt_transformer.data.table import as_table
from salt_transformer.hardware import has_native_bf16
from salt_transformer.training.preparing.pairs import PairDataset
from salt_transformer.training.preparing.vocabulary import sample_texts, train_tokenizer

SIZE = {"vocab_size": 4000, "d_model": 256, "encoder_layers": 3, "decoder_layers": 2, "ffn_dim": 768}
HEADS = 4
CONFIG = {  # the same size, by the names that our config and stock's share
    **{name: size for name, size in SIZE.items() if name != "ffn_dim"},
    **dict.fromkeys(("encoder_ffn_dim", "decoder_ffn_dim"), SIZE["ffn_dim"]),
    **dict.fromkeys(("encoder_attention_heads", "decoder_attention_heads"), HEADS),
}
COMMAND = [sys.executable, "-m", "salt_transformer"]


class Data:
    """The pairs and the vocabulary that `train` would use, so that every system gets the same."""

    def __init__(self, source: str) -> None:
        corpus, _ = drop_overlap(load_corpus(source))
        self.train, self.dev_table = as_table(corpus["train"]), as_table(corpus["dev"])
        self.directions = choose_directions(self.train, "auto")
        self.tokenizer = train_tokenizer(sample_texts(self.train), list(self.train), SIZE["vocab_size"])
        self.pairs = PairDataset(self.train, self.directions, self.tokenizer, max_tokens=256)
        self.dev = {direction: sentence_pairs(self.dev_table, direction) for direction in self.directions}

    def dev_sources(self) -> list[list[int]]:
        texts, targets = zip(*((text, d.target) for d, pairs in self.dev.items() for text, _ in pairs), strict=True)
        return self.tokenizer(list(texts), tgt_lang=targets)["input_ids"]


class Usage(NamedTuple):
    seconds: float
    gigabytes: float  # at the peak


def measure(command: Sequence[Any], **options: Any) -> Usage:
    """Run a command to its end. What it prints goes to standard error."""
    # A child's peak starts at its parent's size, so a small process stands between us and it.
    middle = (
        "import os, resource, subprocess, sys; code = subprocess.call(sys.argv[2:]);"
        "os.write(int(sys.argv[1]), b'%d' % resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    )
    reading, writing = os.pipe()
    started = time.monotonic()
    arguments = [sys.executable, "-S", "-c", middle, str(writing), *map(str, command)]
    subprocess.run(arguments, check=True, pass_fds=[writing], **{"stdout": sys.stderr, **options})
    seconds = time.monotonic() - started
    os.close(writing)
    with os.fdopen(reading) as pipe:
        return Usage(seconds, int(pipe.read()) * (1 if sys.platform == "darwin" else 1024) / 1e9)


def spread(values: Sequence[float], form: str = ",.0f") -> str:
    """The median, and the range."""
    return f"{median(values):{form}} ({min(values):{form}}-{max(values):{form}})"


def print_table(headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def print_machine(device: torch.device, *packages: str) -> None:
    name = torch.cuda.get_device_name() if device.type == "cuda" else torch.cpu.get_capabilities().get("cpu_name")
    versions = ", ".join(f"{package} {version(package)}" for package in ("torch", "transformers", *packages))
    bf16 = "with" if has_native_bf16(device) else "without"
    print(f"{name}, {bf16} native bf16, {torch.get_num_threads()} threads, {platform.system()}; {versions}\n")
