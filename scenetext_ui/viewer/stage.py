"""The Python side of stage.js: a component that shows a photo, and sends a sharper copy when asked."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import streamlit as st

from scenetext_core.errors import InputError
from scenetext_core.images import WORKING_SIDE, Picture
from scenetext_ui import jobs, streamlit_internals

SHARP_SIDE = 4096  # of the copy that is sent when someone zooms in
_LOSSLESS_UP_TO = 300 * 300


@dataclass(frozen=True)
class _Encoded:
    side: int
    content: bytes
    media_type: str


_encoded: WeakKeyDictionary[Picture, _Encoded] = WeakKeyDictionary()


class StagedComponent:
    """Made of the stage's script and style, followed by the `files` in `folder`."""

    def __init__(self, name: str, folder: Path, *files: str) -> None:
        paths = [*Path(__file__).parent.glob("stage.*"), *(folder / file for file in files)]
        self.name = name
        self.html, self.css, self.js = (
            "\n".join(path.read_text(encoding="utf-8") for path in paths if path.suffix == suffix)
            for suffix in (".html", ".css", ".js")
        )

    def mount(
        self,
        picture: Picture,
        data: Mapping[str, Any],
        *,
        key: str,
        alt: str,
        height: int | None = None,
        side: int = WORKING_SIDE,
        focus: tuple[float, ...] = (),
        zoom_with: str = "",
        **callbacks: Callable[[], None],
    ) -> None:
        """`viewer` explains the options. `data` and `callbacks` are the component's own."""
        digest, size = picture.digest, (picture.width, picture.height)

        def zoomed_in() -> None:
            st.session_state[f"sharper.{key}"] = digest

        if picture not in _encoded or _encoded[picture].side != side:
            _encoded[picture] = _encode(picture, side)
        stage = {
            "photo": _address(_encoded[picture], key),
            "sharper": _sharper_once(picture, key),
            "sharpSide": min(SHARP_SIDE, max(size)),
            "digest": digest,
            "size": size,
            "alt": alt,
            "height": height,
            "dim": 0,
            "key": key,
            "zoomKey": f"{zoom_with or key + digest[:16]}{size}{focus}",
            "focus": focus,
        }
        mount: Any = st.components.v2.component(self.name, html=self.html, css=self.css, js=self.js)
        mount(key=key, data={**stage, **data}, on_sharper_change=zoomed_in, **callbacks)
        st.session_state.pop(f"sharper.{key}", None)


def _sharper_once(picture: Picture, key: str) -> str | None:
    """The browser keeps this copy, so the server holds it for one run, and later runs pay nothing for it."""
    if st.session_state.get(f"sharper.{key}") == picture.digest:
        with suppress(InputError), jobs.turn("Sharpening", jobs.UPLOAD_WORK):  # if too busy, it stays soft
            return _address(_encode(picture, SHARP_SIDE), f"{key}.sharper")
    return None


def _address(photo: _Encoded, key: str) -> str:
    """An address instead of the bytes, so that a moved slider does not send the photo again."""
    return streamlit_internals.media_address(photo.content, photo.media_type, f"viewer.{key}")


def _encode(picture: Picture, side: int) -> _Encoded:
    pixels = cv2.cvtColor(picture.pixels(side), cv2.COLOR_RGB2BGR)
    is_small = pixels.shape[0] * pixels.shape[1] <= _LOSSLESS_UP_TO
    kind, options = ("png", []) if is_small else ("jpeg", [cv2.IMWRITE_JPEG_QUALITY, 88])
    return _Encoded(side, cv2.imencode(f".{kind}", pixels, options)[1].tobytes(), f"image/{kind}")
