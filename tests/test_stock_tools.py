"""Run each section of docs/stock-tools.md, and check what it made."""

import re
from pathlib import Path

import pytest
import sacrebleu
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, pipeline

from salt_transformer import BUNDLED_MODEL
from salt_transformer.model.attention import SelfAttention

PAGE = (Path(__file__).parents[1] / "docs" / "stock-tools.md").read_text(encoding="utf-8")
EXAMPLES = {
    section.splitlines()[0]: "".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL))
    for section in re.split(r"^#+ ", PAGE, flags=re.MULTILINE)[1:]
}


@pytest.fixture
def run(tmp_path, monkeypatch, write_jsonl, reversed_rows):
    write_jsonl([{"eng": row["qaa"], "lug": row["qab"]} for row in reversed_rows(80)], "mine.jsonl")
    monkeypatch.chdir(tmp_path)

    def section(title, edit=lambda code: code):
        names = {"__name__": "example"}
        exec(EXAMPLES["Stock tools"] + edit(EXAMPLES[title]), names)
        return names

    return section


def load(folder):
    return AutoModelForSeq2SeqLM.from_pretrained(folder)


def first_rows(names):
    return names["DataCollatorForSeq2Seq"](names["tokenizer"])(names["pairs"]["train"].to_list()[:16])


def has_learnt(folder, names):
    return load(folder)(**first_rows(names)).loss < load(BUNDLED_MODEL)(**first_rows(names)).loss - 0.1


def test_seq2seq_trainer_learns_scores_and_resumes(run):
    names = run("Seq2SeqTrainer")
    assert has_learnt("tuned", names)
    model, tokenizer, dev = load("tuned"), names["tokenizer"], names["corpus"]["dev"].to_dict()
    inputs = tokenizer(dev["eng"], tgt_lang="lug", padding=True, return_tensors="pt")
    outputs = tokenizer.batch_decode(model.generate(**inputs), skip_special_tokens=True)
    assert names["scores"]["eval_chrf"] == pytest.approx(sacrebleu.corpus_chrf(outputs, [dev["lug"]]).score)
    assert model.generation_config.max_length == load(BUNDLED_MODEL).generation_config.max_length

    unbroken = {name: weight.clone() for name, weight in load_file("tuned/model.safetensors").items()}
    run("Seq2SeqTrainer", lambda code: code.replace("trainer.train()", "trainer.train('tuned/checkpoint-2')"))
    torch.testing.assert_close(load_file("tuned/model.safetensors"), unbroken)


def test_activation_checkpointing_runs_each_layer_twice_and_changes_no_weight(run, monkeypatch):
    passes, forward = [], SelfAttention.forward

    def counted(self, *args, **kwargs):
        passes.append(self.training)
        return forward(self, *args, **kwargs)

    monkeypatch.setattr(SelfAttention, "forward", counted)
    first = run("Seq2SeqTrainer")["model"]
    with_checkpoints = sum(passes)
    second = run("Seq2SeqTrainer", lambda code: code.replace("checkpointing=True", "checkpointing=False"))["model"]
    assert with_checkpoints == 2 * (sum(passes) - with_checkpoints) > 0
    torch.testing.assert_close(first.state_dict(), second.state_dict())


def test_trainer_teaches_the_masked_lm_and_keeps_the_decoder(run, narrow_model, monkeypatch):
    monkeypatch.setattr("salt_transformer.BUNDLED_MODEL", str(narrow_model))
    assert run("Trainer, for the masked LM")["trainer"].model.name_or_path == str(narrow_model)
    old, new = load(narrow_model), load("filler")
    assert "fill-mask" in new.config.trained_heads and not torch.equal(old.lm_head.weight, new.lm_head.weight)
    torch.testing.assert_close(new.model.decoder.layers.state_dict(), old.model.decoder.layers.state_dict())
    assert len(pipeline("fill-mask", model="filler")("ba [MASK] fi")) == 5


def test_an_accelerate_loop_learns(run):
    assert has_learnt("looped", run("An Accelerate loop"))


def test_lora_learns_and_merges_into_only_its_projections(run):
    names = run("LoRA")
    assert has_learnt("merged", names)
    merged, rows = load("merged"), first_rows(names)
    torch.testing.assert_close(merged(**rows).logits, names["model"].cpu().eval()(**rows).logits, atol=1e-3, rtol=0)
    for name, weight in load(BUNDLED_MODEL).named_parameters():
        assert torch.equal(merged.get_parameter(name), weight) != ("q_proj" in name or "v_proj" in name), name


def test_a_resized_model_keeps_its_ties_and_its_old_logits(run):
    rows = first_rows(run("New tokens"))
    old, new, tokenizer = load(BUNDLED_MODEL), load("resized"), AutoTokenizer.from_pretrained("resized")
    assert old.config.vocab_size in tokenizer("COVID spread.", tgt_lang="lug").input_ids
    assert new.lm_head.weight is new.model.decoder.embed_tokens.weight is new.get_input_embeddings().weight
    torch.testing.assert_close(new(**rows).logits[..., :-1], old(**rows).logits, atol=1e-4, rtol=0)
