"""Fits a dense network with scikit-learn, and writes it."""

import json
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from torch import Tensor, nn

from scenetext_core.geometry import Array
from scenetext_training.export import export


class FittedDense(nn.Module):
    """Hidden layers of these sizes, fitted to `features` as it is made."""

    def __init__(
        self,
        features: Array,
        is_text: Array,
        weights: Array,
        hidden: Sequence[int],
        epochs: int,
        decay: float = 0.01,
    ) -> None:
        super().__init__()
        self.typical, self.spread, self.shift = features.mean(axis=0), features.std(axis=0) + 1e-3, 0.0
        self.classifier = MLPClassifier(
            hidden,
            alpha=decay,
            batch_size=min(256, len(features)),
            learning_rate_init=0.002,
            max_iter=epochs,
            random_state=0,
            tol=0,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            shares = (weights / weights.mean()).astype(np.float32)
            self.classifier.fit((features - self.typical) / self.spread, is_text, sample_weight=shares)

    def forward(self, features: Tensor) -> Tensor:
        tensor = partial(torch.tensor, dtype=torch.float32)
        state = (features - tensor(self.typical)) / tensor(self.spread)
        layers = zip(self.classifier.coefs_, self.classifier.intercepts_, strict=True)
        for depth, (weights, bias) in enumerate(layers):
            state = (torch.relu(state) if depth else state) @ tensor(weights) + tensor(bias)
        return (state + self.shift).flatten()

    def write(self, path: Path, shift: float = 0.0) -> None:
        """`shift` is added to the logits."""
        self.shift = shift
        example, typical = torch.zeros(2, len(self.typical)), json.dumps(self.typical.tolist())
        export(self, path, {"features": example}, ["logits"], metadata={"typical": typical})
