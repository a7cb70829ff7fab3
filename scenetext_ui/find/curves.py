"""The curve of the live score under each slider.

The page only leaves a request. The browser fetches the curves once it has drawn, as a style sheet, and they
are worked out while no page is running, so that they never hold up a slider.
"""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from scenetext_ui import idle, visit

if TYPE_CHECKING:
    from scenetext_ui.find.score import Score

Slider = tuple[str, ...]  # the names of the settings that its handles move

_SCRIPT = Path(__file__).with_name("curves.js").read_text(encoding="utf-8")
CRISP = "vector-effect='non-scaling-stroke'"
_MATTERS, _FLAT = "%232f86d0", "%238593a6"
_worker = ThreadPoolExecutor(1, "curves")
_requests: WeakValueDictionary[str, _Curves] = WeakValueDictionary()  # each is held by its visitor alone


class _OutOfDate(Exception):
    pass


@dataclass(eq=False)
class _Curves:
    score: Score
    sliders: tuple[Slider, ...]
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    is_wanted: bool = True
    sheet: str | None = None

    def work_out(self) -> str:
        from scenetext_core.evaluation.one_picture import PictureScorer

        if self.sheet is None:
            result, reference = self.score.result, self.score.reference
            scorer = PictureScorer(result.measurement, reference.truth, reference.protocol, self._pause)
            rules = []
            for names in self.sliders:
                curves = [scorer.curve(result.settings, name) for name in names]
                rules.append(background(names, "curve", "0 -106 100 112", _paths(curves)))
            self.sheet = "\n".join(rules)
        return self.sheet

    def _pause(self) -> None:
        idle.wait()
        if not self.is_wanted:
            raise _OutOfDate


def request(score: Score, sliders: list[Slider]) -> None:
    """Ask for the curves of these sliders. One that searches the picture again gets none, as that is slow."""
    described = score.result.settings.described()
    quick = tuple(
        names for names in sliders if not (described[names[0]].remeasures or described[names[0]].choices)
    )
    curves = visit.scratch().get("curves")
    if curves is None or curves.score is not score or curves.sliders != quick:
        if curves:
            curves.is_wanted = False
        curves = visit.scratch()["curves"] = _Curves(score, quick)
        _requests[curves.token] = curves
    mount = st.components.v2.component("scenetext_curves", js=_SCRIPT, isolate_styles=False)
    mount(key="curves", data={"address": f"curves/{curves.token}" if quick and score.is_ready else None})


async def _answer(request: Request) -> Response:
    if curves := _requests.get(request.path_params["token"]):
        try:
            sheet = await asyncio.get_running_loop().run_in_executor(_worker, curves.work_out)
            return Response(sheet, media_type="text/css", headers={"Cache-Control": "no-store"})
        except _OutOfDate:
            pass
    return Response(status_code=204)


ROUTE = Route("/curves/{token}", _answer)


def background(slider: Slider, name: str, view_box: str, marks: str) -> str:
    """A rule that gives a slider the picture `--name`, which theme.css stretches over its length."""
    frame = f"xmlns='http://www.w3.org/2000/svg' viewBox='{view_box}' preserveAspectRatio='none'"
    svg = f"<svg {frame}>{marks}</svg>".replace("<", "%3C").replace(">", "%3E")
    return f'.st-key-setting-{slider[0]} {{ --{name}: url("data:image/svg+xml,{svg}"); }}'


def _paths(curves: list[dict[float, float]]) -> str:
    """F from 0 to 100, upward. That of an upper handle is dashed, and a flat one is gray."""
    paths = ""
    for curve, dashes in zip(curves, ("none", "4 3"), strict=False):
        low, high = min(curve), max(curve)
        points = " ".join(f"{100 * (at - low) / (high - low):.1f},{-f:.0f}" for at, f in curve.items())
        color = _MATTERS if len(set(curve.values())) > 1 else _FLAT
        look = f"fill='none' stroke='{color}' stroke-width='1.5' stroke-dasharray='{dashes}' {CRISP}"
        paths += f"<polyline points='{points}' {look}/>"
        paths += f"<polygon points='0,0 {points} 100,0' fill='{color}' opacity='.1'/>"
    return paths
