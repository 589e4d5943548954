"""What people type, on both engines and in both directions. The sentences are model-written."""

import re
from collections import Counter
from random import Random
from xml.etree import ElementTree

import pytest

from salt_transformer import Translator, load_corpus

# A sentence that the bundled model translates well, with a word of it and that word's translation.
FRAMES = {
    "lug": ("The {} are going to school", "children", "Abaana"),
    "eng": ("{} bagenda ku ssomero", "Abaana", "children"),
}


@pytest.fixture(scope="module")
def results(engine):
    return Translator(engine=engine, device="cpu").translate


@pytest.fixture
def lines(results):
    return lambda texts, target="lug": [result.text for result in results(texts, target)]


@pytest.mark.parametrize("target", FRAMES)
def test_placeholders_codes_amounts_and_strange_words_come_once_and_whole(lines, target):
    items = ["{name}", "{0}", "{{village}}", "${amount}", "%1$s", "%(count)d", "@farmers", "#StaySafe", "=SUM(A1:A3)"]
    items += ["5 ml", "39 °C", "45 €", "£ 45", "3 March 2026", "2.14.x", "7:30 pm", "José", "São", "Привет"]
    frame, word, _ = FRAMES[target]
    for item, line in zip(items, lines([f"{frame.format(word)} {item}." for item in items], target), strict=True):
        assert line.count(item) == 1 and re.fullmatch(r"[A-Za-z', ]{15,}\.?", line.replace(item, "")), line


@pytest.mark.parametrize("target", FRAMES)
def test_symbols_and_markers_are_kept_and_the_rest_is_as_without_them(lines, target):
    frame, word, _ = FRAMES[target]
    starts = ["ii. ", "B. ", "● ", "➢ ", "✓ ", "\uf0b7 ", "o\t", "•", "\\v 3 "]
    starts += ["[00:00:01.000 --> 00:00:03.500] ", "🙏 "]
    layouts = [f"{start}{{}}" for start in starts] + ["{} 🙏", "{} 👩🏾‍⚕️ #StaySafe", "| {} | 5 |", "<p>{}</p>"]
    [plain] = lines([frame.format(word)], target)
    texts = [layout.format(frame.format(word)) for layout in layouts]
    assert [line.replace(".", "") for line in lines(texts, target)] == [
        layout.format(plain).replace(".", "") for layout in layouts
    ]


@pytest.mark.parametrize("target", FRAMES)
def test_paired_marks_stand_around_the_translation_of_their_words(lines, target):
    pairs = ["<b>{}</b>", "**{}**", "_{}_", "[{}](https://example.org/r)", "({})", '"{}"', "“{}”"]
    pairs.append('<a href="x. Y">{}</a>')
    frame, word, translated = FRAMES[target]
    [plain] = lines([f"{frame.format(word)}."], target)
    for pair, line in zip(pairs, lines([f"{frame.format(pair.format(word))}." for pair in pairs], target), strict=True):
        held = re.search("(.*)".join(map(re.escape, pair.split("{}"))), line)
        assert held[1].lower() in (translated.lower(), f"the {translated}") and line.replace(held[0], held[1]) == plain


def test_a_time_or_a_multiplied_figure_is_never_left_bare(lines):
    assert "9 o'clock" in lines(["The meeting starts at 9 o'clock."])[0]
    texts = ["Olukiiko lutandika ku ssaawa 3.", "Yasasula emitwalo 5.", "Kacoke cake cawa 3.", "Mira buli ssaawa 8."]
    expected = ["9 o'clock", "50,000", "cawa 3", "8 hours"]
    assert [item for item, line in zip(expected, lines(texts, "eng"), strict=True) if item in line] == expected


def test_a_length_of_time_is_never_a_time_of_day(lines):
    texts = ["Nywa amazzi buli ssaawa 3.", "Naaba engalo buli ssaawa 12.", "Mira omubazi buri shaaha 8."]
    for hours, line in zip((3, 12, 8), lines(texts, "eng"), strict=True):
        assert f"{hours} hours" in line and "clock" not in line


def test_several_figures_get_a_note_unless_each_is_translated_with_its_own_label(results):
    sentence, fields = results(["I have 3 goats and 12 cows.", "Boys: 40, girls: 25."], "lug")
    assert "beside its own word" in sentence.notes[-1]
    assert re.fullmatch(r"Abalenzi\W+40, abawala\W+25\.", fields.text)


@pytest.mark.parametrize(
    ("target", "text"), [("lug", "Wash your hands with soap in Gulu"), ("eng", "Abaana bagenda ku ssomero e Kampala")]
)
def test_title_case_is_as_good_as_sentence_case(lines, target, text):
    assert lines([text.title()], target) == lines([text], target)


def test_a_label_gains_no_stop_and_a_name_stays(lines):
    assert not any(line.endswith(".") for line in lines(["market", "Yes", "Male"]))
    assert re.fullmatch("(a |the )?teacher", lines(["omusomesa"], "eng")[0])
    assert lines(["Gulu", "Okello", "Nantongo"], "eng") == ["Gulu", "Okello", "Nantongo"]
    assert lines(["Ŋŋenda ku ssomero."], "eng") == lines(["Ngenda ku ssomero."], "eng")


def test_no_sentence_is_lost_to_an_initial_or_a_missing_space(lines, translator):
    alone = ["He has hepatitis B.", "Do not share his razor.", "I need a doctor.", "I am sick."]
    first, second, third, fourth = lines(alone)
    together = lines(["He has hepatitis B. Do not share his razor.", "I need a doctor.I am sick."])
    assert together == [f"{first} {second}", third + fourth]
    assert len(translator.passages(["We thank J. Akello."], "lug")[0].sentences) == 1


def test_a_long_sentence_gains_no_stop(lines):
    text = (
        "Parents who live far from the health centre in the north of the district must not give their young children "
        "any water from the river because it can make them sick, and they should boil it before the children drink it."
    )
    [line] = lines([text])
    assert line.count(".") == 1 and len(line.split()) > 20


def test_random_additions_to_dev_each_come_out_once(translator, salt_folder):
    random, dev, cases = Random(0), load_corpus(salt_folder)["dev"], []
    for row in dev.select(range(150)):
        source = random.choice(list(row))
        words = re.sub(r"[&<>]", "", row[source]).split()
        items = ["🙏", "🌧️", "{name}", "%(n)d", "250 ml", "£ 45", "#Safe"]
        for item in (items := random.sample(items, random.randint(1, 3))):
            words.insert(random.randint(0, len(words)), item)
        start, end = sorted(random.choices(range(len(words)), k=2))
        for tag in random.sample("biu", 2):
            words[start] = f"<{tag}>{words[start]}"
            words[end] += f"</{tag}>"
            start, end = random.randint(0, start), random.randint(end, len(words) - 1)
        cases.append((" ".join(words), source, "lug" if source == "eng" else "eng", items))
    for text, source, target, items in cases:
        [result] = translator.translate(text, target, source)
        assert [result.text.count(item) for item in items] == [1] * len(items), result.text
        assert len(list(ElementTree.fromstring(f"<p>{result.text}</p>").iter())) == 3
        assert Counter(re.findall(r"\d", result.text)) == Counter(re.findall(r"\d", text))
