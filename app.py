"""The app's entry point, for `streamlit run app.py` and `scenetext serve`: it only routes."""

import streamlit as st
from starlette.middleware import Middleware

from scenetext_ui import housekeeping, idle, keeping, keys, link, posts, text, theme, transfers, visit
from scenetext_ui.find import curves

PAGES = [
    ("find_text", "Find text", "frame_inspect", "Find the text in a photo, and ask why."),
    ("read", "Read", "abc", "Turn a photo's text into text you can copy."),
    ("recognize", "Recognize", "match_case", "See how one character is recognized."),
    ("codebooks", "Codebooks", "grid_view", "Compare matchers, and train your own alphabet."),
    ("photos", "Photos", "photo_library", "Add many photos, read them all, and search their text."),
    ("label", "Label", "edit_square", "Label your photos by correcting what was found."),
    ("evaluate", "Evaluate", "checklist", "Score and fit the settings on labeled photos."),
    ("learn", "Learn", "school", "Short live lessons on both methods."),
    ("report", "Report", "description", "One page of your work, to hand in or print."),
]


def route() -> None:
    workspace = visit.arrive()
    housekeeping.note_visit(workspace)
    st.set_page_config(page_icon=theme.ICON, layout="wide")
    pages = [
        st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:", help=about)
        for name, title, icon, about in PAGES
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · SceneText Lab")
    theme.apply()
    with (
        idle.running_a_page(),
        workspace.at_work(),
        link.kept_in_address(page.url_path, [other.url_path for other in pages]),
        keeping.around_page(has_footer=page.title != "Photos"),
    ):
        page.run()


# Given a function, Streamlit never runs a script in pages/ by itself, even for a deep link to a fresh server.
app = st.App(
    route,
    lifespan=housekeeping.lifespan,
    routes=[curves.ROUTE, *transfers.ROUTES, *posts.ROUTES],
    middleware=[Middleware(keys.HandOutKeys)],
    on_script_error=text.show_error,
)
