"""The reader's two files: 8-bit ONNX to read with, and its weights as they were trained, to go on from."""

import io
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from scenetext_core.files import write_whole
from scenetext_core.geometry import Array
from scenetext_core.recognition.line_strips import HEIGHT
from scenetext_training.export import export
from scenetext_training.reader.network import OUTPUTS, ReaderNetwork

WEIGHTS_FILE = "line-reader-weights.npz"


def write_weights(network: ReaderNetwork, steps: int, path: Path) -> None:
    arrays = {name: it.half().numpy() for name, it in network.state_dict().items() if it.is_floating_point()}
    np.savez_compressed(buffer := io.BytesIO(), steps=steps, allow_pickle=False, **arrays)
    write_whole(path, buffer.getvalue())


def load_weights(network: ReaderNetwork, path: Path) -> int:
    """Returns the number of steps that they have had."""
    with np.load(path, allow_pickle=False) as file:
        for name, value in network.state_dict().items():
            if value.is_floating_point():
                value.copy_(torch.from_numpy(file[name]))
        return int(file["steps"])


def quantized(network: ReaderNetwork, strips: Iterable[Array]) -> onnx.ModelProto:
    """About twice as fast as in floats. `strips` show the range of each convolution's values.

    Weights get 7 bits, since with 8 a CPU that lacks VNNI overflows, and gives other answers.
    """
    logging.disable(logging.WARNING)  # the quantizer's advice is for other kinds of model
    with TemporaryDirectory() as folder:
        path, example = Path(folder, "reader.onnx"), {"strips": torch.zeros(1, 1, HEIGHT, 64)}
        export(_InChances(network), path, example, list(OUTPUTS), free_axes=(3,))
        nodes = onnx.load(path).graph.node
        letters = [it.name for it in nodes if "/letters/" in it.name]
        options = {"per_channel": True, "reduce_range": True}
        quantization.quantize_static(
            path,
            path,
            _Examples({"strips": strip[None, None]} for strip in strips),
            activation_type=quantization.QuantType.QUInt8,
            op_types_to_quantize=["Conv", "Relu", "Add"],
            nodes_to_quantize=letters,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
            **options,
        )
        quantization.quantize_dynamic(path, path, ["MatMul"], **options)
        logging.disable(logging.NOTSET)
        return onnx.load(path)


def write_model(model: onnx.ModelProto, path: Path, metadata: Mapping[str, str]) -> None:
    onnx.helper.set_model_props(model, dict(metadata))
    write_whole(path, model.SerializeToString())


class _InChances(nn.Module):
    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, strips: Tensor) -> tuple[Tensor, ...]:
        *parts, band = self.network(strips)
        return *(part.exp() for part in parts), band


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, inputs: Iterable[dict[str, Array]]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._inputs, None)
