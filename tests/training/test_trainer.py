import datasets
import pytest
import torch
from transformers import Seq2SeqTrainingArguments, TrainerCallback

from salt_transformer import SaltTrainer
from salt_transformer.training.loop import trainer as trainer_module

TEXTS = {"eng": ["Oli", "We planted beans, and the rain fell."], "lug": ["Where is the clinic?", "otya"]}


@pytest.fixture
def make_trainer(make_model, tokenizer, tmp_path):
    rows = datasets.Dataset.from_dict(TEXTS).map(
        lambda row: tokenizer(row["eng"], text_target=row["lug"], tgt_lang="lug")
    )

    def make(batch_tokens=1000, compute_metrics=None, **arguments):
        return SaltTrainer(
            model=make_model(vocab_size=len(tokenizer)),
            args=Seq2SeqTrainingArguments(str(tmp_path), max_steps=1, use_cpu=True, max_grad_norm=0, **arguments),
            train_dataset=rows,
            eval_dataset=rows.select([0, 1, 1]),
            processing_class=tokenizer,
            compute_metrics=compute_metrics,
            batch_tokens=batch_tokens,
        )

    return make


class KeepGradient(TrainerCallback):
    def on_pre_optimizer_step(self, args, state, control, model, **kwargs):
        self.gradient = torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


@pytest.mark.parametrize(("batch_tokens", "accumulation"), [(1000, 1), (1, 2)])
def test_the_gradient_is_that_of_the_whole_batch(make_trainer, make_model, tokenizer, batch_tokens, accumulation):
    trainer = make_trainer(batch_tokens, gradient_accumulation_steps=accumulation, label_smoothing_factor=0.1)
    assert len(trainer.get_train_dataloader()) == accumulation
    trainer.add_callback(kept := KeepGradient())
    trainer.train()

    model = make_model(vocab_size=len(tokenizer))
    batch = tokenizer(TEXTS["eng"], text_target=TEXTS["lug"], tgt_lang="lug", padding=True, return_tensors="pt")
    logits = model(**batch).logits.transpose(1, 2)
    torch.nn.functional.cross_entropy(logits, batch["labels"], ignore_index=0, label_smoothing=0.1).backward()
    torch.testing.assert_close(kept.gradient, torch.cat([p.grad.flatten() for p in model.parameters()]))


@pytest.mark.parametrize(("bf16", "native"), [(True, True), (True, False), (False, True)])
def test_the_optimizer_uses_bf16_only_where_it_is_wanted_and_native(make_trainer, monkeypatch, bf16, native):
    monkeypatch.setattr(trainer_module, "has_native_bf16", lambda device: native)
    assert make_trainer(bf16=bf16).create_optimizer().dtype == (torch.bfloat16 if bf16 and native else torch.float32)


def test_batches_of_different_lengths_are_evaluated_and_decoded(make_trainer, tokenizer):
    def compute_metrics(prediction):
        assert (prediction.label_ids == -100).any()
        assert tokenizer.batch_decode(prediction.label_ids, skip_special_tokens=True) == [*TEXTS["lug"], "otya"]
        return {"rows": len(tokenizer.batch_decode(prediction.predictions))}

    trainer = make_trainer(compute_metrics=compute_metrics, predict_with_generate=True, per_device_eval_batch_size=2)
    assert trainer.evaluate(max_length=4)["eval_rows"] == 3
