"""The network's chances of bases, marks and tones, joined into the few likeliest symbols of each column."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array
from scenetext_core.reading.ctc.decoding import RIVALS, Guess
from scenetext_core.reading.ctc.symbols import BASES, BLANK, FOREIGN_LETTER, MARKS, SYMBOLS, TONES, VARIANTS

_KEPT = 12  # symbols of a column
_SURELY_BLANK = 1 - 1e-4
_LABELS = np.full(len(BASES) * VARIANTS, "", object)  # by code; empty where there is no such symbol
_LABELS[[symbol.code for symbol in SYMBOLS]] = [symbol.text for symbol in SYMBOLS]


def _in_case(change: Callable[[str], str]) -> Array:
    """For each code, that of the same symbol in one case. The dotless ı is left without a capital."""
    bases = [BASES.index(change(it) if change(it) in BASES and it != "ı" else it) for it in BASES]
    return (np.array(bases)[:, None] * VARIANTS + np.arange(VARIANTS)).ravel()


SMALL, CAPITAL = _in_case(str.lower), _in_case(str.upper)


class Lattice(NamedTuple):
    """For each column, the chance of a blank, and the `codes` of symbols with their `chances`, best first."""

    blanks: Array
    codes: Array
    chances: Array

    def guesses(self, columns: Array, codes: Array | None = None) -> list[Guess]:
        """The best symbol of each of `columns`, or else the one that `codes` name."""
        rivals, chances = self.codes[columns], self.chances[columns]
        codes = rivals[:, 0] if codes is None else codes
        places, texts = ((columns + 0.5) / len(self.blanks)).tolist(), _LABELS[codes].tolist()
        confidences, labels = (
            _in_either_case(codes, rivals, chances).tolist(),
            _LABELS[rivals[:, :RIVALS]].tolist(),
        )
        return list(map(Guess, places, texts, confidences, labels, chances[:, :RIVALS], strict=True))


def lattice_of(bases: Array, marks: Array, tones: Array, alphabet: str = "") -> Lattice:
    """An `alphabet` holds the only bases that may be answered. Their chances are not raised for that."""
    return Lattice(bases[:, BLANK].copy(), *_likeliest(bases, marks, tones, _allowed(alphabet)))


@cache
def _allowed(alphabet: str) -> Array:
    """By base, mark and tone."""
    is_wanted = [base != FOREIGN_LETTER and (not alphabet or base in alphabet + " ") for base in BASES]
    return _LABELS.astype(bool).reshape(-1, len(MARKS), len(TONES)) & np.reshape(is_wanted, (-1, 1, 1))


@kernel
def _likeliest(bases: Array, marks: Array, tones: Array, allowed: Array) -> tuple[Array, Array]:
    codes, chances = np.zeros((len(bases), _KEPT), np.int64), np.zeros((len(bases), _KEPT))
    for column in range(len(bases)):
        if bases[column, BLANK] > _SURELY_BLANK:
            continue
        best, odds = codes[column], chances[column]
        for base in range(bases.shape[1]):
            of_base = bases[column, base] + 1e-30
            if of_base <= odds[-1] or not allowed[base, 0, 0]:
                continue
            for mark in range(marks.shape[1]):
                with_mark = of_base * marks[column, mark]
                if with_mark <= odds[-1]:
                    continue
                for tone in range(tones.shape[1]):
                    chance = with_mark * tones[column, tone]
                    if chance > odds[-1] and allowed[base, mark, tone]:
                        at = _KEPT - 1
                        while at and odds[at - 1] < chance:
                            best[at], odds[at], at = best[at - 1], odds[at - 1], at - 1
                        best[at], odds[at] = base * VARIANTS + mark * tones.shape[1] + tone, chance
    return codes, chances


@kernel
def _in_either_case(codes: Array, rivals: Array, chances: Array) -> Array:
    totals = np.zeros(len(codes))
    for row, code in enumerate(codes):
        for at in range(rivals.shape[1]):
            totals[row] += chances[row, at] * (SMALL[rivals[row, at]] == SMALL[code])
    return np.minimum(totals, 1)
