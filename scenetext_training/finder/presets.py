"""Chooses the values of the `paper`, `refitted` and `tuned` presets, starting from the shipped ones."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import harmonic_mean
from typing import Any, cast

from scenetext_core.evaluation.search import Value, search
from scenetext_core.files import write_whole
from scenetext_core.localization.cascade import method as cascade
from scenetext_core.localization.cascade.settings import TABLE, CascadeSettings
from scenetext_core.localization.cascade.texture import TextureJudge
from scenetext_core.localization.neural import method as neural
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_core.localization.settings import PRESETS, settings_to_json
from scenetext_training.finder.pictures import Example
from scenetext_training.finder.scoring import HEADLINE, WORDS, Halves, Scorer, scores_of
from scenetext_training.job import Job

PAPER, REFITTED = (cast(CascadeSettings, PRESETS[name]) for name in ("paper", "refitted"))
ROUNDS = 3
# What the MSER paper leaves open. Table I's values stay as printed.
PAPER_CHOICES = {
    "direction_tolerance": (13, 16, 20, 30),
    "min_area": (20, 40, 60, 90),
    "max_aspect": (6, 8, 12),  # less would drop I, l and 1
    "min_contrast": (4, 6, 9),
    "region_cap": (300, 600, 1200),
    "margin": (0.1, 0.15, 0.2),
    "mser_delta": (4, 8, 12),
    "mser_variation": (0.3, 0.6, 1),
}
# Table I's limits try the slider stops near their values. The way regions are found stays as in `paper`.
REFITTED_CHOICES: dict[str, Sequence[Value]] = {
    **{name: () for name, about in CascadeSettings.described().items() if about.source == TABLE},
    "residual_degree": (2,),
    "min_area": (15, 20, 30, 40),
    "max_aspect": (6, 8, 12),
    "min_contrast": (4, 5, 6, 8),
    "piece_ratio": (1, 2, 2.5, 3, 4),
    "halo_ratio": (1, 1.7, 2, 2.5),
    "direction_tolerance": (16, 18, 20, 23, 26),
    "join_gap": (1, 1.5, 2, 3),
    "word_gap": (0.05, 0.1, 0.15, 0.2),
    "word_spacing": (1, 1.25, 1.5, 1.75, 2),
    "margin": (0.08, 0.1, 0.12),
}
TUNED_CHOICES = {
    "strong_line_score": (0.5, 0.55, 0.6, 0.65, 0.7),
    "margin": (0.1, 0.12, 0.14),  # more would suit DetEval, but words would no longer fit their boxes
}
log = logging.getLogger(__name__)


def write_preset(
    job: Job,
    preset: str,
    score: Scorer,
    choices: Mapping[str, Sequence[Value]],
    is_reliable: Callable[[Any, Any], bool] = lambda before, after: True,
) -> None:
    """A setting with no `choices` of its own tries the slider stops near its value."""
    rounds = job.scaled(ROUNDS, least=1)
    found = search(PRESETS[preset], score, choices, rounds=rounds, is_reliable=is_reliable)
    for change in found.changes:
        log.info("%s: %s from %s to %s gains %.1f", preset, *vars(change).values())
    write_whole(job.out / f"{preset}.json", settings_to_json(found.settings))


def paper_scorer(examples: Sequence[Example], judges: Mapping[str, TextureJudge]) -> Scorer:
    measure = partial(cascade.measure, judges=judges)
    return partial(scores_of, examples=examples, protocols=["cover"], measure=measure, average=harmonic_mean)


def write_refitted(job: Job, examples: Sequence[Example], judges: Mapping[str, TextureJudge]) -> None:
    """DetEval alone would gain by never splitting a line into words, so their score counts too."""
    score = partial(scores_of, protocols=[HEADLINE, WORDS], measure=partial(cascade.measure, judges=judges))
    halves = Halves(partial(score, examples=examples[::2]), partial(score, examples=examples[1::2]))

    def is_reliable(before: CascadeSettings, after: CascadeSettings) -> bool:
        return halves.agree(before, after) and has_lenient_weak_limits(after)

    write_preset(job, "refitted", halves, REFITTED_CHOICES, is_reliable)


def has_lenient_weak_limits(settings: CascadeSettings) -> bool:
    pairs = (pair for test in settings.tests for pair in zip(test.strong, test.weak, strict=False))
    return all(settings.passes(weak, settings.limit(strong)) for strong, weak in pairs)


def tuned_scorer(examples: Sequence[Example], networks: FinderNetworks) -> Scorer:
    return partial(scores_of, examples=examples, measure=partial(neural.measure, networks=networks))
