"""The character that was picked on the photo: its crop, its rivals and the patch that it matched."""

import numpy as np
import shapely
import streamlit as st

from scenetext_core.reading.results import ReadCharacter
from scenetext_ui import charts
from scenetext_ui.evidence import Evidence, shown
from scenetext_ui.text import plain


def picked_among(characters: list[ReadCharacter], spot: tuple[float, float] | None) -> ReadCharacter | None:
    """The character nearest to `spot`, and of those that hold it the smallest; with no spot, the first."""
    if not characters or spot is None:
        return next(iter(characters), None)
    shapes = [shapely.Polygon(character.polygon) for character in characters]
    return characters[np.lexsort((shapely.area(shapes), shapely.distance(shapes, shapely.Point(spot))))[0]]


def details(character: ReadCharacter) -> None:
    result = character.recognition
    evidence = Evidence(result, character.text if character.text in result.labels else result.text)
    name, guess = (f"**{plain(shown(text))}**" for text in (character.text, result.text))
    if character.text == result.text:
        st.markdown(f"The picked character was read as {name}.")
    else:
        st.markdown(f"By itself the picked character looks most like {guess}; its line made it {name}.")
    crop, patch = st.columns(2)
    with crop:
        evidence.crop_view(key="crop", height=170)
    with patch:
        evidence.patch_view(key="patch", height=170)
    rivals = {shown(candidate.label): candidate.score for candidate in result.candidates[:5]}
    charts.bars(rivals, "Its rivals", top=1, written="{:.0%}")
