"""One pass over a set's pictures, wherever the workers are. A bad picture is reported and stops nothing."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

from scenetext_core.datasets.crops import Crop
from scenetext_core.datasets.files import Problem
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.errors import InputError, naming_out_of_memory, out_of_memory
from scenetext_core.parallel import Workers
from scenetext_core.progress import Counting

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    """`progress(done, total)` is called after each picture, and may raise to cancel the work."""

    workers: Workers = field(default_factory=Workers)
    progress: Counting = lambda done, total: None

    def each[Labeled: (LabeledPhoto, Crop), Result](
        self, function: Callable[[Labeled], Result], pictures: Sequence[Labeled], problems: list[Problem]
    ) -> Iterator[Result]:
        """`function`'s result for each picture that it accepts. The others are added to `problems`."""
        self.progress(0, len(pictures))
        any_done = False
        results = self.workers.map(partial(_attempt, function), map(_to_send, pictures), if_killed=_killed)
        with closing(results):
            for done, result in enumerate(results, 1):
                self.progress(done, len(pictures))
                if isinstance(result, Problem):
                    problems.append(result)
                else:
                    any_done = True
                    yield result
        if not any_done:
            raise InputError(
                f"No picture could be scored. {problems[-1].message if problems else ''}".strip()
            )

    def part(self, before: int, weight: int, total: int) -> Runner:
        """For one of several passes: each picture is `weight` units of work, after `before` of `total`."""
        return replace(
            self, progress=lambda done, _: self.progress(min(before + done * weight, total), total)
        )


def _to_send[Labeled: (LabeledPhoto, Crop)](picture: Labeled) -> Labeled | Problem:
    """With its files' bytes, as a worker may not see this machine's disk, and never sees an upload."""

    def in_memory(picture: Labeled) -> Labeled:
        if isinstance(picture, LabeledPhoto) and picture.mask:
            picture = replace(picture, mask=picture.mask.in_memory())
        return replace(picture, file=picture.file.in_memory())

    return _attempt(in_memory, picture)


def _attempt[Labeled: (LabeledPhoto, Crop), Result](
    function: Callable[[Labeled], Result], picture: Labeled | Problem
) -> Result | Problem:
    if isinstance(picture, Problem):
        return picture
    name = picture.file.name
    try:
        with naming_out_of_memory(name):
            return function(picture)
    except InputError as error:
        return _refused(name, str(error) if name in str(error) else f"{name}: {error}")
    except Exception:
        log.exception("Scoring a picture failed")
        return _refused(name, f"{name} met a fault in SceneText Lab, which has been logged.")


def _killed(picture: LabeledPhoto | Crop | Problem) -> Problem:
    if isinstance(picture, Problem):
        return picture
    return _refused(picture.file.name, str(out_of_memory(picture.file.name)))


def _refused(name: str, message: str) -> Problem:
    return Problem(name, message, is_refused_picture=True)
