"""Label files of one row a label: ICDAR's boxes, quadrilaterals and characters, polygons, MSRA-TD500."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, islice

import numpy as np

from scenetext_core.datasets import headings
from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.labels import (
    IGNORED_TEXT,
    MAX_LABELS,
    MAX_POINTS,
    BadRow,
    Character,
    Label,
    box_at,
    outline,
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

_SEPARATORS = ",;\t "
_NUMBER = r"[-+]?[0-9]++(?:[{point}][0-9]*+)?(?:[eE][-+]?[0-9]++)?"
_LEADING_NUMBERS = {
    mark: re.compile(rf"(?: *+{_NUMBER.format(point=point)}{end}){{0,{2 * MAX_POINTS + 9}}}+")
    for mark, point, end in (
        (",", ".", " *+(?:,|$)"),
        (";", ".,", " *+(?:;|$)"),
        ("\t", ".,", " *+(?:\t|$)"),
        (" ", ".,", r"(?:\s++|$)"),
    )
}
_QUOTED_NUMBERS = re.compile(r'(?:"[-+\d.]+"(?:[,;\t]|$))*')
_SCRIPTS = "Latin|Arabic|Chinese|Japanese|Korean|Bangla|Hindi|Devanagari|Thai|Symbols|Mixed|None|null"
SCRIPT_COLUMN = re.compile(rf"\s*(?:{_SCRIPTS})\s*[,;\t]")
_TOTAL_TEXT = re.compile(
    r"x: *\[\[([\d\s.,-]*)\]\], *y: *\[\[([\d\s.,-]*)\]\],.*?transcriptions: *\[ *(?:u?['\"](.*)['\"])? *\]"
)
_GROUPED_NUMBER = re.compile(r"\d{1,3}(?:(?:,\d{3})+|,\d\d)(?![\d.])[^,]*")
_TITLE_ROWS = 5
# No text is this many numbers with commas between them.
_NUMBERS_SURELY_A_POLYGON = 14


@dataclass(frozen=True, slots=True)
class Row:
    """A row's leading `numbers`, and the `words` after them. `text` is the whole row.

    Where the file says which numbers are coordinates, `stated` is their format and `words` the exact text.
    """

    line: int
    numbers: list[float]
    words: str
    text: str = ""
    separator: str = " "
    stated: str = ""

    def text_from(self, field: int) -> str:
        fields = self.text.split(None if self.separator == " " else self.separator, field)
        return fields[field].strip() if field < len(fields) else ""

    @property
    def is_quoted_box(self) -> bool:
        return len(self.numbers) == 4 and self.words.startswith('"')


@dataclass(frozen=True)
class Layout:
    """How to read a file's rows, as judged from its whole set."""

    format: str = ""
    has_text: bool = True
    confidence: str = ""  # in predictions, "before text" or "after text"


def filled_lines(file: DataFile) -> dict[int, str]:
    """By their numbers, with each of Total-Text's wrapped records on one."""
    text = file.text(MAX_FILE_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    numbered = enumerate(text.split("\n"), 1)
    filled = ((number, line.strip()) for number, line in numbered if line and line.strip(",;\t \x1a\ufeff"))
    is_total_text = text.lstrip().startswith("x:")
    records: dict[int, list[str]] = {}
    for number, line in filled:
        if not (is_total_text and records) or line.startswith("x:"):
            record = records[number] = []
        record.append(line)
        if len(records) > MAX_LABELS:
            raise InputError(f"{file.name} has more rows than the limit of {MAX_LABELS:,}.")
    return {number: " ".join(record) for number, record in records.items()}


def rows_of(file: DataFile, lines: dict[int, str]) -> list[Row]:
    lines = {number: line for number, line in lines.items() if not line.lstrip('"').startswith("sep=")}
    try:
        for place, (number, line) in enumerate(islice(lines.items(), _TITLE_ROWS)):
            if _cut(number, line).numbers:
                break
            delimiter = max(",;\t", key=line.count) if re.search("[,;\t]", line) else " "
            heading = _cells(line[:50_000], delimiter)
            if columns := headings.outline_columns(headings.plain_names(heading)):
                below = dict(islice(lines.items(), place + 1, None))
                return list(_headed_rows(file, heading, columns, below, delimiter))
        padding = _padding(list(lines.values()))
    except csv.Error:
        raise InputError(f"{file.name} is not a table: a cell is far too long.") from None
    return [_total_text(number, line) or _cut(number, line.rstrip(padding)) for number, line in lines.items()]


def evident_format(file: DataFile, rows: list[Row]) -> str | None:
    """The format of a file that can be told without looking at the rest of its set."""
    if stated := next((row.stated for row in rows if row.stated), None):
        return stated
    if file.path.suffix.lower() == ".gt" or (rows and all(map(_is_td500, rows))):
        return "td500"
    if any(map(is_character, rows)):
        return "characters"
    return "boxes" if rows and all(row.is_quoted_box for row in rows) else None


def is_character(row: Row) -> bool:
    row = _cut(row.line, row.text.lstrip("# ")) if row.text.startswith("#") else row
    return len(row.numbers) == 9 and row.separator == " " and row.words.startswith('"')


def common_format(rows: Iterable[Row]) -> str:
    """The format of a set's other files. A row of numbers alone may be a quadrilateral with numeric text."""
    votes: Counter[str] = Counter()
    for row in rows:
        count = coordinate_count(row)
        is_triangle = len(row.numbers) == 6 and row.words.startswith('"')
        if is_triangle or count >= (10 if row.words else _NUMBERS_SURELY_A_POLYGON):
            return "polygons"
        if count >= 4 and not row.is_quoted_box and row.words != IGNORED_TEXT:
            votes["quadrilaterals" if count >= 8 else "boxes"] += 1
    return "boxes" if votes["boxes"] > votes["quadrilaterals"] else "quadrilaterals"


def reader_of(file: DataFile, rows: list[Row], layout: Layout) -> Callable[[Row], Label | Character | None]:
    """What makes one of `rows` into a mark. It raises `BadRow` for a row that is not in the format."""
    if layout.format == "characters":
        lines = {row.line for row in rows}
        words = accumulate((row.line - 1 not in lines for row in rows), initial=-1)
        return partial(_character, file, dict(zip(sorted(lines), islice(words, 1, None), strict=True)))
    has_scripts = all(SCRIPT_COLUMN.match(row.text_from(8)) for row in rows if len(row.numbers) >= 8)
    return partial(_label, file, layout, has_scripts)


def coordinate_count(row: Row, set_has_text: bool = False) -> int:
    """The leading numbers that pair up, without those of a text such as `1,500` or `100,000`."""
    count = len(row.numbers) // 2 * 2
    if row.separator != "," or row.stated:
        return count
    for start in range(max(8, count - 4), count, 2):
        # A corner is never written `000`, and lies near the others.
        if re.match(r"\d+,0\d", text := row.text_from(start)):
            return start
        if (set_has_text or row.words) and _GROUPED_NUMBER.fullmatch(text):
            points = np.reshape(row.numbers[: start + 2], (-1, 2)).clip(-1e9, 1e9)
            low, high = points[:-1].min(axis=0), points[:-1].max(axis=0)
            if np.maximum(low - points[-1], points[-1] - high).max() > np.hypot(*(high - low)) / 2:
                return start
    return count


def corners_of(row: Row, count: int) -> Array:
    """The outline in a row's first `count` numbers."""
    if len(row.numbers) < count:
        then = f"then “{row.words[:30]}”" if row.words else "no more"
        raise ValueError(f"{count} coordinates are needed, but it has {len(row.numbers)} and {then}")
    if count != 4:
        return outline(row.numbers[:count])
    left, top, right, bottom = row.numbers[:4]
    if right < left or bottom < top:
        raise ValueError("the box ends before it starts, so its numbers are not left, top, right, bottom")
    return outline(upright_box(left, top, right, bottom))


def count_in(row: Row, layout: Layout) -> int:
    """How many of a row's numbers are coordinates."""
    if row.stated or row.is_quoted_box:
        return max(len(row.numbers), 6 if row.stated == "polygons" else 4)
    fixed = {"boxes": 4, "quadrilaterals": 8}.get(layout.format)
    return fixed or max(6, coordinate_count(row, layout.has_text))


def unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = re.sub(r'\\"|""', '"', text[1:-1])
    return unicodedata.normalize("NFC", text)


def unescaped(text: str) -> str:
    r"""The inside of a string as Python prints it.

    >>> unescaped(r"caf\xe9\'s")
    "café's"
    """
    escape = r"\\(?:x([0-9a-f]{2})|u(?!d[89a-f])([0-9a-f]{4})|(['\\]))"
    return re.sub(escape, lambda found: found[3] or chr(int(found[1] or found[2], 16)), text)


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _padding(lines: list[str]) -> str:
    """The separator that a spreadsheet added to make all rows as long as the longest, or all rows end in."""
    for mark in ",;":
        ended = [line.endswith(mark) for line in lines]
        if len(lines) > 1 and any(ended) and (all(ended) or len({len(_cells(x, mark)) for x in lines}) == 1):
            return mark
    return ""


def _cut(line: int, text: str) -> Row:
    """Split at whichever separator gives the longest run of numbers."""
    if text.startswith('"') and (quoted := _QUOTED_NUMBERS.match(text)):
        text = quoted[0].replace('"', "") + text[quoted.end() :]
    best = Row(line, [], text, text)
    for separator, pattern in _LEADING_NUMBERS.items():
        run = found[0] if (found := pattern.match(text)) else ""
        fields = run.replace(separator, " ").replace(",", ".").split()
        if len(fields) > len(best.numbers):
            best = Row(line, list(map(float, fields)), text[len(run) :].strip(_SEPARATORS), text, separator)
        if len(fields) >= 4:
            break
    return best


def _total_text(line: int, text: str) -> Row | None:
    if not text.startswith("x:") or not (record := _TOTAL_TEXT.fullmatch(text[:50_000])):
        return None
    xs, ys = (_cut(line, values.replace(",", " ").strip()).numbers for values in record.groups()[:2])
    words = IGNORED_TEXT if record[3] == "#" else unescaped(record[3] or "")
    numbers = [value for point in zip(xs, ys, strict=True) for value in point] if len(xs) == len(ys) else []
    return Row(line, numbers, words, stated="polygons")


def _headed_rows(
    file: DataFile, heading: list[str], columns: headings.Columns, lines: dict[int, str], delimiter: str
) -> Iterator[Row]:
    names = headings.plain_names(heading)
    if "difficult" in names[:2]:  # MSRA-TD500's own order
        yield from (_cut(number, line) for number, line in lines.items())
        return
    if headings.column_named(names, ("angle", "rotation", "theta", "radians", "degrees")) is not None:
        raise InputError(f"{file.name} has angles of no stated unit or pivot: give four corners instead.")
    table = [_cells(line, delimiter) for line in lines.values()]
    last = max(column for column, name in enumerate(names) if name)
    column = headings.column_named(names)
    if column is None:
        column = last + (last in columns.coordinates)
    texts: list[str | None] = ["".join(cells[column : column + 1]) for cells in table]
    if column >= last and delimiter == " ":
        texts = [" ".join(cells[column:]) for cells in table]
    elif column >= last:
        texts = headings.last_texts(heading, [cells[column:] for cells in table], delimiter)
    stated = "boxes" if columns.box else "quadrilaterals" if len(columns.coordinates) == 8 else "polygons"
    for number, cells, text in zip(lines, table, texts, strict=True):
        given = ["".join(cells[column : column + 1]) for column in columns.coordinates]
        while stated == "polygons" and len(given) > 6 and not any(given[-2:]):
            del given[-2:]
        if len(numbers := _cut(number, "\t".join(given)).numbers) != len(given):
            raise BadRow(file.name, number, "a coordinate is missing, or is not a number")
        if text is None:
            raise BadRow(file.name, number, headings.UNHEADED_CELL)
        yield Row(number, columns.outline(numbers), unicodedata.normalize("NFC", text), stated=stated)


def _is_td500(row: Row) -> bool:
    numbers = row.numbers
    return len(numbers) == 7 and not row.words and numbers[1] in (0, 1) and abs(numbers[6]) < 7


def _label(file: DataFile, layout: Layout, has_scripts: bool, row: Row) -> Label | None:
    try:
        if layout.format == "td500" and not row.stated:
            return _turned_box(row)
        points = corners_of(row, count := count_in(row, layout))
    except ValueError as error:
        if row.words.endswith(IGNORED_TEXT):
            return None
        raise BadRow(file.name, row.line, str(error)) from None
    text = row.text_from(count)
    if has_scripts and count == 8:
        text = SCRIPT_COLUMN.sub("", text, count=1).strip()
    text = row.words if row.stated else unquoted(text)
    ignored = text.rstrip(_SEPARATORS) == IGNORED_TEXT
    return Label(points, "" if ignored else text, ignored)


def _turned_box(row: Row) -> Label:
    if len(row.numbers) < 7:
        raise ValueError("7 numbers are needed: index, difficult, x, y, width, height and angle")
    _, difficult, left, top, width, height, angle = row.numbers[:7]
    return Label(outline(box_at(left, top, width, height, angle)), "", difficult == 1)


def _character(file: DataFile, words: dict[int, int], row: Row) -> Character:
    """From `R G B cx cy left top right bottom "c"`. `words` has the number of each line's word."""
    if ignored := row.text.startswith("#"):
        row = _cut(row.line, row.text.lstrip("# "))
    try:
        box = corners_of(replace(row, numbers=row.numbers[5:]), 4)
    except ValueError:
        raise BadRow(
            file.name, row.line, "a character needs a color, a center and a box: 9 numbers"
        ) from None
    color = tuple(int(min(max(value, 0), 255)) for value in row.numbers[:3])
    return Character(box, unquoted(row.text_from(9)), words[row.line], color, ignored)
