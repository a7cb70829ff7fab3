"""The text finder's weights."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from scenetext_core.localization.perceptron import Perceptron
from scenetext_core.localization.settings import MODELS


@dataclass(frozen=True)
class FinderModels:
    """Each is loaded from `folder` when first used."""

    folder: Path = MODELS

    @cached_property
    def texture(self) -> Perceptron:
        return Perceptron.load(self.folder / "texture.npz")

    @cached_property
    def shape(self) -> Perceptron:
        return Perceptron.load(self.folder / "shape.npz")

    @cached_property
    def confidence(self) -> Perceptron:
        return Perceptron.load(self.folder / "confidence.npz")

    @cached_property
    def regions(self) -> Any:
        return _session(self.folder / "regions.onnx")

    @cached_property
    def lines(self) -> Any:
        return _session(self.folder / "lines.onnx")


SHIPPED = FinderModels()


def _session(path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import; without it the runtime reports home
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # photos and visitors share out the cores
    options.enable_cpu_mem_arena = False  # an arena would keep the busiest photo's memory for good
    options.enable_mem_pattern = False  # no two inputs are of one size
    return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
