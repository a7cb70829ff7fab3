"""The plain controls. Each is a few named positions of the real settings, which the link holds."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from scenetext_core.localization.method import Changes, LocalizationSettings
from scenetext_ui import link
from scenetext_ui.controls import Controls

_CAPTIONS = {
    "How eager": "Toward eager finds more text, and more things that are not text.",
    "Text size": "Small print searches all of a large photo finely, which takes longer.",
}
_MOST_BUTTONS = 3


def simple_controls(controls: Controls[LocalizationSettings]) -> None:
    for label, positions in controls.defaults.shortcuts().items():
        _positions(controls, label, positions)
        st.caption(_CAPTIONS.get(label, ""))
    controls.slider("polarity", width="stretch", help=None)
    st.caption(controls.described["polarity"].help)


def _positions(
    controls: Controls[LocalizationSettings], label: str, positions: Mapping[str, Changes]
) -> None:
    """A control that shows the position nearest to the settings, however those were reached."""
    settings, key = controls.settings, label.lower().replace(" ", "-")

    def distance(caption: str) -> float:
        return sum(
            abs((getattr(settings, name) or 0) - (value or 0)) / controls.described[name].high
            for name, value in positions[caption].items()
        )

    buttons = partial(st.segmented_control, required=True, width="stretch")
    (buttons if len(positions) <= _MOST_BUTTONS else st.select_slider)(
        label,
        list(positions),
        key=link.seeded(key, min(positions, key=distance)),
        on_change=lambda: controls.change(positions[st.session_state[key]]),
    )
