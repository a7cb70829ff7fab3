"""Names the character in a crop, and keeps the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.images import PictureSource, load_picture
from scenetext_core.recognition.codebook import Patch, nearest
from scenetext_core.recognition.crops import prepared
from scenetext_core.recognition.keypoints import Keypoints, grid_descriptors, grid_keypoints, sift_keypoints
from scenetext_core.recognition.matching import count_votes, find_neighbors, in_place
from scenetext_core.recognition.model import Model
from scenetext_core.recognition.model_files import DEFAULT_MODEL, ModelSource, load_model
from scenetext_core.recognition.settings import MatchSettings
from scenetext_core.recognition.weighted import joined

SURE_ABOVE = 0.4
_BATCH = 64


@dataclass(frozen=True)
class Candidate:
    """`score` is a probability for the weighted matcher, and a count of matches for the others."""

    label: str
    score: float


@dataclass(frozen=True, eq=False)
class Matches:
    """Each keypoint beside its nearest prototype in one class's patch, in arrays parallel to the keypoints.

    The weighted matcher turns no match down: it adds up `distances` squared.
    """

    patch: Patch
    prototypes: Array
    places: Array  # the prototypes' positions
    distances: Array
    passes_descriptor: Array
    passes_location: Array  # and the descriptor test too: these are the votes


@dataclass(frozen=True, eq=False)
class Recognition:
    """`text` is the best guess even when not `is_sure`. `crop` is gray, dark on light, as it was matched."""

    image: str
    text: str
    confidence: float
    is_sure: bool
    crop: Array
    keypoints: Keypoints
    model: Model
    matcher: str
    settings: MatchSettings
    labels: Sequence[str]
    scores: Array
    order: Array

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """Every class, best first."""
        return tuple(Candidate(self.labels[index], self.scores[index].item()) for index in self.order)

    def matches(self, label: str | None = None) -> Matches:
        """The evidence for a class; by default, for the answer."""
        patch = self.model.patch(label or self.text or self.candidates[0].label, self.matcher)
        if self.matcher == "weighted":
            points, prototypes = (joined(it.descriptors, it.positions) for it in (self.keypoints, patch))
            chosen, passes = nearest(points, prototypes), np.ones(len(points), bool)
            distances = np.linalg.norm(points - prototypes[chosen], axis=1)
            return Matches(patch, chosen, patch.positions[chosen], distances, passes, passes)
        found = find_neighbors([self.keypoints], [patch])
        passes = found.ratios[0] < self.settings.ratio
        votes = passes & in_place(found, self.matcher, self.settings)[0]
        return Matches(patch, found.prototypes[0], found.places[0], found.distances[0], passes, votes)

    def to_json(self) -> dict[str, Any]:
        """The record that `scenetext recognize` prints."""
        return {
            "image": self.image,
            "text": self.text,
            "confidence": round(self.confidence, 4),
            "sure": self.is_sure,
            "candidates": [{"text": it.label, "score": round(it.score, 4)} for it in self.candidates[:5]],
        }


def recognize(
    source: PictureSource,
    model: ModelSource = DEFAULT_MODEL,
    matcher: str | None = None,
    settings: MatchSettings | None = None,
) -> Recognition:
    """The character in one crop. `matcher` defaults to the best that the model serves."""
    return recognize_all([source], model, matcher, settings)[0]


def recognize_all(
    sources: Sequence[PictureSource],
    model: ModelSource = DEFAULT_MODEL,
    matcher: str | None = None,
    settings: MatchSettings | None = None,
) -> list[Recognition]:
    """`recognize` for many crops, which is faster than one by one."""
    model, settings = load_model(model), settings or MatchSettings()
    matcher = model.checked_matcher(matcher)
    results = []
    for start in range(0, len(sources), _BATCH):
        pictures = map(load_picture, sources[start : start + _BATCH])
        names, crops = zip(*((it.name, prepared(it.pixels())) for it in pictures), strict=True)
        if matcher == "weighted":
            descriptors = grid_descriptors(crops)
            rows = zip(names, crops, descriptors, model.probabilities(descriptors)[:, :-1], strict=True)
            results += [weighed(*row, model) for row in rows]
        else:
            results += _by_votes(names, crops, model, (matcher,), settings)
    return results


def compare_matchers(
    source: PictureSource, model: ModelSource = DEFAULT_MODEL, settings: MatchSettings | None = None
) -> dict[str, Recognition]:
    """One crop under every matcher that the model serves. The paper's four share their search."""
    picture, model = load_picture(source), load_model(model)
    results = []
    if voting := [matcher for matcher in model.matchers if matcher != "weighted"]:
        crop = prepared(picture.pixels())
        results = _by_votes([picture.name], [crop], model, voting, settings or MatchSettings())
    if model.grid_patches:
        results.append(recognize(picture, model, "weighted"))
    return {result.matcher: result for result in results}


def weighed(name: str, crop: Array, descriptors: Array, chances: Array, model: Model) -> Recognition:
    """The weighted matcher's result, from the chance of each label (and, when reading, each extra)."""
    order = np.argsort(-chances, kind="stable")
    if crop.min() == crop.max():  # blank, however much its proportions suggest a bar
        chances = np.zeros_like(chances)
    labels, confidence = model.labels + model.extras, float(chances[order[0]])
    evidence = crop, grid_keypoints(descriptors), model, "weighted", MatchSettings(), labels, chances, order
    return Recognition(name, labels[order[0]], confidence, confidence >= SURE_ABOVE, *evidence)


def _by_votes(
    names: Sequence[str],
    crops: Sequence[Array],
    model: Model,
    matchers: Sequence[str],
    settings: MatchSettings,
) -> list[Recognition]:
    """Confidence is the share of keypoints that voted for the answer. With no keypoints there is no guess."""
    keypoints = [sift_keypoints(crop) for crop in crops]
    neighbors = find_neighbors(keypoints, model.sift_patches)
    results = []
    for matcher in matchers:
        rows = zip(names, crops, keypoints, *count_votes(neighbors, matcher, settings), strict=True)
        for name, crop, points, votes, order in rows:
            text = model.labels[order[0]] if len(points) else ""
            share = int(votes.max()) / max(len(points), 1)
            evidence = crop, points, model, matcher, settings, model.labels, votes, order
            results.append(Recognition(name, text, share, share > 0, *evidence))
    return results
