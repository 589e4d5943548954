import math

import pytest
import torch

from salt_transformer.model.positions import sinusoidal_positions


@pytest.mark.parametrize("position", [0, 1, 7, 300])
def test_positions_are_the_formula(position):
    expected = [wave(position / 10000 ** (2 * i / 12)) for i in range(6) for wave in (math.sin, math.cos)]
    assert sinusoidal_positions(torch.tensor(position), 12).tolist() == pytest.approx(expected, abs=1e-4)


def test_a_shift_is_one_linear_map_for_every_position():
    angles = [3 / 10000 ** (2 * i / 8) for i in range(4)]
    turns = [torch.tensor([[math.cos(a), -math.sin(a)], [math.sin(a), math.cos(a)]]) for a in angles]
    table = sinusoidal_positions(torch.arange(20), 8)
    torch.testing.assert_close(table[:-3] @ torch.block_diag(*turns), table[3:])
