"""The two kinds of keypoint: the paper's SIFT points, and our grid of learned descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.crops import ink_of, resized, stretched
from scenetext_core.recognition.network import MODELS_FOLDER, Layer, load_network, standardized

SIFT_SIDE = 48
SIFT_PADDING = 12
SIFT_LENGTH = 128

GRID_SIDE = 32
GRID_LENGTH = 32
GRID_POSITIONS = ((np.mgrid[:4, :4][::-1].reshape(2, -1).T + 0.5) / 4 - 0.5).astype(np.float32)
DESCRIPTOR_FILE = "character-descriptor.npz"
DESCRIPTOR_LAYERS = (
    Layer(32, kernel=(4, 4), stride=(2, 2)),
    Layer(32),
    Layer(64, stride=(2, 2)),
    Layer(64, adds_input=True),
    Layer(96, stride=(2, 2)),
    Layer(96, adds_input=True),
    Layer(GRID_LENGTH, kernel=(1, 1), padding=(0, 0)),
)
_BATCH = 16  # small enough for each layer's work to stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Keypoints:
    """Parallel arrays. Positions follow section 3.2.2: (x / w - 0.5, y / h - 0.5)."""

    descriptors: Array
    positions: Array
    sizes: Array  # diameters, as shares of the crop's side
    is_binarized: Array  # found on the black-and-white copy

    def __len__(self) -> int:
        return len(self.positions)


def find_sift(gray: Array, limit: int = 500) -> tuple[Array, Array, Array]:
    """Descriptors (`uint8`), pixel positions and diameters. The edge test is lax, or strokes get none."""
    sift = cv2.SIFT.create(limit, 3, 0.02, 40, 1.6, cv2.CV_8U)
    points, descriptors = sift.detectAndCompute(gray, None)
    if not points:
        return np.zeros((0, SIFT_LENGTH), np.uint8), np.zeros((0, 2), np.float32), np.zeros(0, np.float32)
    found = np.array([(*point.pt, point.size) for point in points[:limit]], np.float32)
    return descriptors[:limit], found[:, :2], found[:, 2]


def sift_keypoints(crop: Array) -> Keypoints:
    """Section 3.2.1: SIFT on a prepared crop and on its binarized copy, stretched square and padded."""
    gray = stretched(resized(crop, SIFT_SIDE, SIFT_SIDE))
    is_ground = ink_of(gray) == 0
    ground = int(np.median(gray[is_ground])) if is_ground.any() else 0
    copies = (gray, ground), (is_ground.astype(np.uint8) * 255, 255 * int(is_ground.any()))
    found = [find_sift(np.pad(copy, SIFT_PADDING, constant_values=fill)) for copy, fill in copies]
    descriptors, points, sizes = (np.concatenate(parts) for parts in zip(*found, strict=True))
    is_binarized = np.arange(len(points)) >= len(found[0][0])
    return Keypoints(descriptors, (points - SIFT_PADDING) / SIFT_SIDE - 0.5, sizes / SIFT_SIDE, is_binarized)


def grid_keypoints(descriptors: Array) -> Keypoints:
    """One crop's row of `grid_descriptors`, with its positions."""
    count = len(GRID_POSITIONS)
    return Keypoints(descriptors, GRID_POSITIONS, np.full(count, 0.25), np.zeros(count, bool))


def grid_descriptors(crops: Sequence[Array], folder: Path = MODELS_FOLDER) -> Array:
    """(crops, 16, 32): a descriptor of length 1 at each of `GRID_POSITIONS` on each prepared crop."""
    network = load_network(folder / DESCRIPTOR_FILE, DESCRIPTOR_LAYERS)
    found = np.empty((len(crops), len(GRID_POSITIONS), GRID_LENGTH), np.float32)
    for start in range(0, len(crops), _BATCH):
        output = network(descriptor_input(crops[start : start + _BATCH]))
        found[start : start + _BATCH] = output.reshape(-1, *found.shape[1:])
    return found / np.maximum(np.linalg.norm(found, axis=2, keepdims=True), 1e-6)


def descriptor_input(crops: Sequence[Array]) -> Array:
    """Each crop stretched square, beside a plane that holds the proportions lost in stretching."""
    batch = np.empty((len(crops), GRID_SIDE, GRID_SIDE, 2), np.float32)
    for planes, crop in zip(batch, crops, strict=True):
        planes[..., 0] = standardized(resized(crop, GRID_SIDE, GRID_SIDE))
        planes[..., 1] = min(max(np.log(crop.shape[1] / crop.shape[0]), -2), 2)
    return batch
