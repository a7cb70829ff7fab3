"""The faces that the reader's lines are drawn in: those of all rendering, and Google Fonts."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from random import Random

from scenetext_core.datasets.fonts import SCRIPTS, Font, fonts_for, installed_files

GOOGLE_FONTS = Path(__file__).with_name("google-fonts.txt")
# Most signs are set in faces like these, so they are drawn three times as often.
_COMMON = (
    "Liberation", "Nimbus Sans", "Roboto", "Open Sans", "DejaVu Sans", "montserrat", "oswald", "arimo",
    "Garuda", "Laksaman", "Waree", "Noto Looped Thai", "Arundina Sans", "sarabun",
    "ibm-plex-sans-thai-looped",
)  # fmt: skip
_STYLES_OF_KINDS = {"receipt": ("print", "print", "plain"), "prose": ("plain",), "thai": ("thai",)}


def missing_packages() -> list[str]:
    return [] if _displays() else ["fonts-dseg"]


def pick_font(kind: str, web_folder: Path, text: str, random: Random) -> Font | None:
    """For a kind of text. None if no font that was tried has all of `text`.

    Families of one style are about equally likely, however many weights they have.
    """
    if kind == "display":
        return random.choice(_displays())
    script = kind if kind in SCRIPTS else "latin"
    style = random.choice(_STYLES_OF_KINDS.get(kind, ("plain",) * 8 + ("varied",) * 7 + ("print",)))
    families = _families(script, style if script in ("latin", "thai") else "", web_folder)
    for _ in range(20):
        family = random.choice(families)
        font = next((it for it in random.choices(family, k=2) if not it.is_slanted), random.choice(family))
        if font.covered(text) == text:
            return font
    return None


@cache
def shows_small_letters(font: Font) -> bool:
    """False if it draws them as capitals, among which neither "b" rises nor "p" falls."""
    (_, b_top, _, _), (_, n_top, _, n_bottom), (_, _, _, p_bottom) = map(font.at(64).getbbox, "bnp")
    return n_top - b_top + p_bottom - n_bottom > 6


@cache
def google_fonts(style: str, web_folder: Path) -> list[Font]:
    """Those of a style in `GOOGLE_FONTS` that are in the folder."""
    packages = web_folder / "node_modules/@expo-google-fonts"
    names = _google_families().get(style, ())
    return [Font(name, path) for name in names for path in sorted((packages / name).rglob("*_[3-9]00*.ttf"))]


@cache
def _families(script: str, style: str, web_folder: Path) -> list[list[Font]]:
    families = defaultdict(list)
    for font in google_fonts(style, web_folder):
        families[font.family].append(font)
    if style not in ("varied", "print") or not families:
        for font in fonts_for(script):
            families[font.family].append(font)
    return [fonts for name, fonts in families.items() for _ in range(1 + 2 * name.startswith(_COMMON))]


@cache
def _google_families() -> dict[str, list[str]]:
    """By style."""
    sections = (section.split("]") for section in GOOGLE_FONTS.read_text().split("[")[1:])
    return {style: names.split() for style, names in sections}


@cache
def _displays() -> list[Font]:
    return [Font("DSEG7", path) for path in installed_files() if path.name.startswith("DSEG7")]
