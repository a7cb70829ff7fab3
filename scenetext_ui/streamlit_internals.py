"""What we need of Streamlit and it has no public interface for.

This is why requirements.txt bounds its version. The tests in tests/ui fail if any of it moves.
"""

import asyncio
import threading
from collections.abc import Iterator
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from streamlit import net_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


@dataclass(frozen=True)
class Session:
    """`thread` is that of its latest run."""

    id: str
    thread: threading.Thread
    _state: Any

    @property
    def is_connected(self) -> bool:
        return runtime.get_instance().is_active_session(self.id)

    def end(self) -> None:
        """Free all that it holds, whether or not Streamlit still knows it. Call from the server's loop."""
        server = runtime.get_instance()
        server.close_session(self.id)
        server.uploaded_file_mgr.remove_session_files(self.id)
        server.media_file_mgr.clear_session_refs(self.id)
        server.dataframe_source_mgr.clear_all_for_session(self.id)
        empty_state(self._state)


def empty_state(state: Any) -> None:
    """Streamlit's own `clear` keeps the widgets' callbacks, and so the pictures that they refer to."""
    state.clear()
    state._new_widget_state.widget_metadata.clear()


def current_session() -> Session | None:
    if (context := get_script_run_ctx()) is None:
        return None
    return Session(context.session_id, threading.current_thread(), context.session_state._state)


def is_history_navigation() -> bool:
    """Whether this run comes from the browser's Back or Forward."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


@contextmanager
def sent_together() -> Iterator[None]:
    """Hold the block's elements back until it ends.

    Sent singly, each wakes the server's loop and makes the browser go through the whole page again.
    """
    context, held = get_script_run_ctx(), list[Any]()
    assert context
    send, context._enqueue = context._enqueue, held.append

    async def send_all() -> None:
        for message in held:
            send(message)

    try:
        yield
    finally:
        context._enqueue, loop = send, runtime.get_instance()._get_async_objs().eventloop
        # Waited for, so that nothing later overtakes them; but not forever, as the server may be stopping.
        futures.wait([asyncio.run_coroutine_threadsafe(send_all(), loop)], timeout=30)


def drop_upload(file_id: str) -> None:
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def media_address(content: bytes, media_type: str, key: str) -> str:
    """Where the browser can fetch `content`, until a run of this visitor's no longer asks for it."""
    return runtime.get_instance().media_file_mgr.add(content, media_type, key).lstrip("/")


def drop_unused_media() -> None:
    """A download that was made goes on the second call."""
    runtime.get_instance().media_file_mgr.remove_orphaned_files()


def never_ask_for_own_address() -> None:
    """Streamlit would ask an outside host for it whenever a page of another origin tried to connect."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
