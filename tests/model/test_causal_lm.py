import pytest
import torch
import torch.nn.functional as F
from transformers import AutoModelForCausalLM, DataCollatorForLanguageModeling, Trainer, TrainingArguments, pipeline

from salt_transformer import SaltConfig, SaltForCausalLM

IDS = torch.tensor([[5, 9, 31, 7, 12]])
pytestmark = pytest.mark.filterwarnings("ignore:This model has not been trained")


@pytest.fixture
def translator(make_model):
    return make_model(trained_heads=["translation"])


@pytest.fixture
def model(translator, tmp_path):
    translator.save_pretrained(tmp_path / "translator")
    model, report = AutoModelForCausalLM.from_pretrained(tmp_path / "translator", output_loading_info=True)
    assert not report["missing_keys"] and not report["unexpected_keys"]
    return model


def test_it_is_a_translators_decoder_with_cross_attention_silenced(translator, model):
    for layer in translator.model.decoder.layers:
        layer.encoder_attn.out_proj.weight.data.zero_()
    logits = translator(IDS, decoder_input_ids=IDS).logits
    output = model(IDS, labels=IDS)
    torch.testing.assert_close(output.logits, logits)
    torch.testing.assert_close(output.loss, F.cross_entropy(logits[0, :-1], IDS[0, 1:]))
    assert not [name for name in model.state_dict() if "encoder_attn" in name or "encoder.layer" in name]
    with pytest.warns(UserWarning, match="not been trained for text-generation"):
        model(IDS)


def test_resizing_and_saving_keep_the_one_embedding(model, tmp_path):
    model.resize_token_embeddings(60)
    model.save_pretrained(tmp_path / "again")
    again = AutoModelForCausalLM.from_pretrained(tmp_path / "again")
    assert again.lm_head.weight is again.get_input_embeddings().weight
    torch.testing.assert_close(again(IDS + 25).logits, model(IDS + 25).logits)


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_padding_on_the_left_changes_nothing(model, attention):
    model.set_attn_implementation(attention)
    padded = F.pad(IDS, (3, 0))
    torch.testing.assert_close(model(padded, padded != 0).logits[:, 3:], model(IDS).logits, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("options", [{}, {"use_cache": False}, {"cache_implementation": "static"}])
def test_generate_takes_the_likeliest_tokens_after_a_prompt_without_its_end(model, options):
    model.generation_config.eos_token_id = None
    prompts = torch.tensor([[5, 9, 31, 2], [0, 8, 44, 2], [8, 2, 0, 0], [0, 0, 7, 12]])
    output = model.generate(input_ids=prompts, attention_mask=(prompts != 0).long(), max_new_tokens=6, **options)
    assert torch.equal(output[:, :4], prompts)
    for prompt, row in zip(prompts, output, strict=True):
        ids = prompt[prompt > 2]
        for _ in range(6):
            ids = torch.cat([ids, model(ids[None], use_cache=False).logits[0, -1:].argmax(-1)])
        assert row[4:].tolist() == ids[-6:].tolist()


def test_beam_search_is_the_same_with_and_without_the_cache(model):
    options = {"num_beams": 3, "num_return_sequences": 2, "max_new_tokens": 6}
    assert torch.equal(model.generate(IDS, **options), model.generate(IDS, use_cache=False, **options))


def test_the_stock_trainer_teaches_it_and_the_stock_pipeline_carries_on_a_prompt(tokenizer, tmp_path):
    texts = ["Where is the clinic?", "We planted beans, and the rain fell."]
    torch.manual_seed(0)
    model = SaltForCausalLM(SaltConfig(vocab_size=len(tokenizer), d_model=32, decoder_layers=1, decoder_ffn_dim=64))
    arguments = TrainingArguments(tmp_path, max_steps=60, learning_rate=0.02, use_cpu=True, save_strategy="no")
    collator = DataCollatorForLanguageModeling(tokenizer, mlm=False)
    rows = [tokenizer(text) for text in texts]
    trainer = Trainer(model, arguments, collator, rows, rows, processing_class=tokenizer)
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < 0.2
    trainer.save_model()

    generate = pipeline("text-generation", model=str(tmp_path), device="cpu")
    results = generate(["Where", "We planted beans"], do_sample=False, batch_size=2)
    assert [result[0]["generated_text"] for result in results] == texts
    assert generate.model.config.trained_heads == ["text-generation"]
    ids = generate.tokenizer(texts, padding=True).input_ids  # on the left, now, which changes no other decoding
    assert generate.tokenizer.decode(ids[1], skip_special_tokens=True) == texts[1]
    assert generate.tokenizer.batch_decode(ids, True) == generate.tokenizer.decode(ids, True) == texts
