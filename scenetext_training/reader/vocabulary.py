"""How often words are used: from wordfreq's tables, and for Thai from the Thai National Corpus's."""

import re
from functools import cache
from importlib.metadata import distribution
from itertools import accumulate, islice
from pathlib import Path
from random import Random

from scenetext_core.reading.ctc.symbols import spell

# By wordfreq's codes, and repeated to weigh them. Indonesian and Malay are common on signs and receipts.
OTHER_LATIN = (
    *("de", "fr", "es") * 5, *("it", "pt", "pl", "cs", "tr", "ms") * 2,
    "nl", "sk", "sl", "sh", "hu", "ro", "sv", "da", "nb", "fi", "is", "lt", "lv", "ca", "id",
)  # fmt: skip
_MOST_WORDS = {"en": 90_000, "th": 30_000}
_USUAL_MOST = 15_000


@cache
def frequencies(language: str) -> dict[str, float]:
    """The commonest words first, in small letters, with their shares of running text."""
    table = _thai() if language == "th" else _listed(language)
    return dict(islice(table.items(), _MOST_WORDS.get(language, _USUAL_MOST)))


def pick_words(language: str, count: int, random: Random, power: float = 0.5) -> list[str]:
    """With chances in proportion to frequency raised to `power`: signs use few of the commonest words."""
    words, totals = _urn(language, power)
    return random.choices(words, cum_weights=totals, k=count)


@cache
def _urn(language: str, power: float) -> tuple[list[str], list[float]]:
    table = frequencies(language)
    return list(table), list(accumulate(share**power for share in table.values()))


def _listed(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    # Its tables have ss for every ß, so German words are taken both ways.
    table = get_frequency_dict(language, "large" if language == "en" else "small")
    is_latin = language in ("en", "vi", *OTHER_LATIN)
    return {
        spelled: share
        for word, share in islice(table.items(), 2 * _MOST_WORDS.get(language, _USUAL_MOST))
        if word.isalpha() and (is_latin if word.isascii() else is_latin == _is_spelled_in_latin(word))
        for spelled in dict.fromkeys([word, word.replace("ss", "ß") if language == "de" else word])
    }


def _is_spelled_in_latin(word: str) -> bool:
    return spell(word) is not None and not re.search("[ก-๛]", word)


def _thai() -> dict[str, float]:
    listing = Path(str(distribution("pythainlp").locate_file("pythainlp/corpus/tnc_freq.txt"))).read_text(
        "utf-8"
    )
    rows = re.findall(r"^([ก-ฮะ-ูเ-ๅ็-์]{2,})\t(\d+)$", listing, re.MULTILINE)
    counts = sorted(((int(count), word) for word, count in rows if spell(word)), reverse=True)
    total = sum(count for count, _ in counts)
    return {word: count / total for count, word in counts}
