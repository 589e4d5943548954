import pytest
import torch
import torch.nn.functional as F
from transformers import AutoModelForSequenceClassification, Trainer, TrainingArguments, pipeline

from salt_transformer import SaltConfig, SaltForSequenceClassification

IDS = torch.tensor([[5, 9, 31, 7, 2], [8, 44, 2, 0, 0]])


@pytest.fixture
def load(make_model, tmp_path):
    def from_translator(**fields):
        translator = make_model(directions=["eng-lug"], trained_heads=["translation"])
        translator.save_pretrained(tmp_path / "translator")
        options = {"output_loading_info": True, **fields}
        model, report = AutoModelForSequenceClassification.from_pretrained(tmp_path / "translator", **options)
        assert set(report["missing_keys"]) == {"classifier.weight", "classifier.bias"}
        assert not report["unexpected_keys"]
        assert not model.classifier.bias.any()  # loading leaves raw memory in what `_init_weights` passes over
        return translator, model

    return from_translator


def test_it_is_a_linear_layer_on_the_mean_of_a_translators_encoder(load):
    translator, model = load(num_labels=3)
    means = [translator.model.encoder(row[None, row != 0]).last_hidden_state.mean(1) for row in IDS]
    logits, labels = model.classifier(torch.cat(means)), torch.tensor([2, 0])
    output = model(IDS, IDS != 0, labels=labels)
    torch.testing.assert_close(output.logits, logits)
    torch.testing.assert_close(output.loss, F.cross_entropy(logits, labels))
    embedded = model.get_input_embeddings()(IDS)
    torch.testing.assert_close(model(inputs_embeds=embedded, attention_mask=IDS != 0).logits, logits)
    assert model.config.directions is model.config.trained_heads is None


@pytest.mark.parametrize(
    ("labels", "loss"),
    [(torch.tensor([[0.5], [2.0]]), F.mse_loss), (torch.eye(2), F.binary_cross_entropy_with_logits)],
)
def test_regression_and_several_true_labels(load, labels, loss):
    output = load(num_labels=labels.size(1))[1](IDS, labels=labels)
    torch.testing.assert_close(output.loss, loss(output.logits, labels))


def test_the_stock_trainer_teaches_it_and_the_stock_pipeline_serves_it(tokenizer, tmp_path, command):
    texts = {"eng": "Where is the clinic?", "lug": "Oli otya?"}
    sizes = {"vocab_size": len(tokenizer), "d_model": 32, "encoder_layers": 1, "encoder_ffn_dim": 32}
    config = SaltConfig(**sizes, id2label=dict(enumerate(texts)))
    rows = [{**tokenizer(text), "label": label} for label, text in enumerate(texts.values())] * 4
    arguments = TrainingArguments(tmp_path, max_steps=20, learning_rate=0.01, use_cpu=True, save_strategy="no")
    model = SaltForSequenceClassification(config)
    trainer = Trainer(model, arguments, train_dataset=rows, eval_dataset=rows, processing_class=tokenizer)
    trainer.train()
    assert trainer.predict(rows).predictions.argmax(1).tolist() == [0, 1] * 4
    trainer.save_model()
    classify = pipeline("text-classification", model=str(tmp_path), device="cpu")
    assert [result["label"] for result in classify(list(texts.values()), batch_size=2)] == list(texts)
    assert config.is_encoder_decoder  # the caller's is not changed

    status, _, message = command("translate", "--model", tmp_path, "--to", "lug", "Rain fell.")
    assert status == 2
    assert "is a SaltForSequenceClassification" in message
