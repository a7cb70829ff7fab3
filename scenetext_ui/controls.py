"""Sliders made from declared settings. Their values travel in the link."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import streamlit as st

from scenetext_core.errors import InputError
from scenetext_core.settings import Setting, Settings
from scenetext_ui import link, streamlit_internals
from scenetext_ui.text import plain

_OFF = "off"
_MOVED = "slider-moved"
_HEAD_START_SECONDS = 0.06


@dataclass(frozen=True)
class Controls[S: Settings]:
    """This visitor's changes to `defaults`. In the link each is named `prefix` + the setting's name."""

    defaults: S
    prefix: str = ""

    @property
    def described(self) -> dict[str, Setting]:
        return self.defaults.described()

    @property
    def settings(self) -> S:
        linked = link.get_all([self.prefix + name for name in self.described])
        changes = [(name.removeprefix(self.prefix), value) for name, value in linked.items()]
        try:
            return _changed(self.defaults, tuple(changes))
        except InputError as error:
            st.warning(f"The link's settings were left out. {plain(error)}")
            self.reset()
            return self.defaults

    def change(self, changes: Mapping[str, Any]) -> None:
        for name, value in changes.items():
            written = f"{value:.10g}" if isinstance(value, float) else _OFF if value is None else value
            link.put(self.prefix + name, None if value == getattr(self.defaults, name) else written)

    def reset(self) -> None:
        self.change({name: getattr(self.defaults, name) for name in self.described})

    def slider(self, *names: str, label: str = "", **looks: Any) -> None:
        """The control of one setting, or one slider with two handles for a lower and an upper limit."""
        about, settings = self.described[names[0]], self.settings
        if about.unset and self._is_left_unset(names[0]):
            return
        values = [_position(settings, name) for name in names]
        shown = tuple(sorted(values)) if len(names) > 1 else values[0]
        key = link.seeded(f"setting-{self.prefix}{names[0]}", shown)

        def moved() -> None:
            value, st.session_state[_MOVED] = st.session_state[key], True
            self.change(dict(zip(names, value if len(names) > 1 else [value], strict=True)))

        looks = {"key": key, "on_change": moved, "help": self.help(*names), **looks}
        label = label or about.label
        if about.choices:
            st.segmented_control(label, about.choices, format_func=str.capitalize, required=True, **looks)
        else:
            number = int if settings.is_whole(names[0]) else float
            low = number(min(self.described[name].low for name in names))
            high = number(max(self.described[name].high for name in names))
            unit = about.unit.replace("%", "%%")
            if len(names) > 1:
                looks["value"] = (low, high)  # tells Streamlit of the second handle
            st.slider(label, low, high, step=number(about.step), format=f"%g {unit}".strip(), **looks)

    def _is_left_unset(self, name: str) -> bool:
        """A checkbox for a number that the method can choose itself."""
        about, is_unset = self.described[name], getattr(self.settings, name) is None
        start = about.low + (about.high - about.low) / 3 // about.step * about.step
        key = link.seeded(f"unset-{self.prefix}{name}", is_unset)
        st.checkbox(about.unset, key=key, on_change=self.change, args=({name: start if is_unset else None},))
        return is_unset

    def help(self, *names: str) -> str:
        about = self.described[names[0]]
        sentences = " ".join(dict.fromkeys(self.described[name].help for name in names))
        if about.printed is None:
            return f"{sentences}\n\nSource: {about.source}."
        printed = " to ".join(f"{self.described[name].printed:g}" for name in names)
        return f"{sentences}\n\n{about.source} prints {printed}."


@contextmanager
def behind_the_result() -> Iterator[None]:
    """After a move, hold back this part of the page, as a browser draws nothing while elements pour in."""
    if not st.session_state.pop(_MOVED, False):
        yield
        return
    due = time.monotonic() + _HEAD_START_SECONDS
    with streamlit_internals.sent_together():
        yield
        time.sleep(max(due - time.monotonic(), 0))


def _position(settings: Settings, name: str) -> Any:
    """Where a setting's handle stands. That of a limit that is off stands at the lenient end."""
    about = settings.described()[name]
    if about.choices:
        return getattr(settings, name)
    if not math.isfinite(value := settings.limit(name)):
        value = about.low if value < 0 else about.high
    return int(value) if settings.is_whole(name) else float(value)


@lru_cache(256)
def _changed[S: Settings](defaults: S, changes: tuple[tuple[str, str], ...]) -> S:
    described = defaults.described()
    off = {name: None for name, value in changes if value == _OFF and not described[name].choices}
    return defaults.changed(dict(changes) | off)
