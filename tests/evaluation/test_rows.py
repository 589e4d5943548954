"""Which rows are scored."""

import pytest
import sacrebleu

from salt_transformer import evaluate, load_corpus, train
from salt_transformer.data.directions import Direction
from salt_transformer.evaluation.scores import score_translations
from salt_transformer.model.errors import UsageError


@pytest.fixture
def rows(reversed_rows):
    return reversed_rows(260)


@pytest.fixture
def run(rows, write_jsonl, write_recipe, tmp_path):
    train(write_jsonl(rows[:200]), tmp_path / "run", recipe=write_recipe(steps=1))
    return tmp_path / "run"


def counts(data, model, **options):
    scores = evaluate(data, model=model, src_lang="qaa", beams=1, **options)
    return scores["directions"]["qaa-qab"]["sentences"], scores["left_out"]


def test_only_rows_that_were_trained_on_are_left_out(run, rows, write_jsonl, write_recipe, tmp_path):
    held_out = len(load_corpus(tmp_path / "corpus.jsonl")["dev"])
    unseen = write_jsonl(rows[200:], "test.jsonl")
    wider = write_jsonl((row | {"eng": f"Row {n}"} for n, row in enumerate(rows[:200])), "wider.jsonl")
    assert counts(unseen, run) == (60, 0)
    assert counts(wider, run) == (held_out, 200 - held_out)
    assert counts(wider, run, split="all") == (200, 0)

    train(unseen, tmp_path / "child", init=run, recipe=write_recipe(steps=1))
    assert counts(wider, tmp_path / "child") == (held_out, 200 - held_out)
    assert counts(unseen, run, against=tmp_path / "child")[0] == len(load_corpus(unseen)["dev"])
    with pytest.raises(UsageError, match="Every row was trained on"):
        counts(write_jsonl(load_corpus(tmp_path / "corpus.jsonl")["train"], "seen.jsonl"), run)


def test_a_model_with_no_record_says_so(write_jsonl, caplog):
    data = write_jsonl({"eng": f"We have {n} goats.", "lug": f"Tulina embuzi {n}."} for n in range(3))
    assert evaluate(data, tgt_lang="lug", beams=1)["directions"]["eng-lug"]["sentences"] == 3
    assert "no record" in caplog.text


def test_bleu_has_the_targets_tokenizer():
    output, reference = "我们今天种了很多豆子。", "我们昨天种了很多豆子。"
    scores = score_translations([output], {Direction("eng", "zho"): [("", reference)]})
    assert scores["mean"]["bleu"] == sacrebleu.corpus_bleu([output], [[reference]], tokenize="zh").score > 50
