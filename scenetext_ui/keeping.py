"""What every page does for the visitor's work: it takes up what is unfinished, and says what is kept."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from scenetext_ui import browser, keys, transfers, visit
from scenetext_ui.text import reporting_bad_input


@contextmanager
def around_page(has_footer: bool) -> Iterator[None]:
    from scenetext_ui.photos import adding, reading  # slow to import, which would hold up the server's start

    was_deleted = st.session_state.pop(visit.WAS_DELETED, False)
    with st.container(key="keeping"):
        browser.stay_current(transfers.ticket(visit.workspace()), was_deleted)
        notice = st.empty()
    with notice, reporting_bad_input():
        if was_deleted:
            st.success("Your work has been deleted from the server.")
        adding.start_if_any_wait()
        reading.resume()
    try:
        yield
    finally:
        if obstacle := _obstacle():
            notice.warning(obstacle, icon=":material/warning:")
    if has_footer:
        st.caption(f"{how_long()} The Photos page saves it as a file, or deletes it.")


def how_long() -> str:
    if _obstacle():
        return "Your new work lasts for this visit only."
    return f"Your work is kept on this server {keys.policy().how_long}, for this browser alone."


def _obstacle() -> str:
    folder = visit.workspace().folder
    if not visit.has_key():
        cause = "Our cookie does not reach the server"
    elif not folder.path and not folder.is_deleted:
        cause = "Your earlier work needs a newer SceneText Lab"
    elif not (visit.store().is_writable and folder.is_saved):
        cause = "The server's disk is full or cannot be written"
    else:
        return ""
    return f"{cause}, so nothing will be kept of this visit. To keep your work, save it on the Photos page."
