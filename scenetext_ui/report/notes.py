"""The student's name and notes. Streamlit's own text area would send nothing until it lost the focus."""

from pathlib import Path

import streamlit as st

from scenetext_core.datasets.labels import tidy_text
from scenetext_core.workspace.coursework import LONGEST_NOTES, Coursework
from scenetext_ui import link, visit

_CSS, _JS = (Path(__file__).with_suffix(kind).read_text(encoding="utf-8") for kind in (".css", ".js"))
_HTML = """<div>
<label for="notes">Your notes</label><span role="status"></span>
<textarea id="notes" dir="auto" placeholder="What did you try, what happened, and why?"></textarea>
</div>"""


def name_and_notes(work: Coursework) -> None:
    key = link.seeded("student", work.words.get("name") or "")
    st.text_input("Your name", max_chars=100, key=key, on_change=_named, live=True)
    data = {
        "text": work.words.get("notes") or "",
        "saved": st.session_state.get("notes.saved", ""),
        "longest": LONGEST_NOTES,
    }
    mount = st.components.v2.component("scenetext_notes", html=_HTML, css=_CSS, js=_JS)
    mount(key="notes", data=data, on_typed_change=_typed)


def _named() -> None:
    Coursework(visit.workspace()).words.put("name", st.session_state["student"])


def _typed() -> None:
    if "text" in (sent := st.session_state["notes"].get("typed") or {}):
        known = [tidy_text(text) for text in sent["known"]]
        Coursework(visit.workspace()).write_notes(tidy_text(sent["text"]), known)
        st.session_state["notes.saved"] = sent["id"]
