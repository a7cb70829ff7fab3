"""Each set's score when it is left out of training, beside the same short training on all five.

python benchmarks/leave_one_out.py DATA WORK_FOLDER

The patch, region and line networks and the line score are trained from scratch without the set. The shape
network, the choice of samples and the thresholds are the shipped ones. A second run resumes from the
checkpoints in WORK_FOLDER.
"""

import os
import sys
from pathlib import Path

import numpy as np

from scenetext_core.evaluation.counts import Counts
from scenetext_core.evaluation.overlap import Truth
from scenetext_core.evaluation.protocols import match
from scenetext_core.files import write_whole
from scenetext_core.localization.neural.method import decide, measure
from scenetext_core.localization.neural.networks import SHIPPED, FinderNetworks
from scenetext_core.localization.settings import PRESETS
from scenetext_training.finder.dense.line_score import fit_line_scores, traced_lines
from scenetext_training.finder.lines.samples import line_sample
from scenetext_training.finder.lines.train import train_lines
from scenetext_training.finder.pictures import training_photos, views_of
from scenetext_training.finder.regions.samples import region_sample
from scenetext_training.finder.regions.train import train_regions
from scenetext_training.finder.sets import NEEDED_FOLDERS, SETS, headline_protocol, photos_of
from scenetext_training.finder.views import neural_views
from scenetext_training.job import Job

SHARE_OF_STEPS = 0.1
TUNED = PRESETS["tuned"]


def f_on(name, data, networks):
    counts = Counts()
    for photo in photos_of(data, name, "val"):
        lines = decide(measure(photo.picture(), TUNED, networks), TUNED).lines
        counts += match(headline_protocol(name), Truth(photo.labels), lines).counts
    return counts.f


def main(data, work):
    whole, rng = Job(data, work), np.random.default_rng(0)
    whole.prepare(NEEDED_FOLDERS)
    photos, held_back = training_photos(data, held_back=False), training_photos(data, held_back=True)
    regions = [region_sample(view, SHIPPED, rng) for view in neural_views(photos, 1, data / "fonts", rng)]
    lines = [line_sample(view, SHIPPED, rng) for view in neural_views(photos, 0.5, data / "fonts", rng)]
    for left_out in (*SETS, "none"):
        job = Job(data, work / f"without-{left_out}", SHARE_OF_STEPS)
        job.out.mkdir(exist_ok=True)
        networks = FinderNetworks.in_folder(job.out)
        write_whole(networks.shape.path, SHIPPED.shape.path.read_bytes())
        write_whole(networks.checker.path, SHIPPED.checker.path.read_bytes())
        train_regions(job, (sample for sample in regions if sample.source != left_out))
        train_lines(job, (sample for sample in lines if sample.source != left_out))
        unseen = [photo for photo in held_back if photo.source != left_out]
        views = views_of(whole, unseen, np.random.default_rng(1), turns=1, scenes=40)
        fit_line_scores(traced_lines(views, networks), networks)
        for name in [left_out] if left_out in SETS else SETS:
            print(f"{name}, trained without {left_out}: F {f_on(name, data, networks):.1f}", flush=True)


if __name__ == "__main__":
    os.environ["SCENETEXT_CACHE"] = "off"
    main(Path(sys.argv[1]), Path(sys.argv[2]))
