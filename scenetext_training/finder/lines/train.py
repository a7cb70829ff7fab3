"""Trains the line network. It goes on from the file that it will replace, if there is one."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import smooth_l1_loss

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.strips import COLUMN
from scenetext_training.export import export, load_exported
from scenetext_training.finder.lines.network import LineNetwork
from scenetext_training.finder.lines.samples import WIDTH, LineSample
from scenetext_training.job import Job
from scenetext_training.loop import Losses, Schedule, train, weighted_mean

STEPS = 14000
RATE = 0.0025
BATCH = 48


def train_lines(job: Job, samples: Iterable[LineSample]) -> None:
    torch.manual_seed(0)
    network = LineNetwork()
    if (path := job.out / "lines.onnx").exists():
        load_exported(network, path)
    rows = [row for sample in samples for row in zip(sample.strips, sample.answers, strict=True)]

    def losses(seed: int) -> Iterator[Losses]:
        rng = np.random.default_rng(seed)
        while True:
            yield _losses(network, *_batch(rows, rng))

    train(network, losses, Schedule(job.scaled(STEPS), RATE, RATE), job.checkpoint("lines"))
    example = torch.from_numpy(rows[0][0][None])
    export(network, path, {"strips": example}, ["columns"], free_axes=[2], is_resumable=True)


def _batch(rows: Sequence[tuple[Array, Array]], rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    drawn = [rows[row] for row in rng.integers(len(rows), size=BATCH)]
    strips, answers = (torch.from_numpy(np.stack(part)) for part in zip(*drawn, strict=True))
    mirrored = slice(BATCH // 4)
    strips[mirrored], answers[mirrored] = strips[mirrored].flip(2), answers[mirrored].flip(1)
    first = 2 * int(rng.integers(4))  # so that the stride falls anywhere on a letter
    strips, answers = (
        strips[:, :, first : first + WIDTH - 8],
        answers[:, first // COLUMN :][:, : (WIDTH - 8) // COLUMN],
    )
    return strips[..., rng.permutation(3).tolist()], answers.float()


def _losses(network: LineNetwork, strips: Tensor, answers: Tensor) -> Losses:
    found, known, answers = network(strips), ~answers.isnan(), answers.nan_to_num()
    in_line, in_gap = cross_entropy(found[..., :2], answers[..., :2], reduction="none").unbind(2)
    edges = smooth_l1_loss(found[..., 2:], answers[..., 2:], beta=0.04, reduction="none")
    return {
        "line": weighted_mean(in_line, known[..., 0]),
        "gap": 1.5 * weighted_mean(in_gap, known[..., 1] * (1 + answers[..., 1])),
        "edges": 3 * weighted_mean(edges, known[..., 2:]),
    }
