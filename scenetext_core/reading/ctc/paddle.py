"""A recognition model in PaddleOCR's ONNX format, as a plug-in."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import yaml

from scenetext_core.errors import InputError
from scenetext_core.geometry import Array
from scenetext_core.networks import Network
from scenetext_core.reading.ctc.decoding import Guess, guesses, peaks

# As PaddleOCR feeds its models since PP-OCRv3: shorter strips are padded to this width.
HEIGHT, _LEAST_WIDTH = 48, 320
MOST_WIDTH = 4800  # its answer holds every label for every eighth column


@dataclass(frozen=True, eq=False)
class PaddleModel:
    """`labels` are its answers: the blank, its dictionary, and the space."""

    network: Network
    labels: Array

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises `InputError`."""
        network = Network(path)
        try:
            [answers] = network(x=np.zeros((1, 3, HEIGHT, _LEAST_WIDTH), np.float32))
            _, _, count = answers.shape
        except OSError as error:
            raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from None
        except Exception:  # ONNX Runtime's errors have no other base
            raise InputError(f"{path.name} is not a recognition model in PaddleOCR's ONNX format.") from None
        dictionary = _dictionary(network)
        if count - len(dictionary) not in (1, 2):
            raise InputError(
                f"{path.name} knows {count - 2:,} characters, but its dictionary lists {len(dictionary):,}."
            )
        return cls(network, np.array(["", *dictionary, " "][:count], object))

    @cached_property
    def characters(self) -> frozenset[str]:
        return frozenset("".join(self.labels))

    def transcribe(self, pixels: Array) -> list[Guess]:
        """The characters and spaces of an RGB strip."""
        width = min(math.ceil(HEIGHT * pixels.shape[1] / len(pixels)), MOST_WIDTH)
        padded = np.zeros((1, 3, HEIGHT, max(width, _LEAST_WIDTH)), np.float32)
        padded[0, :, :, :width] = cv2.resize(pixels, (width, HEIGHT)).transpose(2, 0, 1)[::-1] / 127.5 - 1
        [[chances]] = self.network(x=padded)
        columns = peaks(chances)
        places = np.minimum((columns + 0.5) / len(chances) * padded.shape[3] / width, 1)
        return guesses(places, chances[columns, 1:], self.labels[1:])


def _dictionary(network: Network) -> list[str]:
    """From the model itself, from a text file of the same name, or from the settings that come with it."""
    listing, settings = network.path.with_suffix(".txt"), network.path.with_suffix(".yml")
    if "character" in network.metadata:
        return network.metadata["character"].removesuffix("\n").split("\n")
    try:
        if listing.exists():
            return listing.read_text("utf-8-sig").removesuffix("\n").split("\n")
        return list(yaml.load(settings.read_bytes(), yaml.BaseLoader)["PostProcess"]["character_dict"])
    except OSError, ValueError, LookupError, TypeError, yaml.YAMLError:
        raise InputError(
            f"{network.path.name} needs its dictionary beside it, in UTF-8: {settings.name} as its makers "
            f"publish it, or {listing.name} with one character a line."
        ) from None
