"""These need an NVIDIA GPU, and are skipped without one."""

import pytest
import torch

from salt_transformer import SaltForConditionalGeneration, Translator, train
from salt_transformer.engines.bulk_engine import BulkEngine
from salt_transformer.engines.networks import load_model
from salt_transformer.model.engine import Request
from salt_transformer.training.loop import recipe_trainer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
TEXTS = ["The rain fell.", "She has 3 goats.", "Farmers need water."]


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-3), (torch.float16, 0.02), (torch.bfloat16, 0.15)])
def test_the_loss_and_its_gradient_are_the_cpus(dtype, error, make_model, batch):
    def gradient(device, dtype):
        model, inputs = make_model().to(device), {name: value.to(device) for name, value in batch.items()}
        with torch.autocast(device, dtype, enabled=dtype != torch.float32):
            loss = model(**inputs, loss_only=True, smoothing=0.1).loss
        loss.backward()
        return loss.item(), torch.cat([parameter.grad.flatten().cpu() for parameter in model.parameters()])

    (loss, found), (wanted_loss, wanted) = gradient("cuda", dtype), gradient("cpu", torch.float32)
    assert loss == pytest.approx(wanted_loss, rel=error)
    assert (found - wanted).norm() < error * wanted.norm()


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_a_run_learns_in_half_precision(precision, write_jsonl, write_recipe, reversed_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(recipe_trainer, "training_precision", lambda device: precision)
    monkeypatch.setattr("accelerate.state.AcceleratorState._shared_state", {})  # it remembers the last precision
    recipe = write_recipe(steps=100, precision="auto", batch_tokens=2000, augment_share=0)
    record = train(write_jsonl(reversed_rows(2000)), tmp_path / "run", recipe=recipe)
    assert (record["device"], record["precision"]) == ("cuda", precision)
    first, *_, last = record["losses"].values()
    assert last < 0.7 * first


def test_translations_are_the_cpus():
    translators = (Translator(device=device, engine="torch", beams=1) for device in ("cuda", "cpu"))
    on_gpu, wanted = ([row.text for row in one.translate(TEXTS, "lug", "eng")] for one in translators)
    assert on_gpu == wanted
    model, tokenizer = load_model("bundled", SaltForConditionalGeneration)
    found = BulkEngine(model.cuda(), tokenizer).translate([Request(text, "eng", "lug") for text in TEXTS])
    assert sum(row[0].text == text for row, text in zip(found, wanted, strict=True)) >= 2  # bf16 may tip a close call
