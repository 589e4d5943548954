"""The examples in the README and the manual run, on a tiny corpus and with a tiny budget."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def hurried(example):
    return re.sub(r"(minutes[ =])\d+", r"\g<1>0.01", example)


@pytest.fixture
def workspace(tmp_path, monkeypatch, write_jsonl, reversed_rows):
    rows = [{"eng": row["qaa"], "lug": row["qab"]} for row in reversed_rows(40)]
    write_jsonl(rows, "mine.jsonl")
    write_jsonl(rows, "copy/train.jsonl")
    (tmp_path / "mine.csv").write_text("English,Luganda\n" + "".join(f"{row['eng']},{row['lug']}\n" for row in rows))
    (tmp_path / "letter.txt").write_text("Dear friend,\n\nRain fell.\n")
    monkeypatch.setenv("SALT_DATA_DIR", str(tmp_path / "copy"))
    monkeypatch.chdir(tmp_path)


def test_the_readmes_commands_run(workspace, command, monkeypatch):
    lines = re.findall(r"salt-transformer (.*)", "".join(blocks("README.md", "sh")))
    assert {line.split()[0] for line in lines} == {"translate", "train", "evaluate", "attention", "demo"}
    monkeypatch.setattr("gradio.Blocks.block_thread", lambda page: page.close())  # in place of waiting for Ctrl-C
    for line in lines:
        assert command(*shlex.split(hurried(line), comments=True))[0] == 0, line


def test_the_readme_shows_real_output(command):
    examples = re.findall(r"\$ salt-transformer (.*)\n([^$]*)", "".join(blocks("README.md", "console")))
    assert examples
    for line, shown in examples:
        assert command(*shlex.split(line))[1] == shown


@pytest.mark.parametrize("page", ["README.md", "model_card.md", "docs/python.md"])
def test_python_examples_run(workspace, page):
    names = {}
    exec(hurried("\n".join(blocks(page, "python"))), names)
    assert names["translate"].task == "translation"


def test_the_pretraining_example_runs(workspace):
    names = {}
    exec(hurried("\n".join(blocks("docs/pretraining.md", "python"))), names)
    assert names["guesses"][0]["sequence"].endswith("is your name?")


def test_the_other_heads_and_the_space_examples_run():
    names = {"__name__": "app"}
    exec("\n".join(blocks("docs/other-heads.md", "python") + blocks("docs/seeing.md", "python")), names)
    assert names["classifier"].classifier.out_features == 6
    assert names["demo"].analytics_enabled is False


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_to_a_file_a_heading_or_a_definition(page):
    prose = re.sub(r"`\[[^`]*\)`", "", page.read_text(encoding="utf-8"))  # without examples of links
    for text, file, anchor in re.findall(r"\[([^]]+)\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        assert (target := page.parent / file if file else page).exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        if "/src/" in file:
            assert re.search(rf"(def|class) {text.strip('`')}\b", target.read_text(encoding="utf-8"))


def test_ci_runs_the_readmes_test_command():
    [line] = [line for line in "".join(blocks("README.md", "sh")).splitlines() if line.endswith("pytest")]
    assert line in (ROOT / ".ci" / "run").read_text()
