"""The notebook and the examples run, with a tiny budget."""

import re
import runpy
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def tiny_salt(write_jsonl, reversed_rows, tmp_path, monkeypatch):
    rows = [{"eng": row["qaa"].upper(), "lug": row["qab"]} for row in reversed_rows(60)]
    for split, part in {"train": rows[10:], "dev": rows[5:10], "test": rows[:5]}.items():
        write_jsonl(part, f"salt/{split}.jsonl")
    monkeypatch.setenv("SALT_DATA_DIR", str(tmp_path / "salt"))


def test_the_lab_runs_from_top_to_bottom(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_MINUTES", "0.05")
    notebook = nbformat.read(ROOT / "training" / "lab.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)  # they would hold the paths of whoever ran it
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 8
    assert "One matrix shifts every position: True" in "".join(output.get("text", "") for output in outputs)
    assert {"model.safetensors", "README.md"} <= {path.name for path in (tmp_path / "lab-run").iterdir()}


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, steps):
        """The figures of the last two lines: the model's, and the baseline's."""
        monkeypatch.setattr(sys, "argv", [name, "--steps", str(steps), "--split", "dev"])
        names = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
        lines = capsys.readouterr().out.splitlines()[-2:]
        return *(float(re.search(r"\d+\.\d", line)[0]) for line in lines), names

    return run


@pytest.mark.parametrize(("name", "steps", "least"), [("language_id", 30, 90), ("classify_digits", 300, 80)])
def test_a_classifier_learns(example, name, steps, least):
    assert example(name, steps)[0] >= least


def test_captions_are_learnt(example):
    assert example("caption_digits", 900)[0] >= 30  # guessing gets under 1%


def test_the_language_model_learns_and_its_baseline_is_a_distribution(example):
    ours, _, names = example("generate_text", 20)
    tokens = range(len(names["tokenizer"]))
    assert ours < len(tokens) / 10
    for first in (names["known"][0][0], 0):  # one that was seen, and one that was not
        assert sum(names["bigram"](first, second) for second in tokens) == pytest.approx(1)
