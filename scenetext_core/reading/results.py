"""What `read` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from scenetext_core.elements import Character, Line
from scenetext_core.images import Picture
from scenetext_core.reading.order import continues_row
from scenetext_core.reading.readers import Reader
from scenetext_core.results import PictureText
from scenetext_core.tables import to_csv

WORD_COLUMNS = ("line", "word", "text", "read", "confidence", "left", "top", "right", "bottom")


@dataclass(frozen=True, eq=False, repr=False)
class Reading(PictureText):
    """`lines` are in reading order, and include those that were found but not read."""

    picture: Picture
    model: Reader
    lines: Sequence[Line]

    @property
    def text(self) -> str:
        """What was read, with a line break between lines, or a space between those of one row."""
        read = [line for line in self.lines if line.text]
        breaks = (" " if continues_row(a.polygon, b.polygon) else "\n" for a, b in pairwise(read))
        return "".join(f"{line.text}{next(breaks, '')}" for line in read)

    @property
    def characters(self) -> list[Character]:
        return [character for line in self.lines for word in line.words for character in word.characters]

    def to_json(self) -> dict[str, Any]:
        """The record that `scenetext read` prints."""
        record = super().to_json()
        lines = record.pop("lines")
        return record | {"text": self.text, "lines": lines}

    def word_table(self) -> list[dict[str, Any]]:
        """A row for each word, with `WORD_COLUMNS`."""
        rows = []
        for line_number, line in enumerate(self.lines, 1):
            for number, word in enumerate(line.words, 1):
                confidence = round(word.confidence or 0.0, 4)
                cells = line_number, number, word.text, word.is_read, confidence, *map(round, word.box)
                rows.append(dict(zip(WORD_COLUMNS, cells, strict=True)))
        return rows

    def to_csv(self) -> bytes:
        """`word_table` as a file that spreadsheets open."""
        return to_csv(self.word_table(), WORD_COLUMNS)
