"""The strips that the line network learns from: along labels, and along the region network's groups."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_core.localization.neural.scores import score_regions
from scenetext_core.localization.neural.strips import LINE_ROWS, Window
from scenetext_core.localization.neural.voting import first_guess, is_light, link_regions
from scenetext_core.localization.regions.arcs import Arc, fit_arc
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.planes import Planes
from scenetext_training.finder.lines.truth import line_truth
from scenetext_training.finder.pictures import TUNED, Example
from scenetext_training.finder.regions.truth import TEXT, region_truth

WIDTH = 112
GUESSES, LABELED = 30, 30  # most strips from one picture, along the region network's groups and along labels
DOUBTFUL = 0.04  # groups of regions this unlikely are the clutter that is worth learning from


@dataclass(frozen=True, eq=False)
class LineSample:
    """One picture's strips, and the right answer for each of their columns."""

    source: str
    strips: Array
    answers: Array


def line_sample(example: Example, networks: FinderNetworks, rng: np.random.Generator) -> LineSample:
    planes = Planes(example.pixels)
    looks, strips, answers = [Look(planes, example.regions)], [], []
    for arc, light in _paths(example, planes, networks, rng):
        span = WIDTH * arc.height / LINE_ROWS
        slack = min(0.3 * span, 0.1 * (arc.end - arc.start))
        middle = rng.uniform(arc.start + slack, arc.end - slack) + rng.uniform(-0.2, 0.2) * span
        window = Window(arc, middle - span / 2, WIDTH)
        strips.append(window.strip(looks, light))
        answers.append(line_truth(window, example.truth, planes.pixels.shape))
    return LineSample(example.source, np.array(strips, np.uint8), np.array(answers, np.float16))


def _paths(
    example: Example, planes: Planes, networks: FinderNetworks, rng: np.random.Generator
) -> Iterator[tuple[Arc, bool]]:
    settings = TUNED.changed({"region_score": DOUBTFUL})
    regions = example.regions
    scores = score_regions(planes, regions, networks)
    groups = link_regions(regions, scores, planes.gray.size, settings).groups
    evidence = np.minimum(groups.mean(scores.region) * groups.sizes, 0.5) * rng.uniform(0.2, 1, len(groups))
    for group in np.argsort(-evidence)[:GUESSES]:
        members = groups.members(group)
        yield _jittered(first_guess(regions, scores, members), 0.4, rng), is_light(regions, scores, members)

    truth, answers = example.truth, region_truth(regions, example.truth)
    line = truth.line_numbers(surely=True)
    middle = complex(*planes.gray.shape[::-1]) / 2
    for word in rng.permutation(np.repeat(truth.words_near(middle, abs(middle)), 4).astype(int))[:LABELED]:
        edges = [truth.edges[k] for k in np.flatnonzero(line == line[word])]
        top, bottom = (np.concatenate(side) for side in zip(*edges, strict=True))
        centers, own = (top + bottom) / 2, np.mean(truth.edges[word], axis=0)
        direction = np.sign(own[-1] - own[0])
        height = np.abs(top - bottom).mean()
        arc = fit_arc(centers, np.ones(len(centers)), direction**2, height).spanning(own)
        ink = regions.is_light[(answers.word == word) & (answers.kind == TEXT)]
        if len(ink) and height > 5 and arc.end > arc.start:
            yield (
                _jittered(arc, float(rng.choice([0.5, 1, 1.7])), rng),
                bool(ink.mean() > 0.5) != (rng.random() < 0.04),
            )


def _jittered(arc: Arc, strength: float, rng: np.random.Generator) -> Arc:
    shift, tilt, growth, bend = strength * rng.normal(0, [0.11, 0.035, 0.17, 0.008])
    middle = (arc.start + arc.end) / 2
    here, ahead = arc.to_picture(np.array([middle, middle + 0.01]) + 1j * shift * arc.height)
    moved = Arc(
        here,
        np.sign(ahead - here) * np.exp(1j * tilt),
        arc.curvature + bend / arc.height,
        arc.height * np.exp(growth),
    )
    return replace(moved, start=arc.start - middle, end=arc.end - middle)
