"""The bundled model's sources."""

import json
import runpy
from pathlib import Path

from salt_transformer import load_corpus

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "training" / "gather.py"))


def test_held_out_english_and_the_lectures_sentences_are_not_trained_on(write_jsonl, tmp_path):
    rows = [{"eng": f"word {number}", "lug": f"kigambo {number}"} for number in range(400)]
    lecture = [{"eng": "Hello, HOW are you today?", "lug": "Gyebale"}, {"eng": "Greetings", "lug": "oli otya"}]
    for name in (name for names in SCRIPT["PAIRS"].values() for name in names):
        write_jsonl(rows + lecture, f"{name}.jsonl")
    write_jsonl([{"eng": row["eng"], "xog": row["lug"].upper()} for row in rows], "salt-relatives.jsonl")
    for split, part in {"train": rows, "dev": lecture[:1], "test": lecture[1:]}.items():
        write_jsonl([{"text": row} for row in part], f"salt/{split}.jsonl")
    for language in ("lug", "ach"):
        entries = "".join(f"{row['eng']}\t{row['lug']}\n" for row in rows + lecture)
        (tmp_path / f"gatitos.eng-{language}.tsv").write_text(entries + "please\t-saba\n")
    for name in ["tatoeba.eng", *(f"{file}.{code}" for code, files in SCRIPT["TEXTS"].items() for file in files)]:
        (tmp_path / f"{name}.txt").write_text("Rain fell.\nWhat is your name?")
    SCRIPT["gather"](tmp_path / "salt", tmp_path, output := tmp_path / "out")

    for name in ("salt", *SCRIPT["PAIRS"], "gatitos"):
        train, dev, test = ({text.lower() for text in split["eng"]} for split in load_corpus(output / name).values())
        assert not train & (dev | test) and len(test) >= 200
        own = rows + lecture if name == "salt" else rows
        assert train | dev | test == {row["eng"].lower() for row in own}
    joined = map(json.loads, (output / "salt" / "train.jsonl").read_text().splitlines())
    assert all(row["xog"] == row["lug"].upper() for row in joined)
    assert (output / "text.lug.txt").read_text() == "Rain fell.\n" * 3
