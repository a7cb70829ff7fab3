"""Rows that a finder may take for text: barcodes, windows, lamps and dashed rules."""

from random import Random

import cv2
import numpy as np

from scenetext_core.geometry import Array


def pattern(random: Random) -> Array:
    """Flat ink, from 0 to 255."""
    if random.random() < 0.25:
        widths = random.choices([1, 2, 2, 3, 5], k=2 * random.randint(8, 30) + 1)
        return np.tile(np.repeat(np.resize(np.array([255, 0], np.uint8), len(widths)), widths), (30, 1))
    width, height = random.randint(5, 30), random.choice([2, 4, random.randint(6, 28), random.randint(6, 28)])
    cell, top = (
        np.zeros((max(height + 2, 14), width + random.randint(3, 20)), np.uint8),
        max(7 - height // 2, 1),
    )
    if random.random() < 0.3:  # always filled, or it would be a zero
        cv2.ellipse(cell, ((width / 2, top + height / 2), (width, height), 0), 255, cv2.FILLED)
    else:
        cv2.rectangle(cell, (1, top, width, height), 255, random.choice([cv2.FILLED, cv2.FILLED, 2]))
    return np.tile(cell, random.randint(5, 12))
