import os
import subprocess
import sys

import numpy as np
import pytest

from scenetext_core.localization.cascade.graph import Graph
from scenetext_core.localization.neural.strips import Window
from scenetext_core.localization.neural.voting import segment_by_votes
from scenetext_core.localization.regions.arcs import Arc, fit_arc
from scenetext_core.localization.regions.looks import Look
from tests.localization.drawings import cloudy, planes_of


@pytest.mark.parametrize("curvature", [0, 0.01, -0.02])
def test_an_arc_maps_there_and_back(curvature):
    arc = Arc(30 + 40j, np.exp(0.5j), curvature, 10)
    local = np.random.default_rng(0).uniform([-100, -15], [100, 15], (50, 2)) @ [1, 1j]
    assert arc.to_local(arc.to_picture(local)) == pytest.approx(local)
    assert arc.to_picture(np.array([5j])) == pytest.approx(arc.origin + 5j * arc.tangent)


def test_a_half_circle_of_letters_gives_its_circle_and_a_row_stays_straight():
    centers = 200 + 200j + 100 * np.exp(-1j * np.linspace(0.1, 3.04, 14))
    arc = fit_arc(centers, np.ones(14), 0, 20)
    assert arc.curvature == pytest.approx(0.01, rel=0.05)
    assert np.abs(arc.to_local(centers).imag).max() < 3
    row = fit_arc(np.array([0, 20 + 2j, 40]), np.ones(3), 1, 20)
    assert (row.curvature, row.tangent) == pytest.approx((0, 1))


def test_a_level_strip_is_a_crop():
    planes = planes_of(cloudy(0))
    looks = [Look(planes, None)]
    window = Window(Arc(10 + 30j, 1, 0, 14), 0, 40)
    assert np.array_equal(window.strip(looks, is_light=True), planes.pixels[14:46, 10:50])
    assert np.array_equal(window.strip(looks, is_light=False), 255 - planes.pixels[14:46, 10:50])


def test_a_strip_takes_from_a_closer_look_the_part_that_it_shows():
    far = Look(planes_of(np.full((50, 100, 3), 40, np.uint8)), None, stretch=np.full(2, 2.0))
    near = Look(planes_of(cloudy(0)), None, corner=np.array([30.0, 10]))
    strip = Window(Arc(10 + 40j, 1, 0, 14), 0, 40).strip([far, near], is_light=True)
    assert (strip[:, :19] == 40).all()
    assert np.array_equal(strip[:, 20:], near.planes.pixels[14:46, :20])


def test_one_wrong_link_between_stacked_lines_is_outvoted():
    pairs = np.array([[0, 1], [1, 2], [3, 4], [4, 5], [1, 4], [0, 3], [2, 5]])
    scores = np.array([0.95, 0.95, 0.95, 0.95, 0.9, 0.1, 0.1])
    graph = Graph(pairs, scores > 0.5, scores > 0.5)
    assert segment_by_votes(np.ones(6, bool), graph, scores, 0.5).label.tolist() == [0, 0, 0, 1, 1, 1]


def test_the_runtime_is_told_not_to_report_home_before_it_loads():
    code = (
        "import os, sys\n"
        "sys.addaudithook(lambda event, what: event == 'import' and what[0] == 'onnxruntime'"
        " and print(os.environ.get('ORT_DISABLE_TELEMETRY')))\n"
        "from scenetext_core.localization.neural.networks import SHIPPED; SHIPPED.lines.metadata"
    )
    bare = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=bare, text=True).split() == ["1"]
