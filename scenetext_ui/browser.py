"""What a page asks of the browser itself, which Streamlit has no call for."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

_CSS, _JS = (Path(__file__).with_suffix(kind).read_text(encoding="utf-8") for kind in (".css", ".js"))


def bring_into_view(key: str, occasion: object, *, with_focus: bool = False) -> None:
    """Scroll to the container with this key if it is out of sight, once for each new `occasion`.

    Call it after the container is filled. `with_focus` also makes the keyboard go on from there.
    """
    _ask("reveal", key, key=key, occasion=repr(occasion), withFocus=with_focus)


def show_address(page: str, pages: Sequence[str], query: str) -> None:
    """Put `query` in the address of `page`, one of the paths `pages`. Only a change of page adds history."""
    _ask("showAddress", page, page=page, pages=pages, query=query)


def stay_current(ticket: str, was_deleted: bool) -> None:
    """Have the page run again after each reconnection, and when another tab deletes the work."""
    _ask("stayCurrent", "window", ticket=ticket, wasDeleted=was_deleted)


def download(address: str) -> None:
    """Save the file that a route which takes the ticket answers with."""
    _ask("download", "window", address=address, occasion=secrets.token_hex(4))


def _ask(action: str, name: str, **details: Any) -> None:
    mount = st.components.v2.component("scenetext_browser", css=_CSS, js=_JS, isolate_styles=False)
    mount(key=f"browser-{action}-{name}", data={"action": action, **details}, on_again_change=lambda: None)
