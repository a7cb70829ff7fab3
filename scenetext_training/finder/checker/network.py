"""The checker's layers. Learning to spell real words teaches it what sets letters apart from ornament."""

import torch
from torch import Tensor, nn

from scenetext_core.reading.ctc.symbols import NO_TEXT, SPACE
from scenetext_core.recognition.line_strips import HEIGHT
from scenetext_training.layers import Residual, normalized
from scenetext_training.reader.network import OUTPUTS, in_parts

_FEATURES = 96


class CheckerNetwork(nn.Module):
    """A small line reader, with the same outputs."""

    def __init__(self) -> None:
        super().__init__()
        self.letters = nn.Sequential(
            normalized(1, 16, 4, stride=2),
            normalized(16, 32, stride=2),
            Residual(normalized(32, 32)),
            normalized(32, 64, stride=(2, 1)),
            Residual(normalized(64, 64)),
            normalized(64, _FEATURES, (HEIGHT // 8, 1), 0),
            *(
                Residual(normalized(_FEATURES, _FEATURES, (1, 3), (0, reach), dilation=(1, reach)))
                for reach in (1, 2, 4)
            ),
        )
        self.answers = nn.Linear(_FEATURES, sum(OUTPUTS.values()))

    def forward(self, strips: Tensor) -> tuple[Tensor, ...]:
        return in_parts(self.answers(self.letters(strips)[:, :, 0].transpose(1, 2)))


class Verdicts(nn.Module):
    """For each column: the chance that it is text, and that of the character there, or 0 if there is none."""

    def __init__(self, network: CheckerNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, strips: Tensor) -> Tensor:
        bases, _, _, looks, _ = self.network(strips)
        chance, base = bases.max(dim=2)
        return torch.stack([1 - looks[..., NO_TEXT].exp(), chance.exp() * (base > SPACE)], dim=2)
