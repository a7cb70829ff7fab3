"""A run as one HTML page that needs no other file, and the list of everything a run exports."""

import base64
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import cv2
import jinja2

from scenetext_core.datasets.crops import CropSet
from scenetext_core.datasets.photos import PhotoSet
from scenetext_core.errors import InputError
from scenetext_core.evaluation import exports
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.runs import Item, Run
from scenetext_core.evaluation.saved import run_to_json
from scenetext_core.images import Picture

PHOTOS_DRAWN, CROPS_DRAWN = 24, 120
_PHOTO_SIDE, _CROP_SIDE = 720, 160


def export_files(run: Run, protocol: str, data: PhotoSet | CropSet | None) -> dict[str, Callable[[], bytes]]:
    """By file name, what makes each export. Without the `data` that was run, the report has no pictures."""
    files: dict[str, Callable[[], bytes]] = {
        "report.html": partial(html_report, run, protocol, data),
        "run.json": partial(run_to_json, run),
        "pictures.csv": partial(exports.pictures_csv, run, protocol),
    }
    if not run.recipe.cropped:
        files["outlines.csv"] = partial(exports.outlines_csv, run, protocol)
        files["res.zip"] = partial(exports.robust_reading_zip, run, protocol)
    return files


def html_report(run: Run, protocol: str, data: PhotoSet | CropSet | None = None) -> bytes:
    cropped, worst = run.recipe.cropped, run.worst_first(protocol)
    drawn = [item for item in worst if item.counts[protocol].errors][
        : CROPS_DRAWN if cropped else PHOTOS_DRAWN
    ]
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True
    )
    page = pages.get_template("report.html").render(
        run=run,
        protocol=PROTOCOLS[protocol],
        scores=exports.score_rows(run),
        causes=run.confusions(protocol)[:30] if cropped else run.causes(protocol),
        figures=[_figure(run, item, protocol, data) for item in drawn],
        pictures=[exports.picture_row(run, item, protocol) for item in worst],
        settings=[{"setting": k, "value": v} for k, v in run.recipe.to_json().get("settings", {}).items()],
    )
    return page.encode(errors="replace")


def picture_of(item: Item, data: PhotoSet | CropSet | None) -> Picture | None:
    """The very file that `item` scored, if `data` has it."""
    labeled = data.photos if isinstance(data, PhotoSet) else data.crops if data else ()
    for candidate in labeled:
        # A folder's ZIP or upload has one more folder at the start of its names.
        shorter, longer = sorted((candidate.file.name, item.name), key=len)
        if f"/{longer}".endswith(f"/{shorter}"):
            with suppress(InputError):
                if (picture := candidate.picture()).digest == item.record().digest:
                    return picture
    return None


def _figure(run: Run, item: Item, protocol: str, data: PhotoSet | CropSet | None) -> dict[str, Any]:
    record, jpeg = item.record(), ""
    if picture := picture_of(item, data):
        pixels = picture.pixels(_CROP_SIDE if run.recipe.cropped else _PHOTO_SIDE)
        encoded = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
        jpeg = base64.b64encode(encoded.tobytes()).decode()
    outlines = [] if run.recipe.cropped else exports.outline_rows(record, protocol)
    for outline in outlines:
        outline["points"] = " ".join(f"{x:.1f},{y:.1f}" for x, y in outline["polygon"])
    summary = exports.outcome_summary(outlines)
    return {"picture": item.name, "record": record, "jpeg": jpeg, "outlines": outlines, "summary": summary}
