import cv2
import numpy as np
import pytest

from scenetext_core.averaging import averaged


def test_three_pixels_become_two_that_share_the_middle_one():
    pixels = np.array([[0, 30, 90]], np.uint8)[..., None].repeat(3, axis=2)
    assert averaged(pixels, (2, 1))[0, :, 0].tolist() == [10, 70]


@pytest.mark.parametrize("seed", range(20))
def test_it_agrees_with_opencv_to_within_rounding(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 90, 2)
    pixels = rng.integers(0, 256, (height, width, 3), np.uint8)
    size = int(rng.integers(1, width + 1)), int(rng.integers(1, height + 1))
    expected = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    assert np.abs(averaged(pixels, size) - expected.astype(int)).max() <= 1
