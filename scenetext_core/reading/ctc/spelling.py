"""A word's likeliest spelling, by the network and the lexicon together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array
from scenetext_core.reading.ctc.decoding import Guess
from scenetext_core.reading.ctc.lattice import CAPITAL, SMALL, Lattice
from scenetext_core.reading.ctc.lexicon import Lexicon
from scenetext_core.reading.ctc.search import search
from scenetext_core.reading.ctc.symbols import BASES, SIGNS, SPACE, VARIANTS

LEXICON_WEIGHT = 0.7
LETTER_BONUS = 2.0  # offsets what each symbol costs in the lexicon, which would favor short spellings
_GAP_IS_SPACE = 0.4  # the share of a blank's chance that goes to a space, where a finder saw a gap
_ODD_CASE = 0.01  # the odds of a word that is neither in capitals, nor in small letters, nor capitalized
_NO_GAPS = np.zeros(0, np.int64)
_SPACE = SPACE * VARIANTS
_IS_SIGN = np.repeat([base in SIGNS for base in BASES], VARIANTS)  # and no symbol at all


class Spelling(NamedTuple):
    """One word. `usualness` is the lexicon's say on it, in nats a symbol.

    `shares` divides the scores among the spellings that were found, by their `name`, which ignores signs.
    `support` is the share that other looks at the same word gave to this one, if there were any.
    """

    guesses: Sequence[Guess]
    usualness: float
    name: int
    shares: dict[int, float]
    support: float | None = None

    @property
    def share(self) -> float:
        return self.shares[self.name]


def spaces(lattice: Lattice, gaps: Sequence[int], lexicon: Lexicon) -> list[float]:
    """The places where a line's likeliest spelling has spaces. A finder saw gaps in the columns `gaps`."""
    line = _caseless(*lattice, np.array(gaps, np.int64), True)
    best = search(*line, lexicon, LEXICON_WEIGHT, LETTER_BONUS)[0][0]
    return ((np.flatnonzero(best == _SPACE) + 0.5) / len(best)).tolist()


def spelled(lattice: Lattice, start: float, stop: float, lexicon: Lexicon) -> Spelling:
    """Of the one word between two places along the strip."""
    first, last = (round(place * len(lattice.blanks)) for place in (start, stop))
    word = _caseless(*(it[first:last] for it in lattice), _NO_GAPS, False)
    spellings, scores, says = search(*word, lexicon, LEXICON_WEIGHT, LETTER_BONUS)
    columns, codes = _cased(spellings[0], first, lattice.codes, lattice.chances)
    names, shares = (it.tolist() for it in _shares(spellings, scores))
    usualness = float(says[0]) / (len(columns) + 1)
    return Spelling(
        lattice.guesses(columns, codes), usualness, names[0], dict(zip(names, shares, strict=True))
    )


@kernel
def _caseless(
    blanks: Array, codes: Array, chances: Array, gaps: Array, has_spaces: bool
) -> tuple[Array, Array, Array]:
    """Both cases of a letter become one answer. The space becomes each column's last, or else a blank.

    Symbols that were not kept, or that may not be answered, leave their chance to the others.
    """
    blanks, codes, chances = blanks.astype(np.float64), codes.copy(), chances.copy()
    for column in range(len(blanks)):
        own, odds, space = codes[column], chances[column], 0.0
        scale = max(1 - blanks[column], 0) / (odds.sum() + 1e-300)
        for at in range(len(own)):
            own[at], odds[at] = SMALL[own[at]], odds[at] * scale
            if own[at] == _SPACE:
                space, odds[at] = space + odds[at], 0
            for earlier in range(at):
                if own[earlier] == own[at]:
                    odds[earlier], odds[at] = odds[earlier] + odds[at], 0
        own[-1], odds[-1] = _SPACE, space * has_spaces
        blanks[column] += space - odds[-1]
    for column in gaps:
        chances[column, -1] += _GAP_IS_SPACE * blanks[column]
        blanks[column] *= 1 - _GAP_IS_SPACE
    return blanks, codes, chances


@kernel
def _shares(spellings: Array, scores: Array) -> tuple[Array, Array]:
    names, shares = np.zeros(len(scores), np.int64), np.zeros(len(scores))
    for at in range(len(scores)):
        for code in spellings[at]:
            if not _IS_SIGN[code]:
                names[at] = names[at] * 1_000_003 + code
    total = 0.0
    for at in range(len(scores)):
        odds = math.exp(scores[at] - scores[0])
        total += odds
        for other in range(len(scores)):
            shares[other] += odds * (names[other] == names[at])
    return names, shares / total


@kernel
def _cased(spelling: Array, first: int, rivals: Array, chances: Array) -> tuple[Array, Array]:
    """The columns and codes of a `spelling` that starts at the column `first`.

    Each run of letters gets the usual pattern of case that fits best, unless it clearly has another.
    """
    columns = np.flatnonzero(spelling)
    small, columns = spelling[columns], first + columns
    codes, odds, start = small.copy(), np.zeros(len(small)), 0
    for at, column in enumerate(columns):
        as_small = as_capital = 1e-9
        for rival in range(rivals.shape[1]):
            as_small += chances[column, rival] * (rivals[column, rival] == small[at])
            as_capital += chances[column, rival] * (rivals[column, rival] == CAPITAL[small[at]])
        odds[at] = math.log(as_capital / as_small)
    for stop in range(len(small) + 1):
        if stop < len(small) and CAPITAL[small[stop]] != small[stop]:
            continue
        if stop > start:
            capitalized, capitals, mixed = odds[start], 0.0, math.log(_ODD_CASE)
            for at in range(start, stop):
                capitals, mixed = capitals + odds[at], mixed + max(odds[at], 0)
            best = max(0, capitalized, capitals, mixed)
            for at in range(start, stop):
                if (
                    best == capitals
                    or (best == capitalized and at == start)
                    or (best == mixed and odds[at] > 0)
                ):
                    codes[at] = CAPITAL[small[at]]
        start = stop + 1
    return columns, codes
