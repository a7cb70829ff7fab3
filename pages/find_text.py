import streamlit as st

from scenetext_ui import browser, controls, finding, theme
from scenetext_ui.find import compare, figures, files, fit, panel, picks, stages, story, switch, tallies
from scenetext_ui.find.score import score_of
from scenetext_ui.pictures import picture_source

switch.open_on_the_paper()
main, side = st.columns([2, 1], gap="medium")

with main:
    theme.heading("Find text", "Click any spot to see why it is, or is not, text.")
    picture = picture_source()
    with st.container():
        files.load_uploaded_settings()
    switch.method_switch()
    result = finding.localized(picture)
    score = score_of(result, may_follow=not picks.current(result))
    pick = picks.current(result)
    told = result.story(pick) if pick else None
    target = score.target_at(pick) if pick else None
    view = stages.stage_view(score, told)
    if view.is_compared:
        compare.side_by_side(result)
    else:
        view.show()

beside = side.container(key="side")
with beside, st.container(key="told"):
    score.show()
    fitted = st.container()
    if pick and told:
        with (card := st.container(border=True, key="story", gap="xsmall")):
            story.story_card(result, pick, told, target)
        browser.bring_into_view("story", pick)
    elif not result.lines:
        st.info("**Nothing found.** If you can see text, click it to learn why, and what would keep it.")

with controls.behind_the_result():
    with beside, st.container(key="panel"):
        panel.settings_panel(score, told.pick.region if told else None)
        files.files_menu(view)
    with st.container():
        if told:
            figures.up_close(picture, told)
    tallies.in_numbers(result)

# Last, as each can take a second.
with fitted:
    fit.fit_card(score)
if pick and told:
    with card:
        story.remedy_offer(score, pick, told, target)
