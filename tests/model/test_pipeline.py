"""The pipeline, on the bundled model."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from transformers import pipeline

from salt_transformer import BUNDLED_MODEL, SaltTranslationPipeline
from salt_transformer.model.engine import BEAM_DEFAULTS

SENTENCES = ["Good morning, Okello.", "The clinic opens at nine.", "Bring your card."]


@pytest.fixture
def to_luganda(translate):
    return lambda text, **options: translate(text, tgt_lang="lug", **options)[0]["translation_text"]


@pytest.mark.parametrize("beams", [1, 4])
def test_a_sentence_gets_what_generate_gives(translate, to_luganda, beams):
    inputs = translate.tokenizer(SENTENCES[1], tgt_lang="lug", return_tensors="pt")
    options = BEAM_DEFAULTS if beams > 1 else {}
    [expected] = translate.tokenizer.decode(translate.model.generate(**inputs, num_beams=beams, **options), True)
    assert to_luganda(SENTENCES[1], num_beams=beams, choose=False) == expected != SENTENCES[1]


def test_every_sentence_is_translated_and_the_layout_kept(to_luganda):
    layout = "  {} {}\r\n \n\u00a0\n- {}\n"
    assert to_luganda(layout.format(*SENTENCES)) == layout.format(*map(to_luganda, SENTENCES))


@pytest.mark.parametrize("text", ["", " ", "-", "...", "\n\n", "25,000"])
def test_text_without_words_is_unchanged(to_luganda, text):
    assert to_luganda(text) == text


def test_each_text_has_its_own_target_and_place(translate):
    targets = ["ach", "lug", "ach"]
    expected = [translate(text, tgt_lang=target)[0] for text, target in zip(SENTENCES, targets, strict=True)]
    assert translate(SENTENCES, tgt_lang=targets, batch_size=2) == expected
    assert translate([], tgt_lang="lug") == []


def test_the_batch_does_not_change_a_translation(translate, to_luganda):
    beside = translate([SENTENCES[2], "the farmers planted beans " * 15], tgt_lang="lug")
    assert beside[0]["translation_text"] == to_luganda(SENTENCES[2])


@pytest.mark.parametrize("beams", [1, 3])
def test_a_model_that_never_stops_is_cut_by_each_rows_own_length(make_model, tokenizer, beams):
    endless = SaltTranslationPipeline(model=make_model(vocab_size=len(tokenizer)), tokenizer=tokenizer, device="cpu")
    bias = [[[tokenizer.convert_tokens_to_ids("▁the")], 100.0]]
    texts = ["Oli", "Where is the clinic?"]
    results = endless(texts, tgt_lang="lug", sequence_bias=bias, num_beams=beams)
    for text, result in zip(texts, results, strict=True):
        assert result["translation_text"].split() == ["the"] * (3 * len(tokenizer.encode(text, tgt_lang="lug")) + 9)


def test_a_long_sentence_is_translated_whole(to_luganda):
    lines = to_luganda("Rain fell.\n" + "the children go to school, " * 100 + "then we sang\nWe stayed in.").split("\n")
    assert (lines[0], lines[2]) == (to_luganda("Rain fell."), to_luganda("We stayed in."))
    assert lines[1].count("somero") >= 90 and "yimb" in lines[1][-30:]


def test_capitals_are_translated_as_a_sentence_and_restored(to_luganda):
    assert to_luganda("WHERE IS THE CLINIC?") == to_luganda("Where is the clinic?").upper()


def test_generate_arguments_are_forwarded(translate, to_luganda):
    assert len(to_luganda(SENTENCES[1], max_new_tokens=1).split()) == 1
    short, long = (translate(SENTENCES, tgt_lang="lug", num_beams=5, length_penalty=penalty) for penalty in (-5.0, 5.0))
    assert len(str(short)) < len(str(long))
    with pytest.raises(ValueError, match="num_beems"):
        to_luganda(SENTENCES[1], num_beems=2)


def test_options_may_be_set_when_the_pipeline_is_made(translate):
    preset = pipeline("salt-translation", model=BUNDLED_MODEL, tgt_lang="ach", num_beams=1, device="cpu")
    assert preset(SENTENCES) == translate(SENTENCES, tgt_lang="ach", num_beams=1)


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        ({}, "tgt_lang"),
        ({"tgt_lang": "lugg"}, "'lugg'.*eng, lug"),
        ({"src_lang": "lug", "tgt_lang": "lug"}, "not trained on lug-lug"),
        ({"tgt_lang": ["lug", "ach"]}, "one language for each"),
    ],
)
def test_a_wrong_language_is_refused(translate, languages, message):
    with pytest.raises(ValueError, match=message):
        translate("Rain fell.", **languages)


def test_threads_get_the_serial_results(translate):
    targets = ["lug", "ach", "teo", "lgg", "nyn", "lug", "ach", "teo"]

    def work(target):
        return translate(SENTENCES, tgt_lang=target)

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, targets))
    assert results == [work(target) for target in targets]
