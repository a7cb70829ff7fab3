"""Receipts, tables and pages of print, photographed, scanned or on a screen.

A cell of a table, and a price that stands apart from its item, are lines of their own. Rules, leaders and
codes are not labeled. The same arguments always give the same picture.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from scenetext_core.datasets.fonts import Font, fonts_for, random_font
from scenetext_core.datasets.rendering.camera import photograph
from scenetext_core.datasets.rendering.canvas import Canvas, Scene
from scenetext_core.datasets.rendering.placement import Placement
from scenetext_core.datasets.rendering.sheet import APART, EM, Sheet
from scenetext_core.datasets.rendering.surfaces import SURFACES, clouds, filled, plaster, shaded
from scenetext_core.datasets.rendering.words import random_text
from scenetext_core.geometry import Array

_SIDE = EM  # of the margin
_TOTALS = ("TOTAL", "Sub Total", "CASH", "Change", "TAX 10%", "VAT", "Discount", "Qty", "Rounding", "CARD")


def receipt(
    seed: int,
    held_out_fonts: bool = False,
    rows: int = 36,
    scale: float = 1.0,
    printer: str | None = None,
    till_fonts: Sequence[Font] = (),
) -> Scene:
    """A till receipt from one of `PRINTERS`. At a `scale` of 1, capitals are about 17 pixels high."""
    rng = np.random.default_rng(seed)
    fonts = fonts_for("latin", held_out_fonts)
    fixed = [*(font for font in fonts if "Mono" in font.path.stem), *till_fonts]
    font = random_font(rng, fixed if fixed and rng.random() < 0.65 else fonts, slanted_share=0)
    in_capitals = rng.random() < 2 / 3  # which have no tails, so tills set them closer
    pitch = round(EM * ((0.82 if in_capitals else 0.96) + 0.6 * rng.random() ** 1.5))
    sheet = Sheet(int(rng.integers(460, 680)), pitch * (rows + 2))
    _fill_receipt(rng, sheet, font, pitch, str.upper if in_capitals else str.title)
    printer = printer or str(rng.choice(list(PRINTERS), p=[0.2, 0.5, 0.3]))
    squeeze = rng.uniform(0.58, 1.05)  # tills print narrow letters
    return _on_paper(rng, sheet, PRINTERS[printer](rng, sheet.ink), (scale * squeeze, scale))


def table(
    seed: int, held_out_fonts: bool = False, rows: int = 24, scale: float = 1.0, width: int = 1100
) -> Scene:
    """A table of words and numbers, ruled in one of several ways."""
    rng = np.random.default_rng(seed)
    font = random_font(rng, fonts_for("latin", held_out_fonts), slanted_share=0.03)
    pitch = round(EM * rng.uniform(1.05, 2))
    sheet = Sheet(width, pitch * (rows + 2), spacing=rng.uniform(0.85, 1.1))
    _fill_table(rng, sheet, font, pitch)
    return _shown(rng, sheet, scale)


def article(
    seed: int,
    held_out_fonts: bool = False,
    rows: int = 50,
    scale: float = 1.0,
    width: int = 1240,
    script: str = "latin",
) -> Scene:
    """Closely set paragraphs with headings, in one column or several."""
    rng = np.random.default_rng(seed)
    body, heading = (random_font(rng, fonts_for(script, held_out_fonts), 0.06) for _ in range(2))
    pitch = round(EM * rng.uniform(1.02, 1.45) * (1 if script == "latin" else 1.3))
    sheet = Sheet(width, pitch * (rows + 2), script, rng.uniform(0.8, 1.3))
    edges = np.linspace(_SIDE, width - _SIDE + APART, int(rng.integers(1, 2 + width // 480)) + 1).astype(int)
    for left, right in zip(edges[:-1].tolist(), (edges[1:] - APART).tolist(), strict=True):
        y = round(1.5 * pitch)
        while y < sheet.height - pitch:
            if rng.random() < 0.06:
                y += pitch // 2
                sheet.type(random_text(rng, script, 3), heading, left, right, y, 0, 3 * EM // 2)
                y += pitch // 2
            elif rng.random() < 0.93:
                count = int(rng.integers(1, 4)) if rng.random() < 0.15 else (right - left) // (2 * EM)
                sheet.type(_prose(rng, script, count), body, left, right, y, 0)
                if rng.random() < 0.03:
                    sheet.rule(left, y + EM // 2, right, y + EM // 2 + 1)
            y += pitch
    return _shown(rng, sheet, scale)


def _fill_receipt(rng: Generator, sheet: Sheet, font: Font, pitch: int, case: Callable[[str], str]) -> None:
    left, right, y = _SIDE, sheet.width - _SIDE, round(1.5 * pitch)
    mark, amount = str(rng.choice(list("--=*._"))), _amounts(rng)
    has_counts, are_counts_first, has_tax_codes, has_leaders = rng.random(4) < (0.75, 0.55, 0.2, 0.1)
    prices_end = right - has_tax_codes * (EM + APART)
    kinds = {"items": 4, "totals": 3, "address": 3, "details": 3, "rule": 4, "name": 1, "code": 0.8}
    odds = np.array(list(kinds.values())) / sum(kinds.values())
    while y < sheet.height - pitch:
        kind = rng.choice(list(kinds), p=odds)
        if kind == "rule":
            if rng.random() < 0.8:
                sheet.repeat(mark, font, left, right, y)
            else:
                sheet.rule(left, y, right, y + int(rng.integers(1, 4)))
            y += pitch
        elif kind == "name":
            name = case(random_text(rng, "latin", 2))
            sheet.type(name, font, left, right, y + pitch // 2, 0.5, int(rng.choice([36, 48])))
            y += 2 * pitch
        elif kind == "code":
            if rng.random() < 0.65:
                inset = int(rng.integers(sheet.width // 4))
                sheet.barcode(rng, left + inset, y - pitch // 3, right - inset, y + 7 * pitch // 3)
            else:
                sheet.square_code(rng, sheet.width // 2 - pitch, y - pitch // 3, 8 * pitch // 3)
            y += 3 * pitch
        else:
            for _ in range(rng.integers(1, 6)):
                words = case(random_text(rng, "latin", int(rng.integers(1, 5))))
                if kind == "address":
                    sheet.type(
                        f"{words} {_figure(rng)}" if rng.random() < 0.5 else words, font, left, right, y, 0.5
                    )
                elif kind == "details":
                    edge = sheet.type(_figure(rng), font, left, right, y, 1) if rng.random() < 0.6 else right
                    title = words.split()[0] + str(rng.choice([":", " :", "", " #"]))
                    sheet.type(f"{title} {_figure(rng)}", font, left, edge - APART, y, 0)
                else:
                    edge, start = sheet.type(amount(), font, left, prices_end, y, 1), left
                    if kind == "items" and has_tax_codes:
                        sheet.type(str(rng.choice(list("ABFNTSX"))), font, left, right, y, 1)
                    count = str(rng.choice([1, 1, 1, 1, 2, 3, 4, 12]))
                    if kind == "items" and has_counts and are_counts_first:
                        sheet.type(count, font, left, right, y, 0)
                        start += EM + APART
                    elif kind == "items" and has_counts:
                        edge = sheet.type(count, font, left, min(prices_end - 7 * EM, edge - APART), y, 1)
                    words = words if kind == "items" else str(rng.choice(_TOTALS))
                    sheet.type(words, font, start, edge - APART, y, 0)
                    if has_leaders and sheet.pieces:
                        line, x, _ = sheet.pieces[-1]
                        sheet.repeat(".", font, x + line.size[0] + EM // 2, edge - EM // 2, y + EM // 4)
                y += pitch


def _fill_table(rng: Generator, sheet: Sheet, font: Font, pitch: int) -> None:
    shares = rng.uniform(1, 2.5, int(rng.integers(2, max(sheet.width // 190, 2) + 1)))
    edges = (
        (_SIDE + np.r_[0, shares.cumsum()] / shares.sum() * (sheet.width - 2 * _SIDE)).astype(int).tolist()
    )
    across, down, banded = rng.random(3) < (0.65, 0.5, 0.25)
    weight, strength = int(rng.integers(1, 4)), int(rng.integers(90, 256))
    padding = int(rng.integers(8, 16)) if down else APART // 2
    contents: list[Callable[[], str]] = [
        lambda: _prose(rng, "latin", int(rng.integers(1, 4))).capitalize(),
        _amounts(rng),
        lambda: _figure(rng),
        lambda: str(rng.integers(10 ** rng.integers(1, 3))),
    ]
    tops = range(pitch, sheet.height - pitch, pitch)
    for left, right in pairwise(edges):
        content, align = contents[rng.integers(len(contents))], float(rng.choice([0, 0.5, 1]))
        for top in tops:
            if rng.random() < 0.92:
                text = content() if top > pitch else random_text(rng, "latin", 1)
                sheet.type(text, font, left + padding, right - padding, top + pitch // 2, align)
    for row, top in enumerate([*tops, sheet.height - pitch]):
        if across or row < 2:
            sheet.rule(edges[0], top, edges[-1], top + weight, strength)
        if banded and row % 2:
            sheet.rule(edges[0], top - pitch, edges[-1], top, 36)
    for x in edges if down else ():
        sheet.rule(x, pitch, x + weight, sheet.height - pitch, strength)


def _prose(rng: Generator, script: str, count: int) -> str:
    """Mostly in small letters, and with the short words that a dictionary has few of."""
    if script != "latin":
        return " ".join(random_text(rng, script, 2) for _ in range(count))
    words = random_text(rng, script, count + 1).lower().split()[:count]
    return " ".join(word.title() if rng.random() < 0.12 else word for word in words)


def _amounts(rng: Generator) -> Callable[[], str]:
    """Prices, all written in one way."""
    form = str(rng.choice(["{:.2f}", "{:.2f}", "${:.2f}", "{:,.0f}", "{:,.2f}", "{:.3f}", "-{:.2f}"]))
    largest = rng.choice([3, 5.5]) if "," in form else rng.uniform(1.5, 2.5)
    return lambda: form.format(10 ** rng.uniform(largest - 3, largest))


def _figure(rng: Generator) -> str:
    """A date, a time, a telephone number or a reference."""
    forms = ("00/00/2000", "00-00-00", "00:00", "00:00:00", "00-0000000", "(000) 000-0000", "000000", "#0000")
    form = str(rng.choice([*forms, "(00000-X)", "0x0.00", "0.0%", "No.00,"]))
    return "".join(str(rng.integers(10)) if place == "0" else place for place in form)


def _thermal(rng: Generator, ink: Array) -> Array:
    """Hard-edged and grainy, with the pale streaks that dead elements of the head leave."""
    height, width = ink.shape
    grain = rng.uniform(5, 45) * clouds(rng, width, height, 2, 1)
    burned = (ink + grain * (ink > 0) > rng.uniform(90, 170)).astype(np.float32)
    streaks = 1 - (rng.random(width) < rng.uniform(0, 0.05)) * rng.uniform(0.4, 1, width)
    return (255 * burned * streaks).astype(np.uint8)


def _dot_matrix(rng: Generator, ink: Array) -> Array:
    height, width = ink.shape
    step = rng.uniform(1.9, 2.7)
    grid = round(width / step * rng.uniform(1, 1.4)), round(height / step)
    struck = cv2.resize(ink, grid, interpolation=cv2.INTER_AREA) > rng.uniform(70, 110)
    across, down = (
        np.sin(np.pi * (np.arange(side) + 0.5) * count / side) ** 2
        for side, count in zip((width, height), grid, strict=True)
    )
    dots = (down[:, None] * (0.4 + 0.6 * across)) ** rng.uniform(0.3, 1)
    cells = cv2.resize(struck.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return (255 * dots * cells).astype(np.uint8)


PRINTERS: dict[str, Callable[[Generator, Array], Array]] = {
    "laser": lambda rng, ink: ink,
    "thermal": _thermal,
    "dot matrix": _dot_matrix,
}


def _shown(rng: Generator, sheet: Sheet, scale: float) -> Scene:
    """On paper, or else in a screenshot."""
    if rng.random() < 0.7:
        return _on_paper(rng, sheet, sheet.ink, (scale, scale))
    colors = rng.uniform(0, 60, 3), rng.uniform(225, 290, 3).clip(0, 255)
    ink, ground = colors[::-1] if rng.random() < 0.3 else colors
    size = round(scale * sheet.width), round(scale * sheet.height)
    canvas = Canvas(filled(*size, ground))
    _print(canvas, sheet, sheet.ink, size, Placement.at(size[0] / 2, size[1] / 2), ink)
    return canvas.scene()


def _on_paper(rng: Generator, sheet: Sheet, ink: Array, scale: tuple[float, float]) -> Scene:
    """Scanned, or photographed on a table. The ink may have faded, and the paper been creased."""
    size = width, height = round(scale[0] * sheet.width), round(scale[1] * sheet.height)
    is_scanned = rng.random() < 0.35
    skew = 0.008 if is_scanned else 0.04
    frame = [round(side + (0.04 if is_scanned else 0.16) * min(size)) for side in size]
    tilt = rng.normal(0, skew, 2) / size
    place = Placement.at(
        frame[0] / 2, frame[1] / 2, rng.normal(0, skew * min(size) / max(size)), tilt=tuple(tilt)
    )
    paper = (rng.uniform(240, 255) if is_scanned else rng.uniform(150, 235)) + rng.uniform(-7, 7, 3)
    ground = SURFACES[str(rng.choice(["plaster", "planks", "noise"]))]
    canvas = Canvas(filled(frame[0], frame[1], paper) if is_scanned else ground(rng, *frame))
    creases = np.abs(clouds(rng, width, height, max(size) / 4, 3))
    sheen = shaded(plaster(rng, width, height, paper, 0.2), 1 - rng.uniform(0, 0.03 + 2 * skew) * creases)
    canvas.paint(np.full((height, width), 255, np.uint8), place, sheen)
    fading = rng.uniform(0.3, 0.7) if rng.random() < 0.35 else 1
    strength = np.clip(fading * (1 + 0.16 * clouds(rng, sheet.width, sheet.height, 120, 3)), 0.15, 1)
    color = rng.uniform(10, 60) + np.array([20, 0, 70]) * (rng.random() < 0.2)
    _print(canvas, sheet, (ink * strength).astype(np.uint8), size, place, color)
    light, blur = rng.uniform(0, 4 * skew), rng.uniform(0.3, 0.5 + 0.7 * min(scale[1], 1.5))
    pixels = photograph(rng, canvas.pixels, light, blur, rng.uniform(0.5, 3.5), int(rng.integers(55, 95)))
    return replace(canvas.scene(), pixels=pixels)


def _print(
    canvas: Canvas, sheet: Sheet, ink: Array, size: tuple[int, int], place: Placement, color: Array
) -> None:
    method = cv2.INTER_AREA if size[1] < sheet.height else cv2.INTER_LINEAR
    canvas.paint(cv2.resize(ink, size, interpolation=method), place, color)
    flat = Placement(place.homography @ np.diag([size[0] / sheet.width, size[1] / sheet.height, 1]))
    for line, x, y in sheet.pieces:
        middle = x + (line.size[0] - sheet.width) / 2, y + (line.size[1] - sheet.height) / 2
        canvas.label(line, flat.moved(*middle))
