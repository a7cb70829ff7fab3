"""Three plain controls. Each is a few named positions of the real settings, which the link holds."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from scenetext_core.localization.settings import LocalizationSettings
from scenetext_ui import link
from scenetext_ui.controls import Controls

Changes = dict[str, Any]

EAGERNESS = {"Strict": -2, "Careful": -1, "Balanced": 0, "Eager": 1, "Very eager": 2}
_SCORES = {
    "paper": ("strong_texture", "weak_texture"),
    "tuned": ("strong_line_score", "weak_line_score", "region_score"),
}
_ODDS_A_STEP = 3


def eagerness_positions(base: LocalizationSettings) -> dict[str, Changes]:
    """Each step toward eager divides the odds that the preset's scores must reach."""

    def shifted(name: str, steps: int) -> float:
        limit, factor = getattr(base, name), _ODDS_A_STEP**-steps
        return _within(base, name, round(limit * factor / (limit * factor + 1 - limit), 3))

    positions: dict[str, Changes] = {}
    for caption, steps in EAGERNESS.items():
        positions[caption] = {name: shifted(name, steps) for name in _SCORES[base.preset]}
        if base.preset == "paper":
            positions[caption]["min_contrast"] = round(base.min_contrast * 1.3**-steps, 1)
    return positions


def size_positions(base: LocalizationSettings) -> dict[str, Changes]:
    factors: dict[str, dict[str, float]] = {
        "Small print": {"working_side": 2, "region_cap": 3, "min_area": 0.5},
        "Usual": {"working_side": 1, "region_cap": 1, "min_area": 1},
        "Large only": {"working_side": 0.5, "region_cap": 1, "min_area": 4},
    }
    return {
        caption: {name: int(_within(base, name, getattr(base, name) * times)) for name, times in each.items()}
        for caption, each in factors.items()
    }


def simple_controls(controls: Controls[LocalizationSettings]) -> None:
    _positions(controls, st.select_slider, "How eager", "eagerness", eagerness_positions(controls.defaults))
    st.caption("Toward eager finds more text, and more things that are not text.")
    sizes = size_positions(controls.defaults)
    _positions(
        controls, st.segmented_control, "Text size", "text-size", sizes, required=True, width="stretch"
    )
    st.caption("Small print searches a large photo more finely, which takes longer.")
    controls.slider("polarity", width="stretch", help=None)
    st.caption(controls.described["polarity"].help)


def _positions(
    controls: Controls[LocalizationSettings],
    widget: Callable[..., Any],
    label: str,
    key: str,
    positions: Mapping[str, Changes],
    **looks: Any,
) -> None:
    """A control that shows the position nearest to the settings, however those were reached."""
    settings = controls.settings

    def distance(caption: str) -> float:
        return sum(
            abs(getattr(settings, name) - value) / controls.described[name].high
            for name, value in positions[caption].items()
        )

    widget(
        label,
        list(positions),
        key=link.seeded(key, min(positions, key=distance)),
        on_change=lambda: controls.change(positions[st.session_state[key]]),
        **looks,
    )


def _within(base: LocalizationSettings, name: str, value: float) -> float:
    about = Controls(base).described[name]
    return min(max(value, about.low), about.high)
