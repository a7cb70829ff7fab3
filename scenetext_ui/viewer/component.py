"""The viewer's Python side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from pydantic import TypeAdapter

from scenetext_core.geometry import Array
from scenetext_core.images import WORKING_SIDE, Picture, load_picture
from scenetext_ui.viewer.layers import Layer, Tint
from scenetext_ui.viewer.stage import StagedComponent

_JSON = TypeAdapter(list)  # it writes NaN and infinity as null
_VIEWER = StagedComponent("scenetext_viewer", Path(__file__).parent, "viewer.html", "viewer.css", "viewer.js")


@dataclass(frozen=True)
class Click:
    """A spot in the picture's own pixels, and the shape under it, if any."""

    x: float
    y: float
    layer: str | None = None
    index: int | None = None


def viewer(
    picture: Picture | Array,
    layers: Sequence[Layer | Tint] = (),
    *,
    key: str,
    alt: str,
    height: int | None = None,
    side: int = WORKING_SIDE,
    dim: float = 0,
    marker: tuple[float, float] | None = None,
    focus: tuple[float, ...] = (),
    zoom_with: str = "",
    on_click: Callable[[Click], None] | None = None,
) -> Click | None:
    """Show `layers`, the first lowest, over `picture`. Returns the latest click on this picture.

    `height` caps the height in pixels; `dim` (0 to 1) darkens the picture. `side` is the resolution sent
    until someone zooms in. It opens zoomed to `focus`, a left, top, right and bottom, if that is given.
    Viewers that give the same `zoom_with` zoom together, even as their pictures change.
    """
    picture = load_picture(picture)
    digest, size = picture.digest, (picture.width, picture.height)

    def clicked() -> None:
        if sent := st.session_state.get(key, {}).get("click"):
            x, y = (min(max(float(sent[axis]), 0.0), limit) for axis, limit in zip("xy", size, strict=True))
            click = Click(x, y, sent.get("layer"), sent.get("index"))
            st.session_state[f"click.{key}"] = (digest, click)
            if on_click:
                on_click(click)

    # As one text, since Streamlit would write thousands of numbers twice over, and ten times as slowly.
    written = _JSON.dump_json([layer.to_json() for layer in layers]).decode()
    data = {"dim": dim, "marker": marker, "layers": written}
    _VIEWER.mount(
        picture,
        data,
        key=key,
        alt=alt,
        height=height,
        side=side,
        focus=focus,
        zoom_with=zoom_with,
        on_click_change=clicked,
    )
    clicked_on, click = st.session_state.get(f"click.{key}", (None, None))
    return click if clicked_on == digest else None
