"""A character model: one attention patch a class, for either or both kinds of keypoint."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from scenetext_core.errors import InputError
from scenetext_core.geometry import Array
from scenetext_core.recognition.codebook import Patch
from scenetext_core.recognition.settings import MATCHERS, PAPER_MATCHERS
from scenetext_core.recognition.weighted import probabilities, stacked, total_costs

MAX_CLASSES = 1000
MAX_LABEL_LENGTH = 100


@dataclass(frozen=True, eq=False)
class Model:
    """`sift_patches` follow `labels`. `grid_patches` follow `labels`, then `extras`, then model clutter.

    `extras` are signs that only reading looks for, such as punctuation. `script` is set in the shipped
    models alone, and lets reading use what it knows of that script.
    """

    name: str
    labels: tuple[str, ...]
    sift_patches: tuple[Patch, ...] = ()
    grid_patches: tuple[Patch, ...] = ()
    extras: tuple[str, ...] = ()
    temperature: float = 1.0
    clutter_bias: float = 0.0
    script: str = ""

    @property
    def matchers(self) -> tuple[str, ...]:
        """Those that the model serves. The last is the best, and the default."""
        return PAPER_MATCHERS * bool(self.sift_patches) + ("weighted",) * bool(self.grid_patches)

    def checked_matcher(self, matcher: str | None) -> str:
        if matcher is None:
            return self.matchers[-1]
        if matcher not in MATCHERS:
            raise InputError(
                f"There is no matcher called {matcher[:40]!r}: choose from {', '.join(MATCHERS)}."
            )
        if matcher not in self.matchers:
            preset = "tuned" if matcher == "weighted" else "paper"
            raise InputError(
                f"{self.name} cannot serve the {matcher} matcher: train it with the {preset} preset."
            )
        return matcher

    def patch(self, label: str, matcher: str) -> Patch:
        patches = self.grid_patches if matcher == "weighted" else self.sift_patches
        return patches[(self.labels + self.extras).index(label)]

    def only(self, name: str, labels: Collection[str]) -> "Model":
        """The same model with fewer classes."""
        kept = [index for index, label in enumerate(self.labels) if label in labels]
        sift, grid = (
            (*(patches[index] for index in kept), *patches[len(self.labels) :]) if patches else ()
            for patches in (self.sift_patches, self.grid_patches)
        )
        labels = tuple(self.labels[index] for index in kept)
        return replace(self, name=name, labels=labels, sift_patches=sift, grid_patches=grid)

    def costs(self, descriptors: Array, with_extras: bool = False) -> Array:
        """The weighted matcher's cost for each crop and patch."""
        return total_costs(descriptors, self._prototypes if with_extras else self._prototypes_without_extras)

    def probabilities(self, descriptors: Array, with_extras: bool = False) -> Array:
        """(crops, labels [+ extras] + 1), calibrated. The last column is the chance of no character."""
        classes = len(self.labels) + with_extras * len(self.extras)
        return probabilities(
            self.costs(descriptors, with_extras), classes, self.temperature, self.clutter_bias
        )

    @cached_property
    def _prototypes(self) -> Array:
        return stacked(self.grid_patches)

    @cached_property
    def _prototypes_without_extras(self) -> Array:
        count = len(self.labels)
        return stacked(self.grid_patches[:count] + self.grid_patches[count + len(self.extras) :])
