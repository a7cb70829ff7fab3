"""The open fonts that all rendering draws in: listed Debian packages, and web fonts for the trainers.

Other installed fonts are never used. Some families are held out: nothing is trained on them, so
scores on them are scores on unseen fonts.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from PIL import ImageFont

from scenetext_core.errors import InputError

FONT_FOLDER = Path("/usr/share/fonts")
SCRIPTS = ("latin", "thai", "chinese", "japanese", "korean", "arabic", "devanagari", "bengali")
HELD_OUT_FAMILIES = (
    "Cabin", "Caladea", "Lato", "Oxygen",
    "Arundina Serif", "Loma", "Umpush",
    "WenQuanYi Micro Hei", "IPAex Gothic", "Motoya Maruberi", "Nanum Square",
    "Harmattan", "Noto Naskh Arabic", "Lohit Devanagari", "Lohit Bengali",
)  # fmt: skip

# script: (family, Debian package, the pattern of its files' names)
_FAMILIES = {
    "latin": [
        ("Cabin", "fonts-cabin", "Cabin-*"),
        ("Caladea", "fonts-crosextra-caladea", "Caladea-*"),
        ("Cantarell", "fonts-cantarell", "Cantarell-*"),
        ("Carlito", "fonts-crosextra-carlito", "Carlito-*"),
        ("Comfortaa", "fonts-comfortaa", "Comfortaa-*"),
        ("Comic Neue", "fonts-comic-neue", "ComicNeue-*"),
        ("DejaVu Sans", "fonts-dejavu", "DejaVuSans*"),
        ("DejaVu Serif", "fonts-dejavu", "DejaVuSerif*"),
        ("League Spartan", "fonts-league-spartan", "LeagueSpartan-*"),
        ("Lato", "fonts-lato", "Lato-*"),
        ("Liberation Mono", "fonts-liberation2", "liberation2/LiberationMono-*"),
        ("Liberation Sans", "fonts-liberation2", "liberation2/LiberationSans-*"),
        ("Liberation Serif", "fonts-liberation2", "liberation2/LiberationSerif-*"),
        ("Lobster", "fonts-lobster", "lobster.otf"),
        ("Nimbus Sans", "fonts-urw-base35", "NimbusSans*.otf"),
        ("Noto Sans", "fonts-noto-core", "NotoSans-*"),
        ("Noto Serif", "fonts-noto-core", "NotoSerif-*"),
        ("Open Sans", "fonts-open-sans", "OpenSans-*"),
        ("Oxygen", "fonts-oxygen", "Oxygen-Sans*"),
        ("Play", "fonts-play", "Play-*.otf"),
        ("Quicksand", "fonts-quicksand", "Quicksand-*"),
        ("Roboto", "fonts-roboto-unhinted", "Roboto-*"),
        ("Roboto Condensed", "fonts-roboto-unhinted", "RobotoCondensed-*"),
        ("Roboto Slab", "fonts-roboto-slab", "RobotoSlab-*"),
        ("URW Bookman", "fonts-urw-base35", "URWBookman-*.otf"),
        ("URW Century", "fonts-urw-base35", "C059-*.otf"),
        ("URW Gothic", "fonts-urw-base35", "URWGothic-*.otf"),
        ("URW Palladio", "fonts-urw-base35", "P052-*.otf"),
        ("Vollkorn", "fonts-vollkorn", "Vollkorn-*"),
    ],
    "thai": [
        ("Arundina Sans", "fonts-arundina", "ArundinaSans*"),
        ("Arundina Serif", "fonts-arundina", "ArundinaSerif*"),
        ("FreeSerif", "fonts-freefont-ttf", "FreeSerif*"),
        ("Garuda", "fonts-thai-tlwg", "Garuda*"),
        ("Kinnari", "fonts-thai-tlwg", "Kinnari*"),
        ("Laksaman", "fonts-thai-tlwg", "Laksaman*"),
        ("Loma", "fonts-thai-tlwg", "Loma*"),
        ("Norasi", "fonts-thai-tlwg", "Norasi*"),
        ("Noto Looped Thai", "fonts-noto-core", "NotoLoopedThai-*"),
        ("Noto Sans Thai", "fonts-noto-core", "NotoSansThai-*"),
        ("Noto Serif Thai", "fonts-noto-core", "NotoSerifThai-*"),
        ("Purisa", "fonts-thai-tlwg", "Purisa*"),
        ("Sawasdee", "fonts-thai-tlwg", "Sawasdee*"),
        ("Tlwg Typist", "fonts-thai-tlwg", "TlwgTypist*"),
        ("Tlwg Typewriter", "fonts-thai-tlwg", "TlwgTypewriter*"),
        ("Umpush", "fonts-thai-tlwg", "Umpush*"),
        ("Waree", "fonts-thai-tlwg", "Waree*"),
    ],
    "chinese": [
        ("AR PL KaitiM", "fonts-arphic-gkai00mp", "gkai00mp.ttf"),
        ("Noto Sans CJK", "fonts-noto-cjk", "NotoSansCJK-*"),
        ("Noto Serif CJK", "fonts-noto-cjk", "NotoSerifCJK-*"),
        ("WenQuanYi Micro Hei", "fonts-wqy-microhei", "wqy-microhei.ttc"),
    ],
    "japanese": [
        ("IPAex Gothic", "fonts-ipaexfont", "ipaexg.ttf"),
        ("IPAex Mincho", "fonts-ipaexfont", "ipaexm.ttf"),
        ("Motoya Maruberi", "fonts-motoya-l-maruberi", "MTLmr3m.ttf"),
        ("Noto Sans CJK", "fonts-noto-cjk", "NotoSansCJK-*"),
        ("Noto Serif CJK", "fonts-noto-cjk", "NotoSerifCJK-*"),
    ],
    "korean": [
        ("Nanum Gothic", "fonts-nanum", "Nanum*Gothic*"),
        ("Nanum Myeongjo", "fonts-nanum", "NanumMyeongjo*"),
        ("Nanum Square", "fonts-nanum", "NanumSquare*"),
        ("Noto Sans CJK", "fonts-noto-cjk", "NotoSansCJK-*"),
        ("Noto Serif CJK", "fonts-noto-cjk", "NotoSerifCJK-*"),
    ],
    "arabic": [
        ("Amiri", "fonts-hosny-amiri", "Amiri-*"),
        ("DejaVu Sans", "fonts-dejavu", "DejaVuSans-Bold.ttf"),
        ("Harmattan", "fonts-sil-harmattan", "Harmattan-*"),
        ("Kacst One", "fonts-kacst-one", "KacstOne*"),
        ("Lemonada", "fonts-lemonada", "Lemonada-*"),
        ("Noto Kufi Arabic", "fonts-noto-core", "NotoKufiArabic-*"),
        ("Noto Naskh Arabic", "fonts-noto-core", "NotoNaskhArabic-*"),
        ("Noto Sans Arabic", "fonts-noto-core", "NotoSansArabic-*"),
    ],
    "devanagari": [
        ("Annapurna", "fonts-sil-annapurna", "AnnapurnaSIL-*"),
        ("Gargi", "fonts-gargi", "Gargi.ttf"),
        ("Lohit Devanagari", "fonts-lohit-deva", "Lohit-Devanagari.ttf"),
        ("Noto Sans Devanagari", "fonts-noto-core", "NotoSansDevanagari-*"),
        ("Noto Serif Devanagari", "fonts-noto-core", "NotoSerifDevanagari-*"),
    ],
    "bengali": [
        ("Lohit Bengali", "fonts-lohit-beng-bengali", "Lohit-Bengali.ttf"),
        ("Mukti", "fonts-beng-extra", "Mukti*"),
        ("Noto Sans Bengali", "fonts-noto-core", "NotoSansBengali-*"),
        ("Noto Serif Bengali", "fonts-noto-core", "NotoSerifBengali-*"),
    ],
}
_TOO_THIN_FOR_SIGNS = re.compile("Thin|Hairline|ExtraLight")
_CAPITALS_ONLY = ("Bebas", "Cinzel", "Bangers", "Luckiest", "Permanent Marker")
_IN_NO_FONT = "\uffff"


@dataclass(frozen=True)
class Font:
    family: str
    path: Path

    @cached_property
    def is_slanted(self) -> bool:
        return bool(re.search("Ita|italic|Oblique|Slanted", self.path.name))

    @property
    def has_lower_case(self) -> bool:
        """False if it draws small letters as capitals."""
        return not self.family.startswith(_CAPITALS_ONLY)

    def at(self, size: int, is_shaped: bool = True) -> ImageFont.FreeTypeFont:
        """The face with an em of `size` pixels. Shaping, by Raqm, joins letters and stacks marks."""
        return _face(self.path, size, is_shaped)

    def covered(self, text: str) -> str:
        """`text` less the characters that this font would draw as an empty box."""
        missing = _fingerprint(self.path, _IN_NO_FONT)
        return "".join(it for it in text if it == " " or _fingerprint(self.path, it) != missing)


@cache
def fonts_for(script: str, held_out: bool = False, web_folder: Path | None = None) -> tuple[Font, ...]:
    """The installed fonts of a script, in a fixed order: those for training, or else those held out.

    `web_folder` adds the Fontsource packages beneath it, whose files are named like kanit-thai-400-normal.
    """
    fonts = _listed(script)
    for path in sorted(web_folder.rglob(f"*-{script}-[2-9]00-*.woff")) if web_folder else ():
        fonts.append(Font(" ".join(path.stem.split("-")[:-3]).title(), path))
    if chosen := tuple(font for font in fonts if font.family.startswith(HELD_OUT_FAMILIES) == held_out):
        return chosen
    package = next(row[1] for row in _FAMILIES[script] if (row[0] in HELD_OUT_FAMILIES) == held_out)
    raise InputError(f"No {script} font is installed: add the Debian package {package}.")


def random_font(
    rng: np.random.Generator,
    fonts: Sequence[Font],
    slanted_share: float = 0.12,
    favored: tuple[str, ...] = (),
) -> Font:
    """Families are equally likely, however many weights they have; `favored` ones, four times as likely."""
    odds = {font.family: 4 if font.family in favored else 1 for font in fonts}
    family = list(odds)[rng.choice(len(odds), p=np.array(list(odds.values())) / sum(odds.values()))]
    members = [font for font in fonts if font.family == family]
    is_slanted = rng.random() < slanted_share
    members = [font for font in members if font.is_slanted == is_slanted] or members
    return members[rng.integers(len(members))]


def font_named(file_stem: str) -> Font:
    """The listed font whose file is called `file_stem`, such as "Garuda-Bold"."""
    for script in SCRIPTS:
        for font in _listed(script):
            if font.path.stem == file_stem:
                return font
    raise InputError(f"The font {file_stem} is not installed.")


def missing_font_packages() -> list[str]:
    """The Debian packages of the listed fonts that are not installed."""
    return sorted({row[1] for rows in _FAMILIES.values() for row in rows if not _files(row[2])})


@cache
def installed_files() -> list[Path]:
    return sorted(FONT_FOLDER.rglob("*.[ot]t[fc]"))


def _listed(script: str) -> list[Font]:
    return [Font(family, path) for family, _, pattern in _FAMILIES[script] for path in _files(pattern)]


@cache
def _files(pattern: str) -> tuple[Path, ...]:
    by_name = {path.name: path for path in installed_files() if path.match(pattern)}
    return tuple(by_name[name] for name in sorted(by_name) if not _TOO_THIN_FOR_SIGNS.search(name))


@lru_cache(8192)  # room for every face that a trainer draws in
def _face(path: Path, size: int, is_shaped: bool) -> ImageFont.FreeTypeFont:
    layout = ImageFont.Layout.RAQM if is_shaped else ImageFont.Layout.BASIC
    return ImageFont.truetype(path, size, layout_engine=layout)


@cache
def _fingerprint(path: Path, character: str) -> int:
    """Pillow does not show a font's character map, but draws every character that it lacks alike."""
    face = _face(path, 16, False)
    return hash((face.getlength(character), bytes(face.getmask(character))))
