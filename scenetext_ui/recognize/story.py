"""The evidence for a class in plain sentences, as Markdown."""

import numpy as np

from scenetext_ui.evidence import Evidence, shown
from scenetext_ui.text import plain


def of_crop(evidence: Evidence) -> str:
    matches, count, name = evidence.matches, len(evidence.result.keypoints), _name(evidence)
    if evidence.result.matcher == "weighted":
        return (
            f"The {count} keypoints cost {evidence.costs.sum():.1f} as {name} and "
            f"{evidence.rival.costs.sum():.1f} as {_name(evidence.rival)}, and the cheapest class wins. "
            "The largest rings are where the two differ most."
        )
    if not count:
        return "SIFT finds no keypoint on this crop, so the paper's matchers have no evidence."
    alike = f"Of {count} keypoints, {matches.passes_descriptor.sum()} look like a part of {name}"
    if evidence.result.matcher == "sift":
        return f"{alike}. Each is a vote, wherever it lies."
    return f"{alike}, and {matches.passes_location.sum()} of those lie in the right place and vote for it."


def of_keypoint(evidence: Evidence, index: int) -> str:
    result, matches, name = evidence.result, evidence.matches, _name(evidence)
    if result.matcher == "weighted":
        return (
            f"This keypoint costs {evidence.costs[index]:.2f} as a part of {name}, and "
            f"{evidence.rival.costs[index]:.2f} as a part of {_name(evidence.rival)}: its squared distance "
            "to each one's nearest prototype."
        )
    looks = (
        f"In looks, this keypoint's nearest prototype of {name} is {min(evidence.ratios[index], 1):.2f} "
        f"times as far as the next, and the limit is {result.settings.ratio:g}"
    )
    if not matches.passes_descriptor[index]:
        return f"{looks}, so it matches nothing clearly."
    votes = matches.passes_location[index]
    gap = np.hypot(*(matches.places[index] - result.keypoints.positions[index]))
    place = {
        "sift": "SIFT does not ask where it lies",
        "roi": f"The two belong to {'the same point' if votes else 'different points'} of interest",
        "grid": f"The two lie in {'the same cell' if votes else 'different cells'} of the grid",
        "oap": f"The two lie {gap:.2f} of the crop apart, and the radius is {result.settings.radius:g}",
    }[result.matcher]
    return f"{looks}, so it matches. {place}: {'it votes' if votes else 'no vote'}."


def _name(evidence: Evidence) -> str:
    return f"**{plain(shown(evidence.label))}**"
