"""Reads every label file of a set, whatever its format, and finds the picture that each speaks of."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from scenetext_core.datasets import label_rows
from scenetext_core.datasets.documents import Document, Entry, explained
from scenetext_core.datasets.files import FileSet, Problem, tidy_name
from scenetext_core.datasets.formats import Format, format_of, may_hold_rows, titles
from scenetext_core.datasets.labels import IGNORED_TEXT, MAX_SET_LABELS
from scenetext_core.datasets.pairing import PhotoIndex, is_named_as_label, speaks_of_labels
from scenetext_core.errors import InputError
from scenetext_core.images import is_picture_name

MAX_SET_ROW_BYTES = 256 * 2**20


@dataclass(frozen=True, eq=False)
class Source:
    """What one file says of the picture at `path`, or why that cannot be used."""

    file: str
    path: str
    format: Format | None
    marks: tuple | InputError
    entry: Entry | None = None

    @property
    def size(self) -> tuple[int, int] | None:
        return self.entry.size if self.entry else None

    def picture_in(self, index: PhotoIndex, problems: list[Problem], kind: str = "photo") -> str | None:
        """The one picture that it speaks of. If there is no such picture, a problem says why."""
        if len(names := index.nearest(self.path)) == 1:
            return names[0]
        if names:
            message = f"{self.file} could label {names[0]} or {names[1]}."
        elif isinstance(self.marks, InputError):
            message = str(self.marks)
        else:
            is_own = not self.entry or posixpath.basename(self.file) == self.entry.names[0]
            called = "" if is_own else f" called {posixpath.basename(self.path)[:200]}"
            message = f"{self.file} has no {kind}{called}."
        problems.append(Problem(self.file, message, getattr(self.marks, "line", None)))
        return None


def read_label_files(
    files: FileSet, photos: PhotoIndex, row_format: str, problems: list[Problem]
) -> list[Source]:
    """`row_format` is one of `ROW_FORMATS`, or "auto". Files of an unknown kind are added to `problems`."""
    documents = [Document(file) for name, file in files.files.items() if not is_picture_name(name)]
    named = {it for it in documents if photos.nearest(it.file.name) or is_named_as_label(it.name)}
    with_rows = [
        it for it in documents if it.suffix == ".gt" or (it in named and may_hold_rows(it, "labels"))
    ]
    _settle_row_formats(holding_rows(with_rows, files.name), row_format)
    sources, unknown = read_documents(documents, "labels", photos, files.name)
    problems += [
        unknown_kind(it, "labels")
        for it in unknown
        if it in named or it.suffix in (".json", ".xml") or speaks_of_labels(it.file.name)
    ]
    return sources


def read_documents(
    documents: Sequence[Document], role: str, photos: PhotoIndex, name: str
) -> tuple[list[Source], list[Document]]:
    """What the documents in a known format say, and the other documents."""
    sources, unknown, count = [], [], 0
    entries: list[tuple[Document, Format, Entry]] = []
    for document in documents:
        path, found = document.file.name, None
        try:
            found = format_of(document, role)
            given = list(found.read(document)) if found else []
        except ValueError as error:
            fault = error if isinstance(error, InputError) else InputError(f"{path}: {explained(error)}.")
            own = tidy_name(f"{document.file.path.parent}/{document.own_names[0]}")
            sources.append(Source(path, own if role == "predictions" else path, found, fault))
            continue
        if not found:
            unknown.append(document)
            continue
        sources += [Source(path, "", found, fault) for fault in given if isinstance(fault, InputError)]
        entries += (read := [(document, found, entry) for entry in given if isinstance(entry, Entry)])
        document.close()
        _check_count(count := count + sum(len(entry.shapes) or 1 for _, _, entry in read), name)
    return sources + [_source(*entry, photos) for entry in entries], unknown


def holding_rows(documents: Sequence[Document], name: str) -> list[Document]:
    """Those of `documents` that are empty or have a row of numbers, and those that cannot be opened."""
    if sum(document.file.size for document in documents) > MAX_SET_ROW_BYTES:
        raise InputError(f"{name} has over {MAX_SET_ROW_BYTES >> 20} MB of label files, the limit.")
    count = 0
    for document in documents:
        with suppress(InputError):
            count += len(document.lines)
        _check_count(count, name)
    return [
        it
        for it in documents
        if not (rows := rows_in([it]))
        or any(row.numbers or row.stated or label_rows.is_character(row) for row in rows)
    ]


def rows_in(documents: Iterable[Document]) -> list[label_rows.Row]:
    """A file that cannot be opened is reported later, when it is read."""
    rows = []
    for document in documents:
        with suppress(InputError):
            rows += document.rows
    return rows


def unknown_kind(document: Document, role: str) -> Problem:
    name = document.file.name
    return Problem(name, f"{name} holds no kind of {role} that we read. The kinds are {titles(role)}.")


def _settle_row_formats(documents: list[Document], chosen: str) -> None:
    evident = {it: label_rows.evident_format(it.file, rows_in([it])) for it in documents}
    common = label_rows.common_format(rows_in(it for it in documents if not evident[it]))
    has_text = any(row.words not in ("", IGNORED_TEXT) for row in rows_in(documents))
    for document, own in evident.items():
        name = (own or common) if chosen == "auto" or own == "characters" else chosen
        document.layout = label_rows.Layout(name, has_text)


def _check_count(count: int, name: str) -> None:
    if count > MAX_SET_LABELS:
        raise InputError(f"{name} has more labels than the limit of {MAX_SET_LABELS:,}.")


def _source(document: Document, found: Format, entry: Entry, photos: PhotoIndex) -> Source:
    file, paths = document.file.name, list(_paths(document, entry))
    path = next((path for path in paths if len(photos.nearest(path)) == 1), paths[0] if paths else file)
    if entry.coco_id and photos.by_coco_id and not entry.names[0]:
        namesakes = photos.by_coco_id.get(entry.coco_id, [])
        path = namesakes[0] if len(namesakes) == 1 else f"image_id {entry.coco_id}"
    try:
        place = file if document.name in entry.names else f"{file}, {posixpath.basename(path)[:200]}"
        return Source(file, path, found, entry.marks(place), entry)
    except InputError as error:
        return Source(file, path, found, error, entry)


def _paths(document: Document, entry: Entry) -> Iterator[str]:
    """Among namesakes, `annotations/val.json` means those in a folder called `val`."""
    own = document.file.path
    for name in filter(None, entry.names):
        yield tidy_name(f"{own.parent}/{name}")
        if name not in document.own_names:
            yield tidy_name(f"{own.parent}/{own.stem}/{name}")
