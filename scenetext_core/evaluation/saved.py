"""A run as one JSON file, which opens again. It holds labels and results, but no pictures."""

import json
import unicodedata
from dataclasses import astuple
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scenetext_core.datasets.files import Problem
from scenetext_core.datasets.labels import MAX_COORDINATE, MAX_LABELS, MAX_POINTS
from scenetext_core.errors import InputError
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.evaluation.protocols import CROP_PROTOCOLS, PROTOCOLS
from scenetext_core.evaluation.records import Record
from scenetext_core.evaluation.runs import Run, ScoredPicture

FORMAT, FORMAT_VERSION = "scenetext-run", 2
MAX_FILE_BYTES = 100 * 2**20

_MOST_LINES = 20_000
_MARKS_IGNORED = (
    "This run was saved by a version that did not compare combining accents, or Thai vowels and tones, so"
    " its reading scores may be too high. Score it again to compare them."
)
_Share = Annotated[float, Field(ge=0, le=1e10)]
_Count = Annotated[int, Field(ge=0, le=10**10)]
_Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Side = Annotated[int, Field(ge=1, le=250_000_000)]


class _Schema(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class _Cause(_Schema):
    stage: str
    reason: str


class _Miss(_Schema):
    cause: _Cause | None = None


class _Outline(_Schema):
    polygon: list[tuple[_Coordinate, _Coordinate]] = Field(min_length=3, max_length=MAX_POINTS)
    text: str = ""
    confidence: float | None = None


class _Line(_Outline):
    confidence: float | None = 1
    words: list[_Outline] = Field(default=[], max_length=_MOST_LINES)


class _Mark(_Outline, _Miss):
    ignored: bool = False
    word: int = 0


class _Record(_Schema):
    digest: str = ""
    width: _Side
    height: _Side
    lines: list[_Line] = Field(default=[], max_length=_MOST_LINES)
    labels: list[_Mark] = Field(default=[], max_length=MAX_LABELS)
    characters: list[_Mark] = Field(default=[], max_length=MAX_LABELS)
    missed_lines: list[_Miss] = Field(default=[], max_length=MAX_LABELS)
    label: str = ""
    text: str = ""
    confidence: float | None = None


class _Picture(_Schema):
    image: str
    counts: dict[str, tuple[_Share, _Count, _Share, _Count]]
    result: _Record


class _Heading(_Schema):
    format: Literal["scenetext-run"]
    version: int


class _LeftOut(_Schema):
    file: str
    message: str
    line: int | None = None


class _Run(_Heading):
    source: str
    protocol: str
    task: str
    cropped: bool
    method: str = "mser"  # version 1 named a baseline here, and gave it no settings
    settings: dict[str, Any] = {}
    settings_version: int = 1
    model: str = Predictor.model
    matcher: str = Predictor.matcher
    formats: dict[str, _Count]
    left_out: list[_LeftOut]
    notes: list[str]
    warnings: list[str] = []
    predictions: str = ""
    unpredicted: list[str] = []
    scenetext_version: str


def run_to_json(run: Run) -> bytes:
    """The summary on the first line, then a picture a line, so that it can be read a picture at a time."""
    heading = _dumped({"format": FORMAT, "version": FORMAT_VERSION, **run.to_json()})
    pictures = (
        b'{"image": %b, "counts": %b, "result": %b}'
        % (_dumped(one.name), _dumped({p: astuple(c) for p, c in one.counts.items()}), one.record_json())
        for one in run.pictures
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
    except ValueError, RecursionError:
        raise InputError(f"{name} is not a saved run, or is damaged.") from None


def _dumped(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def _packed(fields: dict[str, Any]) -> ScoredPicture | dict[str, Any]:
    """Each picture is packed as soon as it is parsed, which keeps a large run's memory small."""
    if "result" not in fields:
        return fields
    try:
        picture = _Picture.model_validate(fields)
    except ValidationError:
        return fields  # judged later, once the version is known
    counts = {name: Counts(*four) for name, four in picture.counts.items()}
    return ScoredPicture.of(picture.image, counts, Record.from_json(picture.result.model_dump()))


def _checked(saved: _Run, pictures: object) -> Run:
    from scenetext_core.localization.settings import settings_from_values

    if not isinstance(pictures, list) or not all(isinstance(one, ScoredPicture) for one in pictures):
        raise ValueError("a picture is damaged")
    protocols = {protocol for picture in pictures for protocol in picture.counts}
    known = {*CROP_PROTOCOLS} if saved.cropped else PROTOCOLS.keys() - CROP_PROTOCOLS
    if saved.protocol not in protocols or not protocols <= known:
        raise ValueError("the protocols do not fit")
    values = saved.settings if saved.method == "mser" else {"preset": saved.method}
    settings = settings_from_values(values, saved.settings_version) if values else None
    predictor = Predictor(
        saved.task, settings, saved.model, saved.matcher, saved.cropped, source=saved.predictions
    )
    problems = tuple(Problem(left.file, left.message, left.line) for left in saved.left_out)
    if saved.version < 2 and saved.task != "detect" and any(map(_has_marks, pictures)):
        saved.warnings.append(_MARKS_IGNORED)
    about = saved.formats, problems, tuple(saved.notes), saved.scenetext_version
    return Run(
        saved.source,
        predictor,
        saved.protocol,
        tuple(pictures),
        *about,
        tuple(saved.warnings),
        tuple(saved.unpredicted),
    )


def _has_marks(picture: ScoredPicture) -> bool:
    record = picture.record()
    texts = record.label + record.text + "".join(label.text for label in record.truth.labels)
    return any(unicodedata.category(character).startswith("M") for character in texts)
