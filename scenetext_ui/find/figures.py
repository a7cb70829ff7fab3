"""The picked region, link and group up close, as in the paper's Figs. 3, 4, 6 and 8."""

import math

import numpy as np
import streamlit as st

from scenetext_core.geometry import Array
from scenetext_core.localization.cascade import Bounds
from scenetext_core.localization.result import Localization
from scenetext_core.localization.why import details
from scenetext_core.localization.why.story import Story
from scenetext_ui import charts, theme
from scenetext_ui.find.layers import LABELS, region_layer, region_values
from scenetext_ui.theme import Style
from scenetext_ui.viewer import Layer, viewer

_MARKS = {True: "✓", False: "✗"}
_DOTS, _INK = Style(theme.YELLOW, width=3), Style(theme.WHITE, width=1.5)


def up_close(result: Localization, story: Story) -> None:
    if story.region is None:
        return
    first, second, third = st.columns(3, border=True)
    with first:
        st.subheader("The region", anchor=False)
        _region(result, story.region)
    with second:
        st.subheader("Its link", anchor=False)
        if story.neighbor is None:
            st.caption(
                "It has no neighbor to link to." if story.group is not None else "It was dropped first."
            )
        else:
            _link(result, story.region, story.neighbor)
    third.subheader("Its group", anchor=False)
    if story.group is None:
        third.caption("A dropped region joins no group.")
        return
    group = details.group_details(result, story.group)
    with third:
        _group(result, result.groups.members(story.group), group)
    with second:
        shares = {f"{30 * turn}°": group.direction_histogram[turn] for turn in range(-2, 4)}
        charts.bars(shares, "All its group's links, by angle from their mean", top=1, written="{:.0%}")


def _region(result: Localization, region: int) -> None:
    found, scale = details.region_details(result, region), result.scale
    rays = found.rays[:: 1 + len(found.rays) // 150]
    widths = {"Width, px": np.linalg.norm(rays[:, 1] - rays[:, 0], axis=1)}
    axes = np.array([found.major_axis, found.minor_axis])
    layers = [
        Layer("Stroke rays", rays, Style(theme.BLUE, width=1), "line", widths, scale=scale),
        Layer("Axes", axes, Style(theme.PINK, "dashed"), "line", {"Axis": ["major", "minor"]}, scale=scale),
        Layer("Points", found.points, _DOTS, "point", {"Point": details.POINT_NAMES}, scale=scale),
    ]
    _close_up(result, np.array([region]), layers, "region", "The region's five points, axes and stroke rays")
    values = region_values(result, np.array([region]))
    rows = [{"Attribute": name, "Value": _written(column[0])} for name, column in values.items()]
    charts.table(rows, "Measured on the working picture (the paper's Fig. 3)")


def _link(result: Localization, region: int, other: int) -> None:
    found, pair = details.link_details(result, region, other), np.array([region, other])
    is_linked = (np.sort(result.graph.links, axis=1) == np.sort(pair)).all(axis=1).any()
    gap = Style(theme.GREEN, width=3) if is_linked else Style(theme.RED, "dashed", 3)
    layers = [
        Layer("Points", result.regions.points[pair].reshape(-1, 2), _DOTS, "point", scale=result.scale),
        Layer("Gap", found.nearest_points[None], gap, "line", scale=result.scale),
    ]
    _close_up(result, pair, layers, "link", "Two regions, and the gap between their nearest points")
    rows = []
    for name, value in found.values.items():
        bounds = Bounds(low=name) if name == "link_score" else Bounds(high=name)
        low, high = bounds.values(result.settings)
        limit = _limit(bounds, result, low <= value <= high)
        rows.append({"Difference": LABELS[name], "Value": _written(value), "Limit": limit})
    charts.table(rows, f"{'Linked' if is_linked else 'Not linked'} (Fig. 4)")


def _group(result: Localization, members: Array, found: details.GroupDetails) -> None:
    layers = [
        Layer("Fitted curve", [found.curve], Style(theme.GREEN), "line", scale=result.scale),
        Layer(f"{found.point_name.capitalize()} points", found.points, _DOTS, "point", scale=result.scale),
    ]
    _close_up(result, members, layers, "group", "The curve fitted through the group (Fig. 6)")
    rows = [
        {
            "Test": f"{step.test.label.capitalize()} ({step.test.symbol})",
            "Value": _written(step.value),
            "Strong": _limit(step.test.strong, result, step.strong),
            "Weak": _limit(step.test.weak, result, step.weak),
        }
        for step in found.path
    ]
    charts.table(rows, "Its path through the cascade (Fig. 8); a dash is a test not taken")


def _close_up(result: Localization, regions: Array, layers: list[Layer], name: str, alt: str) -> None:
    corners = result.regions.box[regions].reshape(-1, 2) * result.scale
    focus = (*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
    layers = [region_layer("Regions", result, regions, _INK), *layers]
    viewer(result.picture, layers, key=f"close-{name}", alt=alt, height=200, dim=0.45, focus=focus)


def _limit(bounds: Bounds | None, result: Localization, passed: bool | None) -> str:
    if bounds is None or passed is None:
        return "–"
    low, high = bounds.values(result.settings)
    span = f"≤ {high:g}" if math.isinf(low) else f"≥ {low:g}" if math.isinf(high) else f"{low:g}–{high:g}"
    return f"{span} {_MARKS[passed]}".replace(" ", "\N{NO-BREAK SPACE}")


def _written(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 3):.3g}"
