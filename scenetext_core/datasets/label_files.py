"""Reads every label file of a set, whatever its format, before any is paired with its photo."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from scenetext_core.datasets import label_rows
from scenetext_core.datasets.files import DataFile, FileSet, tidy_name
from scenetext_core.datasets.label_json import read_json_labels
from scenetext_core.datasets.pairing import PhotoIndex, is_named_as_label
from scenetext_core.errors import InputError

MAX_SET_LABELS = 500_000
MAX_SET_LABEL_BYTES = 256 * 2**20
CHARACTER_FORMAT = "character boxes (ICDAR 2013)"


@dataclass(frozen=True, eq=False)
class LabelSource:
    """What one file says of one photo. `path` is what to look the photo up by; `size` was labeled on."""

    file: str
    path: str
    format: str
    marks: tuple | InputError
    size: tuple[int, int] | None = None


def read_label_files(files: FileSet, photos: PhotoIndex, row_format: str) -> list[LabelSource]:
    """`row_format` is one of `ROW_FORMATS`, or "auto". Text files that name no photo are skipped."""
    with_rows = [
        file
        for file in files.files.values()
        if file.path.suffix.lower() in (".txt", ".gt", ".csv")
        and (photos.nearest(file.name) or is_named_as_label(file.name) or file.path.suffix.lower() == ".gt")
    ]
    with_json = [file for file in files.files.values() if file.path.suffix.lower() == ".json"]
    if sum(file.size for file in with_rows) > MAX_SET_LABEL_BYTES:
        raise InputError(f"{files.name} has over {MAX_SET_LABEL_BYTES >> 20} MB of label files, the limit.")
    common = label_rows.common_format(_unsettled_rows(with_rows)) if row_format == "auto" else row_format
    sources, count = [], 0
    for file in with_rows + with_json:
        is_json = file.path.suffix.lower() == ".json"
        for source in _from_json(file, photos) if is_json else [_from_rows(file, common, row_format)]:
            sources.append(source)
            count += 1 if isinstance(source.marks, InputError) else len(source.marks)
        if count > MAX_SET_LABELS:
            raise InputError(f"{files.name} has more labels than the limit of {MAX_SET_LABELS:,}.")
    return sources


def _unsettled_rows(files: list[DataFile]) -> Iterator[label_rows.Row]:
    count = 0
    for file in files:
        with suppress(InputError):
            rows = label_rows.read_rows(file)
            if not label_rows.evident_format(file, rows):
                yield from rows
            if (count := count + len(rows)) > MAX_SET_LABELS:
                return


def _from_rows(file: DataFile, common: str, chosen: str) -> LabelSource:
    try:
        rows = label_rows.read_rows(file)
        evident = label_rows.evident_format(file, rows)
        if evident == "characters":
            return _characters(file, rows)
        name = evident if evident and chosen == "auto" else common
        labels = label_rows.labels_from(file, rows, name)
    except InputError as error:
        return LabelSource(file.name, file.name, "", error)
    return LabelSource(file.name, file.name, label_rows.ROW_FORMATS[name] if rows else "", labels)


def _characters(file: DataFile, rows: list[label_rows.Row]) -> LabelSource:
    try:
        return LabelSource(file.name, file.name, CHARACTER_FORMAT, label_rows.characters_from(file, rows))
    except InputError as error:
        return LabelSource(file.name, file.name, CHARACTER_FORMAT, error)


def _from_json(file: DataFile, photos: PhotoIndex) -> list[LabelSource]:
    try:
        annotated = read_json_labels(file)
    except InputError as error:
        return [LabelSource(file.name, file.name, "", error)]
    sources = []
    for entry in annotated:
        # LabelMe's `imagePath` goes stale when photo and labels are renamed together.
        by_own_name = entry.format.startswith("LabelMe") and (photos.nearest(file.name) or not entry.photo)
        path = file.name if by_own_name else tidy_name(f"{file.path.parent}/{entry.photo}")
        if not by_own_name and len(photos.nearest(path)) > 1:
            path = tidy_name(f"{file.path.parent}/{file.path.stem}/{entry.photo}")
        sources.append(LabelSource(file.name, path, entry.format, entry.labels, entry.size))
    return sources
