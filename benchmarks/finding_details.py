"""The neural finder beyond its headline: causes of misses, calibration, false lines, other scripts.

python benchmarks/finding_details.py DATA
"""

import os
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from recognition import calibration_error
from threadpoolctl import threadpool_limits

from scenetext_core import PRESETS, localize
from scenetext_core.datasets.labels import Label
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.datasets.rendering.scenes import dense_page, random_scene, text_free
from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import match
from scenetext_core.geometry import box_around
from scenetext_core.localization.neural.voting import first_guess, link_regions
from scenetext_core.localization.pipeline import decide
from scenetext_core.localization.regions.outlines import Outline
from scenetext_training.finder.sets import SETS, headline_protocol

TUNED = PRESETS["tuned"]
MOVES = {"link_score": 0.8, "strong_line_score": 0.3}


def untraced_lines(result, least_score):
    """Rectangles round the groups that the region network alone gives."""
    regions, scores = result.regions, result.measurement.scores
    settings, measurement = TUNED.changed({"region_score": least_score}), result.measurement
    groups = link_regions(regions, scores, measurement.area, settings, measurement.steps).groups
    size, lines = (result.picture.width, result.picture.height), []
    for members in map(
        groups.members, np.flatnonzero((groups.mean(scores.region) > 0.7) & (groups.sizes > 1))
    ):
        angle = np.angle(first_guess(regions, scores, members).tangent)
        outline = Outline(
            box_around(regions.corners[members].reshape(-1, 2), angle), np.array([[0, 1, 0, 1]])
        )
        lines.append(outline.to_line(0.15, result.scale, size, 1))
    return lines


VARIANTS = {
    "all of it": lambda result: result.lines,
    "no line network": lambda result: untraced_lines(result, 0.4),
    "Table I's tests on top": lambda result: (
        decide(result.measurement, TUNED.changed(TUNED.as_printed("Cascade"))).lines
    ),
    "no margin": lambda result: decide(result.measurement, TUNED.changed({"margin": 0})).lines,
    "no color planes": lambda result: localize(result.picture, TUNED.changed({"color_planes": "off"})).lines,
}


def text_free_part(photo):
    """The largest band of a photo beside all its labels, if that is a fifth of it or more."""
    pixels = photo.picture().pixels(4096)
    points = np.concatenate([label.polygon for label in photo.labels] or [np.zeros((1, 2))])
    (left, top), (right, bottom) = (
        (points.min(axis=0) - 8).clip(0).astype(int),
        (points.max(axis=0) + 8).astype(int),
    )
    band = max(pixels[:top], pixels[bottom:], pixels[:, :left], pixels[:, right:], key=np.size)
    return [band] * (band.size >= pixels.size / 5)


def on_photos(data):
    counts, causes, false_lines, moves, judged = defaultdict(Counts), Counter(), [], defaultdict(list), []
    for name in SETS:
        for photo in read_photo_set(data / "scenes" / name / "val").photos:
            result, truth, protocol = (
                localize(photo.picture(), TUNED),
                Truth(photo.labels),
                headline_protocol(name),
            )
            for setting, value in MOVES.items():
                decide(result.measurement, TUNED)
                start = time.process_time()
                assert decide(result.measurement, TUNED.changed({setting: value})).lines is not None
                moves[setting].append(time.process_time() - start)
            for variant, lines_of in VARIANTS.items():
                counts[variant, name] += match(protocol, truth, lines_of(result)).counts
            for label, credit in zip(
                photo.labels, match(protocol, truth, result.lines).target_credit, strict=True
            ):
                causes[
                    "missed at: " + result.diagnose(label.polygon).stage if credit == 0 else "found"
                ] += not label.ignored
            on_text = match("cover", truth, result.lines).outline_credit
            judged += [
                (line.confidence, right)
                for line, right in zip(result.lines, on_text, strict=True)
                if right >= 0
            ]
            false_lines += [len(localize(part, TUNED).lines) for part in text_free_part(photo)]
    for variant in VARIANTS:
        scores = [counts[variant, name].f for name in SETS]
        print(f"F with {variant}:", *np.round(scores, 1), f"mean {np.mean(scores):.1f}")
    print("Labels:", causes.most_common())
    print(f"Calibration error over {len(judged)} lines: {calibration_error(*np.array(judged).T):.3f}")
    print(f"False lines on {len(false_lines)} unlabeled parts of photos: {np.mean(false_lines):.3f} each")
    print(
        "Deciding again, median ms:",
        {setting: round(1000 * float(np.median(spent)), 1) for setting, spent in moves.items()},
    )


def on_rendered_scenes():
    for kind in ("noise", "brick", "foliage"):
        found = [len(localize(text_free(seed, kind), TUNED).lines) for seed in range(40)]
        print(f"False lines on rendered {kind}: {np.mean(found):.3f} each")
    scenes = {
        "Thai": lambda seed: random_scene(seed, ["thai"], True),
        "Arabic": lambda seed: random_scene(seed, ["arabic"], True),
        "vertical Japanese": lambda seed: random_scene(seed, ["japanese"], True, layouts=["column"]),
        "pages of print": lambda seed: dense_page(seed, "latin", True),
    }
    for title, render in scenes.items():
        counts = Counts()
        for scene in map(render, range(4 if "pages" in title else 60)):
            truth = Truth(tuple(Label(line.polygon) for line in scene.lines))
            counts += match("cover", truth, localize(scene.pixels, TUNED).lines).counts
        print(f"Rendered {title} in held-out fonts: cover R {counts.recall:.1f}, F {counts.f:.1f}")


if __name__ == "__main__":
    os.environ["SCENETEXT_CACHE"] = "off"
    cv2.setNumThreads(1)
    threadpool_limits(1)
    on_rendered_scenes()
    on_photos(Path(sys.argv[1]))
