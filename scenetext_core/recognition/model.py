"""A character model: an alphabet, and what either method or both have learned of it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from html import escape

from scenetext_core.errors import InputError
from scenetext_core.recognition.alphabets import printed
from scenetext_core.recognition.matchers import MATCHERS
from scenetext_core.recognition.neural.prototypes import Prototypes
from scenetext_core.recognition.oap.codebook import Patch

MAX_CLASSES = 1000
MAX_LABEL_LENGTH = 100
MAX_PROTOTYPES = 1_000_000  # for each method


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`patches`, one for each of `labels`, serve the paper's matchers, and `prototypes` the neural one.

    `script` is set in the shipped models alone, which reading takes as a choice of alphabet.
    """

    name: str
    labels: tuple[str, ...]
    patches: tuple[Patch, ...] = ()
    prototypes: Prototypes | None = None
    script: str = ""

    @property
    def matchers(self) -> tuple[str, ...]:
        """The names of those that the model serves. The last is the default."""
        return tuple(name for name, matcher in MATCHERS.items() if matcher.can_use(self))

    def checked_matcher(self, name: str | None) -> str:
        """`name`, or the default. Raises `InputError` unless the model serves it."""
        if name is None:
            return self.matchers[-1]
        if name not in MATCHERS:
            raise InputError(f"There is no matcher called {name[:40]!r}: choose from {', '.join(MATCHERS)}.")
        if name not in self.matchers:
            preset = MATCHERS[name].preset
            raise InputError(
                f"{self.name} cannot serve the {name} matcher: train it with the {preset} preset."
            )
        return name

    def only(self, name: str, labels: Collection[str]) -> Model:
        """The same model with fewer classes."""
        dropped = [index for index, label in enumerate(self.labels) if label not in labels]
        return replace(
            self,
            name=name,
            labels=tuple(label for label in self.labels if label in labels),
            patches=tuple(patch for index, patch in enumerate(self.patches) if index not in dropped),
            prototypes=self.prototypes and self.prototypes.without(dropped),
        )

    def __repr__(self) -> str:
        return f"<Model {self.name[-80:]!r}: {len(self.labels):,} classes, for {', '.join(self.matchers)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """The model, how many crops it saw, and a sentence for each thing that was left out or fell short."""

    model: Model
    crops: int
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Training of {repr(self.model)[1:-1]}; {self.crops:,} crops, {len(self.notes):,} notes>"

    def _repr_html_(self) -> str:
        labels = " ".join(map(printed, self.model.labels[:200]))
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes[:30])
        return f"<p>{escape(repr(self)[1:-1])}</p><p>{escape(labels)}</p><ul>{notes}</ul>"
