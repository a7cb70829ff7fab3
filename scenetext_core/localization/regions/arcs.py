"""A stretch of a circle or straight line, as the path of a line of text. Points are complex numbers."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from scenetext_core.geometry import Array

STIFFNESS = 8  # how much evidence it takes to bend; three letters out of line are not yet a curve
TIGHTEST = 0.7  # curvature, in inverse line heights


@dataclass(frozen=True)
class Arc:
    """Its own coordinates are `along + 1j * down`, in pixels from `origin`. Text spans `start` to `end`."""

    origin: complex
    tangent: complex
    curvature: float
    height: float
    start: float = 0
    end: float = 0

    def to_picture(self, local: Array) -> Array:
        if not self.curvature:
            return self.origin + self.tangent * local
        radius = 1 / self.curvature
        turned = (local.imag - radius) * np.exp(1j * self.curvature * local.real)
        return self.origin + 1j * self.tangent * (radius + turned)

    def to_local(self, points: Array) -> Array:
        level = (points - self.origin) * self.tangent.conjugate()
        if not self.curvature:
            return level
        from_center = 1 + 1j * self.curvature * level
        return (np.angle(from_center) + 1j * (1 - np.abs(from_center))) / self.curvature

    def misfit(self, points: Array, weights: Array) -> float:
        """The root mean square distance of points from it, in line heights."""
        return math.sqrt(weights @ self.to_local(points).imag ** 2 / weights.sum()) / self.height

    def spanning(self, points: Array) -> Arc:
        along = self.to_local(points).real
        return Arc(self.origin, self.tangent, self.curvature, self.height, along.min(), along.max())


def fit_arc(centers: Array, weights: Array, doubled_direction: complex, height: float) -> Arc:
    """The arc through `centers`. Where they are few, `doubled_direction` (at twice the angle) decides.

    It runs rightward, or downward if it is steep.
    """
    total = weights.sum()
    mean = complex(weights @ centers / total)
    offsets = (centers - mean) / height
    tangent = cmath.exp(0.5j * cmath.phase(weights @ offsets**2 / total + 0.4 * doubled_direction))
    tangent *= -1 if tangent.real < 0.26 and tangent.imag < 0 else 1
    level = offsets / tangent
    # down = a + b * along + c * (along² + down²) is a circle that stays well behaved as it straightens.
    terms = np.stack([np.ones(len(level)), level.real, np.abs(level) ** 2])
    weighted = terms * (weights * (min(total, 12) / total))
    ridge = np.diag([0, 1.5, STIFFNESS])
    a, b, c = np.linalg.solve(weighted @ terms.T + ridge, weighted @ level.imag).tolist()
    apex = 2 * a / (1 + math.sqrt(max(1 - 4 * a * c, 0)))
    slope = complex(1 - 2 * c * apex, b)
    curvature = min(max(2 * c / abs(slope), -TIGHTEST), TIGHTEST)
    is_straight = abs(curvature) * np.ptp(level.real) ** 2 / 8 < 0.15  # the bulge, in line heights
    if is_straight:
        return Arc(mean, tangent, 0, height)
    arc = Arc(mean + 1j * apex * height * tangent, tangent * slope / abs(slope), curvature / height, height)
    return _refined(_refined(arc, centers, weighted[0]), centers, weighted[0])


def _refined(arc: Arc, centers: Array, weights: Array) -> Arc:
    """A Gauss-Newton step on true distances, as the algebraic fit flattens long arcs."""
    local = arc.to_local(centers) / arc.height
    bend = arc.curvature * arc.height
    turn = bend * local.real
    terms = np.stack([np.cos(turn), np.sin(turn) / bend, (1 - np.cos(turn)) / bend**2])
    weighted = terms * weights
    shift, tilt, more = np.linalg.solve(
        weighted @ terms.T + np.diag([0.01, 1, STIFFNESS]), weighted @ local.imag
    )
    curvature = min(max(bend + more, -TIGHTEST), TIGHTEST) / arc.height
    origin = arc.origin + 1j * shift * arc.height * arc.tangent
    return Arc(origin, arc.tangent * cmath.exp(1j * tilt), curvature, arc.height)
