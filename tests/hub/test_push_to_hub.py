import json

import pytest
from huggingface_hub import ModelCard


@pytest.fixture
def train(write_jsonl, reversed_rows, write_recipe):
    return ["train", "--data", str(write_jsonl(reversed_rows(60))), "--recipe", str(write_recipe())]


def test_a_failed_upload_keeps_the_model_and_the_same_command_retries(hub, python, train, tmp_path):
    command = ("-m", "salt_transformer", *train, "--output", "run", "--push-to-hub", "mine")
    hub.refuses_commits = True
    message = python(*command, status=2).stderr
    assert "The storage is full" in message and "same command" in message and "Traceback" not in message
    weights = (tmp_path / "run" / "model.safetensors").read_bytes()
    (tmp_path / "run" / "notes.py").write_text("private = True")

    hub.refuses_commits = False
    card = tmp_path / "run" / "README.md"
    card.write_bytes(card.read_bytes().replace(b'"run"', b'"an earlier name"'))
    assert "Training" not in python(*command).stderr
    files = hub.files["me/mine"]
    assert hub.private == {"me/mine": True} and files["model.safetensors"] == weights
    assert set(files) == {path.name for path in (tmp_path / "run").iterdir()} - {"notes.py", "private"}
    assert {"generation_config.json", "tokenizer.json", "modeling_salt.py"} <= set(files)
    example = ModelCard(files["README.md"].decode()).text.split("```python")[1].split("```")[0]
    assert '"me/mine"' in example and "translation_text" in python("-c", example).stdout


def test_a_public_model_passes_on_the_terms_of_its_base_on_the_hub(hub, python, train, command, tmp_path):
    assert command(*train, "--output", tmp_path / "base")[0] == 0
    hub.files["them/base"] = {path.name: path.read_bytes() for path in (tmp_path / "base").glob("*.*")}
    hub.files["them/base"]["README.md"] = b"---\nlicense: cc-by-4.0\n---\n## Credits\n\nThe parish archive.\n"
    hub.private["them/base"] = False

    options = ("--init", "them/base", "--output", "run", "--push-to-hub", "me/mine", "--public")
    python("-m", "salt_transformer", *train, *options)
    card = ModelCard(hub.files["me/mine"]["README.md"].decode())
    assert not hub.private["me/mine"]
    assert (card.data.license, card.data.base_model) == ("cc-by-4.0", "them/base") and "parish archive" in card.text


def test_any_names_of_data_can_be_uploaded(hub, python, train, tmp_path):
    (tmp_path / "my words.csv").write_text("qaa,qab\nba,de\nfi,go\n")
    command = ("-m", "salt_transformer", *train, "--data", "my words.csv", "--output", "run", "--push-to-hub", "mine")
    python(*command)
    assert "my words.csv" in ModelCard(hub.files["me/mine"]["README.md"].decode()).data.eval_results[0].dataset_name

    card = tmp_path / "run" / "README.md"  # as a run of format 1 has it
    card.write_bytes(card.read_bytes().replace(b"corpus.jsonl-my-words.csv", b"corpus.jsonl, my words.csv") + b"Mine.")
    python(*command)
    assert b"Mine." in hub.files["me/mine"]["README.md"]


REFUSALS = """
import json, os, sys
from salt_transformer import train

token = os.environ["HF_TOKEN"]
for repository, login, public in json.loads(sys.argv[2]):
    os.environ["HF_TOKEN"] = token if login is None else login
    try:
        train(sys.argv[1], "run", minutes=0.01, push_to_hub=repository, public=public)
    except ValueError as error:
        print(json.dumps(str(error)))
"""


def test_the_login_and_the_repository_are_checked_before_training(hub, python, train, tmp_path):
    hub.private |= {"me/open": False, "me/closed": True, "them/theirs": False}
    hub.files |= {name: {} for name in hub.private}
    cases = {
        ("me/new", "", False): "needs a login",
        ("me/new", "expired", False): "401",
        ("them/new", None, False): "Can't push to them/new",
        ("them/theirs", None, True): "403",
        ("not a/valid/name", None, False): "owner/name",
        ("me/open", None, False): "public already",
        ("me/closed", None, True): "private already",
        ("", None, False): "is empty",
        (None, None, True): "--public is for an upload",
    }
    messages = python("-c", REFUSALS, train[2], json.dumps(list(cases))).stdout.splitlines()
    for cause, message in zip(cases.values(), messages, strict=True):
        assert cause in message
    assert not (tmp_path / "run").exists() and not any(hub.files.values())
