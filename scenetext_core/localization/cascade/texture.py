"""Haralick's texture features of a region's box, and the network that judges them (section III-F-9)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scenetext_core.compiled import fast_kernel
from scenetext_core.geometry import Array
from scenetext_core.localization.dense import DenseNetwork
from scenetext_core.localization.regions.measurement import RegionMeasurement
from scenetext_core.networks import MODELS

OFFSETS = (1, 2, 4, 8, 16)
LEVELS = 8
PADDING = 2  # the step down to the ground is part of a letter's texture
MAX_SAMPLES = 400
SCALED_SIDE, SCALED_PADDING = 24, 0.12  # a scaled window's pixels each way, and its room in region sizes
MIN_SPAN = 24  # gray levels; a flatter channel is not stretched further, or noise would pass for texture
_STEPS = np.array([(d * x, d * y) for d in OFFSETS for x, y in ((1, 0), (1, 1), (0, 1), (-1, 1))])


@dataclass(frozen=True)
class TextureJudge:
    """The paper's network, with the window that its weights were fitted for."""

    inputs: Callable[[Array, Array], Array]
    network: DenseNetwork


class TextureScores:
    """The network's confidence in each region, worked out when first asked for."""

    def __init__(self, found: RegionMeasurement, judge: TextureJudge) -> None:
        self._looks, self._look_of, self._judge = found.looks, found.look_of, judge
        self._boxes = np.concatenate([look.regions.box for look in found.looks])
        self._scores = np.full(len(self._boxes), np.nan)

    def __getitem__(self, rows: Array) -> Array:
        missing = rows[np.isnan(self._scores[rows])]
        for place in np.unique(self._look_of[missing]).tolist():
            own = missing[self._look_of[missing] == place]
            features = self._judge.inputs(to_ycbcr(self._looks[place].planes.pixels), self._boxes[own])
            self._scores[own] = self._judge.network.scores(features)
        return self._scores[rows]


def to_ycbcr(pixels: Array) -> Array:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)


def network_inputs(ycbcr: Array, boxes: Array) -> Array:
    """180 features a box, at the picture's own scale. Square roots even out their long tails."""
    features = haralick_features(ycbcr, _padded(ycbcr, boxes, PADDING), MAX_SAMPLES)
    return np.sqrt(features.reshape(len(boxes), 180))


def scaled_inputs(ycbcr: Array, boxes: Array) -> Array:
    """The same with each box stretched to one size, so that an offset is a share of the letter."""
    room = np.ceil(SCALED_PADDING * np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(axis=1, keepdims=True)))
    windows = np.empty((len(boxes), SCALED_SIDE, SCALED_SIDE, 3), np.uint8)
    for window, (left, top, right, bottom) in zip(windows, _padded(ycbcr, boxes, room).tolist(), strict=True):
        method = cv2.INTER_AREA if min(right - left, bottom - top) > SCALED_SIDE else cv2.INTER_LINEAR
        cv2.resize(ycbcr[top:bottom, left:right], window.shape[:2], window, interpolation=method)
    places = SCALED_SIDE * (np.arange(len(boxes), dtype=np.int64)[:, None] * [0, 1, 0, 1] + [0, 0, 1, 1])
    features = haralick_features(windows.reshape(-1, SCALED_SIDE, 3), places, SCALED_SIDE**2)
    return np.sqrt(features.reshape(len(boxes), 180))


def _padded(ycbcr: Array, boxes: Array, room: Array | int) -> Array:
    return np.clip(boxes + room * np.array([-1, -1, 1, 1]), 0, ycbcr.shape[1::-1] * 2).astype(np.int64)


def judges_in(folder: Path) -> dict[str, TextureJudge]:
    """By the choices of the setting `texture_window`."""
    return {
        "plain": TextureJudge(network_inputs, DenseNetwork(folder / "texture.onnx")),
        "scaled": TextureJudge(scaled_inputs, DenseNetwork(folder / "texture-scaled.onnx")),
    }


JUDGES = judges_in(MODELS)


@fast_kernel
def haralick_features(image: Array, boxes: Array, max_samples: int) -> Array:
    """Contrast, energy and homogeneity, by box, channel and step. A step too long for the box gives zeros.

    Each channel's range in the box is cut into eight levels. Large boxes are sampled on a grid.
    """
    features = np.zeros((len(boxes), 3, len(_STEPS), 3), np.float32)
    level, counts = np.zeros(256, np.uint8), np.zeros((LEVELS, LEVELS), np.float32)
    for b in range(len(boxes)):
        left, top, right, bottom = boxes[b, 0], boxes[b, 1], boxes[b, 2], boxes[b, 3]
        stride = math.ceil(math.sqrt((right - left) * (bottom - top) / max_samples))
        for channel in range(3):
            low, high = 255, 0
            for y in range(top, bottom, stride):
                for x in range(left, right, stride):
                    low, high = min(low, image[y, x, channel]), max(high, image[y, x, channel])
            for value in range(256):
                level[value] = min(max(value - low, 0) * LEVELS // max(high - low + 1, MIN_SPAN), LEVELS - 1)
            for s in range(len(_STEPS)):
                dx, dy = _STEPS[s, 0], _STEPS[s, 1]
                counts.fill(0)
                for y in range(top, bottom - dy, stride):
                    row, other_row = image[y], image[y + dy]
                    for x in range(left + max(-dx, 0), right - max(dx, 0), stride):
                        counts[
                            level[row[np.uint64(x), channel]], level[other_row[np.uint64(x + dx), channel]]
                        ] += 1
                total = contrast = energy = homogeneity = 0.0
                for i in range(LEVELS):
                    for j in range(LEVELS):
                        both_ways = counts[i, j] + counts[j, i]
                        total += both_ways
                        contrast += both_ways * (i - j) ** 2
                        energy += both_ways * both_ways
                        homogeneity += both_ways / (1 + (i - j) ** 2)
                if total:
                    out = features[b, channel, s]
                    out[0], out[1], out[2] = contrast / total, energy / total**2, homogeneity / total
    return features
