"""The line network's layers."""

import torch
from torch import Tensor, nn

from scenetext_training.layers import Residual, convolution, half_precision


class LineNetwork(nn.Module):
    """Reads straightened strips, (count, 32, length, 3) of `uint8`, whose length is a multiple of four.

    For every second column: the logits of being in a line and of being between words, then top and bottom.
    """

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            convolution(3, 16, 4, stride=2),
            convolution(16, 32, 4, stride=2),
            convolution(32, 32, 3),
            convolution(32, 48, 3, stride=(2, 1)),
            convolution(48, width, (4, 1), padding=0),
        )
        self.along = nn.Sequential(
            *(
                Residual(convolution(width, width, (1, 3), (0, gap), dilation=(1, gap)))
                for gap in (1, 2, 4, 8, 1)
            )
        )
        self.head = nn.Conv2d(width, 8, 1)

    def forward(self, strips: Tensor) -> Tensor:
        pixels = strips.permute(0, 3, 1, 2).float() / 255
        # Light changes along a line, so each column is set against the few line heights round it.
        band = pixels[:, :, 7:25]
        square = (band * band).mean(dim=(1, 2), keepdim=True)
        sums = _nearby(torch.cat([band.mean(dim=2, keepdim=True), square, torch.ones_like(square)], dim=1))
        mean, square = sums[:, :3] / sums[:, 4:], sums[:, 3:4] / sums[:, 4:]
        spread = torch.sqrt((square - (mean * mean).mean(dim=1, keepdim=True)).clamp(min=0) + 4e-4)
        with half_precision(self.training):
            state = self.along(self.encoder((pixels - mean) / spread))
        return self.head(state.float())[:, :, 0].transpose(1, 2).reshape(strips.shape[0], -1, 4)


def _nearby(values: Tensor) -> Tensor:
    """Sums over 41 columns. ONNX Runtime's own pooling took a third of the network's time."""
    totals = nn.functional.pad(values, (21, 20)).cumsum(dim=3)
    return totals[..., 41:] - totals[..., :-41]
