import streamlit as st

from scenetext_ui import browser, jobs, pictures, theme, visit
from scenetext_ui.photos import adding, detail, grid, reading, whole

theme.heading("Photos", "Every page steps through the photos that you add here.")
adding.drop_zone()
whole.show()
with st.container():
    adding.show_outcome()

if photos := visit.workspace().photos.all():
    main, side = st.columns([3, 2], gap="medium")
    with main:
        with st.container(horizontal=True, gap="xsmall"):
            reading.buttons()
        with st.container():
            jobs.follow(reading.JOB, redraws_page=True)
        query = st.text_input(
            "Search the text",
            key="search",
            placeholder="Search the text of all photos",
            icon=":material/search:",
            label_visibility="collapsed",
            live=True,
        )
        found = grid.search(photos, query)
        shown = detail.photo_to_show(photos, found)
        pictures.show_photo(shown.id)
        grid.show(found, shown, query)
    with side:
        with st.container(key="detail", gap="xsmall"):
            detail.show(shown, found, query)
        if picks := st.session_state.get("grid.picks"):
            browser.bring_into_view("detail", picks)
