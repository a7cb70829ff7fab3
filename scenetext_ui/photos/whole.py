"""What can be done with the whole of a visitor's work: save it, open it, or delete it."""

import streamlit as st

from scenetext_core.workspace import archive
from scenetext_ui import browser, drop, keeping, keys, visit
from scenetext_ui.photos import adding
from scenetext_ui.text import reporting_bad_input


def show() -> None:
    workspace = visit.workspace()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="whole"):
        is_saving = st.button("Save my work as a file", icon=":material/save:")
        key = f"open-{adding.receipts(workspace).version}"  # a new key closes it, once the file is open
        with st.popover("Open a saved file", icon=":material/folder_open:", key=key), st.container(width=420):
            words = "Its photos, labels, models and runs join yours, and its settings take over."
            drop.drop_zone(adding.SAVED_WORKSPACE, words, key="workspace-drop", files="Choose the file")
        with st.popover("Delete my work", icon=":material/delete_forever:", key=f"delete-{id(workspace)}"):
            st.markdown("This removes your photos, labels, settings, models, runs and notes, at once.")
            is_deleting = st.button("Delete it all for good", type="primary")
        used = f"It takes {workspace.size / 2**20:,.1f} of your {keys.policy().visitor_mb:,g} MB."
        st.caption(f"{keeping.how_long()} {used}", width="content")
    with st.container(), reporting_bad_input():
        if is_saving:
            archive.members(workspace)  # it may be too large
            browser.download("workspace/file")
        if is_deleting:
            visit.store().delete(workspace)
            st.rerun()
