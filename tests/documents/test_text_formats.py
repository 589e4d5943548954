"""Subtitles, HTML, Markdown and PO, each read back by its own library."""

import re
import shutil
import subprocess

import lxml.html
import polib
import pysubs2
import pytest
from markdown_it import MarkdownIt

SRT = """1
00:00:01,000 --> 00:00:03,000
<i>The children are</i>

2
00:00:03,100 --> 00:00:05,000
<i>going to school.</i>

3
00:00:06,000 --> 00:00:08,000
- Rain fell.
- We stayed in.
"""
VTT = "WEBVTT\n\nNOTE keep this\n\n" + SRT.replace(",", ".").replace("03.000", "03.000 align:start")
HTML = """<!DOCTYPE html>
<html lang="en"><head><title>Clean water</title><style>p > b { color: red }</style></head>
<body><!-- a note --><p class=x>The <b>children</b> are
  going to <a href="/s?a=1&amp;b=2" title='Our school'>school</a>.<br>Rain &lt;fell&gt;.
<ul><li>We run <code>ls -l</code> here.<li translate="no">Keep <i>this</i></ul>
<img src="a.png" alt="The farmers"><script>if (a < b) say("Hello")</script></body></html>
"""
MARKDOWN = """---
title: keep
---
# Clean water

The **children** are
going to [school](https://example.org/s).

> - Rain fell.
> - Read the [report].

```sh
keep this
```

| Name | We need water |
|---|---|
| `keep` | The farmers grow beans |

<p>We stayed in.</p>

[report]: https://example.org/r
"""
PO = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#: a.c:1
#, c-format
msgid "%s sold %d cows.\n"
msgstr ""

msgid "Rain fell."
msgstr "Mine stays"

#, c-format
msgid "We have %d cow."
msgid_plural "We have %d cows."
msgstr[0] ""
msgstr[1] ""
"""
FILES = {"a.srt": SRT, "a.vtt": VTT, "a.html": HTML, "a.md": MARKDOWN, "a.po": PO}


@pytest.fixture
def saved(tmp_path):
    def save(name, windows=False):
        text = "\ufeff" + FILES[name].replace("\n", "\r\n") if windows else FILES[name]
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def translated(saved, translator):
    def translate(name):
        translator.translate_file(path := saved(name), output := path.with_stem("luganda"), "lug")
        return output

    return translate


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_windows_saves_it_gives_the_same(saved, rewrite, name):
    clean = rewrite(saved(name)).read_text("utf-8")
    assert rewrite(saved(name, windows=True)).read_text("utf-8-sig") == clean != FILES[name]


@pytest.mark.parametrize("name", ["a.srt", "a.vtt", "a.html", "a.md"])
@pytest.mark.parametrize("windows", [False, True])
def test_a_translator_that_changes_nothing_changes_nothing(saved, rewrite, name, windows):
    path = saved(name, windows)
    assert rewrite(path, str).read_bytes() == path.read_bytes().replace(b'lang="en"', b'lang="lg"')


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_a_sentence_over_two_cues_is_translated_whole(saved, translated, translator, name):
    output = translated(name)
    before, after = (pysubs2.load(path) for path in (saved(name), output))
    assert [(cue.start, cue.end) for cue in after] == [(cue.start, cue.end) for cue in before]
    [whole] = translator.translate("The children are going to school.", "lug")
    assert f"{after[0].plaintext.splitlines()[0]} {after[1].plaintext.splitlines()[0]}" == whole.text
    text = output.read_text("utf-8")
    assert len(re.findall("(?m)^<i>[^<]+</i>$", text)) == len(re.findall("(?m)^- ", text)) == 2
    assert name == "a.srt" or ("NOTE keep this" in text and "align:start" in text)


def shape(page):
    root = lxml.html.document_fromstring(page)
    return sorted((str(node.tag), node.get("href") or "", node.get("class") or "") for node in root.iter())


def test_html_keeps_its_markup_and_its_code(translated):
    page = translated("a.html").read_text("utf-8")
    root = lxml.html.document_fromstring(page)
    assert shape(page) == shape(HTML) and root.findtext(".//b") == "Abaana" and "somero" in root.findtext(".//a")
    assert "limi" in root.find(".//img").get("alt") and "somero" in root.find(".//a").get("title").lower()
    for kept in ("p > b { color: red }", "<code>ls -l</code>", "Keep <i>this</i>", 'if (a < b) say("Hello")'):
        assert kept in page


def test_a_translation_never_becomes_markup(saved, rewrite):
    page = rewrite(saved("a.html"), lambda text: text and '"><script>').read_text("utf-8")
    assert shape(page) == shape(HTML)


def test_markdown_keeps_its_structure_and_its_code(translated):
    text, render = translated("a.md").read_text("utf-8"), MarkdownIt().enable("table").render
    assert shape(render(text)) == shape(render(MARKDOWN))
    assert "**Abaana**" in text and text.count("keep") == 3
    assert not re.search("water|Rain|farmers|stayed", text)


def test_po_gains_fuzzy_entries_that_msgfmt_accepts(translated, tmp_path):
    first, kept, plural = polib.pofile(output := translated("a.po"))
    assert first.fuzzy and plural.fuzzy and not kept.fuzzy and kept.msgstr == "Mine stays"
    assert re.search(r"%s.*ente.*\n$", first.msgstr) and all("%d" in text for text in plural.msgstr_plural.values())
    if not shutil.which("msgfmt"):
        pytest.skip("install gettext to check the file")
    subprocess.run(["msgfmt", "--check", "--use-fuzzy", "-o", tmp_path / "out.mo", output], check=True)
