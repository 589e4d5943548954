"""Shared fixtures. The English test sentences are model-written; the others are invented or come from SALT."""

import gc
import json
import os
import random
import shutil
import sys
from pathlib import Path

os.environ["HF_HUB_OFFLINE"] = os.environ["HF_DATASETS_OFFLINE"] = "1"  # read when the libraries are imported
if "PYTEST_XDIST_WORKER" in os.environ:  # one thread and its own ports, for a worker and what it starts
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["GRADIO_SERVER_PORT"] = str(7860 + 100 * int(os.environ["PYTEST_XDIST_WORKER"].removeprefix("gw")))

import pytest
import torch
import yaml
from hypothesis import settings
from transformers import pipeline

import salt_transformer
from salt_transformer import SaltConfig, SaltForConditionalGeneration
from salt_transformer.cli.app import main
from salt_transformer.training.preparing.vocabulary import train_tokenizer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

TINY_RECIPE = {
    "steps": 8,
    "d_model": 32,
    "attention_heads": 2,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "ffn_dim": 64,
    "batch_tokens": 400,
    "token_dropout": 0.0,  # a model this small learns too little with the fitted regularisers
    "weight_decay": 0.0,
    "warmup_steps": 2,
    "dev_pairs": 8,
    "precision": "float32",
}


def pytest_collection_finish():
    gc.freeze()  # what has been imported lasts until the end, so the collector need not search it


@pytest.fixture(scope="session")
def tokenizer():
    texts = ["Where is the clinic?", "We planted beans, and the rain fell.", "Oli otya?", "ly'omusana 'ba"] * 3
    return train_tokenizer(texts, ["eng", "lug", "ach"], vocab_size=400)


@pytest.fixture
def make_model():
    """A tiny model with every weight random: a new one's zero matrices would hide most faults."""

    def make(**fields):
        torch.manual_seed(0)
        sizes = {"vocab_size": 50, "d_model": 32, "encoder_layers": 2, "decoder_layers": 3}
        sizes |= {"encoder_ffn_dim": 48, "decoder_ffn_dim": 40, "decoder_attention_heads": 2}
        model = SaltForConditionalGeneration(SaltConfig(**sizes | fields))
        with torch.no_grad():
            for name, parameter in model.named_parameters():
                parameter.normal_(1.0 if "norm.weight" in name else 0.0, 0.05 if "embed" in name else 0.25)
        return model.eval()

    return make


@pytest.fixture
def batch():
    return {
        "input_ids": torch.tensor([[5, 9, 31, 7, 12, 2], [8, 44, 2, 0, 0, 0]]),
        "attention_mask": torch.tensor([[1, 1, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0]]),
        "labels": torch.tensor([[11, 6, 2, -100, -100], [20, 21, 22, 23, 2]]),
    }


@pytest.fixture(scope="session")
def translate():
    return pipeline("translation", model=salt_transformer.BUNDLED_MODEL, device="cpu")


@pytest.fixture(scope="session")
def narrow_model(tmp_path_factory):
    """The bundled model's folder, as if it had been trained only to translate, and only into and out of English."""
    folder = shutil.copytree(salt_transformer.BUNDLED_MODEL, tmp_path_factory.mktemp("narrow") / "model")
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    config["directions"] = [direction for direction in config["directions"] if "eng" in direction.split("-")]
    config["trained_heads"] = ["translation"]
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    return Path(salt_transformer.export(tmp_path_factory.mktemp("export")))


@pytest.fixture(scope="session", params=["torch", "ctranslate2"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def translator():
    return salt_transformer.Translator(device="cpu")


@pytest.fixture(scope="session")
def salt_folder():
    if not os.environ.get("SALT_DATA_DIR"):
        pytest.skip("set SALT_DATA_DIR to a folder with SALT's train, dev and test files")
    return Path(os.environ["SALT_DATA_DIR"])


@pytest.fixture
def write_jsonl(tmp_path):
    def write(rows, name="corpus.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        return path

    return write


@pytest.fixture
def write_recipe(tmp_path):
    def write(**fields):
        path = tmp_path / "tiny.yaml"
        path.write_text(yaml.safe_dump(TINY_RECIPE | fields))
        return path

    return write


@pytest.fixture(scope="session")
def reversed_rows():
    """Distinct rows in two private-use languages, where one is the other backwards."""

    def rows(count):
        generator = random.Random(0)
        words = ["ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru", "sa", "te"]
        sentences = {}
        while len(sentences) < count:
            sentences[tuple(generator.choices(words, k=generator.randint(3, 7)))] = None
        return [{"qaa": " ".join(sentence), "qab": " ".join(reversed(sentence))} for sentence in sentences]

    return rows


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `salt-transformer` in this process. Returns its exit status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["salt-transformer", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return (ending.value.code, *capsys.readouterr())

    return run
