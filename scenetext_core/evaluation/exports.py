"""A run as tables and as Robust Reading files, in pixels of the upright, full-size photos."""

import io
import zipfile
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

import cv2
import numpy as np

from scenetext_core.datasets.files import tidy_name
from scenetext_core.datasets.label_rows import ROW_FORMATS
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.records import Record
from scenetext_core.evaluation.runs import Item, Run
from scenetext_core.geometry import Array, box_around, polygon_to_json
from scenetext_core.tables import to_csv


def score_rows(run: Run) -> list[dict[str, Any]]:
    """A row for each protocol."""
    rows = []
    for name, score in run.scores.items():
        counts, (low, high) = score.counts, score.intervals[2]
        if run.recipe.cropped:
            figures = {"right, %": round(counts.f, 1), "95% interval": f"{low} to {high}"}
            figures["crops right"] = f"{counts.recalled:,.0f} of {counts.labels:,}"
        else:
            figures = {"P": round(counts.precision, 1), "R": round(counts.recall, 1), "F": round(counts.f, 1)}
            figures["F, 95% interval"] = f"{low} to {high}"
            figures["labels found"] = f"{tidy(counts.recalled):,} of {counts.labels:,}"
            figures["detections right"] = f"{tidy(counts.precise):,} of {counts.detections:,}"
        rows.append({"protocol": PROTOCOLS[name].title, **figures, "pictures": score.pictures})
    return rows


def picture_row(run: Run, item: Item, protocol: str) -> dict[str, Any]:
    counts = item.counts[protocol]
    if run.recipe.cropped:
        record = item.record()
        answer = {"label": record.label, "answer": record.text, "confidence": record.confidence}
        return {"picture": item.name, **answer, "right": bool(counts.recalled)}
    return {
        "picture": item.name,
        "missed": tidy(counts.labels - counts.recalled),
        "false": tidy(counts.detections - counts.precise),
        "labels": counts.labels,
        "detections": counts.detections,
        "F": round(counts.f if counts.errors else 100, 1),
    }


def outline_rows(record: Record, protocol: str) -> list[dict[str, Any]]:
    """One photo's labels and detections, each found, split, missed, right, false or ignored."""
    result, causes = record.match(protocol), iter(record.causes(protocol))
    rows: list[dict[str, Any]] = []
    for index, (polygon, credit) in enumerate(zip(result.targets, result.target_credit, strict=True)):
        row: dict[str, Any] = {
            "kind": "label",
            "outcome": _outcome(credit, "found" if credit == 1 else "split", "missed"),
            "polygon": polygon,
        }
        if protocol != "paper_line":
            row["text"] = record.labels[index].text
        if credit == 0:
            row["cause"] = str(next(causes, ""))
        rows.append(row)
    for (outline, line), credit in zip(record.outlines(protocol), result.outline_credit, strict=True):
        row = {"kind": "detection", "outcome": _outcome(credit, "right", "false"), "polygon": outline.points}
        rows.append({**row, "text": outline.text, "confidence": line.confidence})
    return rows


def outcome_summary(rows: list[dict[str, Any]]) -> str:
    """
    >>> outcome_summary([{"outcome": "found"}, {"outcome": "missed"}, {"outcome": "right"}])
    '1 of 2 missed, 0 false'
    """
    tally = Counter(row["outcome"] for row in rows)
    labels = tally["found"] + tally["split"] + tally["missed"]
    split = f", {tally['split']:,} split" if tally["split"] else ""
    return f"{tally['missed']:,} of {labels:,} missed, {tally['false']:,} false{split}"


def pictures_csv(run: Run, protocol: str) -> bytes:
    stamp = _stamp(run, protocol)
    return to_csv([picture_row(run, item, protocol) | stamp for item in run.worst_first(protocol)])


def outlines_csv(run: Run, protocol: str) -> bytes:
    stamp = _stamp(run, protocol)
    rows = (
        {"picture": item.name, **row, "polygon": str(polygon_to_json(row["polygon"])), **stamp}
        for item in run.scored(protocol)
        for row in outline_rows(item.record(), protocol)
    )
    return to_csv(rows, ["picture", "kind", "outcome", "text", "confidence", "cause", "polygon", *stamp])


def robust_reading_zip(run: Run, protocol: str) -> bytes:
    """A `res_NAME.txt` for each photo, its rows shaped like the labels'.

    The competitions' servers refuse any other file, so the settings and version are the ZIP's comment.
    """
    buffer, paths = io.BytesIO(), [PurePosixPath(tidy_name(item.name)) for item in run.items]
    keeps_folders = len({path.stem for path in paths}) < len(paths)
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = f"SceneText Lab {run.version}: {run.recipe.title}".encode()[:65_535]
        for item, path in zip(run.items, paths, strict=True):
            rows = [
                ",".join([*map(str, _coordinates(outline.points, run)), *[outline.text] * bool(outline.text)])
                for outline, _ in item.record().outlines(protocol)
            ]
            name = (path.parent if keeps_folders else PurePosixPath()) / f"res_{path.stem}.txt"
            archive.writestr(str(name), "".join(f"{row}\r\n" for row in rows))
    return buffer.getvalue()


def _coordinates(polygon: Array, run: Run) -> list[int]:
    """Left, top, right and bottom; or else corners, clockwise from the start of the text."""
    formats = run.formats.keys() & ROW_FORMATS.values()
    if formats == {ROW_FORMATS["boxes"]}:
        polygon = np.array([polygon.min(axis=0), polygon.max(axis=0)])
    elif len(polygon) > 4 and formats and ROW_FORMATS["polygons"] not in formats:
        _, (width, height), degrees = cv2.minAreaRect(polygon.astype(np.float32))
        polygon = box_around(polygon, np.radians(degrees + 90 * (height > width)))
    return np.round(polygon).astype(int).ravel().tolist()


def _stamp(run: Run, protocol: str) -> dict[str, str]:
    return {"protocol": protocol, "settings": run.recipe.title, "version": run.version}


def _outcome(credit: float, right: str, wrong: str) -> str:
    return "ignored" if np.isnan(credit) else right if credit else wrong


def tidy(count: float) -> float:
    """DetEval's credit comes in fifths; whole counts are shown whole."""
    return round(count) if round(count, 1) == round(count) else round(count, 1)
