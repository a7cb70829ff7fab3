"""What the checked photos are for: scores, training an alphabet, and files for other programs."""

import base64
from collections import defaultdict
from html import escape

import streamlit as st

from scenetext_core.datasets.crops import Crop
from scenetext_core.datasets.label_writing import LABEL_WRITERS
from scenetext_core.wording import counted
from scenetext_core.workspace.labeled import character_set
from scenetext_ui import browser, jobs, link, visit
from scenetext_ui.evaluate.labels import left_out
from scenetext_ui.text import reporting_bad_input

_CLASSES_SHOWN, _CROPS_SHOWN = 200, 12


def onward_buttons(is_ready: bool) -> None:
    for label, icon, page, values in (
        ("Evaluate", "checklist", "evaluate", {"set": "photos"}),
        ("Train an alphabet", "grid_view", "codebooks", {"codebooks": "train", "crops": "photos"}),
    ):
        if st.button(label, icon=f":material/{icon}:", disabled=not is_ready):
            for name, value in values.items():
                link.put(name, value)
            st.switch_page(f"pages/{page}.py")


def export_menu(checked: int) -> None:
    with st.popover("Export", icon=":material/download:", disabled=not checked), st.container(width=340):
        with_photos = st.checkbox("With the photos themselves", True, "export-photos")
        with st.container(horizontal=True):
            pressed = [it for it in LABEL_WRITERS if st.button(it, icon=":material/download:")]
        st.caption(
            f"A ZIP with the labels of {counted(checked, 'checked photo')}. Photos and Evaluate both take it"
            " back unchanged."
        )
        if pressed:
            browser.download(f"workspace/labels/{pressed[0]}" + "?photos" * with_photos)


def characters() -> None:
    """Every class that training would learn, with some of its crops."""
    panel = st.expander("The characters that these labels give", key="characters-open", on_change="rerun")
    if not panel.open:
        return
    with panel, reporting_bad_input():
        with jobs.turn("Cutting out the characters"):
            crops = character_set(visit.workspace())
        classes: dict[str, list[Crop]] = defaultdict(list)
        for crop in crops.crops:
            classes[crop.label].append(crop)
        st.markdown(
            f"**{counted(len(crops.crops), 'crop')} of {counted(len(classes), 'character')}**, from the"
            " checked photos. About 15 of each are enough. Where a word was cut badly or not at all, choose"
            " *Draw characters* and box them yourself."
        )
        rows = "".join(_row(label, classes[label]) for label in sorted(classes)[:_CLASSES_SHOWN])
        st.html(f'<ul style="columns: 26rem; list-style: none; padding: 0">{rows}</ul>')
        left_out(crops.problems, expanded=False, of="the training", kind=("label", "labels"))


def _row(label: str, crops: list[Crop]) -> str:
    sources = (base64.b64encode(crop.file.read()).decode() for crop in crops[:_CROPS_SHOWN])
    images = "".join(f' <img alt="" height="28" src="data:image/png;base64,{it}">' for it in sources)
    return f"<li><b>{escape(label[:20])}</b> × {len(crops):,}{images}</li>"
