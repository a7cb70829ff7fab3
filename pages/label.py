import streamlit as st

from scenetext_core.reading.readers import DEFAULT_READER
from scenetext_core.workspace.labeled import checked_photos
from scenetext_ui import link, pictures, theme, visit
from scenetext_ui.label import drafts, guide, uses
from scenetext_ui.label.editor import editor, next_unchecked
from scenetext_ui.text import plain

theme.heading("Label", "Correct what was found and read, then check the photo.")
workspace = visit.workspace()

if photos := workspace.photos.all():
    photo = pictures.current_photo() or next_unchecked(workspace, None) or photos[0]
    pictures.show_photo(photo.id)
    checked, canvas = len(checked_photos(workspace)), st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="label-menus"):
        st.progress(checked / len(photos), f"**{checked:,} of {len(photos):,} checked**", width=190)
        with st.popover(
            "Start from", icon=":material/tune:", key="start-open", on_change=link.show_choices_again
        ):
            start = drafts.start_choice(photo)
        guide.help_menu()
        uses.export_menu(checked)
        uses.onward_buttons(checked > 0)
        if start.reader and start.reader.name != DEFAULT_READER:  # it may have been chosen on another page
            st.caption(f"Texts are read by **{plain(start.reader.name[-40:])}**.", width="content")
    with canvas:
        editor(photo, drafts.labels_of(photo, start), photos, start.reader)
    if checked:
        uses.characters()
    if following := next_unchecked(workspace, photo.id):
        drafts.prepare(following, start)
else:
    guide.no_photos()
