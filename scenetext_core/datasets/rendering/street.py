"""The props that the sample scenes are built from: walls, signs, windows, poles and plants."""

from dataclasses import replace

import cv2
import numpy as np

from scenetext_core.datasets.fonts import font_named
from scenetext_core.datasets.rendering.camera import photograph
from scenetext_core.datasets.rendering.canvas import Canvas, Color, Scene
from scenetext_core.datasets.rendering.lettering import letter
from scenetext_core.datasets.rendering.placement import Placement
from scenetext_core.datasets.rendering.surfaces import clouds, filled, leaves, plaster, shaded
from scenetext_core.geometry import Array

WIDTH, HEIGHT = 1024, 768
WALL = (1500, 1200)  # fills the frame from every angle that we use


class Street:
    """A wall seen at an angle. Places on it are in pixels from its middle, with y downwards."""

    def __init__(self, seed: int, turn: float = 0, tilt: tuple[float, float] = (0, 0)) -> None:
        self.rng = np.random.default_rng(seed)
        self.canvas = Canvas(filled(WIDTH, HEIGHT, (0, 0, 0)))
        self.view = Placement.at(WIDTH / 2, HEIGHT / 2, turn, tilt=(tilt[0] / WIDTH, tilt[1] / HEIGHT))

    def cover(self, texture: Array, x: float = 0, y: float = 0) -> None:
        self.canvas.paint(np.full(texture.shape[:2], 255, np.uint8), self.view.moved(x, y), texture)

    def defocus(self, blur: float) -> None:
        """Push what has been painted so far into the distance."""
        self.canvas.pixels = cv2.GaussianBlur(self.canvas.pixels, (0, 0), blur)

    def sky(self, width: int = WALL[0], height: int = WALL[1]) -> Array:
        haze = (
            np.linspace(0, 0.75, height)[:, None] + np.maximum(clouds(self.rng, width, height, 380, 7), 0) / 2
        )
        return (np.array([92, 140, 208]) + haze.clip(0, 1)[..., None] * (146, 100, 36)).astype(np.uint8)

    def slab(
        self, x: float, y: float, face: Array, lift: float = 8, angle: float = 0, shape: Array | None = None
    ) -> Placement:
        """Something standing `lift` pixels proud of the wall, with its edge and shadow; returns its face."""
        place = self.view.moved(x, y, angle)
        shape = rounded(face.shape[1], face.shape[0], 2) if shape is None else shape
        if lift:
            shadow = cv2.GaussianBlur(np.pad(shape, round(3 * lift)), (0, 0), 0.6 * lift)
            self.canvas.paint(shadow, place.moved(0.7 * lift, 1.3 * lift), (6, 6, 14), 0.6)
        self.canvas.paint(shape, place.moved(-1, -1.2), cv2.add(face, (45, 45, 45, 0)))
        self.canvas.paint(shape, place.moved(2, 3), face // 3)
        self.canvas.paint(shape, place, face)
        return place

    def sign(
        self,
        box: tuple[int, int, int, int],
        color: Color,
        border: Color | None = None,
        radius: int = 4,
        angle: float = 0,
        lift: float = 8,
    ) -> Placement:
        """A weathered board with its middle at (x, y), given as (x, y, width, height)."""
        x, y, width, height = box
        face = plaster(self.rng, width, height, color, wear=0.7)
        if border is not None:
            outer, inner = (
                np.pad(rounded(width - 2 * inset, height - 2 * inset, max(radius - inset, 1)), inset)
                for inset in (8, 12)
            )
            face[(outer > 127) & (inner <= 127)] = border
        rain = cv2.resize(clouds(self.rng, width, 3, 14), (width, height)).clip(0, None)
        down = np.linspace(0, 1, height)[:, None]
        face = shaded(face, 1.05 - 0.12 * down - 0.07 * rain * (1 - down) ** 2)
        place = self.slab(x, y, face, lift, angle, rounded(width, height, radius))
        if border is None and radius < 20:
            for corner in np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * (width / 2 - 12, height / 2 - 12):
                self.canvas.paint(rounded(8, 8, 4), place.moved(*(corner + 1)), (30, 26, 24), 0.7)
                self.canvas.paint(rounded(7, 7, 3), place.moved(*corner), (150, 144, 136))
        return place

    def write(
        self,
        place: Placement,
        text: str,
        font: str,
        size: int,
        color: Color,
        script: str = "latin",
        spacing: float = 0.02,
        is_column: bool = False,
        opacity: Array | float = 0.96,
    ) -> None:
        line = letter(text, script, font_named(font), size, spacing, is_column)
        self.canvas.write(line, place.moved(0, 0, is_column * np.pi / 2), color, opacity)

    def window(self, box: tuple[int, int, int, int], frame: Color, panes: tuple[int, int] = (2, 2)) -> None:
        x, y, width, height = box
        mirrored = self.sky(width, height)
        spread = self.rng.normal((0.3, 0.9), (0.3, 0.28), (900, 2))
        leaves(self.rng, mirrored, spread * (width, height), 22)
        glass = cv2.addWeighted(cv2.GaussianBlur(mirrored, (0, 0), 3), 0.36, mirrored, 0, 12)
        wood = np.zeros((height, width), np.uint8)
        for across in np.linspace(0, width, panes[0] + 1).astype(int):
            wood[:, max(across - 4, 0) : across + 4] = 255
        for down in np.linspace(0, height, panes[1] + 1).astype(int):
            wood[max(down - 4, 0) : down + 4] = 255
        cv2.rectangle(wood, (0, 0), (width, height), 255, 30)
        self.cover(glass, x, y)
        self.slab(x, y, plaster(self.rng, width, height, frame), 4, shape=wood)
        self.slab(x, y + height / 2 + 10, plaster(self.rng, width + 36, 20, (176, 170, 158), 2))

    def pole(self, x: float, color: Color, width: int = 22, lift: float = 7, top: int = -600) -> None:
        across = np.linspace(-1, 1, width)
        gloss = 0.4 + 0.55 * np.sqrt(1 - across**2) + 0.35 * np.exp(-(((across + 0.35) / 0.2) ** 2))
        height = WALL[1] // 2 - top
        face = shaded(plaster(self.rng, width, height, color, 2), np.tile(gloss, (height, 1)))
        self.slab(x, top + height / 2, face, lift)

    def ribbed(self, width: int, height: int, color: Color, pitch: float) -> Array:
        """A roller shutter, or the paper of a lantern."""
        phase = np.arange(height) / pitch % 1
        ribs = 1.08 - 0.25 * phase - 0.4 * (phase > 0.86)
        return shaded(plaster(self.rng, width, height, color, 1.6), np.tile(ribs[:, None], (1, width)))

    def tiles(self, width: int, height: int, color: Color, side: int) -> Array:
        tones = self.rng.normal(1, 0.04, (height // side + 1, width // side + 1))
        glaze = np.pad(np.ones((side - 3, side - 3)), (3, 0), constant_values=0.66)
        return shaded(plaster(self.rng, width, height, color), np.kron(tones, glaze)[:height, :width])

    def awning(self, y: float, colors: tuple[Color, Color], stripe: int = 56, height: int = 92) -> None:
        across, down = np.meshgrid(np.arange(WALL[0]), np.arange(height))
        cloth = np.array(colors, np.uint8)[across // stripe % 2]
        folds = 1 + 0.05 * cv2.resize(clouds(self.rng, WALL[0], 3, 40), (WALL[0], height))
        cloth = shaded(cloth, folds * np.where(down < height - 34, 0.8 + 0.3 * down / height, 0.78))
        hem = height - 16 + 15 * np.abs(np.sin(np.pi * across / stripe))
        self.slab(0, y, cloth, 22, shape=((hem - down).clip(0, 1) * 255).astype(np.uint8))

    def bush(self, x: float, y: float, reach: tuple[int, int], leaf: float = 26, blur: float = 0.6) -> None:
        """Clumps of leaves. Those in focus are near the wall, and shade it."""
        size = np.multiply(reach, 4) + 200
        layer = np.zeros((size[1], size[0], 4), np.uint8)
        clumps = self.rng.normal(0, 0.5, (26, 2)).clip(-1, 1) * reach
        count = int(26 * reach[0] * reach[1] / leaf**2)
        centers = clumps[self.rng.integers(26, size=count)] + self.rng.normal(0, 1.1 * leaf, (count, 2))
        leaves(self.rng, layer, centers + size / 2, leaf)
        layer = cv2.GaussianBlur(layer, (0, 0), blur)
        alpha, place = np.ascontiguousarray(layer[..., 3]), self.view.moved(x, y)
        if blur < 1:
            self.canvas.paint(cv2.GaussianBlur(alpha, (0, 0), 9), place.moved(14, 22), (6, 8, 12), 0.55)
        self.canvas.paint(alpha, place, shaded(layer[..., :3].copy(), 255 / np.maximum(alpha, 1)))

    def photograph(self, dapple: float = 0.2, tint: Color = (1.04, 1, 0.93), blur: float = 0.75) -> Scene:
        """With the patchy shade of a tree, darker corners and the color of the light."""
        shade = np.tanh(2.2 * clouds(self.rng, WIDTH, HEIGHT, 300, 4) - 0.8) / 2 + 0.5
        x, y = np.meshgrid(np.linspace(-1, 1, WIDTH), np.linspace(-0.75, 0.75, HEIGHT))
        gain = (1.08 - dapple * shade) * (1 - 0.14 * (x**2 + y**2))
        lit = (self.canvas.pixels * gain[..., None] * tint * 0.95 + 8).clip(0, 255).astype(np.uint8)
        return replace(self.canvas.scene(), pixels=photograph(self.rng, lit, 0.05, blur, 3))


def rounded(width: int, height: int, radius: float) -> Array:
    """The stencil of a rectangle with round corners."""
    x, y = (np.abs(np.arange(side) - (side - 1) / 2) - (side / 2 - radius) for side in (width, height))
    outside = np.hypot(x.clip(0)[None], y.clip(0)[:, None]) - radius
    return ((0.5 - outside).clip(0, 1) * 255).astype(np.uint8)
