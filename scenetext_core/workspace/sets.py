"""The labeled sets that a visitor has brought, and their runs, studies and predictions on any set."""

import hashlib
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from scenetext_core.datasets.photos import ImportOptions, PhotoSet
from scenetext_core.datasets.sets import LabeledSet
from scenetext_core.errors import InputError
from scenetext_core.evaluation import saved
from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.evaluation.records import labels_digest
from scenetext_core.evaluation.runs import Run
from scenetext_core.localization.method import LocalizationSettings
from scenetext_core.workspace.models import Models
from scenetext_core.workspace.records import Records, new_id
from scenetext_core.workspace.studies import Study, study_from_json, study_to_json
from scenetext_core.workspace.workspace import Workspace

RUNS_KEPT, STUDIES_KEPT = 50, 24  # for each set


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")

    added: int = Field(default_factory=time.time_ns)


class BroughtSet(_Record):
    """Filed under the id of its upload. A "saved" one has none: it is a saved run without its pictures."""

    name: str
    kind: Literal["upload", "unusable", "saved"]
    options: ImportOptions = ImportOptions()


class _OnSet(_Record):
    """`labels` is a digest of the set as it was then."""

    set: str
    labels: str = ""


class BroughtPredictions(_OnSet):
    """Filed under the id of its upload."""

    name: str


class _RunRecord(_OnSet):
    saved_in: str = ""
    model: str = ""


class _StudyRecord(_OnSet):
    result: dict[str, Any]


def brought_sets(workspace: Workspace) -> Records[BroughtSet]:
    return workspace.records("set", BroughtSet)


def oldest_first[R: _Record](records: Records[R]) -> dict[str, R]:
    return dict(sorted(records.all().items(), key=lambda item: item[1].added))


def digest_of(data: LabeledSet | None, options: ImportOptions) -> str:
    """Changes with a set's files or labels, without reading its pictures."""
    pictures = data.photos if isinstance(data, PhotoSet) else data.crops if data else ()
    return _hash(options, [(it.file.name, it.file.size, labels_digest(it)) for it in pictures])


class Results:
    """What has been worked out on the set called `key`, while its `digest_of` was `labels`."""

    def __init__(self, workspace: Workspace, key: str, labels: str) -> None:
        self.workspace, self.key, self.labels = workspace, key, labels
        self._runs = workspace.records("run", _RunRecord)
        self._studies = workspace.records("study", _StudyRecord)
        self._predictions = workspace.records("predictions", BroughtPredictions)
        self._opened: dict[str, Any] = {}

    def runs(self) -> dict[Predictor, Run]:
        """The oldest first."""
        return {run.predictor: run for run in self._runs_by_id().values()}

    def keep_run(self, run: Run) -> None:
        """In place of an earlier one of the same predictor."""
        same = [id for id, other in self._runs_by_id().items() if other.predictor == run.predictor]
        models = Models(self.workspace).all() if run.predictor.own_model else {}
        model = next((id for id, model in models.items() if model is run.predictor.own_model), "")
        self._opened[id := new_id()] = run
        self.workspace.folder.write(_scores(id), saved.run_to_json(run))
        record = _RunRecord(set=self.key, labels=self.labels, saved_in=run.predictor.saved_in, model=model)
        self._runs.put(id, record)
        self._remove(*same, *list(self._own(self._runs))[:-RUNS_KEPT])

    def earlier_labels(self) -> list[str]:
        """The digests under which this set has other runs, the newest first."""
        digests = (run.labels for run in reversed(self._own(self._runs).values()))
        return [labels for labels in dict.fromkeys(digests) if labels != self.labels]

    def study(self, key: Hashable, settings: LocalizationSettings) -> Any:
        """`key` names all that the result depends on, in its `repr`."""
        if (id := _hash(self.key, self.labels, key)) not in self._opened and (
            record := self._studies.get(id)
        ):
            with suppress(ValueError, LookupError, TypeError):
                self._opened[id] = study_from_json(record.result, settings)
        return self._opened.get(id)

    def keep_study(self, key: Hashable, study: Study) -> None:
        record = _StudyRecord(set=self.key, labels=self.labels, result=study_to_json(study))
        self._studies.put(id := _hash(self.key, self.labels, key), record)
        self._opened[id] = study
        self._remove(*list(self._own(self._studies))[:-STUDIES_KEPT])

    def predictions(self) -> dict[str, str]:
        """Their names, by the ids of their uploads."""
        return {id: record.name for id, record in self._own(self._predictions).items()}

    def keep_predictions(self, upload: str, name: str) -> None:
        self._predictions.put(upload, BroughtPredictions(set=self.key, name=name))

    def remove_all(self) -> None:
        """With the set itself, if the visitor brought it."""
        self._remove(*self._own(self._runs), *self._own(self._studies), *self._own(self._predictions))
        if brought_sets(self.workspace).get(self.key):
            self._remove(self.key)

    def _own(self, records: Records[Any]) -> dict[str, Any]:
        return {id: record for id, record in oldest_first(records).items() if record.set == self.key}

    def _runs_by_id(self) -> dict[str, Run]:
        records = {id: record for id, record in self._own(self._runs).items() if record.labels == self.labels}
        for id in records.keys() - self._opened.keys():
            self._opened.setdefault(id, self._open_run(id, records[id]))
        return {id: run for id in records if (run := self._opened.get(id))}

    def _open_run(self, id: str, record: _RunRecord) -> Run | None:
        try:
            run = saved.run_from_json(self.workspace.folder.read(_scores(id)) or b"")
        except InputError:
            return None
        model = Models(self.workspace).all().get(record.model) if record.model else None
        return replace(run, predictor=replace(run.predictor, saved_in=record.saved_in, own_model=model))

    def _remove(self, *ids: str) -> None:
        self.workspace.folder.remove_about({*ids})
        for id in ids:
            self._opened.pop(id, None)


def latest_runs(workspace: Workspace, count: int) -> list[Run]:
    """On any set, the oldest first."""
    results = Results(workspace, "", "")
    records = list(oldest_first(results._runs).items())[-count:]
    return [run for id, record in records if (run := results._open_run(id, record))]


def _scores(id: str) -> str:
    return f"scores.{id}.bin"


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
