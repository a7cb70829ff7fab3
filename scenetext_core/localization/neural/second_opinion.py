"""A second opinion on a doubtful line, from a network that sees it larger and has learned to spell."""

from collections.abc import Sequence

import numpy as np

from scenetext_core.geometry import Array, outline_size, straighten
from scenetext_core.localization.neural.patches import pyramid_level
from scenetext_core.localization.neural.traces import Trace
from scenetext_core.localization.regions.looks import Look
from scenetext_core.networks import Network
from scenetext_core.odds import logit
from scenetext_core.recognition.crops import resized, to_gray
from scenetext_core.recognition.line_strips import HEIGHT, network_input, strip_width

DOUBTFUL = (0.12, 0.9)  # first scores outside this range stand as they are
MARGIN = 0.15  # line heights
MOST_WIDTH = 12 * HEIGHT  # the middle of a longer line speaks for all of it


def is_doubtful(first_scores: Array) -> Array:
    return (DOUBTFUL[0] < first_scores) & (first_scores < DOUBTFUL[1])


def line_crop(trace: Trace, looks: Sequence[Look]) -> Array:
    """Straightened and gray, from the closest of `looks` that shows it."""
    polygon = trace.outline.padded(MARGIN)
    middle = polygon.mean(axis=0)
    look = [looks[0], *(it for it in looks if ((it.box[:2] < middle) & (middle < it.box[2:])).all())][-1]
    level = int(pyramid_level(outline_size(polygon)[1] / look.step / HEIGHT, look.planes))
    crop = straighten(look.planes.pyramid[level], look.to_own(polygon) / 2**level, HEIGHT)
    return to_gray(crop[:, max(crop.shape[1] - MOST_WIDTH, 0) // 2 :][:, :MOST_WIDTH])


def checked(crop: Array, checker: Network) -> Array:
    """How much a `line_crop` looks like text, how many letters it shows and how surely, and its length."""
    strip = resized(crop, strip_width(aspect := crop.shape[1] / HEIGHT), HEIGHT)
    is_text, letters = checker(strips=network_input(strip)[None, None])[0][0].T
    count = np.count_nonzero(letters)
    chances = np.array([is_text.mean(), is_text.max()]).clip(0.002, 0.998)
    return np.array([*logit(chances), np.log1p(count), letters.sum() / (count + 0.1), np.log(aspect)])


def opinion_features(first_scores: Array, checks: Array) -> Array:
    """`checks` has a row from `checked` for each line."""
    return np.column_stack([logit(first_scores.clip(0.002, 0.998)), checks])
