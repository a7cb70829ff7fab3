"""How texts are compared. Marks count as letters, so that accents and Thai vowels and tones do."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein


class Reading(NamedTuple):
    label: str
    answer: str

    def __str__(self) -> str:
        if self.label and self.answer:
            return f"“{self.label}” read as “{self.answer}”"
        return f"“{self.label}” lost" if self.label else f"“{self.answer}” added"


@dataclass(frozen=True)
class CharacterErrors:
    """The edits that turn the labels of some `readings` into their answers, by what became what."""

    readings: int
    characters: int
    edits: Counter[Reading]

    @classmethod
    def of(cls, readings: Iterable[Reading]) -> CharacterErrors:
        """
        >>> errors = CharacterErrors.of([Reading("shop", "5hops")])
        >>> errors.rate, list(errors.edits)
        (50.0, [Reading(label='s', answer='5'), Reading(label='', answer='s')])
        """
        readings = list(readings)
        edits = Counter(
            Reading(
                "" if edit.tag == "insert" else label[edit.src_pos],
                "" if edit.tag == "delete" else answer[edit.dest_pos],
            )
            for label, answer in readings
            for edit in Levenshtein.editops(label, answer)
        )
        return cls(len(readings), sum(len(reading.label) for reading in readings), edits)

    @property
    def rate(self) -> float:
        """The character error rate, in percent. Extra characters can take it above 100."""
        return 100 * self.edits.total() / max(self.characters, 1)

    def confusions(self, most: int) -> list[dict[str, Any]]:
        return [{**edit._asdict(), "times": times} for edit, times in self.edits.most_common(most)]

    def table(self, most: int) -> list[dict[str, Any]]:
        """The same in words."""
        return [{"confusion": str(edit), "times": times} for edit, times in self.edits.most_common(most)]

    def __str__(self) -> str:
        return (
            f"The character error rate is {self.rate:.1f}%: {self.edits.total():,} edits in the"
            f" {self.characters:,} characters of {self.readings:,} labels."
        )


def folded(text: str) -> str:
    """Letters, marks and digits alone, without case.

    >>> folded("Joe's No. 1"), folded("ป่า") == folded("ป้า")
    ('joesno1', False)
    """
    return "".join(filter(_is_letter, _caseless(text)))


def words_in(text: str) -> list[str]:
    """Without case, or punctuation at either end.

    >>> words_in("(Only) 12.50 - today!")
    ['only', '12.50', 'today']
    """
    text = _caseless(text)
    punctuation = "".join(character for character in set(text) if not _is_letter(character))
    return [inner for word in text.split() if (inner := word.strip(punctuation))]


def _caseless(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"
