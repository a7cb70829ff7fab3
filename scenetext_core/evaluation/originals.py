"""Finding, in a labeled set, the very files that a run scored. A run holds no pictures of its own."""

import posixpath
from collections import defaultdict
from contextlib import suppress

from scenetext_core.datasets.crops import Crop
from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.origins import NO_ORIGIN, Origin
from scenetext_core.datasets.photos import LabeledPhoto, PhotoSet
from scenetext_core.datasets.sets import LabeledSet
from scenetext_core.errors import InputError
from scenetext_core.evaluation.records import file_digest, labels_digest
from scenetext_core.evaluation.runs import Run, ScoredPicture
from scenetext_core.images import Picture


class Originals:
    """A file counts if its name, bytes and labels are the same, in whatever folder it lies."""

    def __init__(self, data: LabeledSet | None) -> None:
        self._by_name: dict[tuple[str, str], list[LabeledPhoto | Crop]] = defaultdict(list)
        for labeled in data.photos if isinstance(data, PhotoSet) else data.crops if data else ():
            self._by_name[posixpath.basename(labeled.file.name), labels_digest(labeled)].append(labeled)

    def holds(self, run: Run) -> bool:
        return all(map(self._find, run.pictures))

    def holds_any_of(self, run: Run) -> bool:
        return any(map(self._find, run.pictures))

    def picture(self, scored: ScoredPicture) -> Picture | None:
        with suppress(InputError):
            return labeled.picture() if (labeled := self._find(scored)) else None
        return None

    def file(self, scored: ScoredPicture) -> DataFile | None:
        return labeled.file if (labeled := self._find(scored)) else None

    def began_as(self, scored: ScoredPicture) -> Origin:
        return labeled.began_as if isinstance(labeled := self._find(scored), LabeledPhoto) else NO_ORIGIN

    def _find(self, scored: ScoredPicture) -> LabeledPhoto | Crop | None:
        for labeled in self._by_name.get((posixpath.basename(scored.name), scored.labels_digest), ()):
            with suppress(InputError):
                if file_digest(labeled.file) == scored.digest:
                    return labeled
        return None
