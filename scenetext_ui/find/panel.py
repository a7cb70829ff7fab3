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
_SECTIONS = {
    "Regions": "Which patches may be letters",
    "Graph": "Which neighbors link",
    "Lines": "How groups are split",
    "Cascade": "Which groups are text",
    "Rescue": "Which weak groups are kept",
    "Outlines": "How the result is drawn",
}
_TABLE_SECTIONS = ("Graph", "Cascade", "Rescue")


def settings_panel(result: Localization, picked_group: int | None) -> None:
    controls = finding.current_controls()
    _presets(result.settings, controls.defaults)
    panel = link.choice("Settings", _PANELS, "panel", width="stretch", label_visibility="collapsed")
    if panel == "simple":
        simple_controls(controls)
        return
    in_use = result.settings.in_use()
    with st.container(key="sliders"):
        for section in dict.fromkeys(about.group for about in in_use.values()):
            if (section in _TABLE_SECTIONS) != (panel == "table"):
                continue
            title = f"**{section}** · {_SECTIONS[section]}" if section in _SECTIONS else section
            box = st.expander(title, True, key=f"section-{section}", on_change="rerun", type="compact")
            if not box.open:
                continue
            with box:
                if section == "Cascade":
                    _cascade(controls, result, picked_group)
                    continue
                for name, about in in_use.items():
                    if about.group == section:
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
    about = (
        "The paper's Table I as printed"
        if base.preset == "paper"
        else "The paper's stages, with learned scores"
    )
    st.caption(about + (f"; {counted(changed, 'setting')} changed." if changed else "."))


def _cascade(controls: Controls[LocalizationSettings], result: Localization, picked: int | None) -> None:
    needle = "" if picked is None else " The orange needle is the group you picked."
    st.caption(f"The gray bars count this photo's groups; the bolder ones pass.{needle}")
    backgrounds = []
    for test in result.cascade.tests:
        values = result.attributes(test.symbol)
        with st.container(horizontal=True, wrap=False, key=f"test-{test.symbol}"):
            for chain, bounds in (("strong", test.strong), ("weak", test.weak)):
                if bounds:
                    key, span = _limit_slider(controls, test, chain, bounds)
                    bars = histogram_url(values, span, bounds.values(result.settings), picked)
                    backgrounds.append(f'.st-key-{key} {{ --histogram: url("{bars}"); }}')
                elif test.symbol == "PRE":
                    controls.slider("residual_degree")
                else:
                    st.caption("No weak limit: failing this only makes a group weak.")
    offsets = ", ".join(map(str, texture.OFFSETS))
    st.caption(f"HFC's offsets ({offsets} px) and directions (0°, 45°, 90°, 135°) are fixed by its network.")
    st.html(f"<style>{''.join(backgrounds)}</style>")


def _limit_slider(
    controls: Controls[LocalizationSettings], test: GroupTest, chain: str, bounds: Bounds
) -> tuple[str, tuple[float, float]]:
    """Draw the slider, and return its key and its range."""
    names = [name for name in (bounds.low, bounds.high) if name]
    about = controls.described[names[0]]
    sense = "" if len(names) > 1 else "&nbsp;≥" if bounds.low else "&nbsp;≤"
    name = test.label.capitalize() if len(names) > 1 else about.label.partition(",")[0]
    controls.slider(*names, label=f"{name} ({test.symbol}), {chain}{sense}")
    return controls.key(names[0]), (about.low, controls.described[names[-1]].high)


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
