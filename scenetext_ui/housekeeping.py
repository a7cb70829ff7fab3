"""What the server does apart from answering visitors: warming up, and clearing away what they left."""

import asyncio
import ctypes
import os
import platform
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import platformdirs
import streamlit as st

from scenetext_ui import streamlit_internals
from scenetext_ui.streamlit_internals import Session

if TYPE_CHECKING:
    from scenetext_core.workspace.workspace import Workspace

TIDY_EVERY_SECONDS = 5
SWEEP_EVERY_SECONDS = 300

_sessions: dict[str, Session] = {}
_workspaces: dict[str, "Workspace"] = {}
_GLIBC = ctypes.CDLL("libc.so.6") if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    streamlit_internals.never_ask_for_own_address()
    if not os.environ.get("SCENETEXT_CACHE"):  # in the environment, so that the server's workers share it
        os.environ["SCENETEXT_CACHE"] = platformdirs.user_cache_dir("scenetext", appauthor=False)
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 2)  # or each visitor's thread would hoard freed memory of its own
    _in_background(_warm_up)
    if not st.get_option("server.headless"):
        host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
        _in_background(lambda: webbrowser.open(f"http://{host}:{st.get_option('server.port')}"))
    chores = asyncio.gather(_sweep_the_cache(), _release_ended_visits())
    yield
    chores.cancel()
    with suppress(asyncio.CancelledError):
        await chores


def note_visit(workspace: "Workspace") -> None:
    """Call on each run, so that what the visitor brought is cleared away after they leave."""
    if session := streamlit_internals.current_session():
        _sessions[session.id], _workspaces[session.id] = session, workspace


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _warm_up() -> None:
    from scenetext_ui.warm_up import warm_up

    warm_up()


async def _sweep_the_cache() -> None:
    def sweep() -> None:
        from scenetext_core import cache

        cache.sweep()

    while True:
        _in_background(sweep)
        await asyncio.sleep(SWEEP_EVERY_SECONDS)


async def _release_ended_visits() -> None:
    """Streamlit only forgets an expired session, whose pictures then wait for the garbage collector."""
    left_at: dict[str, float] = {}
    while True:
        await asyncio.sleep(TIDY_EVERY_SECONDS)
        now = time.monotonic()
        left_at = {key: left_at.get(key, now) for key, it in _sessions.copy().items() if not it.is_connected}
        for key, left in left_at.items():
            if now - left >= st.get_option("server.disconnectedSessionTTL"):
                is_idle = not _sessions[key].thread.is_alive()  # a run still at work may store more
                _sessions[key].end()
                if is_idle:
                    del _sessions[key], _workspaces[key]
        streamlit_internals.drop_unused_media()
        if _GLIBC:  # it hands freed memory back only when asked
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)
