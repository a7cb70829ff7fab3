"""The picture chooses its own scale: a first look at all of it, then closer ones where small text is likely.

The region network is its own scout. It scores even the blur that a word shrinks to, and guesses its height.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.images import Picture
from scenetext_core.localization.neural.features import letter_sizes
from scenetext_core.localization.neural.scores import RegionScores
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.planes import Planes, working_pixels
from scenetext_core.localization.regions.regions import Regions

FIRST_SIDES = (640, 2048)  # the first look shows the picture at a quarter of its size, within these
# Heights of lines, in pixels of the look that sees them.
SMALL = 16  # a lower line earns a closer look
TINY = 5  # and one this low, a look twice as close again
HANDED_OVER = 11  # a lower line is left to the closer look
TAKEN_OVER = 24  # a higher one is left to the farther look
# Print that the network is sure of gains nothing from a closer look once it is this high. The more there is,
# the more a look costs, and the likelier it is prose, which is found whole at a lower height than receipts.
SURE_PRINT, LEGIBLE = (100, 300, 1500, 2500), (SMALL, 10.5, 10, 7.5)  # counts of regions, and their heights
SURE = 0.9  # in region score
LEAST_GAIN = 1.25  # in size, that is worth another look
LIKELY = 0.15  # the least region score that hints at text
LEAST_EVIDENCE = 0.5  # summed over a window's hints
ROOM = 2.5  # line heights round each hint
CELL = 8  # pixels; windows are drawn on a grid this coarse
OVERHEAD = 15_000  # pixels that could be searched in the time that one more window takes
TILE, OVERLAP = 1000, 64  # pixels; a larger window is searched in parts, which bounds memory
MAX_PIXELS = 64e6  # of the whole picture at the closest look's size

Search = Callable[[Planes, tuple[int, ...]], tuple[Regions, RegionScores]]


@dataclass(frozen=True, eq=False)
class ScoredLook:
    """`scores` are in the look's own pixels, as its regions are."""

    look: Look
    scores: RegionScores

    def only(self, is_kept: Array) -> ScoredLook:
        return ScoredLook(replace(self.look, regions=self.look.regions[is_kept]), self.scores.only(is_kept))

    @property
    def heights(self) -> Array:
        """Of each region's line, or of the region itself if the network made nothing of it."""
        is_known = self.scores.region > 0
        return np.where(is_known, self.scores.line_height, letter_sizes(self.look.regions))

    def lies_in(self, boxes: Array) -> Array:
        """Which regions have the middle of their line in one of these boxes of the full picture."""
        middles = self.look.to_working(self.scores.line_center[:, None].view(float))[:, None]
        is_within: Array = (boxes[:, :2] <= middles) & (middles < boxes[:, 2:])
        return np.any(np.all(is_within, axis=2), axis=1)


def chosen_looks(picture: Picture, search: Search) -> list[ScoredLook]:
    """From far to near. `search(planes, place)` is given a closer look's place, which identifies it."""
    full = np.array([picture.width, picture.height])
    side = int(np.clip(full.max() / 4, *FIRST_SIDES))
    planes = Planes(
        working_pixels(picture, side if full.max() > LEAST_GAIN * side else round(LEAST_GAIN * side))
    )
    regions, scores = search(planes, ())
    # Until the closest look is known, the full picture's pixels stand in for the working ones.
    latest = [ScoredLook(Look(planes, regions, stretch=full / planes.pixels.shape[1::-1]), scores)]
    farther: list[ScoredLook] = []
    while len(hints := _hints(latest)) and (zoom := _next_zoom(picture, latest[0].look.step, hints)):
        step = latest[0].look.step
        windows = _windows(hints, full, step, zoom)
        if not len(windows):
            break
        farther += (it.only(~it.lies_in(windows) | (it.heights >= HANDED_OVER)) for it in latest)
        latest = list(_closer_looks(picture, windows, zoom, TAKEN_OVER * step, search))
    unit = latest[0].look.stretch
    return [
        ScoredLook(replace(it.look, corner=it.look.corner / unit, stretch=it.look.stretch / unit), it.scores)
        for it in (*farther, *latest)
    ]


def _hints(looks: list[ScoredLook]) -> Array:
    """A row for each region that may be small text: its box and its line's height, in full, and its score."""
    rows = []
    for seen in looks:
        look, scores = seen.look, seen.scores
        # The neighbors of a barely legible word cannot vouch for it, so its own look counts too.
        likelihood = np.maximum(scores.region, (scores.line_height < 1.5 * TINY) * scores.own / 2)
        is_hint = (likelihood >= LIKELY) & (scores.line_height < SMALL) & ~_is_in_legible_print(seen)
        boxes = look.to_working(look.regions.box[is_hint].reshape(-1, 2)).reshape(-1, 4)
        rows.append(np.column_stack([boxes, look.step * scores.line_height[is_hint], likelihood[is_hint]]))
    return np.concatenate(rows)


def _is_in_legible_print(seen: ScoredLook) -> Array:
    """Which regions lie among many sure ones that are high enough, both all in all and just there."""
    heights = seen.scores.line_height
    is_sure = (seen.scores.region > SURE) & (heights < SMALL)
    legible = np.interp(count := np.count_nonzero(is_sure), SURE_PRINT, LEGIBLE)
    if count < SURE_PRINT[0] or np.median(heights[is_sure]) < legible:
        return np.zeros(len(heights), bool)
    columns, rows = (seen.look.regions.centroid // CELL).astype(int).T
    surplus = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(surplus, (rows[is_sure], columns[is_sure]), heights[is_sure] - 0.8 * legible)
    return cv2.blur(surplus, (5, 3))[rows, columns] > 1e-6


def _next_zoom(picture: Picture, step: float, hints: Array) -> float | None:
    """The next look's size, as a share of the picture's own. `None` if there is no more to see."""
    zoom = (4 if np.median(hints[:, 4]) < TINY * step else 2) / step
    zoom = 1 if zoom > 0.6 else zoom  # one more look would cost more than it saves
    zoom = min(zoom, math.sqrt(MAX_PIXELS / (picture.width * picture.height)))
    return zoom if zoom * step > LEAST_GAIN else None


def _windows(hints: Array, full: Array, step: float, zoom: float) -> Array:
    """Boxes that do not overlap, round the hints that add up to enough."""
    cell = CELL * step
    room = ROOM * np.maximum(hints[:, 4:5], 6 * step) * [-1, -1, 1, 1]
    cells = ((hints[:, :4] + room) / cell + [0, 0, 1, 1]).clip(0).astype(int)
    grid = np.zeros(np.ceil(full[::-1] / cell).astype(int), np.uint8)
    for left, top, right, bottom in cells.tolist():
        grid[top:bottom, left:right] = 1
    count, labels, stats, _ = cv2.connectedComponentsWithStats(grid, connectivity=4)
    is_worthy = np.bincount(labels[cells[:, 1], cells[:, 0]], hints[:, 5], count) >= LEAST_EVIDENCE
    boxes = cell * np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])[is_worthy]
    return _united(np.minimum(boxes, np.tile(full, 2)), OVERHEAD / zoom**2)


def _united(boxes: Array, slack: float) -> Array:
    """Boxes become one where they overlap, or where that adds no more area than `slack`."""
    united = np.zeros((0, 4))
    for box in boxes:
        while len(united):
            both = np.hstack([np.minimum(united[:, :2], box[:2]), np.maximum(united[:, 2:], box[2:])])
            overlaps = ((united[:, :2] < box[2:]) & (box[:2] < united[:, 2:])).all(axis=1)
            joins = np.flatnonzero(overlaps | (_area(both) - _area(united) - _area(box) <= slack))
            if not len(joins):
                break
            box, united = both[joins[0]], np.delete(united, joins[0], axis=0)
        united = np.vstack([united, box])
    return united


def _area(boxes: Array) -> Array:
    return (boxes[..., 2:] - boxes[..., :2]).prod(axis=-1)


def _closer_looks(
    picture: Picture, windows: Array, zoom: float, tallest: float, search: Search
) -> Iterator[ScoredLook]:
    """Only the windows' pixels are kept."""
    full = np.array([picture.width, picture.height])
    source = picture.pixels(round(zoom * full.max()))
    stretch = full / source.shape[1::-1]
    for window in windows:
        for core in _tiles(window, TILE / zoom):
            box = (
                (core + OVERLAP / zoom * np.array([-1, -1, 1, 1])).reshape(2, 2).clip(window[:2], window[2:])
            )
            left, top, right, bottom = (box / stretch).round().astype(int).ravel().tolist()
            pixels = source[top:bottom, left:right].copy()
            pixels.flags.writeable = False  # like every picture, or Numba would compile its kernels twice
            planes = Planes(pixels)
            regions, scores = search(planes, (round(zoom * full.max()), left, top, right, bottom))
            seen = ScoredLook(Look(planes, regions, stretch * (left, top), stretch), scores)
            yield seen.only(seen.lies_in(core[None]) & (seen.heights * seen.look.step < tallest))


def _tiles(window: Array, side: float) -> Iterator[Array]:
    """Bands as wide as is affordable, as lines mostly run across."""
    width, height = window[2:] - window[:2]
    across = math.ceil(width / (2.5 * side))
    down = math.ceil(height * max(width / across, side / 4) / side**2)
    columns, rows = np.linspace(window[0], window[2], across + 1), np.linspace(window[1], window[3], down + 1)
    for (top, bottom), (left, right) in product(pairwise(rows), pairwise(columns)):
        yield np.array([left, top, right, bottom])
