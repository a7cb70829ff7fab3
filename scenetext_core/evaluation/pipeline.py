"""`evaluate`: from a labeled folder or ZIP to a scored run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scenetext_core.datasets.crops import TABLE_FORMAT, CropSet, label_tables, read_crop_set
from scenetext_core.datasets.files import FileSource, open_files
from scenetext_core.datasets.label_rows import ROW_FORMATS
from scenetext_core.datasets.photos import ImportOptions, PhotoSet, read_photo_set
from scenetext_core.errors import InputError
from scenetext_core.evaluation.passes import Progress, Runner
from scenetext_core.evaluation.runs import CROP_PROTOCOLS, Recipe, Run
from scenetext_core.evaluation.scoring import model_of, protocols_for, score_crop, score_photo
from scenetext_core.images import is_picture_name
from scenetext_core.localization.settings import DEFAULT_PRESET, LocalizationSettings, preset_named
from scenetext_core.parallel import cluster_workers, local_workers
from scenetext_core.recognition.alphabets import THAI

if TYPE_CHECKING:
    from scenetext_core.recognition.model_files import ModelSource

LabeledSet = PhotoSet | CropSet

_SPACED_SHARE_OF_LINES = 0.2
_CROPS_AS_SLOW_AS_A_PHOTO = 40


def evaluate(
    source: FileSource | LabeledSet,
    settings: LocalizationSettings | str | None = None,
    *,
    task: str | None = None,
    method: str = "mser",
    model: "ModelSource | None" = None,
    matcher: str | None = None,
    protocol: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Run:
    """Score a labeled folder or ZIP. The task, model and protocol follow from the labels unless given."""
    data = source if isinstance(source, LabeledSet) else import_set(source, task=task)
    recipe = recipe_for(data, settings, task, method, model, matcher)
    # A model that is not in a file would have to be sent to the workers with every picture.
    with runner_for(data, jobs or (1 if recipe.own_model else None), scheduler, progress) as runner:
        return run(data, recipe, runner, protocol)


def import_set(
    source: FileSource,
    options: ImportOptions | None = None,
    more_labels: Sequence[FileSource] = (),
    task: str | None = None,
) -> LabeledSet:
    """Crops if there is a labels.csv, or class folders and no label file; otherwise photos."""
    files = open_files(source)
    if task == "recognize" or (task != "detect" and label_tables(files)):
        return read_crop_set(files)
    photos = read_photo_set(files, options, more_labels)
    if photos.photos or task == "detect":
        return photos
    try:
        crops = read_crop_set(files)
    except InputError:
        return photos
    # Photos whose labels are missing or broken also sit in folders, but not in ones named by one letter.
    has_label_files = any(not is_picture_name(problem.file) for problem in photos.problems)
    return crops if _has_single_letters(crops) or (len(crops.classes) > 1 and not has_label_files) else photos


def recipe_for(
    data: LabeledSet,
    settings: LocalizationSettings | str | None = None,
    task: str | None = None,
    method: str = "mser",
    model: "ModelSource | None" = None,
    matcher: str | None = None,
) -> Recipe:
    if isinstance(data, CropSet):
        # Class folders may spell out their characters' names, as in `alpha` or `A_upper`.
        are_words = data.format == TABLE_FORMAT and not _has_single_letters(data)
        texts, tasks = data.classes, ["read", "recognize"] if are_words else ["recognize", "read"]
    else:
        texts, tasks = _label_texts(data), ["detect", "read"]
    if (task := task or tasks[0]) not in tasks:
        raise InputError(f"The labels of {data.name} allow the task {' or '.join(tasks)}, not {task}.")
    if task == "read" and isinstance(data, PhotoSet) and not has_text(data):
        raise InputError(f"The labels of {data.name} have no text in UTF-8 to compare a reading with.")
    if task != "detect" and method != "mser":
        raise InputError(f"The method {method} only finds text, and the task is to {task}.")
    if not isinstance(settings, LocalizationSettings):
        settings = preset_named(settings or DEFAULT_PRESET)
    recipe = Recipe(task, method, settings, cropped=isinstance(data, CropSet))
    if task == "detect":
        if model or matcher:
            raise InputError("A model or matcher is for the tasks recognize and read, not for detect.")
        return recipe
    is_thai = 2 * sum(text[0] in THAI for text in texts) > len(texts)
    return with_model(recipe, model or ("thai" if is_thai else recipe.model), matcher)


def with_model(recipe: Recipe, model: "ModelSource", matcher: str | None = None) -> Recipe:
    """Raises `InputError` if the model cannot be loaded, or cannot serve the matcher."""
    from scenetext_core.recognition.model_files import load_model

    if isinstance(model, str | os.PathLike):
        recipe = replace(recipe, model=os.fspath(model), own_model=None)
    else:
        own = load_model(model)
        recipe = replace(recipe, model=own.name, own_model=own)
    if recipe.task == "read" and matcher not in (None, "weighted"):
        raise InputError("Reading always uses the weighted matcher.")
    matcher = "weighted" if recipe.task == "read" else matcher
    return replace(recipe, matcher=model_of(recipe).checked_matcher(matcher))


def has_text(data: PhotoSet) -> bool:
    texts = _label_texts(data)
    return bool(texts) and not any("\ufffd" in text for text in texts)


def _label_texts(data: PhotoSet) -> list[str]:
    return [label.text for photo in data.photos for label in photo.labels or () if label.text]


def allowed_protocols(data: LabeledSet, recipe: Recipe) -> list[str]:
    if isinstance(data, CropSet):
        return [*CROP_PROTOCOLS]
    return list(dict.fromkeys(name for photo in data.photos for name in protocols_for(photo, recipe)))


def suited_protocol(data: LabeledSet, recipe: Recipe, wanted: str | None = None) -> str:
    """`wanted`, if the labels allow it; by default, the one that suits words, lines, masks or crops."""
    allowed = allowed_protocols(data, recipe)
    if isinstance(data, CropSet):
        suited = "caseless" if recipe.task == "read" else "exact"
    else:
        if not data.photos:
            cause = data.problems[0].message if data.problems else "It holds no pictures."
            raise InputError(f"{data.name} has no labeled photo to score. {cause}")
        if not allowed:
            raise InputError(f"{data.name} has only stroke masks, and only the mser method finds strokes.")
        by_word, by_line = ("word_read", "line_read") if recipe.task == "read" else ("deteval", "iou")
        suited = (by_line if _labels_are_lines(data) else by_word) if "cover" in allowed else allowed[0]
    if wanted and wanted not in allowed:
        raise InputError(f"The labels of {data.name} allow {', '.join(allowed)}, but not {wanted}.")
    return wanted or suited


def _labels_are_lines(data: PhotoSet) -> bool:
    texts = _label_texts(data)
    spaced = sum(" " in text for text in texts)
    return ROW_FORMATS["td500"] in data.formats or spaced > _SPACED_SHARE_OF_LINES * len(texts)


@contextmanager
def runner_for(
    data: LabeledSet,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Runner]:
    if isinstance(data, PhotoSet):
        amount = len(data.photos)
    else:
        amount = len(data.crops) // (1 if jobs else _CROPS_AS_SLOW_AS_A_PHOTO)
    with cluster_workers(scheduler) if scheduler else local_workers(jobs, amount) as workers:
        yield Runner(workers, progress) if progress else Runner(workers)


def run(data: LabeledSet, recipe: Recipe, runner: Runner, protocol: str | None = None) -> Run:
    protocol, problems = suited_protocol(data, recipe, protocol), list(data.problems)
    if isinstance(data, CropSet):
        items = tuple(runner.each(partial(score_crop, recipe), data.crops, problems))
        return Run(data.name, recipe, protocol, items, {data.format: len(data.crops)}, tuple(problems))
    items = tuple(runner.each(partial(score_photo, recipe), data.photos, problems))
    if not any(protocol in item.counts for item in items):
        raise InputError(f"No photo could be scored under {protocol}. {problems[-1].message}")
    return Run(data.name, recipe, protocol, items, data.formats, tuple(problems), data.notes)


def _has_single_letters(crops: CropSet) -> bool:
    return 2 * sum(len(crop.label) == 1 for crop in crops.crops) > len(crops.crops)
