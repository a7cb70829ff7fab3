"""Models by name, and as files: a ZIP of `model.json` and bare little-endian arrays, so nothing can run."""

import hashlib
import io
import json
import os
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from scenetext_core.errors import InputError
from scenetext_core.recognition.alphabets import DIGITS, LOWER, UPPER
from scenetext_core.recognition.codebook import Patch
from scenetext_core.recognition.keypoints import DESCRIPTOR_FILE, GRID_LENGTH, SIFT_LENGTH
from scenetext_core.recognition.model import MAX_CLASSES, MAX_LABEL_LENGTH, Model
from scenetext_core.recognition.network import MODELS_FOLDER
from scenetext_core.recognition.settings import MAX_WEIGHTED_K

FORMAT_VERSION = 1
MODEL_SUFFIX = ".oap"
MAX_SIFT_PROTOTYPES = 1_000_000
MAX_FILE_BYTES = 160 * 2**20
DEFAULT_MODEL = "latin"
MODEL_ALPHABETS = {
    "latin": "A to Z, a to z and 0 to 9",
    "latin-upper": "A to Z",
    "latin-lower": "a to z",
    "digits": "0 to 9",
    "thai": "Thai consonants, vowels, tone marks and digits",
}
_LATIN_PARTS = {"latin-upper": UPPER, "latin-lower": LOWER, "digits": DIGITS}
_DESCRIPTORS = {"sift": ("u1", SIFT_LENGTH), "grid": ("<f2", GRID_LENGTH)}
_MAX_HEADER_BYTES = 2**21

ModelSource = Model | str | bytes | os.PathLike[str]
_Label = Annotated[str, StringConstraints(min_length=1, max_length=MAX_LABEL_LENGTH)]
_Points = Annotated[int, Field(ge=0, le=20)]


class _Header(BaseModel):
    """`sift` and `grid` give each patch's number of prototypes and of points of interest."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["scenetext-model"]
    version: Literal[1]
    labels: tuple[_Label, ...] = Field(min_length=1, max_length=MAX_CLASSES)
    extras: tuple[_Label, ...] = Field(max_length=100)
    script: Literal["", "latin", "thai"]
    temperature: float = Field(ge=0.001, le=1000)
    clutter_bias: float = Field(ge=-100, le=100)
    descriptor: str
    sift: list[tuple[Annotated[int, Field(ge=0, le=5000)], _Points]]
    grid: list[tuple[Annotated[int, Field(ge=1, le=MAX_WEIGHTED_K)], _Points]]

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        names = self.labels + self.extras
        if (
            len(set(names)) < len(names)
            or not (self.sift or self.grid)
            or len(self.sift) not in (0, len(self.labels))
            or (self.grid and not 0 <= len(self.grid) - len(names) <= 16)
            or sum(size for size, _ in self.sift) > MAX_SIFT_PROTOTYPES
            or any(bool(size) != bool(points) for size, points in self.sift + self.grid)
        ):
            raise ValueError("the parts do not agree")
        return self


def load_model(source: ModelSource = DEFAULT_MODEL, name: str | None = None) -> Model:
    """A shipped model by name, a model file by path, or a file's bytes. Raises `InputError`."""
    if isinstance(source, Model):
        return source
    if isinstance(source, bytes):
        return _from_bytes(source, name or "The model")
    if isinstance(source, str) and source in MODEL_ALPHABETS:
        return _shipped(source)
    name = name or os.fspath(source)
    try:
        with Path(source).open("rb") as file:
            return _from_bytes(file.read(MAX_FILE_BYTES + 1), name)
    except OSError:
        raise InputError(
            f"{name} is neither a readable file nor one of {', '.join(MODEL_ALPHABETS)}."
        ) from None


def describe_alphabet(model: Model) -> str:
    """What the model knows, in a few words. It may hold users' text."""
    if model.script and model.name in MODEL_ALPHABETS:
        return MODEL_ALPHABETS[model.name]
    more = f" and {len(model.labels) - 40} more" if len(model.labels) > 40 else ""
    return ", ".join(model.labels[:40]) + more


def model_to_bytes(model: Model, descriptor_folder: Path = MODELS_FOLDER) -> bytes:
    codebooks = {"sift": model.sift_patches, "grid": model.grid_patches}
    header = {
        "format": "scenetext-model",
        "version": FORMAT_VERSION,
        **{key: getattr(model, key) for key in ("labels", "extras", "script", "temperature", "clutter_bias")},
        "descriptor": _descriptor_digest(descriptor_folder) if model.grid_patches else "",
        **{
            kind: [(len(it), len(it.points_of_interest)) for it in patches]
            for kind, patches in codebooks.items()
        },
    }
    members = {"model.json": json.dumps(header).encode()}
    for kind, patches in codebooks.items():
        for part, dtype, _ in _parts(kind):
            members[f"{kind}/{part}"] = b"".join(getattr(it, part).astype(dtype).tobytes() for it in patches)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member, data in members.items():
            archive.writestr(zipfile.ZipInfo(member), data, zipfile.ZIP_DEFLATED, compresslevel=3)
    return buffer.getvalue()


@cache
def _shipped(name: str) -> Model:
    if name in _LATIN_PARTS:
        return _shipped("latin").only(name, set(_LATIN_PARTS[name]))
    return _from_bytes((MODELS_FOLDER / f"{name}{MODEL_SUFFIX}").read_bytes(), name)


@cache
def _descriptor_digest(folder: Path) -> str:
    return hashlib.sha256((folder / DESCRIPTOR_FILE).read_bytes()).hexdigest()[:16]


def _parts(kind: str) -> list[tuple[str, str, int]]:
    return [("descriptors", *_DESCRIPTORS[kind]), ("positions", "<f2", 2), ("points_of_interest", "<f2", 2)]


def _from_bytes(data: bytes, name: str) -> Model:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB for a model.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            text = _read(archive, "model.json", _MAX_HEADER_BYTES)
            if json.loads(text)["version"] > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer SceneText Lab: update to open it.")
            header = _Header.model_validate_json(text)
            sift, grid = _patches(archive, "sift", header.sift), _patches(archive, "grid", header.grid)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        RuntimeError,
        OverflowError,
    ):
        raise InputError(f"{name} is not a SceneText Lab model, or is damaged.") from None
    if grid and header.descriptor != _descriptor_digest(MODELS_FOLDER):
        raise InputError(f"{name} was trained with another release's descriptor: train it again.")
    return Model(
        name, header.labels, sift, grid, header.extras, header.temperature, header.clutter_bias, header.script
    )


def _read(archive: zipfile.ZipFile, member: str, limit: int) -> bytes:
    info = archive.getinfo(member)
    if info.file_size > limit or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("the member is not as we write it")
    with archive.open(info) as file:
        return file.read(limit + 1)


def _patches(archive: zipfile.ZipFile, kind: str, sizes: list[tuple[int, int]]) -> tuple[Patch, ...]:
    if not sizes:
        return ()
    columns = []
    for part, dtype, length in _parts(kind):
        ends = np.cumsum([size[part == "points_of_interest"] for size in sizes])
        data = _read(archive, f"{kind}/{part}", int(ends[-1]) * length * np.dtype(dtype).itemsize)
        values = np.frombuffer(data, dtype).reshape(ends[-1], length)
        if dtype != "u1" and not np.isfinite(values).all():
            raise ValueError("a number is not finite")
        columns.append(np.split(values if part == "descriptors" else values.astype(np.float32), ends[:-1]))
    return tuple(map(Patch, *columns))
