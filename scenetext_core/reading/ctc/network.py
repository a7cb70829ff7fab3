"""Runs our line reader on one strip."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scenetext_core.geometry import Array
from scenetext_core.networks import MODELS, Network
from scenetext_core.reading.ctc.decoding import Guess, peaks
from scenetext_core.reading.ctc.lattice import Lattice, lattice_of
from scenetext_core.reading.ctc.symbols import BASES
from scenetext_core.recognition.line_strips import network_input

READER_FILE = "line-reader.onnx"
READER = Network(MODELS / READER_FILE)


@dataclass(frozen=True, eq=False)
class Transcript:
    """What the network answers for each column of a strip.

    `looks` are the chances of `LOOKS`. `band` says where the lettering runs: see `refitted`.
    """

    bases: Array
    lattice: Lattice
    looks: Array
    band: Array

    @cached_property
    def guesses(self) -> Sequence[Guess]:
        """Its characters and spaces, by the network alone."""
        return self.lattice.guesses(peaks(self.bases))

    @property
    def free_text(self) -> str:
        """The bases that it would have answered with no restriction."""
        return "".join(BASES[at] for at in self.bases[peaks(self.bases)].argmax(axis=1))

    @cached_property
    def whole_look(self) -> list[float]:
        return self.look(0, 1)

    def look(self, start: float, stop: float) -> list[float]:
        """The chances of `LOOKS` between two places."""
        count = len(self.looks)
        first = min(int(start * count), count - 1)
        part = self.looks[first : max(math.ceil(stop * count), first + 1)]
        return (part.sum(axis=0) / len(part)).tolist()


def transcribe(gray: Array, alphabet: str = "", network: Network = READER) -> Transcript:
    """An `alphabet` holds the only bases that may be answered."""
    bases, marks, tones, looks, band = (it[0] for it in network(strips=network_input(gray)[None, None]))
    return Transcript(bases, lattice_of(bases, marks, tones, alphabet), looks, band)
