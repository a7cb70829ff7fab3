"""A run as one JSON file, which opens again. It holds labels and results, but no pictures."""

import json
from dataclasses import astuple
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from scenetext_core.datasets.files import Problem
from scenetext_core.errors import InputError
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.protocols import PROTOCOLS
from scenetext_core.evaluation.records import Model, Record
from scenetext_core.evaluation.runs import CROP_PROTOCOLS, Item, Recipe, Run
from scenetext_core.localization.settings import DEFAULT_PRESET, preset_named

FORMAT, FORMAT_VERSION = "scenetext-run", 1
MAX_FILE_BYTES = 100 * 2**20

_Share = Annotated[float, Field(ge=0, le=1e10)]
_Count = Annotated[int, Field(ge=0, le=10**10)]


class _Heading(Model):
    format: Literal["scenetext-run"]
    version: int


class _LeftOut(Model):
    file: str
    message: str
    line: int | None = None


class _Run(Model):
    source: str
    protocol: str
    task: str
    cropped: bool
    method: str = Recipe.method
    settings: dict[str, Any] = Field(default_factory=dict)
    model: str = Recipe.model
    matcher: str = Recipe.matcher
    formats: dict[str, _Count]
    left_out: list[_LeftOut]
    notes: list[str]
    scenetext_version: str


class _Picture(Model):
    image: str
    counts: dict[str, tuple[_Share, _Count, _Share, _Count]]
    result: Record


def run_to_json(run: Run) -> bytes:
    """The summary on the first line, then a picture a line, so that it can be read a picture at a time."""
    heading = _dumped({"format": FORMAT, "version": FORMAT_VERSION, **run.to_json()})
    pictures = (
        b'{"image": %b, "counts": %b, "result": %b}'
        % (_dumped(item.name), _dumped({p: astuple(c) for p, c in item.counts.items()}), item.record_json())
        for item in run.items
    )
    return heading[:-1] + b', "pictures": [\n' + b",\n".join(pictures) + b"\n]}\n"


def run_from_json(data: bytes, name: str = "The file") -> Run:
    """Raises `InputError` for anything but a whole run of a known version."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB for a saved run.")
    try:
        content = json.loads(data, object_hook=_packed)
        if _Heading.model_validate(content).version > FORMAT_VERSION:
            raise InputError("it was saved by a newer SceneText Lab, so upgrade to open it")
        return _checked(_Run.model_validate(content), content.get("pictures"))
    except InputError as error:
        raise InputError(f"{name} cannot be opened: {str(error).removesuffix('.')}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{name} is not a saved run, or is damaged.") from None


def _dumped(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def _packed(fields: dict[str, Any]) -> Item | dict[str, Any]:
    """Each picture is packed as soon as it is parsed, which keeps a large run's memory small."""
    if "result" not in fields:
        return fields
    try:
        picture = _Picture.model_validate(fields)
    except ValidationError:
        return fields  # judged later, once the version is known
    counts = {name: Counts(*four) for name, four in picture.counts.items()}
    return Item.of(picture.image, counts, picture.result)


def _checked(saved: _Run, items: object) -> Run:
    if not isinstance(items, list) or not all(isinstance(item, Item) for item in items):
        raise ValueError("a picture is damaged")
    protocols = {protocol for item in items for protocol in item.counts}
    known = {*CROP_PROTOCOLS} if saved.cropped else PROTOCOLS.keys() - CROP_PROTOCOLS
    if saved.protocol not in protocols or not protocols <= known:
        raise ValueError("the protocols do not fit")
    settings = preset_named(saved.settings.get("preset", DEFAULT_PRESET)).changed(saved.settings)
    recipe = Recipe(saved.task, saved.method, settings, saved.model, saved.matcher, saved.cropped)
    problems = tuple(Problem(left.file, left.message, left.line) for left in saved.left_out)
    about = saved.formats, problems, tuple(saved.notes), saved.scenetext_version
    return Run(saved.source, recipe, saved.protocol, tuple(items), *about)
