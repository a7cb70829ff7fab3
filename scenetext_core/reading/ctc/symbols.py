"""What the line reader can say. A character is a base with at most one mark and one tone.

The network answers the three separately, so what it learns of an accent on one letter holds for all.
The order of these tables is the order of its outputs.
"""

import string
import unicodedata
from itertools import product
from typing import NamedTuple

from scenetext_core.recognition.alphabets import LATIN, THAI_CONSONANTS, THAI_DIGITS, THAI_SPACING

MORE_LETTERS = "ßæÆœŒøØđĐłŁıðþÞ"
SIGNS = string.punctuation.replace("`", "") + "€£¥฿₫¢°¿¡«»×"
FOREIGN_LETTER = "\ufffd"  # any of Cyrillic or Greek that looks unlike a Latin one; it is never answered
BASES = (
    "",
    " ",
    *LATIN,
    *MORE_LETTERS,
    *SIGNS,
    *THAI_CONSONANTS,
    *THAI_SPACING,
    *THAI_DIGITS,
    FOREIGN_LETTER,
)
# Circumflex, breve, horn, diaeresis, ring, caron, cedilla, ogonek, comma below, dot, macron, double acute.
LATIN_MARKS = "\u0302\u0306\u031b\u0308\u030a\u030c\u0327\u0328\u0326\u0307\u0304\u030b"
LATIN_TONES = "\u0301\u0300\u0303\u0309\u0323"  # acute, grave, tilde, hook, dot below
MARKS = ("", *LATIN_MARKS, *"ัิีึื็ํุู")
TONES = ("", *LATIN_TONES, *"่้๊๋์")
BLANK, SPACE = 0, 1  # among the bases
VARIANTS = len(MARKS) * len(TONES)  # of one base
DIGIT_CODES = [at * VARIANTS for at, base in enumerate(BASES) if base.isascii() and base.isdigit()]

# What a stretch of line looks like. Only the first is read.
LOOKS = ("readable", "other script", "upside down", "no text")
READABLE, OTHER_SCRIPT, UPSIDE_DOWN, NO_TEXT = range(len(LOOKS))

_PLACES = {
    symbol: (part, index)
    for part, table in enumerate((BASES, MARKS, TONES))
    for index, symbol in enumerate(table)
}
_LOOK_ALIKES = str.maketrans("‘’´`“”–—Ð", "''''\"\"--Đ")


class Symbol(NamedTuple):
    """Indices into `BASES`, `MARKS` and `TONES`."""

    base: int
    mark: int = 0
    tone: int = 0

    @property
    def code(self) -> int:
        """One number for all three."""
        return self.base * VARIANTS + self.mark * len(TONES) + self.tone

    @property
    def text(self) -> str:
        return unicodedata.normalize("NFC", BASES[self.base] + MARKS[self.mark] + TONES[self.tone])


def _exists(symbol: Symbol) -> bool:
    """Thai marks sit on Thai consonants, and Latin ones where Unicode has one letter for the result."""
    if BASES[symbol.base] in THAI_CONSONANTS:
        return not 0 < symbol.mark <= len(LATIN_MARKS) and not 0 < symbol.tone <= len(LATIN_TONES)
    return len(symbol.text) == 1


_COMBINATIONS = product(range(1, len(BASES)), range(len(MARKS)), range(len(TONES)))
SYMBOLS = tuple(filter(_exists, map(Symbol._make, _COMBINATIONS)))


def spell(text: str) -> list[Symbol] | None:
    """None if the reader could never give this text.

    >>> [symbol.text for symbol in spell("Nội ที่")]
    ['N', 'ộ', 'i', ' ', 'ที่']
    """
    spelled: list[list[int]] = []
    for character in unicodedata.normalize("NFD", text.translate(_LOOK_ALIKES)):
        if character not in _PLACES:
            return None
        part, index = _PLACES[character]
        if part == 0:
            spelled.append([0, 0, 0])
        if not spelled or spelled[-1][part]:
            return None
        spelled[-1][part] = index
    return [Symbol(*parts) for parts in spelled]
