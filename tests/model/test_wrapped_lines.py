import pytest

from salt_transformer.documents.text import with_lines_joined
from salt_transformer.model.wrapped_lines import join_wrapped_lines, looks_wrapped

LIST = "Bring these things with you when you come in\r\n- your card\r\n\r\nthanks"
WRAPPED = (
    "Malaria\r\nEvery child in the village should sleep under a\r\n  net, and should be taken for treat-\r\n"
    f"ment to the clinic in the nearest town, which is\r\nGulu.\r\n{LIST}"
)
JOINED = (
    "Malaria\r\nEvery child in the village should sleep under a net, and should be taken for treatment to the "
    f"clinic in the nearest town, which is Gulu.\r\n{LIST}"
)


def test_only_the_line_ends_inside_sentences_are_removed():
    assert join_wrapped_lines(WRAPPED) == JOINED == join_wrapped_lines(JOINED)
    assert "".join(with_lines_joined(WRAPPED.splitlines(keepends=True))) == JOINED


@pytest.mark.parametrize(
    "text", [JOINED, "beans\nmaize\nrice\n", "The children of the village are going to school\n" * 9]
)
def test_other_text_does_not_look_wrapped(text):
    assert not looks_wrapped(text)


def test_the_pipeline_warns_or_joins(translate):
    text = "The farmers of the village planted their beans\nbefore the rain fell, and then they all went\nhome."
    with pytest.warns(UserWarning, match="--join-lines"):
        assert translate(text, tgt_lang="lug")[0]["translation_text"].count("\n") == 2
    assert translate(text, tgt_lang="lug", join_lines=True) == translate(text.replace("\n", " "), tgt_lang="lug")
