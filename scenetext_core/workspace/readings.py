"""What was read in each of a workspace's photos, the search through it, and its spreadsheet."""

import hashlib
import io
import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from scenetext_core import cache
from scenetext_core.datasets.labels import MAX_COORDINATE
from scenetext_core.elements import Line
from scenetext_core.errors import InputError, naming_out_of_memory
from scenetext_core.workspace.photos import Photo, open_photo
from scenetext_core.workspace.records import Records
from scenetext_core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from scenetext_core.reading.readers import Reader

log = logging.getLogger(__name__)

_Coordinate = Annotated[float, Field(ge=-2 * MAX_COORDINATE, le=2 * MAX_COORDINATE)]
Polygon = Annotated[list[tuple[_Coordinate, _Coordinate]], Field(min_length=3)]
_LINE_COLUMNS = {"file": 36, "text": 48, "confidence": 13, "left": 9, "top": 9, "right": 9, "bottom": 10}
_PHOTO_COLUMNS = {"file": 36, "lines read": 12, "note": 70}


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class ReadWord(_Record):
    text: str
    polygon: Polygon


class ReadLine(ReadWord):
    """`confidence` is the reader's, in the line's most doubtful word."""

    confidence: float
    words: list[ReadWord] = []

    @classmethod
    def of(cls, line: Line) -> ReadLine:
        words = [word for word in line.words if word.text]
        return cls(
            text=line.text or "",
            polygon=line.polygon.round().tolist(),
            confidence=round(min((float(word.confidence or 0) for word in words), default=0), 3),
            words=[ReadWord(text=word.text or "", polygon=word.polygon.round().tolist()) for word in words],
        )


class Method(_Record):
    """How to read: the name of a reader or the id of a model, and the settings that find the lines."""

    reader: str
    settings: dict[str, Any]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


class PhotoReading(_Record):
    """`method` is a `Method.digest`. `problem` says why the photo could not be read."""

    method: str
    lines: list[ReadLine] = []
    problem: str = ""


def readings(workspace: Workspace) -> Records[PhotoReading]:
    return workspace.records("reading", PhotoReading)


def unread(workspace: Workspace, method: Method) -> list[Photo]:
    """The photos that have not been read in this way."""
    done, digest = readings(workspace).all(), method.digest
    return [it for it in workspace.photos.all() if it.id not in done or done[it.id].method != digest]


@dataclass(frozen=True)
class Task:
    """All that a worker process needs to read one photo."""

    photo: Photo
    source: bytes | Path
    method: Method
    reader: str | bytes | Path
    owner: str

    def run(self) -> PhotoReading:
        from scenetext_core.localization.settings import settings_from_values
        from scenetext_core.reading.pipeline import read

        name = self.photo.name
        try:
            with cache.owned_by(self.owner), naming_out_of_memory(name):
                picture = open_photo(self.source, name, self.photo.original, self.photo.page)
                found = read(
                    picture, _reader(self.reader), settings=settings_from_values(self.method.settings)
                )
            lines = [ReadLine.of(line) for line in found.lines if line.text]
            return PhotoReading(method=self.method.digest, lines=lines)
        except InputError as error:
            return self.failed(str(error))
        except Exception:
            log.exception("Reading a photo failed")
            return self.failed(f"{name} met a fault in SceneText Lab, which has been logged.")

    def failed(self, problem: str) -> PhotoReading:
        return PhotoReading(method=self.method.digest, problem=problem)


@lru_cache(1)
def _reader(source: str | bytes | Path) -> Reader:
    from scenetext_core.reading.readers import load_reader

    return load_reader(source)


@dataclass(frozen=True)
class Hit:
    """The characters from `start` to `end` of a line's text. `polygons` are the words that they touch."""

    line: ReadLine
    start: int
    end: int

    @property
    def polygons(self) -> list[Polygon]:
        touched, at = [], 0
        for word in self.line.words:
            start = self.line.text.find(word.text, at)
            at = start + len(word.text)
            if start < self.end and at > self.start:
                touched.append(word.polygon)
        return touched or [self.line.polygon]


def hits(reading: PhotoReading, query: str) -> list[Hit]:
    """Whatever the case and the spaces, which a reader may well put elsewhere."""
    if not (pattern := _pattern(query)):
        return []
    return [Hit(line, *found.span()) for line in reading.lines for found in pattern.finditer(line.text)]


@lru_cache(8)
def _pattern(query: str) -> re.Pattern[str] | None:
    letters = "".join(unicodedata.normalize("NFC", query).split())
    return re.compile(r"\s*".join(map(re.escape, letters)), re.IGNORECASE) if letters else None


def spreadsheet(photos: Sequence[Photo], read: Mapping[str, PhotoReading]) -> bytes:
    """An .xlsx file with a row for each line, and a second sheet that accounts for each photo.

    Unlike a CSV file it says which cells are text, so no program takes them for formulas, numbers or dates.
    """
    from xlsxwriter import Workbook

    lines: list[Sequence[str | float]] = []
    accounts: list[Sequence[str | float]] = []
    for photo in photos:
        reading = read.get(photo.id)
        for line in reading.lines if reading else ():
            xs, ys = zip(*line.polygon, strict=True)
            lines.append((photo.title, line.text, line.confidence, min(xs), min(ys), max(xs), max(ys)))
        note = reading.problem or "No text was read." * (not reading.lines) if reading else "Not read yet."
        accounts.append((photo.title, len(reading.lines) if reading else 0, note))
    with Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        _add_sheet(book, "Lines", _LINE_COLUMNS, lines)
        _add_sheet(book, "Photos", _PHOTO_COLUMNS, accounts)
    return buffer.getvalue()


def _add_sheet(book: Any, title: str, widths: dict[str, int], rows: list[Sequence[str | float]]) -> None:
    sheet, as_text = book.add_worksheet(title), book.add_format({"num_format": "@"})
    sheet.write_row(0, 0, list(widths), book.add_format({"bold": True}))
    for column, width in enumerate(widths.values()):
        sheet.set_column(column, column, width)
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write_number(row, column, cell)
            elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take it for its own XML
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], as_text)
            elif cell:
                sheet.write_string(row, column, cell, as_text)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(widths) - 1)
    sheet.ignore_errors({"number_stored_as_text": f"A1:B{len(rows) + 1}"})
