"""An ordinary word is translated though a capital opens it, and a name is still copied."""

import pytest

from salt_transformer.model.abilities import Abilities
from salt_transformer.model.detection import Detector
from salt_transformer.model.engine import Engine, Hypothesis
from salt_transformer.model.flow import Flow
from salt_transformer.model.reading import WORD, Reading

WORDS = {"keep": "kuuma", "water": "amazzi", "say": "gamba", "grace": "ekisa", "okello": "leeta", "bring": "leeta"}
TOKENS = {"Keep": 3, "Water": 2, "Grace": 3, "grace": 2, "Okello": 2, "Bring": 3, "bring": 2}  # any other word is one


class Dictionary(Engine):
    """Copies a word that has a capital and is in pieces. It is surest of a copy, unless that is of `Bring`."""

    abilities, generation = Abilities(["eng", "lug"], ["eng-lug"]), {"num_beams": 2}
    reading = Reading(detector=Detector.learn({"eng": ["we keep water", "say grace", "we bring Okello"] * 10}))

    def __init__(self):
        self.asked = []

    def fits(self, sentence, stretch=1):
        return True

    def translate(self, requests, count=1, **search):
        self.asked += [request.text for request in requests]
        texts = [WORD.sub(lambda word: self.word(word[0]), request.text) for request in requests]
        return [[Hypothesis(text, -1 + sum(map(text.count, TOKENS)) / 2 - 2 * ("Bring" in text))] for text in texts]

    def word(self, word):
        if word.islower():
            return WORDS[word]
        return word if word in TOKENS else WORDS[word.lower()].capitalize()

    def token_counts(self, words):
        return [TOKENS.get(word, 1) for word in words]

    def token_scores(self, requests, translations):
        pairs = zip(requests, translations, strict=True)
        held = (({self.word(w).lower() for w in WORD.findall(request.text)}, text) for request, text in pairs)
        return [[-9 * (word.strip(".,:").lower() not in found) for word in text.split()] for found, text in held]


def translated(text, engine=None, **options):
    return Flow(engine or Dictionary(), **options).translate([text], "lug", "eng")[0].whole().text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Keep water.", "Kuuma amazzi."),
        ("Water", "Amazzi"),
        ("KEEP WATER", "KUUMA AMAZZI"),
        ("1. **Keep** water.", "1. **Kuuma** amazzi."),
        ("Say: Keep water.", "Gamba: Kuuma amazzi."),
        ('Say, "Keep water."', 'Gamba, "kuuma amazzi."'),
        ("Bring water.", "Leeta amazzi."),  # a rarer word, of which the model is surer in small letters
        ("Grace keep water.", "Grace kuuma amazzi."),  # and one of which it is not
    ],
)
def test_the_better_reading_is_kept_and_starts_with_a_capital(text, expected):
    assert translated(text) == expected


@pytest.mark.parametrize(
    "text",
    ["Say water.", "Okello keep water.", "Water Okello keep water.", "Say, Water keep water."],
)
def test_a_whole_word_and_what_may_be_a_name_are_read_once(text):
    translated(text, engine := Dictionary())
    assert engine.asked == [text]


@pytest.mark.parametrize("options", [{"choose": False}, {"num_beams": 1}])
def test_a_search_that_makes_no_choice_reads_the_text_as_typed(options):
    assert translated("Keep water.", **options) == "Keep amazzi."


def test_the_bundled_model_leaves_no_opening_word_in_english(translator):
    texts = [
        "Keep the door closed.",
        "Boys play football after school.",
        "Customers must pay before they leave.",
        "Of the two girls, she is the younger.",
        "Again the children came late.",
    ]
    for text, result in zip(texts, translator.translate(texts, "lug", "eng"), strict=True):
        assert result.text[0].isupper() and text.split()[0].lower() not in WORD.findall(result.text.lower())
