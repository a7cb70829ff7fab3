"""What the server does apart from answering visitors: warming up, and clearing away what they left."""

import asyncio
import ctypes
import platform
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import streamlit as st
from streamlit import net_util, runtime

TIDY_EVERY_SECONDS = 10
SWEEP_EVERY_SECONDS = 300

_GLIBC = ctypes.CDLL("libc.so.6") if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    # Streamlit would ask an outside host for this whenever a page of another origin tried to connect.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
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
    """Left to itself, Streamlit keeps an expired session, with its picture, until another visitor leaves."""
    sessions = runtime.get_instance()._session_mgr._session_storage._cache  # type: ignore[attr-defined]
    while True:
        await asyncio.sleep(TIDY_EVERY_SECONDS)
        for _, ended in sessions.expire():
            ended.session.shutdown()
            ended.session.session_state.clear()
        if _GLIBC:  # it hands freed memory back only when asked
            await asyncio.to_thread(_GLIBC.malloc_trim, 0)
