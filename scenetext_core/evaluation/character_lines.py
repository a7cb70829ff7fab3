"""The MSER paper's line measure (section IV), on labels that box each character."""

import numpy as np
import shapely

from scenetext_core.datasets.labels import Character, upright_box
from scenetext_core.evaluation import overlap
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.geometry import Array

FOUND_CHARACTERS = 0.8
# Ours: the paper says neither when a character is "contained", nor which words make one line.
HELD_SHARE = 0.5
SHARED_HEIGHT, HEIGHT_RATIO, GAP_IN_HEIGHTS = 0.5, 2.0, 1.5


def credit_character_lines(truth: Truth, found: Array) -> tuple[list[Array], Array, Array]:
    """Each text line's box and credit, and each detection's credit.

    Detections are pooled. One that holds characters of missed lines only is neither right nor false.
    """
    shapes = overlap.to_shapes([character.polygon for character in truth.characters])
    has_area = shapely.area(shapes) > 0
    characters, shapes = (
        [c for c, keep in zip(truth.characters, has_area, strict=True) if keep],
        shapes[has_area],
    )
    shared = overlap.shared_areas(shapes, found)
    is_held = overlap.covered_shares(shapes, found, shared, HELD_SHARE) > HELD_SHARE
    holds = shared > HELD_SHARE * shapely.area(shapes)[:, None]
    detection_credit = np.where(holds.any(axis=0), np.nan, 0.0)
    boxes, line_credit = [], []
    for members in text_lines(characters):
        boxes.append(upright_box(*shapely.total_bounds(shapes[members])))
        line_credit.append(is_hit := is_held[members].mean() > FOUND_CHARACTERS)
        if is_hit:
            detection_credit[holds[members].any(axis=0)] = 1
    return boxes, np.array(line_credit, float), detection_credit


def text_lines(characters: list[Character]) -> list[list[int]]:
    """The indices of each line's characters. Words side by side, level and of like height, make a line."""
    words: dict[int, list[int]] = {}
    for index, character in enumerate(characters):
        if not character.ignored:
            words.setdefault(character.word, []).append(index)
    corners = [np.concatenate([characters[i].polygon for i in members]) for members in words.values()]
    left, top, right, bottom = np.reshape([[*c.min(axis=0), *c.max(axis=0)] for c in corners], (-1, 4)).T
    height, line_of = bottom - top, np.arange(len(words))
    for word in range(len(words)):
        lower, higher = np.minimum(height, height[word]), np.maximum(height, height[word])
        joins = (
            (np.minimum(bottom, bottom[word]) - np.maximum(top, top[word]) > SHARED_HEIGHT * lower)
            & (higher <= HEIGHT_RATIO * lower)
            & (np.maximum(left, left[word]) - np.minimum(right, right[word]) <= GAP_IN_HEIGHTS * higher)
        )
        line_of[np.isin(line_of, line_of[joins])] = line_of[word]
    lines: dict[int, list[int]] = {}
    for line, members in zip(line_of.tolist(), words.values(), strict=True):
        lines.setdefault(line, []).extend(members)
    return list(lines.values())
