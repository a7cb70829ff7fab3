"""The stage that lost a label, as far as regions and groups tell it."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.accounts import Loss
from scenetext_core.localization.regions.groups import Groups

if TYPE_CHECKING:
    from scenetext_core.localization.regions.result import RegionLocalization

GRID = 96  # samples along a label's longer side
ENOUGH = 0.3  # the share of a label that its letters' boxes must cover for it to count as still there


def diagnose(
    result: RegionLocalization,
    polygon: Array,
    groupings: Mapping[Loss, Groups],
    loss_of: Callable[[int], Loss],
) -> Loss:
    """`groupings` may each have scattered the label's letters. `loss_of` tells why a group is no line."""
    label = _Label(np.asarray(polygon, float) / result.scale)
    covered = label.share([line.polygon / result.scale for line in result.lines])
    if covered > ENOUGH:
        return Loss("outline", "cut short or too tight" if covered < 0.8 else "split, merged or too loose")

    regions, letters = result.regions, label.letters(result)
    if label.share(regions.corners[letters]) < ENOUGH:
        return Loss("regions", "no regions formed on its letters")
    kept = letters[result.selection.kept[letters]]
    if label.share(regions.corners[kept]) < ENOUGH:
        ((setting, _),) = Counter(result.selection.dropped_by[np.setdiff1d(letters, kept)]).most_common(1)
        return Loss("region filter", result.settings.described()[setting].label.lower())

    def main_group(groups: Groups) -> int:
        return int(np.bincount(groups.label[kept], regions.major[kept]).argmax())

    for loss, groups in groupings.items():
        if label.share(regions.corners[kept[groups.label[kept] == main_group(groups)]]) < ENOUGH / 2:
            return loss
    group = main_group(result.groups)
    return Loss("outline", "drawn elsewhere") if result.is_text[group] else loss_of(group)


def missed_letter(result: RegionLocalization, polygon: Array) -> int | None:
    """The likeliest letter in a label, if possible one that no line holds and that the filter kept."""
    letters = _Label(np.asarray(polygon, float) / result.scale).letters(result)
    is_held = np.array(
        [result.line_at(*at) is not None for at in result.regions.centroid[letters] * result.scale]
    )
    size = result.regions.major[letters] / result.regions.major[letters].max(initial=1)
    merit = result.promise(letters) + size + result.selection.kept[letters] - 10 * is_held
    return int(letters[merit.argmax()]) if len(letters) else None


class _Label:
    """A label in working pixels, drawn on a small grid."""

    def __init__(self, polygon: Array) -> None:
        self._origin = polygon.min(axis=0)
        self._zoom = GRID / np.maximum(np.ptp(polygon, axis=0), 1)
        self._polygon, self._inside = polygon.astype(np.float32), self._drawn([polygon])
        self._height = 2 * cv2.contourArea(self._polygon) / max(cv2.arcLength(self._polygon, True), 1)

    def share(self, polygons: Array | list[Array]) -> float:
        return float(self._drawn(polygons)[self._inside].mean())

    def letters(self, result: RegionLocalization) -> Array:
        """The regions that lie in it and are not specks."""
        regions = result.regions
        at = (regions.centroid - self._origin) * self._zoom
        near = np.flatnonzero(((at >= 0) & (at <= GRID)).all(axis=1) & (regions.major > 0.3 * self._height))
        depths = [
            min(
                cv2.pointPolygonTest(self._polygon, corner, True)
                for corner in regions.corners[row, ::2].tolist()
            )
            for row in near
        ]
        return near[np.array(depths) > -0.4 * self._height - 2]

    def _drawn(self, polygons: Array | list[Array]) -> Array:
        canvas = np.zeros((GRID + 1, GRID + 1), np.uint8)
        for polygon in polygons:
            points = ((polygon - self._origin) * self._zoom).clip(-1e4, 1e4)
            cv2.fillPoly(canvas, [points.round().astype(np.int32)], (1,))
        return canvas > 0
