"""Finds where each character of a known text stands, so that labeled words can train an alphabet."""

import unicodedata

import numpy as np

from scenetext_core.datasets.labels import Label
from scenetext_core.geometry import (
    Array,
    edges_at,
    outline_edges,
    outline_from_edges,
    outline_size,
    straighten,
)
from scenetext_core.reading.cut_and_match.segmenter import Cuts, propose_cuts
from scenetext_core.reading.outlines import run_of, widened
from scenetext_core.recognition.crops import dark_on_light, to_gray

LEAST_THICKNESS = 10  # pixels

_HEIGHT = 64  # of a strip
_MOST_CHARACTERS = 200
_MAX_OVERLAP = 0.6  # of the narrower box
# What an overlap and a misplaced space cost, beside the segmenter's logit for a character.
_OVERLAP, _SPACE = 4.0, 1.0
_MOST_STRAIN = 1.5  # how much worse the text may fit than the best run of boxes of any length


def characters_in(pixels: Array, word: Label) -> list[Label]:
    """An outline for each character of `word`, which is a word or a line on `pixels`.

    None at all unless the segmenter sees about as many as the text has: one too many or too few would
    give all those after it the wrong name. Marks above and below a letter have no outline of their own.
    """
    texts, starts_word = _spacing_characters(word.text)
    if not 0 < len(texts) <= _MOST_CHARACTERS or not _is_upright(word.polygon):
        return []
    outline = widened(word.polygon, 0.2, 0.05, 0.05)
    strip = dark_on_light(to_gray(straighten(pixels, outline, _HEIGHT)))
    cuts = propose_cuts(strip)
    path = _path_of(cuts, starts_word) if len(cuts.boxes) >= len(texts) else []
    characters = []
    for text, (left, top, right, bottom) in zip(
        texts, cuts.boxes[path] / (strip.shape[::-1] * 2), strict=False
    ):
        upper, lower = edges_at(outline, np.array([left, right]))
        polygon = outline_from_edges(upper + top * (lower - upper), upper + bottom * (lower - upper))
        characters.append(Label(polygon, text))
    return characters


def _spacing_characters(text: str) -> tuple[list[str], list[bool]]:
    """Those that take up room along the line, and whether a space comes before each."""
    texts, starts_word = [], []
    for word in text.replace("ำ", "า").split():  # Thai's sara am is a mark above, and then sara aa
        spacing = [it for it in word if unicodedata.category(it) not in ("Mn", "Me", "Cf")]
        texts += spacing
        starts_word += [place == 0 for place in range(len(spacing))]
    if any(unicodedata.bidirectional(it) in ("R", "AL") for it in texts):
        return [], []  # its letters do not stand in the order in which they are typed
    return texts, starts_word


def _is_upright(polygon: Array) -> bool:
    """Whether it is thick enough, and goes clockwise from its top left corner, as `straighten` needs."""
    if len(polygon) % 2:
        return False
    (top, bottom), (across, down) = outline_edges(polygon), run_of(polygon)
    along, downward = np.diff(top + bottom, axis=0), (bottom - top)[1:]
    is_clockwise = (along[:, 0] * downward[:, 1] > along[:, 1] * downward[:, 0]).all()
    return is_clockwise and across > abs(down) and outline_size(polygon)[1] >= LEAST_THICKNESS


def _path_of(cuts: Cuts, starts_word: list[bool]) -> list[int]:
    """The best run of exactly one cut a character, from left to right; none if it is forced."""
    lefts, rights = cuts.boxes[:, ::2].T
    shared = np.minimum.outer(rights, rights) - np.maximum.outer(lefts, lefts)
    overlaps = shared.clip(0) / np.minimum.outer(rights - lefts, rights - lefts)
    may_follow = np.tri(len(lefts), k=-1, dtype=bool) & (overlaps < _MAX_OVERLAP)
    steps = np.where(
        may_follow, cuts.centers[:, None] - _OVERLAP * overlaps, -np.inf
    )  # to a row from a column
    free = cuts.centers.astype(float)
    for cut in range(len(free)):
        free[cut] = max(free[cut], (free + steps[cut]).max())
    scores, previous = cuts.centers, []
    for is_spaced in starts_word[1:]:
        reached = scores + steps
        previous.append(reached.argmax(axis=1))
        against = -cuts.starts_word if is_spaced else cuts.starts_word
        scores = reached.max(axis=1) - _SPACE * against.clip(0)
    if scores.max() < free.max() - _MOST_STRAIN:
        return []
    path = [int(scores.argmax())]
    for before in reversed(previous):
        path.append(int(before[path[-1]]))
    return path[::-1]
