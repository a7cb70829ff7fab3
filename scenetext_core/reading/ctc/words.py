"""From the characters along a strip to words in the picture."""

import unicodedata
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from scenetext_core.elements import Character, Word
from scenetext_core.geometry import Array, edges_at, outline_from_edges
from scenetext_core.reading.ctc.decoding import RIVALS, Guess, LineRecognition
from scenetext_core.reading.ctc.views import View
from scenetext_core.reading.outlines import spans_of

_IN_ORDER = np.arange(RIVALS)


def finders_gaps(found: Sequence[Guess], view: View) -> list[int]:
    """The numbers of the characters that follow a gap between the finder's words.

    It sees such gaps well, except in numbers and in scripts that have no spaces.
    """
    if len(view.line.words) < 2:
        return []
    spans, places = spans_of(view.line.words, view.outline), [guess.place for guess in found]
    cuts = (bisect(places, gap) for gap in ((spans[:-1, 1] + spans[1:, 0]) / 2).tolist())
    return [cut for cut in dict.fromkeys(cuts) if 0 < cut < len(found) and not _is_unbroken(found, cut)]


def split_into_words(found: Sequence[Guess], view: View) -> list[Sequence[Guess]]:
    """At the spaces, and at the finder's gaps."""
    parts = (found[a:b] for a, b in pairwise([0, *finders_gaps(found, view), len(found)]))
    runs = (run for part in parts for run in groupby(part, lambda guess: guess.text.isspace()))
    return [list(guesses) for is_space, guesses in runs if not is_space]


def _is_unbroken(found: Sequence[Guess], cut: int) -> bool:
    pair = found[cut - 1].text[0] + found[cut].text[0]
    return all(it.isdigit() or it in ".,:" or unicodedata.category(it) == "Lo" for it in pair)


def word_of(guesses: Sequence[Guess], view: View, confidence: float) -> Word:
    """CTC tells only roughly where a character is, so each reaches halfway to its neighbors."""
    places, width = [guess.place for guess in guesses], view.gray.shape[1]
    reach = 0.55 * (places[-1] - places[0]) / (len(places) - 1) if len(places) > 1 else 12 / width
    edges = [
        max(places[0] - reach, 0),
        *((a + b) / 2 for a, b in pairwise(places)),
        min(places[-1] + reach, 1),
    ]
    top, bottom = edges_at(view.outline, np.array(edges))
    boxes = np.stack([top[:-1], top[1:], bottom[1:], bottom[:-1]], axis=1)
    characters = tuple(
        _character(guess, box, view.gray[:, max(round(left * width) - 4, 0) : round(right * width) + 4])
        for guess, box, (left, right) in zip(guesses, boxes, pairwise(edges), strict=True)
    )
    corners = slice(None) if len(view.outline) > 4 else [0, -1]
    text = unicodedata.normalize("NFC", "".join(guess.text for guess in guesses))
    return Word(
        outline_from_edges(top[corners], bottom[corners]), characters, text=text, confidence=confidence
    )


def _character(guess: Guess, box: Array, crop: Array) -> Character:
    chance, order = guess.confidence, _IN_ORDER[: len(guess.labels)]
    recognition = LineRecognition(crop, guess.text, chance, chance >= 0.5, guess.labels, guess.chances, order)
    return Character(box, recognition, text=guess.text, confidence=chance)
