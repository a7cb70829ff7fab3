"""Accuracy and CPU time of every way of finding text, photo by photo in one run, with nothing cached.

python benchmarks/finding.py DATA [--peer RAPIDOCR_PYTHON [--tiny ONNX]] [--every N] [--presets NAME...]
    [--save]

`--save` stores the presets' mean F for the Find text page to show.
"""

import argparse
import json
import os
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import mean, median

import cv2
import deep_detector
from threadpoolctl import threadpool_limits

from scenetext_core import PRESETS, localize
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import match
from scenetext_core.files import write_whole
from scenetext_core.networks import MODELS
from scenetext_training.finder.sets import ALL_SETS, SETS, headline_protocol

SCORES = [
    *((name, headline_protocol(name)) for name in ALL_SETS),
    *((name, "word_iou") for name in ("icdar2013", "totaltext", "icdar2015")),
    ("icdar2013", "cover"),
    ("td500", "cover"),
]
WALLPAPER = "totaltext", "img1060.jpg"  # covered in small words that have no labels


def timed(preset, path):
    start = time.process_time()
    return localize(path, preset).lines, time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    deep_detector.add_options(parser)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--presets", nargs="+", default=list(PRESETS))
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    os.environ["SCENETEXT_CACHE"] = "off"
    cv2.setNumThreads(1)
    threadpool_limits(1)
    methods = {name: partial(timed, name) for name in options.presets}
    methods |= deep_detector.peers(options)

    counts, without_wallpaper, seconds = defaultdict(Counts), defaultdict(Counts), defaultdict(list)
    for name in ALL_SETS:
        folder = options.data / "scenes" / name / "val"
        for photo in read_photo_set(folder).photos[:: options.every]:
            truth = Truth(photo.labels)
            for method, run in methods.items():
                lines, spent = run(folder / photo.name)
                seconds[method].append(spent)
                for protocol in (protocol for where, protocol in SCORES if where == name):
                    counts[method, name, protocol] += (own := match(protocol, truth, lines).counts)
                    if (name, photo.name) != WALLPAPER:
                        without_wallpaper[method, name, protocol] += own

    print(
        "| |",
        *(f"{name} `{protocol}` |" for name, protocol in SCORES),
        "Mean F | Without the wallpaper | Median CPU | Ratio to the last | Ratio of the totals |",
    )
    for method in methods:
        scores = [counts[method, *score].f for score in SCORES]
        fairer = mean(without_wallpaper[method, *score].f for score in SCORES[: len(SETS)])
        spent, last = median(seconds[method]), median(seconds[list(methods)[-1]])
        cells = [
            *(f"{f:.1f}" for f in (*scores, mean(scores[: len(SETS)]), fairer)),
            f"{1000 * spent:.0f} ms",
            f"{spent / last:.2f}",
            f"{sum(seconds[method]) / sum(seconds[list(methods)[-1]]):.2f}",
        ]
        print(f"| {method} |", " | ".join(cells), "|")
    if options.save:
        means = {
            name: mean(counts[name, *score].f for score in SCORES[: len(SETS)]) for name in options.presets
        }
        saved = json.dumps({name: round(f, 1) for name, f in means.items()})
        write_whole(MODELS / "finding-scores.json", f"{saved}\n".encode())


if __name__ == "__main__":
    main()
