"""For every head, stock tools return what they return for a stock model."""

import pytest
import transformers as hf

import salt_transformer as ours

TEXTS = ["Where is the clinic?", "We planted beans, and the rain fell.", "Oli otya?"]
SIZES = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
BERT = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 16}


def models(head, size):
    config, bert = ours.SaltConfig(vocab_size=size, **SIZES), hf.BertConfig(vocab_size=size, **BERT)
    if head == "translation":
        stock = hf.MarianMTModel(hf.MarianConfig(vocab_size=size, pad_token_id=0, decoder_start_token_id=0, **SIZES))
        return ours.SaltForConditionalGeneration(config), stock
    if head == "fill-mask":
        return ours.SaltForMaskedLM(config), hf.BertForMaskedLM(bert)
    if head == "classifying":
        return ours.SaltForSequenceClassification(config), hf.BertForSequenceClassification(bert)
    return ours.SaltForCausalLM(config), hf.GPT2LMHeadModel(hf.GPT2Config(vocab_size=size, n_embd=24, n_layer=1))


def shapes(prediction):
    outputs = prediction.predictions if isinstance(prediction.predictions, tuple) else [prediction.predictions]
    return sorted(prediction.metrics), len(outputs), outputs[0].shape, prediction.label_ids.shape


@pytest.mark.parametrize("head", ["translation", "fill-mask", "classifying", "generating"])
def test_early_stopping_runs_on_the_default_metric(head, tokenizer, tmp_path):
    rows, kind, settings = [tokenizer(text) for text in TEXTS], hf.Trainer, hf.TrainingArguments
    collator = hf.DataCollatorForLanguageModeling(tokenizer, mlm=head == "fill-mask", mlm_probability=0.9)
    if head == "translation":
        rows = [tokenizer(text, text_target=text, tgt_lang="lug") for text in TEXTS]
        kind, settings, collator = hf.Seq2SeqTrainer, hf.Seq2SeqTrainingArguments, hf.DataCollatorForSeq2Seq(tokenizer)
    elif head == "classifying":
        rows, collator = [{**row, "label": 1} for row in rows], hf.DataCollatorWithPadding(tokenizer)

    results = []
    for model in models(head, len(tokenizer)):
        each_step = {"eval_strategy": "steps", "eval_steps": 1, "save_steps": 1, "load_best_model_at_end": True}
        arguments = settings(tmp_path / type(model).__name__, max_steps=9, use_cpu=True, **each_step)
        trainer = kind(model, arguments, collator, rows, rows, callbacks=[hf.EarlyStoppingCallback(1, 100)])
        assert trainer.train().global_step == 2 and trainer.state.best_model_checkpoint
        results.append((sorted(trainer.evaluate()), shapes(trainer.predict(rows))))
    assert results[0] == results[1] and "eval_loss" in results[0][0]


def test_a_training_pass_leaves_the_config_alone_until_it_is_saved(make_model, batch, tmp_path):
    model = make_model(directions=["eng-lug"]).train()
    before = model.config.to_dict()
    model(**batch).loss.backward()
    assert model.config.to_dict() == before
    model.save_pretrained(tmp_path)
    saved = ours.SaltConfig.from_pretrained(tmp_path)
    assert saved.unlisted_directions and saved.trained_heads == ["translation"]
