"""The character models that a visitor has trained or loaded."""

import hashlib
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from scenetext_core.errors import InputError
from scenetext_core.recognition.model import Model
from scenetext_core.recognition.model_files import MAX_FILE_BYTES, load_model, model_to_bytes
from scenetext_core.recognition.oap.settings import CodebookSettings
from scenetext_core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from scenetext_core.recognition.experiment_results import Experiment

MAX_MODELS = 20


class ModelRecord(BaseModel):
    """A trained model has the `experiment` that tested it, and its `settings`."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")

    name: str
    added: int
    experiment: dict[str, Any] | None = None
    settings: dict[str, Any] = {}


@dataclass(frozen=True)
class Trained:
    """What a training on the Codebooks page leaves."""

    experiment: Experiment
    settings: CodebookSettings


class Models:
    """A model's id comes from its file, so nothing shown or remembered for one passes to another."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._folder = workspace, workspace.folder
        self.records = workspace.records("model", ModelRecord)
        self._opened: dict[str, Model] = workspace.held("models", dict)

    def all(self) -> dict[str, Model]:
        """By id, the oldest first. Each is opened once for all of the visitor's tabs."""
        records, models = self.records.all(), {}
        for id in sorted(records, key=lambda id: records[id].added):
            with suppress(InputError):
                if id not in self._opened:
                    content = self._folder.read(weights_file(id)) or b""
                    self._opened.setdefault(id, load_model(content, records[id].name))
                models[id] = self._opened[id]
        return models

    def source(self, id: str) -> bytes | Path:
        return self._folder.source(weights_file(id))

    def add(self, content: bytes, record: ModelRecord, is_upload: bool = True) -> str:
        """Raises `InputError` if it is no model, or is an upload that there is no room for."""
        id, others = hashlib.sha256(content).hexdigest()[:16], self.all()
        if is_upload and id in others:
            return id
        # Together they may weigh what one file may, as they are in memory while their owner is here.
        size = len(content) + sum(self._folder.entries[weights_file(other)].size for other in others)
        if is_upload and (len(others) >= MAX_MODELS or size > MAX_FILE_BYTES):
            raise InputError(
                f"There is no room for {record.name}: remove another model under Your own first."
            )
        model = load_model(content, record.name)
        with self._workspace.room_for(len(content), record.name) if is_upload else nullcontext():
            self._folder.write(weights_file(id), content)
        self.records.put(id, record)
        self._opened[id] = model
        return id

    def load(self, name: str, content: bytes) -> str:
        return self.add(content, ModelRecord(name=name, added=time.time_ns()))

    def keep_trained(self, trained: Trained) -> None:
        """In place of the one trained before."""
        model, before = trained.experiment.model, self.last_trained_id()
        assert model
        about = {"experiment": trained.experiment.to_json(), "settings": dict(trained.settings)}
        id = self.add(
            model_to_bytes(model), ModelRecord(name=model.name, added=time.time_ns(), **about), False
        )
        if before not in (None, id):
            self.remove(before)

    def last_trained_id(self) -> str | None:
        records = self.records.all()
        return next((id for id in reversed(self.all()) if id in records and records[id].experiment), None)

    def last_trained(self) -> Trained | None:
        from scenetext_core.recognition.experiment_results import Experiment  # it needs SciPy

        if (id := self.last_trained_id()) and (record := self.records.get(id)) and record.experiment:
            with suppress(TypeError, ValueError):
                experiment = Experiment(**record.experiment, model=self.all()[id])
                return Trained(experiment, CodebookSettings().changed(record.settings))
        return None

    def remove(self, id: str) -> None:
        self.records.remove(id)
        self._folder.remove_about({id})
        self._opened.pop(id, None)


def weights_file(id: str) -> str:
    return f"weights.{id}.bin"
