"""Label files of one row a label: ICDAR's boxes, quadrilaterals and characters, polygons, MSRA-TD500."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.labels import (
    IGNORED_TEXT,
    MAX_LABELS,
    BadRow,
    Character,
    Label,
    outline_fault,
    upright_box,
)
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array

MAX_FILE_BYTES = 4 * 2**20
ROW_FORMATS = {
    "boxes": "upright boxes (ICDAR 2013)",
    "quadrilaterals": "quadrilaterals (ICDAR 2015, MLT)",
    "polygons": "polygons",
    "td500": "turned boxes (MSRA-TD500)",
}

_NUMBER = re.compile(r'\s*"?([-+]?[0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]+)?)"?\s*')
_HEADING = re.compile(r'\s*"?(?:sep=|(?:x[_ ]?(?:[01]|min)?|left|index)"?\s*[,;\t ])', re.IGNORECASE)
_SCRIPTS = "Latin|Arabic|Chinese|Japanese|Korean|Bangla|Hindi|Devanagari|Thai|Symbols|Mixed|None|null"
_SCRIPT_COLUMN = re.compile(rf"\s*(?:{_SCRIPTS})\s*[,;\t]")
_TOTAL_TEXT = re.compile(r"x: \[\[([\d\s-]*)\]\], y: \[\[([\d\s-]*)\]\],.*transcriptions: \[u?.(.*).\]")
# No text is this many numbers with commas between them.
_NUMBERS_SURELY_A_POLYGON = 14


@dataclass(frozen=True, slots=True)
class Row:
    """A row cut into fields, the first of which are `numbers`."""

    line: int
    fields: list[str]
    separator: str
    numbers: list[float]
    follows_gap: bool

    def text_from(self, field: int) -> str:
        return self.separator.join(self.fields[field:]).strip()

    @property
    def words(self) -> str:
        return self.text_from(len(self.numbers)).strip(",;\t ")

    @property
    def is_quoted_box(self) -> bool:
        return len(self.numbers) == 4 and self.words.startswith('"')


def read_rows(file: DataFile) -> list[Row]:
    numbered: list[tuple[int, str]] = []
    for number, line in enumerate(io.StringIO(file.text(MAX_FILE_BYTES), newline=None), 1):
        if line.strip(",;\t\n \x1a\ufeff") and (numbered or not _HEADING.match(line)):
            numbered.append((number, line.strip()))
        if len(numbered) > MAX_LABELS:
            raise InputError(f"{file.name} has more rows than the limit of {MAX_LABELS:,}.")
    # A comma that ends every row is a spreadsheet's, not the text's.
    padding = ",;" if len(numbered) > 1 and all(line.endswith((",", ";")) for _, line in numbered) else ""
    filled = {number for number, _ in numbered}
    return [_cut(number, line.rstrip(padding), number - 1 not in filled) for number, line in numbered]


def evident_format(file: DataFile, rows: list[Row]) -> str | None:
    """The format of a file that can be told without looking at the rest of its set."""
    if file.path.suffix.lower() == ".gt" or (rows and all(map(_is_td500, rows))):
        return "td500"
    if any(len(row.numbers) == 9 and row.separator == " " and row.words.startswith('"') for row in rows):
        return "characters"
    return "boxes" if rows and all(row.is_quoted_box for row in rows) else None


def common_format(rows: Iterable[Row]) -> str:
    """The format of a set's other files. A row of numbers alone may be a quadrilateral with numeric text."""
    votes: Counter[str] = Counter()
    for row in rows:
        count = _coordinate_count(row)
        if count >= (10 if row.words else _NUMBERS_SURELY_A_POLYGON):
            return "polygons"
        if count >= 4 and not row.is_quoted_box and row.words != IGNORED_TEXT:
            votes["quadrilaterals" if count >= 8 else "boxes"] += 1
    return "boxes" if votes["boxes"] > votes["quadrilaterals"] else "quadrilaterals"


def labels_from(file: DataFile, rows: list[Row], format_name: str) -> tuple[Label, ...]:
    """Raises `BadRow` at the first row that is not in the format."""
    has_scripts = all(_SCRIPT_COLUMN.match(row.text_from(8)) for row in rows if len(row.numbers) >= 8)
    labels = []
    for row in rows:
        try:
            label = _turned_box(row) if format_name == "td500" else _outlined(row, format_name, has_scripts)
            if fault := outline_fault(label.polygon):
                raise ValueError(fault)
            labels.append(label)
        except ValueError as error:
            if not row.words.endswith(IGNORED_TEXT):
                raise BadRow(file.name, row.line, str(error)) from None
    return tuple(labels)


def characters_from(file: DataFile, rows: list[Row]) -> tuple[Character, ...]:
    """Rows of `R G B cx cy left top right bottom "c"`, with a blank row between words."""
    characters, word = [], -1
    for row in rows:
        ignored = row.fields[0].startswith("#")
        row = _cut(row.line, row.text_from(0).lstrip("#"), row.follows_gap)
        if len(row.numbers) < 9 or outline_fault(box := upright_box(*row.numbers[5:9])):
            raise BadRow(file.name, row.line, "a character needs a color, a center and a box: 9 numbers")
        word += row.follows_gap
        color = tuple(int(np.clip(value, 0, 255)) for value in row.numbers[:3])
        characters.append(Character(box, _unquoted(row.text_from(9)), word, color, ignored))
    return tuple(characters)


def _cut(line: int, text: str, follows_gap: bool) -> Row:
    """Split at whichever separator gives the longest run of numbers."""
    if original := _TOTAL_TEXT.fullmatch(text):
        xs, ys, words = original.groups()
        points = [value for point in zip(xs.split(), ys.split(), strict=False) for value in point]
        text = ",".join([*points, IGNORED_TEXT if words == "#" else words])
    best = Row(line, [text], " ", [], follows_gap)
    for separator in ",;\t ":
        fields = text.split(None if separator == " " else separator)
        numbers = []
        for field in fields:
            is_quoted_text = field.lstrip().startswith('"') and not text.startswith('"')
            if is_quoted_text or not (number := _NUMBER.fullmatch(field)):
                break
            numbers.append(float(number[1].replace(",", ".")))
        if len(numbers) > len(best.numbers):
            best = Row(line, fields, separator, numbers, follows_gap)
        if len(numbers) >= 4:
            break
    return best


def _is_td500(row: Row) -> bool:
    numbers = row.numbers
    return len(numbers) == len(row.fields) == 7 and numbers[1] in (0, 1) and abs(numbers[6]) < 7


def _coordinate_count(row: Row) -> int:
    """The leading numbers that pair up. `000` is no coordinate, but the tail of a text such as `100,000`."""
    count = len(row.numbers)
    padded = (i for i in range(count) if re.match(r"\s*0[0-9]", row.fields[i]))
    if (first := next(padded, count)) >= 8:
        count = first
    return count - count % 2


def _outlined(row: Row, format_name: str, has_scripts: bool) -> Label:
    is_box = format_name == "boxes" or row.is_quoted_box
    count = 4 if is_box else 8 if format_name == "quadrilaterals" else max(6, _coordinate_count(row))
    if len(row.numbers) < count:
        rest = row.fields[len(row.numbers) :]
        then = f"then “{rest[0].strip()[:30]}”" if rest else "no more"
        raise ValueError(f"{count} coordinates are needed, but it has {len(row.numbers)} and {then}")
    points = _box(*row.numbers[:4]) if is_box else np.reshape(row.numbers[:count], (-1, 2))
    text = row.text_from(count)
    if has_scripts and count == 8:
        text = _SCRIPT_COLUMN.sub("", text, count=1).strip()
    text = _unquoted(text)
    ignored = text.rstrip(",;\t ") == IGNORED_TEXT
    return Label(points, "" if ignored else text, ignored)


def _box(left: float, top: float, right: float, bottom: float) -> Array:
    if right < left or bottom < top:
        raise ValueError("the box ends before it starts, so its numbers are not left, top, right, bottom")
    return upright_box(left, top, right, bottom)


def _turned_box(row: Row) -> Label:
    if len(row.numbers) < 7 or not np.isfinite(row.numbers[:7]).all():
        raise ValueError("7 numbers are needed: index, difficult, x, y, width, height and angle")
    _, difficult, left, top, width, height, angle = row.numbers[:7]
    half = np.array([width, height]) / 2
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    with np.errstate(all="ignore"):
        return Label(upright_box(*-half, *half) @ rotation + half + (left, top), "", difficult == 1)


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1].replace('\\"', '"').replace('""', '"')
    return unicodedata.normalize("NFC", text)
