import math

import pytest
import torch
from torch import nn

from salt_transformer import SaltConfig, SaltForConditionalGeneration
from salt_transformer.model.positions import sinusoidal_positions

KERNELS = ["eager", "sdpa"]


def stock_layer(ours, config):
    """torch's own layer, with our layer's weights and zero biases."""
    decoder = hasattr(ours, "encoder_attn")
    kind = nn.TransformerDecoderLayer if decoder else nn.TransformerEncoderLayer
    ffn = ours.feed_forward
    stock = kind(config.d_model, ours.self_attn.heads, ffn.fc1.out_features, 0.0, batch_first=True, norm_first=True)
    attentions = [(stock.self_attn, ours.self_attn)] + ([(stock.multihead_attn, ours.encoder_attn)] if decoder else [])
    for theirs, mine in attentions:
        theirs.in_proj_weight.data = torch.cat([mine.q_proj.weight, mine.k_proj.weight, mine.v_proj.weight])
        theirs.out_proj.weight = mine.out_proj.weight
    stock.linear1, stock.linear2 = ffn.fc1, ffn.fc2
    stock.norm1 = ours.self_attn_layer_norm
    stock.norm2 = ours.encoder_attn_layer_norm if decoder else ours.final_layer_norm
    stock.norm3 = ours.final_layer_norm
    return stock


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_network_matches_torchs_transformer(make_model, batch, kernel):
    model = make_model(attn_implementation=kernel)
    encoder, decoder, embedding = model.model.encoder, model.model.decoder, model.get_input_embeddings().weight

    def embed(ids):
        return embedding[ids] * math.sqrt(32) + sinusoidal_positions(torch.arange(ids.size(1)), 32)

    padding = batch["attention_mask"] == 0
    source = embed(batch["input_ids"])
    for layer in encoder.layers:
        source = stock_layer(layer, model.config)(source, src_key_padding_mask=padding)
    source = encoder.layer_norm(source)
    target = embed(torch.tensor([[1, 11, 6, 2, 0], [1, 20, 21, 22, 23]]))
    future = nn.Transformer.generate_square_subsequent_mask(5)
    for layer in decoder.layers:
        target = stock_layer(layer, model.config)(target, source, tgt_mask=future, memory_key_padding_mask=padding)
    logits = decoder.layer_norm(target) @ embedding.T

    output = model(**batch)
    torch.testing.assert_close(output.logits, logits, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(output.loss, nn.CrossEntropyLoss()(logits.transpose(1, 2), batch["labels"]))


@pytest.mark.parametrize("kernel", KERNELS)
def test_no_look_ahead(make_model, kernel):
    model, source = make_model(attn_implementation=kernel), torch.tensor([[5, 6, 2]])
    first = model(source, decoder_input_ids=torch.tensor([[1, 7, 8, 9, 10]])).logits
    second = model(source, decoder_input_ids=torch.tensor([[1, 7, 8, 30, 31]])).logits
    torch.testing.assert_close(first[:, :3], second[:, :3])
    assert not torch.allclose(first[:, 3], second[:, 3], atol=1e-2)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("padded", [[5, 6, 2, 0, 0], [0, 0, 5, 6, 2]])
def test_padding_changes_nothing(make_model, kernel, padded):
    model, target, padded = make_model(attn_implementation=kernel), torch.tensor([[1, 7, 8]]), torch.tensor([padded])
    alone = model(torch.tensor([[5, 6, 2]]), decoder_input_ids=target).logits
    torch.testing.assert_close(model(padded, (padded != 0).long(), target).logits, alone)


@pytest.mark.filterwarnings("ignore:`past_key_values` is deprecated")
@pytest.mark.parametrize("name", ["cache", "past_key_values"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_one_token_at_a_time_equals_one_pass(make_model, batch, kernel, name):
    model = make_model(attn_implementation=kernel)
    target = model.prepare_decoder_input_ids_from_labels(batch.pop("labels"))
    cache, steps = None, []
    for token in target.split(1, dim=1):
        output = model(**batch, decoder_input_ids=token, use_cache=True, **{name: cache})
        cache = output.cache
        steps.append(output.logits)
    torch.testing.assert_close(torch.cat(steps, 1), model(**batch, decoder_input_ids=target).logits)


@pytest.mark.parametrize("search", [{}, {"num_beams": 3}, {"do_sample": True}])
@pytest.mark.parametrize("cache", [{}, {"cache_implementation": "static"}])
def test_generate_gives_the_same_tokens_with_a_cache(make_model, batch, search, cache):
    model = make_model()
    del batch["labels"]
    results = []
    for options in ({"use_cache": False}, cache):
        torch.manual_seed(1)
        results.append(model.generate(**batch, **search, **options, max_new_tokens=8, no_repeat_ngram_size=1))
    assert torch.equal(*results)


def test_greedy_generation_takes_the_likeliest_token(make_model, batch):
    model = make_model()
    del batch["labels"]
    tokens = model.generate(**batch, max_new_tokens=6, eos_token_id=None)
    assert torch.equal(model(**batch, decoder_input_ids=tokens[:, :-1]).logits.argmax(-1), tokens[:, 1:])


@pytest.mark.parametrize("kernel", KERNELS)
def test_attention_weights_come_back_from_either_kernel(make_model, batch, kernel):
    output = make_model(attn_implementation=kernel)(**batch, output_attentions=True)
    assert [tuple(weights.shape) for weights in output.cross_attentions] == [(2, 2, 5, 6)] * 3
    assert not output.encoder_attentions[0][1, :, :, 3:].any()
    assert not output.decoder_attentions[0].triu(1).any()


def test_label_smoothing_is_the_formula(make_model, batch):
    output = make_model()(**batch, smoothing=0.1)
    real = batch["labels"] != -100
    log_p = output.logits[real].log_softmax(-1)
    right = log_p.gather(1, batch["labels"][real][:, None])
    torch.testing.assert_close(output.loss, -(0.9 * right.mean() + 0.1 * log_p.mean()))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_stays_finite(make_model, kernel, dtype):
    model = make_model(attn_implementation=kernel).to(dtype).train()
    ids = torch.randint(3, 50, (3, 200))
    mask = (torch.arange(200) < torch.tensor([[1], [200], [9]])).long()
    labels = ids.masked_fill(mask == 0, -100)
    labels[2] = -100
    loss = model(ids * mask, mask, labels=labels).loss
    loss.backward()
    assert loss.isfinite()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())
    assert model(ids[2:], labels=labels[2:]).loss == 0


def test_a_new_block_adds_nothing():
    layer = SaltForConditionalGeneration(SaltConfig(d_model=16, vocab_size=20)).model.encoder.layers[0]
    x = torch.randn(1, 3, 16)
    assert torch.equal(layer(x, None)[0], x)
