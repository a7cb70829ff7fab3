"""Accuracy, calibration and CPU time on single characters, beside Tesseract and rapidocr on the same crops.

python benchmarks/recognition.py DATA [--peers RAPIDOCR_PYTHON | --training]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from random import Random

import cv2
import numpy as np
import peer_readers
from threadpoolctl import threadpool_limits

from scenetext_core.datasets.crops import read_crop_set
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.recognition.model_files import load_model
from scenetext_core.recognition.pipeline import recognize_all
from scenetext_core.recognition.training import train

# (model, the sets that it is tested on)
TRIALS = [
    ("latin-upper", ["latin-upper"]),
    ("latin-lower", ["latin-lower"]),
    ("digits", ["latin-digits"]),
    ("latin", ["latin-upper", "latin-lower", "latin-digits"]),
    ("thai", ["thai-plates"]),
    ("thai", ["thai-printed"]),
]


def calibration_error(confidences, is_right):
    """Expected calibration error over ten equal bins."""
    bins = np.minimum(np.array(confidences) * 10, 9).astype(int)
    return np.abs(np.bincount(bins, np.array(confidences) - is_right)).sum() / len(bins)


def clutter_crops(data):
    """Character-sized pieces of the validation photos that touch no label."""
    random, crops = Random(0), []
    for name in ("icdar2013", "td500"):
        for photo in read_photo_set(data / "scenes" / name / "val").photos:
            pixels = photo.picture().pixels(4096)
            taken = np.zeros(pixels.shape[:2], np.uint8)
            for label in photo.labels:
                cv2.fillPoly(taken, [label.polygon.astype(np.int32)], 1)
            for _ in range(8):
                height = min(random.randint(20, 96), *taken.shape)
                width = round(height * random.uniform(0.5, 1))
                y, x = random.randint(0, len(taken) - height), random.randint(0, taken.shape[1] - width)
                if not taken[y : y + height, x : x + width].any():
                    crops.append(pixels[y : y + height, x : x + width].copy())
    return crops


def cell(texts, labels, seconds, fold=str):
    right = np.mean([fold(text) == fold(label) for text, label in zip(texts, labels, strict=True)])
    return f"{100 * right:.1f} ({1000 * seconds / len(labels):.1f} ms)"


def training(data, crops_a_class=15):
    """CPU time to train an alphabet of real crops, and its accuracy on the same classes' `val`."""
    known, unknown = defaultdict(list), defaultdict(list)
    for name in ("latin-upper", "thai-printed", "latin-lower", "latin-digits"):
        for split, crops in (("train", known), ("val", unknown)):
            for crop in read_crop_set(data / "crops" / name / split).crops:
                crops[crop.label].append(crop.file)
    for count in (10, 20, 100):
        labels = list(known)[:count]
        files = {
            f"{index}/{number}{file.path.suffix}": file.read()
            for index, label in enumerate(labels)
            for number, file in enumerate(known[label][:crops_a_class])
        }
        start = time.process_time()
        model = train(files).model
        seconds = time.process_time() - start
        tests = [(file.read(), str(index)) for index, label in enumerate(labels) for file in unknown[label]]
        found = recognize_all([crop for crop, _ in tests], model)
        right = np.mean([it.text == truth for it, (_, truth) in zip(found, tests, strict=True)])
        print(f"{len(labels)} classes: trained in {seconds:.1f} s, {100 * right:.1f}% of {len(tests)} right")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has rapidocr; also runs Tesseract")
    parser.add_argument("--training", action="store_true", help="measure training an alphabet instead")
    options = parser.parse_args()
    if options.training:
        return training(options.data)
    clutter = clutter_crops(options.data)
    print(f"{len(clutter)} crops of clutter. Accuracy in percent (CPU time a crop).\n")
    print(
        "| Model | Sets | Neural | Calibration error | Right answers that stand | Clutter not sure "
        "| Tesseract | rapidocr, ignoring case |"
    )
    for name, sets in TRIALS:
        model = load_model(name)
        pairs = [
            pair for it in sets for pair in read_crop_set(options.data / "crops" / it / "val").pictures([])
        ]
        pictures, labels = zip(*pairs, strict=True)
        doubted = np.mean([not result.is_sure for result in recognize_all(clutter, model)])
        start = time.process_time()
        results = recognize_all(pictures, model)
        row = [name, " + ".join(sets), cell([it.text for it in results], labels, time.process_time() - start)]
        is_right = np.array([it.text == label for it, label in zip(results, labels, strict=True)])
        row.append(f"{calibration_error([it.confidence for it in results], is_right):.3f}")
        row += [
            f"{100 * np.array([it.is_sure for it in results])[is_right].mean():.1f}",
            f"{100 * doubted:.1f}",
        ]
        if options.peers and len(sets) == 1:
            crops, is_thai = [picture.pixels() for picture in pictures], name == "thai"
            texts, seconds = peer_readers.tesseract(
                crops, "tha" if is_thai else "eng", 10, "".join(model.labels)
            )
            row.append(cell([text[:1] for text in texts], labels, seconds))
            if not is_thai:  # its default model has no Thai
                texts, seconds = peer_readers.rapidocr(crops, peer_readers.rapidocr_command(options.peers))
                row.append(cell([text.strip()[:1] for text in texts], labels, seconds, str.casefold))
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
