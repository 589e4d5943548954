from salt_transformer.training.preparing.vocabulary import train_tokenizer


def test_a_large_script_fits_the_size_repeats_and_loses_nothing():
    texts = [chr(0x4E00 + n) + chr(0x4E01 + n) for n in range(2000)]
    first, second = (train_tokenizer(texts, ["zho", "eng"], vocab_size=600) for _ in range(2))
    assert len(first) <= 600
    assert first.get_vocab() == second.get_vocab()
    assert first.batch_decode(first(texts)["input_ids"], skip_special_tokens=True) == texts
