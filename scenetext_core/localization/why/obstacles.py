"""The thresholds that a region, a link or a group falls foul of."""

from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.cascade import RESCUE_LIMITS, Verdict, rescue_differences
from scenetext_core.localization.graph import LIMITS, differences, spatial_distances
from scenetext_core.localization.result import Localization
from scenetext_core.localization.tuned import clues_of

_AT_LEAST = ("min_area", "min_contrast", "region_score", "link_score")
_NEAREST = 12  # neighbors weighed as the one that a region might have linked to
_PHRASES = {
    "min_area": "it has {} pixels and the least is {}",
    "max_area": "it covers {}% of the photo and the limit is {}%",
    "max_aspect": "it is {} times as long as it is wide and the limit is {}",
    "min_contrast": "its edge is {} gray levels deep and the least is {}",
    "region_score": "its region score is {} and the least is {}",
    "region_cap": "it ranks {} and only the best {} go on",
    "polarity": "it is {} and only {} text is looked for",
    "distance": "they are {} widths apart and the limit is {}",
    "color": "their colors differ by {} and the limit is {}",
    "size": "one is {} times the other's size and the limit is {}",
    "stroke": "one's strokes are {} times the other's and the limit is {}",
    "link_score": "their link score is {} and the least is {}",
    "link_count": "it is number {} among the nearest candidates and only {} are linked",
}


@dataclass(frozen=True)
class Obstacle:
    """`value` is on the wrong side of `limit`, which is the setting called `setting`."""

    setting: str
    value: float | str
    limit: float | str
    subject: str = ""  # for a test of the cascade, the attribute's name

    @property
    def phrase(self) -> str:
        if isinstance(self.value, str) or isinstance(self.limit, str):
            return _PHRASES[self.setting].format(self.value, self.limit)
        value, limit = _told_apart(self.value, self.limit)
        if self.subject:
            bound = "least" if self.value < self.limit else "limit"
            return f"its {self.subject} is {value} and the {bound} is {limit}"
        return (_PHRASES.get(self.setting) or _PHRASES[self.setting.partition("_")[2]]).format(value, limit)


def region_obstacles(result: Localization, region: int) -> list[Obstacle]:
    return _failed(result, {name: values[region].item() for name, values in result.selection.values.items()})


def group_obstacles(result: Localization, group: int, chain: str) -> list[Obstacle]:
    """Every test of the "strong" or "weak" chain that the group fails, not only the first."""
    found = []
    for test in result.cascade.tests:
        if bounds := getattr(test, chain):
            value = float(result.attributes(test.symbol, np.array([group]))[0])
            low, high = bounds.values(result.settings)
            found += [Obstacle(bounds.low, value, low, test.label)] if value < low else []
            found += [Obstacle(bounds.high, value, high, test.label)] if value > high else []
    return found


def missed_link(result: Localization, region: int) -> tuple[int, list[Obstacle]] | None:
    """The region of another group that this one came closest to linking to, and what stood between them.

    With no obstacles, the two were linked and then parted by line segmentation.
    """
    label, values = result.groups.label, {}
    if clues := clues_of(result):
        rows = np.flatnonzero((clues.pairs == region).any(axis=1))
        others, values["link_score"] = clues.pairs[rows].sum(axis=1) - region, clues.link_score[rows]
    else:
        others = np.flatnonzero((label >= 0) & ~_overlapping(result.regions.box, region))
        others = others[np.argsort(spatial_distances(result.regions, _paired(region, others)))[:_NEAREST]]
    values = dict(zip(LIMITS, differences(result.regions, _paired(region, others)).T, strict=True)) | values
    excess = (
        sum(_excess(result, name, column) for name, column in values.items()) + 0.02 * values["link_distance"]
    )
    excess[(label[others] < 0) | (label[others] == label[region])] = np.inf
    if not np.isfinite(excess).any():
        return None
    best = int(excess.argmin())
    found = _failed(result, {name: column[best].item() for name, column in values.items()})
    if not found:
        graph, distance = result.graph, values["link_distance"][best]
        nearer = graph.pairs[graph.is_candidate & (graph.differences[:, 0] < distance)]
        place = 1 + min(np.count_nonzero(nearer == end) for end in (region, others[best]))
        found = _failed(result, {"link_count": int(place)})
    return int(others[best]), found


def nearest_rescue(result: Localization, group: int) -> tuple[int, list[Obstacle]] | None:
    """The strong group that comes closest to rescuing this one, and what stands between them."""
    groups = result.groups
    is_strong = (result.cascade.verdict == Verdict.STRONG) & (np.arange(len(groups)) != group)
    strong, members = groups.order[is_strong.repeat(groups.sizes)], groups.members(group)[:200]
    if not len(strong):
        return None
    pairs = np.column_stack([members.repeat(len(strong)), np.tile(strong, len(members))])
    values = dict(zip(RESCUE_LIMITS, rescue_differences(result.regions, groups, pairs).T, strict=True))
    best = np.argmin(sum(_excess(result, name, column) for name, column in values.items()))
    found = _failed(result, {name: column[best].item() for name, column in values.items()})
    return int(groups.label[pairs[best, 1]]), found


def _failed(result: Localization, values: dict[str, float | str]) -> list[Obstacle]:
    found = []
    for name, value in values.items():
        limit = getattr(result.settings, name)
        if (
            limit not in ("both", value)
            if isinstance(value, str)
            else _excess(result, name, np.float64(value)) > 0
        ):
            found.append(Obstacle(name, value, limit))
    return found


def _excess(result: Localization, name: str, values: Array | np.float64) -> Array:
    """By what factor, as a logarithm, values miss their limit; 0 if they meet it."""
    factor = np.log(values + 1e-9) - np.log(getattr(result.settings, name) + 1e-9)
    return np.maximum(-factor if name in _AT_LEAST else factor, 0)


def _paired(region: int, others: Array) -> Array:
    return np.column_stack([np.full(len(others), region), others])


def _overlapping(box: Array, region: int) -> Array:
    """Regions that hold this one or lie in it, rather than beside it."""
    shared = (
        (np.minimum(box[:, 2:], box[region, 2:]) - np.maximum(box[:, :2], box[region, :2]))
        .clip(0)
        .prod(axis=1)
    )
    areas = (box[:, 2:] - box[:, :2]).prod(axis=1)
    return shared > 0.5 * np.minimum(areas, areas[region])


def _told_apart(value: float, limit: float) -> tuple[str, str]:
    """As few decimals as show that the two differ."""
    first = 0 if min(value, limit) >= 10 else 1 if min(value, limit) >= 1 else 2
    decimals = next((n for n in range(first, 6) if round(value, n) != round(limit, n)), 6)
    return f"{round(value, decimals):,g}", f"{limit:,g}"
