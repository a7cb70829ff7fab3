"""The photo that is picked on the Photos page: large, with its text, and the ways on from it."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from scenetext_core.workspace.photos import Photo
from scenetext_core.workspace.readings import hits, readings
from scenetext_ui import pictures, theme, visit
from scenetext_ui.photos.grid import Found, marked
from scenetext_ui.text import plain, reporting_bad_input
from scenetext_ui.viewer import Layer, viewer

_HIT = theme.Style(theme.YELLOW, "solid", 3, 0.3)
_PAGES = {
    "find_text": ("Find text", "frame_inspect"),
    "read": ("Read", "abc"),
    "label": ("Label", "edit_square"),
}


def photo_to_show(photos: Sequence[Photo], found: Sequence[Found]) -> Photo:
    """The current photo, unless a search has left it out."""
    current = pictures.current_photo()
    if found and all(it.photo != current for it in found):
        return found[0].photo
    return current or photos[0]


def show(photo: Photo, listed: Sequence[Found], query: str) -> None:
    reading = readings(visit.workspace()).get(photo.id)
    lines, found = (reading.lines, hits(reading, query)) if reading else ([], [])
    st.markdown(f"**{plain(photo.title[-80:])}**, {photo.width:,} × {photo.height:,} px")
    texts = {"Text": [line.text for line in lines]}
    layers = [
        Layer("Read", [np.array(line.polygon) for line in lines], theme.FOUND, values=texts),
        Layer("Hits", [np.array(polygon) for hit in found for polygon in hit.polygons], _HIT),
    ]
    with st.container(), reporting_bad_input():
        shown = [layer for layer in layers if len(layer.shapes)]
        viewer(pictures.picture_of(photo), shown, key="photo", alt="The photo that is picked.", height=380)
    with st.container(horizontal=True, gap="xsmall"):
        for page, (title, icon) in _PAGES.items():
            if st.button(title, f"open-{page}", icon=f":material/{icon}:"):
                st.switch_page(f"pages/{page}.py")
        with st.popover("Remove", icon=":material/delete:", key=f"remove-{photo.id}"):
            st.markdown("A photo's labels, and what was read in it, go with it.")
            st.button("Remove this photo", on_click=_remove, args=(photo,))
            if len(listed) > 1:
                label = f"Remove all {len(listed):,} photos" + " that were found" * bool(query.strip())
                st.button(label, on_click=_remove, args=tuple(it.photo for it in listed))
    if lines:
        text = "<br>".join(marked(it.text, [hit for hit in found if hit.line is it]) for it in lines)
        st.html(f'<div class="photo-text" tabindex="0">{text}</div>')
    elif reading:
        st.caption(plain(reading.problem) or "No text was read in this photo.")


def _remove(*photos: Photo) -> None:
    pictures.step(1)
    visit.workspace().photos.remove(*photos)
    if not pictures.current_photo():
        pictures.show_samples()
