"""What people paste, through the command line, on both engines."""

import re
import unicodedata
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import corpus_chrf

from salt_transformer import Translator


@pytest.fixture
def lines(command, engine):
    def translate(*texts, options=("--to", "lug"), model="bundled"):
        status, output, _ = command("translate", "--model", model, "--engine", engine, *options, "--", *texts)
        assert status == 0
        return output.split("\n")[:-1]

    return translate


def test_no_sentence_is_dropped_and_nothing_is_invented(lines):
    sentences = ["Good morning, Okello.", "The clinic opens at nine.", "Bring your card."]
    wordless = ["", " ", "-", "...", "\u00a0"]
    together, *rest = lines(" ".join(sentences), *sentences, *wordless)
    assert together == " ".join(rest[:3])
    assert rest[3:] == wordless


def test_repetition_is_bounded_and_control_tokens_are_text(lines):
    stammer = "ok ok ok!!! webale sooo much ;;; ok"
    repeated, typed, cut = lines(stammer, "Write </s> or <ach> here.", "Write")
    assert 0 < len(repeated.split()) < 4 * len(stammer)
    assert typed != cut


def test_typographic_forms_get_one_translation(lines):
    forms = [f"Ebbugumu ly{mark}omusana lingi, é." for mark in "'’ꞌ"]
    assert len(set(lines(*forms, unicodedata.normalize("NFD", forms[0]), options=("--to", "eng")))) == 1


def test_a_long_line_is_translated_whole_and_changes_no_other(lines):
    first, long, last = lines("Rain fell.", "the children go to school, " * 300 + "Akello too", "We stayed in.")
    assert [first, last] == lines("Rain fell.", "We stayed in.")
    assert long.count("somero") >= 270 and "Akello" in long[-40:]


def test_a_pair_that_was_not_trained_goes_through_english(lines, narrow_model):
    narrow, pair = partial(lines, model=narrow_model), ("--from", "ach", "--to", "lug")
    texts = ["- Lutino tye ka cito i gang kwan.", "Lupur pito muranga ka kot ocako cwer.", "Ot yat tye kwene?"]
    english = narrow(*texts, options=("--to", "eng"))
    assert narrow(*texts, options=pair) == narrow(*english) == narrow(*texts)


def test_figures_links_and_addresses_come_through(lines):
    literals = ["25,000", "14", "0700 000111", "https://example.org/a?b=1", "help@example.org"]
    [result] = lines("Pay {} shillings by {} March, or call {}. Read {}, or write to {}.".format(*literals))
    assert [result.count(literal) for literal in literals] == [1] * 5
    assert len(re.sub(r"\S*[\d@]\S*", "", result).split()) >= 5  # and the rest is still there


def test_case_and_the_final_stop_hardly_matter(lines):
    texts = ["Where is the clinic?", "The children are going to school.", "We need clean water.", "Farmers grow beans."]
    clean = [line.lower().rstrip(".?") for line in lines(*texts)]
    for typed in (str.lower, str.upper):
        careless = lines(*(typed(text[:-1]) for text in texts))
        assert corpus_chrf([line.lower().rstrip(".?") for line in careless], [clean]).score > 70


def test_join_lines(lines):
    joined = lines("The farmers planted", "their beans.", "Rain fell.", options=("--to", "lug", "--join-lines"))
    assert joined == lines("The farmers planted their beans.", "Rain fell.")


@pytest.mark.filterwarnings("ignore:Lines seem")
def test_any_unicode_comes_back_with_as_many_lines(engine):
    translator = Translator(engine=engine, device="cpu", beams=1)

    @settings(max_examples=30)
    @given(st.lists(st.text(max_size=20), max_size=4).map("\n".join))
    def check(text):
        [result] = translator.translate(text, tgt_lang="lug")
        assert len(result.text.splitlines()) == len(text.splitlines())

    check()
