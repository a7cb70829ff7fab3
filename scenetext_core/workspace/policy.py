"""What a host chooses about workspaces, and what a key to one looks like."""

import math
import os
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from scenetext_core.errors import InputError
from scenetext_core.wording import counted

_DAY_SECONDS = 24 * 60 * 60
_SHORTEST_SECONDS = 5  # a server notes who is there every 2 s, and nobody may lose work between two looks


@dataclass(frozen=True)
class Policy:
    """A visit ends `visit_seconds` after its last connection. With `keep_days` at 0, its work goes then."""

    folder: Path
    keep_days: float = 14
    visitor_mb: float = 4000
    server_mb: float = 20_000
    visit_seconds: float = 120

    @classmethod
    def from_environment(cls) -> Policy:
        usual = platformdirs.user_data_path("scenetext", appauthor=False) / "workspaces"
        return cls(
            Path(os.environ.get("SCENETEXT_WORKSPACES") or usual).absolute(),
            _number("SCENETEXT_KEEP_DAYS", cls.keep_days),
            _number("SCENETEXT_VISITOR_MB", cls.visitor_mb),
            _number("SCENETEXT_UPLOADS_MB", cls.server_mb),
            max(_SHORTEST_SECONDS, _number("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", cls.visit_seconds)),
        )

    @property
    def keep_seconds(self) -> float:
        return max(_SHORTEST_SECONDS, self.keep_days * _DAY_SECONDS or self.visit_seconds)

    @property
    def how_long(self) -> str:
        """
        >>> [Policy(Path(), days).how_long for days in (14, 1.5, 0)]
        ['for 14 days after your last visit', 'for 36 hours after your last visit', 'for this visit only']
        """
        if not self.keep_days:
            return "for this visit only"
        seconds = round(self.keep_seconds)
        units = {"day": _DAY_SECONDS, "hour": 3600, "minute": 60, "second": 1}
        unit = next(unit for unit, size in units.items() if not seconds % size or seconds >= 10 * size)
        return f"for {counted(seconds // units[unit], unit)} after your last visit"


def new_key() -> str:
    return secrets.token_hex(32)


def is_key(text: object) -> bool:
    """A hash of a key, which names its folder, looks the same."""
    return isinstance(text, str) and bool(re.fullmatch("[0-9a-f]{64}", text))


def _number(name: str, default: float) -> float:
    with suppress(ValueError):
        if 0 <= (value := float(os.environ.get(name) or default)) < math.inf:
            return value
    raise InputError(f"{name} must be a number, 0 or more.")
