"""What the server does apart from answering visitors: warming up, and clearing away what they left."""

import asyncio
import ctypes
import gc
import logging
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

from scenetext_ui import jobs, keys, streamlit_internals, visit
from scenetext_ui.streamlit_internals import Session

if TYPE_CHECKING:
    from scenetext_core.workspace.workspace import Workspace

TIDY_EVERY_SECONDS = 5
TEND_EVERY_SECONDS = 2
SWEEP_EVERY_SECONDS = 300

log = logging.getLogger(__name__)
_sessions: dict[str, Session] = {}
_workspaces: dict[str, Workspace] = {}
_GLIBC = ctypes.CDLL("libc.so.6") if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    keys.policy()  # a mistake in the host's choices stops the server now
    streamlit_internals.never_ask_for_own_address()
    if not os.environ.get("SCENETEXT_CACHE"):  # in the environment, so that the server's workers share it
        os.environ["SCENETEXT_CACHE"] = platformdirs.user_cache_dir("scenetext", appauthor=False)
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 2)  # or each visitor's thread would hoard freed memory of its own
    _in_background(_warm_up)
    if not st.get_option("server.headless"):
        host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
        _in_background(lambda: webbrowser.open(f"http://{host}:{st.get_option('server.port')}"))
    chores = asyncio.gather(_sweep(), _release_ended_visits(), _tend_workspaces())
    yield
    jobs.is_stopping.set()
    chores.cancel()
    with suppress(asyncio.CancelledError):
        await chores


def note_visit(workspace: Workspace) -> None:
    """Call on each run, so that what the visitor brought is cleared away after they leave."""
    if session := streamlit_internals.current_session():
        _sessions[session.id], _workspaces[session.id] = session, workspace


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _warm_up() -> None:
    from scenetext_ui.warm_up import warm_up

    warm_up()
    gc.freeze()  # or each full collection would stop every page while it walked through the libraries


async def _sweep() -> None:
    def sweep() -> None:
        from scenetext_core import cache

        visit.store().sweep()
        cache.sweep()

    while True:
        _in_background(sweep)
        await asyncio.sleep(min(SWEEP_EVERY_SECONDS, max(1, keys.policy().keep_seconds / 10)))


async def _release_ended_visits() -> None:
    """Streamlit only forgets an expired session, whose pictures then wait for the garbage collector."""
    left_at: dict[str, float] = {}
    while True:
        await asyncio.sleep(TIDY_EVERY_SECONDS)
        now = time.monotonic()
        left_at = {key: left_at.get(key, now) for key, it in _sessions.copy().items() if not it.is_connected}
        for key, left in left_at.items():
            is_over = now - left >= st.get_option("server.disconnectedSessionTTL")
            if is_over or _workspaces[key].folder.is_deleted:
                is_idle = not _sessions[key].thread.is_alive()  # a run still at work may store more
                _sessions[key].end()
                if is_idle:
                    del _sessions[key], _workspaces[key]
        streamlit_internals.drop_unused_media()
        if _GLIBC:  # it hands freed memory back only when asked
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)


async def _tend_workspaces() -> None:
    while True:
        await asyncio.sleep(TEND_EVERY_SECONDS)
        present = [it for key, it in _workspaces.copy().items() if _sessions[key].is_connected]
        try:
            await asyncio.to_thread(_tend, present)
        except Exception:
            log.exception("Looking after the workspaces failed")


def _tend(present: list[Workspace]) -> None:
    store = visit.store()
    for workspace in present:
        store.note_visit(workspace)
    store.check_disk()
    for workspace in store.open_workspaces():
        workspace.folder.save_unsaved()
        if not jobs.any_running(workspace):
            store.close_if_left(workspace)
