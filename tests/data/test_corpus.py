import json
import pickle

import pyarrow
import pytest

from salt_transformer import load_corpus
from salt_transformer.data.corpus import load_corpora
from salt_transformer.model.errors import UsageError

PAIRS = [(f"Sentence {n}.", f"Ekigambo {n}.") for n in range(60)]


def all_rows(corpus):
    return sorted(tuple(row.values()) for rows in corpus.values() for row in rows)


LAYOUTS = {
    "github": lambda eng, lug: {"text": {"eng": eng, "lug": lug}, "tts-speech": {"lug": "a.wav"}},
    "names": lambda eng, lug: {"English": eng, "Luganda": lug},
    "hub": lambda eng, lug: {"id": 1, "eng_source_text": eng, "eng_target_text": "Rewritten.", "lug_text": lug},
    "translation": lambda eng, lug: {"translation": {"en": eng, "lg": lug}},
    "spreadsheet": lambda eng, lug: {
        "No": "1",
        "eng_Latn": eng,
        " LUGANDA ": lug,
        "label": "x",
        "dur": 1.5,
        "notes": ["y"],
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_corpus(write_jsonl, layout):
    corpus = load_corpus(write_jsonl(LAYOUTS[layout](*pair) for pair in PAIRS))
    assert corpus.column_names == {"train": ["eng", "lug"], "dev": ["eng", "lug"]}
    assert all_rows(corpus) == sorted(PAIRS)


def test_a_file_from_windows_is_the_same_corpus(tmp_path):
    lines = [json.dumps({"eng": eng, "lug": lug}) for eng, lug in PAIRS]
    (tmp_path / "A.JSONL").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    assert all_rows(load_corpus(tmp_path / "A.JSONL")) == sorted(PAIRS)


def test_text_is_kept_as_typed(write_jsonl):
    typed = ["NA", "null", "007", "2024-01-02", " two  spaces ", "a\u2028b\x85c\rd"]
    rows = [{"eng": text, "lug": "x"} for text in typed] + [{"eng": 1.5, "lug": None}, {"lug": "y"}]
    assert all_rows(load_corpus(write_jsonl(rows))) == sorted([*((t, "x") for t in typed), ("1.5", ""), ("", "y")])


def test_languages_name_columns_in_order_and_select_named_ones(write_jsonl):
    unnamed = write_jsonl({"id": "a1", "src": lug, "tgt": eng} for eng, lug in PAIRS)
    with pytest.raises(UsageError, match="id, src, tgt.*--languages"):
        load_corpus(unnamed)
    assert load_corpus(unnamed, "lug,English")["dev"][0]["lug"].startswith("Ekigambo")

    named = write_jsonl([{"id": "Terima kasih", "ach": "Apwoyo", "eng": "Thanks"}])
    assert load_corpus(named)["dev"][0] == {"ach": "Apwoyo", "eng": "Thanks"}
    assert load_corpus(named, ["eng", "ind"])["dev"][0] == {"ind": "Terima kasih", "eng": "Thanks"}
    with pytest.raises(UsageError, match="which columns are lug"):
        load_corpus(named, "eng,lug")


def test_a_spare_column_is_not_taken_for_a_missing_language(write_jsonl):
    with pytest.raises(UsageError, match="which columns are swa"):
        load_corpus(write_jsonl([LAYOUTS["hub"](*PAIRS[0])]), "eng,swa")


def test_every_split_reads_a_header_as_the_same_language(write_jsonl):
    write_jsonl([{"src": "Yes", "tgt": "Yee"}], "train.jsonl")
    folder = write_jsonl([{"tgt": "Nedda", "src": "No"}], "dev.jsonl").parent
    assert load_corpus(folder, "eng,lug")["dev"][0] == {"eng": "No", "lug": "Nedda"}
    with pytest.raises(UsageError, match="dev split .* has none of eng, lug"):
        load_corpus(write_jsonl([{"eng": "Yes", "lug": "Yee"}], "train.jsonl").parent)


def test_a_script_is_kept_only_where_it_separates_columns(write_jsonl):
    path = write_jsonl([{"eng_Latn": "Yes", "srp_Latn": "Da", "sr-Cyrl": "Да"}])
    assert load_corpus(path)["dev"].column_names == ["eng", "srp_Latn", "srp_Cyrl"]


def test_sources_are_merged(write_jsonl):
    first = write_jsonl([{"a": "Thanks", "b": "Weebale"}], "first.jsonl")
    second = write_jsonl([{"a": "Apwoyo", "b": "Thank you"}], "second.jsonl")
    assert load_corpora([first, second], ["eng,lug", "ach,eng"])["dev"].to_list() == [
        {"eng": "Thanks", "lug": "Weebale", "ach": ""},
        {"eng": "Thank you", "lug": "", "ach": "Apwoyo"},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b'{"eng": "a", "lug": "b"}\n{"eng": "a", "lug": \n', "line 2 is not JSON"),
        (b'"a"', "line 1 is not a JSON object"),
        (b'[{"eng": "a", "lug": "b"}]', "line 1 starts a JSON list"),
        (b'{"a":' * 100_000, "nested too deeply"),
        ('{"eng": "é", "lug": "b"}'.encode("cp1252"), "UTF-8"),
        ('{"eng": "a", "lug": "b"}'.encode("utf-16"), "UTF-8"),
        (b'{"eng": ["a"], "lug": "b"}', "line 1: 'eng' holds a list"),
        (b'{"eng": "a\\ud83c", "lug": "b"}', "half of a character"),
        (b'{"eng": "a", "English": "c", "lug": "b"}', "second text in eng"),
        (b'{"eng": "a"}', "two or more language columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "bad.jsonl").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        load_corpus(tmp_path / "bad.jsonl")


def test_a_corpus_is_memory_mapped_and_still_an_ordinary_data_set(write_jsonl):
    path = write_jsonl({"eng": f"{n} " + "word " * 100, "lug": "x"} for n in range(4000))
    before = pyarrow.total_allocated_bytes()
    train = load_corpus(path)["train"]
    assert pyarrow.total_allocated_bytes() - before < train.data.nbytes / 10
    assert pickle.loads(pickle.dumps(train)).map(lambda row: {"size": len(row["lug"])})[0]["size"] == 1
