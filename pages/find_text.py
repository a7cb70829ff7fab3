import streamlit as st

from scenetext_ui import finding, link, theme
from scenetext_ui.find import changes, compare, files, panel, stages, tallies
from scenetext_ui.pictures import picture_source
from scenetext_ui.viewer import viewer

with st.container(key="workbench"):
    main, side = st.columns([2, 1], gap="medium")

with main:
    theme.heading("Find text", "Click anywhere on the picture to learn why it is, or is not, text.")
    picture = picture_source()
    with st.container(key="notes"):
        files.load_uploaded_settings()
        settings = finding.current_settings()
    result = finding.localized(picture, settings)
    before = changes.previous_result(result)
    stages.stage_buttons(result)

    if (name := stages.chosen_stage()) == stages.COMPARE:
        compare.side_by_side(result)
    else:
        stage = stages.STAGES[name]
        layers = [*changes.change_layers(before, result, name), *stage.layers(result)]
        viewer(
            picture, layers, key="photo", alt=stage.summary(result), dim=stage.dim, zoom_with=picture.digest
        )
        st.markdown(stage.summary(result))

with side, st.container(key="panel"):
    panel.settings_panel(result)
    files.files_menu(result)

views = {"funnel": "Where groups drop out", "groups": "Every group against every test"}
if link.choice("In numbers", views, "view", label_visibility="collapsed") == "funnel":
    tallies.funnel(result)
else:
    tallies.group_table(result)
