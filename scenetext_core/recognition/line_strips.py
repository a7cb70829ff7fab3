"""A line as the line reader and the finder's checker take it, in training and in use alike."""

from scenetext_core.geometry import Array
from scenetext_core.recognition.crops import dark_on_light, standardized

HEIGHT = 40  # enough for Thai's two tiers of marks
STEP = 4  # pixels from one column of answers to the next


def strip_width(aspect: float, count: int = 0) -> int:
    """For a line `aspect` times as long as it is tall. Short ones may be cramped, so they get more.

    Where the `count` of its characters is known, narrow ones get room, and wide ones less.
    """
    width = 28 * aspect + 28
    if count:
        width = min(max(width, 14 * count + 20), 24 * count + 40)
    return STEP * round(width / STEP)


def network_input(gray: Array) -> Array:
    return standardized(dark_on_light(gray))
