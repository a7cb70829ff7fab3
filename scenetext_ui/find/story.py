"""The story of what was picked, and the smallest change of settings that would turn it round."""

from html import escape

import streamlit as st

from scenetext_core.localization.accounts import Step, Story
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.localization.result import Localization
from scenetext_core.localization.views import Pick
from scenetext_core.localization.why.remedy import Remedy, Target, remedy
from scenetext_core.wording import counted
from scenetext_ui import finding, jobs, theme, visit
from scenetext_ui.find import picks
from scenetext_ui.find.changes import line_change_layers
from scenetext_ui.find.score import Score, told
from scenetext_ui.report import stories
from scenetext_ui.text import plain
from scenetext_ui.viewer import Layer, viewer


def story_card(result: Localization, pick: Pick, story: Story, target: Target | None) -> None:
    """`target` is the reference's text at the spot, if it has any there."""
    icon, title, lead = ":red[:material/cancel:]", "Why this was not found", story.headline
    if pick.neighbor is not None:
        icon, title = ":material/link:", "About this link"
    elif story.is_text and target and not target.is_found(result):
        loss = result.diagnose(target.polygon)
        icon, title = ":orange[:material/error:]", "Why this counts as missed"
        lead = f"A line holds this spot, but does not match the text{f': {loss.reason}' if loss else ''}."
    elif story.is_text:
        icon, title = ":green[:material/check_circle:]", "Why this was found"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(f"{icon} {title}", anchor=False)
        st.button("Close", type="tertiary", on_click=picks.clear)
    steps = "".join(_step(step, result.settings) for step in story.steps)
    st.html(f'<p class="headline">{escape(lead)}</p><ol class="steps">{steps}</ol>')
    stories.keep(result, pick, story, title, lead)


def remedy_offer(score: Score, pick: Pick, story: Story, target: Target | None) -> None:
    """Sought at once on a click. After the settings change it waits to be asked, so sliders stay quick."""
    result, is_missed = score.result, bool(target and not target.is_found(score.result))
    verb, asked = "drop" if story.is_text and not is_missed else "keep", (result.picture.digest, pick)
    if not story.is_text and not is_missed and result.line_at(pick.x, pick.y) is not None:
        return
    if st.session_state.get("remedy.asked", (None,))[0] != asked:
        st.session_state["remedy.asked"] = asked, result.settings
    if st.session_state["remedy.asked"][1] != result.settings:
        st.button(f"What would {verb} it?", on_click=st.session_state.pop, args=("remedy.asked", None))
        return

    def sought() -> Remedy | None:
        with jobs.turn("Looking for the smallest change"):
            return remedy(result, pick, target)

    if (offer := visit.kept("remedy", (asked, result.settings), sought)) is None:
        aim = "drop this line" if verb == "drop" else "give this a line that fits it"
        st.markdown(f"No small change of settings was found that would {aim}.")
        return
    st.markdown(f"**To {verb} it**, move:\n" + _moves(offer, result.settings))
    after = Score(offer.result, score.reference).match.counts
    st.markdown(f"{_side_effects(offer)} The score becomes {told(after, score.reference.noun)}.")
    st.button(
        f"Apply, and {verb} it",
        key="apply",
        type="primary" if offer.keeps else "secondary",
        on_click=finding.use_settings,
        args=(offer.result.settings,),
    )
    if any(vars(offer.others).values()):
        subject = Layer("This line", [offer.line.polygon], theme.FOUND if offer.keeps else theme.REJECTED)
        layers = [*line_change_layers(offer.others), subject]
        viewer(result.picture, layers, key="preview", alt="What the change would do", height=180, dim=0.4)


def _step(step: Step, settings: LocalizationSettings) -> str:
    labels = "; ".join(settings.described()[name].label for name in step.settings)
    named = f" <small>{escape(labels)}</small>" if labels else ""
    return f'<li class="{"passed" if step.went_well else "failed"}">{escape(step.sentence)}{named}</li>'


def _moves(offer: Remedy, settings: LocalizationSettings) -> str:
    return "".join(
        f"\n- *{settings.described()[move.name].label}* from {written(getattr(settings, move.name))} to "
        f"**{written(move.value)}** ({plain(move.reason)})."
        for move in offer.moves
    )


def _side_effects(offer: Remedy) -> str:
    others = offer.others
    kinds = (("adds", others.gained), ("**loses**", others.lost), ("redraws", others.reshaped))
    effects = [f"{verb} {counted(len(lines), 'other line')}" for verb, lines in kinds if lines]
    return f"That also {' and '.join(effects)}, as shown below." if effects else "No other line changes."


def written(value: object) -> str:
    return "off" if value is None else value if isinstance(value, str) else f"{value:g}"
