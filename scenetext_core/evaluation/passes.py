"""One pass over a set's pictures, wherever the workers are. A bad picture is reported and stops nothing."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from scenetext_core.datasets.crops import Crop
from scenetext_core.datasets.files import Problem
from scenetext_core.datasets.photos import LabeledPhoto
from scenetext_core.errors import InputError
from scenetext_core.parallel import Workers

Labeled = TypeVar("Labeled", LabeledPhoto, Crop)
Result = TypeVar("Result")
Progress = Callable[[int, int], None]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    """`progress(done, total)` is called after each picture, and may raise to cancel the work."""

    workers: Workers = field(default_factory=Workers)
    progress: Progress = lambda done, total: None

    def each(
        self, function: Callable[[Labeled], Result], pictures: Sequence[Labeled], problems: list[Problem]
    ) -> Iterator[Result]:
        """`function`'s result for each picture that it accepts. The others are added to `problems`."""
        self.progress(0, len(pictures))
        any_done = False
        with closing(self.workers.map(partial(_attempt, function), map(_to_send, pictures))) as results:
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

    def part(self, before: int, weight: int, total: int) -> "Runner":
        """For one of several passes: each picture is `weight` units of work, after `before` of `total`."""
        return replace(
            self, progress=lambda done, _: self.progress(min(before + done * weight, total), total)
        )


def _to_send(picture: Labeled) -> Labeled | Problem:
    """With its files' bytes, as a worker may not see this machine's disk, and never sees an upload."""
    try:
        if isinstance(picture, LabeledPhoto) and picture.mask:
            picture = replace(picture, mask=picture.mask.in_memory())
        return replace(picture, file=picture.file.in_memory())
    except InputError as error:
        return Problem(picture.file.name, str(error), is_refused_picture=True)


def _attempt(function: Callable[[Labeled], Result], picture: Labeled | Problem) -> Result | Problem:
    if isinstance(picture, Problem):
        return picture
    name = picture.file.name
    try:
        return function(picture)
    except InputError as error:
        return Problem(
            name, str(error) if name in str(error) else f"{name}: {error}", is_refused_picture=True
        )
    except Exception:
        log.exception("Scoring a picture failed")
        return Problem(
            name, f"{name} met a fault in SceneText Lab, which has been logged.", is_refused_picture=True
        )
