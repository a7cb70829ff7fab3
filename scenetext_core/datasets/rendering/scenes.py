"""Random labeled scenes for training and testing. The same arguments always give the same scene."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from scenetext_core.datasets.fonts import SCRIPTS, Font, fonts_for, random_font
from scenetext_core.datasets.rendering.camera import photograph, snapshot
from scenetext_core.datasets.rendering.canvas import Canvas, Scene
from scenetext_core.datasets.rendering.lettering import JOINED_SCRIPTS, Lettering, letter
from scenetext_core.datasets.rendering.placement import Placement
from scenetext_core.datasets.rendering.surfaces import SURFACES, clouds, filled, plaster
from scenetext_core.datasets.rendering.words import random_character, random_text, vocabulary
from scenetext_core.errors import InputError
from scenetext_core.geometry import Array

# How often each way of setting text, and each kind of ink, is drawn.
LAYOUTS = {"level": 5, "stacked": 5, "slanted": 3, "curved": 2, "spaced": 2, "column": 2, "single": 1}
INKS = {"plain": 16, "faded": 2, "color-only": 1, "shadowed": 2}

_COLUMN_SCRIPTS = ("chinese", "japanese", "korean")
_LUMA = np.array([0.299, 0.587, 0.114])
_EMS = (16, 20, 26, 32, 40, 52, 64, 80, 104, 128, 160, 208, 256)  # few sizes, so that glyphs are reused


def random_scene(
    seed: int,
    scripts: Sequence[str] = SCRIPTS,
    held_out_fonts: bool = False,
    background: Array | None = None,
    *,
    avoid: Sequence[Array] = (),
    layouts: Sequence[str] = tuple(LAYOUTS),
    inks: Sequence[str] = tuple(INKS),
    size: tuple[int, int] = (800, 600),
    latin_fonts: Sequence[Font] = (),
) -> Scene:
    """Up to five blocks of text, on signs or straight on the ground, clear of the polygons in `avoid`.

    The ground is `background` (RGB, kept at its size) or else a rendered surface of `size`. A script that
    cannot take the drawn layout, such as Arabic in a column, is set level. Any `latin_fonts` join the listed.
    """
    rng = np.random.default_rng(seed)
    if background is None:
        kind = _weighted(rng, {"plaster": 4, "brick": 2, "foliage": 1, "planks": 1, "windows": 1})
        background = SURFACES[kind](rng, *size)
    canvas = Canvas(background)
    taken = np.zeros(canvas.mask.shape, np.uint8)
    for polygon in avoid:
        cv2.fillPoly(taken, [np.round(polygon).astype(np.int32)], 1)
    for _ in range(rng.integers(2, 6)):
        script = scripts[int(rng.integers(len(scripts)))]
        layout = _weighted(rng, {name: LAYOUTS[name] for name in layouts})
        ink = _weighted(rng, {name: INKS[name] for name in inks})
        fonts = (*fonts_for(script, held_out_fonts), *(latin_fonts if script == "latin" else ()))
        font = random_font(rng, fonts)
        _add_block(rng, canvas, taken, script, font, layout, ink)
    return replace(canvas.scene(), pixels=snapshot(rng, canvas.pixels))


def text_free(seed: int, kind: str, size: tuple[int, int] = (800, 600)) -> Array:
    """A photo of one of `SURFACES`, seen at a slight angle."""
    rng = np.random.default_rng(seed)
    width, height = size
    flat = SURFACES[kind](rng, round(1.4 * width), round(1.4 * height))
    tilt = (rng.uniform(-0.15, 0.15) / width, rng.uniform(-0.1, 0.1) / height)
    place = Placement.at(width / 2, height / 2, rng.normal(0, 0.03), tilt=tilt)
    return snapshot(rng, place.warp_into(flat, (slice(0, height), slice(0, width))))


def dense_page(
    seed: int,
    script: str = "latin",
    held_out_fonts: bool = False,
    rows: int = 45,
    size: tuple[int, int] = (1240, 1754),
) -> Scene:
    """A photographed page filled with `rows` lines of print."""
    rng = np.random.default_rng(seed)
    width, height = size
    canvas = Canvas(plaster(rng, width, height, (232, 228, 218), wear=0.3))
    page = Placement.at(width / 2, height / 2, rng.normal(0, 0.008), tilt=(0, rng.uniform(-0.04, 0) / height))
    font = random_font(rng, fonts_for(script, held_out_fonts), slanted_share=0)
    pitch = 0.88 * height / rows
    em = round(pitch / (1.4 if script == "latin" else 1.8))
    for row in range(rows):
        words = [random_text(rng, script, 1).lower() for _ in range(width // em)]
        reach = np.cumsum([font.at(em).getlength(word) + 0.36 * em for word in words])
        line = letter(" ".join(words[: max(1, int((reach < 0.84 * width).sum()))]), script, font, em)
        place = page.moved(line.size[0] / 2 - 0.42 * width, (row - (rows - 1) / 2) * pitch)
        canvas.write(line, place, (34, 32, 36))
    return replace(canvas.scene(), pixels=photograph(rng, canvas.pixels, 0.06, 0.6, 2, quality=88))


def single_line(
    seed: int, script: str, held_out_fonts: bool = False, text: str | None = None, em: int = 48
) -> Scene:
    """A photographed crop of one level line, dark or light, with a small margin; random words by default."""
    rng = np.random.default_rng(seed)
    text = text or random_text(rng, script, int(rng.integers(2, 5)))
    fonts = [font for font in fonts_for(script, held_out_fonts) if font.covered(text) == text]
    line = letter(text, script, random_font(rng, fonts), em)
    width, height = (round(side + em * rng.uniform(0.3, 0.7)) for side in line.size)
    ground = _sign_color(rng)
    canvas = Canvas(plaster(rng, width, height, ground))
    canvas.write(line, Placement.at(width / 2, height / 2), _contrasting(rng, ground, "plain"))
    return replace(canvas.scene(), pixels=snapshot(rng, canvas.pixels))


@cache
def installed_scripts() -> tuple[str, ...]:
    """The scripts for which this machine has training fonts and words."""
    found = []
    for script in SCRIPTS:
        with suppress(InputError):
            found += [script] if fonts_for(script) and vocabulary(script) else []
    return tuple(found)


def _add_block(
    rng: Generator, canvas: Canvas, taken: Array, script: str, font: Font, layout: str, ink: str
) -> None:
    side = max(taken.shape)
    em = side * np.exp(rng.uniform(*np.log((0.1, 0.3) if layout == "single" else (0.024, 0.11))))
    lines = _letter_block(rng, script, font, min(_EMS, key=lambda choice: abs(choice - em)), layout)
    thickness = max(line.size[1] for line in lines)
    gap = thickness * (rng.uniform(0.3, 0.8) if lines[0].is_column else rng.uniform(0.12, 0.7))
    length = max(line.size[0] for line in lines)
    depth = sum(line.size[1] + gap for line in lines) - gap
    margin = thickness * rng.uniform(0.25, 0.8)
    extent = (length + 2 * margin, depth + 2 * margin)
    curvature = 0.0
    if layout == "curved":
        curvature = rng.choice((1, 1, -1)) * min(rng.uniform(0.6, 2.6) / length, 0.35 / thickness)
    angle = rng.uniform(-1.1, 1.1) if layout == "slanted" else rng.normal(0, 0.15 if curvature else 0.04)
    found = _free_place(rng, taken, extent, angle + lines[0].is_column * np.pi / 2, curvature)
    if found is None:
        return
    place, covered = found
    under = canvas.pixels[covered][::7].astype(float)
    ground = under.mean(axis=0)
    if (under @ _LUMA).std() > 16 or ink == "color-only" or rng.random() < 0.3:
        ground = rng.uniform(70, 190, 3) if ink == "color-only" else _sign_color(rng)
        _paint_sign(rng, canvas, place, extent, margin, ground)
    color = _contrasting(rng, ground, ink)
    height, width = taken.shape
    opacity = np.clip(0.85 + 0.15 * clouds(rng, width, height, 24, 3), 0, 1) if ink == "faded" else 1.0
    top, alignment = -depth / 2, rng.integers(2)
    for line in lines:
        spot = place.moved(alignment * (line.size[0] - length) / 2, top + line.size[1] / 2)
        if ink == "shadowed":
            canvas.paint(line.ink, spot.moved(0.04 * thickness, 0.04 * thickness), ground * 0.35, 0.8)
        canvas.write(line, spot, color, opacity)
        top += line.size[1] + gap


def _letter_block(rng: Generator, script: str, font: Font, em: int, layout: str) -> list[Lettering]:
    if layout == "single" and script not in JOINED_SCRIPTS:
        return [letter(random_character(rng, script), script, font, em)]
    is_column = layout == "column" and script in _COLUMN_SCRIPTS
    spacing = rng.uniform(0, 0.08) * int(rng.integers(2))
    if layout == "spaced" and script not in (*JOINED_SCRIPTS, "thai"):
        spacing = rng.uniform(0.3, 1.4 if script in _COLUMN_SCRIPTS else 0.7)
    rows = {"stacked": rng.integers(2, 5), "slanted": rng.integers(1, 3), "column": rng.integers(1, 3)}
    most_words = 2 if layout == "spaced" or em > 60 else 3 if is_column or script == "thai" else 4
    fewest_words = 2 if layout == "curved" else 1
    lines = []
    for _ in range(rows.get(layout, 1)):
        text = random_text(rng, script, int(rng.integers(fewest_words, most_words + 1)))
        lines.append(letter(text, script, font, em, spacing, is_column))
        if rng.random() < 0.25:
            em = _EMS[max(_EMS.index(em) - 1, 1)]
    return lines


def _free_place(
    rng: Generator, taken: Array, extent: tuple[float, float], angle: float, curvature: float
) -> tuple[Placement, tuple[Array, Array]] | None:
    """Somewhere wholly in the picture and not yet taken, which is then marked; and its pixels."""
    limit = np.array(taken.shape[::-1])
    tilt = rng.normal(0, (0.15, 0.05)).clip(-0.4, 0.4) / extent
    for scale in np.linspace(1.05, 0.62, 14):
        place = Placement.at(0, 0, angle, scale, tuple(tilt)).bent(curvature)
        outline = place.outline((0, 0, *extent), extent)
        low, room = outline.min(axis=0), limit - np.ptp(outline, axis=0) - 2
        if room.min() <= 0:
            continue
        corner = (rng.random(2) * room).astype(int)
        stencil = np.zeros(np.ceil(np.ptp(outline, axis=0)[::-1]).astype(int) + 1, np.uint8)
        cv2.fillPoly(stencil, [np.round(outline - low).astype(np.int32)], 1)
        window = taken[corner[1] :, corner[0] :][: stencil.shape[0], : stencil.shape[1]]
        if not (window & stencil).any():
            window |= stencil
            rows, columns = np.nonzero(stencil[::3, ::3])
            x, y = corner - low
            moved = Placement.at(x, y, angle, scale, tuple(tilt)).bent(curvature)
            return moved, (3 * rows + corner[1], 3 * columns + corner[0])
    return None


def _paint_sign(
    rng: Generator, canvas: Canvas, place: Placement, extent: tuple[float, float], margin: float, color: Array
) -> None:
    width, height = round(extent[0]), round(extent[1])
    face = filled(width, height, color)
    if rng.random() < 0.4:
        inset = round(margin * rng.uniform(0, 0.35))
        border = _contrasting(rng, color, "plain").tolist()
        cv2.rectangle(
            face, (inset, inset), (width - 1 - inset, height - 1 - inset), border, max(1, round(margin / 7))
        )
    canvas.paint(np.full((height, width), 255, np.uint8), place, face)


def _sign_color(rng: Generator) -> Array:
    kind = rng.random()
    if kind < 0.5:
        return (rng.uniform(190, 240) if kind < 0.35 else rng.uniform(20, 60)) + rng.uniform(-12, 12, 3)
    return rng.uniform(10, 235, 3)


def _contrasting(rng: Generator, ground: Array, ink: str) -> Array:
    """An ink that stands out from `ground`: well, faintly, or by hue alone."""
    gray = ground @ _LUMA
    if ink == "color-only":
        hues = rng.uniform(0, 255, (24, 3))
        hues += (gray - hues @ _LUMA)[:, None]
        hues[(hues.min(axis=1) < 0) | (hues.max(axis=1) > 255)] = gray
        return hues[np.linalg.norm(hues - ground, axis=1).argmax()]
    direction = 1 if gray < rng.uniform(105, 150) else -1
    room = 255 - gray if direction > 0 else gray
    if ink == "faded":
        return ground + direction * rng.uniform(30, 55)
    hue = rng.uniform(-80, 80, 3) * rng.integers(2)
    return np.clip(gray + direction * room * rng.uniform(0.65, 1) + hue - hue @ _LUMA, 0, 255)


def _weighted(rng: Generator, weights: dict[str, int]) -> str:
    shares = np.array(list(weights.values()))
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]
