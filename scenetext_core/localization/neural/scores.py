"""What the region network makes of a picture: scores for regions and links, and each region's line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.features import letter_sizes, neighbor_features, shape_features
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_core.localization.neural.patches import region_patches
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.planes import Planes
from scenetext_core.localization.regions.regions import Regions
from scenetext_core.networks import Network
from scenetext_core.odds import expit

LEAST_SHAPE_SCORE = 0.035  # a region whose shape scores less is not shown to the patch network
LEAST_OWN_SCORE = 0.015  # nor, if its patch scores less, to the region network
BATCH = 64  # patches; so few stay in the processor's cache, which takes a third off the time
MAX_SHOWN = 16_000  # in one look
LEAST_SCORE = 0.01  # where the sliders for region and link scores end


@dataclass(frozen=True, eq=False)
class RegionScores:
    """Probabilities and guesses by region, then by pair of neighbors. Points are complex numbers."""

    shape: Array
    own: Array  # from its patch and shape, before messages from its neighbors
    region: Array  # 0 if the shape filter held it back
    line_center: Array  # the nearest point on the middle of its line
    line_direction: Array  # at twice the angle, so that opposites agree; shorter where the network doubts
    line_height: Array
    pairs: Array  # sorted, and each with its lower number first
    link: Array

    def of_pairs(self, pairs: Array) -> Array:
        """The link scores of some of its own pairs, given either way round."""
        code = np.array([len(self.region), 1])
        return self.link[np.searchsorted(self.pairs @ code, np.sort(pairs, axis=1) @ code)]

    def only(self, is_kept: Array) -> RegionScores:
        """Of some of the regions, which are numbered anew."""
        among = is_kept[self.pairs].all(axis=1)
        by_region = {name: it[is_kept] for name, it in vars(self).items() if name not in ("pairs", "link")}
        return RegionScores(
            **by_region, pairs=(is_kept.cumsum() - 1)[self.pairs[among]], link=self.link[among]
        )


def joined_scores(looks: Sequence[Look], scores: Sequence[RegionScores]) -> RegionScores:
    """The scores of each look's regions in turn, in working pixels."""
    parts, count = [], 0
    for look, own in zip(looks, scores, strict=True):
        centers = look.to_working(own.line_center[:, None].view(float)).view(complex)[:, 0]
        parts.append(
            replace(
                own, line_center=centers, line_height=look.step * own.line_height, pairs=own.pairs + count
            )
        )
        count += len(own.region)
    return RegionScores(
        **{name: np.concatenate([getattr(it, name) for it in parts]) for name in vars(parts[0])}
    )


def shape_filter(shape_scores: Array) -> Array:
    best = np.argsort(-shape_scores, kind="stable")[:MAX_SHOWN]
    return np.sort(best[shape_scores[best] >= LEAST_SHAPE_SCORE])


def own_looks(planes: Planes, regions: Regions, shapes: Array, network: Network) -> tuple[Array, Array]:
    """Each region's description, and its verdict: a text logit, then its line's pose."""
    patches = region_patches(planes, regions)
    batches = (slice(first, first + BATCH) for first in range(0, len(regions), BATCH))
    answers = [network(patches=patches[rows], shapes=shapes[rows]) for rows in batches]
    states, verdicts = map(np.concatenate, zip(*answers, strict=True))
    return states, verdicts


def score_regions(planes: Planes, regions: Regions, networks: FinderNetworks) -> RegionScores:
    shapes = shape_features(regions)
    shape_score = networks.shape.scores(shapes)
    shown = shape_filter(shape_score)
    own_score, pose = np.zeros(len(regions)), np.zeros((5, len(regions)))
    if len(shown):
        states, verdicts = own_looks(planes, regions[shown], shapes[shown], networks.patches)
        own_score[shown], pose[:, shown] = expit(verdicts[:, 0]), verdicts[:, 1:].T

    is_likely = own_score[shown] >= LEAST_OWN_SCORE
    likely, score, link_logits = shown[is_likely], own_score.copy(), np.zeros(0)
    neighbors, pair_features = neighbor_features(regions[likely])
    if len(likely):
        verdicts, link_logits = networks.regions(
            states=states[is_likely], verdicts=verdicts[is_likely], neighbors=neighbors, pairs=pair_features
        )
        score[likely], pose[:, likely] = expit(verdicts[-1, :, 0]), verdicts[-1, :, 1:].T

    # A pair seen from both ends gets the mean of the two opinions.
    ends = np.broadcast_arrays(likely[:, None], likely[neighbors])
    low, high = np.minimum(*ends).ravel(), np.maximum(*ends).ravel()
    matters = (low < high) & (np.minimum(score[low], score[high]) >= LEAST_SCORE)
    codes, pair_of = np.unique((low * len(regions) + high)[matters], return_inverse=True)
    pairs = np.column_stack(np.divmod(codes, max(len(regions), 1)))
    link_score = expit(np.bincount(pair_of, link_logits.ravel()[matters]) / np.bincount(pair_of))

    sizes, centers = letter_sizes(regions), (regions.box[:, :2] + regions.size / 2) @ np.array([1, 1j])
    line = (
        centers + sizes * (pose[2] + 1j * pose[3]),
        pose[0] + 1j * pose[1],
        sizes * np.exp(pose[4].clip(-3, 3)),
    )
    return RegionScores(shape_score, own_score, score, *line, pairs, link_score)
