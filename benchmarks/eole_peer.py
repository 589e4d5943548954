"""The other toolkit: Eole, from an environment of its own, on our tokens.

    python benchmarks/eole_peer.py --data SALT --eole ENV/bin/eole --output DIR --steps 600 --rate 0.002

Eole has no recipe for little data. This is its Transformer recipe (WMT17) at our size, with a batch, a warm-up, a decay
and a rate that suit a short run.
"""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
import yaml
from common import HEADS, SIZE, Data, Usage, measure

from salt_transformer.evaluation.scores import score_translations
from salt_transformer.hardware import has_native_bf16

RATE = 0.002  # docs/speed.md has the others that were tried


class Eole:
    def __init__(self, program: Path, data: Data, folder: Path) -> None:
        self.program, self.data, self.folder = program, data, folder.resolve()
        self.precision = "bf16" if has_native_bf16(torch.device("cpu")) else "fp32"
        folder.mkdir(parents=True)
        rows = [data.pairs[index] for index in np.random.default_rng(0).permutation(len(data.pairs))]
        self._write("train.src", (row["input_ids"] for row in rows))
        self._write("train.tgt", (row["labels"][:-1] for row in rows))  # Eole adds the end itself
        self._write("dev.src", data.dev_sources())
        (folder / "vocabulary").write_text("".join(f"t{token}\t1\n" for token in range(len(data.tokenizer))))

    def _write(self, name: str, rows: Iterable[list[int]]) -> None:
        (self.folder / name).write_text("".join(" ".join(f"t{token}" for token in row) + "\n" for row in rows))

    def train(self, name: str, steps: int, saves: int, rate: float = RATE) -> Usage:
        vocabulary = str(self.folder / "vocabulary")
        config = {
            "seed": 1,
            "src_vocab": vocabulary,
            "share_vocab": True,
            "data": {"corpus_1": {"path_src": f"{self.folder}/train.src", "path_tgt": f"{self.folder}/train.tgt"}},
            "model": {
                "architecture": "transformer",
                "hidden_size": SIZE["d_model"],
                "heads": HEADS,
                "transformer_ff": SIZE["ffn_dim"],
                "encoder": {"layers": SIZE["encoder_layers"]},
                "decoder": {"layers": SIZE["decoder_layers"]},
                "share_embeddings": True,
                "share_decoder_embeddings": True,
                "embeddings": {"word_vec_size": SIZE["d_model"], "position_encoding_type": "SinusoidalInterleaved"},
            },
            "training": {
                "model_path": str(self.folder / name),
                "train_steps": steps,
                "save_checkpoint_steps": -(-steps // saves),
                "num_workers": 0,
                "batch_type": "tokens",
                "normalization": "tokens",
                "batch_size": 1500,  # on the longer side
                "dropout": [0.0],
                "attention_dropout": [0.0],
                "optim": "adam",
                "adam_beta2": 0.998,
                "learning_rate": rate,
                "decay_method": "cosine",
                "warmup_steps": min(200, steps // 4),
                "max_grad_norm": 1.0,
                "label_smoothing": 0.1,
                "param_init_method": "xavier_uniform",
                "self_attn_backend": "pytorch",
                "compute_dtype": self.precision,
            },
        }
        (self.folder / f"{name}.yaml").write_text(yaml.safe_dump(config))
        return measure([self.program, "train", "-config", self.folder / f"{name}.yaml"])

    def checkpoints(self, name: str) -> list[Path]:
        return sorted((self.folder / name).glob("step_*"), key=lambda path: int(path.name.removeprefix("step_")))

    def steps_in(self, minutes: float) -> int:
        """Eole's schedule goes by steps, so time some first, and keep the faster precision. Start-up is not counted."""
        seconds = {}
        for precision in dict.fromkeys([self.precision, "fp32"]):
            self.precision = precision
            self.train(self.precision, steps=50, saves=5)
            first, *_, last = (path.stat().st_mtime for path in self.checkpoints(self.precision))
            seconds[self.precision] = (last - first) / 40
        self.precision = min(seconds, key=seconds.get)
        return 2 * round(minutes * 30 / seconds[self.precision])

    def score(self, checkpoint: Path) -> dict[str, float]:
        output = self.folder / "dev.out"
        options = {"model_path": checkpoint, "src": self.folder / "dev.src", "output": output, "beam_size": 1}
        options |= {"batch_size": 64, "batch_type": "sents", "max_length_ratio": 3, "self_attn_backend": "pytorch"}
        measure([self.program, "predict", *(part for name, value in options.items() for part in (f"-{name}", value))])
        rows = [list(map(int, re.findall(r"t(\d+)", line))) for line in output.read_text().splitlines()]
        return score_translations(self.data.tokenizer.decode(rows, skip_special_tokens=True), self.data.dev)["mean"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--eole", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=RATE)
    options = parser.parse_args()
    eole = Eole(options.eole, Data(options.data), options.output)
    eole.train("model", options.steps, saves=1, rate=options.rate)
    print(eole.score(eole.checkpoints("model")[-1]))


if __name__ == "__main__":
    main()
