"""Layers that the networks share. Export folds batch normalization into the weights."""

from typing import Any

import torch
from torch import Tensor, nn


def half_precision(is_wanted: bool = True) -> torch.autocast:
    """Computes in `bfloat16` on a CPU that has the format. Any other would be many times slower in it."""
    is_fast = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast("cpu", torch.bfloat16, enabled=is_wanted and is_fast)


def convolution(inputs: int, outputs: int, kernel: Any = 3, padding: Any = 1, **more: Any) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, padding=padding, **more)
    nn.init.kaiming_normal_(layer.weight, a=0.5)
    return nn.Sequential(layer, nn.ReLU(inplace=True))


def normalized(inputs: int, outputs: int, kernel: Any = 3, padding: Any = 1, **more: Any) -> nn.Sequential:
    """A convolution with batch normalization."""
    layer = nn.Conv2d(inputs, outputs, kernel, padding=padding, bias=False, **more)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))


class Residual(nn.Sequential):
    def forward(self, values: Tensor) -> Tensor:
        return values + super().forward(values)
