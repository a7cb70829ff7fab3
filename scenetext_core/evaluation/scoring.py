"""Running a recipe on one labeled picture. This is the function that workers and Dask are given."""

from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scenetext_core.datasets.crops import Crop
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.methods import detection_record
from scenetext_core.evaluation.pixels import PixelTruth
from scenetext_core.evaluation.protocols import folded
from scenetext_core.evaluation.records import Cause, LabelRecord, Record
from scenetext_core.evaluation.runs import Item, Recipe
from scenetext_core.images import Picture
from scenetext_core.localization.pipeline import localize
from scenetext_core.localization.result import Localization
from scenetext_core.localization.why.diagnosis import diagnose

if TYPE_CHECKING:
    from scenetext_core.recognition.model import Model


def protocols_for(photo: LabeledPhoto, recipe: Recipe) -> list[str]:
    """Those that the photo's labels allow. Only our own method gives strokes to compare with a mask's."""
    protocols = [] if photo.labels is None else ["deteval", "iou", "word_iou", "cover"]
    if photo.characters is not None:
        protocols.append("paper_line")
    if photo.mask and (photo.mask_is_filled or recipe.method == "mser"):
        protocols.append("pixel")
    if photo.labels is not None and recipe.task == "read":
        protocols += ["word_read", "line_read"]
    return protocols


def score_photo(recipe: Recipe, photo: LabeledPhoto) -> Item:
    picture = photo.picture()
    found = localize(picture, recipe.settings) if recipe.method == "mser" else None
    if recipe.task == "read":
        printed = _read(recipe, picture, found)
    else:
        printed = found.to_json() if found else detection_record(recipe.method, recipe.settings, picture)
    record = Record.model_validate({**printed, "digest": picture.digest})
    record.add_labels(photo)
    counts = {}
    for protocol in protocols_for(photo, recipe):
        if protocol == "pixel":
            truth = PixelTruth.of(photo, picture)
            if found and not photo.mask_is_filled:
                counts[protocol] = truth.against_strokes(found.stroke_mask())
            else:
                counts[protocol] = truth.against_outlines(record.text_lines)
            continue
        result = record.match(protocol)
        counts[protocol] = result.counts
        if protocol == "paper_line":
            lost = compress(result.targets, result.target_credit == 0)
            record.missed_lines = [LabelRecord(polygon=box.tolist(), missed=[protocol]) for box in lost]
        else:
            for label, credit in zip(record.labels, result.target_credit, strict=True):
                label.missed += [protocol] * bool(credit == 0)
    for label in record.labels + record.missed_lines:
        if found and label.missed:
            loss = diagnose(found, label.points)
            label.cause = Cause(stage=loss.stage, reason=loss.reason)
    return Item.of(photo.name, counts, record)


def score_crop(recipe: Recipe, crop: Crop) -> Item:
    picture = crop.picture()
    if recipe.task == "read":
        printed = _read(recipe, picture, None)
    else:
        from scenetext_core.recognition.pipeline import recognize

        printed = recognize(picture, model_of(recipe), recipe.matcher).to_json()
    record = Record(
        digest=picture.digest,
        width=picture.width,
        height=picture.height,
        label=crop.label,
        text=printed["text"],
        confidence=printed.get("confidence"),
    )
    right = {"exact": record.text == crop.label, "caseless": folded(record.text) == folded(crop.label)}
    return Item.of(crop.file.name, {name: Counts(+ok, 1, +ok, 1) for name, ok in right.items()}, record)


def model_of(recipe: Recipe) -> "Model":
    path = Path(recipe.model)
    return recipe.own_model or _loaded(recipe.model, path.is_file() and path.stat().st_mtime_ns)


@lru_cache(1)
def _loaded(name: str, changed_at: int) -> "Model":
    """Workers are sent a model's name with every picture."""
    from scenetext_core.recognition.model_files import load_model

    return load_model(name)


def _read(recipe: Recipe, picture: Picture, found: Localization | None) -> dict[str, Any]:
    from scenetext_core.reading.pipeline import read

    return read(picture, model_of(recipe), recipe.cropped, found.lines if found else None).to_json()
