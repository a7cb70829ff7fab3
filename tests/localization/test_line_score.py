import numpy as np
import pytest

from scenetext_core.localization.neural.line_score import company


def company_of(place, height=20, is_light=False, turn=1 + 0j):
    """Of a lone stroke, 10 pixels long, beside a sure dark line that is 190 by 20 and has its middle at 0."""
    middles, tangents = np.array([0, place * turn]), np.array([turn, 1j])
    sizes = np.array([190.0, 10]), np.array([20.0, height])
    sure, lone = company(middles, tangents, *sizes, np.array([False, is_light]), np.array([True, False]))
    assert not sure.any()  # a doubtful line vouches for none
    return lone.tolist()


@pytest.mark.parametrize("turn", [1 + 0j, 1j, np.exp(0.4j)])
def test_a_stroke_in_a_sure_lines_row_has_its_company(turn):
    assert company_of(180, turn=turn) == pytest.approx([1, np.exp(-1)])  # four line heights past its end
    assert company_of(40j, turn=turn) == pytest.approx([0, np.exp(-0.5)])  # two below it


def test_another_kind_of_ink_or_size_or_a_piece_of_the_line_has_none():
    assert company_of(180, is_light=True) == company_of(30) == company_of(2000) == [0, 0]
    assert max(company_of(180, height=80)) < 0.01
