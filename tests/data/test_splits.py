import hashlib
import json

import pytest
from datasets import Dataset, DatasetDict

from salt_transformer import load_corpus
from salt_transformer.data.splits import corpus_hash, drop_overlap


def dev_rows(path):
    return set(load_corpus(path)["dev"]["qaa"])


def test_dev_is_a_twentieth_and_depends_only_on_the_text(write_jsonl, reversed_rows):
    rows = reversed_rows(2000)
    dev = dev_rows(write_jsonl(rows))
    assert 70 < len(dev) < 130
    assert dev_rows(write_jsonl({"qab": row["qab"], "qaa": row["qaa"]} for row in reversed(rows))) == dev
    assert dev_rows(write_jsonl(rows[:1000])) == dev & {row["qaa"] for row in rows[:1000]}


def test_choosing_languages_does_not_move_rows_into_dev(write_jsonl, reversed_rows):
    path = write_jsonl(row | {"eng": f"Row {n}"} for n, row in enumerate(reversed_rows(300)))
    assert set(load_corpus(path, "qaa,qab")["dev"]["qaa"]) == dev_rows(path)


def test_dev_has_at_least_one_row_and_at_most_500(write_jsonl, reversed_rows):
    assert len(dev_rows(write_jsonl(reversed_rows(2)))) == 1
    assert len(dev_rows(write_jsonl({"qaa": f"a {n}", "qab": f"b {n}"} for n in range(12_000)))) == 500


def test_rows_that_overlap_dev_or_test_are_dropped_and_counted(write_jsonl):
    kept = [{"eng": "Kept.", "lug": ""}, {"eng": "Rain fell again.", "lug": "c"}]
    write_jsonl([{"eng": "rain  FELL", "lug": "b"}, {"eng": "Other.", "lug": "ly’omusana"}, *kept], "train.jsonl")
    write_jsonl([{"eng": "Rain fell.", "lug": ""}], "dev.jsonl")
    folder = write_jsonl([{"eng": "Sun.", "lug": "lyꞌomusana"}], "test.jsonl").parent
    corpus, dropped = drop_overlap(load_corpus(folder))
    assert (corpus["train"].to_list(), dropped) == (kept, [0, 1])


def test_the_hash_follows_the_text_and_not_the_layout(write_jsonl):
    def hash_of(row):
        return corpus_hash(load_corpus(write_jsonl([row])))

    assert hash_of({"eng": "a", "lug": "b"}) == hash_of({"text": {"Luganda": "b", "English": "a"}})
    assert hash_of({"eng": "a", "lug": "b"}) != hash_of({"eng": "a", "lug": "c"})


def test_the_hash_is_that_of_the_corpus_as_json_however_many_chunks_it_takes(write_jsonl):
    corpus = load_corpus(write_jsonl({"qab": f'ŋ "{n}"', "qaa": f"b {n}"} for n in range(6000)))
    whole = "".join(json.dumps([split, corpus[split].to_dict()], sort_keys=True) for split in ("dev", "train"))
    assert corpus_hash(corpus) == hashlib.sha256(whole.encode()).hexdigest()


def test_salts_first_release_overlaps_todays_dev_and_test(salt_folder):
    if not (old := salt_folder.parent / "formats" / "sunbird-ug-lang-v1.0.first200.jsonl").is_file():
        pytest.skip("there is no folder `formats` beside SALT")
    salt, rows = load_corpus(salt_folder), [row for split in load_corpus(old).values() for row in split]
    held_out = {*salt["dev"]["eng"], *salt["test"]["eng"]}
    leaked = [row for row in rows if row["eng"] in held_out]
    corpus, dropped = drop_overlap(DatasetDict({**salt, "train": Dataset.from_list(rows)}))
    assert len(dropped) == len(rows) - len(corpus["train"]) >= len(leaked) >= 9
    assert held_out.isdisjoint(corpus["train"]["eng"])
