"""The sources for a larger bundled model."""

import json
import runpy
from pathlib import Path

from salt_transformer import load_corpus

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "training" / "gather.py"))


def test_held_out_english_and_the_lectures_sentences_are_not_trained_on(tmp_path):
    rows = [{"eng": f"word {number}", "lug": f"kigambo {number}"} for number in range(400)]
    rows += [{"eng": "Hello, HOW are you today?", "lug": "Gyebale"}, {"eng": "Greetings", "lug": "oli otya"}]
    for name in (name for names in SCRIPT["PAIRS"].values() for name in names):
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for language in ("lug", "ach"):
        (tmp_path / f"gatitos.eng-{language}.tsv").write_text("".join(f"{r['eng']}\t{r['lug']}\n" for r in rows))
    for name in SCRIPT["TEXTS"]:
        (tmp_path / f"{name}.txt").write_text("Rain fell.\nWhat is your name?")
    SCRIPT["gather"](tmp_path, output := tmp_path / "out")
    for name in (*SCRIPT["PAIRS"], "gatitos"):
        train, dev, test = (set(split["eng"]) for split in load_corpus(output / name).values())
        assert not train & (dev | test) and len(test) >= 198
        assert train | dev | test == {row["eng"] for row in rows[:400]}
    assert (output / "tatoeba.eng.txt").read_text() == "Rain fell."
