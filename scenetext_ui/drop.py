"""A place to drop many files or large ones, which go straight to the visitor's workspace."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from scenetext_core.workspace.uploads import CHUNK_BYTES, Upload
from scenetext_ui import visit
from scenetext_ui.text import reporting_bad_input

_CSS, _JS = (Path(__file__).with_suffix(kind).read_text(encoding="utf-8") for kind in (".css", ".js"))


def drop_zone(
    purpose: str,
    words: str,
    *,
    key: str,
    files: str = "Choose files",
    folder: str = "",
    takes_page: bool = False,
) -> None:
    """`files` and `folder` name its buttons, and an empty name leaves that one out.

    One that `takes_page` also gets what is dropped beside it.

    The upload goes on if the visitor moves to another page or the connection breaks. When it is over, the
    page runs again.
    """
    data = {"purpose": purpose, "words": words, "files": files, "folder": folder, "chunkBytes": CHUNK_BYTES}
    data["takesPage"] = takes_page
    st.components.v2.component("scenetext_drop", css=_CSS, js=_JS, isolate_styles=False)(key=key, data=data)


def take(purpose: str, keep: Callable[[str, Upload], None]) -> None:
    """Have `keep(id, upload)` open what has arrived. An upload that it refuses is removed.

    If a touched control ends the run meanwhile, the upload is still waiting for the next.
    """
    uploads = visit.workspace().uploads
    for id, upload in uploads.waiting(purpose).items():
        with reporting_bad_input():
            try:
                keep(id, upload)
            except Exception:
                uploads.remove(id)
                raise
            uploads.change(id, is_over=True, is_claimed=True)
        st.session_state["arrivals"] = arrivals() + 1


def arrivals() -> int:
    """A number for the key of a menu that is to close once something has arrived."""
    return st.session_state.get("arrivals", 0)
