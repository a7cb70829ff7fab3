"""An answer of the paper's matchers, and its account: which keypoints voted, and why the others did not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from scenetext_core.recognition.matcher import Account, Figure, Marks, Recognition, quoted, rings
from scenetext_core.recognition.oap.codebook import Patch
from scenetext_core.recognition.oap.keypoints import Keypoints
from scenetext_core.recognition.oap.matching import find_neighbors
from scenetext_core.recognition.oap.settings import MatchSettings

if TYPE_CHECKING:
    from scenetext_core.recognition.oap.matchers import PaperMatcher


@dataclass(frozen=True, eq=False, repr=False)
class VotedRecognition(Recognition):
    keypoints: Keypoints
    patches: Sequence[Patch]
    matcher: PaperMatcher
    settings: MatchSettings

    @property
    def verdict(self) -> str:
        if not self.text:
            return "no guess, as SIFT finds no keypoints"
        if not self.is_sure:
            return "not sure: no class has a vote, and this one's descriptors are closest"
        votes = f"{self.candidates[0].score} of {len(self.keypoints)} keypoints vote for it"
        if not (tied := self.tied):
            return votes
        others = " and ".join(map(quoted, tied)) if len(tied) < 3 else f"{len(tied)} other classes"
        return f"a tie with {others}: {votes}, and it is chosen for its closer descriptors"

    def written(self, score: float) -> str:
        return f"{score:g}"

    def account(self, label: str) -> Account:
        patch, positions, name = (
            self.patches[self.labels.index(label)],
            self.keypoints.positions,
            quoted(label),
        )
        found = find_neighbors([self.keypoints], [patch])
        ratios, offsets, places = found.ratios[0], found.offsets[0], found.places[0]
        is_alike = ratios < self.settings.ratio
        votes = is_alike & self.matcher.in_place(found, self.settings)[0]

        circles = rings(positions, 0.018, start=np.arctan2(*(places - positions).T[::-1]))
        tailed = np.concatenate([circles, places[:, None]], axis=1)
        none, misplaced = ~is_alike, is_alike & ~votes
        unused, against, voting = (
            {"Distance ratio": ratios[rows], "Offset": offsets[rows]} for rows in (none, misplaced, votes)
        )
        marks = [
            *self.matcher.guides(self.settings),
            Marks("No match", "unused", circles[none], "line", unused),
            Marks("Wrong place", "against", tailed[misplaced], "line", against),
            Marks("Votes", "for", tailed[votes], "line", voting),
        ]
        caption = "Each ring is a keypoint. A tail runs to the place of the prototype that it matched."
        summary = (
            f"Of {len(positions)} keypoints, {is_alike.sum()} match a prototype of {name} in looks, and "
        )
        summary += f"{votes.sum()} of those vote for it."
        if misplaced.any():
            summary += f" The location test turns down {misplaced.sum()}."
        return Account(
            summary if len(positions) else "SIFT finds no keypoint on this crop, so there is no evidence.",
            [Figure("The crop's keypoints", caption, marks), patch_figure(patch, label)],
            positions,
            [self._on_keypoint(name, *row) for row in zip(ratios, offsets, votes, strict=True)],
        )

    def _on_keypoint(self, name: str, ratio: float, offset: float, votes: bool) -> str:
        looks = (
            f"In looks, this keypoint's nearest prototype of {name} is {min(ratio, 1):.2f} times as far as "
            f"the next, and the limit is {self.settings.ratio:g}"
        )
        if not ratio < self.settings.ratio:
            return f"{looks}, so it matches nothing clearly."
        place = self.matcher.on_place(votes, offset, self.settings)
        return f"{looks}, so it matches. {place}: {'it votes' if votes else 'no vote'}."


def patch_figure(patch: Patch, label: str) -> Figure:
    """Fig. 8."""
    members = {"Prototypes": np.bincount(patch.point_of, minlength=len(patch.points_of_interest))}
    diamonds = rings(patch.points_of_interest, 0.04, corners=4)
    return Figure(
        f"The attention patch of {quoted(label)}",
        f"Where the class's {len(patch):,} prototypes belong, and the points of interest that they gather "
        "round. The shadow is one crop, and is no part of the patch.",
        [
            Marks("Prototypes", "prototype", patch.positions, "point"),
            Marks("Points of interest", "point of interest", diamonds, values=members),
        ],
    )
