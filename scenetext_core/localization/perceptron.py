"""A small dense network, stored as plain arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from scenetext_core.geometry import Array

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Perceptron:
    """One hidden layer of rectified units. `typical` is the mean of the inputs that it was trained on."""

    hidden_weights: Array
    hidden_bias: Array
    output_weights: Array
    output_bias: Array
    typical: Array

    def logits(self, features: Array) -> Array:
        hidden = np.maximum(features @ self.hidden_weights + self.hidden_bias, 0)
        return hidden @ self.output_weights + self.output_bias

    def __call__(self, features: Array) -> Array:
        return sigmoid(self.logits(features))

    def save(self, path: Path) -> None:
        np.savez(path, version=FORMAT_VERSION, **{k: np.float32(v) for k, v in vars(self).items()})  # type: ignore[arg-type]

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as file:
            return cls(**{name: file[name] for name in file if name != "version"})


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)
