"""The character that was picked on the photo: its crop, its rivals and the patch that it matched."""

import numpy as np
import shapely
import streamlit as st

from scenetext_core.reading.results import ReadCharacter
from scenetext_ui.evidence import Evidence, shown
from scenetext_ui.text import plain

_REACH = 0.6  # how far from a character a click still picks it, in its own sizes


def picked_among(characters: list[ReadCharacter], spot: tuple[float, float] | None) -> ReadCharacter | None:
    """The character at or near `spot`, and of several the smallest; with no spot, the first."""
    if not characters or spot is None:
        return next(iter(characters), None)
    shapes = [shapely.Polygon(character.polygon) for character in characters]
    areas, gaps = shapely.area(shapes), shapely.distance(shapes, shapely.Point(spot))
    nearest = np.lexsort((areas, gaps))[0]
    return characters[nearest] if gaps[nearest] <= _REACH * np.sqrt(areas[nearest]) else None


def details(character: ReadCharacter) -> None:
    result = character.recognition
    if character.text == result.text:
        verdict = f"Read as {_name(character.text)}, {result.confidence:.0%} likely. Its rivals:"
    else:
        verdict = f"Read as {_name(character.text)} to suit its line. By its looks alone:"
    rivals = [it for it in result.candidates[:5] if it.label != character.text or it.label != result.text]
    chances = ", ".join(f"{_name(it.label)}\xa0{it.score:.0%}" for it in rivals)
    st.markdown(f"{verdict} {chances}.")
    evidence = Evidence(result, character.text if character.text in result.labels else result.text)
    crop, patch = st.columns(2)
    with crop:
        st.caption("The crop's keypoints")
        evidence.crop_view(key="crop", height=190)
    with patch:
        st.caption(f"The attention patch of {_name(evidence.label)}")
        evidence.patch_view(key="patch", height=190)


def nothing_there() -> None:
    st.markdown("No character was read where you clicked.")
    st.page_link(
        "pages/find_text.py", label="Ask whether text was found there, and why", icon=":material/help:"
    )


def _name(label: str) -> str:
    return f"**{plain(shown(label)[:20])}**"
