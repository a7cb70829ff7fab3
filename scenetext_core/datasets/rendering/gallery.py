"""The scenes in `sample_images/`, all in held-out fonts. Each one's docstring is its title and caption."""

from collections.abc import Callable

import numpy as np

from scenetext_core.datasets.rendering.canvas import Scene
from scenetext_core.datasets.rendering.street import HEIGHT, WALL, WIDTH, Street, rounded
from scenetext_core.datasets.rendering.surfaces import (
    brick,
    clouds,
    foliage,
    planks,
    plaster,
    shaded,
    windows,
)

CREAM, WHITE, BLACK = (238, 226, 192), (236, 236, 230), (28, 26, 28)


def bakery() -> Scene:
    """Bakery: English signs among bricks, window panes and leaves, which all pass for letters."""
    street = Street(1, -0.015, (0.2, -0.06))
    street.cover(brick(street.rng, *WALL, 30, (156, 84, 62)))
    street.window((-170, 170, 430, 330), (44, 74, 62), (3, 2))
    fascia = street.sign((-20, -180, 800, 210), (30, 66, 54), CREAM, lift=12)
    street.write(fascia.moved(0, -30), "CORNER BAKERY", "Caladea-Bold", 88, CREAM, spacing=0.05)
    street.write(fascia.moved(0, 52), "Fresh bread every morning", "Lato-Regular", 46, CREAM)
    plate = street.sign((275, 90, 290, 170), WHITE, angle=0.02, lift=5)
    street.write(plate.moved(0, -32), "OPEN", "Lato-Bold", 70, (168, 34, 36), spacing=0.06)
    street.write(plate.moved(0, 40), "7 to 4 daily", "Lato-Bold", 42, BLACK)
    street.pole(505, (70, 72, 76), 28)
    street.bush(330, 385, (270, 95))
    street.bush(-500, 340, (90, 110))
    return street.photograph()


def trail() -> Scene:
    """Trail signs: slanted lines of light text in front of foliage."""
    street = Street(2, 0.03, (-0.15, -0.1))
    street.cover(foliage(street.rng, *WALL, 34))
    street.defocus(1.8)
    street.pole(0, (122, 96, 68), 64, 0, top=-330)
    arms = [("River Walk", 70, -215, -0.24), ("Old Mill 2 km", -50, 0, 0.1), ("Picnic Area", 60, 215, -0.08)]
    for text, x, y, angle in arms:
        wood = np.ascontiguousarray(np.rot90(planks(street.rng, 116, 600, 200, (104, 72, 48))))
        across, down = np.meshgrid(np.arange(600)[:: int(np.sign(x))], np.arange(116))
        arrow = ((599 - across - np.abs(down - 58)).clip(0, 1) * 255).astype(np.uint8)
        arm = street.slab(x, y, wood, 6, angle, arrow)
        street.write(arm.moved(-np.sign(x) * 18, 0), text, "Cabin-Bold", 76, CREAM, spacing=0.04)
    street.bush(-470, 340, (130, 90), 60, 3)
    return street.photograph(0.3)


def thai() -> Scene:
    """Noodle shop: Thai, with vowels and tone marks above and below the line."""
    street = Street(3, 0.02, (-0.22, -0.08))
    street.cover(plaster(street.rng, *WALL, (196, 186, 164), 2.4))
    street.cover(street.ribbed(900, 560, (128, 146, 152), 20), -60, 300)
    street.awning(-10, ((40, 110, 74), (226, 224, 210)))
    fascia = street.sign((0, -215, 820, 270), (236, 200, 62), (170, 36, 30))
    street.write(fascia.moved(0, -48), "ก๋วยเตี๋ยวหมูตุ๋น", "Loma-Bold", 100, (164, 28, 26), "thai")
    street.write(fascia.moved(0, 72), "อาหารตามสั่ง", "Loma-Bold", 60, (30, 44, 100), "thai")
    plate = street.sign((-130, 230, 400, 200), WHITE, angle=-0.03, lift=4)
    street.write(plate.moved(0, -42), "ยินดีต้อนรับ", "Loma-Bold", 62, BLACK, "thai")
    street.write(plate.moved(0, 46), "เปิดทุกวัน", "Loma", 56, BLACK, "thai")
    street.bush(390, 320, (100, 130), 34)
    return street.photograph(0.15)


def chinese() -> Scene:
    """Road sign: Chinese characters in several parts, with rows of windows behind."""
    street = Street(4, -0.04, (0.18, -0.2))
    street.cover(street.sky())
    street.cover(windows(street.rng, 420, 900), 430, 150)
    street.cover(windows(street.rng, 380, 500), -420, 360)
    street.defocus(1.6)
    street.bush(-120, 400, (420, 110), 20, 1.5)
    street.pole(-30, (168, 172, 176), 34, 0, top=-310)
    board = street.sign((-30, -130, 640, 290), (22, 72, 160), WHITE, 26, lift=0)
    street.write(board.moved(0, -44), "湖滨公园", "wqy-microhei", 120, WHITE, "chinese", 0.14)
    street.write(board.moved(0, 78), "Lakeside Park", "Oxygen-Sans-Bold", 62, WHITE)
    plate = street.sign((-30, 115, 470, 130), (20, 112, 78), WHITE, 18, lift=0)
    street.write(plate, "解放北路", "wqy-microhei", 76, WHITE, "chinese", 0.3)
    return street.photograph(0.08, (1, 1, 1))


def japanese() -> Scene:
    """Soba shop: Japanese in vertical columns, on wood and on a lantern."""
    street = Street(5, 0.012, (0.24, 0.04))
    street.cover(planks(street.rng, *WALL, 84, (88, 62, 44)))
    street.window((60, -90, 300, 380), (60, 42, 30), (7, 2))
    board = street.slab(-270, 0, planks(street.rng, 170, 620, 400, (214, 184, 134)), 10)
    street.write(board, "手打ちそば", "ipaexg", 108, BLACK, "japanese", 0.04, is_column=True)
    across, down = np.meshgrid(np.linspace(-1, 1, 210), np.linspace(-1, 1, 450))
    glow = 1.2 - 0.6 * across**2 - 0.3 * down**2
    paper = shaded(street.ribbed(210, 450, (208, 52, 36), 9) // 2 + np.array((104, 26, 18), np.uint8), glow)
    street.slab(370, -330, plaster(street.rng, 6, 300, BLACK))
    street.slab(370, -30, plaster(street.rng, 100, 480, BLACK))
    lantern = street.slab(370, -30, paper, 18, shape=rounded(210, 450, 100))
    street.write(lantern, "ラーメン", "MTLmr3m", 88, CREAM, "japanese", 0, is_column=True)
    plate = street.sign((60, 265, 84, 230), WHITE, lift=4, angle=0.03)
    street.write(plate, "営業中", "ipaexg", 56, BLACK, "japanese", 0.08, is_column=True)
    street.bush(520, 420, (130, 100))
    return street.photograph(0.15, (1.08, 1, 0.88))


def korean() -> Scene:
    """Pharmacy: Hangul, whose syllables are each built from two to four parts."""
    street = Street(6, 0.035, (-0.28, -0.1))
    street.cover(street.tiles(*WALL, (190, 180, 168), 44))
    street.window((-190, 210, 560, 330), (150, 154, 158), (3, 1))
    fascia = street.sign((-70, -160, 820, 260), (24, 128, 96), lift=14)
    street.write(fascia.moved(0, -38), "행복 약국", "NanumSquareB", 132, WHITE, "korean", 0.06)
    street.write(fascia.moved(0, 78), "매일 아침 문을 엽니다", "NanumSquareB", 52, (244, 226, 110), "korean")
    plate = street.sign((265, 140, 250, 110), WHITE, (180, 40, 40), 12, lift=4)
    street.write(plate, "주차금지", "NanumSquareRoundB", 52, (180, 40, 40), "korean")
    street.pole(425, (150, 150, 146))
    return street.photograph(0.15, (0.98, 1, 1.03))


def arabic() -> Scene:
    """Library: Arabic, joined and dotted, on a sunlit wall."""
    street = Street(7, -0.02, (0.26, -0.05))
    street.cover(plaster(street.rng, *WALL, (214, 184, 140), 2.2))
    street.cover(brick(street.rng, WALL[0], 340, 56, (176, 150, 112)), 0, 420)
    street.window((370, 60, 230, 330), (40, 92, 140), (3, 5))
    board = street.sign((-100, -150, 620, 230), (26, 62, 122), WHITE, 22)
    street.write(board.moved(0, -6), "مكتبة المدينة", "NotoNaskhArabic-Bold", 112, WHITE, "arabic")
    plate = street.sign((-110, 105, 420, 140), CREAM, lift=5)
    street.write(plate, "مفتوح كل يوم", "NotoNaskhArabic-Bold", 66, (70, 40, 26), "arabic")
    street.bush(430, -400, (240, 110), 30)
    return street.photograph(0.28)


def coffee() -> Scene:
    """Coffee sign: lines that follow a circle, one arched and one smiling."""
    street = Street(8, 0.04, (-0.24, 0.05))
    street.cover(brick(street.rng, *WALL, 38, (196, 190, 180)))
    street.pole(-500, (60, 60, 62), 30)
    disc = street.sign((-20, -5, 650, 650), (62, 36, 28), CREAM, 325, lift=16)
    street.write(disc.moved(0, -240).bent(1 / 240), "HARBOR COFFEE", "Cabin-Bold", 76, CREAM, spacing=0.08)
    street.write(disc.moved(0, 248).bent(-1 / 248), "ROASTED DAILY", "Cabin-Bold", 58, CREAM, spacing=0.14)
    middle = street.sign((-20, 0, 340, 340), (196, 140, 66), radius=170, lift=2)
    street.write(middle, "1987", "Caladea-Bold", 116, (52, 30, 24))
    street.bush(440, -250, (70, 220), 32)
    return street.photograph()


def notice() -> Scene:
    """Notice board: stacked lines of small print, with punctuation."""
    street = Street(9, -0.03, (0.12, 0.12))
    street.cover(foliage(street.rng, *WALL, 44))
    street.defocus(2.2)
    for x in (-300, 300):
        street.pole(x, (96, 74, 54), 44, 0, top=-350)
    street.slab(0, -10, planks(street.rng, 760, 620, 95, (128, 98, 68)), 0)
    paper = street.sign((0, -10, 640, 540), (232, 230, 220), angle=0.012, lift=3)
    street.write(paper.moved(0, -200), "Garden Rules", "Caladea-Bold", 70, (30, 84, 52))
    rules = (
        "The gates open at eight each day",
        "and close an hour before sunset.",
        "Please keep to the marked paths.",
        "Dogs are welcome on a short lead.",
        "Take your litter home with you.",
    )
    for row, text in enumerate(rules):
        street.write(paper.moved(0, -105 + 56 * row), text, "Lato-Medium", 36, BLACK)
    street.write(paper.moved(0, 205), "THANK YOU", "Lato-Bold", 42, (30, 84, 52), spacing=0.08)
    return street.photograph(0.22, blur=0.65)


def platform() -> Scene:
    """Platform: one large character, widely spaced letters, and red on green of the same brightness."""
    street = Street(10, 0.01, (0.3, 0))
    street.cover(street.tiles(*WALL, (206, 208, 198), 62))
    street.cover(street.tiles(WALL[0], 310, (48, 84, 108), 62), 0, 465)
    band = street.sign((40, -230, 900, 130), (26, 36, 72), lift=5)
    street.write(band, "PLATFORM", "Oxygen-Sans-Bold", 78, WHITE, spacing=0.55)
    square = street.sign((-240, 60, 270, 310), (240, 200, 40), BLACK, 20)
    street.write(square, "3", "Lato-Black", 290, BLACK)
    plate = street.sign((240, 60, 480, 160), (40, 150, 70))
    street.write(plate, "WAY OUT", "Lato-Black", 78, (224, 62, 52), opacity=1.0)
    return street.photograph(0.1, (0.98, 1, 1))


def station() -> Scene:
    """Station board: Devanagari and Bengali, whose letters hang from one bar, above English."""
    street = Street(11, 0.02, (-0.2, -0.05))
    street.cover(street.sky())
    street.bush(-330, 220, (330, 170), 22, 1)
    street.bush(360, 240, (300, 150), 22, 1)
    street.cover(brick(street.rng, WALL[0], 320, 22, (150, 92, 70)), 0, 430)
    street.defocus(1.4)
    for x in (-345, 305):
        street.pole(x, (206, 202, 190), 46, 0, top=-290)
    board = street.sign((-20, -50, 700, 400), (238, 192, 34), BLACK, 30, lift=0)
    street.write(board.moved(0, -108), "रेलवे स्टेशन", "Lohit-Devanagari", 104, BLACK, "devanagari")
    street.write(board.moved(0, 14), "রেল স্টেশন", "Lohit-Bengali", 100, BLACK, "bengali")
    street.write(board.moved(0, 128), "RAILWAY STATION", "Lato-Bold", 64, BLACK)
    return street.photograph(0.12)


def ghost() -> Scene:
    """Ghost sign: a failure, as mortar and railings cut up every letter of this worn paint."""
    street = Street(12, -0.02, (0.2, -0.08))
    street.cover(brick(street.rng, *WALL, 24, (140, 82, 64)))
    on_clay = street.canvas.pixels[..., 0] > 1.3 * street.canvas.pixels[..., 2]
    worn = on_clay * (0.55 + 0.17 * clouds(street.rng, WIDTH, HEIGHT, 40, 5)).clip(0, 0.8)
    street.write(street.view.moved(0, -150), "FLOUR MILL", "Lato-Black", 140, CREAM, opacity=worn)
    street.write(street.view.moved(0, 40), "GRAIN & SEED", "Lato-Black", 120, CREAM, opacity=worn)
    street.slab(0, 170, plaster(street.rng, WALL[0], 12, BLACK))
    for x in range(-640, 700, 58):
        street.pole(x, (44, 46, 48), 11, 5, top=-50)
    street.bush(-380, 370, (220, 90))
    return street.photograph(0.3)


GALLERY: tuple[Callable[[], Scene], ...] = (
    bakery, trail, coffee, notice, platform, thai, chinese, japanese, korean, arabic, station, ghost,
)  # fmt: skip
