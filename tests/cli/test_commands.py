import json
import os
import shutil
import subprocess
import sys

import pytest

from salt_transformer import BUNDLED_MODEL


def test_each_argument_gets_a_line(command, translate):
    texts = ["Rain fell.", "We stayed in."]
    expected = "".join(result["translation_text"] + "\n" for result in translate(texts, tgt_lang="lug"))
    assert command("translate", "--from", "en", "--to", "Luganda", *texts) == (0, expected, "")


def test_a_file_keeps_its_line_ends(command, translate, tmp_path):
    text = "Rain fell.\r\n\r\nWe stayed in."
    (tmp_path / "in.txt").write_bytes(text.encode("utf-8-sig"))
    assert command("translate", "--to", "ach", "--input", tmp_path / "in.txt", "--output", tmp_path / "out")[0] == 0
    assert (tmp_path / "out").read_bytes().decode() == translate(text, tgt_lang="ach")[0]["translation_text"]


def test_pipes_are_utf8_and_translating_imports_no_training_library(translate):
    text = "ꞌba ŋ\n🌧\n"
    program = [sys.executable, "-X", "importtime", "-m", "salt_transformer", "translate", "--to", "eng"]
    done = subprocess.run(
        program, input=text.encode(), capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.stdout.decode() == translate(text, tgt_lang="eng")[0]["translation_text"]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "torch" in imported
    assert not imported & {"datasets", "evaluate"}


def test_train_then_evaluate(command, write_jsonl, write_recipe, reversed_rows, tmp_path):
    data, run = write_jsonl(reversed_rows(60)), tmp_path / "run"
    status, out, err = command("train", "--data", data, "--output", run, "--recipe", write_recipe())
    assert (status, len(out.splitlines())) == (0, 2)
    assert "chrF" in err

    scores = json.loads(command("evaluate", "--data", data, "--model", run, "--json")[1])
    assert list(scores["directions"]) == ["qaa-qab", "qab-qaa"]
    [mean] = [line for line in command("evaluate", "--data", data, "--model", run)[1].splitlines() if "mean" in line]
    assert f"{scores['mean']['chrf']:.1f}" in mean


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("translate --to lugg Hello", "eng, lug"),
        ("translate --to lug --input absent.txt", "absent.txt"),
        ("translate --to lug --input word.docx", "Save As"),
        ("translate --to lug --input leaflet.pdf", "is a PDF"),
        ("translate --to lug --input mine/notes.txt Hello", "not both"),
        ("translate --to lug --output mine/notes.txt Hello", "already exists"),
        ("translate --to lug --output absent/out.txt Hello", "no folder absent"),
        ("translate --to lug --model absent Hello", "no model folder absent"),
        ("translate --to lug --model mine Hello", "no config.json"),
        ("translate --to lug --model bert Hello", "not a salt_transformer model"),
        ("translate --to lug --device tpu Hello", "cpu"),
        ("translate --to lug --beams 0 Hello", "--beams"),
        ("train --data absent.jsonl --output run", "absent.jsonl"),
        ("train --data mine/notes.txt --output run", "CSV UTF-8"),
        ("train --data corpus.jsonl --output mine", "holds something else"),
        ("train --data corpus.jsonl --output run --recipe typo.yaml", "did you mean 'minutes'"),
        ("train --data corpus.jsonl --output run --minutes 0", "greater than 0"),
        ("train --data corpus.jsonl --output run --languages eng,lugg", "'lugg'"),
        ("train --data corpus.jsonl --output run", "Add more rows"),
    ],
)
def test_a_mistake_exits_with_2_and_changes_nothing(command, write_jsonl, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_jsonl([{"eng": "Thanks", "lug": "Weebale"}])
    write_jsonl(["mine"], "mine/notes.txt")
    for name in ("config", "tokenizer", "tokenizer_config"):
        write_jsonl([{"model_type": "bert"}], f"bert/{name}.json")
    (tmp_path / "word.docx").write_bytes(b"PK\x03\x04\x00\xff")
    (tmp_path / "leaflet.pdf").write_bytes(b"%PDF-1.4\n")
    (tmp_path / "typo.yaml").write_text("minuets: 1")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = files()
    status, out, err = command(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err
    assert files() == before


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json", "generation_config.json"])
def test_a_model_file_that_was_cut_short_exits_with_2(command, tmp_path, name):
    shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    (tmp_path / "model" / name).write_bytes((tmp_path / "model" / name).read_bytes()[:100])
    status, _, err = command("translate", "--to", "lug", "--model", tmp_path / "model", "Hello")
    assert status == 2
    assert "cut short" in err
