"""One line of text, shaped and drawn flat, with the exact box of every word and character."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from scenetext_core.datasets.fonts import Font
from scenetext_core.geometry import Array

JOINED_SCRIPTS = ("arabic", "devanagari", "bengali")
_LANGUAGES = {"chinese": "zh-Hans", "japanese": "ja", "korean": "ko"}
THAI_SARA_AM = "\u0e33"  # a spacing vowel whose ring sits on the consonant before it


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class Piece(NamedTuple):
    """A word, or a character with its marks. `word` is its word's number in the line."""

    text: str
    box: Box
    base_box: Box  # of a character without its combining marks
    word: int


@dataclass(frozen=True, eq=False)
class Lettering:
    """`ink` is coverage from 0 to 255, cut tight. A column lies on its side, its first character leftmost.

    `words` and `characters` are in reading order. Joined scripts have no `characters`.
    """

    text: str
    script: str
    ink: Array
    words: tuple[Piece, ...]
    characters: tuple[Piece, ...]
    is_column: bool

    @property
    def size(self) -> tuple[int, int]:
        return self.ink.shape[1], self.ink.shape[0]


class _Glyph(NamedTuple):
    ink: Array
    box: Box  # from the pen, on the baseline
    advance: float


def letter(
    text: str,
    script: str,
    font: Font,
    size: int,
    spacing: float = 0.0,
    is_column: bool = False,
    word_gap: float | None = None,
) -> Lettering:
    """Shape `text` at an em of `size` pixels, with `spacing` ems added between unjoined characters.

    `word_gap`, in ems, replaces the font's own space. A Thai line may hold Latin words too. A mark that
    starts a word is drawn alone.
    """
    is_joined, words = script in JOINED_SCRIPTS, text.split()
    space = max(_advance(" ", font, size), 0.27 * size) if word_gap is None else word_gap * size
    pieces, inks, pen = [], [], 0.0
    for number, word in list(enumerate(words))[:: -1 if script == "arabic" else 1]:
        parts = [word] if is_joined else clusters(word)
        for part, following in zip(parts, [*parts[1:], ""], strict=True):
            glyph = _glyph(part, script, font, size, is_column)
            base = glyph if is_joined or is_column else _glyph(part[0], script, font, size, False)
            x = round(pen)
            pieces.append(Piece(part, _moved(glyph.box, x, 0), _moved(base.box, x, 0), number))
            inks.append(glyph.ink)
            pen += glyph.advance + (0 if is_joined else spacing * size)
            if script == "latin" and following and not is_column:
                pen += _kerning(part, following, font) * size
        pen += space + 1.5 * spacing * size

    left, top, right, bottom = _union(pieces)
    pieces = [
        Piece(it.text, _moved(it.box, -left, -top), _moved(it.base_box, -left, -top), it.word)
        for it in pieces
    ]
    line = np.zeros((bottom - top, right - left), np.uint8)
    for piece, ink in zip(pieces, inks, strict=True):
        under = line[piece.box.top : piece.box.bottom, piece.box.left : piece.box.right]
        np.maximum(under, ink, out=under)
    boxes = [_union([piece for piece in pieces if piece.word == number]) for number in range(len(words))]
    return Lettering(
        text=" ".join(words),
        script=script,
        ink=line,
        words=tuple(Piece(words[number], box, box, number) for number, box in enumerate(boxes)),
        characters=() if is_joined else tuple(pieces),
        is_column=is_column,
    )


def clusters(word: str) -> list[str]:
    """Each character with the marks that sit on it.

    >>> clusters("น้ำดื่ม")
    ['น้ำ', 'ดื่', 'ม']
    """
    found: list[str] = []
    for character in word:
        if found and (unicodedata.category(character) == "Mn" or character == THAI_SARA_AM):
            found[-1] += character
        else:
            found.append(character)
    return found


@lru_cache(2**18)  # room for a trainer's alphabet in all of its fonts
def _glyph(text: str, script: str, font: Font, size: int, is_column: bool) -> _Glyph:
    is_shaped = unicodedata.category(text[0]) != "Mn"  # shaping would put a lone mark on a dotted circle
    face = font.at(size, is_shaped)
    direction = "ttb" if is_column else "rtl" if script == "arabic" else "ltr"
    shaping: dict[str, Any] = (
        {"direction": direction, "language": _LANGUAGES.get(script)} if is_shaped else {}
    )
    advance = face.getlength(text, **shaping)
    margin = 2 * size
    extent = (2 * margin, round(advance) + 2 * margin)
    sheet = Image.new("L", extent if is_column else extent[::-1])
    ImageDraw.Draw(sheet).text((margin, margin), text, 255, face, "mt" if is_column else "ls", **shaping)
    ink = np.asarray(sheet)
    if is_column:
        ink = np.ascontiguousarray(np.rot90(ink))
        # The anchor of a column is the top of the ink, so center the ink in its cell.
        advance = advance if script != "latin" else 0.9 * size
    left, top, width, height = cv2.boundingRect(ink)
    along = round((advance - width) / 2) if is_column else left - margin
    box = _moved(Box(0, 0, width, height), along, top - margin)
    return _Glyph(ink[top : top + height, left : left + width].copy(), box, advance)


@lru_cache(2**20)
def _kerning(first: str, second: str, font: Font) -> float:
    """In ems."""
    pair = font.at(64).getlength(first + second, features=["-liga"])
    return (pair - _advance(first, font, 64) - _advance(second, font, 64)) / 64


@lru_cache(2**18)
def _advance(text: str, font: Font, size: int) -> float:
    return font.at(size).getlength(text)


def _moved(box: Box, x: int, y: int) -> Box:
    return Box(box.left + x, box.top + y, box.right + x, box.bottom + y)


def _union(pieces: list[Piece]) -> Box:
    lefts, tops, rights, bottoms = zip(*(piece.box for piece in pieces), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
