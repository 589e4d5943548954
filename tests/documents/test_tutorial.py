"""docs/tutorial.md, with a person's part played here."""

import re
import shlex
from pathlib import Path

import docx
import openpyxl

from salt_transformer import load_corpus

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
CORRECTION = "Tonywa mazzi ga mu mugga."


def test_a_leaflet_goes_through_review_to_a_corrected_document_and_a_model(leaflet, command, monkeypatch):
    monkeypatch.chdir(leaflet.parent)
    Path("terms.csv").write_text(re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1], encoding="utf-8")
    first, *rest = (
        shlex.split(line.replace("minutes 5", "minutes 0.01"))
        for line in re.findall("(?m)^salt-transformer (.*)", PAGE)
    )
    assert command(*first)[0] == 0

    book = openpyxl.load_workbook("review.xlsx")
    rows = {row[0].value: row for row in book.active.iter_rows(min_row=2)}
    confidences = [row[4].value for row in rows.values()]
    assert confidences == sorted(confidences) and all(row[3].value for row in rows.values())
    assert "dose" in rows["Give the child 5 ml every day."][5].value
    rows["Do not drink water from the river."][1].value = CORRECTION
    rows["The children are going to school."][2].value = rows["We need teachers."][2].value = "x"
    book.save("review.xlsx")
    assert sum(load_corpus("review.xlsx").num_rows.values()) == 3

    assert [command(*line)[0] for line in rest] == [0] * 3
    paragraphs = docx.Document("leaflet.lug.docx").paragraphs
    assert CORRECTION in [paragraph.text for paragraph in paragraphs]
    assert [run.text for run in paragraphs[1].runs if run.bold] == ["Abaana"]
