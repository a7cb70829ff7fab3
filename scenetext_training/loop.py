"""The training loop that the convolutional networks share. It resumes from its checkpoint."""

import io
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from scenetext_core.files import write_whole

WARMUP_STEPS = 50
SECONDS_BETWEEN_CHECKPOINTS = 60
log = logging.getLogger(__name__)

Losses = dict[str, Tensor]  # one batch's, by name; their sum is minimized


@dataclass(frozen=True)
class Schedule:
    """The rates warm up, hold, and fall to nothing over the last `cooldown` share of the steps."""

    steps: int
    adam_rate: float = 0.004
    muon_rate: float = 0.004
    weight_decay: float = 0.08  # of Muon's matrices
    cooldown: float = 1.0

    def pace(self, step: int) -> float:
        return min((step + 1) / WARMUP_STEPS, 1, (1 - step / self.steps) / self.cooldown)


def train(
    network: nn.Module, losses: Callable[[int], Iterator[Losses]], schedule: Schedule, checkpoint: Path
) -> None:
    """Train `network` in place: Muon on the weights of its wider layers, and AdamW on the rest.

    `losses(seed)` runs the network on one batch after another. The seed is the first step, so that a resumed
    run draws new samples. A finished run leaves its checkpoint too, and is not trained again.
    """
    torch.set_flush_denormal(True)  # a CPU is many times slower on these tiny numbers
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    layers = [it for it in network.modules() if isinstance(it, nn.Linear | nn.Conv1d | nn.Conv2d)]
    matrices = {it.weight: _as_matrix(it.weight) for it in layers if len(it.weight) >= 16}
    muon = torch.optim.Muon(
        matrices.values(),
        weight_decay=schedule.weight_decay,
        momentum=0.93,
        ns_steps=4,
        adjust_lr_fn="match_rms_adamw",
    )
    rest = [value for value in network.parameters() if value not in matrices]
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True)
    optimizers = {"muon": muon, "adam": adam}

    first = _restore(checkpoint, network, optimizers) if checkpoint.exists() else 0
    batches, totals, saved_step, saved_time = losses(first), Counter[str](), first, time.monotonic()
    for step in range(first, schedule.steps):
        parts = next(batches)
        network.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 3, error_if_nonfinite=True, foreach=True)
        for weight, matrix in matrices.items():
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for optimizer, rate in ((muon, schedule.muon_rate), (adam, schedule.adam_rate)):
            optimizer.param_groups[0]["lr"] = rate * schedule.pace(step)
            optimizer.step()

        totals.update({name: loss.item() for name, loss in parts.items()})
        done = step + 1
        if done == schedule.steps or time.monotonic() - saved_time >= SECONDS_BETWEEN_CHECKPOINTS:
            _save(checkpoint, done, network, optimizers)
            means = ", ".join(f"{name} {total / (done - saved_step):.3f}" for name, total in totals.items())
            log.info("Step %d of %d. Losses: %s", done, schedule.steps, means)
            totals, saved_step, saved_time = Counter(), done, time.monotonic()
    network.eval()


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def _as_matrix(kernel: Tensor) -> Tensor:
    """Muon takes only matrices, so it gets a view of each kernel's memory with one row an output."""
    width = kernel[0].numel()
    return kernel.detach().as_strided((len(kernel), width), (width, 1))


def _save(path: Path, step: int, network: nn.Module, optimizers: Mapping[str, torch.optim.Optimizer]) -> None:
    """As plain arrays, since PyTorch's own files are pickles."""
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for owner, optimizer in optimizers.items():
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{owner}/{index}/{name}": value for name, value in state.items()}
    arrays = {name: value.numpy() for name, value in tensors.items()}
    np.savez(buffer := io.BytesIO(), step=step, allow_pickle=False, **arrays)
    write_whole(path, buffer.getvalue())


def _restore(path: Path, network: nn.Module, optimizers: Mapping[str, torch.optim.Optimizer]) -> int:
    """Returns the number of steps already done."""
    with np.load(path, allow_pickle=False) as archive:
        tensors = {name: torch.from_numpy(array) for name, array in archive.items()}
    network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})
    for owner, optimizer in optimizers.items():
        for index, parameter in enumerate(optimizer.param_groups[0]["params"]):
            prefix = f"{owner}/{index}/"
            optimizer.state[parameter] = {
                # The fused step expects a parameter's state to be laid out in memory as the parameter is.
                name.removeprefix(prefix): torch.empty_like(parameter).copy_(value) if value.dim() else value
                for name, value in tensors.items()
                if name.startswith(prefix)
            }
    log.info("Resuming from %s", path)
    return int(tensors["step"])
