"""What a page knows of its visitor: their workspace, which lasts, and this tab's scratch, which does not."""

import threading
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

import streamlit as st

from scenetext_core.workspace.policy import is_key, new_key
from scenetext_ui import keys, streamlit_internals

if TYPE_CHECKING:
    from scenetext_core.workspace.store import Store
    from scenetext_core.workspace.workspace import Workspace

WAS_DELETED = "was-deleted"


_store: Store | None = None
_opening = threading.Lock()


def store() -> Store:
    """Opened at first use, as it imports numerical libraries, which would hold up the server's start."""
    global _store
    with _opening:
        if _store is None:
            from scenetext_core.workspace.store import Store

            _store = Store(keys.policy())
        return _store


def workspace() -> Workspace:
    """The visitor's. Pass it on to a job or a download, which runs outside the page and cannot ask."""
    if "workspace" not in st.session_state:
        arrive()
    return st.session_state["workspace"]


def arrive() -> Workspace:
    """Call as each run begins. A tab whose work has since been deleted starts afresh."""
    state = st.session_state
    key = st.context.cookies[keys.COOKIE] if has_key() else state.setdefault("passing-key", new_key())
    opened = store().open(key, is_kept=has_key())
    before = state.get("workspace", opened)
    if before.folder.is_deleted or before.name != opened.name:  # the cookie may have been cleared
        state.clear()
        scratch().clear()
        st.query_params.clear()
        state.update({"passing-key": key, WAS_DELETED: before.folder.is_deleted})
    state["workspace"] = opened
    return opened


def has_key() -> bool:
    """False where the browser, or something on the way, drops the cookie."""
    return is_key(st.context.cookies.get(keys.COOKIE))


@st.cache_resource(scope="session", show_spinner=False)
def scratch() -> dict[str, Any]:
    """For what can be worked out again. It goes as soon as the visitor disconnects; the session lingers."""
    return {}


def kept[T](name: str, key: Hashable, compute: Callable[[], T], size: int = 1) -> T:
    """`compute()`, remembered for this visitor under the `size` keys of `name` that were used last."""
    memories = scratch()
    memory = memories.get(name, {})
    value = memory[key] if key in memory else compute()
    recent = [(other, held) for other, held in memory.items() if other != key]
    memories[name] = dict([*recent, (key, value)][-size:])
    return value


def upload_key(name: str) -> str:
    """The key for an uploader or camera whose file is to be taken with `take_upload`."""
    return f"{name}-{st.session_state.get(f'uploads.{name}', 0)}"


def take_upload(name: str) -> tuple[str, bytes] | None:
    """The name and bytes of a file just uploaded. Call it before the widget, which then starts afresh.

    Left to Streamlit, every file uploaded before a change of page would stay in memory for the whole visit.
    """
    file: Any = st.session_state.get(upload_key(name))
    if not hasattr(file, "getvalue"):  # there is none, or it was sent to a server that has since stopped
        return None
    st.session_state[f"uploads.{name}"] = st.session_state.get(f"uploads.{name}", 0) + 1
    streamlit_internals.drop_upload(file.file_id)
    return file.name, file.getvalue()
