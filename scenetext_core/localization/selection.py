"""The filter and the cap on regions (section III-A)."""

from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.regions import Regions
from scenetext_core.localization.settings import LocalizationSettings

KEPT = ""


@dataclass(frozen=True, eq=False)
class Selection:
    """`values[name]` holds each region's value on the scale of the setting `name`, in the order tested."""

    values: dict[str, Array]
    dropped_by: Array  # the name of the first setting that each region fails, or KEPT

    @property
    def kept(self) -> Array:
        return self.dropped_by == KEPT


def select_regions(
    regions: Regions, picture_area: int, settings: LocalizationSettings, merit_name: str, merit: Array
) -> Selection:
    """Filter by polarity, size, shape and `merit` (least: the setting `merit_name`), then keep the best."""
    values = {
        "polarity": np.where(regions.is_light, "light", "dark"),
        "min_area": regions.area,
        "max_area": 100 * regions.area / picture_area,
        "max_aspect": regions.major / regions.minor,
        merit_name: merit,
    }
    passes = [
        (values["polarity"] == settings.polarity) | (settings.polarity == "both"),
        values["min_area"] >= settings.min_area,
        values["max_area"] <= settings.max_area,
        values["max_aspect"] <= settings.max_aspect,
        merit >= getattr(settings, merit_name),
    ]
    best_first = np.argsort(-merit, kind="stable")
    values["region_cap"] = np.empty(len(regions), int)
    values["region_cap"][best_first] = np.logical_and.reduce(passes)[best_first].cumsum()
    passes.append(values["region_cap"] <= settings.region_cap)
    return Selection(values, np.select([~passed for passed in passes], list(values), KEPT))
