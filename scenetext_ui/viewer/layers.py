"""What is drawn over a picture, and how it travels to the browser."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_ui.theme import Style

MAX_SHAPES = 8000  # a layer; the legend says when there are more


@dataclass(frozen=True, eq=False)
class Layer:
    """Shapes of one kind, each an (n, 2) array of points; for "point", one (x, y) each.

    In an outline, a row of NaN starts a hole.

    `values` are columns, a row a shape, shown on hover and in the table. `colors` overrides the style's
    color shape by shape, and `captions` are written beside the shapes. Points are multiplied by `scale`.
    """

    name: str
    shapes: Sequence[Array] | Array
    style: Style
    kind: Literal["outline", "line", "point"] = "outline"
    values: Mapping[str, Sequence[Any] | Array] = field(default_factory=dict)
    colors: Sequence[str] = ()
    captions: Sequence[str] = ()
    visible: bool = True
    scale: float | Array = 1

    def to_json(self) -> dict[str, Any]:
        shapes = self.shapes[:MAX_SHAPES]
        if isinstance(shapes, np.ndarray):
            points = shapes.reshape(-1, 2)
            sizes = [len(points) // max(len(shapes), 1)] * len(shapes)
        else:
            parts = [np.reshape(shape, (-1, 2)) for shape in shapes]
            points, sizes = np.concatenate([np.empty((0, 2)), *parts]), [len(part) for part in parts]
        return {
            **asdict(self.style),
            "name": self.name,
            "kind": self.kind,
            "visible": self.visible,
            "points": base64.b64encode((points * self.scale).astype("<f4").tobytes()).decode(),
            "sizes": sizes,
            "count": len(self.shapes),
            "values": {name: _column(column[:MAX_SHAPES]) for name, column in self.values.items()},
            "colors": list(self.colors[:MAX_SHAPES]),
            "captions": [str(caption) for caption in self.captions[:MAX_SHAPES]],
        }


@dataclass(frozen=True, eq=False)
class Tint:
    """A mask or heat map stretched over the whole picture: `color`, as opaque as `amount` (0 to 1)."""

    name: str
    amount: Array
    color: str
    visible: bool = True

    def to_json(self) -> dict[str, Any]:
        pixels = np.empty((*self.amount.shape, 4), np.uint8)
        pixels[..., :3] = tuple(bytes.fromhex(self.color[1:]))[::-1]
        pixels[..., 3] = np.clip(self.amount, 0, 1) * 255
        png = base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
        plain = Layer(self.name, [], Style(self.color, fill=1), visible=self.visible).to_json()
        return {**plain, "tint": f"data:image/png;base64,{png}"}


def _column(column: Sequence[Any] | Array) -> list[Any]:
    values = np.asarray(column)
    return (values.astype(float).round(3) if values.dtype.kind == "f" else values).tolist()
