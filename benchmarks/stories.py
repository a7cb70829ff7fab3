"""Checks on real photos that a story is about what was picked, and that a remedy does what it says.

python benchmarks/stories.py DATA [--every N]
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np

from scenetext_core import PRESETS, localize
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import match
from scenetext_core.localization.pipeline import decide
from scenetext_core.localization.why.changes import line_changes
from scenetext_core.localization.why.remedy import Target, remedy
from scenetext_training.finder.sets import SETS, photos_of

PICKS_A_LAYER = 3
FAILURE = re.compile(r": (\d[\d,.]*)[ a-z%×°]*, and the (limit|least) is ([\d,.]*\d)")


def story_checks(result, rng):
    for layer in (
        layer for stage in result.stages() for layer in stage.layers() if layer.pick and len(layer.shapes)
    ):
        for index in rng.integers(len(layer.shapes), size=PICKS_A_LAYER).tolist():
            points = np.reshape(layer.shapes[index], (-1, 2)) * layer.scale
            story = result.story(pick := layer.pick(index, *np.nanmean(points, axis=0)))
            subject = [shape * result.scale for shape in story.subject.shapes]
            if layer.name == "Lines":
                is_meant = np.array_equal(result.lines[story.line].polygon, points)
            elif pick.neighbor is not None:
                ends = result.regions.centroid[[story.pick.region, story.pick.neighbor]] * result.scale
                is_meant = sorted(ends.tolist()) == sorted(points.tolist())
            elif "Regions" in layer.values and layer.name != "Groups":
                is_meant = np.allclose(subject[1], points)
            else:
                continue
            yield "the story is about the picked shape", is_meant
            for step in (step for step in story.steps if not step.went_well):
                for name, (value, bound, limit) in zip(
                    step.settings, FAILURE.findall(step.sentence), strict=False
                ):
                    value, limit = float(value.replace(",", "")), float(limit.replace(",", ""))
                    is_past = value > limit if bound == "limit" else value < limit
                    yield (
                        "a failure's numbers are past the setting",
                        is_past and limit == result.settings.limit(name),
                    )


def remedy_checks(result, truth, seconds):
    def matched(result):
        return match("cover", truth, result.lines)

    before = matched(result)
    asked = [
        (
            result.pick_within(polygon := before.targets[k]),
            Target(polygon, lambda it, k=k: matched(it).target_credit[k] > 0),
        )
        for k in np.flatnonzero(before.target_credit == 0)[:1]
    ]
    false = np.flatnonzero(before.outline_credit == 0)[:1]
    asked += [(result.pick_in_line(k, *result.lines[k].polygon.mean(axis=0)), None) for k in false]
    for pick, target in asked:
        began = time.process_time()
        offer = remedy(result, pick, target)
        seconds.append(time.process_time() - began)
        yield f"a remedy is found for a {'miss' if target else 'false line'}", offer is not None
        if offer:
            afresh = decide(result.measurement, result.settings.changed(offer.changes))
            lost = len(line_changes(result.lines, afresh.lines).lost) - (not offer.keeps)
            is_done = (
                target.is_found(afresh) if target else offer.line.to_json() not in afresh.to_json()["lines"]
            )
            yield (
                "the remedy works, and loses as many lines as it says",
                is_done and lost == len(offer.others.lost),
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    for preset in (name for name, settings in PRESETS.items() if settings.tests):
        held, tried, seconds, rng = Counter(), Counter(), [], np.random.default_rng(0)
        for photo in [photo for name in SETS for photo in photos_of(options.data, name, "val")][
            :: options.every
        ]:
            result = localize(photo.picture(), preset)
            for check, holds in (
                *story_checks(result, rng),
                *remedy_checks(result, Truth(photo.labels), seconds),
            ):
                held[check], tried[check] = held[check] + bool(holds), tried[check] + 1
        for check, count in tried.items():
            print(f"{preset}: {check}: {held[check]:,} of {count:,}")
        print(f"{preset}: a remedy takes {np.median(seconds):.2f} s of CPU, and at most {max(seconds):.1f} s")


if __name__ == "__main__":
    main()
