import streamlit as st

from scenetext_ui import finding, link, spot, theme
from scenetext_ui.find import changes, compare, figures, files, panel, stages, story, tallies
from scenetext_ui.pictures import picture_source
from scenetext_ui.viewer import viewer

main, side = st.columns([2, 1], gap="medium")

with main:
    theme.heading("Find text", "Click any spot to see why it is, or is not, text.")
    picture = picture_source()
    with st.container():
        files.load_uploaded_settings()
        settings = finding.current_settings()
    result, stage_name = finding.localized(picture, settings), stages.chosen_stage()
    before, pick = changes.previous_result(result), story.picked(result, stage_name)
    stages.stage_buttons(result)

    if stage := stages.STAGES.get(stage_name):
        marks = changes.change_layers(before, result, stage_name)
        viewer(
            picture,
            [*marks, *stage.layers(result), *story.picked_layers(result, pick)],
            key="photo",
            alt=stage.summary(result),
            dim=stage.dim,
            marker=spot.current() if pick else None,
            zoom_with=picture.digest,
            on_click=spot.pick,
        )
        st.markdown(stage.summary(result))
    else:
        compare.side_by_side(result)

with side, st.container(key="side"):
    with st.container(key="told"):
        if pick:
            with (card := st.container(border=True, key="story", gap="xsmall")):
                story.story_card(pick)
        elif not result.lines:
            st.info(tallies.advice(result))
    with st.container(key="panel"):
        panel.settings_panel(result, pick.story.group if pick else None)
        files.files_menu(result)

with st.container():
    if pick:
        figures.up_close(result, pick.story)

views = {"funnel": "Where groups drop out", "groups": "Every group's tests"}
if link.choice("In numbers", views, "view", label_visibility="collapsed") == "funnel":
    tallies.funnel(result)
else:
    tallies.group_table(result)

if pick:
    with card:  # last, as the search can take a second
        story.remedy_offer(result, pick)
