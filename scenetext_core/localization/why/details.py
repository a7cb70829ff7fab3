"""What the paper's figures draw of one region (Fig. 3), link (Fig. 4) and group (Figs. 6 and 8)."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization import shapes
from scenetext_core.localization.attributes import direction_histograms, fit_curves
from scenetext_core.localization.cascade import PASSED, GroupTest
from scenetext_core.localization.graph import LIMITS, differences
from scenetext_core.localization.result import Localization
from scenetext_core.localization.tuned import clues_of

POINT_NAMES = ("centroid", "top", "bottom", "left", "right")


@dataclass(frozen=True, eq=False)
class RegionDetails:
    """In working pixels, like all details. Axes and rays are pairs of end points."""

    points: Array
    major_axis: Array
    minor_axis: Array
    rays: Array


@dataclass(frozen=True, eq=False)
class LinkDetails:
    nearest_points: Array  # the two of the 25 pairs that SPD measures
    values: dict[str, float]  # by the name of the setting that limits each


@dataclass(frozen=True)
class CascadeStep:
    """`strong` and `weak` say whether the test was passed; None where that chain did not come to it."""

    test: GroupTest
    value: float
    strong: bool | None
    weak: bool | None


@dataclass(frozen=True, eq=False)
class GroupDetails:
    point_name: str  # which of the five sets of points fits best
    points: Array
    curve: Array
    direction_histogram: Array  # six bins of 30°, the first on the mean direction
    path: tuple[CascadeStep, ...]


def region_details(result: Localization, region: int) -> RegionDetails:
    regions, planes = result.regions, result.measurement.planes
    step = 2 if regions.plane[region] else 1
    plane = planes[regions.plane[region]]
    left, top, right, bottom = (regions.box[region] / step).astype(int)
    rank = np.full(np.add(plane.shape, 2), -1, np.int32)
    rank[top + 1 : bottom + 1, left + 1 : right + 1][planes.mask(regions, region)[::step, ::step]] = 0
    path = np.empty((2 * int(regions.area[region]) + 8, 2), np.int32)
    start, stop = cast(Array, np.arange(2, dtype=np.int32))  # as the kernels are compiled
    x, y = regions.seed[region].tolist()
    boundary = shapes.trace_boundary(rank, start, stop, x, y, path)
    rays = shapes.stroke_rays(rank, start, stop, ~plane if regions.is_light[region] else plane, boundary)

    turn = np.exp(1j * regions.angle[region])
    hull = step * shapes.convex_hull(boundary) @ np.array([1, 1j]) / turn
    major = hull[[hull.real.argmin(), hull.real.argmax()]]
    minor = major.real.mean() + 1j * np.array([hull.imag.min(), hull.imag.max()])
    ends = step * np.stack([rays[:, :2], rays[:, :2] + rays[:, 2:4] * rays[:, 4:]], axis=1)
    return RegionDetails(regions.points[region], _as_points(major * turn), _as_points(minor * turn), ends)


def link_details(result: Localization, region: int, other: int) -> LinkDetails:
    ours, theirs = result.regions.points[[region, other]]
    p, q = np.divmod(np.linalg.norm(ours[:, None] - theirs, axis=2).argmin(), 5)
    values = dict(
        zip(LIMITS, differences(result.regions, np.array([[region, other]]))[0].tolist(), strict=True)
    )
    if clues := clues_of(result):
        for score in clues.link_score[(clues.pairs == sorted((region, other))).all(axis=1)]:
            values["link_score"] = float(score)
    return LinkDetails(np.array([ours[p], theirs[q]]), values)


def group_details(result: Localization, group: int) -> GroupDetails:
    wanted, cascade = np.array([group]), result.cascade
    alone = result.groups.subset(wanted)
    curves = fit_curves(result.regions, alone, result.settings.residual_degree)
    best = int(curves.residuals[0].argmin())
    points = result.regions.points[alone.order, best]
    reached = ((points @ np.array([1, 1j]) - curves.center[0]) / curves.scale[0]).real
    along = np.linspace(reached.min(), reached.max(), 32)
    curve = curves.center[0] + curves.scale[0] * (
        along + 1j * np.polyval(curves.coefficients[0, best, ::-1], along)
    )

    def passed(place: int, failed: int) -> bool | None:
        return True if failed == PASSED or place < failed else False if place == failed else None

    strong, weak = cascade.failed_strong[group], cascade.failed_weak[group]
    path = tuple(
        CascadeStep(
            test,
            float(result.attributes(test.symbol, wanted)[0]),
            passed(place, strong),
            passed(place, weak) if strong != PASSED and test.weak else None,
        )
        for place, test in enumerate(cascade.tests)
    )
    histogram = direction_histograms(result.regions, alone)[0]
    return GroupDetails(POINT_NAMES[best], points, _as_points(curve), histogram, path)


def _as_points(numbers: Array) -> Array:
    return np.column_stack([numbers.real, numbers.imag])
