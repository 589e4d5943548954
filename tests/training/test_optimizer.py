import copy

import pytest
import torch

from salt_transformer.training.loop import optimizer as ours_module
from salt_transformer.training.loop.optimizer import MuonWithAdamW, orthogonalise


@pytest.mark.parametrize("tall", [False, True])
def test_orthogonalising_keeps_the_singular_vectors_and_evens_out_the_values(tall):
    torch.manual_seed(0)
    matrix = torch.randn(16, 48) * torch.logspace(0, -2, 16)[:, None]
    matrix = matrix.T if tall else matrix
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalise(matrix[None])[0] @ right.T
    torch.testing.assert_close(values, values.diag().diag(), atol=1e-3, rtol=0)
    assert values.diag().min() > 0.1
    assert values.diag().max() < 1.9
    assert values.diag()[8:].mean() > values.diag()[:8].mean() / 2  # they were ten times smaller


def test_steps_match_torchs_muon_and_adamw_given_its_iteration(make_model, monkeypatch):
    monkeypatch.setattr(ours_module, "_NEWTON_SCHULZ", [(3.4445, -4.7750, 2.0315)] * 5)
    monkeypatch.setattr(ours_module, "_MARGIN", 1)
    start, ours, stock = make_model(), make_model(), make_model()
    named = dict(stock.named_parameters())
    matrices = [p for name, p in named.items() if "proj" in name or "fc" in name]
    groups = [
        {"params": [p for name, p in named.items() if "embed" in name], "weight_decay": 0.1},
        {"params": [p for name, p in named.items() if "norm" in name], "weight_decay": 0.0},
    ]
    optimizers = [
        MuonWithAdamW(ours, muon_lr=0.02, adamw_lr=0.003, weight_decay=0.1),
        torch.optim.Muon(matrices, lr=0.02, weight_decay=0.1),
        torch.optim.AdamW(groups, lr=0.003, betas=(0.9, 0.98)),
    ]
    for _ in range(3):
        for mine, theirs in zip(ours.parameters(), stock.parameters(), strict=True):
            mine.grad = torch.randn_like(mine)
            theirs.grad = copy.deepcopy(mine.grad)
        for optimizer in optimizers:
            optimizer.step()
    for (name, before), mine in zip(start.named_parameters(), ours.parameters(), strict=True):
        error = (mine - named[name]).norm() / (named[name] - before).norm()
        assert error < (1e-4 if "embed" in name or "norm" in name else 0.05), name  # torch's Muon rounds to bf16
