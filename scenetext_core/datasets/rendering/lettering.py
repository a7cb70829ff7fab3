"""One line of text, shaped and drawn flat, with the exact box of every word and character."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw

from scenetext_core.datasets.fonts import Font
from scenetext_core.geometry import Array

JOINED_SCRIPTS = ("arabic", "devanagari", "bengali")
_LANGUAGES = {"chinese": "zh-Hans", "japanese": "ja", "korean": "ko"}
_THAI_SARA_AM = "\u0e33"  # a spacing vowel whose ring sits on the consonant before it

Box = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(frozen=True, eq=False)
class Lettering:
    """`ink` is coverage from 0 to 255, cut tight. A column lies on its side, its first character leftmost.

    `words` and `characters` are (text, box) in reading order. A character includes its marks; joined
    scripts have none.
    """

    text: str
    script: str
    ink: Array
    words: tuple[tuple[str, Box], ...]
    characters: tuple[tuple[str, Box], ...]
    is_column: bool

    @property
    def size(self) -> tuple[int, int]:
        return self.ink.shape[1], self.ink.shape[0]


def letter(
    text: str, script: str, font: Font, size: int, spacing: float = 0.0, is_column: bool = False
) -> Lettering:
    """Shape `text` at an em of `size` pixels, with `spacing` ems added between unjoined characters."""
    is_joined = script in JOINED_SCRIPTS
    words = text.split()
    space = max(font.at(size).getlength(" "), 0.27 * size) + 1.5 * spacing * size
    pieces = []  # (word's number, text, ink, left, top)
    pen = 0.0
    for number, word in list(enumerate(words))[:: -1 if script == "arabic" else 1]:
        parts = [word] if is_joined else clusters(word)
        for part, following in zip(parts, [*parts[1:], ""], strict=True):
            ink, left, top, advance = _glyph(part, script, font, size, is_column)
            pieces.append((number, part, ink, round(pen) + left, top))
            pen += advance + (0 if is_joined else spacing * size)
            if script == "latin" and following and not is_column:
                pen += _kerning(part, following, font) * size
        pen += space

    boxes = np.array([(x, y, x + ink.shape[1], y + ink.shape[0]) for *_, ink, x, y in pieces])
    boxes -= np.tile(boxes[:, :2].min(axis=0), 2)
    line = np.zeros((boxes[:, 3].max(), boxes[:, 2].max()), np.uint8)
    for (_, _, ink, _, _), (left, top, right, bottom) in zip(pieces, boxes, strict=True):
        line[top:bottom, left:right] = np.maximum(line[top:bottom, left:right], ink)
    owners = np.array([piece[0] for piece in pieces])
    characters = [(piece[1], _union(box[None])) for piece, box in zip(pieces, boxes, strict=True)]
    return Lettering(
        text=" ".join(words),
        script=script,
        ink=line,
        words=tuple((word, _union(boxes[owners == number])) for number, word in enumerate(words)),
        characters=() if is_joined else tuple(characters),
        is_column=is_column,
    )


def clusters(word: str) -> list[str]:
    """Each character with the marks that sit on it.

    >>> clusters("น้ำดื่ม")
    ['น้ำ', 'ดื่', 'ม']
    """
    found: list[str] = []
    for character in word:
        if found and (unicodedata.category(character) == "Mn" or character == _THAI_SARA_AM):
            found[-1] += character
        else:
            found.append(character)
    return found


@lru_cache(4096)
def _glyph(text: str, script: str, font: Font, size: int, is_column: bool) -> tuple[Array, int, int, float]:
    """Tight ink, its offset from the pen along and across the line, and the pen's advance."""
    face, language = font.at(size), _LANGUAGES.get(script)
    direction = "ttb" if is_column else "rtl" if script == "arabic" else "ltr"
    advance = face.getlength(text, direction=direction, language=language)
    margin = 2 * size
    extent = (2 * margin, round(advance) + 2 * margin)
    sheet = Image.new("L", extent if is_column else extent[::-1])
    ImageDraw.Draw(sheet).text(
        (margin, margin), text, 255, face, "mt" if is_column else "ls", direction=direction, language=language
    )
    ink = np.asarray(sheet)
    if is_column:
        ink = np.ascontiguousarray(np.rot90(ink))
        # The anchor of a column is the top of the ink, so center the ink in its cell.
        advance = advance if script != "latin" else 0.9 * size
    left, top, width, height = cv2.boundingRect(ink)
    along = round((advance - width) / 2) if is_column else left - margin
    return ink[top : top + height, left : left + width].copy(), along, top - margin, advance


@lru_cache(65536)
def _kerning(first: str, second: str, font: Font) -> float:
    """In ems."""
    face = font.at(64)
    pair = face.getlength(first + second, features=["-liga"])
    return (pair - face.getlength(first) - face.getlength(second)) / 64


def _union(boxes: Array) -> Box:
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    return left, top, right, bottom
