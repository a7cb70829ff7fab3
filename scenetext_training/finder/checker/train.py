"""Trains the checker, from nothing."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch

from scenetext_core.recognition.line_strips import HEIGHT
from scenetext_training.export import export
from scenetext_training.finder.checker.network import CheckerNetwork, Verdicts
from scenetext_training.finder.checker.samples import samples
from scenetext_training.job import Job
from scenetext_training.loop import Losses, Schedule, train
from scenetext_training.reader.losses import losses
from scenetext_training.reader.real import RealCrop
from scenetext_training.reader.samples import by_width

STEPS = 16_000
RATE = 0.004
LOOK_WEIGHT = 2  # against spelling, which is only a means here


def train_checker(job: Job, crops: Sequence[RealCrop], path: Path) -> None:
    torch.manual_seed(0)
    network = CheckerNetwork()

    def from_step(seed: int) -> Iterator[Losses]:
        random = Random(seed)
        for parts in losses(network, by_width(samples(crops, random), random)):
            yield {"look": LOOK_WEIGHT * parts["look"], "spelling": parts["spelling"]}

    train(network, from_step, Schedule(job.scaled(STEPS), RATE, RATE), job.checkpoint("checker"))
    export(Verdicts(network), path, {"strips": torch.zeros(1, 1, HEIGHT, 64)}, ["columns"], free_axes=[3])
