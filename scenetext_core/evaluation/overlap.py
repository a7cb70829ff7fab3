"""One photo's labels and detections as shapes, and the areas they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from scenetext_core.datasets.labels import Character, Label
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array

_REPEAT_IOU = 0.8
# Each is far above a dense page of text. Untangling a scribble takes the square of its points.
_MOST_PAIRS, _MOST_MEETING_PAIRS, _MOST_CROSSING_POINTS = 10_000_000, 200_000, 64


def to_shapes(polygons: Sequence[Array]) -> Array:
    """Shapely polygons. An outline that crosses itself becomes the areas that it encloses."""
    shapes = np.full(len(polygons), shapely.Polygon(), object)
    if whole := [i for i, polygon in enumerate(polygons) if len(polygon) >= 3]:
        owners = np.repeat(np.arange(len(whole)), [len(polygons[i]) for i in whole])
        points = np.concatenate([polygons[i] for i in whole], dtype=float)
        shapes[whole] = shapely.polygons(shapely.linearrings(points, indices=owners))
    for i in np.flatnonzero(~shapely.is_valid(shapes)).tolist():
        thinned = polygons[i][:: -(-len(polygons[i]) // _MOST_CROSSING_POINTS)]
        shapes[i] = shapely.make_valid(shapely.Polygon(thinned)).buffer(0)
    return shapes


def short_sides(shapes: Array) -> Array:
    """That of a rectangle with the same area and perimeter: the height of a line, even of a curved one."""
    quarter = shapely.length(shapes) / 4
    return quarter - np.sqrt(np.maximum(quarter**2 - shapely.area(shapes), 0))


def meeting(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """(i, j, shared area) for each pair of shapes whose bounding boxes meet."""
    rows, columns = _near_pairs(first, second)
    return rows, columns, shapely.area(shapely.intersection(first[rows], second[columns]))


def _near_pairs(first: Array, second: Array) -> Array:
    if len(first) * len(second) <= _MOST_PAIRS:
        pairs = shapely.STRtree(second).query(first)
        if pairs.shape[1] <= _MOST_MEETING_PAIRS:
            return pairs
    raise InputError(f"A picture has too many outlines to match: {len(first):,} against {len(second):,}.")


def shared_areas(first: Array, second: Array) -> Array:
    rows, columns, shared = meeting(first, second)
    areas = np.zeros((len(first), len(second)))
    areas[rows, columns] = shared
    return areas


def covered_shares(shapes: Array, covers: Array, shared: Array, limit: float) -> Array:
    """For each shape, a share that is on the same side of `limit` as that under the union of `covers`.

    `shared` is `shared_areas(shapes, covers)`. A union is only built where it could decide the matter.
    """
    areas = shapely.area(shapes)
    least = shared.max(axis=1, initial=0) / areas
    for i in np.flatnonzero((least <= limit) & (shared.sum(axis=1) / areas >= limit)):
        least[i] = shapes[i].intersection(shapely.union_all(covers[shared[i] > 0])).area / areas[i]
    return least


@dataclass(frozen=True, eq=False)
class Truth:
    """What one photo really holds. Make it once and score many results against it."""

    labels: tuple[Label, ...] = ()
    characters: tuple[Character, ...] = ()

    @classmethod
    def of(cls, photo: LabeledPhoto) -> Truth:
        return cls(photo.labels or (), photo.characters or ())

    @cached_property
    def shapes(self) -> Array:
        return to_shapes([label.polygon for label in self.labels])

    @cached_property
    def is_ignored(self) -> Array:
        return np.array([label.ignored for label in self.labels], bool)

    @cached_property
    def counted(self) -> Array:
        """The indices of the labels that should be found."""
        return np.flatnonzero(~self.is_ignored & (shapely.area(self.shapes) > 0))

    @property
    def ignored_shapes(self) -> Array:
        return self.shapes[self.is_ignored]


@dataclass(frozen=True, eq=False)
class Overlap:
    """Outlines against a photo's labels. `shared` has the area of each label (row) in each outline."""

    truth: Truth
    shapes: Array
    areas: Array
    shared: Array

    @classmethod
    def of(cls, truth: Truth, polygons: Sequence[Array]) -> Overlap:
        shapes = to_shapes(polygons)
        return cls(truth, shapes, shapely.area(shapes), shared_areas(truth.shapes, shapes))

    def among(self, outlines: list[int]) -> Overlap:
        return Overlap(self.truth, self.shapes[outlines], self.areas[outlines], self.shared[:, outlines])

    def is_outside_ignored(self, share: float) -> Array:
        """Which outlines have no more than `share` of their area in any one ignored label."""
        return self.shared[self.truth.is_ignored].max(axis=0, initial=0) <= share * self.areas

    def without_repeats(self, is_counted: Array) -> Array:
        """The indices of those counted, less each that nearly coincides with an earlier one that stands."""
        stands = is_counted.copy()
        for repeat, original in self._repeats:
            stands[repeat] &= not stands[original]
        return np.flatnonzero(stands)

    @cached_property
    def _repeats(self) -> list[list[int]]:
        pairs = _near_pairs(self.shapes, self.shapes)
        smaller, larger = np.sort(self.areas[pairs], axis=0)
        pairs = pairs[:, (pairs[1] < pairs[0]) & (smaller > _REPEAT_IOU * larger)]
        if not pairs.size:
            return []
        shared = shapely.area(shapely.intersection(*self.shapes[pairs]))
        return sorted(pairs.T[shared > _REPEAT_IOU * (self.areas[pairs].sum(axis=0) - shared)].tolist())
