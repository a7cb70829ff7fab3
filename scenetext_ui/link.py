"""The state that a link reproduces: sample, stage, settings and the like, as short texts by name.

Each tab has its own values, which outlast a change of page, and its address shows those the page has read.
Whatever a tab changes is also kept in the workspace, for the next tab to begin with.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from scenetext_ui import browser, streamlit_internals, visit

_ADDRESSES_KNOWN = 200  # to tell a reload from someone's link
_NOT_KEPT = ("spot", "pick")  # they mean nothing on another tab's picture


def get(name: str, default: str = "") -> str:
    return get_all([name]).get(name, default)


def get_all(names: Sequence[str]) -> dict[str, str]:
    """The values of those of `names` that have one."""
    st.session_state.setdefault("link.read", set()).update(names)
    values = _values()
    for name in _outdated().intersection(names):
        put(name, None)
    return {name: values[name] for name in names if name in values}


def put(name: str, value: object | None) -> None:
    """Set a value, or with `None` return it to its default."""
    _outdated().discard(name)
    if value is None:
        _values().pop(name, None)
    else:
        _values()[name] = str(value)


def began_bare() -> bool:
    """Whether the visit began at an address with no values in it, and so not at someone's link."""
    return not st.session_state.get("link.began_with", True)


def began_with(name: str) -> bool:
    """Whether the address that the visit began at gave this value."""
    return name in st.session_state.get("link.began_with", ())


def choice(
    label: str,
    options: Mapping[str, str],
    name: str,
    widget: Callable[..., Any] | None = None,
    default: str | None = None,
    **looks: Any,
) -> str:
    """One of the keys of `options` (which maps them to captions), by a segmented control or `widget`."""
    default = default or next(iter(options))
    chosen = value if (value := get(name)) in options else default
    key = seeded(f"choice.{name}", chosen)
    if widget in (None, st.pills):
        looks["required"] = True
    (widget or st.segmented_control)(
        label,
        list(options),
        format_func=options.__getitem__,
        key=key,
        on_change=lambda: put(name, None if st.session_state[key] == default else st.session_state[key]),
        **looks,
    )
    return chosen


def step[T](label: str, steps: Sequence[T], name: str, default: T, **looks: Any) -> T:
    """One of `steps`, by a slider."""
    by_text = {str(value): value for value in steps}
    captions = {text: text for text in by_text}
    return by_text[choice(label, captions, name, st.select_slider, str(default), **looks)]


def seeded(key: str, value: object) -> str:
    """`key`, once the widget that will take it is set to show `value`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return key


def show_choices_again() -> None:
    """The `on_change` of a popover that holds a `choice`. While closed, it misses the value that is sent."""
    for key in [key for key in st.session_state if str(key).startswith("choice.")]:
        del st.session_state[key]


@contextmanager
def kept_in_address(page: str, pages: Sequence[str]) -> Iterator[None]:
    """Take the values from the address on arrival and on Back; write them to it after the page has run."""
    state, address = st.session_state, st.query_params.to_dict()
    state.setdefault("link.began_with", set(address))
    is_arrival, records = "link.read" not in state, visit.workspace().settings
    if state.get("link.opened", ...) != (opened := records.get("opened")):  # a saved workspace brings its own
        state.update({"link.opened": opened, "link.kept": records.get("link") or {}})
        state["link.values"] = dict(state["link.kept"])
    own_addresses = visit.workspace().held(
        "addresses", lambda: deque[dict[str, str]](maxlen=_ADDRESSES_KNOWN)
    )
    is_return = is_arrival and (
        address in list(own_addresses) or _to_keep(address).items() <= state["link.kept"].items()
    )
    if (is_arrival and address) or streamlit_internals.is_history_navigation():
        state["link.outdated"] = set(_values()) - set(address)
        _values().update(address)
    read = state["link.read"] = set()
    state["link.is_arriving"] = is_arrival
    try:
        yield
    finally:
        state["link.is_arriving"] = False
        if is_return:  # what a reloaded tab lacks, another tab may have set
            state["link.kept"] = {name: it for name, it in state["link.kept"].items() if name in _values()}
        else:
            keep_changes()
    _outdated().clear()
    shown = {name: value for name, value in sorted(_values().items()) if name in read}
    if shown not in list(own_addresses):
        own_addresses.append(shown)
    # Streamlit needs its own copy to reconnect. Told before `show_address` has run once, it adds history.
    if shown != address and state.get("link.was_shown"):
        st.query_params.from_dict(shown)
    browser.show_address(page, pages, urlencode(shown))
    state["link.was_shown"] = True


def keep_changes() -> None:
    """Only this tab's changes are written, so that those of another tab stand."""
    if st.session_state.get("link.is_arriving", True):
        return
    before, now, workspace = st.session_state["link.kept"], _to_keep(_values()), visit.workspace()

    def merged(kept: dict[str, str] | None) -> dict[str, str]:
        untouched = {name: value for name, value in (kept or {}).items() if name in now or name not in before}
        return untouched | dict(now.items() - before.items())

    if now != before and not workspace.folder.is_deleted:
        workspace.settings.update("link", merged)
        st.session_state["link.kept"] = now


def _to_keep(values: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if name not in _NOT_KEPT}


def _outdated() -> set[str]:
    """On Back, the values that the address lacks. This page drops those it reads; other pages keep theirs."""
    return st.session_state.setdefault("link.outdated", set())


def _values() -> dict[str, str]:
    return st.session_state.setdefault("link.values", {})
