"""One photo's labels and detections as shapes, and the areas they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from scenetext_core.datasets.labels import Character, Label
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

    @cached_property
    def shapes(self) -> Array:
        return to_shapes([label.polygon for label in self.labels])

    @cached_property
    def counted(self) -> Array:
        """The indices of the labels that should be found."""
        ignored = np.array([label.ignored for label in self.labels], bool)
        return np.flatnonzero(~ignored & (shapely.area(self.shapes) > 0))

    @cached_property
    def ignored_shapes(self) -> Array:
        return self.shapes[np.array([label.ignored for label in self.labels], bool)]


def counted_detections(shapes: Array, ignored_shapes: Array, ignored_share: float) -> Array:
    """The indices of detections with an area, and no more than `ignored_share` of it in an ignored label."""
    areas = shapely.area(shapes)
    is_counted = areas > 0
    if len(ignored_shapes):
        rows, _, shared = meeting(shapes, ignored_shapes)
        is_counted[rows[shared > ignored_share * areas[rows]]] = False
    return np.flatnonzero(is_counted)


def first_of_repeats(shapes: Array) -> Array:
    """False for each shape that nearly coincides with an earlier one that stands."""
    stands, areas = np.ones(len(shapes), bool), shapely.area(shapes)
    later, earlier = _near_pairs(shapes, shapes)
    alike = np.minimum(areas[later], areas[earlier]) > _REPEAT_IOU * np.maximum(areas[later], areas[earlier])
    later, earlier = (indices[alike & (earlier < later)] for indices in (later, earlier))
    shared = shapely.area(shapely.intersection(shapes[later], shapes[earlier]))
    repeats = shared > _REPEAT_IOU * (areas[later] + areas[earlier] - shared)
    for repeat, original in sorted(zip(later[repeats], earlier[repeats], strict=True)):
        stands[repeat] &= not stands[original]
    return stands
