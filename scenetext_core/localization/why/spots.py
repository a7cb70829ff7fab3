"""What lies under a spot of the picture. Spots are (x, y) in pixels of the full picture."""

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.result import Localization
from scenetext_core.localization.tuned import clues_of

SLACK = 3  # working pixels by which a finger may miss
_LOOKED_AT = 40


def line_at(result: Localization, x: float, y: float) -> int | None:
    """The place in `result.lines` of a line whose outline holds the spot."""
    return next((k for k, line in enumerate(result.lines) if holds(line.polygon, x, y)), None)


def holds(polygon: Array, x: float, y: float) -> bool:
    return cv2.pointPolygonTest(polygon.astype(np.float32), (float(x), float(y)), False) >= 0


def region_at(result: Localization, x: float, y: float) -> int | None:
    """The region that someone pointing here most likely means: a letter, rather than its hole or its sign."""
    regions, spot = result.regions, np.array([x, y]) / result.scale
    away = np.maximum(regions.box[:, :2] - spot, spot - regions.box[:, 2:]).max(axis=1)
    if (line := line_at(result, x, y)) is not None:
        rows = np.flatnonzero(
            np.isin(result.groups.label, np.flatnonzero(result.line_of == result.line_groups[line]))
        )
        return int(rows[np.argmin(away[rows].clip(0) + 1e-3 * np.hypot(*(regions.centroid[rows] - spot).T))])

    is_small = regions.size.prod(axis=1) < 0.1 * result.measurement.planes.gray.size
    rows = np.flatnonzero(away <= SLACK + is_small * 0.15 * regions.minor)
    rows = rows[np.argsort(regions.area[rows], kind="stable")[:_LOOKED_AT]]
    is_on = np.array([_is_on(result, row, spot) for row in rows.tolist()], np.bool_)
    if clues := clues_of(result):
        promise = 4 * clues.score[rows] + clues.shape_score[rows]
    else:
        company = np.append(result.groups.sizes, 0)[result.groups.label[rows]]
        promise = 2 * np.sqrt(result.measurement.texture[rows]) + 0.2 * np.minimum(company, 3)
    is_meant = is_on | (is_small[rows] & (promise > 0.5))
    merit = promise + 0.6 * is_on - 0.03 * np.log(regions.area[rows])
    return int(rows[is_meant][merit[is_meant].argmax()]) if is_meant.any() else None


def _is_on(result: Localization, region: int, spot: Array) -> bool:
    x, y = (spot - result.regions.box[region, :2]).astype(int)
    rows, columns = (slice(max(at - SLACK, 0), max(at + SLACK + 1, 0)) for at in (y, x))
    return bool(result.measurement.planes.mask(result.regions, region)[rows, columns].any())
