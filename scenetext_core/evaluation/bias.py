"""Says when labels began as the output of the very method that they are to score."""

from collections.abc import Sequence

from scenetext_core.datasets.origins import Origin
from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.wording import counted

_WHY = "Whatever was left uncorrected counts as right, so its score is likely too high."


def own_output_warning(origins: Sequence[Origin], predictor: Predictor) -> str:
    """`origins` has one for each photo. Empty if the predictor had no hand in any."""
    found = [_was_found_by(origin, predictor) for origin in origins]
    read = [_was_read_by(origin, predictor) for origin in origins]
    if not (count := sum(map(max, found, read, strict=True))):
        return ""
    labels = "labels" if any(found) else "texts"
    whose = f"The {labels} of {'all ' if count == len(origins) else f'{count:,} of the '}"
    whose = f"These {labels}" if len(origins) == 1 else whose + counted(len(origins), "photo")
    return f"{whose} began as this same {'method' if any(found) else 'reader'}'s output. {_WHY}"


def _was_found_by(origin: Origin, predictor: Predictor) -> bool:
    """The presets of one method count as the same."""
    if not origin.finder:
        return False
    from scenetext_core.localization.settings import PRESETS

    return origin.finder in PRESETS and type(PRESETS[origin.finder]) is type(predictor.settings)


def _was_read_by(origin: Origin, predictor: Predictor) -> bool:
    """Our line reader is the same whichever alphabet it is held to."""
    if not origin.reader or predictor.task != "read" or predictor.source:
        return False
    from scenetext_core.reading.readers import LINE_READERS

    names = {origin.reader, predictor.loaded_reader().name}
    return len(names) == 1 or names <= LINE_READERS.keys()
