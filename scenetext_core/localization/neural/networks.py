"""The neural finder's networks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from scenetext_core.localization.dense import DenseNetwork
from scenetext_core.networks import MODELS, Network


@dataclass(frozen=True)
class FinderNetworks:
    shape: DenseNetwork  # filters regions before their patches are cut
    patches: Network  # describes each region by its own look, and scores it
    regions: Network  # scores the likelier regions among their neighbors, and their links
    lines: Network  # traces a straightened line
    line_score: DenseNetwork
    checker: Network  # looks at a doubtful line again
    second_opinion: DenseNetwork  # weighs that look against the line's first score

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        return cls(
            DenseNetwork(folder / "shape.onnx"),
            Network(folder / "patches.onnx"),
            Network(folder / "regions.onnx"),
            Network(folder / "lines.onnx"),
            DenseNetwork(folder / "line-score.onnx"),
            Network(folder / "checker.onnx"),
            DenseNetwork(folder / "second-opinion.onnx"),
        )


SHIPPED = FinderNetworks.in_folder(MODELS)
