"""Which way up each line is: the way in which it looks readable, or else the way of its page."""

from collections.abc import Callable, Sequence

import numpy as np

from scenetext_core.elements import Line
from scenetext_core.geometry import outline_size
from scenetext_core.reading.ctc.symbols import UPSIDE_DOWN
from scenetext_core.reading.ctc.views import View
from scenetext_core.reading.order import page_angle
from scenetext_core.reading.outlines import run_of, turned

_CLEAR = 0.8  # a line with this merit that runs with its page is tried no other way
_WITH_THE_PAGE = 0.25  # merit, for running in the page's direction and not across it
_STUBBY = 1.5  # a finder cannot tell the length from the height of a line with a smaller ratio


def upright_views(lines: Sequence[Line], view_of: Callable[[Line], View]) -> list[View]:
    tried = [{0: view_of(line)} for line in lines]
    views = [_best(own, view_of, 0.0) for own in tried]
    if len(lines) < 2 or not (runs := [run_of(view.line.polygon) for view in views if view.merit > 0.5]):
        return views
    angle = page_angle(np.array(runs))
    return [_best(own, view_of, angle) for own in tried]


def _best(tried: dict[int, View], view_of: Callable[[Line], View], angle: float) -> View:
    """`tried` holds the views made so far by their quarter turns, and gains those that are worth a try."""
    first = tried[0]
    length, height = outline_size(first.line.polygon)
    is_astray = first.agreement(angle) < 0.5
    turns = [2] if is_astray or first.transcript.whole_look[UPSIDE_DOWN] > 0.2 else []
    is_stubby = len(first.line.polygon) == 4 and length < _STUBBY * height
    if is_stubby and (is_astray or (_STUBBY * length < height and first.merit < _CLEAR)):
        turns += [1, 3]
    for quarters in turns:
        if quarters not in tried:
            tried[quarters] = view_of(turned(first.line, quarters))
    if len(tried) == 1:
        return first
    return max(tried.values(), key=lambda view: view.merit + _WITH_THE_PAGE * view.agreement(angle))
