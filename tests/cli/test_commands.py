import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from salt_transformer import BUNDLED_MODEL

NOT_READ = ("recipe", "training_run", "README")


def test_each_argument_gets_a_line(command, translator):
    texts = ["Rain fell.", "We stayed in."]
    expected = "".join(result.text + "\n" for result in translator.translate(texts, tgt_lang="lug"))
    assert command("translate", "--from", "en", "--to", "Luganda", *texts)[:2] == (0, expected)


def test_a_file_keeps_its_line_ends(command, translator, tmp_path):
    text = "Rain fell.\r\n\r\nWe stayed in."
    (tmp_path / "in.txt").write_bytes(text.encode("utf-8-sig"))
    assert command("translate", "--to", "ach", "--input", tmp_path / "in.txt", "--output", tmp_path / "out")[0] == 0
    assert (tmp_path / "out").read_bytes().decode() == translator.translate(text, tgt_lang="ach")[0].text


def test_pipes_are_utf8_and_translating_imports_no_large_library(translator):
    text = "ꞌba ŋ\n🌧\n"
    program = [sys.executable, "-X", "importtime", "-m", "salt_transformer", "translate", "--to", "eng"]
    done = subprocess.run(
        program, input=text.encode(), capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.stdout.decode() == translator.translate(text, tgt_lang="eng")[0].text
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "ctranslate2" in imported
    assert not imported & {"torch", "transformers", "datasets", "evaluate"}


def test_the_smallest_install_says_what_other_work_needs(tmp_path):
    program = "import sys; sys.modules['pyarrow'] = None; from salt_transformer.cli.app import main; main()"
    arguments = ["train", "--data", "rows.csv", "--output", tmp_path / "run"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 2
    assert "This needs pyarrow" in done.stderr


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
        ("translate --to lug --input word.docx", "Give --output"),
        ("translate --to lug --input word.docx --output out.docx", "not a Word file"),
        ("translate --to lug --input word.docx --output out.txt", "ends so"),
        ("translate --to lug --input corpus.jsonl", "is a JSONL file"),
        ("translate --to lug --column text Hello", "--column is for"),
        ("translate --to lug --review sheet.csv Hello", ".xlsx"),
        ("translate --to lug --memory absent.csv Hello", "absent.csv"),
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


@pytest.mark.parametrize("name", [path.name for path in Path(BUNDLED_MODEL).glob("*") if path.stem not in NOT_READ])
@pytest.mark.parametrize("content", [None, b"[]", b"{}"])
def test_a_damaged_model_file_exits_with_2(command, tmp_path, name, content, engine):
    if (name, content) == ("generation_config.json", b"{}"):
        pytest.skip("that is a generation config")
    shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    (tmp_path / "model" / name).write_bytes(content or (tmp_path / "model" / name).read_bytes()[:100])
    status, _, err = command("translate", "--to", "lug", "--model", tmp_path / "model", "--engine", engine, "Hello")
    assert status == 2
    assert re.search("cut short|another model's|not a salt_transformer model", err)


@pytest.mark.parametrize("same_size", [False, True])
def test_another_models_tokenizer_exits_with_2(command, tokenizer, tmp_path, same_size, engine):
    model = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    if same_size:
        fields = json.loads((model / "tokenizer.json").read_bytes())
        ids = fields["model"]["vocab"]
        ids["a"], ids["e"] = ids["e"], ids["a"]
        (model / "tokenizer.json").write_text(json.dumps(fields))
    else:
        tokenizer.save_pretrained(model)
    status, _, err = command("translate", "--to", "lug", "--model", model, "--engine", engine, "Hello")
    assert status == 2 and "another model's" in err


def test_json_has_an_object_for_each_text_or_line_and_the_end_counts_the_doubtful(command, translator, tmp_path):
    texts = ["The children are going to school.", "", "Nous devons tous boire de l'eau propre chaque jour."]
    status, out, err = command("translate", "--to", "lug", "--json", *texts)
    expected = [vars(result) for result in translator.translate(texts, "lug")]
    assert status == 0 and list(map(json.loads, out.splitlines())) == expected
    assert list(expected[0]) == ["text", "src_lang", "confidence", "notes"]
    assert err.splitlines()[-1] == "1 of 2 sentences needs a person's check."
    (tmp_path / "in.txt").write_bytes("\r\n".join(texts).encode())
    assert command("translate", "--to", "lug", "--json", "--input", tmp_path / "in.txt")[1] == out


def test_one_sentence_is_counted_in_the_singular(command):
    err = command("translate", "--from", "eng", "--to", "lug", "--json", "The children are going to school.")[2]
    assert re.fullmatch(r"[01] of 1 sentence needs a person's check\.", err.splitlines()[-1])
