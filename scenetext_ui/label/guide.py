"""What the Label page says before there is a photo, and its list of keys and gestures."""

import streamlit as st

from scenetext_core.datasets.samples import samples
from scenetext_ui import jobs, pictures, visit

_HOW = """
| To | Mouse or finger | Keys |
|---|---|---|
| Fix a text | Type in its row, or click its box and type | `Enter` or `↓` for the next row |
| Move a corner | Drag it | `Esc` leaves the row, `Space` picks a corner, the arrows move it |
| Move a side, or a box | Click the box, then drag | The arrows, further with `Shift` |
| Draw a box | Drag, under *Draw text* | `Ctrl B` |
| Delete a box | ✕ in its row | `Ctrl D`, or `Delete` on the photo |
| Ignore a box | *Ignore* in its row | `Ctrl I` |
| Undo, redo | *Undo*, *Redo* | `Ctrl Z`, `Ctrl Y` |
| Zoom | Scroll or pinch, or click a row's picture | `+` and `−` on the photo |
| Pan | Drag with the right button, or two fingers | The arrows, with no box chosen |
| Check, and go on | The button under the list | `Ctrl Enter` |
| Go on without checking | ‹ and › | `Page Up`, `Page Down` |

On a Mac, `⌘` does for `Ctrl`. Ignore text that is too small or blurred to read: no method is then blamed
for missing it, or for finding it.
"""


def help_menu() -> None:
    with st.popover("Keys", icon=":material/keyboard:"):
        st.markdown(_HOW)


def no_photos() -> None:
    st.info(
        "Labels say where the text in your photos really is, and what it reads. With them you can score and"
        " fit the methods, and train an alphabet. Each photo starts with what was found and read, so you"
        " only correct it."
    )
    with st.container(horizontal=True):
        if st.button("Add your photos", type="primary", icon=":material/add_photo_alternate:"):
            st.switch_page("pages/photos.py")
        if st.button("Practice on the samples"):
            with jobs.turn("Adding the samples to your photos", jobs.UPLOAD_WORK):
                added = [visit.workspace().photos.add(it.path.name, it.path.read_bytes()) for it in samples()]
            pictures.show_photo(added[0][0].id)
            st.rerun()
