from xml.etree import ElementTree

import pytest
import torch
from matplotlib.image import imread

from salt_transformer.inference.attention_map import map_attention
from salt_transformer.inference.pictures import draw_attention

SENTENCE = "Unbelievably, the children are going to school."
WORDS = ["Unbelievably", ",", "the", "children", "are", "going", "to", "school", "."]


def test_a_word_gets_the_sum_of_its_tokens_and_looks_where_they_do_on_average(translate):
    found = map_attention(translate, SENTENCE, "lug", "encoder")
    assert found.rows == found.columns == ["<lug>", *WORDS, "</s>"]
    ids = translate.tokenizer(SENTENCE, tgt_lang="lug", return_tensors="pt").input_ids
    tokens = torch.cat(translate.model.model.encoder(ids, output_attentions=True).attentions)
    first = slice(1, 1 + len(translate.tokenizer.tokenize(WORDS[0])))
    assert first.stop > 2
    torch.testing.assert_close(found.weights[..., 1, 1], tokens[..., first, first].sum(-1).mean(-1))
    torch.testing.assert_close(found.weights[..., -1, 0], tokens[..., -1, 0])


def test_cross_attention_is_of_the_pipelines_own_translation(translate):
    found = map_attention(translate, "The children are going to school.", "lug")
    assert found.translation == translate("The children are going to school.", tgt_lang="lug")[0]["translation_text"]
    assert "".join(found.rows) == found.translation.replace(" ", "") + "</s>"
    torch.testing.assert_close(found.weights.sum(-1), torch.ones(found.weights.shape[:-1]))
    looked_at = found.weights.mean((0, 1))[found.rows.index("Abaana"), 1:].argmax() + 1
    assert found.columns[looked_at] == "children"


def test_the_decoder_shows_the_triangle(translate):
    weights = map_attention(translate, SENTENCE, "lug", "decoder").weights
    assert torch.equal(weights > 0, torch.ones_like(weights).tril().bool())


def test_the_picture_has_the_chosen_layer_and_heads(translate):
    found = map_attention(translate, SENTENCE, "lug")

    def panels(**options):
        figure = draw_attention(found, **options)
        return torch.stack([torch.tensor(axes.images[0].get_array()) for axes in figure.axes if axes.images])

    torch.testing.assert_close(panels()[0], found.weights.mean((0, 1)))
    torch.testing.assert_close(panels(layer=2, heads=True), found.weights[1])


def test_labels_are_the_words_as_typed(command, tmp_path):
    words = ["Ŋŋenda", "lyꞌomusana", "$5", "or", "$6", "ne", "www.x.org/$a$_b?c&d", "ne", "25,000"]
    for name in ("a.svg", "a.PNG"):
        status, output, warned = command("attention", " ".join(words), "--to", "English", "--output", tmp_path / name)
        assert (status, warned) == (0, "")
        assert "25,000" in output
    assert set(words) <= {text.text for text in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert imread(tmp_path / "a.PNG").std() > 0


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" ", [], "empty"),
        ("...", [], "no words"),
        ("a " * 3000, [], "the most here is 5,000"),
        ("Rain fell.", ["--layer", "9"], "no layer 9"),
        ("Rain fell.", ["--kind", "self"], "cross, encoder, decoder"),
        ("Rain fell.", ["--to", "lugg"], "no language 'lugg'"),
        ("Rain fell.", ["--output", "a.pdf"], ".png or .svg"),
        ("Rain fell.", ["--output", "mine.png"], "already exists"),
    ],
    ids=range(8),
)
def test_a_mistake_is_named_and_nothing_is_written(command, tmp_path, monkeypatch, text, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.png").write_text("mine")
    status, _, error = command("attention", text, "--to", "lug", "--output", "a.png", *options)
    assert status == 2
    assert message in error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
