import pickle
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from salt_transformer import SaltConfig, SaltTokenizer


def specials(tokenizer, ids):
    return [token for token in tokenizer.convert_ids_to_tokens(ids) if token in tokenizer.all_special_tokens]


def test_the_target_is_a_tag_on_the_source_only(tokenizer):
    plain = tokenizer("Oli otya?")["input_ids"]
    both = tokenizer("Oli otya?", text_target="Oli otya?", tgt_lang="ach")
    assert specials(tokenizer, plain) == ["</s>"]
    assert both["input_ids"] == [tokenizer.convert_tokens_to_ids("<ach>"), *plain]
    assert both["labels"] == plain
    assert tokenizer.encode("Oli otya?", tgt_lang="ach") == both["input_ids"]


def test_each_row_may_have_its_own_target(tokenizer):
    batch = tokenizer(["Oli", "Where is the clinic?"], tgt_lang=["lug", "ach"], padding=True, return_tensors="pt")
    assert tokenizer.convert_ids_to_tokens(batch["input_ids"][:, 0]) == ["<lug>", "<ach>"]


def test_a_call_does_not_change_the_default_target(tokenizer):
    copy = pickle.loads(pickle.dumps(tokenizer))
    copy.tgt_lang = "lug"
    copy("Oli", tgt_lang="ach")
    assert specials(copy, copy("Oli")["input_ids"]) == ["<lug>", "</s>"]


def test_truncation_keeps_the_tag_and_the_end(tokenizer):
    ids = tokenizer("Where is the clinic? " * 9, tgt_lang="lug", truncation=True, max_length=5)["input_ids"]
    assert (len(ids), specials(tokenizer, ids)) == (5, ["<lug>", "</s>"])


def test_an_unknown_target_lists_the_languages(tokenizer):
    with pytest.raises(ValueError, match="'lugg'.*eng, lug, ach"):
        tokenizer("Oli", tgt_lang="lugg")


def test_typed_control_tokens_are_text(tokenizer):
    text = "Write </s> or <ach> or [MASK] or <0x41> here."
    ids = tokenizer(text, tgt_lang="lug")["input_ids"]
    assert specials(tokenizer, ids) == ["<lug>", "</s>"]
    assert tokenizer.decode(ids, skip_special_tokens=True) == text


def test_a_typed_mask_is_the_mask_when_nothing_is_translated(tokenizer):
    ids = tokenizer("Where [MASK] the clinic?")["input_ids"]
    whole = tokenizer("Where is the clinic?")["input_ids"]
    assert ids == [whole[0], tokenizer.mask_token_id, *whole[2:]]


WORDS = st.text(st.characters(categories=["Ll", "Lo", "Nd", "Po", "So"], exclude_characters="ꞌ▁"), min_size=1)


@given(st.lists(WORDS, min_size=1, max_size=4).map(" ".join))
def test_any_text_comes_back(tokenizer, text):
    decoded = tokenizer.decode(tokenizer(text, tgt_lang="lug")["input_ids"], skip_special_tokens=True)
    assert unicodedata.normalize("NFC", decoded) == unicodedata.normalize("NFC", text)


def test_characters_outside_the_corpus_come_back(tokenizer):
    text = "Ŋŋenda e Gulu; ɛ ɔ ï 🌧"
    assert tokenizer.decode(tokenizer(text)["input_ids"], skip_special_tokens=True) == text


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("ly’omusana lyꞌomusana", "ly'omusana ly'omusana"),
        ("“Oli otya?”", '"Oli otya?"'),
        ("i\u0308", "\u00ef"),
        ("\ufeff Oli\u00a0 \totya \n", "Oli otya"),
    ],
)
def test_typographic_forms_get_the_same_tokens(tokenizer, typed, clean):
    assert tokenizer(typed)["input_ids"] == tokenizer(clean)["input_ids"]


def test_labels_padded_with_minus_100_decode(tokenizer):
    ids = tokenizer(text_target="Oli otya?")["input_ids"]
    assert tokenizer.batch_decode([[*ids, -100, -100], ids], skip_special_tokens=True) == ["Oli otya?"] * 2


def test_saving_keeps_the_vocabulary_and_nothing_of_the_last_call(tokenizer, tmp_path):
    text = "Where is the clinic? </s>"
    expected = tokenizer(text)["input_ids"]
    tokenizer([text], tgt_lang="lug", truncation=True, max_length=4, padding="max_length")
    tokenizer.save_pretrained(tmp_path)
    SaltConfig().save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    assert isinstance(loaded, SaltTokenizer)
    assert loaded.languages == ["eng", "lug", "ach"]
    assert loaded(text)["input_ids"] == loaded.backend_tokenizer.encode(text).ids == expected
