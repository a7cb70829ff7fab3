"""What the server does apart from answering visitors: warming up, and clearing away what they left."""

import ctypes
import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st

TIDY_EVERY_SECONDS = 20
SWEEP_EVERY_SECONDS = 300


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    stopping = threading.Event()
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
    threading.Thread(target=_keep_house, args=(stopping,), name="housekeeping", daemon=True).start()
    if not st.get_option("server.headless"):
        host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
        address = f"http://{host}:{st.get_option('server.port')}"
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    yield
    stopping.set()


def _warm_up() -> None:
    from scenetext_ui.warm_up import warm_up

    warm_up()


def _keep_house(stopping: threading.Event) -> None:
    from scenetext_core import cache

    waited = 0
    while True:
        if waited % SWEEP_EVERY_SECONDS == 0:
            cache.sweep()
        if stopping.wait(TIDY_EVERY_SECONDS):
            return
        waited += TIDY_EVERY_SECONDS
        _release_memory()


def _release_memory() -> None:
    gc.collect()
    with suppress(OSError):  # only glibc needs asking to hand freed memory back
        ctypes.CDLL("libc.so.6").malloc_trim(0)
