"""The chance that a word is right."""

import json
import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean

from scenetext_core.networks import Network
from scenetext_core.reading.ctc.decoding import joint_chance
from scenetext_core.reading.ctc.spelling import Spelling


def evidence(spelling: Spelling) -> list[float]:
    """How far it leads the other spellings, how sure its characters are, how usual a word it is, and
    whether other looks agreed."""
    support = spelling.share if spelling.support is None else spelling.support
    return [
        _log_odds(spelling.share),
        _log_odds(joint_chance(spelling.guesses)),
        fmean(guess.confidence for guess in spelling.guesses),
        spelling.usualness,
        support,
        1.0,
    ]


def word_confidence(spelling: Spelling, network: Network) -> float:
    """How often words with such evidence were right, among ones that `network` never learned from."""
    if not spelling.name:  # it has only signs, which the shares ignore
        return joint_chance(spelling.guesses) ** 2
    odds = sum(weight * value for weight, value in zip(_weights(network), evidence(spelling), strict=True))
    return 1 / (1 + math.exp(-max(odds, -30)))


@cache
def _weights(network: Network) -> Sequence[float]:
    return json.loads(network.metadata["calibration"])


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-4)
    return math.log(chance / (1 - chance))
