"""A labeled set with all that this visitor has worked out on it. The workspace keeps the results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

import streamlit as st

from scenetext_core.datasets.crops import CropSet
from scenetext_core.datasets.files import FileSet
from scenetext_core.datasets.photos import ImportOptions, PhotoSet
from scenetext_core.datasets.predictions import read_predictions
from scenetext_core.datasets.sets import LabeledSet
from scenetext_core.errors import InputError
from scenetext_core.evaluation import pipeline
from scenetext_core.evaluation.originals import Originals
from scenetext_core.evaluation.predictor import READING_MODEL, Predictor
from scenetext_core.evaluation.runner import Runner
from scenetext_core.evaluation.runs import Run
from scenetext_core.parallel import core_count, local_workers
from scenetext_core.progress import Counting
from scenetext_core.recognition.model_files import MODEL_ALPHABETS
from scenetext_core.workspace.sets import Results
from scenetext_core.workspace.studies import Study
from scenetext_ui import jobs

JOB = "evaluate"
_MOST_PROCESSES = 2
# Below these, starting another process would take longer than the work.
_FEW_PHOTOS, _FEW_CROPS = 16, 1500


@dataclass(eq=False)
class Evaluation:
    """`data` is `None` for a saved run whose pictures are not here. All of a visitor's tabs share it."""

    name: str
    files: FileSet | None
    data: LabeledSet | None
    results: Results
    options: ImportOptions = field(default_factory=ImportOptions)
    _brought: dict[str, Predictor] = field(default_factory=dict)

    @property
    def runs(self) -> dict[Predictor, Run]:
        return self.results.runs()

    @property
    def chosen(self) -> Predictor | None:
        """The predictor that this tab shows. A set without its pictures has only runs to show."""
        return st.session_state.get(self._named("chosen")) or (
            None if self.data else next(reversed(self.runs), None)
        )

    @chosen.setter
    def chosen(self, predictor: Predictor | None) -> None:
        st.session_state[self._named("chosen")] = predictor

    @property
    def rivals(self) -> dict[Predictor, bool]:
        """Those that the visitor has put into the comparison or taken out."""
        return st.session_state.setdefault(self._named("rivals"), {})

    @property
    def brought(self) -> list[Predictor]:
        """The predictions that were uploaded for it."""
        brought = []
        for upload, name in self.results.predictions().items() if self.data else ():
            with suppress(InputError):  # they may not suit the labels as they are now
                brought.append(self.predictor_in(upload, name))
        return brought

    def predictor_in(self, upload: str, name: str) -> Predictor:
        """Raises `InputError`."""
        assert self.data
        if upload not in self._brought:
            with jobs.turn("Pairing predictions with their pictures"):
                predictions = read_predictions(self.results.workspace.uploads.files(upload), self.data, name)
                self._brought[upload] = pipeline.predictor_of(self.data, predictions)
        return self._brought[upload]

    @property
    def size(self) -> int:
        if isinstance(self.data, PhotoSet):
            return len(self.data.photos)
        return len(self.data.crops) if self.data else 0

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.data)

    def is_set_of(self, run: Run) -> bool:
        """Whether every picture of `run` is one of these, with the same labels."""
        if self.data:
            return self.originals.holds(run)
        held = {picture.identity for other in self.runs.values() for picture in other.pictures}
        return all(picture.identity in held for picture in run.pictures)

    def start_runs(self, *predictors: Predictor) -> None:
        """Score, in the background, those that have not been scored."""
        data, todo = self.data, [predictor for predictor in predictors if predictor not in self.runs]
        assert data
        # A saved run may name any path as its model, and visitors do not choose what the server opens.
        if any(
            not predictor.own_model and predictor.model not in (READING_MODEL, *MODEL_ALPHABETS)
            for predictor in todo
        ):
            raise InputError("That run's model is not here: load it on the Recognize page, then choose it.")

        few = _FEW_CROPS if isinstance(data, CropSet) else _FEW_PHOTOS
        is_light = self.size <= few or all(one.source for one in todo)

        def score(progress: Counting) -> None:
            with self._runner(progress, is_light or any(one.own_model for one in todo)) as runner:
                for done, predictor in enumerate(todo):
                    part = runner.part(done * self.size, 1, len(todo) * self.size)
                    self.results.keep_run(pipeline.run(data, predictor, part))

        jobs.start(JOB, "Scoring", score)

    def study[T: Study](self, key: tuple, button: str, doing: str, work: Callable[[Runner], T]) -> T | None:
        """What `work` gave for `key`; until then, a button that starts it in the background.

        `key` is the study's name, its settings, and whatever else the result depends on.
        """

        def keep(progress: Counting) -> None:
            with self._runner(progress, in_thread=False) as runner:
                result = work(runner)
            # Only now, or its buttons would show while the job's end is about to redraw the page.
            self.results.keep_study(key, result)

        if (result := self.results.study(key, key[1])) is None:
            start_button(button, lambda: jobs.start(JOB, doing, keep))
        return result

    def _named(self, name: str) -> str:
        return f"evaluate.{name}.{self.results.key}.{self.results.labels}"

    @contextmanager
    def _runner(self, progress: Counting, in_thread: bool) -> Iterator[Runner]:
        if in_thread:
            yield Runner(progress=progress)
            return
        count = 1 if self.size <= _FEW_PHOTOS else min(_MOST_PROCESSES, core_count())
        with local_workers(count, self.size, in_background=True) as workers:
            yield Runner(workers, progress)


def start_button(label: str, start: Callable[[], None], key: str | None = None) -> None:
    """One job at a time: while one runs, its Cancel button is the way to another."""
    is_busy = jobs.is_running(JOB)
    st.button(label, key, on_click=start, type="primary", icon=":material/play_arrow:", disabled=is_busy)
