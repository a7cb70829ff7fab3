import cv2
import numpy as np
import pytest
import shapely

from scenetext_core.datasets import fonts
from scenetext_core.datasets.rendering.canvas import Canvas
from scenetext_core.datasets.rendering.documents import article, receipt, table
from scenetext_core.datasets.rendering.lettering import clusters, letter
from scenetext_core.datasets.rendering.placement import Placement
from scenetext_core.datasets.rendering.scenes import LAYOUTS, dense_page, random_scene, single_line, text_free
from scenetext_core.datasets.rendering.surfaces import SURFACES, filled
from scenetext_core.errors import InputError
from scenetext_core.geometry import outline_edges, straighten

SCRIPTS = ("latin", "thai", "japanese", "arabic")


def held_out(script):
    return fonts.fonts_for(script, held_out=True)[0]


def covered(scene, outlines):
    mask = np.zeros(scene.mask.shape, np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [np.round(outline - 0.5).astype(np.int32)], 1)
    return cv2.dilate(mask, np.ones((5, 5))).astype(bool)


def test_no_held_out_family_is_offered_for_training():
    for script in ("latin", "thai"):
        assert not {font.family for font in fonts.fonts_for(script)} & set(fonts.HELD_OUT_FAMILIES)
        assert {font.family for font in fonts.fonts_for(script, True)} <= set(fonts.HELD_OUT_FAMILIES)


def test_a_missing_font_is_named():
    with pytest.raises(InputError, match="Nonesuch"):
        fonts.font_named("Nonesuch")


@pytest.mark.parametrize("render", [receipt, table, article])
@pytest.mark.parametrize("scale", [0.6, 1.3])
def test_the_lines_of_a_document_lie_apart_and_on_its_ink(render, scale):
    scene = render(1, True, rows=8, scale=scale)
    assert np.array_equal(scene.pixels, render(1, True, rows=8, scale=scale).pixels)
    outlines = [shapely.Polygon(line.polygon) for line in scene.lines]
    assert shapely.union_all(outlines).area > 0.97 * sum(it.area for it in outlines) > 0
    gray = cv2.cvtColor(scene.pixels, cv2.COLOR_RGB2GRAY)
    between = covered(scene, [line.polygon for line in scene.lines]) & ~scene.mask
    assert abs(gray[scene.mask].mean() - gray[between].mean()) > 15


def test_the_seed_decides_the_scene():
    first, again, other = (random_scene(seed, SCRIPTS, True) for seed in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert not np.array_equal(first.pixels, other.pixels)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_labels_hold_all_the_ink_and_lie_apart_inside_the_picture(layout):
    for seed in range(5):
        scene = random_scene(seed, SCRIPTS, True, layouts=[layout])
        outlines = [shapely.Polygon(line.polygon) for line in scene.lines]
        assert scene.mask.any()
        assert not (scene.mask & ~covered(scene, [w for line in scene.lines for w in line.words])).any()
        assert all(outline.is_valid and outline.within(shapely.box(0, 0, 800, 600)) for outline in outlines)
        assert shapely.union_all(outlines).area == pytest.approx(sum(outline.area for outline in outlines))


@pytest.mark.parametrize("curvature", [0, 1 / 200, -1 / 200])
def test_straightening_an_outline_gives_back_the_flat_line(curvature):
    flat = letter("Harbor Coffee", "latin", held_out("latin"), 64)
    canvas = Canvas(filled(700, 600, (0, 0, 0)))
    canvas.write(flat, Placement.at(350, 300, 0.4).bent(curvature), (255, 255, 255))
    strip = straighten(canvas.pixels[..., 0].copy(), canvas.lines[0].polygon, *flat.ink.shape)
    assert np.corrcoef(strip.ravel(), flat.ink.ravel())[0, 1] > 0.95


def test_thai_marks_stack_above_and_below_their_consonant():
    assert clusters("น้ำดื่ม") == ["น้ำ", "ดื่", "ม"]
    bare, vowel, toned, below = (it.box for it in letter("ดดืดื่ดู", "thai", held_out("thai"), 80).characters)
    assert toned.top < vowel.top - 8 < bare.top - 16
    assert below.bottom > bare.bottom + 8


@pytest.mark.parametrize(
    ("text", "script"), [("ดดื่ดู", "thai"), ("eếệ", "latin"), ("ee\u0302\u0301ẹ", "latin")]
)
def test_a_characters_base_box_leaves_out_its_combining_marks(text, script):
    bare, *marked = letter(text, script, held_out(script), 80).characters
    for piece in marked:
        assert piece.box.bottom - piece.box.top > bare.box.bottom - bare.box.top + 8
        assert piece.base_box[1::2] == (bare.box[1::2] if len(piece.text) > 1 else piece.box[1::2])


def test_a_lone_mark_has_no_dotted_circle():
    line = letter("ก ่", "thai", held_out("thai"), 80, word_gap=1.5)
    consonant, mark = (piece.box for piece in line.characters)
    assert mark.bottom < consonant.top and mark.left > consonant.right + 60
    assert mark.right - mark.left < 15


def test_a_font_says_which_characters_it_covers():
    assert fonts.font_named("Lato-Regular").covered("Việt €4 น้ำ 한") == "Việt €4  "
    assert fonts.font_named("Garuda").covered("Aน้ำ한") == "Aน้ำ"


def test_web_fonts_join_their_script_unless_they_are_held_out(tmp_path):
    for name in ("bebas-neue-latin-400-italic", "cabin-condensed-latin-400-normal", "kanit-thai-400-normal"):
        (tmp_path / f"{name}.woff").touch()
    (added,) = set(fonts.fonts_for("latin", False, tmp_path)) - set(fonts.fonts_for("latin"))
    assert (added.family, added.is_slanted, added.has_lower_case) == ("Bebas Neue", True, False)


def test_arabic_is_joined_and_runs_leftwards():
    line = letter("سلم لحم", "arabic", held_out("arabic"), 80)
    assert cv2.connectedComponents((line.ink > 64).astype(np.uint8))[0] - 1 == 2
    assert line.words[0].box.left > line.words[1].box.left


def test_a_column_runs_down_and_uses_vertical_forms():
    canvas = Canvas(filled(300, 400, (0, 0, 0)))
    column = letter("ラーメン", "japanese", held_out("japanese"), 64, is_column=True)
    canvas.write(column, Placement.at(150, 200, np.pi / 2), (255, 255, 255))
    (line,) = canvas.lines
    top, _ = outline_edges(line.polygon)
    assert top[1, 1] - top[0, 1] > 200
    width, height = np.ptp(line.characters[1], axis=0)
    assert height > 3 * width


def test_text_keeps_off_what_it_must_avoid_and_the_photo_is_untouched():
    photo = filled(640, 480, (120, 130, 140))
    left_half = np.array([[0, 0], [320, 0], [320, 480], [0, 480]])
    masks = [random_scene(seed, SCRIPTS, True, photo, avoid=[left_half]).mask for seed in range(8)]
    assert np.any(masks) and not np.any(np.array(masks)[:, :, :320])
    assert (photo == (120, 130, 140)).all()


def test_color_only_text_vanishes_in_gray():
    scene = random_scene(3, ["latin"], True, inks=["color-only"], layouts=["single"])
    inside = covered(scene, [scene.lines[0].polygon])
    difference = scene.pixels[inside & scene.mask].mean(0) - scene.pixels[inside & ~scene.mask].mean(0)
    assert abs(difference @ (0.299, 0.587, 0.114)) < 10 and np.linalg.norm(difference) > 60


def test_pages_lines_and_surfaces():
    assert len(dense_page(0, held_out_fonts=True, rows=12, size=(400, 300)).lines) == 12
    assert single_line(0, "thai", True, "น้ำดื่ม").lines[0].character_texts == ("น้ำ", "ดื่", "ม")
    for kind in SURFACES:
        pixels = text_free(0, kind, (200, 150))
        assert pixels.shape == (150, 200, 3) and pixels.std() > 2
