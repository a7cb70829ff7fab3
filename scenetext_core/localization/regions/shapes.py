"""The attributes of one region (section III-B of the MSER paper), measured along its boundary."""

# Numba treats Python's and NumPy's numbers alike.
# mypy: disable-error-code="return-value"

import math

import numpy as np
from numba import njit

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array
from scenetext_core.localization.regions.mser import START, STOP, TOP

MAX_RAYS = 48
MAX_SAMPLES = 128
CORNERS = 16
ALONG_STROKE = 3.0  # a ray this many times the mean has run down a stem, not across it
# Columns of `measure_shapes`.
X, Y, MAJOR, MINOR, ANGLE, CONVEX_AREA, STROKE, STROKE_VARIATION, STROKE_VARIANCE = range(9)
ROUGHNESS, JITTER, OUTER_LENGTH = range(9, 12)

_STEP_X = np.array([1, 1, 0, -1, -1, -1, 0, 1])
_STEP_Y = np.array([0, 1, 1, 1, 0, -1, -1, -1])
_COMPASS = np.exp(2j * np.pi * (np.arange(CORNERS) + 0.01) / CORNERS)


@kernel
def measure_shapes(
    table: Array, rank: Array, order: Array, plane: Array, pixels: Array
) -> tuple[Array, Array, Array]:
    """For each row of an MSER table: its numbers, its median color, and its hull's farthest points."""
    count, width = len(table), rank.shape[1]
    numbers, colors = np.zeros((count, 12), np.float32), np.zeros((count, 3), np.float32)
    corners = np.zeros((count, CORNERS, 2), np.float32)
    path = np.empty((2 * len(order) + 8, 2), np.int32)
    for i in range(count):
        start, stop, out = table[i, START], table[i, STOP], numbers[i]
        boundary = trace_boundary(
            rank, start, stop, table[i, TOP] % width - 1, table[i, TOP] // width - 1, path
        )
        hull = convex_hull(boundary)
        out[X], out[Y] = _centroid(order[start:stop], width)
        out[MAJOR], out[MINOR], out[ANGLE] = _axes(hull)
        out[CONVEX_AREA] = _polygon_area(hull)
        rays = stroke_rays(rank, start, stop, plane, boundary)
        out[STROKE], out[STROKE_VARIATION] = _stroke_width(rays, math.inf)
        out[STROKE_VARIANCE] = _stroke_width(rays, ALONG_STROKE * out[STROKE])[1] ** 2
        out[ROUGHNESS], out[JITTER] = signature_powers(boundary, out[X], out[Y])
        out[OUTER_LENGTH] = len(boundary)
        _median_color(order[start:stop], width, pixels, colors[i])
        _farthest_points(hull, corners[i])
    return numbers, colors, corners


@kernel
def trace_boundary(rank: Array, start: int, stop: int, first_x: int, first_y: int, path: Array) -> Array:
    """The outer boundary's pixels, clockwise from the region's first pixel, written into `path`."""
    x, y, heading, length, first_heading = first_x, first_y, 7, 0, -1
    while True:
        for turn in range(8):
            trial = (heading + 7 - (heading & 1) + turn) & 7
            if start <= rank[np.uint64(y + 1 + _STEP_Y[trial]), np.uint64(x + 1 + _STEP_X[trial])] < stop:
                break
        if x == first_x and y == first_y and trial == first_heading:
            return path[:length]
        if length == 0:
            first_heading = trial
        path[length, 0], path[length, 1] = x, y
        x, y, heading, length = x + _STEP_X[trial], y + _STEP_Y[trial], trial, length + 1


@kernel
def convex_hull(boundary: Array) -> Array:
    """The hull of the pixels as unit squares: down the right side, then up the left."""
    top, bottom = boundary[0, 1], boundary[0, 1]
    for k in range(len(boundary)):
        bottom = max(bottom, boundary[k, 1])
    rows = bottom - top + 2
    left, right = np.full(rows, 1 << 30), np.full(rows, 0)
    for k in range(len(boundary)):
        for row in range(boundary[k, 1] - top, boundary[k, 1] - top + 2):
            left[row], right[row] = min(left[row], boundary[k, 0]), max(right[row], boundary[k, 0] + 1)
    hull, size = np.empty((2 * rows, 2)), 0
    for k in range(2 * rows):
        row = k if k < rows else 2 * rows - 1 - k
        x, y = right[row] if k < rows else left[row], top + row
        while size >= 2:
            from_x, from_y = hull[size - 2, 0], hull[size - 2, 1]
            if (hull[size - 1, 0] - from_x) * (y - from_y) > (hull[size - 1, 1] - from_y) * (x - from_x):
                break
            size -= 1
        hull[size, 0], hull[size, 1] = x, y
        size += 1
    return hull[:size]


@kernel
def stroke_rays(rank: Array, start: int, stop: int, plane: Array, boundary: Array) -> Array:
    """Rows of x, y, direction and length: from evenly spaced boundary pixels, down the gradient, across."""
    height, width = plane.shape
    count = min(MAX_RAYS, len(boundary))
    rays, found = np.empty((count, 5)), 0
    for k in range(count):
        at = np.uint32(k * len(boundary)) // np.uint32(count)
        x, y = boundary[at, 0], boundary[at, 1]
        west, east, north, south = max(x - 1, 0), min(x + 1, width - 1), max(y - 1, 0), min(y + 1, height - 1)
        falling = np.int64(plane[north, west]) - np.int64(plane[south, east])
        rising = np.int64(plane[south, west]) - np.int64(plane[north, east])
        slope_x = falling + rising + 2 * (np.int64(plane[y, west]) - np.int64(plane[y, east]))
        slope_y = falling - rising + 2 * (np.int64(plane[north, x]) - np.int64(plane[south, x]))
        norm = math.sqrt(slope_x * slope_x + slope_y * slope_y)
        if norm == 0:
            continue
        dx, dy = slope_x / norm, slope_y / norm
        for length in range(1, height + width):
            if not start <= rank[np.uint32(y + 1.5 + length * dy), np.uint32(x + 1.5 + length * dx)] < stop:
                break
        ray = rays[found]
        ray[0], ray[1], ray[2], ray[3], ray[4] = x + 0.5 - dx / 2, y + 0.5 - dy / 2, dx, dy, length
        found += 1
    return rays[:found]


@kernel
def signature_powers(boundary: Array, center_x: float, center_y: float) -> tuple[float, float]:
    """Mean power of the centroid-distance signature through Haar's filter, and less its five-tap mean."""
    count = len(boundary)
    signature = np.empty(count + 4)
    for k in range(count + 4):
        at = k if k < count else k % count
        signature[k] = math.sqrt(
            (boundary[at, 0] + 0.5 - center_x) ** 2 + (boundary[at, 1] + 0.5 - center_y) ** 2
        )
    roughness = jitter = 0.0
    for k in range(count):
        around = signature[k] + signature[k + 1] + signature[k + 3] + signature[k + 4]
        roughness += (signature[k + 1] - signature[k]) ** 2 / 2
        jitter += (0.8 * signature[k + 2] - 0.2 * around) ** 2
    return roughness / count, jitter / count


@njit(forceinline=True)
def _place(position: int, width: int) -> tuple[int, int]:
    """Its column and row. Unsigned numbers divide several times as fast."""
    row = np.int64(np.uint32(position) // np.uint32(width))
    return position - row * width, row


@njit(nogil=True)
def _centroid(positions: Array, width: int) -> tuple[float, float]:
    sum_x = sum_y = count = 0
    for k in range(0, len(positions), 1 + len(positions) // 2048):
        x, y = _place(positions[k], width)
        sum_x, sum_y, count = sum_x + x, sum_y + y, count + 1
    return sum_x / count - 0.5, sum_y / count - 0.5


@njit(nogil=True)
def _axes(hull: Array) -> tuple[float, float, float]:
    """The longest chord, the span across it, and the chord's angle."""
    longest = dx = dy = 0.0
    for a in range(len(hull)):
        for b in range(a):
            x, y = hull[a, 0] - hull[b, 0], hull[a, 1] - hull[b, 1]
            if x * x + y * y > longest:
                longest, dx, dy = x * x + y * y, x, y
    low, high = math.inf, -math.inf
    for a in range(len(hull)):
        across = hull[a, 1] * dx - hull[a, 0] * dy
        low, high = min(low, across), max(high, across)
    return math.sqrt(longest), (high - low) / math.sqrt(longest), math.atan2(dy, dx)


@njit(nogil=True)
def _polygon_area(hull: Array) -> float:
    twice = 0.0
    for a in range(len(hull)):
        twice += hull[a - 1, 0] * hull[a, 1] - hull[a, 0] * hull[a - 1, 1]
    return twice / 2


@njit(nogil=True)
def _stroke_width(rays: Array, longest: float) -> tuple[float, float]:
    """The mean length of the rays up to `longest`, and their standard deviation over that mean."""
    count = total = squares = 0.0
    for length in rays[:, 4]:
        if length <= longest:
            count, total, squares = count + 1, total + length, squares + length * length
    if count == 0:
        return 1.0, 0.0
    mean, square = total / count, squares / count
    return mean, math.sqrt(max(square - mean * mean, 0.0)) / mean


@njit(nogil=True)
def _median_color(positions: Array, width: int, pixels: Array, out: Array) -> None:
    counts, total = np.zeros((3, 256), np.int32), 0
    for k in range(0, len(positions), 1 + len(positions) // MAX_SAMPLES):
        x, y = _place(positions[k], width)
        total += 1
        for channel in range(3):
            counts[channel, pixels[np.uint64(y - 1), np.uint64(x - 1), channel]] += 1
    for channel in range(3):
        value, reached = 0, counts[channel, 0]
        while 2 * reached < total:
            value += 1
            reached += counts[channel, value]
        out[channel] = value


@njit(nogil=True)
def _farthest_points(hull: Array, out: Array) -> None:
    for k in range(CORNERS):
        farthest = -math.inf
        for a in range(len(hull)):
            reach = hull[a, 0] * _COMPASS[k].real + hull[a, 1] * _COMPASS[k].imag
            if reach > farthest:
                farthest, out[k, 0], out[k, 1] = reach, hull[a, 0], hull[a, 1]


@kernel
def repeats_earlier_plane(box: Array, plane: Array) -> Array:
    """Which boxes nearly coincide with one from an earlier plane. `plane` must be sorted."""
    repeats = np.zeros(len(box), np.bool_)
    for i in range(len(box)):
        for j in range(len(box)):
            if plane[j] == plane[i] or repeats[i]:
                break
            width = min(box[i, 2], box[j, 2]) - max(box[i, 0], box[j, 0])
            if width > 0:
                height = min(box[i, 3], box[j, 3]) - max(box[i, 1], box[j, 1])
                span_x = max(box[i, 2], box[j, 2]) - min(box[i, 0], box[j, 0])
                span_y = max(box[i, 3], box[j, 3]) - min(box[i, 1], box[j, 1])
                repeats[i] = width * height > 0.6 * span_x * span_y
    return repeats
