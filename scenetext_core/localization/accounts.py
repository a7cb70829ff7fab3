"""What a method says of a spot: the limits in its way, the story that they make, and ways to move them."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from scenetext_core.localization.views import Figure, Pick, Shapes
from scenetext_core.settings import Setting, Settings


@dataclass(frozen=True)
class Obstacle:
    """`value` is on the wrong side of `limit`, which is the setting called `name`."""

    name: str
    about: Setting
    value: float
    limit: float

    @property
    def phrase(self) -> str:
        """Such as "its strokes vary too much: 0.82, and the limit is 0.65"."""
        first = 0 if min(self.value, self.limit) >= 10 else 1 if min(self.value, self.limit) >= 1 else 2
        decimals = next((n for n in range(first, 6) if round(self.value, n) != round(self.limit, n)), 6)
        unit = self.about.unit if self.about.unit in "%×°" else f" {self.about.unit}"
        value, limit = (f"{number:,.10g}{unit}" for number in (round(self.value, decimals), self.limit))
        return f"{self.about.failure}: {value}, and the {_BOUNDS[self.about.bound]} is {limit}"

    @property
    def sentence(self) -> str:
        return f"{self.phrase[0].upper()}{self.phrase[1:]}."


_BOUNDS = {"least": "least", "most": "limit"}


@dataclass(frozen=True)
class Step:
    """One stage of a story. `settings` names those that the sentence speaks of."""

    stage: str
    went_well: bool
    sentence: str
    settings: tuple[str, ...] = ()

    @classmethod
    def failing(cls, stage: str, lead: str, obstacles: Iterable[Obstacle]) -> Step:
        failed = list(obstacles)
        sentence = " ".join([lead, *(obstacle.sentence for obstacle in failed)])
        return cls(stage, False, sentence, tuple(obstacle.name for obstacle in failed))


@dataclass(frozen=True)
class Account:
    """Part of a story, with the headline that it would give."""

    headline: str
    steps: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Story:
    """`headline` is the cause in one sentence. `pick` names the region and link that `steps` speak of.

    `line` is the place of the subject's line in the result, and `subject` draws it, its region first.
    """

    pick: Pick
    line: int | None
    headline: str
    steps: tuple[Step, ...] = ()
    subject: Shapes | None = None
    figures: Callable[[], list[Figure]] = list

    @property
    def is_text(self) -> bool:
        return self.line is not None

    @property
    def sentences(self) -> list[str]:
        return [self.headline, *(step.sentence for step in self.steps)]

    def __repr__(self) -> str:
        return f"<Story: {self.headline}>"


@dataclass(frozen=True)
class Move:
    """A new value for the setting called `name`, and why."""

    name: str
    value: float | str
    reason: str


@dataclass(frozen=True)
class Loss:
    """The stage that lost a label, and the test or reason within it."""

    stage: str
    reason: str


def obstacles_among(settings: Settings, values: Mapping[str, float]) -> list[Obstacle]:
    """Those of `values`, each under the name of its limit, that do not pass."""
    return [
        Obstacle(name, settings.described()[name], float(value), settings.limit(name))
        for name, value in values.items()
        if not settings.passes(name, value)
    ]


def moves_past(obstacles: Iterable[Obstacle]) -> list[Move]:
    """The nearest slider positions that clear every obstacle; none at all if one is out of reach."""
    moves = []
    for obstacle in obstacles:
        about = obstacle.about
        position = _position_beyond(about, obstacle.value, about.bound == "most", or_equal=True)
        if position > about.high and about.is_open_ended:
            position = about.high
        if not about.low <= position <= about.high:
            return []
        moves.append(Move(obstacle.name, position, obstacle.phrase))
    return moves


def moves_against(settings: Settings, values: Mapping[str, float]) -> list[Move]:
    """For each of `values` that a slider can reach, the nearest position of its limit that it fails."""
    moves = []
    for name, value in values.items():
        about = settings.described()[name]
        position = _position_beyond(about, value, about.bound == "least", or_equal=False)
        if position >= about.high and about.is_open_ended:
            position = round(about.high - about.step, 6)
        if about.low <= position <= about.high:
            moves.append(Move(name, position, f"then {Obstacle(name, about, float(value), position).phrase}"))
    return moves


def _position_beyond(about: Setting, value: float, upward: bool, or_equal: bool) -> float:
    below = math.floor((value - about.low) / about.step)
    positions = [round(about.low + k * about.step, 6) for k in range(below - 1, below + 3)]
    past = [at for at in positions if (at > value if upward else at < value) or (or_equal and at == value)]
    return past[0] if upward else past[-1]
