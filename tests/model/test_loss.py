import pytest
import torch
import torch.nn.functional as F

from salt_transformer.model.loss import lean_token_loss


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 2e-2), (torch.float16, 2e-3)])
@pytest.mark.parametrize("scale", [1, 100])  # at 100, the true token's probability rounds to zero
def test_the_lean_loss_and_its_gradient_are_torchs(smoothing, dtype, tolerance, scale):
    torch.manual_seed(0)
    logits, labels = (scale * torch.randn(30, 200)).to(dtype).requires_grad_(), torch.randint(200, (30,))
    ours, stock = (
        lean_token_loss(logits, labels, None, smoothing),
        F.cross_entropy(logits.float(), labels, label_smoothing=smoothing),
    )
    assert ours.item() == pytest.approx(stock.item(), rel=tolerance)
    gradients = [torch.autograd.grad(3 * loss, logits)[0].float() for loss in (ours, stock)]
    assert (gradients[0] - gradients[1]).norm() < tolerance * gradients[1].norm()


def test_loss_only_gives_the_same_loss_and_no_logits(make_model, batch):
    model = make_model()
    lean = model(**batch, loss_only=True, smoothing=0.1)
    assert lean.logits is None
    torch.testing.assert_close(lean.loss, model(**batch, smoothing=0.1).loss)
    assert model(**batch | {"labels": torch.full_like(batch["labels"], -100)}, loss_only=True).loss == 0


def test_bf16_on_a_cpu_gives_nearly_the_gradient_of_float32(make_model, batch):
    model, gradients = make_model(), []
    for enabled in (False, True):
        with torch.autocast("cpu", enabled=enabled):
            loss = model(**batch, loss_only=True).loss
        gradients.append(torch.cat([gradient.flatten() for gradient in torch.autograd.grad(loss, model.parameters())]))
    assert F.cosine_similarity(*gradients, dim=0) > 0.98
