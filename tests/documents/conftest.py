"""The documents' sentences are model-written."""

import re
import shutil
import subprocess

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.figure import Figure

from salt_transformer.documents.document import Wanted
from salt_transformer.documents.kinds import open_document
from salt_transformer.model.flow import Translation


@pytest.fixture
def rewrite():
    """Put a file through a translator that changes only the words outside marks: by default, to capitals."""

    def run(path, change=str.upper, **wanted):
        document = open_document(path, Wanted("lug", **wanted))
        pieces = (re.split(r"(<[^<>]*>|\$?\{[^{}]*\}|\][(\[][^)\]]*|`[^`]*`|%\w)", text) for text in document.segments)
        texts = ("".join(part if at % 2 else change(part) for at, part in enumerate(parts)) for parts in pieces)
        (output := path.with_stem("out")).write_bytes(document.translated([Translation(t, "eng", 0.5) for t in texts]))
        run.segments = document.segments
        return output

    return run


@pytest.fixture
def by_libreoffice(tmp_path):
    def convert(path, suffix):
        if not shutil.which("soffice"):
            pytest.skip("install LibreOffice to test the files that it writes")
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        options = ["--headless", "--convert-to", suffix, "--outdir", tmp_path / "office", path]
        subprocess.run(["soffice", profile, *options], check=True, capture_output=True, timeout=200)
        return tmp_path / "office" / f"{path.stem}.{suffix}"

    return convert


@pytest.fixture
def leaflet(tmp_path):
    document, names = docx.Document(), nsdecls("w", "r")
    document.sections[0].header.paragraphs[0].text = "The health centre"
    footer = document.sections[0].footer.paragraphs[0]
    footer.add_run("This is page ")
    for item in ('fldChar w:fldCharType="begin"/', "instrText>PAGE</w:instrText", 'fldChar w:fldCharType="end"/'):
        footer._p.append(parse_xml(f"<w:r {names}><w:{item}></w:r>"))
    document.add_heading("Clean Water For Children", 1)
    paragraph = document.add_paragraph("The ")
    paragraph.add_run("child").bold = True
    paragraph.add_run("ren").bold = True
    paragraph.add_run(" are going to school. They need clean ")
    link = document.part.relate_to("https://example.org/water", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True)
    underlined = '<w:r><w:rPr><w:u w:val="single"/></w:rPr><w:t>water</w:t></w:r>'
    paragraph._p.append(parse_xml(f'<w:hyperlink {names} r:id="{link}">{underlined}</w:hyperlink>'))
    paragraph.add_run(".")
    for item in ("Give the child 5 ml every day.", "Do not drink water from the river."):
        document.add_paragraph(item, "List Bullet")
    table = document.add_table(1, 2, "Table Grid")
    table.cell(0, 0).text, table.cell(0, 1).text = "The farmers grow beans.", "25,000"
    Figure((1, 0.3), facecolor="teal").savefig(tmp_path / "picture.png")
    paragraph = document.add_paragraph("This is our school. ")
    paragraph.add_run().add_picture(str(tmp_path / "picture.png"))
    box = "<w:txbxContent><w:p><w:r><w:t>We need teachers.</w:t></w:r></w:p></w:txbxContent>"
    shape = f'<v:rect xmlns:v="urn:schemas-microsoft-com:vml" style="width:150pt;height:30pt"><v:textbox>{box}'
    paragraph._p.append(parse_xml(f"<w:r {names}><w:pict>{shape}</v:textbox></v:rect></w:pict></w:r>"))
    document.save(tmp_path / "leaflet.docx")
    return tmp_path / "leaflet.docx"
