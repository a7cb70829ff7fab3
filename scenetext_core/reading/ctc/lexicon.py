"""How likely a spelling is before any picture is seen. Case is ignored.

A listed word is as likely as it is common. Any other text, such as a name or a number, is spelled out with
the chance that each letter has after the two before it. Words may run together, as they always do in Thai.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array
from scenetext_core.networks import MODELS
from scenetext_core.reading.ctc.symbols import BASES, SIGNS, SPACE, VARIANTS

LEXICON_FILE = "lexicon.npz"
STEPS_A_NAT = 8  # the file holds each chance as its negative logarithm, in one byte
_UNLISTED = 0.2  # the share of words
_SPACE_AFTER_SIGN = 4  # times as likely as after a word
_RUN_TOGETHER = 0.01  # for two words in a script that has spaces

# The spelling model's classes. A sign ends a word, and all digits are alike.
_NAMES = ["" if base in SIGNS + " " else "0" if base.isdigit() else base.lower() for base in BASES]
CLASSES = sorted(set(_NAMES))
CLASS_OF_BASE = np.array([CLASSES.index(name) for name in _NAMES])
_FIRST_THAI = CLASSES.index("ก")
_END = 0

# What a text so far leads to: the chance that it has just finished a word, that it is inside an unlisted
# word, its last two classes, and then a node and a chance for each listed word that it may be inside.
_FINISHED, _SPELLING, _BEFORE_LAST, _LAST, _OPEN = range(5)
STATE_SIZE = _OPEN + 2 * 5
START = np.eye(STATE_SIZE)[_FINISHED]


class Lexicon(NamedTuple):
    """A tree of words. Node 0 is the root, and node n has the children from `first[n]` to `first[n + 1]`."""

    first: Array
    code: Array  # of the node's symbol, ascending among siblings
    through: Array  # the cost of all the words that start so
    ending: Array  # the cost of the word that stops here, or 255
    following: Array  # the cost of a class after two others
    within_class: Array  # by code, the cost of a symbol among those of its class, or of a sign after a word
    chance_of_cost: Array


@cache
def load_lexicon(path: Path = MODELS / LEXICON_FILE) -> Lexicon:
    with np.load(path, allow_pickle=False) as file:
        first = np.r_[1, file["children"]].cumsum(dtype=np.int32)
        chances = np.r_[np.exp(-np.arange(255) / STEPS_A_NAT), 0]
        return Lexicon(first, chance_of_cost=chances, **{name: file[name] for name in Lexicon._fields[1:-1]})


@kernel
def advance(lexicon: Lexicon, state: Array, code: int, after: Array) -> float:
    """The chance that the symbol `code` comes next. The state that it leads to is written to `after`."""
    after[:] = 0
    now, chance_of = CLASS_OF_BASE[code // VARIANTS], lexicon.chance_of_cost
    before_last, last = int(state[_BEFORE_LAST]), int(state[_LAST])
    if now == _END:
        after[_FINISHED] = 1
        odds = _SPACE_AFTER_SIGN if last == _END and code == SPACE * VARIANTS else 1
        return state[_FINISHED] * odds * chance_of[lexicon.within_class[code]]
    needs_space = last != _END and min(last, now) < _FIRST_THAI
    fresh = state[_FINISHED] * (_RUN_TOGETHER if needs_space else 1)

    first, codes = lexicon.first, lexicon.code
    total = finished = 0.0
    slot = _OPEN
    for at in range(_OPEN, STATE_SIZE + 1, 2):  # the words that are open, and then one that starts here
        node, chance = (int(state[at]), state[at + 1]) if at < STATE_SIZE else (0, fresh * (1 - _UNLISTED))
        child = _child(first, codes, node, code) if chance > 0 and slot < STATE_SIZE else 0
        if child:
            after[slot], after[slot + 1] = child, chance
            total += chance * chance_of[lexicon.through[child]]
            finished += chance * chance_of[lexicon.ending[child]]
            slot += 2
    spelling = state[_SPELLING] * chance_of[lexicon.following[before_last, last, now]]
    spelling += fresh * _UNLISTED * chance_of[lexicon.following[_END, _END, now]]
    spelling *= chance_of[lexicon.within_class[code]]
    total += spelling

    after[_FINISHED] = (finished + spelling * chance_of[lexicon.following[last, now, _END]]) / total
    after[_SPELLING], after[_BEFORE_LAST], after[_LAST] = spelling / total, last, now
    for at in range(_OPEN, slot, 2):
        after[at + 1] /= total
    return total


@kernel
def chance_of_stopping(state: Array) -> float:
    return state[_FINISHED]


@njit(inline="always")
def _child(first: Array, codes: Array, node: int, code: int) -> int:
    """0 if there is none."""
    low, high = first[node], first[node + 1]
    while low < high:
        middle = (low + high) // 2
        if codes[middle] == code:
            return middle
        low, high = (middle + 1, high) if codes[middle] < code else (low, middle)
    return 0
