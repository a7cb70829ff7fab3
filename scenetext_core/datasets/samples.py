"""The rendered pictures that ship with the project: scenes, single characters and a small glyph set."""

import json
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from scenetext_core.errors import InputError
from scenetext_core.images import Picture, load_picture

_HERE = Path(__file__).parent
_IN_WHEEL = _HERE / "sample_images"
SAMPLE_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _HERE.parents[1] / "sample_images"
GLYPH_SET = _HERE / "bundled" / "glyphs.zip"  # A to Z, one folder a class
CHARACTER_SAMPLES = _HERE / "bundled" / "characters.zip"


@dataclass(frozen=True)
class Sample:
    """A scene. Its labels are the LabelMe file beside it; `script` is that of its main line."""

    name: str
    title: str
    caption: str
    script: str
    path: Path


@dataclass(frozen=True)
class SampleCharacter:
    text: str
    script: str
    picture: Picture


@cache
def samples() -> tuple[Sample, ...]:
    """In the order that they are offered; the app opens on the first."""
    notes = {path: json.loads(path.read_text("utf-8")) for path in SAMPLE_FOLDER.glob("*.json")}
    return tuple(
        Sample(path.stem, note["title"], note["caption"], note["script"], path.with_suffix(".jpg"))
        for path, note in sorted(notes.items(), key=lambda item: item[1]["order"])
    )


def sample_named(name: str) -> Sample:
    for sample in samples():
        if sample.name == name:
            return sample
    raise InputError(f"There is no sample called {name[:60]!r}.")


@cache
def sample_characters() -> tuple[SampleCharacter, ...]:
    with zipfile.ZipFile(CHARACTER_SAMPLES) as archive:
        return tuple(
            SampleCharacter(path.stem, path.parent.name, load_picture(archive.read(str(path)), path.name))
            for path in map(PurePosixPath, archive.namelist())
        )
