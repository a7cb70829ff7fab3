"""The spot last clicked on the current picture. It travels in the link, and from page to page."""

import re

from scenetext_ui import link
from scenetext_ui.viewer import Click


def current() -> tuple[float, float] | None:
    found = re.fullmatch("([0-9]{1,6})_([0-9]{1,6})", link.get("spot"))
    return (float(found[1]), float(found[2])) if found else None


def pick(click: Click) -> None:
    link.put("spot", f"{click.x:.0f}_{click.y:.0f}")
