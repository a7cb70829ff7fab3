"""Trains the patch and region networks. They go on from the files that they replace, if there are any."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import smooth_l1_loss

from scenetext_core.geometry import Array
from scenetext_training.export import export, load_exported
from scenetext_training.finder.regions.network import PatchNetwork, RegionNetwork
from scenetext_training.finder.regions.samples import RegionSample
from scenetext_training.finder.regions.truth import CLUTTER, TEXT, UNSURE
from scenetext_training.job import Job
from scenetext_training.loop import Losses, Schedule, train, weighted_mean

STEPS = 16000
RATE = 0.0025
BATCH = 512  # regions
PIECE = 96  # regions from one picture, so that a batch holds several
ROUND_WEIGHTS = torch.tensor([0.5, 0.25, 0.25, 1.0])


def train_regions(job: Job, source: Iterable[RegionSample]) -> None:
    torch.manual_seed(0)
    network = nn.ModuleDict({"patches": PatchNetwork(), "regions": RegionNetwork()})
    samples = [sample for sample in source if len(sample.centers)]
    for name, part in network.items():
        if (job.out / f"{name}.onnx").exists():
            load_exported(part, job.out / f"{name}.onnx")
    odds = np.sqrt([min(len(sample.centers), 4 * PIECE) + 20 for sample in samples]).cumsum()

    def losses(seed: int) -> Iterator[Losses]:
        rng = np.random.default_rng(seed)
        while True:
            yield _losses(network, _batch(samples, odds, rng))

    train(network, losses, Schedule(job.scaled(STEPS), RATE, RATE), job.checkpoint("regions"))
    example = _batch(samples, odds, np.random.default_rng(0))
    write_networks(network, job.out, example)


def write_networks(network: nn.ModuleDict, folder: Path, example: dict[str, Tensor]) -> None:
    inputs = {name: example[name] for name in ("patches", "shapes")}
    export(network["patches"], folder / "patches.onnx", inputs, ["states", "verdicts"], is_resumable=True)
    states, verdicts = (part.detach() for part in network["patches"](**inputs))
    inputs = {
        "states": states,
        "verdicts": verdicts,
        "neighbors": example["neighbors"],
        "pairs": example["pairs"],
    }
    export(network["regions"], folder / "regions.onnx", inputs, ["rounds", "links"], is_resumable=True)


def _batch(samples: Sequence[RegionSample], odds: Array, rng: np.random.Generator) -> dict[str, Tensor]:
    pieces, count = [], 0
    while count < BATCH:
        sample = samples[int(np.searchsorted(odds, rng.uniform(0, odds[-1])))]
        distances = np.abs(sample.centers - sample.centers[rng.integers(len(sample.centers))]) @ [1, 1.5]
        taken = np.argsort(distances)[: min(PIECE, BATCH - count)]
        piece = {name: values[taken] for name, values in sample.rows.items()}
        place = np.full(len(distances), -1)
        place[taken] = count + np.arange(len(taken))
        neighbors = place[piece["neighbors"]]
        piece["pairs"][neighbors < 0], piece["link"][neighbors < 0] = 0, UNSURE
        piece["neighbors"] = np.maximum(neighbors, 0)
        pieces.append(_mirrored(piece) if rng.random() < 0.35 else piece)
        count += len(taken)
    batch = {name: torch.from_numpy(np.concatenate([piece[name] for piece in pieces])) for name in pieces[0]}
    return {name: values.float() if values.is_floating_point() else values for name, values in batch.items()}


def _mirrored(piece: dict[str, Array]) -> dict[str, Array]:
    piece["patches"] = torch.from_numpy(piece["patches"]).flip(2).numpy()
    piece["pairs"][..., [0, 4, 5]] *= -1
    piece["pairs"][..., [15, 17]] = piece["pairs"][..., [17, 15]]
    piece["pose"][:, [1, 2]] *= -1
    return piece


def _losses(network: nn.ModuleDict, batch: dict[str, Tensor]) -> Losses:
    states, verdicts = network["patches"](batch["patches"], batch["shapes"])
    rounds, links = network["regions"](states, verdicts, batch["neighbors"], batch["pairs"])
    predictions = torch.cat(
        [verdicts[None], torch.where(batch["is_likely"][:, None], rounds, verdicts.detach())]
    )
    is_text = (batch["kind"] == TEXT).float().expand(len(predictions), -1)
    text = cross_entropy(predictions[..., 0], is_text, reduction="none")
    error = predictions[..., 1:] - batch["pose"]
    in_heights = torch.exp(-batch["pose"][:, 4:].clamp(min=-0.5))
    error = torch.cat([error[..., :2] / 2, 2 * error[..., 2:4] * in_heights, error[..., 4:]], dim=2)
    pose = smooth_l1_loss(error, torch.zeros_like(error), beta=0.1, reduction="none").sum(dim=2)
    link = cross_entropy(links, (batch["link"] == TEXT).float(), reduction="none")
    is_clutter = batch["kind"] == CLUTTER
    link_weights = (batch["link"] != UNSURE) * torch.where(
        is_clutter[:, None] | is_clutter[batch["neighbors"]], 0.25, 1
    )
    pose_weights = batch["posed"] * batch["weight"].clamp(min=0.3)
    return {
        "text": weighted_mean(ROUND_WEIGHTS @ text, batch["weight"]),
        "pose": 0.5 * weighted_mean(ROUND_WEIGHTS @ pose, pose_weights),
        "link": 1.5 * weighted_mean(link, link_weights),
    }
