import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage.feature import graycomatrix, graycoprops
from skimage.measure import euler_number

from scenetext_core.datasets.samples import samples
from scenetext_core.images import load_picture
from scenetext_core.localization.cascade import texture
from scenetext_core.localization.regions import shapes
from scenetext_core.localization.regions.planes import COLORS
from scenetext_core.localization.regions.regions import find_regions
from tests.localization.drawings import blank, cloudy, dark_regions, planes_of, with_blocks


def test_a_bar_has_the_attributes_worked_out_by_hand():
    bar = dark_regions(with_blocks([(50, 20, 6, 80, (10, 40, 70))]))
    assert bar.area.tolist() == [480]
    assert bar.points[0].tolist() == [[53, 60], [53, 20], [53, 100], [50, 60], [56, 60]]
    assert bar.color.tolist() == [[10, 40, 70]]
    assert bar.major[0] == pytest.approx(np.hypot(6, 80))
    assert bar.minor[0] == pytest.approx(2 * 6 * 80 / np.hypot(6, 80))
    assert bar.stroke_variance[0] < 0.1 < 1 < bar.stroke_variation[0]  # without and with the rays down it
    assert (bar.extent[0], bar.solidity[0], bar.holes[0]) == (1, 1, 0)


def test_a_ring_has_even_strokes_one_hole_and_a_smooth_signature():
    pixels = blank()
    cv2.circle(pixels, (100, 60), 40, (0, 0, 0), -1)
    cv2.circle(pixels, (100, 60), 30, (230, 230, 230), -1)
    ring = dark_regions(cv2.GaussianBlur(pixels, (0, 0), 0.7))
    ring = ring[[ring.contrast.argmax()]]
    assert ring.stroke[0] == pytest.approx(10, abs=1)
    assert ring.stroke_variation[0] < 0.15
    assert ring.holes[0] == 1
    assert ring.roughness[0] < 0.12


def test_signature_power_of_a_square_of_eight_pixels():
    boundary = np.array([[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]], np.int32)
    step = np.sqrt(2) - 1  # distances from the center alternate between root two and one
    powers = shapes.signature_powers(boundary, np.float32(1.5), np.float32(1.5))
    assert powers == pytest.approx((step**2 / 2, (0.4 * step) ** 2))


@pytest.mark.parametrize("seed", range(4))
def test_regions_are_extremal_and_measured_as_other_libraries_do(seed):
    planes = planes_of(cloudy(seed))
    regions = find_regions(planes, 4, 0.6, 1, colors=())
    assert len(regions) > 10
    for k in range(len(regions)):
        gray = 255 - planes.gray if regions.is_light[k] else planes.gray
        labels, _ = ndimage.label(gray <= regions.level[k])
        mask = labels == labels[tuple(regions.seed[k, ::-1])]
        points = np.argwhere(mask)[:, ::-1]
        corners = (points[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(-1, 2)
        hull = ConvexHull(corners)
        assert regions.area[k] == mask.sum() == regions.mask(planes, k).sum()
        assert regions.box[k].tolist() == [*corners.min(axis=0), *corners.max(axis=0)]
        assert regions.holes[k] == 1 - euler_number(mask, connectivity=1)
        assert regions.solidity[k] == pytest.approx(mask.sum() / hull.volume, rel=1e-5)
        assert regions.major[k] == pytest.approx(pdist(corners[hull.vertices]).max(), rel=1e-5)
        assert regions.centroid[k] == pytest.approx(
            points.mean(axis=0) + 0.5, abs=1e-3 if len(points) < 2048 else 1
        )


def test_nearly_every_mser_of_opencv_has_one_of_ours_near_it():
    planes = planes_of(load_picture(samples()[0].path).pixels(512))
    ours = find_regions(planes, 4, 0.6, 0, colors=()).box
    left, top, width, height = cv2.MSER_create(4, 40, 5000, 0.25, 0).detectRegions(planes.gray)[1].T
    theirs = np.column_stack([left, top, left + width, top + height])[:, None]
    shared = (
        (np.minimum(theirs[..., 2:], ours[:, 2:]) - np.maximum(theirs[..., :2], ours[:, :2]))
        .clip(0)
        .prod(axis=2)
    )
    union = (width * height)[:, None] + (ours[:, 2:] - ours[:, :2]).prod(axis=1) - shared
    assert len(theirs) > 100
    assert ((shared / union).max(axis=1) > 0.6).mean() > 0.85


def test_a_blurred_block_is_one_region_not_a_nest():
    assert len(dark_regions(cv2.GaussianBlur(with_blocks([(60, 30, 60, 60)]), (0, 0), 1))) == 1


def test_a_region_may_touch_the_frame():
    assert dark_regions(with_blocks([(0, 0, 20, 120)])).box.tolist() == [[0, 0, 20, 120]]


def test_color_planes_find_what_gray_cannot_and_do_not_repeat_it():
    pixels = with_blocks([(20, 20, 20, 40, (200, 30, 30)), (100, 20, 20, 40, (0, 0, 60))])
    pixels[(pixels == 230).all(axis=2)] = (0, 138, 0)
    for colors, lefts in (((), [100]), (COLORS, [20, 100])):
        regions = find_regions(planes_of(pixels), 4, 0.6, 3, colors)
        assert sorted(regions.box[regions.area < 1000, 0]) == lefts


def test_only_a_color_plane_with_edges_that_gray_hides_is_telling():
    pixels = with_blocks([(20, 20, 60, 60, (200, 30, 30))])
    assert planes_of(pixels).telling_colors() == []
    pixels[(pixels == 230).all(axis=2)] = (0, 138, 0)
    assert planes_of(pixels).telling_colors() == [1]


def test_haralick_features_match_scikit_image():
    image = np.random.default_rng(0).integers(0, 256, (19, 20, 3), np.uint8)
    image[0, :2] = [[0], [255]]
    ours = texture.haralick_features(image, np.array([[0, 0, 20, 19]]), 400)[0].reshape(3, 5, 4, 3)
    for channel in range(3):
        for place, offset in enumerate(texture.OFFSETS):
            for turn, degrees in enumerate((0, 45, 90, 135)):
                distance = offset * (np.sqrt(2) if degrees % 90 else 1)
                matrix = graycomatrix(
                    image[..., channel] // 32, [distance], [np.radians(degrees)], 8, True, True
                )
                theirs = [graycoprops(matrix, name).item() for name in ("contrast", "ASM", "homogeneity")]
                assert ours[channel, place, turn] == pytest.approx(theirs, rel=1e-4)
