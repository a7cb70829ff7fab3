"""The character model in use: a shipped one, or the visitor's own, which stays from page to page."""

from collections.abc import Mapping
from functools import partial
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
from scenetext_core.workspace.models import Models
from scenetext_ui import jobs, link, visit
from scenetext_ui.pictures import upload_button
from scenetext_ui.text import plain, reporting_bad_input

TRAINING_JOB = "codebooks"
TRAINED, LOADED = "trained", "loaded"
SHIPPED = {
    "latin": "Latin",
    "latin-upper": "Latin capitals",
    "latin-lower": "Latin small letters",
    "digits": "Digits",
    "thai": "Thai",
}


def own_models() -> dict[str, Model]:
    """The one last trained and the others, by the names that links give them."""
    models = Models(visit.workspace())
    trained = models.last_trained_id()
    return {TRAINED if id == trained else f"{LOADED}-{id}": model for id, model in models.all().items()}


def id_of(model: Model) -> str:
    """What the workspace files one of `own_models` under."""
    return next(id for id, other in Models(visit.workspace()).all().items() if other is model)


def model_choice(script: str = "") -> Model:
    """Draw the choice of alphabet. Until the visitor makes one, a sample's `script` does."""
    model = load_model(own_or_named(SHIPPED, script if script in SHIPPED else DEFAULT_MODEL))
    st.caption(f"It knows {plain(describe_alphabet(model)[:200])}.")
    return model


def own_or_named(named: Mapping[str, str], default: str) -> Model | str:
    """Draw a choice among `named` (keys and their titles) and the visitor's own models, with their menu."""
    with st.container(), reporting_bad_input():
        if upload := visit.take_upload("model"):
            st.session_state["model-file"] = False
            _load(*upload)
        if link.get("model").startswith((TRAINED, LOADED)) and link.get("model") not in own_models():
            st.info("The link names a private model, which is not here. **Your own** loads its file.")
    own = own_models()
    options = dict(named) | {
        key: f"Yours, {key.partition('-')[0]}: {it.name[-40:]}" for key, it in own.items()
    }
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        name = link.choice("Alphabet", options, "model", st.selectbox, default)
        menu = st.popover("Your own", icon=":material/folder_open:", key="model-file", on_change="rerun")
        if menu.open:
            with menu:
                st.markdown("Load a model made on the Codebooks page or by `scenetext train`.")
                upload_button("Load a model", "model", MAX_FILE_BYTES >> 20, [MODEL_SUFFIX])
                if name in own:
                    download_button(own[name])
                    remove = partial(_remove, id_of(own[name]))
                    st.button("Remove this model", on_click=remove, icon=":material/delete:")
    return own.get(name, name)


def _load(file_name: str, data: bytes) -> None:
    models = Models(visit.workspace())
    with jobs.turn("Opening the model", jobs.UPLOAD_WORK):
        id = models.load(file_name, data)
    link.put("model", TRAINED if id == models.last_trained_id() else f"{LOADED}-{id}")


def _remove(id: str) -> None:
    Models(visit.workspace()).remove(id)
    link.put("model", None)


def download_button(model: Model) -> None:
    packed = jobs.queued(lambda: model_to_bytes(model))
    name = PurePath(model.name).name if model.name.endswith(MODEL_SUFFIX) else f"alphabet{MODEL_SUFFIX}"
    st.download_button("Download the model", packed, name, on_click="ignore", icon=":material/download:")
