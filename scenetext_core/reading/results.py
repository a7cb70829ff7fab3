"""What reading returns. Polygons are ribbons in pixels of the upright, full-size picture."""

from dataclasses import dataclass
from typing import Any

from scenetext_core.geometry import Array, polygon_to_json
from scenetext_core.images import Picture
from scenetext_core.recognition.model import Model
from scenetext_core.recognition.pipeline import Recognition
from scenetext_core.tables import to_csv

_COLUMNS = ("line", "word", "text", "read", "confidence", "left", "top", "right", "bottom")


@dataclass(frozen=True, eq=False)
class ReadCharacter:
    """`recognition` holds the crop and its rivals. Context may overrule its first choice with `text`."""

    text: str
    polygon: Array
    confidence: float
    recognition: Recognition

    def to_json(self) -> dict[str, Any]:
        return {
            "polygon": polygon_to_json(self.polygon),
            "text": self.text,
            "confidence": round(self.confidence, 4),
        }


@dataclass(frozen=True, eq=False)
class ReadWord:
    """A word that was found but not read has no text and no characters."""

    text: str
    polygon: Array
    confidence: float = 0.0
    characters: tuple[ReadCharacter, ...] = ()

    @property
    def is_read(self) -> bool:
        return bool(self.characters)

    def to_json(self) -> dict[str, Any]:
        return {
            "polygon": polygon_to_json(self.polygon),
            "text": self.text,
            "confidence": round(self.confidence, 4),
            "characters": [character.to_json() for character in self.characters],
        }


@dataclass(frozen=True, eq=False)
class ReadLine:
    """`confidence` is the finder's, and `script` what the line looks like: latin, thai or other."""

    polygon: Array
    confidence: float
    words: tuple[ReadWord, ...]
    script: str
    strip: Array  # straightened and gray

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words if word.is_read)

    @property
    def is_read(self) -> bool:
        return any(word.is_read for word in self.words)

    def to_json(self) -> dict[str, Any]:
        return {
            "polygon": polygon_to_json(self.polygon),
            "confidence": round(float(self.confidence), 4),
            "text": self.text,
            "read": self.is_read,
            "script": self.script,
            "words": [word.to_json() for word in self.words],
        }


@dataclass(frozen=True, eq=False)
class Reading:
    """`lines` are in reading order, and include those that were found but not read."""

    picture: Picture
    model: Model
    lines: tuple[ReadLine, ...]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines if line.is_read)

    def to_json(self) -> dict[str, Any]:
        """The record that `scenetext read` prints."""
        size = {"width": self.picture.width, "height": self.picture.height}
        return {
            "image": self.picture.name,
            **size,
            "text": self.text,
            "lines": [it.to_json() for it in self.lines],
        }

    def rows(self) -> list[dict[str, object]]:
        """One for each word."""
        rows = []
        for line_number, line in enumerate(self.lines, 1):
            for number, word in enumerate(line.words, 1):
                box = (round(float(at)) for at in (*word.polygon.min(axis=0), *word.polygon.max(axis=0)))
                values = line_number, number, word.text, word.is_read, round(word.confidence, 4), *box
                rows.append(dict(zip(_COLUMNS, values, strict=True)))
        return rows

    def to_csv(self) -> bytes:
        return to_csv(self.rows(), _COLUMNS)
