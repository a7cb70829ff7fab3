import numpy as np
import pytest

from scenetext_core import evaluate, localize
from scenetext_core.datasets.photos import read_photo_set
from scenetext_core.datasets.samples import SAMPLE_FOLDER
from scenetext_core.errors import InputError
from scenetext_core.evaluation import fitting, sweeps
from scenetext_core.evaluation.counts import pooled
from scenetext_core.evaluation.histograms import attribute_histograms
from scenetext_core.evaluation.runner import Runner
from scenetext_core.localization.cascade.settings import TESTS
from scenetext_core.localization.cascade.tests import Verdict
from scenetext_core.localization.settings import DEFAULT_PRESET, PRESETS
from tests.evaluation.signs import sign_files

DEFAULT, PAPER = PRESETS[DEFAULT_PRESET], PRESETS["paper"]


@pytest.fixture(scope="module")
def scenes():
    return read_photo_set({file.name: file.read_bytes() for file in SAMPLE_FOLDER.glob("[bt]*")})


@pytest.mark.parametrize("settings", PRESETS.values(), ids=PRESETS)
def test_every_setting_can_be_swept_through_its_present_value(settings):
    for name in settings.in_use():
        values = sweeps.sweep_values(settings, name)
        assert getattr(settings, name) in values
        assert 2 <= len({settings.changed({name: value}) for value in values}) == len(values) <= 20
    with pytest.raises(InputError, match="no setting called"):
        sweeps.sweep_values(settings, "preset")


@pytest.mark.parametrize("name", ["strong_texture", "link_color", "color_planes"])
def test_a_sweeps_points_are_what_separate_runs_give(scenes, name):
    trials = sweeps.sweep(scenes.photos, DEFAULT, name, "deteval", Runner())
    for index in (0, -1):
        alone = evaluate(scenes, DEFAULT.changed({name: trials.names[index]}), jobs=1)
        assert pooled(trials.tables[index]) == alone.scores["deteval"].counts


def test_ablations_do_what_their_names_say(scenes):
    trials = sweeps.ablate(scenes.photos, PAPER, "cover", Runner())
    as_set, strong, weak, *without = (localize(scenes.photos[0].picture(), s) for s in trials.settings)
    verdict = as_set.cascade.verdict
    assert (verdict == Verdict.WEAK).any()
    assert np.array_equal(strong.cascade.is_kept, verdict == Verdict.STRONG)
    assert (
        weak.cascade.is_kept[verdict == Verdict.WEAK].all()
        and not weak.cascade.is_kept[verdict == Verdict.REJECTED].any()
    )
    for name, test, found in zip(trials.names[3:], TESTS, without, strict=True):
        assert test.symbol in name and test not in found.cascade.tests


@pytest.mark.parametrize("settings", [s for s in PRESETS.values() if s.ablations()], ids=lambda s: s.preset)
def test_an_ablation_scores_every_photo_of_the_run(scenes, settings):
    trials = sweeps.ablate(scenes.photos, settings, "iou", Runner())
    assert not trials.problems
    assert pooled(trials.tables[0]) == evaluate(scenes, settings, jobs=1).scores["iou"].counts


def test_histograms_hold_every_group_once(scenes):
    histograms = attribute_histograms(scenes.photos, PAPER, Runner()).by_symbol
    groups = sum(len(localize(photo.picture(), PAPER).groups) for photo in scenes.photos)
    assert list(histograms) == [test.symbol for test in TESTS]
    assert {(h.text + h.other).sum() for h in histograms.values()} == {groups}
    count = histograms["NC"]
    assert count.centers[:3].tolist() == [1, 2, 3]
    assert count.posterior[0] == count.text[0] / (count.text[0] + count.other[0]) < count.posterior[-1]


def test_fitting_learns_how_loosely_a_set_is_labeled():
    photos, seen = read_photo_set(sign_files(6, padding=27)).photos, []
    start = DEFAULT.changed({"margin": 0.1})
    fit = fitting.fit(photos, start, "iou", Runner(progress=lambda *state: seen.append(state)))
    assert fit.after.margin > start.margin
    assert [change.name for change in fit.changes] == ["margin"]
    assert fit.gain > 30
    shares = [done / total for done, total in seen]
    assert shares == sorted(shares) and shares[-1] == 1


def test_fitting_leaves_good_settings_alone(signs):
    fit = fitting.fit(signs.photos[:6], DEFAULT, "cover", Runner())
    assert fit.after == DEFAULT
    assert fit.verdict.startswith("No change")


def test_the_search_never_sees_the_photos_held_back():
    search, held_back = fitting.split(range(500))
    assert len(search) == fitting.MOST_SEARCH_PHOTOS
    assert sorted(search + held_back) == list(range(500))
    with pytest.raises(InputError, match="at least 6"):
        fitting.split(range(5))
