import json
import subprocess
import sys

import pytest
import sacrebleu

from salt_transformer import evaluate
from salt_transformer.data.directions import Direction
from salt_transformer.evaluation.scores import sunbird_bleu
from salt_transformer.model.errors import UsageError

SUBJECTS = {"The children": "Abaana", "The farmers": "Abalimi", "The teachers": "Abasomesa", "The women": "Abakazi"}
PLACES = {"school": "ku ssomero", "the market": "mu katale", "the hospital": "mu ddwaliro"}
ROWS = [
    {"eng": f"{who} are going to {where}.", "lug": f"{ani}\nbagenda {wa}."}
    for who, ani in SUBJECTS.items()
    for where, wa in PLACES.items()
]


@pytest.fixture
def data(write_jsonl):
    return write_jsonl(ROWS, "splits/dev.jsonl").parent


def test_the_written_files_give_sacrebleus_own_command_the_same_comparison(data, tmp_path, command):
    (other := tmp_path / "other.txt").write_bytes(("\ufeff" + "Abaana bagenda mu katale.\r\n" * 12 + "\r\n").encode())
    out = tmp_path / "out"
    status, printed, _ = command("evaluate", "--data", data, "--to", "lug", "--against", other, "--output", out)
    assert status == 0
    assert printed == (out / "scores.md").read_text("utf-8")
    assert (out / "eng-lug.source.txt").read_text().splitlines() == [row["eng"] for row in ROWS]

    other.write_text("Abaana bagenda mu katale.\n" * 12)
    files = [out / "eng-lug.reference.txt", "-i", other, out / "eng-lug.txt"]
    stock = [sys.executable, "-m", "sacrebleu", *files, "-m", "bleu", "chrf", "--paired-bs", "-f", "text", "-w", "1"]
    table = subprocess.check_output(stock, encoding="utf-8")
    against = json.loads((out / "scores.json").read_text())["against"]
    assert against["pooled"] == against["directions"]["eng-lug"]
    for test in against["pooled"].values():
        assert f"p = {test['p']:.4f}" in table
        for side in ("model", "other"):
            assert f"{test[side]['score']:.1f} (" in table and f"± {test[side]['margin']:.1f})" in table


def test_a_model_ties_with_itself_and_with_its_own_folder(data, tmp_path):
    first = evaluate(data, against="bundled", output=tmp_path / "out")
    assert evaluate(data, against=tmp_path / "out")["against"] == first["against"] | {"system": str(tmp_path / "out")}
    assert {test["chrf"]["p"] for test in first["against"]["directions"].values()} == {1.0}


def test_what_cannot_be_compared_or_written_is_refused(data, tmp_path, monkeypatch):
    (tmp_path / "other.txt").write_text("Abaana.\n" * 12)
    with pytest.raises(UsageError, match="12 lines.*24 sentences.*--from and --to"):
        evaluate(data, against=tmp_path / "other.txt")
    with pytest.raises(UsageError, match="Can't compare with .*missing.txt"):
        evaluate(data, against=tmp_path / "missing.txt")
    with pytest.raises(UsageError, match="already holds"):
        evaluate(data, output=data)
    with pytest.raises(UsageError, match="other.txt is not a folder"):
        evaluate(data, output=tmp_path / "other.txt" / "out")
    monkeypatch.setattr("salt_transformer.evaluation.comparison.MOST_SENTENCES", 20)
    with pytest.raises(UsageError, match="at most 20 sentences"):
        evaluate(data, against="bundled")


def test_sunbirds_bleu_disregards_case_and_punctuation_but_not_the_apostrophe():
    direction = Direction("eng", "lug")
    pairs = {direction: [("", "Ebbugumu ly'omusana, lingi nnyo leero-ko mu kibuga.")]}
    scores = sunbird_bleu({direction: ["EBBUGUMU lyomusana lingi, nnyo leeroko mu kibuga!"]}, pairs)
    output, reference = (f"ebbugumu ly{mark}omusana lingi nnyo leeroko mu kibuga" for mark in ("", "'"))
    assert scores["mean"] == pytest.approx(sacrebleu.corpus_bleu([output], [[reference]]).score)
