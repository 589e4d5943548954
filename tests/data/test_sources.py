import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import datasets
import pytest

from salt_transformer import load_corpus
from salt_transformer.data import salt
from salt_transformer.model.errors import UsageError

SPLITS = ("train", "dev", "test")
EXPECTED = {split: [{"eng": split, "lug": "x"}] for split in SPLITS}


def as_lists(corpus):
    return {split: rows.to_list() for split, rows in corpus.items()}


@pytest.fixture
def folder(write_jsonl):
    paths = [write_jsonl([{"text": EXPECTED[split][0]}], f"copy/salt-{split}-v1.2.jsonl") for split in SPLITS]
    return paths[0].parent


def test_a_folder_of_splits(folder):
    assert as_lists(load_corpus(folder)) == EXPECTED


def test_the_setting_points_salt_at_a_local_copy(folder, monkeypatch):
    monkeypatch.setenv("SALT_DATA_DIR", str(folder))
    assert as_lists(load_corpus("salt")) == EXPECTED


def test_salt_is_downloaded_once(folder, tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.delenv("SALT_DATA_DIR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(salt, "URL", f"http://127.0.0.1:{server.server_port}/salt-{{split}}-v1.2.jsonl")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "cache")
    try:
        assert as_lists(load_corpus("salt")) == EXPECTED
    finally:
        server.shutdown()
        server.server_close()
    assert as_lists(load_corpus("salt")) == EXPECTED

    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "empty")
    with pytest.raises(UsageError, match="Could not download.*SALT_DATA_DIR"):
        load_corpus("salt")


@pytest.mark.parametrize(
    ("source", "asked"), [("Sunbird/salt", ("Sunbird/salt", "text-all")), ("owner/name:v2", ("owner/name", "v2"))]
)
def test_a_hub_data_set(monkeypatch, source, asked):
    def rows(text):
        return datasets.Dataset.from_list([{"id": 1, "eng_source_text": text, "lug_text": "x"}])

    hub = {asked: datasets.DatasetDict(train=rows("train"), validation=rows("dev"), test=rows("test"))}
    monkeypatch.setattr(datasets, "load_dataset", lambda *names: hub[names])
    assert as_lists(load_corpus(source)) == EXPECTED


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent", "no file or folder"),
        ("data/absent.jsonl", "no file or folder"),
        ("no/such", "Hub data set"),
        (".", "no train"),
    ],
)
def test_a_missing_source_is_named(source, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=message):
        load_corpus(source)


def test_the_real_salt(salt_folder):
    corpus = load_corpus("salt")
    assert set(corpus["train"].column_names) == {"eng", "lug", "ach", "teo", "lgg", "nyn"}
    for split in SPLITS:
        [path] = salt_folder.glob(f"*{split}*.jsonl")
        assert len(corpus[split]) == len(path.read_bytes().splitlines())
