import io

import openpyxl
import pytest

from scenetext_core.workspace.photos import Photo
from scenetext_core.workspace.readings import PhotoReading, ReadLine, ReadWord, hits, spreadsheet


def box(left, right):
    return [(left, 5), (right, 5), (right, 25), (left, 25)]


def reading(*texts):
    """Each character is one pixel wide."""

    def words(text):
        return [
            ReadWord(text=it, polygon=box(text.index(it), text.index(it) + len(it))) for it in text.split()
        ]

    lines = [ReadLine(text=it, polygon=box(0, len(it)), confidence=0.5, words=words(it)) for it in texts]
    return PhotoReading(method="", lines=lines)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("BREAD", [("bread", [6])]),
        ("freshbr", [("Fresh br", [0, 6])]),
        ("CAFE\u0301", [("café", [12])]),
        ("ร้าน กาแฟ", [("ร้านกาแฟ", [0])]),
        ("1+1", [("1+1", [0])]),
        (".*", []),
        (" ", []),
    ],
)
def test_a_search_ignores_case_and_spaces_and_marks_the_words_that_it_touches(query, expected):
    found = hits(reading("Fresh bread café", "ร้านกาแฟสด", "=1+1"), query)
    assert [(it.line.text[it.start : it.end], [p[0][0] for p in it.polygons]) for it in found] == expected


def test_in_the_spreadsheet_text_stays_text():
    texts = ["=1+1", "007", "12.50", "1/2", "TRUE", "@x", "ร้านกาแฟ", "{=A1}", "<r>&</r>", "www.example.test"]
    photos = [Photo(id=f"{n:016}", name=f"=a{n}.jpg", original="0" * 64, width=9, height=9) for n in range(4)]
    read = [reading(*texts), reading(), PhotoReading(method="", problem="It is damaged.")]
    content = spreadsheet(photos, {photo.id: it for photo, it in zip(photos, read, strict=False)})
    lines, accounts = openpyxl.load_workbook(io.BytesIO(content))
    heading, *rows = lines.values
    assert heading == ("file", "text", "confidence", "left", "top", "right", "bottom")
    assert rows == [("=a0.jpg", text, 0.5, 0, 5, len(text), 25) for text in texts]
    assert {(cell.data_type, cell.number_format) for row in lines["A2:B11"] for cell in row} == {("s", "@")}
    notes = [(10, None), (0, "No text was read."), (0, "It is damaged."), (0, "Not read yet.")]
    assert [row[1:] for row in accounts.values][1:] == notes
