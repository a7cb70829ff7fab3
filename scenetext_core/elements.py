"""Lines, words and characters: what every finder and reader returns.

A `polygon` is in pixels of the upright, full-size picture. It has 2n points of (x, y): n along the top in
reading direction, then the n opposite them along the bottom, backwards. A straight outline has n = 2.
`text` is None where no reader was asked, and empty where the reader could not read it.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scenetext_core.geometry import Array, polygon_to_json

if TYPE_CHECKING:
    from scenetext_core.recognition.matcher import Recognition


@dataclass(frozen=True, eq=False, repr=False)
class Element:
    polygon: Array
    confidence: float | None = field(default=None, kw_only=True)
    text: str | None = field(default=None, kw_only=True)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the upright rectangle round the polygon."""
        (left, top), (right, bottom) = polygon_to_json([self.polygon.min(axis=0), self.polygon.max(axis=0)])
        return left, top, right, bottom

    @property
    def is_read(self) -> bool:
        return bool(self.text)

    def to_json(self) -> dict[str, Any]:
        """As the commands print it, without what is None."""
        confidence = None if self.confidence is None else round(float(self.confidence), 4)
        fields = {"polygon": polygon_to_json(self.polygon), "confidence": confidence, "text": self.text}
        return {name: value for name, value in fields.items() if value is not None}

    def __repr__(self) -> str:
        text = "" if self.text is None else f"{self.text[:60]!r}, "
        confidence = "" if self.confidence is None else f", confidence={self.confidence:.2f}"
        return f"{type(self).__name__}({text}box={tuple(map(round, self.box))}{confidence})"


@dataclass(frozen=True, eq=False, repr=False)
class Character(Element):
    """`recognition` holds its crop and its rivals."""

    recognition: Recognition | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Word(Element):
    characters: tuple[Character, ...] = ()

    def to_json(self) -> dict[str, Any]:
        read = {} if self.text is None else {"characters": [one.to_json() for one in self.characters]}
        return super().to_json() | read


@dataclass(frozen=True, eq=False, repr=False)
class Line(Element):
    """`confidence` is the finder's. `script` is what it looks like to a reader: latin, thai or other."""

    words: tuple[Word, ...] = ()
    script: str | None = None

    def to_json(self) -> dict[str, Any]:
        read = {} if self.text is None else {"read": self.is_read, "script": self.script}
        return super().to_json() | read | {"words": [word.to_json() for word in self.words]}
