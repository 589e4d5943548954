import warnings

import pytest
import torch
import torch.nn.functional as F
from transformers import AutoModelForMaskedLM, AutoModelForSeq2SeqLM, pipeline

from salt_transformer import BUNDLED_MODEL, SaltForMaskedLM

IDS = torch.tensor([[5, 9, 3, 7, 2], [8, 3, 2, 0, 0]])
LABELS = torch.tensor([[-100, -100, 31, -100, -100], [-100, 44, -100, -100, -100]])


@pytest.fixture
def load(make_model, tmp_path):
    def save_and_load(**fields):
        translator = make_model(**fields)
        translator.generation_config.num_beams = 3
        translator.save_pretrained(tmp_path / "translator")
        return translator, AutoModelForMaskedLM.from_pretrained(tmp_path / "translator")

    return save_and_load


def test_the_head_is_the_encoders_output_times_the_embedding(load):
    translator, model = load()
    assert isinstance(model, SaltForMaskedLM)
    encoded = translator.model.encoder(IDS, IDS != 0).last_hidden_state
    logits = encoded @ translator.get_input_embeddings().weight.T
    loss = F.cross_entropy(logits[LABELS != -100], torch.tensor([31, 44]))

    output = model(IDS, IDS != 0, labels=LABELS)
    torch.testing.assert_close(output.logits, logits)
    torch.testing.assert_close(output.loss, loss)
    torch.testing.assert_close(model(IDS, IDS != 0, labels=LABELS, loss_only=True).loss, loss)


def test_a_batch_with_nothing_hidden_has_no_loss(load):
    assert load()[1](IDS, labels=torch.full_like(IDS, -100)).loss == 0


def test_training_the_head_and_saving_loses_nothing_of_the_translator(load, tmp_path):
    translator, model = load(trained_heads=["translation"])
    model.train()(IDS, labels=LABELS).loss.backward()
    assert all(weight.grad is not None for weight in model.parameters() if weight.requires_grad)  # as DDP demands
    torch.optim.AdamW(model.parameters(), lr=0.1).step()
    model.save_pretrained(tmp_path / "both")

    again = AutoModelForSeq2SeqLM.from_pretrained(tmp_path / "both")
    torch.testing.assert_close(again.model.decoder.layers.state_dict(), translator.model.decoder.layers.state_dict())
    assert not torch.equal(again.lm_head.weight, translator.lm_head.weight)
    assert all(weight.requires_grad for weight in again.parameters())
    assert again.generation_config.num_beams == 3
    assert again.config.trained_heads == ["translation", "fill-mask"]


@pytest.mark.parametrize(("trained", "untrained"), [("translation", "fill-mask"), ("fill-mask", "translation")])
def test_only_an_untrained_head_warns(load, trained, untrained):
    translator, filler = load(trained_heads=[trained])
    uses = {"translation": lambda: translator.generate(IDS, max_length=3), "fill-mask": lambda: filler(IDS)}
    with pytest.warns(UserWarning, match=f"not been trained for {untrained}"):
        uses[untrained]()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "This model has not been trained")
        uses[trained]()


def test_the_bundled_model_fills_a_mask():
    guesses = pipeline("fill-mask", model=BUNDLED_MODEL, device="cpu")("[MASK] is your name?")
    assert len(guesses) == 5
    assert "What" in [guess["token_str"].strip() for guess in guesses]


@pytest.mark.parametrize("text", ["[MASK] is your school?", "What is [MASK] school?", "What is your [MASK]?"])
def test_fill_mask_ranks_tokens_at_the_mask_among_the_same_tokens_as_the_whole_sentence(text):
    fill = pipeline("fill-mask", model=BUNDLED_MODEL, device="cpu")
    whole, ids = (fill.tokenizer(t, return_tensors="pt").input_ids for t in ("What is your school?", text))
    hidden = ids == fill.tokenizer.mask_token_id
    assert torch.equal(ids[~hidden], whole[~hidden])
    expected = fill.model(ids).logits[hidden][0].softmax(0).topk(5)
    guesses = fill(text)
    assert [guess["token"] for guess in guesses] == expected.indices.tolist()
    assert [guess["score"] for guess in guesses] == pytest.approx(expected.values.tolist(), rel=1e-4)
