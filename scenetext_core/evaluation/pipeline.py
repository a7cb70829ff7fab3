"""`evaluate`: from a labeled folder or ZIP to a scored run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scenetext_core.datasets.crops import CropSet
from scenetext_core.datasets.files import FileSource
from scenetext_core.datasets.photos import PhotoSet
from scenetext_core.datasets.predictions import Predictions, read_predictions
from scenetext_core.datasets.sets import LabeledSet, import_set
from scenetext_core.errors import InputError
from scenetext_core.evaluation.bias import own_output_warning
from scenetext_core.evaluation.functions import Function, predict_with
from scenetext_core.evaluation.predictor import READING_MODEL, Predictor
from scenetext_core.evaluation.protocols import CROP_PROTOCOLS, PROTOCOLS
from scenetext_core.evaluation.runner import Runner
from scenetext_core.evaluation.runs import Run
from scenetext_core.evaluation.scoring import protocols_for, score_crop, score_photo
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.parallel import Workers, cluster_workers, local_workers
from scenetext_core.progress import Counting
from scenetext_core.recognition.alphabets import THAI

if TYPE_CHECKING:
    from scenetext_core.recognition.model_files import ModelSource

_CROPS_AS_SLOW_AS_A_PHOTO = 40
_LINES_FOR_WORDS = (
    "The labels are words, but these predictions outline whole lines. Protocols that match one to one count a"
    f" line of several words as merged; “{PROTOCOLS['text'].title}” and {PROTOCOLS['deteval'].title} do not."
)


def evaluate(
    source: FileSource | LabeledSet,
    settings: LocalizationSettings | str | None = None,
    *,
    predictions: FileSource | Function | None = None,
    task: str | None = None,
    method: str = "mser",
    model: ModelSource | None = None,
    matcher: str | None = None,
    protocol: str | None = None,
    labels: FileSource | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Counting | None = None,
) -> Run:
    """Score a method on labeled photos or crops.

    Args:
        source: A folder or ZIP of pictures with their labels, or a dictionary of files' bytes by name.
        settings: How to find text: a preset's name, or settings made from one. The default is "tuned".
        predictions: Results to score in place of ours: a file, folder or ZIP of them, or a function. That is
            given each picture as a full-size RGB array (height, width, 3) of `uint8`. For a photo it returns
            a list of `Line`s, of dictionaries as `detect` prints them, of (n, 2) outlines or of (left, top,
            right, bottom) boxes. For a crop it returns the text.
        task: "detect", "recognize" or "read". By default, photos are searched, crops of characters are
            recognized and crops of words are read.
        method: "chen", "swt" or "oap" names that preset, as `--method` does. "mser" leaves it to `settings`.
        model: As for `recognize` and `read`. By default "latin" or "thai", as the labels are.
        matcher: As for `recognize` and `read`.
        protocol: The one that becomes `Run.protocol`. By default, the one that suits the labels.
        labels: A folder or ZIP of more label files.
        jobs: How many processes to use. By default one a core, if the set is large enough to gain by it.
        scheduler: The address of a Dask scheduler, to use its workers instead.
        progress: Called with the number of pictures done and their total. It may raise to cancel the work.

    Returns:
        A run, whose `scores` has precision, recall and F in percent, with intervals, under every protocol
        that the labels allow. A picture that cannot be used stops nothing, and is named in its `problems`.

    Raises:
        InputError: If nothing can be scored, or the arguments do not suit the labels.

    >>> run = evaluate("sample_images", "paper")
    >>> run.protocol, run.scores["iou"].counts.f > 30
    ('iou', True)
    >>> def whole_photo(pixels):
    ...     return [(0, 0, pixels.shape[1], pixels.shape[0])]
    >>> evaluate("sample_images", predictions=whole_photo).scores["iou"].counts.f
    0.0
    """
    if method != "mser":
        if settings:
            raise InputError("Give either settings or a method, which names a preset of its own.")
        settings = method
    more_labels: Sequence[FileSource] = [labels] if labels else []
    data = source if isinstance(source, LabeledSet) else import_set(source, None, more_labels, task)
    if predictions is None:
        predictor = predictor_for(data, settings, task, model, matcher)
    elif settings or model or matcher:
        raise InputError("Predictions are scored as they are, so they take no settings, model or matcher.")
    elif callable(predictions):
        data, made = predict_with(predictions, data, progress)
        predictor, progress = predictor_of(data, made, task), None
    else:
        predictor = predictor_of(data, read_predictions(predictions, data), task)
    with runner_for(data, predictor, jobs, scheduler, progress) as runner:
        return run(data, predictor, runner, protocol)


def predictor_for(
    data: LabeledSet,
    settings: LocalizationSettings | str | None = None,
    task: str | None = None,
    model: ModelSource | None = None,
    matcher: str | None = None,
) -> Predictor:
    """What is not given follows from the labels. Raises `InputError` for what does not suit them."""
    from scenetext_core.localization.settings import DEFAULT_PRESET, preset_named

    task = _task_for(data, task)
    if isinstance(data, CropSet):
        predictor, texts = Predictor(task, cropped=True), list(data.classes)
    else:
        if not isinstance(settings, LocalizationSettings):
            settings = preset_named(settings or DEFAULT_PRESET)
        predictor, texts = Predictor(task, settings), data.texts
    if task == "detect":
        if model or matcher:
            raise InputError("A model or matcher is for the tasks recognize and read, not for detect.")
        return predictor
    if task == "read":
        return predictor.with_model(model or READING_MODEL, matcher)
    is_thai = 2 * sum(text[0] in THAI for text in texts) > len(texts)
    return predictor.with_model(model or ("thai" if is_thai else predictor.model), matcher)


def predictor_of(data: LabeledSet, predictions: Predictions, task: str | None = None) -> Predictor:
    """Predictions for photos are scored as readings too, if they and the labels have texts."""
    if isinstance(data, PhotoSet):
        if task == "read" and not predictions.has_text:
            raise InputError(f"{predictions.name} has no texts, so it cannot be scored as a reading.")
        task = task or ("read" if predictions.has_text and data.has_text else "detect")
    cropped = isinstance(data, CropSet)
    return Predictor(_task_for(data, task), cropped=cropped, source=predictions.name, predictions=predictions)


def _task_for(data: LabeledSet, wanted: str | None) -> str:
    if isinstance(data, CropSet):
        tasks = ["read", "recognize"] if data.are_words else ["recognize", "read"]
    else:
        tasks = ["detect", "read"]
    if (task := wanted or tasks[0]) not in tasks:
        raise InputError(f"The labels of {data.name} allow the task {' or '.join(tasks)}, not {task}.")
    if task == "read" and isinstance(data, PhotoSet) and not data.has_text:
        raise InputError(f"The labels of {data.name} have no text in UTF-8 to compare a reading with.")
    return task


def allowed_protocols(data: LabeledSet, predictor: Predictor) -> list[str]:
    if isinstance(data, CropSet):
        return [*CROP_PROTOCOLS]
    return list(dict.fromkeys(name for photo in data.photos for name in protocols_for(photo, predictor)))


def suited_protocol(data: LabeledSet, predictor: Predictor, wanted: str | None = None) -> str:
    """`wanted`, if the labels allow it; by default, the one that suits words, lines, masks or crops."""
    allowed = allowed_protocols(data, predictor)
    if isinstance(data, CropSet):
        suited = "caseless" if predictor.task == "read" else "exact"
    else:
        if not data.photos:
            cause = data.problems[0].message if data.problems else "It holds no pictures."
            raise InputError(f"{data.name} has no labeled photo to score. {cause}")
        if not allowed:
            raise InputError(f"{data.name} has only stroke masks, and {predictor.title} finds no strokes.")
        by_word, by_line = ("word_read", "line_read") if predictor.task == "read" else ("deteval", "iou")
        by_word = "text" if _gives_lines_for_words(data, predictor) else by_word
        suited = (by_line if data.are_lines else by_word) if "cover" in allowed else allowed[0]
    if wanted and wanted not in allowed:
        raise InputError(f"The labels of {data.name} allow {', '.join(allowed)}, but not {wanted}.")
    return wanted or suited


@contextmanager
def runner_for(
    data: LabeledSet,
    predictor: Predictor,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Counting | None = None,
) -> Iterator[Runner]:
    # A model that is not in a file would have to be sent to the workers with every picture.
    jobs = jobs or (1 if predictor.own_model else None)
    if isinstance(data, PhotoSet):
        amount = len(data.photos)
    else:
        amount = len(data.crops) // (1 if jobs else _CROPS_AS_SLOW_AS_A_PHOTO)
    with cluster_workers(scheduler) if scheduler else local_workers(jobs, amount) as workers:
        yield Runner(workers, progress) if progress else Runner(workers)


def run(data: LabeledSet, predictor: Predictor, runner: Runner, protocol: str | None = None) -> Run:
    if predictor.source and not predictor.predictions:
        raise InputError(f"To score {predictor.source} again, bring those predictions.")
    protocol, problems = suited_protocol(data, predictor, protocol), list(data.problems)
    if predictions := predictor.predictions:
        runner = replace(runner, workers=Workers())  # sending a photo away takes longer than scoring it
        problems += predictions.problems
    if isinstance(data, CropSet):
        scored = tuple(runner.each(partial(score_crop, predictor, protocol), data.crops, problems))
        done = Run(data.name, predictor, protocol, scored, {data.format: len(data.crops)}, tuple(problems))
    else:
        scored = tuple(runner.each(partial(score_photo, predictor, protocol), data.photos, problems))
        done = Run(data.name, predictor, protocol, scored, data.formats, tuple(problems), data.notes)
        if warning := own_output_warning([photo.began_as for photo in data.photos], predictor):
            done = replace(done, warnings=(warning,))
    if not done.scored(protocol):
        raise InputError(f"No photo could be scored under {protocol}. {problems[-1].message}")
    if not predictions:
        return done
    notes = *done.notes, f"The predictions were read as {', '.join(predictions.formats)}."
    notes += (_LINES_FOR_WORDS,) * _gives_lines_for_words(data, predictor)
    return replace(done, notes=notes, warnings=predictions.notes, unpredicted=predictions.missing)


def _gives_lines_for_words(data: LabeledSet, predictor: Predictor) -> bool:
    if (
        not (predictor.predictions and predictor.task == "read" and isinstance(data, PhotoSet))
        or data.are_lines
    ):
        return False
    lines = (line for lines in predictor.predictions.lines.values() for line in lines)
    return any(not line.words and " " in (line.text or "").strip() for line in lines)
