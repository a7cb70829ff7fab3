"""A set of labeled photos, and the report of what was paired and what was not."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from scenetext_core.datasets import origins, pairing
from scenetext_core.datasets.files import (
    DataFile,
    FileSet,
    FileSource,
    Problem,
    open_file_or_files,
    open_files,
    unstated_encoding,
)
from scenetext_core.datasets.formats import MASKS
from scenetext_core.datasets.label_files import Source, read_label_files
from scenetext_core.datasets.label_rows import ROW_FORMATS
from scenetext_core.datasets.labels import Character, Label, class_names, turned, words_of
from scenetext_core.datasets.masks import looks_filled, read_mask
from scenetext_core.datasets.placement import Frame, read_frame
from scenetext_core.errors import InputError
from scenetext_core.images import Picture, is_picture_name, load_picture

IMPORT_CHOICES = {
    "format": ("auto", *ROW_FORMATS),
    "orientation": ("auto", "turned", "stored"),
    "masks": ("auto", "strokes", "filled"),
}
# The end of a zipped photo is reached only by unpacking it all, which takes 0.5 s for this much.
_MOST_BYTES_TO_UNPACK = 100 * 2**20
_NO_FRAME = Frame((0, 0), 1)
_MASKS_TO_JUDGE_BY = 5
_SPACED_SHARE_OF_LINES = 0.2


@dataclass(frozen=True)
class ImportOptions:
    """Overrides of what the import would choose: see `IMPORT_CHOICES`."""

    format: str = "auto"
    orientation: str = "auto"
    masks: str = "auto"

    def __post_init__(self) -> None:
        for name, choices in IMPORT_CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"The choice of {name} must be one of {', '.join(choices)}.")


@dataclass(frozen=True, eq=False, slots=True)
class LabeledPhoto:
    """Labels and characters are in pixels of the upright photo. `None` means that there is no such file.

    `mask_turn` is the EXIF orientation that the mask still needs. `coco_id` is its id in a COCO file.
    """

    file: DataFile
    labels: tuple[Label, ...] | None = None
    characters: tuple[Character, ...] | None = None
    mask: DataFile | None = None
    mask_turn: int = 1
    mask_is_filled: bool = False
    frame: Frame = _NO_FRAME
    coco_id: str | None = None
    began_as: origins.Origin = origins.NO_ORIGIN

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def size(self) -> tuple[int, int]:
        """The upright width and height, from the file's header."""
        return self.frame.size

    def picture(self) -> Picture:
        return load_picture(self.file.read(), self.file.name)


@dataclass(frozen=True, eq=False)
class PhotoSet:
    """The photos that can be scored, and the import report.

    `formats` counts photos by label format. `problems` are files left out; `notes` are choices made.
    `turned` names the photos with an EXIF rotation.
    """

    name: str
    photos: tuple[LabeledPhoto, ...]
    formats: dict[str, int]
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    turned: frozenset[str] = frozenset()

    @property
    def texts(self) -> list[str]:
        return [label.text for photo in self.photos for label in photo.labels or () if label.text]

    @property
    def has_text(self) -> bool:
        """Whether there is text to compare a reading with, and all of it is Unicode."""
        texts = self.texts
        return bool(texts) and not any("\ufffd" in text for text in texts)

    @property
    def are_lines(self) -> bool:
        """Whether the labels mark whole lines, as opposed to words."""
        if 2 * sum(photo.began_as.are_lines for photo in self.photos) > len(self.photos):
            return True
        texts = self.texts
        spaced = sum(" " in text for text in texts)
        return ROW_FORMATS["td500"] in self.formats or spaced > _SPACED_SHARE_OF_LINES * len(texts)


def read_photo_set(
    source: FileSource,
    options: ImportOptions | None = None,
    more_labels: Sequence[FileSource] = (),
    name: str | None = None,
) -> PhotoSet:
    """Pair photos with their labels, which may also be in `more_labels` or a folder beside `source`.

    Raises `InputError` only if the folder or ZIP as a whole cannot be read.
    """
    files, options = open_files(source, name), options or ImportOptions()
    found = _read(files, [open_file_or_files(more) for more in more_labels], options)
    if not found.formats and not more_labels and files.path:
        beside = [open_files(folder) for folder in pairing.label_folders_beside(files.path)]
        if beside and (wider := _read(files, beside, options)).photos:
            note = f"The labels were taken from {', '.join(Path(more.name).name for more in beside)}."
            return replace(wider, notes=(note, *wider.notes))
    return found


def _read(files: FileSet, more_labels: list[FileSet], options: ImportOptions) -> PhotoSet:
    outside = {
        (name := f"{Path(more.name).name}/{file.name}"): replace(file, name=name)
        for more in more_labels
        for file in more.files.values()
    }
    everything = FileSet(files.name, outside | files.files)
    pictures = [name for name in files.files if is_picture_name(name)]
    copies = {(file.path.name, file.size) for file in files.files.values()} if outside else set()
    masks = pairing.mask_names(pictures) | {
        name
        for name, it in outside.items()
        if is_picture_name(name) and (it.path.name, it.size) not in copies
    }
    photo_names = [name for name in pictures if name not in masks]
    index = pairing.PhotoIndex(photo_names)
    problems: list[Problem] = []
    began = {}
    for file in [file for file in everything.files.values() if file.path.name == origins.FILE_NAME]:
        for name, origin in origins.read_origins(everything.files.pop(file.name), problems).items():
            began[(*index.nearest(name), name)[0]] = origin
    sources = read_label_files(everything, index, options.format, problems)
    sources += [Source(name, name, MASKS, ()) for name in sorted(masks)]

    # Labels from elsewhere may well cover other photos too.
    broken = {it for it in sources if isinstance(it.marks, InputError) and not it.entry}
    wanted = [it for it in sources if it.file not in outside or it in broken or index.nearest(it.path)]
    paired = _pair(wanted, index, problems)
    if any("\ufffd" in name and name not in paired for name in photo_names):
        problems.insert(0, Problem(files.name, unstated_encoding(files.name)))
    usable = [files.files[name] for name in photo_names if _is_usable(name, paired.get(name), problems)]
    frames = _frames(usable, problems)
    stored, notes = _on_stored_pixels(paired, frames, everything, options.orientation)
    photos, formats = [], Counter[str]()
    for name, frame in frames.items():
        try:
            photos.append(_photo(files.files[name], paired[name], frame, name in stored, everything))
            formats.update(it.format.title for it in paired[name].values() if it.format and _shows_format(it))
        except InputError as error:
            problems.append(Problem(name, str(error)))
    photos = _with_names_as_text(_with_mask_kind(photos, options.masks, notes), notes)
    photos = [replace(p, began_as=began[p.name]) if p.name in began else p for p in photos]
    if garbled := [p.name for p in photos if any("\ufffd" in label.text for label in p.labels or ())]:
        notes.append(
            f"Some text, as in the labels of {garbled[0]}, is not Unicode: save as UTF-8 to score reading."
        )
    rotated = frozenset(name for name, frame in frames.items() if frame.orientation > 1)
    return PhotoSet(files.name, tuple(photos), dict(formats), tuple(problems), tuple(notes), rotated)


_Kinds = dict[str, Source]


def _pair(sources: list[Source], index: pairing.PhotoIndex, problems: list[Problem]) -> dict[str, _Kinds]:
    """Each photo's source of "labels", "characters" and "mask"."""
    rivals: dict[tuple[str, str], list[Source]] = defaultdict(list)
    for source in sources:
        if name := source.picture_in(index, problems):
            rivals[name, source.format.gives if source.format else "labels"].append(source)
    paired: dict[str, _Kinds] = defaultdict(dict)
    for (name, kind), candidates in rivals.items():
        nearest = pairing.closest(name, [source.file for source in candidates])
        chosen = next(source for source in candidates if source.file == nearest[0])
        if len(nearest) > 1 and len({Path(file).parent for file in nearest}) > 1:
            doubt = InputError(f"{name} could be labeled by {nearest[0]} or {nearest[1]}.")
            chosen = replace(chosen, marks=doubt)
        else:
            problems += [
                Problem(other.file, f"{other.file} was not used, as {chosen.file} labels {name}.")
                for other in candidates
                if other is not chosen
            ]
        paired[name][kind] = chosen
    return paired


def _is_usable(name: str, kinds: _Kinds | None, problems: list[Problem]) -> bool:
    if not kinds:
        problems.append(Problem(name, f"{name} has no label file, so it is left out."))
        return False
    faults = [(s.file, s.marks) for s in kinds.values() if isinstance(s.marks, InputError)]
    for file, fault in faults:
        message = f"{str(fault).removesuffix('.')}; {name} is left out."
        problems.append(Problem(file, message, getattr(fault, "line", None)))
    return not faults


def _shows_format(source: Source) -> bool:
    """An empty file of rows could be in any of them."""
    return bool(source.marks) or not source.format or source.format.title not in ROW_FORMATS.values()


def _frames(photos: list[DataFile], problems: list[Problem]) -> dict[str, Frame]:
    can_unpack = sum(photo.size for photo in photos if photo.is_zipped) <= _MOST_BYTES_TO_UNPACK
    frames = {}
    for photo in photos:
        try:
            frames[photo.name] = read_frame(photo, checks_end=can_unpack or not photo.is_zipped)
        except InputError as error:
            problems.append(Problem(photo.name, str(error), is_refused_picture=True))
    return frames


def _marks(kinds: _Kinds, kind: str) -> tuple | None:
    marks = kinds[kind].marks if kind in kinds else None
    return marks if isinstance(marks, tuple) else None


def _on_stored_pixels(
    paired: dict[str, _Kinds], frames: dict[str, Frame], files: FileSet, choice: str
) -> tuple[set[str], list[str]]:
    """The photos with an EXIF rotation whose labels ignore it, and what to tell the user."""
    evidence = {}
    for name, frame in frames.items():
        if frame.orientation > 1:
            kinds = paired[name]
            size = kinds["labels"].size if "labels" in kinds else None
            if not size and "mask" in kinds:
                with suppress(InputError):
                    size = read_frame(files.files[kinds["mask"].file]).size
            evidence[name] = frame.evidence(
                _marks(kinds, "labels") or _marks(kinds, "characters") or (), size
            )
    if choice != "auto" or not evidence:
        return set(evidence) if choice == "stored" else set(), []
    votes = Counter(evidence.values())
    usual = "stored" if votes["stored"] > votes["turned"] else "turned"
    notes = [
        f"Photos with an EXIF rotation whose labels fit only the {way} photo, and were read so: {votes[way]}."
        for way in ("stored", "turned")
        if votes[way]
    ]
    if votes[None]:
        notes.append(
            f"Photos with an EXIF rotation whose labels fit either way: {votes[None]}. They were put on the"
            f" {usual} photo; if they look wrong, change the orientation."
        )
    return {name for name, way in evidence.items() if (way or usual) == "stored"}, notes


def _photo(file: DataFile, kinds: _Kinds, frame: Frame, is_stored: bool, files: FileSet) -> LabeledPhoto:
    placed = {}
    for kind in ("labels", "characters"):
        if (marks := _marks(kinds, kind)) is None:
            continue
        placed[kind] = turned(marks, frame.orientation, frame.stored_size) if is_stored else marks
        is_resized = (size := kinds[kind].size) and sorted(size) != sorted(frame.size)
        if is_resized or (frame.orientation == 1 and not frame.holds(placed[kind])):
            raise InputError(
                f"{kinds[kind].file} was made for a photo of another size than {file.name},"
                f" {frame.size[0]} × {frame.size[1]}, which is left out."
            )
    labels, characters = placed.get("labels"), placed.get("characters")
    if labels is None and characters is not None:
        labels = words_of(characters)
    mask = files.files[kinds["mask"].file] if "mask" in kinds else None
    entry = kinds["labels"].entry if "labels" in kinds else None
    turn = frame.orientation if is_stored else 1
    return LabeledPhoto(
        file, labels, characters, mask, turn, frame=frame, coco_id=entry.coco_id if entry else None
    )


def _with_names_as_text(photos: list[LabeledPhoto], notes: list[str]) -> list[LabeledPhoto]:
    labels = [label for photo in photos for label in photo.labels or () if label.name]
    classes = class_names(labels)
    if unread := sorted({label.name[:40] for label in labels if not label.text and label.name in classes}):
        notes.append(
            f"The name “{'”, “'.join(unread[:5])}” was taken as a class of shapes, not as their text."
        )

    def with_text(label: Label) -> Label:
        return label if label.text or label.name in classes else replace(label, text=label.name)

    return [replace(p, labels=tuple(map(with_text, p.labels))) if labels and p.labels else p for p in photos]


def _with_mask_kind(photos: list[LabeledPhoto], choice: str, notes: list[str]) -> list[LabeledPhoto]:
    if not (masks := [photo.mask for photo in photos if photo.mask]):
        return photos
    if choice == "auto":
        sample = []
        for mask in masks[:_MASKS_TO_JUDGE_BY]:
            with suppress(InputError):
                sample.append(read_mask(mask))
        choice = "filled" if looks_filled(sample) else "strokes"
        marked = "whole words, so filled outlines" if choice == "filled" else "strokes, so found strokes"
        notes.append(f"The masks mark {marked} are compared with them.")
    return [replace(photo, mask_is_filled=choice == "filled") for photo in photos]
