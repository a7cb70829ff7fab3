"""The character model in use: a shipped one, or the visitor's own, which stays from page to page."""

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

TRAINING_JOB = "codebooks"
TRAINED, LOADED = "trained", "loaded"
_SHIPPED = {
    "latin": "Latin",
    "latin-upper": "Latin capitals",
    "latin-lower": "Latin small letters",
    "digits": "Digits",
    "thai": "Thai",
}


def own_models() -> dict[str, Model]:
    """The one last trained on the Codebooks page, and the one last loaded from a file."""
    experiment = jobs.result(TRAINING_JOB)
    models = {TRAINED: experiment and experiment.model, LOADED: st.session_state.get("model.loaded")}
    return {origin: model for origin, model in models.items() if model}


def model_choice(script: str = "") -> Model:
    """Draw the choice of alphabet. Until the visitor makes one, a sample's `script` does."""
    with st.container(), reporting_bad_input():
        if upload := visit.take_upload("model"):
            st.session_state["model-file"] = False
            with jobs.turn("Opening the model"):
                st.session_state["model.loaded"] = load_model(upload[1], upload[0])
            link.put("model", LOADED)
        if link.get("model") in {TRAINED, LOADED} - own_models().keys():
            st.info("The link names a private model, which is not here. **Your own** loads its file.")
    own = own_models()
    options = _SHIPPED | {origin: f"Yours, {origin}: {model.name[-40:]}" for origin, model in own.items()}
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        name = link.choice(
            "Alphabet", options, "model", st.selectbox, script if script in _SHIPPED else DEFAULT_MODEL
        )
        menu = st.popover("Your own", icon=":material/folder_open:", key="model-file", on_change="rerun")
        if menu.open:
            with menu:
                st.markdown("Load a model made on the Codebooks page or by `scenetext train`.")
                upload_button("Load a model", "model", MAX_FILE_BYTES >> 20, [MODEL_SUFFIX])
                if name in own:
                    download_button(own[name])
    model = own.get(name) or load_model(name)
    st.caption(f"It knows {plain(describe_alphabet(model)[:200])}.")
    return model


def download_button(model: Model) -> None:
    packed = jobs.queued(lambda: model_to_bytes(model))
    name = f"alphabet{MODEL_SUFFIX}"
    st.download_button("Download the model", packed, name, on_click="ignore", icon=":material/download:")
