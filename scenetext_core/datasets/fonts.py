"""The open fonts that scenes and glyphs are rendered in, as Debian packages them.

Some families are held out: nothing is ever trained on them, so scores on them are scores on unseen fonts.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from PIL import ImageFont

from scenetext_core.errors import InputError

FONT_FOLDER = Path("/usr/share/fonts")
SCRIPTS = ("latin", "thai", "chinese", "japanese", "korean", "arabic", "devanagari", "bengali")
HELD_OUT_FAMILIES = frozenset({
    "Cabin", "Caladea", "Lato", "Oxygen",
    "Arundina Serif", "Loma", "Umpush",
    "WenQuanYi Micro Hei", "IPAex Gothic", "Motoya Maruberi", "Nanum Square",
    "Harmattan", "Noto Naskh Arabic", "Lohit Devanagari", "Lohit Bengali",
})  # fmt: skip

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


@dataclass(frozen=True)
class Font:
    family: str
    path: Path

    @property
    def is_slanted(self) -> bool:
        return bool(re.search("Ita|Oblique|Slanted", self.path.name))

    def at(self, size: int) -> ImageFont.FreeTypeFont:
        """The face with an em of `size` pixels, shaping text with Raqm."""
        return _face(self.path, size)


@cache
def fonts_for(script: str, held_out: bool = False) -> tuple[Font, ...]:
    """The installed fonts of a script, in a fixed order: those for training, or else those held out."""
    families = [row for row in _FAMILIES[script] if (row[0] in HELD_OUT_FAMILIES) == held_out]
    fonts = tuple(Font(family, path) for family, _, pattern in families for path in _files(pattern))
    if not fonts:
        raise InputError(f"No {script} font is installed: add the Debian package {families[0][1]}.")
    return fonts


def font_named(file_stem: str) -> Font:
    """The listed font whose file is called `file_stem`, such as "Garuda-Bold"."""
    for rows in _FAMILIES.values():
        for family, _, pattern in rows:
            for path in _files(pattern):
                if path.stem == file_stem:
                    return Font(family, path)
    raise InputError(f"The font {file_stem} is not installed.")


def missing_font_packages() -> list[str]:
    """The packages to install before a rebuild sees the same fonts as the shipped weights did."""
    return sorted({row[1] for rows in _FAMILIES.values() for row in rows if not _files(row[2])})


@cache
def _files(pattern: str) -> tuple[Path, ...]:
    by_name = {path.name: path for path in _installed() if path.match(pattern)}
    return tuple(by_name[name] for name in sorted(by_name) if not _TOO_THIN_FOR_SIGNS.search(name))


@cache
def _installed() -> list[Path]:
    return sorted(FONT_FOLDER.rglob("*.[ot]t[fc]"))


@lru_cache(256)
def _face(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.RAQM)
