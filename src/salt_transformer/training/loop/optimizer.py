"""Muon for the layers' matrices, and AdamW for everything else, as one optimizer.

Muon (Jordan et al., 2024) is momentum whose update is orthogonalised, so that the step is as large in the gradient's
rare directions as in its common ones. `torch.optim.Muon` always does that in bf16, which takes seconds a step on
hardware that only emulates it.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

# Each step applies `a s + b s³ + c s⁵` to every singular value `s`. These are the first three of the Polar Express
# (Amsel et al., 2025). They leave the values rougher than the usual five steps do, and train as well.
_NEWTON_SCHULZ = [(8.2872, -23.5959, 17.3004), (4.1071, -2.9478, 0.5448), (3.9487, -2.9089, 0.5518)]
_MARGIN = 1.02  # past the range that it was made for, a step blows up, and bf16 rounds


def orthogonalise(matrices: Tensor) -> Tensor:
    """Move every singular value towards 1, by Newton-Schulz iteration. `matrices` is (count, rows, columns)."""
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    wide = x.size(1) <= x.size(2)
    for a, b, c in _NEWTON_SCHULZ:
        gram = x @ x.mT if wide else x.mT @ x  # the smaller of the two
        factor = torch.baddbmm(gram, gram, gram, beta=b / _MARGIN**3, alpha=c / _MARGIN**5)
        factor.diagonal(dim1=1, dim2=2).add_(a / _MARGIN)
        x = factor @ x if wide else x @ factor
    return x


class MuonWithAdamW(torch.optim.Optimizer):
    """
    Args:
        muon_lr: The learning rate of the linear layers, the output layer excepted.
        adamw_lr: That of the embedding and the norms.
        weight_decay: Decoupled, and for matrices only.
        dtype: The precision of the orthogonalisation.
    """

    def __init__(
        self,
        model: nn.Module,
        muon_lr: float,
        adamw_lr: float,
        weight_decay: float = 0.0,
        betas: tuple[float, float] = (0.9, 0.98),
        eps: float = 1e-8,
        momentum: float = 0.95,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        embeddings = {module.weight for module in model.modules() if isinstance(module, nn.Embedding)}
        trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [p for p in trained if p.ndim == 2 and p not in embeddings], "lr": muon_lr, "muon": True},
            {"params": [p for p in trained if p in embeddings]},
            {"params": [p for p in trained if p.ndim != 2], "weight_decay": 0.0},
        ]
        defaults = {"lr": adamw_lr, "weight_decay": weight_decay, "betas": betas, "eps": eps, "momentum": momentum}
        super().__init__([group for group in groups if group["params"]], {**defaults, "muon": False})
        self.dtype = dtype  # not in the groups, which are saved: a run may resume on other hardware

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> float | None:  # type: ignore[override]
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            parameters = [parameter for parameter in group["params"] if parameter.grad is not None]
            (self._muon_step if group["muon"] else self._adamw_step)(parameters, group)
        return loss

    def _muon_step(self, parameters: list[Any], group: dict[str, Any]) -> None:
        by_shape = defaultdict(list)  # matrices of one shape are orthogonalised together
        for parameter in parameters:
            by_shape[parameter.shape].append(parameter)
        for (rows, columns), matrices in by_shape.items():
            for matrix in matrices:
                if not self.state[matrix]:
                    self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            gradients, momenta = [m.grad for m in matrices], [self.state[m]["momentum"] for m in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - group["momentum"])  # on a GPU, one kernel for them all
            ahead = torch.stack(torch._foreach_lerp(gradients, momenta, group["momentum"]))  # Nesterov's look ahead
            updates = orthogonalise(ahead.to(self.dtype)).to(ahead.dtype).unbind()
            if group["weight_decay"]:
                torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(matrices, updates, alpha=-group["lr"] * max(1, rows / columns) ** 0.5)

    def _adamw_step(self, parameters: list[Any], group: dict[str, Any]) -> None:
        states = [self.state[parameter] for parameter in parameters]
        for parameter, state in zip(parameters, states, strict=True):
            if not state:
                state.update(step=torch.zeros(()), mean=torch.zeros_like(parameter), square=torch.zeros_like(parameter))
        adamw(
            parameters,
            grads=[parameter.grad for parameter in parameters],
            exp_avgs=[state["mean"] for state in states],
            exp_avg_sqs=[state["square"] for state in states],
            max_exp_avg_sqs=[],
            state_steps=[state["step"] for state in states],
            amsgrad=False,
            beta1=group["betas"][0],
            beta2=group["betas"][1],
            lr=group["lr"],
            weight_decay=group["weight_decay"],
            eps=group["eps"],
            maximize=False,
        )
