"""Edge-enhanced MSER (Chen, Tsai, Schroth, Chen, Grzeszczuk and Girod, ICIP 2011).

Canny edges prune the MSERs, which parts letters that blur has joined. docs/baselines.md says what is ours.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scenetext_core.elements import Line
from scenetext_core.geometry import Array, reading_direction
from scenetext_core.images import Picture, PictureSource, load_picture
from scenetext_core.localization.baselines.edges import canny
from scenetext_core.localization.baselines.letters import LetterMeasurement, Letters
from scenetext_core.localization.baselines.result import BaselineLocalization
from scenetext_core.localization.baselines.settings import LETTERS, LINES, PAIRS, BaselineSettings, at_most
from scenetext_core.localization.cascade.graph import ratio
from scenetext_core.localization.method import Method, Preset
from scenetext_core.localization.regions import mser
from scenetext_core.localization.regions import settings as shared
from scenetext_core.settings import number

POLARITIES = ("dark", "bright")
MAX_LETTERS = 4000  # a run; a full page of small print has about this many
_SMALLEST_SIDE, _SMALLEST_AREA = 6, 10
_TEMPLATE_SIDE = 12
_PIXEL_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


# fmt: off
class ChenSettings(BaselineSettings):
    mser_delta: int = shared.mser_delta()
    mser_variation: float = shared.mser_variation()
    min_contrast: float = number(
        shared.REGIONS, "Least contrast", "Least step in gray across a region's boundary.", (0, 60, 0.5),
        unit="levels", remeasures=True)
    max_area: float = number(
        shared.REGIONS, "Largest region", "Regions that cover more of the photo are left out.",
        (0.1, 30, 0.1), unit="%", remeasures=True)
    canny: float = number(
        shared.REGIONS, "Edge strength", "Canny's upper threshold; the lower is half of it.", (20, 600, 10),
        remeasures=True)
    prune_reach: int = number(
        shared.REGIONS, "Pruning", "How far outside an edge the regions are cleared.", (0, 8, 1), unit="px",
        remeasures=True)
    max_holes: int = at_most(LETTERS, "Holes", "it has too many holes", "Most holes in a letter.", (0, 30, 1))
    max_stroke_variation: float = at_most(
        LETTERS, "Stroke variation", "its strokes vary too much", "How uneven a letter's strokes may be, as "
        "deviation over mean.", (0, 1, 0.01))
    stroke_ratio: float = at_most(
        PAIRS, "Stroke width difference", "one's strokes are too much thicker than the other's", "Most that "
        "one letter's strokes may be of the other's.", (1, 4, 0.05), unit="×")
    solidity: float = number(
        LINES, "Solid letter", "A letter that fills more of its convex hull counts as solid.", (0.3, 1, 0.01))
    max_solid_share: float = at_most(
        LINES, "Solid letters", "too many of its line's shapes are solid, as bricks are", "Largest share of "
        "solid letters in a line.", (0, 1, 0.05))
    max_likeness: float = at_most(
        LINES, "Likeness", "its line repeats one shape, as windows do", "Largest median correlation of "
        "neighboring letters.", (0, 1, 0.05))
# fmt: on


@dataclass(frozen=True, eq=False)
class ChenLetters(Letters):
    label: Array  # the working picture, with each letter's pixels set to its `number`
    number: Array
    stroke: Array
    stroke_variation: Array
    holes: Array
    solidity: Array
    template: Array  # the letter in a small square, with zero mean and unit length

    def letter_values(self) -> dict[str, Array]:
        return super().letter_values() | {
            "max_holes": self.holes,
            "max_stroke_variation": self.stroke_variation,
        }

    def pair_values(self, first: Array, second: Array) -> dict[str, Array]:
        return super().pair_values(first, second) | {
            "stroke_ratio": ratio(self.stroke[first], self.stroke[second])
        }

    def line_values(self, members: Array, angle: float, settings: ChenSettings) -> dict[str, float]:
        in_order = self.template[members[np.argsort(self.center[members] @ reading_direction(angle))]]
        return super().line_values(members, angle, settings) | {
            "max_solid_share": float((self.solidity[members] > settings.solidity).mean()),
            "max_likeness": min(float(np.median((in_order[1:] * in_order[:-1]).sum(axis=1))), 1),
        }


class ChenLocalization(BaselineLocalization):
    @cached_property
    def strokes(self) -> Array:
        """The pixels of the found lines' letters, at the working size."""
        masks = []
        for run, letters in enumerate(self.measurement.runs):
            assert isinstance(letters, ChenLetters)
            members = [member for row in self.text_rows if row.run == run for member in row.members]
            masks.append(np.isin(letters.label, letters.number[members]))
        return np.logical_or.reduce(masks)

    def stroke_mask(self) -> Array:
        return cv2.resize(self.strokes * np.uint8(255), (self.picture.width, self.picture.height)) > 127


def find_lines(source: PictureSource, polarities: tuple[str, ...] = POLARITIES) -> list[Line]:
    """The lines of dark text, of bright text, or of both runs together."""
    return detect(source, polarities).lines


def detect(source: PictureSource, polarities: tuple[str, ...] = POLARITIES) -> ChenLocalization:
    polarity = "both" if len(set(polarities)) > 1 else polarities[0].replace("bright", "light")
    settings = METHOD.preset_settings["chen"].changed({"polarity": polarity})
    assert isinstance(settings, ChenSettings)
    return ChenLocalization(measure(load_picture(source), settings), settings)


def measure(picture: Picture, settings: ChenSettings) -> LetterMeasurement:
    """A run for each polarity."""
    pixels = picture.pixels(settings.working_side)
    gray = cv2.normalize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.empty(0), 0, 255, cv2.NORM_MINMAX)
    if settings.smoothing:
        gray = cv2.GaussianBlur(gray, (0, 0), settings.smoothing)
    edges = canny(gray, settings.canny / 2, settings.canny, is_euclidean=True)
    zoom = np.divide((picture.width, picture.height), gray.shape[::-1])
    planes = [gray] * (settings.polarity != "light") + [255 - gray] * (settings.polarity != "dark")
    masks = (pruned(_mser_mask(plane, settings), plane, edges, settings.prune_reach) for plane in planes)
    return LetterMeasurement(picture, settings.measuring_key(), [_letters(mask, zoom) for mask in masks])


def pruned(mask: Array, plane: Array, edges: Array, reach: int) -> Array:
    """`mask` without what lies just outside the edges: up the gradient, until that turns downhill."""
    y, x = np.nonzero(edges & (mask * np.uint8(255)))
    dx, dy = (slope[y, x].astype(np.float32) for slope in cv2.spatialGradient(plane))
    length = np.maximum(np.maximum(np.abs(dx), np.abs(dy)), 1)
    mask, level = mask.copy(), plane[y, x]
    for step in range(1, reach + 1):
        rows = (y + step * dy / length).round().clip(0, mask.shape[0] - 1).astype(int)
        columns = (x + step * dx / length).round().clip(0, mask.shape[1] - 1).astype(int)
        rising = plane[rows, columns] >= level
        mask[rows[rising], columns[rising]] = 0
        level = plane[rows, columns][rising]
        x, y, dx, dy, length = (values[rising] for values in (x, y, dx, dy, length))
    return mask


def stroke_widths(mask: Array) -> Array:
    """For each pixel of `mask` in order, the distance to the ground on the ridge above it: half a stroke.

    >>> stroke_widths(np.ones((5, 9), np.uint8)).reshape(5, 9)[:, 4]
    array([3., 3., 3., 3., 3.], dtype=float32)
    """
    distance = cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, cv2.DIST_MASK_5)
    width, distance = distance.shape[1], distance.round().ravel()
    inside = np.flatnonzero(distance)
    uphill = np.zeros(len(distance), np.int64)
    best, highest = inside.copy(), distance[inside]
    for offset in (-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1):
        higher = distance[inside + offset] > highest
        best[higher] = inside[higher] + offset
        highest = distance[best]
    uphill[inside] = best
    while not np.array_equal(best, further := uphill[best]):
        uphill[inside] = best = further
    return distance[best]


def _mser_mask(plane: Array, settings: ChenSettings) -> Array:
    stable = mser.stable_regions(plane, settings.mser_delta, settings.mser_variation, settings.min_contrast)
    starts, stops = stable.table[:, mser.START], stable.table[:, mser.STOP]
    small = stops - starts <= settings.max_area / 100 * plane.size
    opened, closed = (np.bincount(ranks[small], minlength=plane.size + 1) for ranks in (starts, stops))
    return (np.cumsum(opened - closed) > 0).astype(np.uint8)[stable.rank[1:-1, 1:-1]]


def _letters(mask: Array, zoom: Array) -> ChenLetters:
    count, label, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    area = stats[:, cv2.CC_STAT_AREA]
    numbers = 1 + np.flatnonzero(
        ((stats[:, 2:4].max(axis=1) >= _SMALLEST_SIDE) & (area >= _SMALLEST_AREA))[1:]
    )
    numbers = numbers[np.argsort(-area[numbers], kind="stable")[:MAX_LETTERS]]
    owner, widths = label[mask > 0].astype(int), stroke_widths(mask).astype(float)
    mean, square = (
        np.bincount(owner, values, count)[numbers] / area[numbers] for values in (widths, widths**2)
    )
    box = np.hstack([stats[numbers, :2], stats[numbers, :2] + stats[numbers, 2:4]])
    patches, hulls, holes = [], [], []
    for own, (left, top, right, bottom) in zip(numbers, box, strict=True):
        patches.append(patch := (label[top:bottom, left:right] == own) * np.uint8(255))
        contours, _ = cv2.findContours(patch, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))
        corners = (np.concatenate(contours) + _PIXEL_CORNERS).reshape(-1, 2).astype(np.int32)
        hulls.append(cv2.convexHull(corners)[:, 0])
        holes.append(len(contours) - 1)
    return ChenLetters(
        zoom,
        box,
        hulls,
        label,
        numbers,
        stroke=mean,
        stroke_variation=np.sqrt(np.maximum(square - mean**2, 0)) / mean,
        holes=np.array(holes, int),
        solidity=area[numbers] / np.array([cv2.contourArea(hull) for hull in hulls]),
        template=_templates(patches),
    )


def _templates(patches: list[Array]) -> Array:
    """Rows whose dot products are the patches' correlations."""
    side = (_TEMPLATE_SIDE, _TEMPLATE_SIDE)
    rows = np.array(
        [cv2.resize(np.pad(patch, 1), side, interpolation=cv2.INTER_AREA) for patch in patches], float
    )
    rows = rows.reshape(len(patches), _TEMPLATE_SIDE**2)
    rows -= rows.mean(axis=1, keepdims=True)
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)).astype(np.float32)


METHOD = Method(
    "Chen et al.",
    ChenSettings,
    (Preset("chen", "Chen et al.", "Edge-enhanced MSER, the baseline that the MSER paper compares with."),),
    measure,
    ChenLocalization,
    finds_strokes=True,
)
