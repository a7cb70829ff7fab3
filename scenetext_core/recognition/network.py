"""Runs the two small convolutional networks, the descriptor and the cutter, in NumPy."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scenetext_core.geometry import Array

MODELS_FOLDER = Path(__file__).parents[1] / "models"


@dataclass(frozen=True)
class Layer:
    """A convolution, and a ReLU unless it is the last. Pairs are (down, across)."""

    channels: int
    kernel: tuple[int, int] = (3, 3)
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int] = (1, 1)
    spacing: int = 1  # between the kernel's columns
    adds_input: bool = False


@dataclass(frozen=True, eq=False)
class Network:
    """Layer i has `weights{i}`, shaped (kernel rows x columns x inputs, channels), and `bias{i}`."""

    layers: tuple[Layer, ...]
    arrays: dict[str, Array]

    def __call__(self, batch: Array) -> Array:
        """(pictures, rows, columns, channels) in and out."""
        for index, layer in enumerate(self.layers):
            output = _convolve(batch, self.arrays[f"weights{index}"], layer)
            output += self.arrays[f"bias{index}"]
            if index < len(self.layers) - 1:
                np.maximum(output, 0, out=output)
            batch = output + batch if layer.adds_input else output
        return batch


@cache
def load_network(path: Path, layers: tuple[Layer, ...]) -> Network:
    with np.load(path, allow_pickle=False) as archive:
        return Network(layers, {name: array.astype(np.float32) for name, array in archive.items()})


def standardized(gray: Array) -> Array:
    """Mean 0 and, unless the picture is almost flat, deviation 1."""
    mean, deviation = cv2.meanStdDev(gray)
    return (gray.astype(np.float32) - mean.item()) * (1 / (deviation.item() + 2))


def _convolve(batch: Array, weights: Array, layer: Layer) -> Array:
    (count, height, width, depth), (down, across) = batch.shape, layer.padding
    padded = np.zeros((count, height + 2 * down, width + 2 * across, depth), np.float32)
    padded[:, down : down + height, across : across + width] = batch
    span = layer.kernel[0], (layer.kernel[1] - 1) * layer.spacing + 1
    windows = sliding_window_view(padded, span, axis=(1, 2))  # type: ignore[call-overload]
    windows = windows[:, :: layer.stride[0], :: layer.stride[1], ..., :: layer.spacing]
    rows = windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, len(weights))
    return (rows @ weights).reshape(*windows.shape[:3], -1)
