"""The OAP paper's text detector (its section 5) as a method. The work is in `recognition/oap`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from scenetext_core.elements import Line
from scenetext_core.geometry import Array
from scenetext_core.images import Picture
from scenetext_core.localization.accounts import Move, Story
from scenetext_core.localization.method import LocalizationSettings, Measurement, Method, Preset
from scenetext_core.localization.result import Localization
from scenetext_core.localization.views import Pick, Role, Shapes, Stage, Tally
from scenetext_core.recognition.oap.settings import TextualitySettings
from scenetext_core.wording import counted

if TYPE_CHECKING:
    from scenetext_core.recognition.oap.textuality import PhotoKeypoints, Textuality

_REACH = 0.02  # of the picture's longer side: how near a keypoint must be to be meant


class KeypointSettings(LocalizationSettings, TextualitySettings):
    pass


@dataclass(frozen=True, eq=False, repr=False)
class KeypointMeasurement(Measurement):
    keypoints: PhotoKeypoints


@dataclass(frozen=True, eq=False, repr=False)
class KeypointLocalization(Localization):
    """A line's confidence only ranks it by its number of keypoints."""

    measurement: KeypointMeasurement
    settings: KeypointSettings

    @cached_property
    def found(self) -> Textuality:
        from scenetext_core.recognition.oap.textuality import gather

        return gather(self.measurement.keypoints, self.settings)

    @property
    def lines(self) -> list[Line]:  # type: ignore[override]
        return self.found.lines

    def stages(self) -> list[Stage]:
        found = self.found
        summary = (
            f"Of {counted(len(found.positions), 'SIFT keypoint')}, {found.is_matched.sum():,} match part of "
            f"a character, and {found.survives.sum():,} of those have enough matches round them."
        )
        return [
            Stage("regions", "Keypoints", int(found.survives.sum()), summary, self._layers),
            self.result_stage(),
        ]

    def funnels(self) -> list[Tally]:
        found = self.found
        left = {
            "Found": len(found.positions),
            "Matched": found.is_matched.sum(),
            "Crowded": found.survives.sum(),
        }
        return [Tally("Keypoints left after each test", left)]

    @property
    def region_count(self) -> int:
        return len(self.found.positions)

    def pick_of(self, region: int) -> Pick:
        x, y = self.found.positions[region].tolist()
        return Pick(x, y, region)

    def pick_in_line(self, line: int, x: float, y: float) -> Pick:
        inside = [
            k for k in np.flatnonzero(self.found.survives) if self.line_at(*self.found.positions[k]) == line
        ]
        return self._nearest(np.array(inside), x, y) if inside else Pick(x, y)

    def story(self, pick: Pick) -> Story:
        found, line = self.found, self.line_at(pick.x, pick.y)
        if (keypoint := self._keypoint_meant(pick)) is None:
            ending = "." if line is None else ", but a crowd of them lies round it."
            return Story(pick, line, f"No keypoint lies near this spot{ending}")
        numbers = f"{found.distances[keypoint]:.0f}, and the limit is {self.settings.match_distance:g}"
        if not found.is_matched[keypoint]:
            headline = f"Its keypoint is too unlike any part of a character: {numbers}."
        else:
            crowd = "enough" if found.survives[keypoint] else "too few"
            headline = f"Its keypoint matches part of a character ({numbers}), with {crowd} matches round it."
        subject = Shapes("Picked", "plain", found.positions[[keypoint]], "point")
        return Story(replace(pick, region=keypoint), line, headline, subject=subject)

    def ways_to_keep(self, pick: Pick) -> Iterator[list[Move]]:
        wider = min(self.settings.match_distance + 20, self.settings.described()["match_distance"].high)
        yield [Move("match_distance", wider, "to let less alike keypoints match")]

    def ways_to_drop(self, line: int) -> Iterator[list[Move]]:
        more = min(self.settings.min_neighbors + 1, self.settings.described()["min_neighbors"].high)
        yield [Move("min_neighbors", more, "to ask for a denser crowd of matches")]

    def _keypoint_meant(self, pick: Pick) -> int | None:
        gaps = np.hypot(*(self.found.positions - (pick.x, pick.y)).T)
        near = np.flatnonzero(gaps <= _REACH * self.measurement.keypoints.longer_side)
        return (
            self._nearest(near, pick.x, pick.y).region if pick.region is None and len(near) else pick.region
        )

    def _nearest(self, keypoints: Array, x: float, y: float) -> Pick:
        return self.pick_of(int(keypoints[np.hypot(*(self.found.positions[keypoints] - (x, y)).T).argmin()]))

    def _layers(self) -> list[Shapes]:
        def layer(name: str, role: Role, chosen: Array) -> Shapes:
            rows, values = np.flatnonzero(chosen), {"Distance": found.distances[chosen]}
            return Shapes(
                name,
                role,
                found.positions[rows],
                "point",
                values,
                pick=lambda k, x, y: self.pick_of(int(rows[k])),
            )

        found = self.found
        return [
            layer("No match", "faint", ~found.is_matched),
            layer("Matched, alone", "weak", found.is_matched & ~found.survives),
            layer("Crowded", "kept", found.survives),
        ]


def measure(picture: Picture, settings: KeypointSettings) -> KeypointMeasurement:
    # Imported here, as the other finders need nothing of recognition.
    from scenetext_core.recognition.model_files import DEFAULT_MODEL, load_model
    from scenetext_core.recognition.oap.textuality import match_keypoints

    keypoints = match_keypoints(picture, load_model(DEFAULT_MODEL))
    return KeypointMeasurement(picture, settings.measuring_key(), keypoints)


METHOD = Method(
    "OAP keypoints",
    KeypointSettings,
    (Preset("oap", "OAP keypoints", "The OAP paper's detector: crowds of keypoints that match characters."),),
    measure,
    KeypointLocalization,
)
