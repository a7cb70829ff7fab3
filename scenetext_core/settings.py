"""How a setting is declared, once, for sliders, links, files, validation and the docs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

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


def declare(default: float | str, about: Setting) -> Any:
    """A field of a `Settings` class, validated by its description."""
    field: Any
    if about.choices:
        field = Field(default, pattern=f"^({'|'.join(about.choices)})$")
    else:
        field = Field(default, ge=about.low, le=about.high)
    field.metadata.append(about)
    return field


class Settings(BaseModel):
    """Frozen, hashable and flat: every field is one number or one word."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def described(cls) -> dict[str, Setting]:
        """Each declared field's description, in order of declaration."""
        return {
            name: note
            for name, field in cls.model_fields.items()
            for note in field.metadata
            if isinstance(note, Setting)
        }

    def changed(self, changes: Mapping[str, object]) -> Self:
        """A copy with `changes`, which may hold numbers as text. Raises `InputError` for a bad one."""
        try:
            return self.model_validate({**self.model_dump(), **changes})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])[:60]
            if name not in type(self).model_fields:
                raise InputError(f"There is no setting called {name!r}.") from None
            raise InputError(f"The setting {name!r} is not valid: {problem['msg'].lower()}.") from None

    def differences(self, base: Self) -> dict[str, Any]:
        """The fields whose values differ from those of `base`."""
        return {name: value for name, value in self if value != getattr(base, name)}
