"""The labels of one photo in a workspace: its boxes, whether it is checked, and whose output they began as.

They change by small edits that name a box and the fields to set. So two tabs can work on one photo without
overwriting each other, and an edit that is sent twice does no harm.
"""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from scenetext_core.datasets.labels import (
    IGNORED_TEXT,
    MAX_COORDINATE,
    MAX_LABELS,
    MAX_POINTS,
    Character,
    Label,
    outline,
    tidy_text,
)
from scenetext_core.datasets.origins import NO_ORIGIN, Origin
from scenetext_core.elements import Element
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array

MAX_BOXES = 2 * MAX_LABELS  # a photo's labels and its characters

_Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Polygon = Annotated[
    tuple[tuple[_Coordinate, _Coordinate], ...],
    Field(min_length=3, max_length=MAX_POINTS, fail_fast=True),
    AfterValidator(lambda corners: tuple(map(tuple, outline(corners).tolist()))),  # as an import would
]
_Name = Annotated[str, Field(max_length=200)]
# A row of a label file can hold neither a line break nor blanks at its ends.
_Text = Annotated[str, AfterValidator(lambda text: " ".join(tidy_text(text).split()))]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Box(_Record):
    """An outline in pixels of the upright photo. One round a character is for training, and is never scored.

    `confidence` is the reader's, for as long as nobody has typed the text.
    """

    polygon: _Polygon
    text: _Text = ""
    ignored: bool = False
    is_character: bool = False
    confidence: float | None = None

    @property
    def points(self) -> Array:
        return np.array(self.polygon)

    @property
    def label(self) -> Label:
        """An ignored box keeps its text only for the case that someone changes their mind."""
        ignored = self.ignored or self.text == IGNORED_TEXT
        return Label(self.points, "" if ignored else self.text, ignored)


class Edit(_Record):
    """For each box that it names, the fields to set, or `None` to delete it. A new box has a polygon."""

    boxes: dict[_Name, dict[str, Any] | None] = Field(default={}, max_length=2 * MAX_BOXES)
    is_checked: bool | None = None


class PhotoLabels(_Record):
    """Only a checked photo counts as labeled. A draft is a method's output that nobody has touched yet.

    `start` tells apart the ways of making a draft, down to each setting.
    """

    boxes: dict[_Name, Box] = Field(default={}, max_length=MAX_BOXES)
    is_checked: bool = False
    is_draft: bool = False
    began_as: Origin = NO_ORIGIN
    start: _Name = ""

    @classmethod
    def imported(
        cls, labels: Iterable[Label], characters: Iterable[Character] = (), began_as: Origin = NO_ORIGIN
    ) -> Self:
        """Labels that came in a file count as checked."""
        boxes = [Box(polygon=it.polygon.tolist(), text=it.text, ignored=it.ignored) for it in labels]
        boxes += [
            Box(polygon=it.polygon.tolist(), text=it.text, ignored=it.ignored, is_character=True)
            for it in characters
        ]
        return cls(boxes=_named(boxes), is_checked=True, began_as=began_as)

    @classmethod
    def draft(cls, found: Iterable[Element], origin: Origin, start: str = "") -> Self:
        """From the lines or words of a result."""
        boxes = [Box(polygon=it.polygon.round().tolist(), **reading_of(it)) for it in found]
        return cls(boxes=_named(boxes[:MAX_LABELS]), is_draft=True, began_as=origin, start=start)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The words or lines, as scores and exports take them."""
        return tuple(box.label for box in self.boxes.values() if not box.is_character)

    @property
    def characters(self) -> tuple[Label, ...]:
        """The characters that have a box of their own, and a text."""
        boxed = (box.label for box in self.boxes.values() if box.is_character)
        return tuple(label for label in boxed if label.text)

    def edited(self, edit: Edit) -> Self:
        """A change to a box that has since been deleted is dropped. Raises `InputError`."""
        boxes = dict(self.boxes)
        try:
            for name, fields in edit.boxes.items():
                if fields is None:
                    boxes.pop(name, None)
                elif name in boxes or "polygon" in fields:
                    boxes[name] = Box.model_validate(dict(boxes.get(name, {})) | fields)
        except ValidationError:
            raise InputError("That change to the labels is not valid, and was not kept.") from None
        characters = sum(box.is_character for box in boxes.values())
        if max(characters, len(boxes) - characters) > MAX_LABELS:
            raise InputError(f"A photo can have at most {MAX_LABELS:,} labels.")
        is_checked = self.is_checked if edit.is_checked is None else edit.is_checked
        return self.model_copy(update={"boxes": boxes, "is_checked": is_checked, "is_draft": False})


def reading_of(element: Element) -> dict[str, Any]:
    """A box's fields for what was read. A line is as doubtful as its most doubtful word."""
    if element.text is None:
        return {}
    parts = getattr(element, "words", ()) or [element]
    confidence = min(part.confidence or 0.0 for part in parts) if element.text else 0.0
    return {"text": element.text, "confidence": round(float(confidence), 2)}


def _named(boxes: Sequence[Box]) -> dict[str, Box]:
    """Named by content, so that an edit meant for one draft cannot land on a box of another."""
    return {sha256(f"{place}{box.polygon}".encode()).hexdigest()[:10]: box for place, box in enumerate(boxes)}
