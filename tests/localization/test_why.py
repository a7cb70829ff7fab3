import numpy as np
import pytest

from scenetext_core import localize
from scenetext_core.datasets.samples import sample_named
from scenetext_core.geometry import box_around
from scenetext_core.localization.settings import PRESETS, LocalizationSettings
from scenetext_core.localization.why.details import group_details, link_details, region_details
from scenetext_core.localization.why.diagnosis import diagnose
from scenetext_core.localization.why.remedy import remedy
from scenetext_core.localization.why.spots import line_at
from scenetext_core.localization.why.story import explain
from tests.localization.drawings import with_blocks

# Plain squares pass for text under these settings.
SQUARES = LocalizationSettings().changed(
    {
        "strong_extent_high": 1,
        "strong_solidity_high": 1,
        "strong_roughness_low": 0,
        "strong_texture": 0,
        "strong_stroke_variation": 1,
    }
)
ROW = with_blocks(
    [(100 + 40 * k, 200, 20, 20) for k in range(3)] + [(220, 200, 20, 20, (20, 20, 72))],
    width=640,
    height=480,
)
ROW_LABEL = box_around(np.array([[100, 200], [200, 220]]))


def test_a_missed_link_is_told_with_its_numbers_and_mended_by_that_setting():
    result = localize(ROW, SQUARES)
    story = explain(result, 230, 210)
    assert not story.is_text
    assert "their colors differ by 52 and the limit is 40" in " ".join(story.sentences)
    assert link_details(result, story.region, story.neighbor).values["link_color"] == 52
    offer = remedy(result, 230, 210)
    assert (offer.keeps, offer.changes, offer.gained, offer.lost) == (True, {"link_color": 52}, [], [])


def test_a_bare_spot_and_a_dropped_region_say_so():
    result = localize(ROW, SQUARES.changed({"min_area": 500}))
    assert (
        "No region formed" in explain(result, 5, 470).sentences[0]
        or "covers" in explain(result, 5, 470).sentences[-1]
    )
    assert "it has 400 pixels and the least is 500" in explain(result, 110, 210).sentences[-1]


@pytest.mark.parametrize(
    ("changes", "stage", "reason"),
    [
        ({"min_area": 500}, "region filter", "smallest region"),
        ({"strong_extent_high": 0.6}, "cascade", "extent"),
        (
            {
                "strong_count": 9,
                "weak_extent_high": 1,
                "weak_solidity_high": 1,
                "weak_roughness_low": 0,
                "weak_texture": 0,
            },
            "rescue",
            "weak on number of regions",
        ),
    ],
)
def test_a_miss_is_put_down_to_the_stage_that_lost_it(changes, stage, reason):
    loss = diagnose(localize(ROW, SQUARES.changed(changes)), ROW_LABEL)
    assert (loss.stage, loss.reason) == (stage, reason)
    assert diagnose(localize(ROW, SQUARES), ROW_LABEL + 200).stage == "regions"


def test_details_are_those_that_the_stages_used():
    result = localize(sample_named("bakery").path, "paper")
    group = int(result.line_groups[0])
    region = int(result.groups.members(group)[0])
    details = region_details(result, region)
    lengths = [
        np.linalg.norm(np.diff(ends, axis=-2), axis=-1).mean()
        for ends in (details.major_axis, details.minor_axis, details.rays)
    ]
    assert lengths == pytest.approx(
        [getattr(result.regions, name)[region] for name in ("major", "minor", "stroke")], rel=1e-4
    )
    assert [(step.strong, step.weak) for step in group_details(result, group).path] == [(True, None)] * 9


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("name", ["bakery", "trail", "chinese"])
def test_an_offered_change_really_flips_the_spot(preset, name):
    rng, path = np.random.default_rng(0), sample_named(name).path
    start = PRESETS[preset].changed({"strong_count": 12, "rescue_color": 5} if name == "trail" else {})
    result, flips = localize(path, start), []
    letters = result.groups.order[np.argsort(-result.measurement.texture[result.groups.order])[:80]]
    for x, y in result.regions.centroid[rng.choice(letters, 6)] * result.scale:
        story = explain(result, x, y)
        assert story.is_text == (line_at(result, x, y) is not None)
        if offer := remedy(result, x, y):
            afresh = localize(path, start.changed(offer.changes))
            flips.append((line_at(afresh, x, y) is not None) == offer.keeps != story.is_text)
    assert len(flips) >= 4
    assert all(flips)
