import numpy as np
import pytest
from scipy.signal import correlate

from scenetext_core.recognition.network import Layer, Network


@pytest.mark.parametrize(
    "layer",
    [
        Layer(2),
        Layer(2, (4, 4), (2, 2)),
        Layer(2, (1, 3), padding=(0, 4), spacing=4),
        Layer(2, stride=(2, 1)),
    ],
)
def test_a_layer_agrees_with_scipy(layer):
    random = np.random.default_rng(0)
    picture, kernel = random.normal(size=(8, 12, 3)), random.normal(size=(*layer.kernel, 3, 2))
    spread = np.zeros((layer.kernel[0], (layer.kernel[1] - 1) * layer.spacing + 1, 3))
    spread[:, :: layer.spacing] = kernel[..., 1]
    padded = np.pad(picture, [*((it, it) for it in layer.padding), (0, 0)])
    expected = correlate(padded, spread, "valid")[:: layer.stride[0], :: layer.stride[1], 0] + 5
    network = Network((layer,), {"weights0": kernel.reshape(-1, 2), "bias0": np.array([0, 5])})
    assert network(picture[None])[0, ..., 1] == pytest.approx(expected, abs=1e-4)
