"""The notebook and the examples run, with a tiny budget."""

import itertools
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import soundfile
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


@pytest.fixture
def score(monkeypatch, capsys):
    def run(name, *arguments):
        """The percentage that is printed last."""
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        names = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
        return float(re.search(r"([\d.]+)%$", capsys.readouterr().out)[1]), names

    return run


def test_the_digits_that_are_asked_for_are_drawn(score, tmp_path):
    right, names = score("draw_digits", "--steps", 500, "--output", tmp_path / "grid.png")
    assert right >= 40 and (tmp_path / "grid.png").read_bytes().startswith(b"\x89PNG")  # guessing gets 10%
    assert (names["paint"](names["tokens"]) - names["images"]).abs().mean() < 0.05


@pytest.mark.parametrize(("listing", "header"), [("transcripts.jsonl", "audio"), ("metadata.csv", "file_name")])
def test_words_are_recognised_in_a_folder_of_clips(score, tmp_path, listing, header):
    """Each word is a tone, in stereo and at a rate that has to be converted."""
    tones = {"low": 300, "middle": 900, "high": 2500, "top": 5000}
    rows, seconds = [], np.arange(4410) / 22_050
    for number, words in enumerate(itertools.permutations(tones, 3)):
        sound = np.concatenate([np.sin(2 * np.pi * tones[word] * seconds) for word in words]) / 2
        soundfile.write(tmp_path / f"{number}.wav", np.stack([sound, sound], 1), 22_050)
        rows.append({header: f"{number}.wav", "speaker": "a", "text": " ".join(words).capitalize() + "."})
    table = pd.DataFrame(rows)
    table.to_csv(tmp_path / listing) if "csv" in listing else table.to_json(
        tmp_path / listing, lines=True, orient="records"
    )
    _, names = score("recognise_speech", tmp_path, "--steps", 200 if "csv" in listing else 2)
    assert len(names["train"]) == 22 and names["held_out"][0][1].split()[0] in tones
    if "csv" in listing:  # the other differs only in how it is read
        clips, truths = zip(*names["train"], strict=True)
        assert np.mean(np.array(names["transcribe"](list(clips))) == truths) > 0.5


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_held_out_speech_has_other_sentences_and_voices(score):
    _, names = score("recognise_speech", "--clips", 20, "--steps", 2)
    assert not {words for _, words in names["train"]} & {words for _, words in names["held_out"]}
    voices = [
        f"{accent}+{voice}" for accent in names["ACCENTS"] for voice in " ".join(names["VOICES"].values()).split()
    ]
    sounds = {
        subprocess.check_output(["espeak-ng", "--stdout", "-v", voice, "ten cows after lunch"]) for voice in voices
    }
    assert len(sounds) == len(voices)  # espeak-ng ignores a variant after some accents


def test_the_language_model_learns_and_its_baseline_is_a_distribution(example):
    ours, _, names = example("generate_text", 20)
    tokens = range(len(names["tokenizer"]))
    assert ours < len(tokens) / 2  # guessing scores len(tokens), and the words are drawn at random
    for first in (names["known"][0][0], 0):  # one that was seen, and one that was not
        assert sum(names["bigram"](first, second) for second in tokens) == pytest.approx(1)
