"""Regions, links and groups as shapes to draw, and one region up close (the MSER paper's Fig. 3)."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.regions import shapes
from scenetext_core.localization.regions.groups import Groups
from scenetext_core.localization.regions.outlines import group_boxes
from scenetext_core.localization.regions.result import RegionLocalization
from scenetext_core.localization.views import Figure, Pick, Role, Shapes, Tally, written

POINT_NAMES = ("centroid", "top", "bottom", "left", "right")
_BOX_CORNERS = [[0, 1], [2, 1], [2, 3], [0, 3]]


def region_values(result: RegionLocalization, wanted: Array) -> dict[str, Array]:
    """Sizes are in pixels of the look that found each region."""
    regions, steps, described = result.regions, result.measurement.steps, result.settings.described()
    columns = {
        "Area, px": regions.area / steps**2,
        "Length, px": regions.major / steps,
        "Width, px": regions.minor / steps,
        "Stroke width, px": regions.stroke / steps,
        "Extent": regions.extent,
        "Solidity": regions.solidity,
        "Holes": regions.holes,
    }
    scores = {name: column for name, column in result.selection.values.items() if name.endswith("_score")}
    columns |= {described[name].label: column for name, column in scores.items()}
    return {name: column[wanted] for name, column in columns.items()}


def region_shapes(result: RegionLocalization, name: str, role: Role, wanted: Array, **looks: Any) -> Shapes:
    contours = [result.measurement.contour(region) for region in wanted.tolist()]
    values = region_values(result, wanted)
    return Shapes(
        name, role, contours, "outline", values, result.scale, pick=_picker(result, wanted), **looks
    )


def link_shapes(
    result: RegionLocalization, name: str, role: Role, pairs: Array, values: Mapping[str, Array], **looks: Any
) -> Shapes:
    def pick(index: int, x: float, y: float) -> Pick:
        distances = np.hypot(*(result.regions.centroid[pairs[index]] * result.scale - (x, y)).T)
        return result.pick_of(*pairs[index][distances.argsort()].tolist())

    return Shapes(
        name, role, result.regions.centroid[pairs], "line", values, result.scale, pick=pick, **looks
    )


def group_shapes(
    result: RegionLocalization, name: str, role: Role, wanted: Array, values: Mapping[str, Any], **looks: Any
) -> Shapes:
    """The outlines of some of the result's own groups."""

    def pick(index: int, x: float, y: float) -> Pick:
        return result.pick_among(result.groups.members(wanted[index]), x, y)

    polygons = [result.group_polygons[group] for group in wanted.tolist()]
    values = {"Regions": result.groups.sizes[wanted], **values}
    return Shapes(name, role, polygons, "outline", values, result.scale, pick=pick, **looks)


def selection_layers(result: RegionLocalization) -> list[Shapes]:
    kept, is_light, described = result.selection.kept, result.regions.is_light, result.settings.described()
    dropped = np.flatnonzero(~kept)
    reasons = {
        "Dropped by": [described[name].label for name in result.selection.dropped_by[dropped].tolist()]
    }
    boxes = result.regions.box[dropped][:, _BOX_CORNERS]
    pick = _picker(result, dropped)
    return [
        Shapes("Dropped", "faint", boxes, values=reasons, scale=result.scale, visible=False, pick=pick),
        region_shapes(result, "Dark regions", "dark", np.flatnonzero(kept & ~is_light)),
        region_shapes(result, "Light regions", "light", np.flatnonzero(kept & is_light)),
        *([_closer_looks(result)] if len(result.measurement.looks) > 1 else []),
    ]


def _closer_looks(result: RegionLocalization) -> Shapes:
    first, *closer = result.measurement.looks
    zooms = {"Times as close": [round(first.step / look.step, 1) for look in closer]}
    boxes = np.array([look.box for look in closer])[:, _BOX_CORNERS]
    return Shapes("Closer looks", "accent", boxes, values=zooms, scale=result.scale)


def node_shapes(result: RegionLocalization, links: Array) -> Shapes:
    kept = np.flatnonzero(result.selection.kept)
    counts = {"Links": np.bincount(links.ravel(), minlength=len(result.regions))[kept]}
    nodes = result.regions.centroid[kept]
    return Shapes("Regions", "dark", nodes, "point", counts, result.scale, pick=_picker(result, kept))


def colored_groups(result: RegionLocalization, groups: Groups) -> list[Shapes]:
    """Regions that stand alone, those in groups, and a box round each such group."""
    several = np.flatnonzero(groups.sizes > 1)
    is_alone = (groups.sizes == 1).repeat(groups.sizes)
    members = groups.order[~is_alone]
    members = members[np.argsort(-result.regions.area[members])]  # so that the small ones lie on top
    hues = np.searchsorted(several, groups.label[members])
    return [
        region_shapes(result, "Alone", "faint", groups.order[is_alone]),
        region_shapes(result, "Regions in groups", "member", members, hues=hues),
        Shapes(
            "Groups",
            "plain",
            group_boxes(result.regions, groups)[several],
            values={"Regions": groups.sizes[several]},
            scale=result.scale,
            hues=np.arange(len(several)),
            pick=lambda index, x, y: result.pick_among(groups.members(several[index]), x, y),
        ),
    ]


def group_count(groups: Groups) -> int:
    """As many as `colored_groups` draws boxes for."""
    return int((groups.sizes > 1).sum())


def subject_shapes(result: RegionLocalization, region: int) -> Shapes:
    group = result.groups.label[region]
    polygons = [result.measurement.contour(region), *([result.group_polygons[group]] if group >= 0 else [])]
    values = {"This is": ["the region", "its group"][: len(polygons)]}
    return Shapes("Picked", "plain", polygons, values=values, scale=result.scale)


def selection_funnel(result: RegionLocalization) -> Tally:
    selection, left = result.selection, {"Found": len(result.regions)}
    for name in ["polarity"] * (result.settings.polarity != "both") + list(selection.values):
        label = result.settings.described()[name].label
        left[label] = min(left.values()) - int((selection.dropped_by == name).sum())
    return Tally("Regions left after each filter", left)


def close_up(result: RegionLocalization, regions: Array, layers: list[Shapes]) -> dict[str, Any]:
    """The `corners` and `layers` of a `Figure` of these regions."""
    corners = result.regions.box[regions].reshape(-1, 2) * result.scale
    return {"corners": corners, "layers": [region_shapes(result, "Regions", "plain", regions), *layers]}


def region_figure(result: RegionLocalization, region: int) -> Figure:
    regions, scale, (look, row) = result.regions, result.scale, result.measurement.source(region)
    step, plane = 2 if regions.plane[region] else 1, look.planes[regions.plane[region]]
    left, top, right, bottom = (look.regions.box[row] / step).astype(int)
    rank = np.full(np.add(plane.shape, 2), -1, np.int32)
    rank[top + 1 : bottom + 1, left + 1 : right + 1][result.measurement.mask(region)[::step, ::step]] = 0
    path = np.empty((2 * int(look.regions.area[row]) + 8, 2), np.int32)
    start, stop = cast(Array, np.arange(2, dtype=np.int32))  # as the kernels are compiled
    boundary = shapes.trace_boundary(rank, start, stop, *regions.seed[region].tolist(), path)
    rays = shapes.stroke_rays(rank, start, stop, ~plane if regions.is_light[region] else plane, boundary)
    ray_ends = look.to_working(
        step * np.stack([rays[:, :2], rays[:, :2] + rays[:, 2:4] * rays[:, 4:]], axis=1)
    )

    turn = np.exp(1j * regions.angle[region])
    hull = step * shapes.convex_hull(boundary) @ np.array([1, 1j]) / turn
    major = hull[[hull.real.argmin(), hull.real.argmax()]]
    minor = major.real.mean() + 1j * np.array([hull.imag.min(), hull.imag.max()])
    axes = look.to_working((np.array([major, minor]) * turn)[..., None].view(float))
    layers = [
        Shapes("Stroke rays", "dark", ray_ends, "line", {"Width, px": step * rays[:, 4]}, scale),
        Shapes("Axes", "accent", axes, "line", {"Axis": ["major", "minor"]}, scale),
        Shapes("Points", "link", regions.points[region], "point", {"Point": POINT_NAMES}, scale),
    ]
    values = region_values(result, np.array([region]))
    return Figure(
        "The region",
        "The region's five points, axes and stroke rays",
        **close_up(result, np.array([region]), layers),
        caption="Measured at the size at which it was found",
        rows=[{"Attribute": name, "Value": written(column[0])} for name, column in values.items()],
    )


def _picker(result: RegionLocalization, regions: Array) -> Any:
    return lambda index, x, y: result.pick_of(int(regions[index]))
