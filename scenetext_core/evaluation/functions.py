"""Predictions from a caller's own function, which are then checked and scored like those from a file."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scenetext_core.datasets.crops import Crop, CropSet
from scenetext_core.datasets.files import Problem
from scenetext_core.datasets.labels import upright_box
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.datasets.predictions import Predictions, read_predictions
from scenetext_core.datasets.sets import LabeledSet
from scenetext_core.elements import Element
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array
from scenetext_core.progress import Counting

Function = Callable[[Array], Any]


def predict_with(
    function: Function, data: LabeledSet, progress: Counting | None = None
) -> tuple[LabeledSet, Predictions]:
    """The set without the pictures that do not open, and what `function` gave for the others.

    It is called in this thread, and its exceptions are not caught, so that it can be debugged.
    """
    name = getattr(function, "__name__", type(function).__name__)
    labeled: Sequence[Crop | LabeledPhoto] = data.crops if isinstance(data, CropSet) else data.photos
    opened: list[Any] = []
    records, problems = [], list(data.problems)
    for done, one in enumerate(labeled, 1):
        try:
            picture = one.picture()
            pixels = picture.pixels(max(picture.width, picture.height)).copy()
        except InputError as error:
            problems.append(Problem(one.file.name, str(error), is_refused_picture=True))
            continue
        result = function(pixels)
        try:
            found = _answer(result) if isinstance(data, CropSet) else {"lines": _lines(result)}
            records.append(json.dumps({"image": one.file.name, **found}, default=_as_json))
        except TypeError, ValueError:
            wanted = "a text" if isinstance(data, CropSet) else "a list of lines or outlines"
            raise InputError(f"For {one.file.name}, {name} gave {result!r:.80}, not {wanted}.") from None
        opened.append(one)
        if progress:
            progress(done, len(labeled))
    data = replace(data, problems=tuple(problems))
    data = (
        replace(data, crops=tuple(opened))
        if isinstance(data, CropSet)
        else replace(data, photos=tuple(opened))
    )
    return data, read_predictions({f"{name}.jsonl": "\n".join(records).encode()}, data, name)


def _answer(result: Any) -> dict[str, Any]:
    if not isinstance(text := getattr(result, "text", result or ""), str):
        raise TypeError
    return {"text": text, "confidence": getattr(result, "confidence", None)}


def _lines(result: Any) -> list[Element | Mapping[str, Any]]:
    lines = () if result is None else getattr(result, "lines", result)
    return [line if isinstance(line, Element | Mapping) else {"polygon": _polygon(line)} for line in lines]


def _polygon(numbers: Any) -> Array:
    """Four numbers are a box's left, top, right and bottom."""
    points = np.asarray(numbers, float).reshape(-1, 2)
    return upright_box(*points.ravel()) if len(points) == 2 else points


def _as_json(value: Any) -> object:
    return value.to_json() if isinstance(value, Element) else np.asarray(value, float).tolist()
