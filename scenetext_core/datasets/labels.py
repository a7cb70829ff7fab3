"""What people have marked on a photo, whatever file it came from."""

from dataclasses import dataclass, replace

import numpy as np

from scenetext_core.errors import InputError
from scenetext_core.geometry import Array

MAX_LABELS = 5000
MAX_POINTS = 2000
MAX_COORDINATE = 1e6
IGNORED_TEXT = "###"


@dataclass(frozen=True, eq=False, slots=True)
class Label:
    """A word or a line. An ignored one is neither missed when not found, nor false when found."""

    polygon: Array
    text: str = ""
    ignored: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class Character:
    """One character's box, the number of its word in the photo, and its color in the photo's mask."""

    polygon: Array
    text: str
    word: int
    color: tuple[int, ...]
    ignored: bool = False


class BadRow(InputError):
    """A label file's row that makes no sense."""

    def __init__(self, file: str, line: int, fault: str) -> None:
        super().__init__(f"{file}, line {line}: {fault}.")
        self.line = line


def upright_box(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def outline_fault(points: Array) -> str | None:
    """Why these (x, y) points cannot be a label's outline, if they cannot."""
    if not 3 <= len(points) <= MAX_POINTS:
        return f"an outline needs 3 to {MAX_POINTS:,} corners, and this has {len(points):,}"
    if not (reach := np.abs(points).max()) <= MAX_COORDINATE:
        return "a coordinate is far outside any photo"
    if 0 < reach <= 1:
        return "the coordinates are fractions, where pixels are needed"
    return None


def words_of(characters: tuple[Character, ...]) -> tuple[Label, ...]:
    """A box round each word's characters."""
    words: dict[int, list[Character]] = {}
    for character in characters:
        words.setdefault(character.word, []).append(character)
    labels = []
    for members in words.values():
        shown = [member for member in members if not member.ignored] or members
        corners = np.concatenate([member.polygon for member in shown])
        box = upright_box(*corners.min(axis=0), *corners.max(axis=0))
        labels.append(Label(box, "".join(member.text for member in shown), shown[0].ignored))
    return tuple(labels)


def exif_moves(orientation: int) -> tuple[bool, bool, bool]:
    """Whether an EXIF orientation mirrors x, mirrors y, and then swaps the two."""
    return orientation in (2, 3, 7, 8), orientation in (3, 4, 6, 7), orientation > 4


def turned(marks: tuple, orientation: int, stored_size: tuple[int, int]) -> tuple:
    """Labels or characters on a photo's stored pixels, moved to where its EXIF orientation puts them."""
    *mirrors, swaps = exif_moves(orientation)
    axes = slice(None, None, -1 if swaps else 1)
    return tuple(
        replace(mark, polygon=np.where(mirrors, stored_size - mark.polygon, mark.polygon)[:, axes])
        for mark in marks
    )
