"""The filter and the cap on regions (section III-A of the MSER paper)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.localization.regions.settings import RegionSettings

KEPT = ""


@dataclass(frozen=True, eq=False)
class Selection:
    """`values[name]` holds each region's value on the scale of the limit `name`, in the order tested."""

    values: dict[str, Array]
    dropped_by: Array  # the name of the first setting that each region fails, or KEPT

    @cached_property
    def kept(self) -> Array:
        return self.dropped_by == KEPT


def select_regions(
    regions: Regions,
    picture_area: float,
    settings: RegionSettings,
    merit_name: str,
    merit: Array,
    compare: Callable[[Regions, Array], dict[str, Array]] | None = None,
    steps: Array | float = 1,
) -> Selection:
    """Filter by polarity, size, shape and `merit` (least: the setting `merit_name`), then keep the best.

    Before the cap, `compare` is told which regions have passed, and gives the values for further limits.
    `steps` are the working pixels to one of each region's own.
    """
    values = {
        "min_area": np.round(regions.area / steps**2),
        "max_area": 100 * regions.area / picture_area,
        "max_aspect": regions.major / regions.minor,
        merit_name: merit,
    }
    passes = {
        "polarity": (regions.is_light == (settings.polarity == "light")) | (settings.polarity == "both")
    }
    passes |= {name: settings.passes(name, column) for name, column in values.items()}
    if compare:
        compared = compare(regions, np.logical_and.reduce(list(passes.values())))
        values |= compared
        passes |= {name: settings.passes(name, column) for name, column in compared.items()}
    best_first = np.argsort(-merit, kind="stable")
    values["region_cap"] = np.empty(len(regions), int)
    values["region_cap"][best_first] = np.logical_and.reduce(list(passes.values()))[best_first].cumsum()
    passes["region_cap"] = settings.passes("region_cap", values["region_cap"])
    return Selection(values, np.select([~passed for passed in passes.values()], list(passes), KEPT))
