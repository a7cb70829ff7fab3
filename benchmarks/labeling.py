"""How much correcting a real photo needs, and how well labeled words are cut into characters.

python benchmarks/labeling.py DATA [--split train] [--every N]
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import shapely

from scenetext_core import read, recognize, train
from scenetext_core.datasets.crops import read_crop_set
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.elements import Line
from scenetext_core.evaluation.overlap import Truth, to_shapes
from scenetext_core.evaluation.protocols import match
from scenetext_core.evaluation.texts import folded
from scenetext_core.reading.cut_and_match.alignment import characters_in
from scenetext_core.workspace.labeled import character_set
from scenetext_core.workspace.labels import PhotoLabels
from scenetext_core.workspace.workspace import Workspace

CLASS_SIZE = 40  # photos


def corrections(photo):
    """What turns the draft into the published labels: a box is drawn for each missed word, not each line."""
    picture = photo.picture()
    lines, labels = read(picture).lines, photo.labels
    matched, tally = match("cover", Truth(labels), lines), Counter(boxes=len(lines), checks=1)
    shapes = to_shapes([label.polygon for label in labels])
    for line, shape, credit in zip(
        lines, to_shapes([it.polygon for it in lines]), matched.outline_credit, strict=True
    ):
        if credit != 1:
            tally["deleted or ignored"] += 1
            continue
        inside = shapely.area(shapely.intersection(shapes, shape)) > shapely.area(shapes) / 2
        texts = [label.text for label, is_in in zip(labels, inside, strict=True) if is_in]
        tally["texts fixed"] += sorted(folded("".join(texts))) != sorted(folded(line.text))
    for label, credit in zip(labels, matched.target_credit, strict=True):
        if credit == 0:
            tally["drawn"] += 1
            is_even = len(label.polygon) % 2 == 0
            text = read(picture, lines=[Line(label.polygon)]).text if is_even else ""
            tally["texts fixed"] += folded(text) != folded(label.text)
    return tally


def cutting(photo):
    """A cut is right if it shares half its joint area with a published box of the same character."""
    picture, tally = photo.picture(), Counter()
    pixels = picture.pixels(max(picture.width, picture.height))
    boxes = to_shapes([it.polygon for it in photo.characters])
    for word in photo.labels:
        tally["characters"] += sum(map(str.isalnum, word.text))
        for cut in (it for it in characters_in(pixels, word) if it.text.isalnum()):
            (shape,) = to_shapes([cut.polygon])
            overlaps = shapely.area(shapely.intersection(boxes, shape)) / shapely.area(
                shapely.union(boxes, shape)
            )
            nearest = photo.characters[overlaps.argmax()]
            tally["cut"] += 1
            tally["right"] += overlaps.max() > 0.5 and nearest.text.lower() == cut.text.lower()
    return tally


def alphabet_accuracy(photos, test):
    """Of an alphabet trained on the words of `photos`, on those crops of `test` whose class it has."""
    workspace = Workspace()
    for photo in photos:
        (added,) = workspace.photos.add(photo.name, photo.file.read())
        workspace.labels.put(added.id, PhotoLabels.imported(photo.labels))
    model = train(crops := character_set(workspace)).model
    known = [crop for crop in test.crops if crop.label in model.labels]
    right = [recognize(crop.picture(), model).text.lower() == crop.label.lower() for crop in known]
    learned = f"{len(crops.crops):,} crops of {len(model.labels)} classes"
    return f"{learned}, which get {np.mean(right):.1%} of {len(right):,} other capitals right"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="val")
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    scenes = options.data / "scenes"
    for name in ("icdar2013", "totaltext"):
        photos = read_photo_set(scenes / name / options.split).photos[:: options.every]
        total = sum(map(corrections, photos), Counter())
        print(
            f"{name}, a photo of {len(photos)}:",
            {kind: round(n / len(photos), 1) for kind, n in total.items()},
        )
    more = [scenes / "icdar2013/characters"]
    photos = read_photo_set(scenes / "icdar2013" / options.split, more_labels=more).photos[:: options.every]
    total = sum((cutting(photo) for photo in photos if photo.characters), Counter())
    cut, right = total["cut"] / total["characters"], total["right"] / total["cut"]
    print(
        f"Of {total['characters']:,} letters and digits, {cut:.1%} are cut out, {right:.1%} of them rightly"
    )
    photos = read_photo_set(scenes / "totaltext/train").photos[:CLASS_SIZE]
    print(
        f"{CLASS_SIZE} photos give",
        alphabet_accuracy(photos, read_crop_set(options.data / "crops/latin-upper/val")),
    )


if __name__ == "__main__":
    main()
