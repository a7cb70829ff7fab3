"""Where the network sees the lettering run, so that a loose, tilted or curved word can be cut out again."""

import numpy as np

from scenetext_core.geometry import Array, edges_at, outline_from_edges
from scenetext_core.reading.outlines import run_of
from scenetext_core.recognition.line_strips import HEIGHT, STEP

_ALONG = np.linspace(-1, 1, 7)
_SIDES = 0.1  # the margin above and below the lettering, in its heights
_ENDS = 0.15


def refitted(outline: Array, band: Array, start: float = 0.0, stop: float = 1.0) -> Array | None:
    """An outline round the lettering between two places of the strip that was cut along `outline`.

    A row of `band` holds, for one column, the log odds that lettering is there. Then, in heights of the
    strip, it holds how far the lettering's middle lies below the strip's, how much taller the lettering is,
    and how far its foot lies to the right of its head. None if there is too little lettering to tell.
    """
    places = (np.arange(len(band)) + 0.5) / len(band)
    columns = np.flatnonzero((band[:, 0] > -1) & (start < places) & (places < stop))
    if len(columns) < 4:
        return None
    first, last = places[columns[[0, -1]]]
    middle, half = (first + last) / 2, (last - first) / 2
    powers = np.vander((places[columns] - middle) / half, 3)
    curves = np.linalg.solve(powers.T @ powers, powers.T @ band[columns, 1:])

    height_along = HEIGHT / (STEP * len(band))  # the strip's height as a share of its length
    thickness = max(1 + curves[-1, 1], 0.2)
    along = _ALONG * (1 + (0.5 / len(band) + _ENDS * thickness * height_along) / half)
    below, taller, lean = (np.vander(along, 3) @ curves).T
    reach = np.array([[-0.5 - _SIDES], [0.5 + _SIDES]])
    across = (middle + half * along + reach * lean * height_along).ravel()
    down = (0.5 + below + reach * np.maximum(1 + taller, 0.2)).reshape(-1, 1)
    top, bottom = edges_at(outline, across)
    beyond = (across - across.clip(0, 1))[:, None] * run_of(outline)
    return outline_from_edges(*(top + down * (bottom - top) + beyond).reshape(2, -1, 2))
