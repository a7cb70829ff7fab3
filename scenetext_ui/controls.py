"""Sliders made from declared settings. Their values travel in the link."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

import streamlit as st

from scenetext_core.errors import InputError
from scenetext_core.settings import Setting, Settings
from scenetext_ui import link
from scenetext_ui.text import plain

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Controls(Generic[S]):
    """This visitor's changes to `defaults`. In the link each is named `prefix` + the setting's name."""

    defaults: S
    prefix: str = ""

    @property
    def described(self) -> dict[str, Setting]:
        return _described(type(self.defaults))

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
            written = f"{value:.10g}" if isinstance(value, float) else value
            link.put(self.prefix + name, None if value == getattr(self.defaults, name) else written)

    def reset(self) -> None:
        self.change({name: getattr(self.defaults, name) for name in self.described})

    def slider(self, *names: str, label: str = "", **looks: Any) -> None:
        """The control of one setting, or one slider with two handles for a lower and an upper limit."""
        about, settings = self.described[names[0]], self.settings
        values = [getattr(settings, name) for name in names]
        shown = tuple(sorted(values)) if len(names) > 1 else values[0]
        key = link.seeded(f"setting-{self.prefix}{names[0]}", shown)

        def moved() -> None:
            value = st.session_state[key]
            self.change(dict(zip(names, value if len(names) > 1 else [value], strict=True)))

        looks = {"key": key, "on_change": moved, "help": self.help(*names), **looks}
        label = label or about.label
        if about.choices:
            st.segmented_control(label, about.choices, format_func=str.capitalize, required=True, **looks)
        else:
            number = int if type(settings).model_fields[names[0]].annotation is int else float
            low = number(min(self.described[name].low for name in names))
            high = number(max(self.described[name].high for name in names))
            unit = about.unit.replace("%", "%%")
            if len(names) > 1:
                looks["value"] = (low, high)  # tells Streamlit of the second handle
            st.slider(label, low, high, step=number(about.step), format=f"%g {unit}".strip(), **looks)

    def help(self, *names: str) -> str:
        about = self.described[names[0]]
        sentences = " ".join(dict.fromkeys(self.described[name].help for name in names))
        start = " to ".join(str(getattr(self.defaults, name)) for name in names)
        return f"{sentences}\n\nStarts at {start}. Source: {about.source}."


@cache
def _described(kind: type[Settings]) -> dict[str, Setting]:
    return kind.described()


@lru_cache(256)
def _changed(defaults: S, changes: tuple[tuple[str, str], ...]) -> S:
    return defaults.changed(dict(changes))
