"""What a lesson is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from streamlit.delta_generator import DeltaGenerator


@dataclass(frozen=True)
class Check:
    """Whether the task is done, and a sentence with the real numbers that says how things stand."""

    is_done: bool
    words: str


@dataclass(frozen=True)
class Lesson:
    """`show(control)` puts the one control in `control`, draws the picture, and checks the task.

    `name` stands in the link. `equation` is LaTeX; `idea`, `symbols` and `task` are Markdown.
    """

    name: str
    title: str
    idea: str
    equation: str
    symbols: str
    task: str
    show: Callable[[DeltaGenerator], Check]
