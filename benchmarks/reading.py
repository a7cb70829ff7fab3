"""Reading's accuracy: on words, on photos, on rendered receipts, and on the scripts that must be left unread.

python benchmarks/reading.py DATA [--models NAME|FILE ...] [--peer RAPIDOCR_PYTHON [--tiny FOLDER]]
"""

import argparse
import csv
import os
import re
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np
import peer_readers
from threadpoolctl import threadpool_limits

from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.datasets.rendering.documents import receipt
from scenetext_core.datasets.rendering.scenes import single_line
from scenetext_core.evaluation.overlap import to_shapes
from scenetext_core.evaluation.pipeline import evaluate
from scenetext_core.evaluation.texts import folded, words_in
from scenetext_core.images import load_picture
from scenetext_core.localization.pipeline import localize
from scenetext_core.reading.pipeline import read
from scenetext_training.reader.texts import NEAR_LATIN, text_of

WORD_SETS = ("words", "words-totaltext", "words-icdar2015", "words-vintext", "thai-signs")
PHOTO_SETS = ("icdar2013", "totaltext", "icdar2015")
SCRIPTS = ("chinese", "bengali", "devanagari", "cyrillic", "greek", "latin", "thai")
PARTS = ("words", "photos", "receipts", "scripts")


def timed(model, path, is_cropped):
    """As the peers answer, from the file on: the text and the CPU seconds. Then the confidence."""
    start = time.process_time()
    reading = read(path, model, is_cropped)
    seconds = time.process_time() - start
    return reading.text, seconds, np.prod([word.confidence for line in reading.lines for word in line.words])


def calibration_error(confidences, is_right):
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(np.array(confidences) * 10, 9).astype(int)
    return np.abs(np.bincount(bins, np.subtract(confidences, is_right))).sum() / len(bins)


def words(folder, readers):
    """The readers take turns, twenty words at a time, so that they meet the same load."""
    with (folder / "val/labels.csv").open(encoding="utf-8") as file:
        paths, labels = zip(
            *((folder / "val" / it["path"], it["label"]) for it in csv.DictReader(file)), strict=True
        )
    answers = defaultdict(list)
    for run in readers.values():
        run(paths[0], True)
    for first in range(0, len(paths), 20):
        for name, run in readers.items():
            answers[name] += [run(path, True) for path in paths[first : first + 20]]
    if shutil.which("tesseract") and folder.name in WORD_SETS[:3]:
        texts, seconds = peer_readers.tesseract([load_picture(it).pixels() for it in paths], "eng", 8)
        answers["Tesseract"] = [(text, seconds / len(texts)) for text in texts]
    for name, rows in answers.items():
        texts, seconds, *confidences = zip(*rows, strict=True)
        is_right = [folded(text) == folded(label) for text, label in zip(texts, labels, strict=True)]
        report = f"{100 * np.mean(is_right):.1f}% right, {1000 * np.mean(seconds):.1f} ms"
        if confidences:
            report += f", {100 * texts.count('') / len(texts):.1f}% unread"
            report += f", calibration error {calibration_error(*confidences, is_right):.3f}"
        print(f"{folder.name}, {name}: {report}", flush=True)


def photos(folder, models):
    for model in models:
        run = evaluate(folder / "val", task="read", model=model, jobs=1)
        scores = (f"{name} F {run.scores[name].counts.f:.1f}" for name in ("text", "deteval", "word_iou"))
        print(f"{folder.name}, {model}:", ", ".join(scores), flush=True)


def receipts(readers, count=12):
    """Each is scored as `text` scores a photo."""
    totals = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(count):
            scene = receipt(seed, seed % 2 == 0, scale=(0.8, 1.2, 1.8)[seed % 3])
            cv2.imwrite(path := f"{folder}/{seed}.jpg", scene.pixels[..., ::-1])
            wanted = Counter(words_in(" ".join(line.text for line in scene.lines)))
            for name, run in readers.items():
                given = Counter(words_in(run(path, False)[0]))
                totals[name].update(right=(wanted & given).total(), both=wanted.total() + given.total())
    for name, total in totals.items():
        print(
            f"{count} rendered receipts, {name}: text F {200 * total['right'] / total['both']:.1f}",
            flush=True,
        )


def rendered_scripts(models, count=100):
    """In fonts that nothing was trained on."""
    for script in SCRIPTS:
        if script in NEAR_LATIN:
            texts = filter(None, (text_of(script, Random(seed), ()) for seed in range(count)))
            crops = [single_line(seed, "latin", True, text).pixels for seed, text in enumerate(texts)]
        else:
            crops = [single_line(seed, script, True).pixels for seed in range(count)]
        for model in models:
            unread = np.mean([not read(crop, model, cropped=True).text for crop in crops])
            print(
                f"{len(crops)} rendered lines of {script}, {model}: {100 * unread:.0f}% left unread",
                flush=True,
            )


def unread_lines(folder, kind, is_of_kind, models):
    """Among the found lines that lie mostly on labels of one kind."""
    unread = defaultdict(list)
    for photo in read_photo_set(folder).photos:
        picture = photo.picture()
        labels = to_shapes(
            [it.polygon for it in photo.labels if it.text and not it.ignored and is_of_kind(it.text)]
        )
        found = localize(picture).lines
        for line, shape in zip(found, to_shapes([line.polygon for line in found]), strict=True):
            if sum(shape.intersection(label).area for label in labels) > 0.5 * shape.area:
                for model in models:
                    unread[model].append(not read(picture, model, lines=[line]).text)
    for model, results in unread.items():
        print(f"{len(results)} found lines in {kind}, {model}: {100 * np.mean(results):.1f}% left unread")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=["any"], help="as `scenetext read --model` takes them")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    peer_readers.add_options(parser)
    options = parser.parse_args()
    readers = {model: partial(timed, model) for model in options.models}
    readers |= {
        name: peer_readers.started(it) for name, it in peer_readers.rapidocr_commands(options).items()
    }
    scenes = options.data / "scenes"
    for name in WORD_SETS if "words" in options.only else ():
        words(options.data / "crops" / name, readers)
    for name in PHOTO_SETS if "photos" in options.only else ():
        photos(scenes / name, options.models)
    if "receipts" in options.only:
        receipts(readers)
    if "scripts" in options.only:
        unread_lines(scenes / "korean/val", "Hangul", re.compile("[가-힣]+").fullmatch, options.models)
        unread_lines(scenes / "icdar2013/val", "English", str.isascii, options.models)
        rendered_scripts(options.models)


if __name__ == "__main__":
    os.environ["SCENETEXT_CACHE"] = "off"
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
