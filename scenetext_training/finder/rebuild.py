"""Makes every shipped file of the cascade and of the neural finder."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from random import Random

import numpy as np

from scenetext_core.localization.cascade.texture import judges_in
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_training.finder.checker.samples import WORD_SETS, traced_crops
from scenetext_training.finder.checker.train import train_checker
from scenetext_training.finder.dense.line_score import fit_line_scores, traced_lines
from scenetext_training.finder.dense.shape import fit_shape
from scenetext_training.finder.dense.texture import PLAIN, SCALED, fit_texture
from scenetext_training.finder.lines.samples import line_sample
from scenetext_training.finder.lines.train import train_lines
from scenetext_training.finder.pasting import pasted_words
from scenetext_training.finder.pictures import Example, screenshots, static, training_photos, views_of
from scenetext_training.finder.presets import (
    PAPER,
    PAPER_CHOICES,
    TUNED_CHOICES,
    paper_scorer,
    tuned_scorer,
    write_preset,
    write_refitted,
)
from scenetext_training.finder.regions.samples import region_sample
from scenetext_training.finder.regions.train import train_regions
from scenetext_training.finder.sets import ALL_SETS
from scenetext_training.finder.sets import NEEDED_FOLDERS as PHOTO_FOLDERS
from scenetext_training.finder.views import PHOTO_SIDE, neural_views, scoring_views
from scenetext_training.job import Job
from scenetext_training.reader.real import word_crops

NEEDED_FOLDERS = (*PHOTO_FOLDERS, *(f"crops/{name}" for name in WORD_SETS))
PAPER_SETS = ("icdar2013", "td500")
PASTED_VIEWS = 1200
TEXTURE_SHIFTS = (-3.5, -3, -2.5, -2, -1.5)
log = logging.getLogger(__name__)


def rebuild(job: Job) -> None:
    photos, held_back = training_photos(job.data, held_back=False), training_photos(job.data, held_back=True)
    rebuild_paper(job, photos, held_back)
    rebuild_refitted(job, [*photos, *held_back])
    photos, held_back = (
        training_photos(job.data, is_held, ALL_SETS, PHOTO_SIDE) for is_held in (False, True)
    )
    rebuild_neural(job, photos, held_back)
    job.remove_checkpoints("regions", "lines", "checker")


def rebuild_paper(job: Job, photos: Sequence[Example], held_back: Sequence[Example]) -> None:
    log.info("Training the texture network")
    # The network is far surer of photos that it has seen, so its working point is chosen on others.
    unseen = [photo for photo in (*held_back, *photos[::4]) if photo.source in PAPER_SETS]
    rng, path = np.random.default_rng(0), judges_in(job.out)["plain"].network.path
    views = views_of(job, [photo for photo in photos if photo not in unseen], rng, turns=2)
    texture = fit_texture(chain(views, screenshots(job.scaled(200), rng)), PLAIN)

    def score_with(shift: float) -> float:
        texture.write(path, shift)
        return max(paper_scorer(unseen, judges_in(job.out))([PAPER]))

    # The shift makes Table I's printed thresholds this network's working point.
    texture.write(path, max(TEXTURE_SHIFTS, key=score_with))
    log.info("Choosing what the paper leaves open")
    write_preset(job, "paper", paper_scorer(unseen, judges_in(job.out)), PAPER_CHOICES)


def rebuild_refitted(job: Job, photos: Sequence[Example]) -> None:
    log.info("Training the texture network on scaled windows")
    rng, judges = np.random.default_rng(0), judges_in(job.out)
    views = views_of(job, photos, rng, turns=2, scenes=240)
    views = chain(views, screenshots(job.scaled(120), rng), static(job.scaled(40), rng))
    fit_texture(views, SCALED).write(judges["scaled"].network.path)
    # On scaled windows the network scores within a point on photos that it has seen, so all serve again.
    log.info("Refitting Table I")
    write_refitted(job, photos[: job.scaled(len(photos))], judges)


def rebuild_neural(job: Job, photos: Sequence[Example], held_back: Sequence[Example]) -> None:
    networks, rng = FinderNetworks.in_folder(job.out), np.random.default_rng(0)
    words = list(word_crops(job.data, WORD_SETS))

    def views(amount: float) -> Iterator[Example]:
        return neural_views(photos, amount, job.data / "fonts", rng)

    log.info("Training the shape network")
    fit_shape(views(job.fraction / 3)).write(networks.shape.path)

    log.info("Training the patch and region networks")
    # The region network learns from what a patch network lets through, so a short run first makes one.
    for run in [job] if networks.patches.path.exists() else [replace(job, fraction=job.fraction / 5), job]:
        pasted = pasted_words(photos, words, run.scaled(PASTED_VIEWS), rng)
        train_regions(
            run, (region_sample(view, networks, rng) for view in chain(views(run.fraction), pasted))
        )
        if run is not job:
            run.remove_checkpoints("regions")

    log.info("Training the line network")
    train_lines(job, (line_sample(view, networks, rng) for view in views(job.fraction * 2 / 3)))

    log.info("Training the checker")
    random = Random(0)
    traced = [crop for view in views(job.fraction * 2 / 3) for crop in traced_crops(view, networks, random)]
    train_checker(job, [*words, *traced], networks.checker.path)

    log.info("Fitting the line score and its threshold")
    fit_line_scores(traced_lines(scoring_views(job, held_back, rng), networks), networks)
    write_preset(
        job, "tuned", tuned_scorer(list(views_of(job, held_back, rng, turns=2)), networks), TUNED_CHOICES
    )
