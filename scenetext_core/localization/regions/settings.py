"""The settings for finding and filtering regions, which the MSER paper leaves open."""

from typing import Any

from scenetext_core.localization.method import Changes, LocalizationSettings
from scenetext_core.settings import choice, number

REGIONS, OUTLINES = "Regions", "Outlines"
_EAGERNESS = {"Strict": -2, "Careful": -1, "Balanced": 0, "Eager": 1, "Very eager": 2}
_ODDS_A_STEP = 3
USUAL_SIDE = 1024
_TEXT_SIZES: dict[str, dict[str, float]] = {
    "Small print": {"working_side": 2, "region_cap": 3, "min_area": 0.5},
    "Usual": {"working_side": 1, "region_cap": 1, "min_area": 1},
    "Large only": {"working_side": 0.5, "region_cap": 1, "min_area": 4},
}


# fmt: off
def working_side(unset: str = "") -> Any:
    return number(
        REGIONS, "Working size", "The photo's longer side while it is searched. Raise it for small print in "
        "a large photo; doubling it takes four times as long.", (256, 2560, 128), unit="px", remeasures=True,
        unset=unset)


def region_cap(is_open_ended: bool = False) -> Any:
    return number(
        REGIONS, "Most regions", "Only this many regions go on, the best first. Raise it for a page of text.",
        (10, 8000, 10), bound="most", failure="it ranks too low among the photo's regions",
        is_open_ended=is_open_ended)


def mser_delta() -> Any:
    return number(
        REGIONS, "Stability range", "Over how many gray levels a region must keep its size. Lower it for "
        "faded text.", (2, 30, 2), unit="levels", symbol="Δ", remeasures=True)


def mser_variation() -> Any:
    return number(
        REGIONS, "Allowed growth", "How much a region may grow over that range. Raise it for blurred text.",
        (0.05, 2, 0.05), remeasures=True)


def polarity(remeasures: bool = False) -> Any:
    return choice(
        REGIONS, "Dark or light text", "Look for text darker than its ground, lighter, or both.",
        "both", "dark", "light", remeasures=remeasures)


def margin() -> Any:
    return number(
        OUTLINES, "Margin", "Room round each outline, in line heights. Raise it for looser outlines.",
        (0, 0.5, 0.01))


class RegionSettings(LocalizationSettings):
    """Sizes in pixels are those of the picture as it is searched."""

    working_side: int = working_side()
    color_planes: str = choice(
        REGIONS, "Color planes", "Also look for text that differs from its ground only in color.",
        "on", "off", remeasures=True)
    mser_delta: int = mser_delta()
    mser_variation: float = mser_variation()
    polarity: str = polarity()
    min_area: int = number(
        REGIONS, "Smallest region", "Regions with fewer pixels are dropped. Lower it for small print.",
        (10, 1000, 1), unit="px", bound="least", failure="it is too small")
    max_area: float = number(
        REGIONS, "Largest region", "Regions that cover more of the photo are dropped. Raise it for "
        "close-ups.", (0.1, 100, 0.1), unit="%", bound="most", failure="it covers too much of the photo")
    max_aspect: float = number(
        REGIONS, "Longest shape", "Most that a region's length may be of its width. Raise it for I, l and "
        "joined scripts.", (1, 60, 0.5), unit="×", bound="most", failure="it is too long for its width")
    region_cap: int = region_cap()
    margin: float = margin()
    # fmt: on

    def shortcuts(self) -> dict[str, dict[str, Changes]]:
        usual = dict(self) | {"working_side": self.working_side or USUAL_SIDE}
        sizes: dict[str, Changes] = {
            caption: {name: int(self._within(name, usual[name] * by)) for name, by in factors.items()}
            for caption, factors in _TEXT_SIZES.items()
        }
        sizes["Usual"]["working_side"] = self.working_side
        eagerness = {caption: self._more_eager(steps) for caption, steps in _EAGERNESS.items()}
        return {"How eager": eagerness, "Text size": sizes}

    def _more_eager(self, steps: int) -> Changes:
        raise NotImplementedError

    def _lower_odds(self, steps: int, *scores: str) -> Changes:
        """Each step divides the odds that these scores must reach."""
        factor, limits = _ODDS_A_STEP**-steps, {name: getattr(self, name) for name in scores}
        return {
            name: self._within(name, round(limit * factor / (limit * factor + 1 - limit), 3))
            for name, limit in limits.items()
        }

    def _within(self, name: str, value: float) -> float:
        about = self.described()[name]
        return min(max(value, about.low), about.high)
