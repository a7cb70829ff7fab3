"""A workspace's checked photos as a labeled set, and their characters as crops to train an alphabet on."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
import shapely

from scenetext_core.datasets.crops import Crop, CropSet
from scenetext_core.datasets.files import DataFile, Problem
from scenetext_core.datasets.labels import Character, Label
from scenetext_core.datasets.photos import LabeledPhoto, PhotoSet
from scenetext_core.datasets.placement import Frame
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array, outline_size, straighten
from scenetext_core.images import Picture
from scenetext_core.progress import Counting
from scenetext_core.reading.cut_and_match.alignment import characters_in
from scenetext_core.reading.outlines import widened
from scenetext_core.wording import counted
from scenetext_core.workspace.labels import PhotoLabels
from scenetext_core.workspace.photos import Photo
from scenetext_core.workspace.workspace import Workspace

SET_NAME = "Your photos"
FORMAT = "the labels on the Label page"

_SIDE_TO_CUT_AT = 2560
_CROP_SIDE = 64
_MARGIN = 0.07  # of a character's height


@dataclass(frozen=True, eq=False)
class PhotoCharacters:
    """One photo's crops, and the texts of the labels that could not be cut."""

    crops: tuple[Crop, ...]
    uncut: tuple[str, ...]


def checked_photos(workspace: Workspace) -> list[tuple[Photo, PhotoLabels]]:
    labels = workspace.labels.all()
    photos = (photo for photo in workspace.photos.all() if photo.id in labels)
    return [(photo, labels[photo.id]) for photo in photos if labels[photo.id].is_checked]


def labeled_set(workspace: Workspace, with_characters: bool = False) -> PhotoSet:
    """Character boxes are left out unless asked for, as a few of them are no truth to score against."""
    photos = []
    for photo, labels in checked_photos(workspace):
        boxed = [it.label for it in labels.boxes.values() if it.is_character and with_characters]
        characters = [Character(it.polygon, it.text, k, (0, 0, 0), it.ignored) for k, it in enumerate(boxed)]
        photos.append(
            LabeledPhoto(
                workspace.photos.file(photo),
                labels.labels,
                tuple(characters) or None,
                frame=Frame((photo.width, photo.height), 1),
                began_as=labels.began_as,
            )
        )
    unchecked = len(workspace.photos.all()) - len(photos)
    notes = (f"Left out, as not checked yet: {counted(unchecked, 'photo')}.",) * bool(unchecked)
    return PhotoSet(SET_NAME, tuple(photos), {FORMAT: len(photos)} if photos else {}, notes=notes)


def character_set(workspace: Workspace, progress: Counting = lambda done, total: None) -> CropSet:
    """Each photo is cut again only when its labels have changed. Raises `InputError` if there is no crop."""
    known: dict[str, tuple[PhotoLabels, PhotoCharacters]] = workspace.held("characters", dict)
    checked, crops, problems = checked_photos(workspace), list[Crop](), []
    for done, (photo, labels) in enumerate(checked):
        progress(done, len(checked))
        if photo.id not in known or known[photo.id][0] != labels:
            known[photo.id] = labels, characters_of(workspace.photos.picture(photo), labels, photo.title)
        crops += known[photo.id][1].crops
        problems += [
            Problem(photo.name, f"“{text[:60]}” in {photo.title} could not be cut into its characters.")
            for text in known[photo.id][1].uncut
        ]
    if not crops:
        raise InputError(
            "Your checked photos have no characters to learn from yet: on the Label page, type the texts of"
            " their boxes, or draw boxes round single characters."
        )
    return CropSet(SET_NAME, FORMAT, tuple(crops), tuple(problems))


def characters_of(picture: Picture, labels: PhotoLabels, name: str) -> PhotoCharacters:
    """Those boxed by hand, and those cut out of the words wherever there is no such box."""
    pixels = picture.pixels(_SIDE_TO_CUT_AT)
    scale = max(pixels.shape[:2]) / max(picture.width, picture.height)
    drawn = shapely.STRtree(
        [shapely.Polygon(it.points * scale) for it in labels.boxes.values() if it.is_character]
    )

    def is_drawn(polygon: Array) -> bool:
        return len(drawn.query(shapely.Point(polygon.mean(axis=0)), "within")) > 0

    characters, uncut = list(_scaled(labels.characters, scale)), []
    for word in _scaled(labels.labels, scale):
        cut = characters_in(pixels, word)
        characters += [it for it in cut if it.text.isalnum() and not is_drawn(it.polygon)]
        if not cut and not len(drawn.query(shapely.Polygon(word.polygon), "intersects")):
            uncut.append(word.text)
    crops = (_crop(pixels, it, f"{name}/{number:04}.png") for number, it in enumerate(characters, 1))
    return PhotoCharacters(tuple(crops), tuple(uncut))


def _scaled(labels: tuple[Label, ...], scale: float) -> Iterator[Label]:
    return (replace(label, polygon=label.polygon * scale) for label in labels if label.text)


def _crop(pixels: Array, character: Label, name: str) -> Crop:
    outline = widened(character.polygon, _MARGIN, _MARGIN, _MARGIN)
    size = np.maximum(outline_size(outline), 1)
    width, height = np.ceil(size * min(1, _CROP_SIDE / size.max())).astype(int).tolist()
    png = cv2.imencode(".png", straighten(pixels, outline, height, width)[..., ::-1])[1].tobytes()
    return Crop(DataFile(name, len(png), partial(io.BytesIO, png)), character.text)
