import zipfile

import docx
import pytest
from lxml import etree

from salt_transformer.model.errors import UsageError

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
WITH_A_FOOTNOTE = """<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0" office:mimetype="application/vnd.oasis.opendocument.text">
<office:body><office:text><text:p>Boil the water<text:note text:note-class="footnote"><text:note-body>
<text:p>Ask a nurse.</text:p></text:note-body></text:note> first.</text:p>
</office:text></office:body></office:document>"""


def content(path):
    """Of each part: its bytes, or each letter and object in order, with its look and all that holds it."""
    found = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if b"<w:t" not in (data := archive.read(name)) or "styles" in name:
                found[name] = data
                continue
            found[name] = []
            for item in etree.fromstring(data).iterfind(f".//{W}r/*"):
                look = [(part.tag, *part.attrib.values()) for part in item.getparent().iterfind(f"{W}rPr/*")]
                holders = [
                    (holder.tag, *holder.attrib.values()) for holder in item.iterancestors() if holder.tag != W + "r"
                ]
                letters = (
                    (item.text or "").replace(" ", "") if item.tag == W + "t" else [item.tag] * (item.tag != W + "rPr")
                )
                found[name] += [(letter, look, holders) for letter in letters]
    return found


def in_capitals(parts):
    return {
        name: part if isinstance(part, bytes) else [(x.upper() if len(x) == 1 else x, *rest) for x, *rest in part]
        for name, part in parts.items()
    }


@pytest.mark.parametrize("writer", ["python-docx", "LibreOffice"])
def test_only_the_words_change(leaflet, rewrite, by_libreoffice, writer):
    path = leaflet if writer == "python-docx" else by_libreoffice(leaflet, "docx")
    assert content(rewrite(path, str)) == content(path)
    assert content(rewrite(path)) == in_capitals(content(path)) != content(path)


def test_footnotes_are_translated_and_keep_their_place(rewrite, by_libreoffice, tmp_path):
    (tmp_path / "notes.fodt").write_text(WITH_A_FOOTNOTE)
    path = by_libreoffice(tmp_path / "notes.fodt", "docx")
    assert content(rewrite(path)) == in_capitals(content(path))
    assert any("Ask a nurse." in segment for segment in rewrite.segments)


def test_bold_and_links_move_to_their_translations(leaflet, translator, tmp_path):
    translator.translate_file(leaflet, tmp_path / "out.docx", "lug")
    paragraph = docx.Document(tmp_path / "out.docx").paragraphs[1]
    assert paragraph.text == translator.translate(docx.Document(leaflet).paragraphs[1].text, "lug")[0].text
    assert [run.text for run in paragraph.runs if run.bold] == ["Abaana"]
    assert [(link.text, link.url) for link in paragraph.hyperlinks] == [("amazzi", "https://example.org/water")]


def test_typed_tags_stay_text(translator, tmp_path):
    document, text = docx.Document(), "The children <salt-inline-0> go to <w:b/> school & eat."
    document.add_paragraph(text)
    document.save(tmp_path / "in.docx")
    translator.translate_file(tmp_path / "in.docx", tmp_path / "out.docx", "lug")
    written = docx.Document(tmp_path / "out.docx").paragraphs[0].text
    assert written != text and all(part in written for part in ("salt-inline-", "<w:b/>", "&"))


def test_a_file_that_unpacks_past_the_limit_leaves_nothing(leaflet, translator, tmp_path, monkeypatch):
    monkeypatch.setattr("salt_transformer.data.formats.package.LARGEST_UNPACKED", 1000)
    with pytest.raises(UsageError, match="unpacks to over"):
        translator.translate_file(leaflet, tmp_path / "out.docx", "lug")
    assert not (tmp_path / "out.docx").exists()
