"""The public sets of photos that the finders are fitted on."""

from pathlib import Path

from scenetext_core.datasets.photos import LabeledPhoto, read_photo_set

SETS = ("icdar2013", "td500", "mstr", "korean", "totaltext")
ALL_SETS = (*SETS, "icdar2015")  # the last is for the neural finder alone, and is no part of mean F
LABELED_BY_LINE = ("td500",)
SPLIT_WITHIN_WORDS = ("korean",)  # its labels also end where the script changes, and at punctuation
NEEDED_FOLDERS = tuple(f"scenes/{name}/train" for name in ALL_SETS)


def photos_of(data: Path, name: str, split: str = "train") -> tuple[LabeledPhoto, ...]:
    return read_photo_set(data / "scenes" / name / split).photos


def headline_protocol(name: str) -> str:
    return "iou" if name in LABELED_BY_LINE else "deteval"
