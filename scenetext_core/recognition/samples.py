"""Labeled crops, prepared for training or testing."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scenetext_core.datasets.crops import CropSet, read_crop_set
from scenetext_core.datasets.files import FileSource, Problem
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array
from scenetext_core.progress import Progress, silent
from scenetext_core.recognition.crops import prepared, resized
from scenetext_core.recognition.model import MAX_CLASSES, MAX_LABEL_LENGTH


@dataclass(frozen=True, eq=False, repr=False)
class Samples:
    """Prepared crops, and for each the index of its label. `notes` say what was left out, and why."""

    name: str
    labels: tuple[str, ...]
    crops: list[Array]
    classes: Array
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, pairs: Sequence[tuple[Array, str]], labels: Sequence[str] = ()) -> Samples:
        """From (crop, label) pairs. Given `labels`, crops with any other label are left out."""
        index = {label: at for at, label in enumerate(labels or sorted({label for _, label in pairs}))}
        pairs = [pair for pair in pairs if pair[1] in index]
        return cls(
            name,
            tuple(index),
            [crop for crop, _ in pairs],
            np.array([index[label] for _, label in pairs], int),
        )

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self.classes.tobytes())
        for crop in self.crops:
            digest.update(repr(crop.shape).encode() + crop.tobytes())
        return digest.hexdigest()

    def where(self, mask: Array) -> Samples:
        return replace(self, crops=[self.crops[i] for i in np.flatnonzero(mask)], classes=self.classes[mask])

    def one_in(self, count: int) -> Array:
        """A seeded mask of one crop in `count` of each class: at least one, unless it is the only one."""
        mask, random = np.zeros(len(self.crops), bool), np.random.default_rng(0)
        for index in range(len(self.labels)):
            members = random.permutation(np.flatnonzero(self.classes == index))
            mask[members[: max(round(len(members) / count), len(members) > 1)]] = True
        return mask


def load_samples(
    source: FileSource | CropSet, progress: Progress = silent, labels: Sequence[str] = ()
) -> Samples:
    """The crops that can be used. Raises `InputError` unless they are of two classes or more."""
    crop_set = source if isinstance(source, CropSet) else read_crop_set(source)
    if len(crop_set.classes) > MAX_CLASSES:
        raise InputError(
            f"{crop_set.name} has {len(crop_set.classes):,} classes, above the limit of {MAX_CLASSES:,}."
        )
    if max(map(len, crop_set.classes)) > MAX_LABEL_LENGTH:
        raise InputError(f"{crop_set.name} has a label of more than {MAX_LABEL_LENGTH} characters.")
    problems: list[Problem] = list(crop_set.problems)
    pairs: list[tuple[Array, str]] = []
    for picture, label in crop_set.pictures(problems):
        progress(len(pairs) / len(crop_set.crops), "Reading crops")
        crop = prepared(picture.pixels())
        scale = min(1, 96 / max(crop.shape))
        pairs.append((resized(crop, *(max(1, round(side * scale)) for side in crop.shape[::-1])), label))
    samples = Samples.of(crop_set.name, pairs, labels)
    if len(samples.labels) < 2 or not samples.crops:
        raise InputError(f"{crop_set.name} needs readable crops of at least two classes.")
    lost = sorted(set(crop_set.classes) - set(samples.labels))
    notes = [f"The class “{label}” has no crop to learn from, and is left out." for label in lost]
    return replace(samples, notes=(*(problem.message for problem in problems), *notes))
