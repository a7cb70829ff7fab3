"""The line reader: convolutions see the letters, and attention gives each the context of its line."""

import torch
from torch import Tensor, nn

from scenetext_core.reading.ctc.symbols import BASES, LOOKS, MARKS, TONES
from scenetext_core.recognition.line_strips import HEIGHT
from scenetext_training.layers import Residual, normalized, two_layers

OUTPUTS = {"bases": len(BASES), "marks": len(MARKS), "tones": len(TONES), "looks": len(LOOKS), "band": 4}
_FEATURES = 192
_HEAD_SIZE = 32
# Of each head's attention with distance, so that a line may be of any length.
_FADING = (0.02, 0.04, 0.1, 0.3)


class ReaderNetwork(nn.Module):
    """Strips (batch, 1, height, width) to each of `OUTPUTS` (batch, columns, choices).

    All but the band are log chances.
    """

    def __init__(self) -> None:
        super().__init__()
        self.letters = nn.Sequential(
            normalized(1, 16, 4, stride=2),
            normalized(16, 48, stride=2),
            Residual(normalized(48, 48)),
            normalized(48, 96, stride=(2, 1)),
            Residual(normalized(96, 96)),
            Residual(normalized(96, 96)),
            normalized(96, _FEATURES, (HEIGHT // 8, 1), 0),
            *map(_along, (1, 2, 1)),
        )
        self.context = nn.Sequential(_Attention(), _along(1), _Attention())
        self.answers = nn.Sequential(nn.LayerNorm(_FEATURES), nn.Linear(_FEATURES, sum(OUTPUTS.values())))
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = 0.01  # batches differ by their width, so the statistics must span many

    def forward(self, strips: Tensor) -> tuple[Tensor, ...]:
        return in_parts(self.answers(_as_columns(self.context(self.letters(strips)))))


def in_parts(logits: Tensor) -> tuple[Tensor, ...]:
    *parts, band = logits.float().split(list(OUTPUTS.values()), dim=2)
    return *(part.log_softmax(dim=2) for part in parts), band


class _Attention(nn.Module):
    """A transformer's block. It is written out because PyTorch's own is six times slower in `bfloat16`."""

    def __init__(self) -> None:
        super().__init__()
        size = len(_FADING) * _HEAD_SIZE
        self.asking = nn.Sequential(nn.LayerNorm(_FEATURES), nn.Linear(_FEATURES, 3 * size))
        self.joining = nn.Linear(size, _FEATURES)
        self.mixing = Residual(nn.LayerNorm(_FEATURES), two_layers(_FEATURES, 2 * _FEATURES, _FEATURES))

    def forward(self, features: Tensor) -> Tensor:
        columns = _as_columns(features)
        heads = self.asking(columns).reshape(columns.shape[0], -1, 3, len(_FADING), _HEAD_SIZE)
        queries, keys, values = heads.permute(2, 0, 3, 1, 4).contiguous().unbind()
        places = torch.arange(columns.shape[1]).float()
        fading = torch.tensor(_FADING)[:, None, None] * (places - places[:, None]).abs()
        scores = (queries * _HEAD_SIZE**-0.5) @ keys.transpose(2, 3) - fading.to(queries.dtype)
        gathered = (scores.softmax(dim=3) @ values).transpose(1, 2).flatten(2)
        return self.mixing(columns + self.joining(gathered))[:, None].permute(0, 3, 1, 2)


def _along(reach: int) -> nn.Module:
    return Residual(normalized(_FEATURES, _FEATURES, (1, 3), (0, reach), dilation=(1, reach)))


def _as_columns(features: Tensor) -> Tensor:
    """(batch, features, 1, columns) as (batch, columns, features), which in memory it already is."""
    return features.permute(0, 2, 3, 1).flatten(1, 2)
