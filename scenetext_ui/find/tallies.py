"""The cascade in numbers: where groups drop out, and every group against every test."""

from typing import Any

import numpy as np
import streamlit as st

from scenetext_core.geometry import Array
from scenetext_core.localization.cascade import PASSED, Bounds, Verdict
from scenetext_core.localization.result import Localization
from scenetext_ui import charts, spot
from scenetext_ui.find.layers import LABELS
from scenetext_ui.find.story import spot_on
from scenetext_ui.viewer import Click

MAX_ROWS = 2000


def funnel(result: Localization) -> None:
    cascade, selection, total = result.cascade, result.selection, len(result.groups)
    regions = {"Found": len(result.regions)}
    for name in selection.values:
        regions[LABELS[name]] = min(regions.values()) - int((selection.dropped_by == name).sum())

    def left_after(failed: Array, is_weak: bool) -> dict[str, int]:
        return {
            f"{test.label.capitalize()} ({test.symbol})": int(((failed == PASSED) | (failed > place)).sum())
            for place, test in enumerate(cascade.tests)
            if test.weak or not is_weak
        }

    demoted = cascade.failed_weak[cascade.failed_strong != PASSED]
    strong = {"All groups": total, **left_after(cascade.failed_strong, False)}
    weak = {
        "Not strong": len(demoted),
        **left_after(demoted, True),
        "Rescued": int((result.rescuer >= 0).sum()),
    }
    first, second, third = st.columns(3, gap="large")
    with first:
        charts.bars(regions, "Regions left after each filter")
    with second:
        charts.bars(strong, "Groups left after each strong test")
    with third:
        charts.bars(weak, "The others, left after each weak test", top=total)
    if total:
        done, last = cascade.evaluated, cascade.tests[-1]
        st.markdown(
            f"Stopping at a group's first failure **saved {1 - done.mean():.0%} of the work**: the cascade "
            f"needed {done.sum():,} of {done.size:,} values, and the costly {last.label} for only "
            f"{done[:, -1].sum():,} of {total:,} groups."
        )


def group_table(result: Localization) -> None:
    outcome = result.cascade.verdict + result.is_text
    groups = np.lexsort((-result.groups.sizes, -outcome))[:MAX_ROWS]
    columns: dict[str, Any] = {
        "Verdict": np.array(["Rejected", "Weak", "Rescued", "Strong"])[outcome[groups]]
    }
    meanings = {}
    for test in result.cascade.tests:
        values = result.attributes(test.symbol, groups)
        levels = [_passes(values, bounds, result) for bounds in (test.strong, test.weak)]
        marks = np.select(levels, ["✓", "~"], "✗")
        columns[test.symbol] = [f"{mark} {value:.3g}" for mark, value in zip(marks, values, strict=True)]
        meanings[test.symbol] = st.column_config.TextColumn(help=test.label.capitalize())

    def picked() -> None:
        for row in st.session_state["group-table"].selection.rows:
            if row < len(groups):
                members = result.groups.members(groups[row])
                spot.pick(Click(*spot_on(result, members[result.regions.area[members].argmax()])))

    shown = f" The first {MAX_ROWS:,} are listed." if len(groups) < len(outcome) else ""
    st.caption(f"✓ passes the strong test, ~ only the weak one, ✗ neither. Tick a row for its story.{shown}")
    st.dataframe(
        columns,
        column_config=meanings,
        hide_index=True,
        key="group-table",
        on_select=picked,
        selection_mode="single-row",
        alt="Every group's value and outcome on each test of the cascade",
    )


def _passes(values: Array, bounds: Bounds | None, result: Localization) -> Array:
    low, high = (bounds or Bounds()).values(result.settings)
    return (low <= values) & (values <= high)


def advice(result: Localization) -> str:
    """What to try when nothing was found, going by how far anything got."""
    settings = result.settings
    if settings.polarity != "both":
        tip = f"Only {settings.polarity} text is being looked for: try **Both**."
    elif not result.selection.kept.any():
        tip = "No patch looks like a letter. Try **Small print** for tiny text, or a sharper, closer photo."
    elif (result.cascade.verdict == Verdict.WEAK).any():
        tip = "Some groups were weak, with no strong one to rescue them. Move **How eager** to the right."
    else:
        tip = (
            "Every group was rejected. Move **How eager** to the right, or try **Small print** for tiny text."
        )
    return f"**Nothing found.** {tip} If you can see text, click it to learn why it was missed."
