"""The baselines' settings. The defaults are where tuning starts; `tuned` gives where it ended."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TUNED_FILE = Path(__file__).parents[2] / "models" / "baselines.json"


@dataclass(frozen=True)
class ChenRegions:
    side: int = 1024  # of the working picture
    smoothing: float = 0.5  # Gaussian sigma
    delta: int = 4
    max_variation: float = 0.5
    min_contrast: float = 6  # mean gray step across a region's boundary
    max_area: float = 0.03  # share of the picture
    canny: float = 200  # the upper threshold; the lower is half of it
    prune_reach: int = 3  # pixels outward from an edge


@dataclass(frozen=True)
class SwtInput:
    """OpenCV fixes all of SWT's thresholds, so what can be tuned is the picture that it is shown."""

    side: int = 640
    scales: int = 1  # each is half the one before
    smoothing: float = 0.0
    gain: float = 1.5  # on contrast, which in effect divides the Canny thresholds


@dataclass(frozen=True)
class Rules:
    """From letter candidates to lines. A rule on a cue that a method lacks always passes."""

    min_size: float = 8  # a letter's longer side, in working pixels
    max_aspect: float = 10
    max_holes: int = 4
    max_stroke_variation: float = 0.5
    stroke_ratio: float = 1.5
    height_ratio: float = 2.0
    color_difference: float = 40  # RGB distance
    reach: float = 2.0  # between centers, in sizes of the larger letter
    line_tolerance: float = 0.3  # a center's distance from its line, in letter sizes
    min_letters: int = 3
    max_slant: float = 90  # degrees from level
    solidity: float = 0.9  # a letter above this is solid...
    max_solid_share: float = 0.6  # ...and a line with more of them than this is dropped
    max_likeness: float = 0.75  # median correlation of neighboring letters
    max_overlap: float = 0.5  # share of a line that a larger one may cover
    word_gap: float = 0.35  # the least, in line heights
    margin: float = 0.05  # in line heights


@cache
def tuned() -> dict[str, dict[str, dict]]:
    """For "chen" and "swt": the fields of its "candidates" settings and of its "rules"."""
    return json.loads(TUNED_FILE.read_text())
