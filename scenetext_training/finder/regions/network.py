"""The layers of the patch network and the region network, which are trained as one."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from scenetext_core.localization.neural.features import NEIGHBORS, PAIR_FEATURES, SHAPE_NAMES
from scenetext_training.layers import convolution, half_precision, two_layers

POSE = 5
WIDTH = 64  # of a region's state


class PatchNetwork(nn.Module):
    """From a region's patch and shape, gives a state and a verdict: a text logit, then its line's pose."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            convolution(3, 16, 4, stride=2),
            convolution(16, 32, 3, stride=2),
            convolution(32, 48, 3, stride=2),
            convolution(48, 48, 3),
        )
        self.join = two_layers(48 * 16 + len(SHAPE_NAMES), 96, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.head = nn.Linear(WIDTH, 1 + POSE)

    def forward(self, patches: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        with half_precision(self.training):
            encoded = self.encoder(patches.permute(0, 3, 1, 2).float() * (1 / 64) - 2)
        encoded = encoded.permute(0, 2, 3, 1).flatten(1).float()
        states = self.norm(self.join(torch.cat([encoded, shapes], dim=1)))
        return states, self.head(states)


class RegionNetwork(nn.Module):
    """Passes messages between neighbors for three rounds.

    Gives each region's verdict after each round, and each pair's link logit.
    """

    def __init__(self, pair_width: int = 32) -> None:
        super().__init__()
        self.describe_pair = two_layers(PAIR_FEATURES, pair_width, pair_width)
        self.rounds = nn.ModuleList(_Round(WIDTH, pair_width) for _ in range(3))
        self.heads = nn.ModuleList(nn.Linear(WIDTH, 1 + POSE) for _ in self.rounds)
        self.link = two_layers(pair_width, pair_width, 1)

    def forward(
        self, states: Tensor, verdicts: Tensor, neighbors: Tensor, pairs: Tensor
    ) -> tuple[Tensor, Tensor]:
        is_real = (pairs[:, None, :, 2] > 0).float()
        rows = pairs.flatten(0, 1)  # on matrices, the runtime does a layer's product, bias and ReLU at once
        pair_state = self.describe_pair(torch.cat([torch.tanh(rows[:, :3] / 3) * 2, rows[:, 3:]], dim=1))
        offsets, by_round = (pairs[..., 0], pairs[..., 1], pairs[..., 2] + 1e-3), [verdicts]
        for exchange, head in zip(self.rounds, self.heads, strict=True):
            agreement = _agreement(by_round[-1].detach(), neighbors, offsets)
            states, pair_state = exchange(states, pair_state, agreement, neighbors, is_real)
            by_round.append(head(states))
        return torch.stack(by_round[1:]), self.link(pair_state).view(-1, NEIGHBORS)


def _agreement(prediction: Tensor, neighbors: Tensor, offsets: Sequence[Tensor]) -> Tensor:
    """How well two neighbors' ideas of their line fit, in terms that do not change when the photo turns."""
    _, cos, sin, x, y, height = prediction.T[..., None].unbind()
    _, other_cos, other_sin, other_x, other_y, other_height = prediction[neighbors].permute(2, 0, 1).unbind()
    across, down, size = offsets
    shrink = torch.exp(-height.clamp(-3, 3))
    dx, dy = (across + size * other_x - x) * shrink, (down + size * other_y - y) * shrink
    square, lean, twist = dx * dx + dy * dy, dx * dx - dy * dy, 2 * dx * dy
    both_cos, both_sin = cos + other_cos, sin + other_sin
    along = (lean * both_cos + twist * both_sin) / torch.sqrt(both_cos**2 + both_sin**2 + 1e-3)
    columns = [
        torch.log((square - along).clamp(min=0) + 0.01) / 2 + 1,
        torch.log(square + 0.05) / 2,
        (lean * cos + twist * sin) / (square + 0.05),
        cos * other_cos + sin * other_sin,
        3 * (other_height + torch.log(size) - height).abs().clamp(max=1),
    ]
    return torch.stack(columns).permute(1, 2, 0)


class _Round(nn.Module):
    def __init__(self, width: int, pair_width: int) -> None:
        super().__init__()
        self.own, self.other = nn.Linear(width, pair_width), nn.Linear(width, pair_width, bias=False)
        self.carry, self.agree = (nn.Linear(n, pair_width, bias=False) for n in (pair_width, 5))
        self.message = nn.Linear(pair_width, pair_width)
        self.weigh = nn.Linear(pair_width, 2)
        self.update = two_layers(width + 2 * pair_width, 96, width)
        self.norm = nn.LayerNorm(width)

    def forward(
        self, state: Tensor, pair_state: Tensor, agreement: Tensor, neighbors: Tensor, is_real: Tensor
    ) -> tuple[Tensor, Tensor]:
        by_region = -1, NEIGHBORS, self.message.in_features
        others = self.other(state).index_select(0, neighbors.flatten()).view(by_region)
        mixed = (self.own(state)[:, None] + others).flatten(0, 1)
        mixed = torch.addmm(mixed, agreement.flatten(0, 1), self.agree.weight.T)
        pair_state = pair_state + self.message(torch.addmm(mixed, pair_state, self.carry.weight.T).relu())
        weights = torch.sigmoid(self.weigh(pair_state)).view(-1, NEIGHBORS, 2).transpose(1, 2) * is_real
        received = weights / (1 + weights.sum(dim=2, keepdim=True)) @ pair_state.view(by_region)
        return self.norm(state + self.update(torch.cat([state, received.flatten(1)], dim=1))), pair_state
