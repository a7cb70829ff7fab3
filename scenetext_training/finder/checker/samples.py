"""What the checker learns from: real words, and the lines that the other networks trace, text or not."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from scenetext_core.evaluation.protocols import match
from scenetext_core.geometry import Array
from scenetext_core.localization.neural.merging import LineMerger
from scenetext_core.localization.neural.networks import FinderNetworks
from scenetext_core.localization.neural.scores import score_regions
from scenetext_core.localization.neural.second_opinion import line_crop
from scenetext_core.localization.neural.voting import link_regions
from scenetext_core.localization.regions.looks import Look
from scenetext_core.localization.regions.planes import Planes
from scenetext_core.reading.ctc.symbols import NO_TEXT, READABLE, spell
from scenetext_training.finder.pictures import TUNED, Example
from scenetext_training.finder.scoring import labels_of
from scenetext_training.reader.framing import framed_crop
from scenetext_training.reader.real import RealCrop
from scenetext_training.reader.samples import Sample

# Not ICDAR 2015's words, nor the sets of characters: those are cut from photos that finders are scored on.
WORD_SETS = ("words-cased", "words-totaltext", "words-vintext")
SHARES = {"words-cased": 3, "words-totaltext": 14, "words-vintext": 20, "text": 25, "clutter": 38}
DOUBTFUL = 0.03  # a region score low enough to bring much clutter
UPSIDE_DOWN_SHARE = 0.12  # of the text, since a trace does not know which way up its line is
MOST_OF_TEXT = 8  # lines from one picture


def traced_crops(example: Example, networks: FinderNetworks, random: Random) -> list[RealCrop]:
    """Their source is "text" or "clutter"."""
    planes, regions = Planes(example.pixels), example.regions
    looks, scores = [Look(planes, regions)], score_regions(planes, regions, networks)
    groups = link_regions(regions, scores, planes.gray.size, TUNED.changed({"region_score": DOUBTFUL})).groups
    traces = list(LineMerger(looks, regions, scores, networks.lines)(groups, DOUBTFUL).traces.values())
    lines = [it.outline.to_line(0, np.ones(2), (planes.gray.shape[1], len(planes.gray)), 1) for it in traces]
    credits: Array = match("cover", labels_of(example), lines).outline_credit
    text, clutter = (np.flatnonzero(credits == credit).tolist() for credit in (1, 0))
    chosen = {
        "text": random.sample(text, min(len(text), MOST_OF_TEXT)),
        "clutter": clutter,
    }
    return [RealCrop(kind, line_crop(traces[at], looks), "") for kind, own in chosen.items() for at in own]


def samples(crops: Sequence[RealCrop], random: Random) -> Iterator[Sample]:
    by_source = {source: own for source in SHARES if (own := [it for it in crops if it.source == source])}
    pools, shares = list(by_source.values()), [SHARES[source] for source in by_source]
    while True:
        crop = random.choice(random.choices(pools, shares)[0])
        gray, text = crop.gray, crop.text
        if crop.source == "clutter":
            gray = np.ascontiguousarray(gray[:: random.choice([1, -1]), :: random.choice([1, -1])])
        elif random.random() < UPSIDE_DOWN_SHARE:
            gray, text = np.ascontiguousarray(gray[::-1, ::-1]), ""
        gray = framed_crop(gray, len(text), random).gray
        look = NO_TEXT if crop.source == "clutter" else READABLE
        yield Sample(gray, spell(text) if text else None, look, lacks_signs=text.isalnum())
