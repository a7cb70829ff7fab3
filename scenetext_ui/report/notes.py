"""The student's name and notes. Streamlit's own text area would send nothing until it lost the focus."""

from pathlib import Path
from typing import Any

import streamlit as st
from pydantic import BaseModel

from scenetext_core.workspace.coursework import LONGEST_NOTES, Coursework
from scenetext_core.workspace.workspace import Workspace
from scenetext_ui import link, visit

_HERE = Path(__file__).parent
_CSS = (_HERE / "notes.css").read_text(encoding="utf-8")
_JS = "".join((_HERE / file).read_text(encoding="utf-8") for file in ("../post.js", "notes.js"))
_HTML = """<div class="notes">
<label for="notes">Your notes</label><span role="status"></span>
<textarea id="notes" dir="auto" placeholder="What did you try, what happened, and why?"></textarea>
</div>"""


class _Typed(BaseModel):
    text: str | None
    known: list[str]


def name_and_notes(work: Coursework) -> None:
    key = link.seeded("student", work.words.get("name") or "")
    st.text_input("Your name", max_chars=100, key=key, on_change=_named, live=True)
    mount = st.components.v2.component("scenetext_notes", html=_HTML, css=_CSS, js=_JS)
    mount(key="notes", data={"text": work.words.get("notes") or "", "longest": LONGEST_NOTES})


def _named() -> None:
    Coursework(visit.workspace()).words.put("name", st.session_state["student"])


def answer(workspace: Workspace, sent: Any) -> dict[str, str]:
    """The notes as they are once any that were sent are saved."""
    typed, work = _Typed.model_validate(sent), Coursework(workspace)
    if typed.text is not None:
        work.write_notes(_storable(typed.text), list(map(_storable, typed.known)))
    return {"text": work.words.get("notes") or ""}


def _storable(text: str) -> str:
    """Half of an emoji is no Unicode."""
    return text.encode(errors="replace").decode()
