"""Random text as signs, menus, pages and receipts have it."""

import re
import string
from collections.abc import Sequence
from random import Random

import numpy as np

from scenetext_core.datasets.rendering.words import random_text
from scenetext_core.reading.ctc.symbols import FOREIGN_LETTER, MORE_LETTERS, SIGNS
from scenetext_core.recognition.alphabets import DIGITS, LATIN, THAI_CONSONANTS, THAI_DIGITS
from scenetext_training.reader.vocabulary import OTHER_LATIN, pick_words

NEAR_LATIN = {"cyrillic": ("ru", "ru", "uk", "bg", "mk"), "greek": ("el",)}
_LOOK_ALIKES = str.maketrans(
    "АВЕКМНОРСТХІЈЅаеорсухіјѕёЁїЇΑΒΕΖΗΙΚΜΝΟΡΤΥΧοό", "ABEKMHOPCTXIJSaeopcyxijsëËïÏABEZHIKMNOPTYXoó"
)
# In these, # is any digit, N is a number of one to three digits, and A is a capital.
_NUMBERS = (
    "N", "N", "N", "#", "##", "####", "19##", "20##", "N.##", "N.##", "#.##", "N,##", "N.#", "N,###",
    "N,###.##", "N.###", "##:##", "##.##", "##:##-##:##", "##.## - ##.##", "##/##/20##", "##.##.##",
    "20##-##-##", "###-####", "(###) ###", "0## ### ####", "0###.###.###", "+## ###", "########", "N%", "-N%",
    "N°C", "Nkm", "Ng", "Nm", "Nml", "#x", "#×N", "N/N", "$N", "$N.##", "€N.##", "£N.##", "N,##€", "N,## €",
    "¥N", "฿N", "N.###₫", "N¢", "N.-", "#am", "#pm", "#th", "A#", "NA",
)  # fmt: skip
_ON_RECEIPTS = (
    *("N.##", "#.##", "0.00", "#", "N,##") * 3,
    "-#.##", "$N.##", "AA N.##", "AAN.##", "#.## A", "# x #.##", "# @ N.##", "#.###", "#%", "(#%)", "@#%",
    "##:##:##", "##/##/##", "##-##-20##", "##:## PM", "#############", "(######-A)", "AA#####", "A##-####",
    "0#-#### ####", "No.N,", "N/#A,", "#####", "NG", "NML", "#KG", "AA", "AAA", ":", "=", "*", "***", "-",
    "&",
)  # fmt: skip
_PUNCTUATED = (
    *("{}.", "{},", "{}:") * 4,
    "{}!", "{}?", "{};", "({})", '"{}"', "{}'s", "{}'s", "{} -", "{} &", "{} /", "#{}", "*{}", "@{}",
    "{}.com", "www.{}", "«{}»", "¿{}?", "¡{}!", "[{}]", "l'{}", "{}...", "{} :",
)  # fmt: skip
_CASES = (str.upper, str.upper, str.upper, str.title, str.title, str.capitalize, str.lower)


def text_of(kind: str, random: Random, sign_words: Sequence[str]) -> str:
    """`sign_words` are English words as often as signs have them, which other text does not tell."""
    count = random.choice([1] * 12 + [2, 2, 3])
    match kind:
        case "english":
            return _phrase([_english(random, sign_words) for _ in range(count)], random)
        case "european":
            return _phrase(_european(min(count, 3), random), random)
        case "vietnamese":
            return _phrase(pick_words("vi", random.randint(1, 3), random), random)
        case "prose":
            language = random.choice(["en", "en", random.choice(OTHER_LATIN)])
            words = pick_words(language, random.randint(3, 6), random, power=0.9)
            return " ".join(_phrase([it], random, [str.title, *[str.lower] * 6], 0.03) for it in words)
        case "receipt":
            return _receipt_row(random, sign_words)
        case "thai":
            return _thai(random, sign_words)
        case "number":
            return " ".join(_number(random) for _ in range(random.choice([1, 1, 1, 2])))
        case "display":
            return _number(random, ("N", "####", "N.#", "N.##", "##:##", "-N.#", "#####.#"))
        case "code":
            letters = random.choice([LATIN, string.ascii_uppercase + DIGITS + "-", LATIN + SIGNS])
            return "".join(random.choices(letters, k=random.choice([1, 1, 2, 3, 3, 4, 5, 6, 8])))
    return _unreadable(kind, random)


def in_latin_letters(text: str) -> str:
    """Cyrillic or Greek as the reader is to spell it, which teaches it what letters give those scripts away.

    >>> in_latin_letters("ВХОД 2") == f"BXO{FOREIGN_LETTER} 2"
    True
    """
    return re.sub("[\u0370-\u1fff]", FOREIGN_LETTER, text.translate(_LOOK_ALIKES))


def _english(random: Random, sign_words: Sequence[str]) -> str:
    return random.choice(sign_words) if random.random() < 0.2 else pick_words("en", 1, random)[0]


def _european(count: int, random: Random) -> list[str]:
    """Mostly words with a letter that English lacks."""
    words = pick_words(random.choice(OTHER_LATIN), 5 * count, random)
    words = sorted(words, key=str.isascii)[:count]
    if random.random() < 0.1:
        at = random.randrange(len(words[0]))
        words[0] = words[0][:at] + random.choice(MORE_LETTERS + "ñññõãů") + words[0][at + 1 :]
    return words


def _phrase(words: list[str], random: Random, cases: Sequence = _CASES, numbered: float = 0.12) -> str:
    if random.random() < 0.15:
        at = random.randrange(len(words))
        words[at] = random.choice(_PUNCTUATED).format(words[at])
    if random.random() < 0.05:
        words[:2] = [random.choice(["-", "-", "/", ".", ""]).join(words[:2])]
    words = random.choice(cases)(" ".join(words)).replace("'S", random.choice(["'s", "'S"])).split()
    if random.random() < numbered:
        words.insert(random.randint(0, len(words)), _number(random, random.choice([_NUMBERS, ["#", "##"]])))
    return " ".join(words)


def _receipt_row(random: Random, sign_words: Sequence[str]) -> str:
    case = [random.choice([str.upper, str.upper, str.title])]
    parts = []
    for _ in range(random.choice([1, 1, 2, 2, 3, 4])):
        if random.random() < 0.5:
            parts.append(_number(random, _ON_RECEIPTS))
            continue
        word = random.choice(
            [_english(random, sign_words), *pick_words(random.choice(OTHER_LATIN), 1, random)]
        )
        shortened = word[0] + re.sub("[aeiou]", "", word[1:])
        parts.append(_phrase([shortened if random.random() < 0.15 else word], random, case, 0))
    return " ".join(parts)


def _number(random: Random, patterns: Sequence[str] = _NUMBERS) -> str:
    def filled(match: re.Match[str]) -> str:
        if match[0] == "N":
            return str(random.randrange(10 ** random.randint(1, 3)))
        return random.choice("00" + DIGITS if match[0] == "#" else string.ascii_uppercase)

    return re.sub("N(?!o)|[#A]", filled, random.choice(patterns))


def _thai(random: Random, sign_words: Sequence[str]) -> str:
    words = pick_words("th", random.choice([1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4]), random, power=0.65)
    parts = ["".join(word + " " * (random.random() < 0.12) for word in words)]
    if (chance := random.random()) < 0.14:
        abbreviation = "".join(random.choices(THAI_CONSONANTS + "กมนชบ" * 4, k=random.randint(1, 2))) + "."
        parts = [*parts[: random.randint(0, 1)], _number(random), random.choice([abbreviation] * 2 + [""])]
        if random.random() < 0.25:  # a range, or a second measure
            parts += [random.choice(["-", "/", ""]), _number(random), abbreviation]
    elif chance < 0.24:
        parts.insert(random.randint(0, 1), _phrase([_english(random, sign_words)], random))
    elif chance < 0.28:
        parts.append(random.choice(["ๆ", "ฯ", *["".join(random.choices(THAI_DIGITS, k=3))] * 3]))
    elif chance < 0.31:  # so that the rare consonants are seen too
        parts = ["".join(random.choices(THAI_CONSONANTS, k=random.randint(1, 4)))]
    return " ".join(parts)


def _unreadable(script: str, random: Random) -> str:
    if script == "hebrew":
        return " ".join(pick_words("he", random.randint(1, 2), random))[::-1]
    if script in NEAR_LATIN:
        words = pick_words(random.choice(NEAR_LATIN[script]), random.choice([1, 1, 2]), random)
        text = re.sub(r"σ\b", "ς", random.choice(_CASES)(" ".join(words)))
        if text.isupper():  # Greek capitals go without their accents
            text = text.translate(str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ"))
        return text if FOREIGN_LETTER in in_latin_letters(text) else ""
    return random_text(np.random.default_rng(random.getrandbits(32)), script, random.randint(1, 2))
