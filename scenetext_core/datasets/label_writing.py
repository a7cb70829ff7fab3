"""Writes a set of labeled photos as a ZIP that `read_photo_set` reads back unchanged."""

import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import PurePosixPath

import numpy as np
import shapely

from scenetext_core.datasets import origins, pairing
from scenetext_core.datasets.label_rows import SCRIPT_COLUMN
from scenetext_core.datasets.labels import IGNORED_TEXT, Character, Label
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.files import Pipe
from scenetext_core.images import is_picture_name

_Named = Mapping[str, LabeledPhoto]
_Files = Iterator[tuple[str, str]]

# Texts that a reader of rows would take for quoting, for a spreadsheet's padding or for more corners.
_UNCLEAR_TEXT = re.compile(r'^"|[,;]$|^[-+]?[0-9][-+0-9.eE]* *,')
_LIKE_A_NUMBER = re.compile(r"$|[-+]?[0-9]")


def zipped_set(photos: Sequence[LabeledPhoto], format: str, with_photos: bool = True) -> Iterator[bytes]:
    """The ZIP piece by piece, with one photo in memory at a time.

    `format` is one of `LABEL_WRITERS`. Under either, characters are ICDAR 2013's character boxes.
    """
    named = dict(zip(_pairable_names([photo.name for photo in photos]), photos, strict=True))
    began = {name: photo.began_as for name, photo in named.items() if photo.began_as != origins.NO_ORIGIN}
    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (*LABEL_WRITERS[format](named), *_character_files(named)):
            archive.writestr(name, text)
        if began:
            archive.writestr(origins.FILE_NAME, origins.origins_to_json(began))
        for name, photo in named.items() if with_photos else ():
            archive.writestr(name, photo.file.read(), zipfile.ZIP_STORED)
            yield pipe.take()
    yield pipe.take()


def _icdar_files(photos: _Named) -> _Files:
    has_polygons = any(len(label.polygon) != 4 for photo in photos.values() for label in photo.labels or ())

    def row(label: Label) -> str:
        text = IGNORED_TEXT if label.ignored else label.text
        is_unclear = _UNCLEAR_TEXT.search(text) or SCRIPT_COLUMN.match(text) or len(label.polygon) == 3
        if is_unclear or (has_polygons and _LIKE_A_NUMBER.match(text)):
            text = _quoted(text)
        return ",".join(filter(None, [*_written(label.polygon.ravel()), text]))

    for name, photo in photos.items():
        yield (
            _beside(name, "gt_{stem}.txt", "{name}.txt"),
            "".join(f"{row(it)}\n" for it in photo.labels or ()),
        )


def _coco_files(photos: _Named) -> _Files:
    images, annotations = [], list[dict]()
    for id, (name, photo) in enumerate(photos.items(), 1):
        images.append({"id": id, "file_name": name, "width": photo.size[0], "height": photo.size[1]})
        for label in photo.labels or ():
            low, high = label.polygon.min(axis=0), label.polygon.max(axis=0)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": id,
                    "category_id": 1,
                    "segmentation": [label.polygon.ravel().tolist()],
                    "bbox": np.r_[low, high - low].tolist(),
                    "area": shapely.Polygon(label.polygon).area,
                    "iscrowd": int(label.ignored),
                    "text": label.text,
                }
            )
    content = {"info": {}, "images": images, "annotations": annotations}
    yield "annotations.json", json.dumps(content | {"categories": [{"id": 1, "name": "text"}]})


LABEL_WRITERS: dict[str, Callable[[_Named], _Files]] = {"ICDAR": _icdar_files, "COCO": _coco_files}


def _character_files(photos: _Named) -> _Files:
    def row(character: Character) -> str:
        low, high = character.polygon.min(axis=0), character.polygon.max(axis=0)
        numbers = _written([*character.color, *(low + high) // 2, *low, *high])
        return "#" * character.ignored + " ".join([*numbers, _quoted(character.text)]) + "\n"

    for name, photo in photos.items():
        words: dict[int, str] = {}
        for character in photo.characters or ():
            words[character.word] = words.get(character.word, "") + row(character)
        if words:
            yield _beside(name, "{stem}_GT.txt", "{stem}.txt"), "\n".join(words.values())


def _written(numbers: Iterable[float]) -> list[str]:
    return [np.format_float_positional(number, trim="-") for number in map(float, numbers)]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def _beside(photo: str, usual: str, plain: str) -> str:
    """A label file's name: `plain` for a photo whose own name has a `gt` or `mask` that pairing drops."""
    path = PurePosixPath(photo)
    pattern = plain if pairing.is_named_as_label(photo) else usual
    return str(path.with_name(pattern.format(stem=path.stem, name=path.name)))


def _pairable_names(names: Sequence[str]) -> list[str]:
    """The same names, except where two would share a label file, or one would not be taken for a photo."""
    names = [re.sub(r"(^|/)\.", r"\1_", name) for name in names]
    paths = [PurePosixPath(name if is_picture_name(name) else f"{name}.jpg") for name in names]
    masks, keys = pairing.mask_names(list(map(str, paths))), {pairing.photo_key(str(path)) for path in paths}
    places, chosen = set(), []
    for path in paths:
        place = str(path.parent).casefold(), pairing.photo_key(str(path))
        if place in places or str(path) in masks or is_picture_name(path.stem):
            stem = path.stem
            others = (f"{stem} ({number}){path.suffix}" for number in count(2))
            path = path.with_name(next(name for name in others if pairing.photo_key(name) not in keys))
            keys.add(pairing.photo_key(path.name))
        places.add(place)
        chosen.append(str(path))
    return chosen
