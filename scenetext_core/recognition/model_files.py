"""Models by name, and as files: a ZIP of `model.json` and bare little-endian arrays, so nothing can run."""

import hashlib
import io
import json
import math
import os
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from scenetext_core.errors import InputError
from scenetext_core.files import write_whole
from scenetext_core.geometry import Array
from scenetext_core.networks import MODELS, Network
from scenetext_core.recognition.alphabets import DIGITS, LOWER, UPPER
from scenetext_core.recognition.model import MAX_CLASSES, MAX_LABEL_LENGTH, MAX_PROTOTYPES, Model
from scenetext_core.recognition.neural.descriptor import CELLS, DESCRIPTOR, DESCRIPTOR_LENGTH
from scenetext_core.recognition.neural.prototypes import Prototypes
from scenetext_core.recognition.oap.codebook import Patch
from scenetext_core.recognition.oap.keypoints import SIFT_LENGTH

FORMAT_VERSION = 2
MODEL_SUFFIX = ".oap"
MAX_FILE_BYTES = 200 * 2**20
DEFAULT_MODEL = "latin"
MODEL_ALPHABETS = {
    "latin": "A to Z, a to z and 0 to 9",
    "latin-upper": "A to Z",
    "latin-lower": "a to z",
    "digits": "0 to 9",
    "thai": "Thai consonants, vowels, tone marks and digits",
}
_LATIN_PARTS = {"latin-upper": UPPER, "latin-lower": LOWER, "digits": DIGITS}
_PATCH_PARTS = {"descriptors": ("u1", SIFT_LENGTH), "positions": ("<f2", 2), "points_of_interest": ("<f2", 2)}
# Version 1 names the same weights by the digest of their file in another format.
_SAME_DESCRIPTOR = {"d8116c5eb8337f98": "5a73a0f7f99c1b8d"}
_MAX_HEADER_BYTES = 2**21

ModelSource = Model | str | bytes | os.PathLike[str]
_Label = Annotated[str, StringConstraints(min_length=1, max_length=MAX_LABEL_LENGTH)]
_Points = Annotated[int, Field(ge=0, le=20)]


class _Header(BaseModel):
    """`sift` (the paper's) and `grid` (the neural matcher's) give each class's number of prototypes and of
    points of interest. Version 1 also stored positions for `grid`, which follow from its sizes."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["scenetext-model"]
    version: Literal[1, 2]
    labels: tuple[_Label, ...] = Field(min_length=1, max_length=MAX_CLASSES)
    extras: tuple[_Label, ...] = Field(max_length=100)
    script: Literal["", "latin", "thai"]
    temperature: float = Field(ge=0.001, le=1000)
    clutter_bias: float = Field(ge=-100, le=100)
    descriptor: str
    sift: list[tuple[Annotated[int, Field(ge=0, le=5000)], _Points]]
    grid: list[tuple[Annotated[int, Field(ge=CELLS, le=5000)], _Points]]

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        names = self.labels + self.extras
        if (
            len(set(names)) < len(names)
            or not (self.sift or self.grid)
            or len(self.sift) not in (0, len(self.labels))
            or (self.grid and not 0 <= len(self.grid) - len(names) <= 16)
            or any(sum(size for size, _ in sizes) > MAX_PROTOTYPES for sizes in (self.sift, self.grid))
            or any(bool(size) != bool(points) for size, points in self.sift)
            or len({size for size, _ in self.grid}) > 1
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


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model file, whole or not at all. Raises `InputError`."""
    write_whole(Path(path), model_to_bytes(model))


def model_to_bytes(model: Model, network: Network = DESCRIPTOR) -> bytes:
    """`network` is the descriptor that the model's prototypes were trained with."""
    neural = model.prototypes or Prototypes(np.zeros((0, CELLS, DESCRIPTOR_LENGTH)))
    header = {
        "format": "scenetext-model",
        "version": FORMAT_VERSION,
        "labels": model.labels,
        "script": model.script,
        "sift": [(len(patch), len(patch.points_of_interest)) for patch in model.patches],
        "grid": [(len(group), 0) for group in neural.descriptors],
        "extras": neural.extras,
        "temperature": neural.temperature,
        "clutter_bias": neural.clutter_bias,
        "descriptor": _digest(network.path) if model.prototypes else "",
    }
    members = {
        "model.json": json.dumps(header).encode(),
        "grid/descriptors": neural.descriptors.astype("<f2").tobytes(),
    }
    for part, (dtype, _) in _PATCH_PARTS.items():
        members[f"sift/{part}"] = b"".join(getattr(it, part).astype(dtype).tobytes() for it in model.patches)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member, data in members.items():
            # Not compressed: that would save a fifth of the size, and add 40 ms to every command.
            archive.writestr(zipfile.ZipInfo(member), data)
    return buffer.getvalue()


@cache
def _shipped(name: str) -> Model:
    if name in _LATIN_PARTS:
        return _shipped("latin").only(name, set(_LATIN_PARTS[name]))
    return _from_bytes((MODELS / f"{name}{MODEL_SUFFIX}").read_bytes(), name)


@cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _from_bytes(data: bytes, name: str) -> Model:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB for a model.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            text = _read(archive, "model.json", _MAX_HEADER_BYTES)
            if json.loads(text)["version"] > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer SceneText Lab: update to open it.")
            header = _Header.model_validate_json(text)
            patches, prototypes = _patches(archive, header), _prototypes(archive, header)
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
    if prototypes and _SAME_DESCRIPTOR.get(header.descriptor, header.descriptor) != _digest(DESCRIPTOR.path):
        raise InputError(f"{name} was trained with another release's descriptor: train it again.")
    return Model(name, header.labels, patches, prototypes, header.script)


def _read(archive: zipfile.ZipFile, member: str, limit: int) -> bytes:
    info = archive.getinfo(member)
    if info.file_size > limit or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("the member is not as we write it")
    with archive.open(info) as file:
        return file.read(limit + 1)


def _array(archive: zipfile.ZipFile, member: str, dtype: str, *shape: int) -> Array:
    data = _read(archive, member, math.prod(shape) * np.dtype(dtype).itemsize)
    values = np.frombuffer(data, dtype).reshape(shape)
    if values.dtype.kind == "f" and not np.isfinite(values := values.astype(np.float32)).all():
        raise ValueError("a number is not finite")
    return values


def _patches(archive: zipfile.ZipFile, header: _Header) -> tuple[Patch, ...]:
    if not header.sift:
        return ()
    columns = []
    for part, (dtype, length) in _PATCH_PARTS.items():
        ends = np.cumsum([sizes[part == "points_of_interest"] for sizes in header.sift]).tolist()
        columns.append(np.split(_array(archive, f"sift/{part}", dtype, ends[-1], length), ends[:-1]))
    return tuple(map(Patch, *columns, strict=True))


def _prototypes(archive: zipfile.ZipFile, header: _Header) -> Prototypes | None:
    if not header.grid:
        return None
    descriptors = _array(
        archive, "grid/descriptors", "<f2", len(header.grid), header.grid[0][0], DESCRIPTOR_LENGTH
    )
    return Prototypes(descriptors, header.extras, header.temperature, header.clutter_bias)
