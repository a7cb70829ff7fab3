"""How a setting is declared, once, for sliders, links, files, validation, stories and the docs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scenetext_core.errors import InputError


@dataclass(frozen=True)
class Setting:
    """What people need to know about one setting. It is either a number in a range or one of `choices`."""

    label: str
    help: str
    group: str
    source: str = "ours"
    low: float = 0
    high: float = 1
    step: float = 0.01
    unit: str = ""
    symbol: str = ""
    choices: tuple[str, ...] = ()
    printed: float | None = None  # the paper's value
    remeasures: bool = False  # moving it means searching the picture again
    bound: Literal["least", "most", ""] = ""  # for a limit, which kind it is
    failure: str = ""  # for a limit, what is wrong with something on its wrong side
    is_open_ended: bool = False  # the far end of the slider means no limit
    unset: str = ""  # for a number that is no limit and may be None, the caption of that choice


def number(
    group: str, label: str, text: str, span: tuple[float, float, float], default: object = ..., **more: Any
) -> Any:
    """A field of a `Settings` class. `span` is its slider's low end, high end and step.

    Without a default it is required, unless it has a printed value: such a limit is off until it is set.
    """
    field: Any = Field(None if "printed" in more else default, ge=span[0], le=span[1])
    field.metadata.append(Setting(label, text, group, low=span[0], high=span[1], step=span[2], **more))
    return field


def choice(group: str, label: str, text: str, *choices: str, default: object = ..., **more: Any) -> Any:
    field: Any = Field(default, pattern=f"^({'|'.join(choices)})$")
    field.metadata.append(Setting(label, text, group, choices=choices, **more))
    return field


class Settings(BaseModel):
    """Frozen, hashable and flat: every field is one number or one word, or None for a limit that is off."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    @cache
    def described(cls) -> dict[str, Setting]:
        """Each declared field's description, in order of declaration."""
        return {
            name: note
            for name, field in cls.model_fields.items()
            for note in field.metadata
            if isinstance(note, Setting)
        }

    @classmethod
    def is_whole(cls, name: str) -> bool:
        """Whether the setting takes whole numbers only."""
        kind = cls.model_fields[name].annotation
        return kind is int or int in get_args(kind)

    def changed(self, changes: Mapping[str, object]) -> Self:
        """A copy with `changes`, which may hold numbers as text. Raises `InputError` for a bad one."""
        try:
            return self.model_validate({**vars(self), **changes})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])[:60]
            if name not in type(self).model_fields:
                raise InputError(f"There is no setting called {name!r}.") from None
            choices = self.described()[name].choices if name in self.described() else ()
            reason = f"choose from {', '.join(choices)}" if choices else problem["msg"].lower()
            raise InputError(f"The setting {name!r} is not valid: {reason}.") from None

    def differences(self, base: Self) -> dict[str, Any]:
        """The fields whose values differ from those of `base`."""
        return {name: value for name, value in self if value != getattr(base, name)}

    def limit(self, name: str) -> float:
        """The value of a limit, which is infinite when it is off."""
        about, value = self.described()[name], getattr(self, name)
        if value is None or (about.is_open_ended and value == about.high):
            return -math.inf if about.bound == "least" else math.inf
        return value

    def passes(self, name: str, values: Any) -> Any:
        """Whether a number, or each of an array, is within the limit called `name`."""
        limit, is_least = self.limit(name), self.described()[name].bound == "least"
        rounding = 2e-7 * abs(limit) if math.isfinite(limit) else 0  # 3/5 in 32 bits is a hair over 0.6
        return values >= limit - rounding if is_least else values <= limit + rounding
