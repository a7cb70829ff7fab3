"""Accuracy and CPU time on rendered print and on pictures of awkward sizes, with nothing cached.

python benchmarks/finding_print.py [--peer RAPIDOCR_PYTHON [--tiny ONNX]] [--every N]

The finder trained on other pictures from this renderer. The fonts are held out of its training, except those
of half the receipts, as no held-out font has a fixed pitch.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import deep_detector
import numpy as np
from finding import timed
from threadpoolctl import threadpool_limits

from scenetext_core import PRESETS
from scenetext_core.datasets.labels import Label
from scenetext_core.datasets.rendering.canvas import Scene
from scenetext_core.datasets.rendering.documents import article, receipt, table
from scenetext_core.datasets.rendering.scenes import random_scene, text_free
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import match

SCALES = (0.7, 1, 1.5, 2.2)


def till(printer, seed):
    return receipt(seed, seed // 4 % 2 == 0, scale=SCALES[seed % 4], printer=printer)


def wall_with_signs(width, height, seed):
    """Four scenes of 800 x 600 pixels, far apart on a large wall."""
    rng = np.random.default_rng(seed)
    pixels, lines = cv2.resize(text_free(seed, "brick", (width // 4, height // 4)), (width, height)), []
    for place in range(4):
        scene = random_scene(4 * seed + place, ["latin"], True, layouts=["level", "stacked"])
        x, y = corner = np.array([place * width // 4 + 100, rng.integers(height - 600)])
        pixels[y : y + 600, x : x + 800] = scene.pixels
        lines += (
            replace(line, polygon=line.polygon + corner, words=tuple(word + corner for word in line.words))
            for line in scene.lines
        )
    return Scene(pixels, tuple(lines), None)


KINDS = {  # how many, and the picture for a seed
    "Thermal receipts": (16, partial(till, "thermal")),
    "Dot-matrix receipts": (16, partial(till, "dot matrix")),
    "Tables": (8, lambda seed: table(seed, True, scale=SCALES[seed % 4])),
    "Pages of print": (4, lambda seed: article(seed, True, scale=SCALES[seed % 4])),
    "Strips of 300 rows": (2, lambda seed: article(seed, True, rows=300, width=720)),
    "Panoramas of 18 MP": (4, partial(wall_with_signs, 12000, 1500)),
    "Walls of 48 MP": (4, partial(wall_with_signs, 8000, 6000)),
    "Bare walls of 12 MP": (2, lambda seed: Scene(text_free(seed, "plaster", (4000, 3000)), (), None)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    deep_detector.add_options(parser)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    os.environ["SCENETEXT_CACHE"] = "off"
    cv2.setNumThreads(1)
    threadpool_limits(1)
    methods = {
        "tuned": partial(timed, "tuned"),
        "one look at 1,024 px": partial(timed, PRESETS["tuned"].changed({"working_side": 1024})),
    } | deep_detector.peers(options)

    print("| DetEval F on words, IoU F on lines, and median CPU |", *(f"{name} |" for name in methods))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "picture.jpg"
        for kind, (count, render) in KINDS.items():
            counts, seconds = defaultdict(Counts), defaultdict(list)
            for scene in map(render, range(0, count, options.every)):
                cv2.imwrite(str(path), scene.pixels[..., ::-1])
                words = Truth(tuple(Label(word) for line in scene.lines for word in line.words))
                whole = Truth(tuple(Label(line.polygon) for line in scene.lines))
                for name, run in methods.items():
                    lines, spent = run(path)
                    seconds[name].append(spent)
                    counts[name, "words"] += match("deteval", words, lines).counts
                    counts[name, "lines"] += match("iou", whole, lines).counts
            rows = ((counts[it, "words"].f, counts[it, "lines"].f, median(seconds[it])) for it in methods)
            cells = (f"{words:.1f}, {lines:.1f}, {1000 * spent:.0f} ms |" for words, lines, spent in rows)
            print(f"| {kind} |", *cells, flush=True)


if __name__ == "__main__":
    main()
