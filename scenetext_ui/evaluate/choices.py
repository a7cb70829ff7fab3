"""A choice that the page itself also changes, as when an upload arrives."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st


def choose[T](
    widget: Callable[..., Any],
    label: str,
    captions: Mapping[T, str],
    shown: T,
    on_pick: Callable[[T], None],
    **looks: Any,
) -> None:
    """Show `shown`, and tell `on_pick` of the visitor's next choice. No two captions may be the same.

    When the page has changed the choice, the widget is a new one. A message from the browser that was
    already on its way holds the old one's value, and would pass for the visitor choosing that again.
    """
    state, by_caption = st.session_state, {caption: value for value, caption in captions.items()}
    count = f"evaluate.{label}"
    if state.get(f"{count}.{state.get(count)}") != captions[shown]:
        state[count] = state.get(count, 0) + 1
        state[f"{count}.{state[count]}"] = captions[shown]
    key = f"{count}.{state[count]}"
    widget(label, list(by_caption), key=key, on_change=lambda: on_pick(by_caption[state[key]]), **looks)
