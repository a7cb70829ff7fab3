"""Trains the line reader. It goes on from the one in the output folder, if there is one."""

import json
import logging
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from random import Random

import torch
from torch import nn

from scenetext_core.networks import Network
from scenetext_core.reading.ctc.lexicon import LEXICON_FILE
from scenetext_core.reading.ctc.network import READER_FILE
from scenetext_training.characters.sources import LATIN_SETS
from scenetext_training.job import Job
from scenetext_training.loop import Losses, Schedule, train
from scenetext_training.reader import files
from scenetext_training.reader.calibration import calibration
from scenetext_training.reader.lexicon import write_lexicon
from scenetext_training.reader.losses import losses
from scenetext_training.reader.network import ReaderNetwork
from scenetext_training.reader.real import PHOTO_SETS, WORD_SETS, RealCrops, real_crops
from scenetext_training.reader.samples import batches

NEEDED_FOLDERS = (
    *(f"crops/{it}" for it in (*WORD_SETS, *LATIN_SETS)),
    *(f"scenes/{it}/train" for it in PHOTO_SETS),
)
STEPS = 100_000
_SETTLING = 0.05  # the last share of the steps
log = logging.getLogger(__name__)


def rebuild(job: Job) -> None:
    torch.manual_seed(0)
    network, pool = ReaderNetwork(), job.out / "reader-words.checkpoint.npz"
    weights = job.out / files.WEIGHTS_FILE
    earlier = files.load_weights(network, weights) if weights.exists() else 0
    log.info("Training the line reader, which has had %d steps", earlier)
    crops = real_crops(job.data, pool)
    schedule = Schedule(job.scaled(STEPS), adam_rate=0.003, muon_rate=0.004, weight_decay=0.05, cooldown=0.85)

    def from_step(first: int) -> Iterator[Losses]:
        stream = losses(network, batches(crops.training, job.data / "fonts", Random(earlier + first)))
        for step in count(first):
            if step > (1 - _SETTLING) * schedule.steps:
                _settle(network)
            yield next(stream)

    train(network, from_step, schedule, job.checkpoint("reader"))
    write_lexicon(crops.training, job.out / LEXICON_FILE)
    write_reader(network, job.out, earlier + schedule.steps, crops, job.data / "fonts")
    job.remove_checkpoints("reader")
    pool.unlink()


def write_reader(network: ReaderNetwork, folder: Path, steps: int, crops: RealCrops, web_fonts: Path) -> None:
    """Beside its lexicon, which must be in `folder` already."""
    examples = islice(batches(crops.training, web_fonts, Random(0)), 8)
    model = files.quantized(network, (sample.pixels for batch in examples for sample in batch))
    files.write_model(model, draft := folder / "reader.checkpoint.onnx", {})
    metadata = {"calibration": json.dumps(calibration(Network(draft), crops.calibration))}
    files.write_model(model, folder / READER_FILE, metadata)
    files.write_weights(network, steps, folder / files.WEIGHTS_FILE)
    draft.unlink()


def _settle(network: ReaderNetwork) -> None:
    """From here on it learns with the statistics that it will read with, and not with each batch's."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.eval()
