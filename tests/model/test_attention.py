import math

import pytest
import torch

from salt_transformer import SaltConfig
from salt_transformer.model.attention import CrossAttention, scaled_dot_product_attention
from salt_transformer.model.masks import triangular_mask


def test_attention_is_the_formula():
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 4), torch.randn(5, 4), torch.randn(5, 2)
    means, weights = scaled_dot_product_attention(query, key, value)
    for i, q in enumerate(query.tolist()):
        exps = [math.exp(sum(a * b for a, b in zip(q, k, strict=True)) / math.sqrt(4)) for k in key.tolist()]
        expected = [e / sum(exps) for e in exps]
        assert weights[i].tolist() == pytest.approx(expected, abs=1e-6)
        torch.testing.assert_close(means[i], sum(w * v for w, v in zip(expected, value, strict=True)))


def test_the_triangular_mask_gives_the_future_no_weight():
    x = torch.randn(4, 8)
    _, weights = scaled_dot_product_attention(x, x, x, triangular_mask(torch.arange(4), 4))
    assert torch.equal(weights > 0, torch.ones(4, 4).tril().bool())
    torch.testing.assert_close(weights.sum(1), torch.ones(4))


def test_a_query_that_may_look_nowhere_stays_finite():
    x = torch.randn(2, 8)
    means, _ = scaled_dot_product_attention(x, x, x, torch.zeros(2, 2, dtype=torch.bool))
    assert means.isfinite().all()


def test_several_heads_match_torch():
    ours = CrossAttention(SaltConfig(d_model=16), heads=4, layer_idx=0)
    stock = torch.nn.MultiheadAttention(16, 4, bias=False, batch_first=True)
    stock.in_proj_weight.data = torch.cat([ours.q_proj.weight, ours.k_proj.weight, ours.v_proj.weight])
    stock.out_proj.weight = ours.out_proj.weight
    x, source = torch.randn(2, 3, 16), torch.randn(2, 5, 16)
    expected = stock(x, source, source, average_attn_weights=False)
    torch.testing.assert_close(ours(x, source, None, need_weights=True), expected)
