"""The stories that were asked for on Find text: kept as they are told, and listed on the Report page."""

import base64
import time
from hashlib import sha256

import numpy as np
import streamlit as st

from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.localization.accounts import Story
from scenetext_core.localization.result import Localization
from scenetext_core.localization.views import Pick
from scenetext_core.workspace.coursework import AskedStory, Coursework
from scenetext_core.workspace.photos import photo_id
from scenetext_ui import theme, visit
from scenetext_ui.find import picks
from scenetext_ui.find.layers import layer_of
from scenetext_ui.text import plain
from scenetext_ui.viewer import Layer
from scenetext_ui.viewer.painting import painted

_CLOSE_UP_SHARE = np.array([0.2, 0.125])  # of the picture's longer side, each way from the spot
_MOST_CHANGES_NAMED = 6


def keep(result: Localization, pick: Pick, story: Story, title: str, headline: str) -> None:
    """Once for each spot, method and outcome, so that a moving slider adds a story only where it turns it."""
    work, picture = Coursework(visit.workspace()), result.picture
    id = sha256(repr((picture.digest, pick, result.settings.preset, title)).encode()).hexdigest()[:16]
    if work.has_story(photo_id(picture), id):
        return
    spot, reach = np.array([pick.x, pick.y]), _CLOSE_UP_SHARE * max(picture.width, picture.height)
    layers = [layer_of(story.subject, theme.PICKED)] if story.subject else []
    layers.append(Layer("Spot", [spot], theme.Style(theme.RED, width=4), "point"))
    close_up = painted(picture, layers, part=(*(spot - reach), *(spot + reach)), quality=70)
    asked = AskedStory(
        id=id,
        asked=time.time_ns(),
        picture=picture.name,
        spot=(round(pick.x), round(pick.y)),
        method=Predictor(settings=result.settings).description(_MOST_CHANGES_NAMED),
        title=title,
        headline=headline,
        steps=story.steps,
        close_up=base64.b64encode(close_up).decode(),
    )
    work.add_story(photo_id(picture), asked)


def story_list(work: Coursework) -> None:
    if not (stories := work.stories()):
        st.caption("None yet. Each spot that you click on Find text adds its story here.")
    elif len(stories) > 1:
        st.button("Remove them all", on_click=_remove, args=[story.id for story in stories])
    for story in stories:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.html(f'<img alt="" width="96" src="data:image/jpeg;base64,{story.close_up}">', width=96)
            words = f"**{plain(story.title)}**, in {plain(story.picture[-60:])}. {plain(story.headline)}"
            st.markdown(words, width="stretch")
            st.button("Remove", f"remove-{story.id}", on_click=_remove, args=(story.id,), type="tertiary")


def _remove(*ids: str) -> None:
    Coursework(visit.workspace()).remove_stories(*ids)
    picks.clear()  # or Find text would tell the latest again, and so bring it back
