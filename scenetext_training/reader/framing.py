"""Turns flat lettering or a real crop into one more strip, framed as a finder or a person might frame it."""

import math
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.recognition.line_strips import HEIGHT, STEP, strip_width
from scenetext_training.characters.augmentation import captured, painted
from scenetext_training.reader import wear
from scenetext_training.reader.poses import Pose, random_pose

EM = 36  # pixels, of the lettering
WIDTHS = (40, 56, 72, 88, 104, 120, 144, 176, 216, 272, 352)  # strips of one width make a batch
_BAND = np.dstack(np.meshgrid(np.linspace(-0.5, 0.5, 13), [-0.5, 0.5]))  # a line's top and bottom
_KNOTS = 5  # along a real crop, between which it is stretched


class Framed(NamedTuple):
    """`band` is what the network's output of that name should be, where it is known."""

    gray: Array
    band: Array | None = None


def framed_lettering(
    ink: Array, count: int, others: Sequence[Array], grounds: list[Array], random: Random, is_print: bool
) -> Framed:
    """`ink` shows `count` characters. Parts of `others` may stand round it."""
    ink = wear.worn(ink, random, is_print)
    tall, long = ink.shape
    pose = random_pose(tall, long, random, is_print)
    edges = pose.placed(_BAND * (long, tall))
    looseness = random.choice([0.08, 0.08, 0.15, 0.15, 0.25, 0.25, 0.5, 0.8]) * min(tall, EM)
    before, after = (np.array([random.uniform(-0.2, 1) * looseness for _ in "xy"]) for _ in "ab")
    if tall > 0.85 * EM and random.random() < 0.2:  # an outline may clip the marks above or below
        random.choice([before, after])[1] = -random.uniform(0.04, 0.17) * EM
    corner = edges.min(axis=(0, 1)) - before
    extent = np.maximum(edges.max(axis=(0, 1)) + after - corner, 8)
    width = _batch_width(extent[0] / extent[1], count, random)
    scale = (width, HEIGHT) / extent
    pose = pose.fitted(corner, scale)

    letter_height = 0.6 * EM * min(scale[1], 1.5)
    strip = pose.seen(*_among_neighbors(ink, others, random), width, HEIGHT)
    if is_print:
        picture = wear.printed(strip, random)
    else:
        picture = painted(strip, letter_height, grounds, random)
        if random.random() < 0.3:
            wear.put_on_plate(picture, _plate(pose, tall, long, random), grounds, random)
    gray = captured(wear.shaken(picture, letter_height, random), letter_height, random)
    return Framed(wear.exposed(gray, letter_height, random), _band((edges - corner) * scale, width))


def framed_crop(gray: Array, count: int, random: Random) -> Framed:
    tall, long = gray.shape
    width = _batch_width(long / tall, count, random)
    reach = random.choice([0.04, 0.12, 0.22]) * min(tall, long)
    moves = (
        np.frombuffer(random.randbytes(8 + 4 * _KNOTS), np.uint8).reshape(2, 2, -1) / 255
    )  # (x or y, row, ...)
    outward = np.array([[(-1, 1), (-1, 1)], [(-1, -1), (1, 1)]])
    corners = (outward + 1) / 2 * np.reshape((long, tall), (2, 1, 1)) + outward * (
        1.5 * moves[..., :2] - 0.6
    ) * reach
    knots = corners @ _between(2, _KNOTS, False) - 0.5
    if random.random() < 0.5:
        knots += (moves[..., 2:] - 0.5) * 0.2 * min(tall, long / 2)
    x, y = _between(2, HEIGHT).T @ knots.astype(np.float32) @ _between(_KNOTS, width)
    strip = cv2.remap(gray, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return Framed(wear.varied(strip, tall, random))


@cache
def _between(knots: int, count: int, is_centered: bool = True) -> Array:
    """Multiplying values at `knots` even places by this interpolates them at `count` places."""
    places = (np.arange(count) + 0.5) / count if is_centered else np.linspace(0, 1, count)
    return np.maximum(1 - np.abs(places * (knots - 1) - np.arange(knots)[:, None]), 0).astype(np.float32)


def _batch_width(aspect: float, count: int, random: Random) -> int:
    """At times as for a second look, which knows the `count` of characters."""
    wanted = strip_width(aspect, count * (random.random() < 0.4)) * math.exp(random.gauss(0, 0.1))
    return min(WIDTHS, key=lambda width: abs(width - max(wanted, 1.4 * STEP * count)))


def _among_neighbors(
    ink: Array, others: Sequence[Array], random: Random
) -> tuple[Array, tuple[float, float]]:
    """A sheet with other lines above, below or beside `ink`, and where the middle of that is."""
    tall, long = ink.shape
    if random.random() > 0.4:
        return ink, (long / 2, tall / 2)
    room = 2 * EM
    sheet = cv2.copyMakeBorder(ink, room, room, room, room, cv2.BORDER_CONSTANT)
    for view in (sheet, sheet[::-1, ::-1]):
        flip = 1 if view is sheet else -1
        if random.random() < 0.55:
            line = random.choice(others)[::flip, ::flip]
            top, left = room + tall + round(EM * random.uniform(0.06, 0.5)), random.randrange(room + EM)
            under = view[top:, left:][: len(line), : line.shape[1]]
            under[:] = line[: len(under), : under.shape[1]]
        if random.random() < 0.2:  # less than half of a letter, which is not to be read
            sliver = random.choice(others)[:tall, ::flip][:, :6]
            view[room:, room + long + round(EM * random.uniform(0.2, 0.4)) :][
                : len(sliver), : sliver.shape[1]
            ] = sliver
    return sheet, (room + long / 2, room + tall / 2)


def _plate(pose: Pose, tall: int, long: int, random: Random) -> Array:
    """The outline of the sign, or of the ring, that the lettering is on."""
    gap = random.uniform(0.08, 0.45) * EM
    ends, sides = np.array([random.choice([gap, gap, 1.2 * EM]) for _ in range(4)]).reshape(2, 2)
    top, bottom = pose.placed(_BAND * (long + ends.sum(), tall + sides.sum()) + np.diff([ends, sides]).T / 2)
    return np.concatenate([top, bottom[::-1]]).round().astype(np.int32)


def _band(edges: Array, width: int) -> Array:
    top, bottom = edges
    (x, y), (across, down) = ((top + bottom) / 2).T, (bottom - top).T
    columns = np.arange(STEP / 2, width, STEP)
    shape = [np.interp(columns, x, values) / HEIGHT for values in (y - HEIGHT / 2, down - HEIGHT, across)]
    return np.stack([(x[0] < columns) & (columns < x[-1]), *shape], axis=1, dtype=np.float32)
