"""Every setting of text localization, the two presets, and settings files."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from scenetext_core.errors import InputError
from scenetext_core.settings import Setting, Settings, declare

MODELS = Path(__file__).parent.parent / "models"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 100_000
TABLE = "Table I"
# Changing one of these means measuring the picture again; all others only decide again.
MEASURING = ("preset", "working_side", "color_planes", "mser_delta", "mser_variation")
_ONLY_IN = {
    "paper": ("min_contrast", "direction_tolerance", "word_gap"),
    "tuned": ("region_score", "link_score", "strong_line_score", "weak_line_score"),
}


def _number(
    default: float, group: str, label: str, text: str, span: tuple[float, float, float], **more: Any
) -> Any:
    return declare(default, Setting(label, text, group, low=span[0], high=span[1], step=span[2], **more))


def _limit(default: float, symbol: str, label: str, text: str, span: tuple[float, float, float]) -> Any:
    return _number(default, "Cascade", label, text, span, source=TABLE, symbol=symbol)


_SHARE, _SCORE = (0, 1, 0.01), (0.01, 1, 0.01)
_STROKES = "How uneven the strokes may be, as variance over squared mean. Raise it for serifs and bold signs."
_EXTENT = "How much of its box a region fills, on average. Twigs fill little and bricks nearly all. "
_ODDITY = " As printed, the weak range is narrower than the strong one: the two were probably swapped."
_SOLIDITY = "How much of its convex hull a region fills, on average. Bricks and windows fill it all. "
_HOLES = "Most holes a region may have, on average. Raise it for Chinese, or for grainy letters."
_ROUGHNESS = "How ragged the boundaries are. Tiles are smooth and leaves are rough. "
_TEXTURE = "Least confidence of the network that judges Haralick texture. Lower it to keep more."
_LINE = "Least probability, by the network that looks along the line, that it is text. Lower it to keep more."
_LOWER, _RAISE = "Lower this to keep more.", "Raise this to keep more."


# fmt: off
class LocalizationSettings(Settings):
    """The defaults are Table I as printed. Sizes in pixels are those of the working picture."""

    preset: str = declare("paper", Setting(
        "Preset", "Table I as printed, or the same stages with learned scores.", "Preset",
        choices=("tuned", "paper")))

    working_side: int = _number(
        1024, "Regions", "Working size", "The photo's longer side while it is searched. Raise it for small "
        "print in a large photo; doubling it takes four times as long.", (256, 2560, 128), unit="px")
    color_planes: str = declare("off", Setting(
        "Color planes", "Also look for text that differs from its ground only in color.", "Regions",
        choices=("on", "off")))
    mser_delta: int = _number(
        4, "Regions", "Stability range", "Over how many gray levels a region must keep its size. Lower it "
        "for faded text.", (2, 30, 2), unit="levels", symbol="Δ")
    mser_variation: float = _number(
        0.6, "Regions", "Allowed growth", "How much a region may grow over that range. Raise it for blurred "
        "text.", (0.05, 2, 0.05))
    polarity: str = declare("both", Setting(
        "Dark or light text", "Look for text darker than its ground, lighter, or both.", "Regions",
        choices=("both", "dark", "light")))
    min_area: int = _number(
        40, "Regions", "Smallest region", "Regions with fewer pixels are dropped. Lower it for small print.",
        (10, 1000, 1), unit="px")
    max_area: float = _number(
        20, "Regions", "Largest region", "Regions that cover more of the photo are dropped. Raise it for "
        "close-ups.", (0.1, 100, 0.1), unit="%")
    max_aspect: float = _number(
        8, "Regions", "Longest shape", "Most that a region's length may be of its width. Raise it for I, l "
        "and joined scripts.", (1, 60, 0.5), unit="×")
    min_contrast: float = _number(
        6, "Regions", "Least contrast", "Least step in gray across a region's boundary. Lower it for faded "
        "or blurred text.", (0, 60, 0.5), unit="levels")
    region_score: float = _number(
        0.1, "Regions", "Region score", "Least probability that a region is part of text. Lower it to keep "
        "more.", (0.01, 1, 0.01))
    region_cap: int = _number(
        600, "Regions", "Most regions", "Only this many regions go on, the best first. Raise it for a page "
        "of text.", (10, 8000, 10))

    link_distance: float = _number(
        3, "Graph", "Spatial distance", "Largest gap between neighbors, in widths of the narrower one. Raise "
        "it for widely spaced letters.", (0, 30, 0.1), source=TABLE, symbol="SPD")
    link_color: float = _number(
        40, "Graph", "Color difference", "Largest RGB distance between neighbors. Raise it for uneven light "
        "or multicolored words.", (0, 442, 1), source=TABLE, symbol="CLD")
    link_size: float = _number(
        5, "Graph", "Size difference", "Most that one neighbor may outsize the other. Raise it for capitals "
        "beside thin letters.", (1, 100, 0.1), source=TABLE, symbol="SZD", unit="×")
    link_stroke: float = _number(
        1.8, "Graph", "Stroke width difference", "Most that one neighbor's strokes may be of the other's. "
        "Raise it to link more.", (1, 10, 0.05), source=TABLE, symbol="SWD", unit="×")
    link_count: int = _number(
        3, "Graph", "Connections limit", "How many of its nearest candidates a region links to. English "
        "needs 2, Chinese 3 to 5.", (1, 12, 1), source=TABLE, symbol="K")
    link_score: float = _number(
        0.5, "Graph", "Link score", "Least probability that two neighbors are in one line. Lower it to link "
        "more.", (0.01, 1, 0.01))
    direction_tolerance: float = _number(
        20, "Lines", "Direction tolerance", "Links farther than this from their group's main direction are "
        "cut. Raise it for curves; lower it to part stacked lines.", (0, 90, 1), unit="°")

    strong_count: int = _limit(
        3, "NC", "Regions, strong", "Fewest regions in a strong group. Lower it for short words.", (1, 12, 1))
    residual_degree: int = _limit(
        2, "PRE", "Curve degree", "Degree of the curve fitted through a group: 1 is straight, 2 an arc, 3 a "
        "wave.", (1, 3, 1))
    strong_residual: float = _limit(
        0.9, "PRE", "Curve error, strong", "How far regions may stray from the curve, in region lengths. "
        "Raise it for long or ragged lines; 10 means no limit.", (0, 10, 0.05))
    strong_stroke_variation: float = _limit(0.6, "SWV", "Stroke variation, strong", _STROKES, (0, 2, 0.01))
    weak_stroke_variation: float = _limit(0.65, "SWV", "Stroke variation, weak", _STROKES, (0, 2, 0.01))
    strong_extent_low: float = _limit(0.2, "EXT", "Least extent, strong", _EXTENT + _LOWER, _SHARE)
    strong_extent_high: float = _limit(0.6, "EXT", "Most extent, strong", _EXTENT + _RAISE, _SHARE)
    weak_extent_low: float = _limit(0.3, "EXT", "Least extent, weak", _EXTENT + _LOWER + _ODDITY, _SHARE)
    weak_extent_high: float = _limit(0.6, "EXT", "Most extent, weak", _EXTENT + _RAISE, _SHARE)
    strong_solidity_low: float = _limit(0.35, "SLD", "Least solidity, strong", _SOLIDITY + _LOWER, _SHARE)
    strong_solidity_high: float = _limit(0.85, "SLD", "Most solidity, strong", _SOLIDITY + _RAISE, _SHARE)
    weak_solidity_low: float = _limit(0.35, "SLD", "Least solidity, weak", _SOLIDITY + _LOWER, _SHARE)
    weak_solidity_high: float = _limit(0.95, "SLD", "Most solidity, weak", _SOLIDITY + _RAISE, _SHARE)
    strong_holes: float = _limit(3, "NH", "Holes, strong", _HOLES, (0, 40, 0.1))
    weak_holes: float = _limit(3, "NH", "Holes, weak", _HOLES, (0, 40, 0.1))
    strong_direction: float = _limit(
        0.75, "MPO", "One direction, strong", "Least share of links that run the same way. Lower it for "
        "curves, and for characters in several parts.", _SHARE)
    strong_roughness_low: float = _limit(0.12, "CDS", "Least roughness, strong", _ROUGHNESS + _LOWER, _SHARE)
    strong_roughness_high: float = _limit(0.33, "CDS", "Most roughness, strong", _ROUGHNESS + _RAISE, _SHARE)
    weak_roughness_low: float = _limit(0.12, "CDS", "Least roughness, weak", _ROUGHNESS + _LOWER, _SHARE)
    weak_roughness_high: float = _limit(0.33, "CDS", "Most roughness, weak", _ROUGHNESS + _RAISE, _SHARE)
    strong_texture: float = _limit(0.06, "HFC", "Texture score, strong", _TEXTURE, (0, 1, 0.005))
    weak_texture: float = _limit(0.05, "HFC", "Texture score, weak", _TEXTURE, (0, 1, 0.005))
    strong_line_score: float = _number(0.5, "Cascade", "Line score, strong", _LINE, _SCORE, symbol="LS")
    weak_line_score: float = _number(0.3, "Cascade", "Line score, weak", _LINE, _SCORE, symbol="LS")

    rescue_distance: float = _number(
        3, "Rescue", "Rescue distance", "Largest gap from a weak group to a strong one, in region widths. "
        "Raise it to rescue more.", (0, 30, 0.1), source=TABLE, symbol="SPD")
    rescue_color: float = _number(
        80, "Rescue", "Rescue color difference", "Largest RGB distance between the two groups. Raise it to "
        "rescue more.", (0, 442, 1), source=TABLE, symbol="CLD")
    rescue_size: float = _number(
        3, "Rescue", "Rescue length difference", "Most that one group's regions may outsize the other's. "
        "Raise it for dots and marks.", (1, 10, 0.1), source=TABLE, symbol="L", unit="×")
    rescue_stroke: float = _number(
        1.5, "Rescue", "Rescue stroke difference", "Most that one group's strokes may be of the other's. "
        "Raise it to rescue more.", (1, 10, 0.05), source=TABLE, symbol="SWD", unit="×")

    margin: float = _number(
        0.1, "Outlines", "Margin", "Room round each outline, in line heights. Raise it for looser outlines.",
        (0, 0.5, 0.01))
    word_gap: float = _number(
        0.3, "Outlines", "Word gap", "Least gap between words, in line heights. Raise it if words break up.",
        (0.05, 3, 0.05))

    def in_use(self) -> dict[str, Setting]:
        """The settings that this preset heeds, with their descriptions."""
        unused = {name for preset, names in _ONLY_IN.items() if preset != self.preset for name in names}
        return {name: about for name, about in self.described().items() if name not in {*unused, "preset"}}
# fmt: on


GROUPING = (
    *(
        name
        for name, it in LocalizationSettings.described().items()
        if it.group in ("Regions", "Graph", "Lines")
    ),
    "residual_degree",
)
# Both are settings files, which `scenetext rebuild` fits along with the weights.
PRESETS = {
    name: LocalizationSettings(**json.loads((MODELS / f"{name}.json").read_bytes())["settings"])
    for name in ("tuned", "paper")
}
DEFAULT_PRESET = "tuned"


class _SettingsFile(BaseModel):
    format: Literal["scenetext-settings"]
    version: int
    settings: dict[str, Any] = {}


def preset_named(name: object) -> LocalizationSettings:
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"There is no preset called {str(name)[:60]!r}: choose {' or '.join(PRESETS)}.")
    return PRESETS[name]


def settings_to_json(settings: LocalizationSettings) -> bytes:
    """Every value in use is written, so the file means the same if a preset's values change."""
    values = settings.model_dump(include={"preset", *settings.in_use()})
    file = _SettingsFile(format="scenetext-settings", version=FORMAT_VERSION, settings=values)
    return file.model_dump_json(indent=2).encode() + b"\n"


def settings_from_json(data: bytes, name: str = "The file") -> LocalizationSettings:
    """A settings file's settings; any that it leaves out come from its preset. Raises `InputError`."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is too large to be a settings file.")
    try:
        file = _SettingsFile.model_validate(json.loads(data))
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: see line {error.lineno}.") from None
    except (ValidationError, ValueError, RecursionError):
        raise InputError(f"{name} is not a SceneText Lab settings file.") from None
    if file.version > FORMAT_VERSION:
        raise InputError(f"{name} was saved by a newer SceneText Lab: upgrade to open it.")
    try:
        return preset_named(file.settings.get("preset", DEFAULT_PRESET)).changed(file.settings)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
