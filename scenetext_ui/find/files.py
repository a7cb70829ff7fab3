"""The result and the settings as files, and a settings file loaded again."""

import io
import json
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import cv2
import numpy as np
import streamlit as st

from scenetext_core.geometry import Array, polygon_to_json, ribbon_size, straighten
from scenetext_core.localization.result import Localization
from scenetext_core.localization.settings import settings_from_json, settings_to_json
from scenetext_core.tables import to_csv
from scenetext_ui import finding, jobs, theme, visit
from scenetext_ui.pictures import upload_button
from scenetext_ui.text import reporting_bad_input

MAX_SIDE = 4096  # of a drawn picture, and of the picture that crops are cut from
_COLUMNS = ("image", "line", "confidence", "left", "top", "right", "bottom", "words", "polygon")


def drawn_picture(result: Localization) -> bytes:
    pixels, zoom = _large_pixels(result)
    polygons = [np.round(line.polygon * zoom).astype(np.int32) for line in result.lines]
    width = max(2, round(max(pixels.shape) / 400))
    for color, thickness in (("#10151c", width + 2), (theme.GREEN, width)):
        cv2.polylines(pixels, polygons, True, tuple(bytes.fromhex(color[1:]))[::-1], thickness, cv2.LINE_AA)
    return cv2.imencode(".jpg", pixels)[1].tobytes()


def crops(result: Localization) -> bytes:
    """Each line straightened, numbered as in the CSV."""
    pixels, zoom = _large_pixels(result)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, line in enumerate(result.lines, 1):
            height = int(np.clip(ribbon_size(line.polygon * zoom)[1], 8, 512))
            strip = straighten(pixels, line.polygon * zoom, height)
            archive.writestr(f"line-{number:03}.png", cv2.imencode(".png", strip)[1].tobytes())
    return buffer.getvalue()


def lines_csv(result: Localization) -> bytes:
    rows = []
    for number, line in enumerate(result.lines, 1):
        low, high = polygon_to_json(np.array([line.polygon.min(axis=0), line.polygon.max(axis=0)]))
        outline = json.dumps(polygon_to_json(line.polygon))
        cells = result.picture.name, number, round(line.confidence, 4), *low, *high, len(line.words), outline
        rows.append(dict(zip(_COLUMNS, cells, strict=True)))
    return to_csv(rows, _COLUMNS)


_FILES: dict[str, tuple[str, Callable[[Localization], bytes]]] = {
    "Drawn picture": ("-found.jpg", drawn_picture),
    "JSON": ("-lines.json", lambda result: json.dumps(result.to_json()).encode()),
    "CSV": ("-lines.csv", lines_csv),
    "Crops": ("-crops.zip", crops),
    "Settings": ("-settings.json", lambda result: settings_to_json(result.settings)),
}


def load_uploaded_settings() -> None:
    with reporting_bad_input():
        if upload := visit.take_upload("settings"):
            st.session_state["files"] = False
            finding.use_settings(settings_from_json(upload[1], upload[0]))


def files_menu(result: Localization) -> None:
    menu = st.popover(
        "Download or load", icon=":material/download:", key="files", on_change="rerun", width="stretch"
    )
    if not menu.open:
        return
    with menu:
        with st.container(horizontal=True, gap="xsmall"):
            for label, (ending, make) in _FILES.items():
                name = PurePath(result.picture.name).stem[:80] + ending
                st.download_button(label, jobs.queued(partial(make, result)), name, on_click="ignore")
        st.markdown("Load a settings file")
        upload_button("Load a settings file", "settings", 1, ["json"])


def _large_pixels(result: Localization) -> tuple[Array, float]:
    """A BGR copy, and its size over the full picture's."""
    pixels = cv2.cvtColor(result.picture.pixels(MAX_SIDE), cv2.COLOR_RGB2BGR)
    return pixels, max(pixels.shape[:2]) / max(result.picture.width, result.picture.height)
