"""Reads the words of a line, and looks at each again, straightened by the network's band, while in doubt."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scenetext_core.reading.ctc.band import refitted
from scenetext_core.reading.ctc.lexicon import LEXICON_FILE, Lexicon, load_lexicon
from scenetext_core.reading.ctc.search import LEAST_CHANCE
from scenetext_core.reading.ctc.spelling import Spelling, spaces, spelled
from scenetext_core.reading.ctc.symbols import NO_TEXT, OTHER_SCRIPT, SPACE
from scenetext_core.reading.ctc.views import View, Viewer
from scenetext_core.reading.ctc.words import finders_gaps

Stretch = tuple[float, float]  # the places where a part of a strip starts and stops

_SURE = (0.9, 0.4)  # the share that ends the doubt after the first look, and after the second
_SURELY_FOREIGN = 0.97


class Look(NamedTuple):
    """The words that one view gives for a stretch. `foreign` is the chance that it is in another script,
    or in none.
    """

    view: View
    words: Sequence[Spelling]
    foreign: float

    @property
    def length(self) -> int:
        return sum(len(word.guesses) for word in self.words)

    @property
    def merit(self) -> float:
        """The mean over its characters of their word's share, with some regard to other looks."""
        shares = (len(it.guesses) * (it.share + 0.5 * (it.support or 0)) for it in self.words)
        return sum(shares) / max(self.length, 1)


def best_looks(view: View, viewer: Viewer) -> list[Look]:
    """One for each word that a first look at the line shows."""
    lexicon = load_lexicon(viewer.network.path.with_name(LEXICON_FILE))
    stretches = _stretches(view, _gap_columns(view), lexicon)
    return [_best_look(view, stretch, viewer, lexicon) for stretch in stretches]


def _best_look(view: View, stretch: Stretch, viewer: Viewer, lexicon: Lexicon) -> Look:
    looks = [look := _look(view, [stretch], lexicon)]
    for sure in _SURE:
        if min((it.share for it in look.words), default=0) >= sure or look.foreign > _SURELY_FOREIGN:
            break
        if (outline := refitted(view.outline, view.transcript.band, *stretch)) is None:
            break
        view, stretch = viewer.under(outline, view.line, look.length), (0, 1)
        looks.append(look := _look(view, _stretches(view, [], lexicon), lexicon))
    if len(looks) == 1:
        return look
    foreign, most = sum(it.foreign for it in looks) / len(looks), max(it.length for it in looks)
    supported = (Look(it.view, [_supported(word, it, looks) for word in it.words], foreign) for it in looks)
    # A look that has lost characters may well be sure of the rest.
    return max(supported, key=lambda look: look.merit * (look.length / max(most, 1)) ** 0.5)


def _stretches(view: View, gaps: Sequence[int], lexicon: Lexicon) -> list[Stretch]:
    may_part = gaps or view.transcript.bases[:, SPACE].max() > LEAST_CHANCE
    return list(pairwise([0, *(spaces(view.transcript.lattice, gaps, lexicon) if may_part else ()), 1]))


def _gap_columns(view: View) -> list[int]:
    """In each of the finder's gaps where the network has no space, the column that is most like one."""
    if len(view.line.words) < 2:
        return []
    found, like_space = view.transcript.guesses, view.transcript.bases[:, SPACE]
    columns = []
    for cut in finders_gaps(found, view):
        before, after = found[cut - 1 : cut + 1]
        first, last = (int(it.place * len(like_space)) for it in (before, after))
        if last - first > 1 and " " not in (before.text, after.text):
            columns.append(first + 1 + int(like_space[first + 1 : last].argmax()))
    return columns


def _look(view: View, stretches: Sequence[Stretch], lexicon: Lexicon) -> Look:
    words = (spelled(view.transcript.lattice, *stretch, lexicon) for stretch in stretches)
    look = view.transcript.look(stretches[0][0], stretches[-1][1])
    return Look(view, [word for word in words if word.guesses], look[OTHER_SCRIPT] + look[NO_TEXT])


def _supported(word: Spelling, own: Look, looks: Sequence[Look]) -> Spelling:
    shares = [it.shares.get(word.name, 0) for look in looks if look is not own for it in look.words]
    return word._replace(support=max(shares, default=0))
