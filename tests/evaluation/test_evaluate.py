import pytest
import sacrebleu

from salt_transformer import evaluate
from salt_transformer.model.errors import UsageError

ROWS = [
    {"eng": "How are you?", "lug": "Oli otya?", "ach": "Itye nining?", "fra": "Comment vas-tu ?"},
    {"eng": "What is your name?", "lug": "Erinya lyo ggwe ani?", "ach": ""},
    {"eng": "Where do you come from?", "lug": "Ova wa?", "ach": "I aa ki kwene?"},
]


@pytest.fixture
def data(write_jsonl):
    return write_jsonl(ROWS, "splits/dev.jsonl").parent


def test_scores_are_sacrebleus_on_the_pipelines_output(data, translate, narrow_model):
    scores = evaluate(data, model=narrow_model, device="cpu", engine="torch")
    assert list(scores) == ["directions", "mean", "signatures", "sunbird_bleu", "left_out"]
    assert list(scores["directions"]) == ["eng-lug", "eng-ach", "lug-eng", "ach-eng"]
    for direction, result in scores["directions"].items():
        source, target = direction.split("-")
        rows = [row for row in ROWS if row[source] and row[target]]
        results = translate([row[source] for row in rows], src_lang=source, tgt_lang=target)
        outputs = [r["translation_text"] for r in results]
        references = [[row[target] for row in rows]]
        bleu, chrf = sacrebleu.corpus_bleu(outputs, references), sacrebleu.corpus_chrf(outputs, references)
        assert result == pytest.approx({"bleu": bleu.score, "chrf": chrf.score, "sentences": len(rows)})
    assert scores["mean"]["chrf"] == pytest.approx(sum(r["chrf"] for r in scores["directions"].values()) / 4)
    assert "case:mixed" in scores["signatures"]["bleu"] and "nc:6" in scores["signatures"]["chrf"]


def test_directions_and_rows_can_be_chosen(data, narrow_model):
    assert list(evaluate(data, src_lang="Acholi", model=narrow_model)["directions"]) == ["ach-eng"]
    whole = evaluate(data / "dev.jsonl", split="all", tgt_lang="lug")["directions"]
    assert {name: result["sentences"] for name, result in whole.items()} == {"eng-lug": 3, "ach-lug": 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "test"}, "no 'test' split.*dev"),
        ({"tgt_lang": "fra"}, "no language 'fra'"),
        ({"src_lang": "lug", "tgt_lang": "lug"}, "not trained on lug-lug"),
        ({"tgt_lang": "teo"}, "nothing to score"),
    ],
)
def test_what_cannot_be_scored_is_refused(data, options, message):
    with pytest.raises(UsageError, match=message):
        evaluate(data, **options)


def test_the_bundled_model_reaches_its_floor_on_salt(salt_folder, narrow_model):
    mean = evaluate(salt_folder, model=narrow_model, beams=1)["mean"]  # the ten English directions
    assert mean["bleu"] >= 13
    assert mean["chrf"] >= 40
