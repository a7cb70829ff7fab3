"""Labels in JSON: LabelMe's file a photo, and the one file of COCO or COCO-Text."""

import json
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, TypeVar

import cv2
import numpy as np
from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, ValidationError

from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.labels import (
    IGNORED_TEXT,
    MAX_COORDINATE,
    MAX_LABELS,
    Label,
    outline_fault,
    upright_box,
)
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array

MAX_FILE_BYTES = 64 * 2**20
Entry = TypeVar("Entry")
_IGNORED_WORDS = {"ignore", "ignored", "difficult", "illegible"}


@dataclass(frozen=True)
class Annotated:
    """One photo's labels, or the reason why they cannot be used. `size` is the size that was labeled."""

    format: str
    photo: str
    size: tuple[int, int] | None
    labels: tuple[Label, ...] | InputError


class _Model(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Shape(_Model):
    label: str | None = None
    description: str | None = None
    points: list[tuple[float, float]]
    shape_type: str | None = None
    flags: dict[str, Any] | None = None
    difficult: bool = False


class _LabelMe(_Model):
    shapes: list[_Shape]
    photo: str | None = Field(None, alias="imagePath")
    width: int | None = Field(None, alias="imageWidth")
    height: int | None = Field(None, alias="imageHeight")


class _Image(_Model):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None


class _Annotation(_Model):
    image_id: str
    bbox: list[float] | None = None
    outline: list[list[float]] | list[float] | dict[str, Any] | None = Field(
        None, validation_alias=AliasChoices("segmentation", "mask", "polygon")
    )
    text: str | None = Field(
        None,
        validation_alias=AliasChoices(
            "text",
            "utf8_string",
            "transcription",
            AliasPath("attributes", "text"),
            AliasPath("attributes", "transcription"),
        ),
    )
    iscrowd: bool | None = None
    ignore: bool | None = None
    legibility: str | None = None


class _Coco(_Model):
    images: list[_Image] | dict[str, _Image] = Field(validation_alias=AliasChoices("images", "imgs"))
    annotations: list[_Annotation] | dict[str, _Annotation] = Field(
        validation_alias=AliasChoices("annotations", "anns")
    )


def read_json_labels(file: DataFile) -> list[Annotated]:
    """Raises `InputError` if the file as a whole is unusable."""
    try:
        content = json.loads(file.text(MAX_FILE_BYTES))
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name}, line {error.lineno}: this is not valid JSON.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{file.name} is not valid JSON.") from None
    keys = content.keys() if isinstance(content, dict) else set()
    try:
        if "shapes" in keys:
            return [_from_labelme(_LabelMe.model_validate(content), file.name)]
        if keys & {"annotations", "anns"}:
            return _from_coco(_Coco.model_validate(content), file.name)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "/".join(str(step) for step in problem["loc"] if "[" not in str(step))[:80]
        raise InputError(f"{file.name}, at {place}: {problem['msg'].lower()}.") from None
    raise InputError(f"{file.name} is neither LabelMe's nor COCO's JSON.")


def _from_labelme(document: _LabelMe, name: str) -> Annotated:
    labels = []
    for shape in document.shapes:
        points = np.reshape(shape.points, (-1, 2)).clip(-2 * MAX_COORDINATE, 2 * MAX_COORDINATE)
        if len(points) == 2 and shape.shape_type in ("rectangle", "mask"):
            points = upright_box(*points.min(axis=0), *points.max(axis=0))
        elif len(points) == 2 and shape.shape_type == "circle":
            turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
            points = points[0] + np.hypot(*(points[1] - points[0])) * np.c_[np.cos(turns), np.sin(turns)]
        flagged = any(on and flag.lower() in _IGNORED_WORDS for flag, on in (shape.flags or {}).items())
        ignored = flagged or shape.difficult or shape.label in ("__ignore__", IGNORED_TEXT)
        labels.append(_label(points, shape.description or shape.label, ignored))
    size = (document.width, document.height) if document.width and document.height else None
    return Annotated("LabelMe JSON", document.photo or "", size, _checked(labels, f"{name}, shape"))


def _from_coco(document: _Coco, name: str) -> list[Annotated]:
    images, annotations = _listed(document.images), _listed(document.annotations)
    by_image: dict[str, list[Label]] = defaultdict(list)
    for note in annotations:
        ignored = bool(note.iscrowd or note.ignore or note.legibility == "illegible")
        by_image[note.image_id].append(_label(_coco_outline(note), note.text, ignored))
    if strays := by_image.keys() - {image.id for image in images}:
        raise InputError(f"{name} has annotations for image {min(strays)[:40]}, which it does not list.")
    return [
        Annotated(
            "COCO JSON",
            image.file_name,
            (image.width, image.height) if image.width and image.height else None,
            _checked(by_image[image.id], f"{name}, {image.file_name[:200]}, annotation"),
        )
        for image in images
    ]


def _listed(entries: list[Entry] | dict[str, Entry]) -> list[Entry]:
    return list(entries.values()) if isinstance(entries, dict) else entries


def _coco_outline(note: _Annotation) -> Array:
    """The polygon; the hull of one in several parts; or, for a run-length mask or none, the box."""
    outline: list = note.outline if isinstance(note.outline, list) else []
    runs = outline if outline and isinstance(outline[0], list) else [outline]
    parts = [np.reshape(run, (-1, 2)) for run in runs if np.size(run) >= 6 and np.size(run) % 2 == 0]
    if len(parts) > 1:
        corners = np.concatenate(parts).clip(-2 * MAX_COORDINATE, 2 * MAX_COORDINATE)
        return cv2.convexHull(corners.astype(np.float32))[:, 0].astype(float)
    if parts:
        return parts[0]
    if note.bbox and len(note.bbox) == 4:
        left, top, width, height = note.bbox
        return upright_box(left, top, left + width, top + height)
    return np.empty((0, 2))


def _label(points: Array, text: str | None, ignored: bool) -> Label:
    ignored = ignored or text == IGNORED_TEXT
    text = (text or "").encode(errors="replace").decode()
    return Label(points, "" if ignored else unicodedata.normalize("NFC", text), ignored)


def _checked(labels: list[Label], place: str) -> tuple[Label, ...] | InputError:
    if len(labels) > MAX_LABELS:
        return InputError(f"{place} {len(labels):,}: a photo may have {MAX_LABELS:,} labels at most.")
    faults = [outline_fault(label.polygon) for label in labels]
    for number, (label, fault) in enumerate(zip(labels, faults, strict=True), 1):
        if fault and not label.ignored:
            return InputError(f"{place} {number}: {fault}.")
    return tuple(label for label, fault in zip(labels, faults, strict=True) if not fault)
