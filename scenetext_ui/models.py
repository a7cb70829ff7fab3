"""The character model in use: a shipped one, or the visitor's own, which stays from page to page."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from scenetext_core.recognition.model import Model
from scenetext_core.recognition.model_files import (
    DEFAULT_MODEL,
    MAX_FILE_BYTES,
    MODEL_SUFFIX,
    describe_alphabet,
    load_model,
    model_to_bytes,
)
from scenetext_ui import jobs, link, visit
from scenetext_ui.pictures import upload_button
from scenetext_ui.text import plain, reporting_bad_input

_OWN = "own"
_SHIPPED = {
    "latin": "Latin",
    "latin-upper": "Latin capitals",
    "latin-lower": "Latin small letters",
    "digits": "Digits",
    "thai": "Thai",
}


def own_model() -> Model | None:
    return st.session_state.get("model.own")


def use_model(model: Model) -> None:
    """Make `model` the visitor's own, and the one that every page uses."""
    st.session_state["model.own"] = replace(model, name=f"Yours: {PurePath(model.name).stem[-40:]}")
    link.put("model", _OWN)


def model_choice(script: str = "") -> Model:
    """Draw the choice of alphabet. Until the visitor makes one, a sample's `script` does."""
    with st.container(), reporting_bad_input():
        if upload := visit.take_upload("model"):
            with jobs.turn("Opening the model"):
                use_model(load_model(upload[1], upload[0]))
        if link.get("model") == _OWN and not own_model():
            st.info("This link was made with someone's own model, which cannot travel. Load its file here.")
    own = own_model()
    options = {**_SHIPPED, _OWN: own.name} if own else _SHIPPED
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        default = script if script in _SHIPPED else DEFAULT_MODEL
        name = link.choice("Alphabet", options, "model", st.selectbox, default)
        with st.popover("File", icon=":material/folder_open:", key="model-file"):
            st.markdown("Load a model made on the Codebooks page or by `scenetext train`.")
            upload_button("Load a model", "model", MAX_FILE_BYTES >> 20, [MODEL_SUFFIX])
            if own:
                download_button(own)
    model = own if own and name == _OWN else load_model(name)
    st.caption(f"It knows {plain(describe_alphabet(model)[:200])}.")
    return model


def download_button(model: Model) -> None:
    def packed() -> bytes:
        with jobs.SHORT_WORK.turn(lambda place: None):
            return model_to_bytes(model)

    st.download_button(
        "Download the model", packed, f"alphabet{MODEL_SUFFIX}", on_click="ignore", icon=":material/download:"
    )
