"""The panel of settings: the plain controls, Table I, and the rest."""

import numpy as np
import streamlit as st

from scenetext_core.geometry import Array
from scenetext_core.localization import texture
from scenetext_core.localization.cascade import Bounds, GroupTest
from scenetext_core.localization.result import Localization
from scenetext_core.localization.settings import PRESETS, TABLE, LocalizationSettings
from scenetext_ui import finding, link
from scenetext_ui.controls import Controls
from scenetext_ui.find.simple import simple_controls
from scenetext_ui.text import counted

HISTOGRAM_BINS = 40
_PANELS = {"simple": "Simple", "table": TABLE, "more": "More"}
_PARTS = {
    "graph": "Which neighboring regions link up.",
    "cascade": "Which groups are text. The bars count this photo's groups, and the bolder ones pass.",
    "rescue": "How near and alike a weak group must be to a strong one, to be kept.",
}


def settings_panel(result: Localization, picked_group: int | None) -> None:
    controls = finding.current_controls()
    _presets(result.settings, controls.defaults)
    panel = link.choice("Settings", _PANELS, "panel", width="stretch", label_visibility="collapsed")
    if panel == "simple":
        simple_controls(controls)
        return
    in_use = result.settings.in_use()
    if panel == "more":
        names = [name for name, about in in_use.items() if about.group.lower() not in _PARTS]
    else:
        # One part at a time, as every slider on screen slows the answer to any of them.
        titles = {part: part.capitalize() for part in _PARTS}
        fitting = "cascade" if link.get("stage") == "cascade" else "graph"
        part = link.choice(
            f"Part of {TABLE}", titles, "part", st.pills, fitting, label_visibility="collapsed"
        )
        needle = " The orange needle is the one you picked." * (
            part == "cascade" and picked_group is not None
        )
        st.caption(_PARTS[part] + needle)
        names = [name for name, about in in_use.items() if about.group.lower() == part]
    with st.container(key="sliders", gap="xsmall"):
        if in_use[names[0]].group == "Cascade":
            _cascade(controls, result, picked_group)
            return
        for name in names:
            about = in_use[name]
            controls.slider(name, label=f"{about.label} ({about.symbol})" if about.symbol else "")


def _presets(settings: LocalizationSettings, base: LocalizationSettings) -> None:
    changed = len(settings.differences(base))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.segmented_control(
            "Preset",
            sorted(PRESETS, reverse=True),
            format_func=str.capitalize,
            required=True,
            key=link.seeded("preset", settings.preset),
            on_change=lambda: finding.use_settings(PRESETS[st.session_state["preset"]]),
            label_visibility="collapsed",
        )
        st.space("stretch")
        st.button("Undo", icon=":material/undo:", on_click=finding.undo, disabled=not finding.can_undo())
        st.button("Reset", key="reset", on_click=finding.use_settings, args=(base,), disabled=not changed)
    about = "The paper's Table I" if base.preset == "paper" else "The paper's stages, with learned scores"
    st.caption(about + (f"; {counted(changed, 'setting')} changed." if changed else "."))


def _cascade(controls: Controls[LocalizationSettings], result: Localization, picked: int | None) -> None:
    for test in result.cascade.tests:
        values, histograms = result.attributes(test.symbol), ""
        with st.container(horizontal=True, wrap=False, key=f"test-{test.symbol}"):
            for chain, bounds in (("strong", test.strong), ("weak", test.weak)):
                if bounds:
                    span = _limit_slider(controls, test, chain, bounds)
                    bars = histogram_url(values, span, bounds.values(result.settings), picked)
                    histograms += f'<img alt="" src="{bars}">'
                elif test.symbol == "PRE":
                    controls.slider("residual_degree")
                else:
                    st.caption("No weak limit: failing this only makes a group weak.")
            st.html(f'<div class="histograms">{histograms}</div>')
    offsets = ", ".join(map(str, texture.OFFSETS))
    st.caption(f"HFC's offsets ({offsets} px) and directions (0°, 45°, 90°, 135°) are fixed by its network.")


def _limit_slider(
    controls: Controls[LocalizationSettings], test: GroupTest, chain: str, bounds: Bounds
) -> tuple[float, float]:
    """Draw the slider, and return its range."""
    names = [name for name in (bounds.low, bounds.high) if name]
    about = controls.described[names[0]]
    sense = "" if len(names) > 1 else "&nbsp;≥" if bounds.low else "&nbsp;≤"
    name = test.label.capitalize() if len(names) > 1 else about.label.partition(",")[0]
    controls.slider(*names, label=f"{name} ({test.symbol}), {chain}{sense}")
    return about.low, controls.described[names[-1]].high


def histogram_url(
    values: Array, span: tuple[float, float], limits: tuple[float, float], picked: int | None
) -> str:
    """Bars on a square-root scale, so that a few lines show beside much clutter. Passes are bolder."""
    passes = (limits[0] <= values) & (values <= limits[1])
    places = np.clip((values - span[0]) / (span[1] - span[0]), 0, 0.999) * HISTOGRAM_BINS
    bins = places.astype(int)
    everyone, passing = (np.bincount(some, minlength=1) ** 0.5 for some in (bins, bins[passes]))
    paths = ""
    for heights, opacity in ((everyone, 0.28), (passing, 0.6)):
        steps = "".join(f"M{x}.5 0v-{height:.1f}" for x, height in enumerate(heights.tolist()) if height)
        paths += f"<path d='{steps}' stroke='%238593a6' stroke-width='.85' opacity='{opacity}'/>"
    top = max(everyone.max(), 1)
    if picked is not None:
        paths += f"<path d='M{places[picked]:.2f} 0v-{top:.1f}' stroke='%23f0803c' stroke-width='.5'/>"
    frame = f"viewBox='0 -{top:.1f} {HISTOGRAM_BINS} {top:.1f}' preserveAspectRatio='none'"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' {frame}>{paths}</svg>"
    return "data:image/svg+xml," + svg.replace("<", "%3C").replace(">", "%3E")
