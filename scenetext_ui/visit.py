"""What one visitor's session holds. It lives in memory only, and goes when the visit ends."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

T = TypeVar("T")


@st.cache_resource(scope="session", show_spinner=False)
def scratch() -> dict[str, Any]:
    """For what can be worked out again. It goes as soon as the visitor disconnects; the session lingers."""
    return {}


def kept(name: str, key: Hashable, compute: Callable[[], T], size: int = 1) -> T:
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
    return next(iter(take_uploads(name).items()), None)


def take_uploads(name: str) -> dict[str, bytes]:
    """The same for an uploader of several files or of a folder: their bytes by path."""
    if not (files := st.session_state.get(upload_key(name))):
        return {}
    files = files if isinstance(files, list) else [files]
    st.session_state[f"uploads.{name}"] = st.session_state.get(f"uploads.{name}", 0) + 1
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    return {file.name: file.getvalue() for file in files}
