"""What the reader is trained to lessen."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scenetext_core.reading.ctc.symbols import BASES, BLANK, READABLE, SIGNS
from scenetext_training.hardware import BATCH_SCALE, Batch, echoed, half_precision, made_together, on_device
from scenetext_training.loop import Losses
from scenetext_training.reader.samples import Sample

STRIPS_A_STEP = 85 * BATCH_SCALE  # about: a batch of narrow strips holds more
_UNSAID = torch.tensor([BLANK, *map(BASES.index, " " + SIGNS)])


def losses(
    network: nn.Module, make: Callable[[Random], Iterator[list[Sample]]], seed: int
) -> Iterator[Losses]:
    """A step takes two of the batches that `make` gives, since strips of one width are much alike."""
    fresh = made_together(lambda own: map(collated, make(Random(own))), seed)
    stream = echoed(on_device(fresh), Random(seed))
    while True:
        with half_precision():
            answers = [(batch, network(batch["strips"])) for batch in islice(stream, 2)]
        first, second = (batch_losses(batch, *outputs) for batch, outputs in answers)
        yield {name: (first[name] + second[name]) / STRIPS_A_STEP for name in first}


def collated(samples: Sequence[Sample]) -> Batch:
    """`spelled` and `banded` are the rows that have a text and a band. `targets` count `symbols` from 1."""
    texts = {at: sample.symbols for at, sample in enumerate(samples) if sample.symbols is not None}
    bands = {at: sample.band for at, sample in enumerate(samples) if sample.band is not None}
    symbols = list(dict.fromkeys(symbol for text in texts.values() for symbol in text))
    numbers = {symbol: number for number, symbol in enumerate(symbols, 1)}
    arrays = {
        "strips": np.stack([sample.pixels for sample in samples])[:, None],
        "looks": np.array([sample.look for sample in samples], int),
        "spelled": np.array(list(texts), int),
        "symbols": np.array(symbols, int).reshape(-1, 3),
        "targets": np.array([numbers[symbol] for text in texts.values() for symbol in text], int),
        "lengths": np.array([len(text) for text in texts.values()], int),
        "lacks_signs": np.array([samples[at].lacks_signs for at in texts], bool),
        "banded": np.array(list(bands), int),
        "bands": np.array(list(bands.values()), np.float32),
    }
    return {name: torch.from_numpy(values) for name, values in arrays.items()}


def batch_losses(
    batch: Batch, bases: Tensor, marks: Tensor, tones: Tensor, looks: Tensor, band: Tensor
) -> Losses:
    """Each is a sum over the strips that it applies to."""
    losses = {"look": 2 * look_loss(looks, batch["looks"])}
    losses["spelling"] = losses["band"] = looks.new_zeros(())
    if len(batch["spelled"]):
        losses["spelling"] = spelling_loss(batch, bases, marks, tones)
    if len(batch["banded"]):
        losses["band"] = band_loss(band.index_select(0, batch["banded"]), batch["bands"])
    return losses


def spelling_loss(batch: Batch, bases: Tensor, marks: Tensor, tones: Tensor) -> Tensor:
    """CTC's loss, summed over the texts. A symbol's chance is the product of those of its three parts.

    Where a text `lacks_signs`, a space or a sign counts as no answer.
    """
    bases, marks, tones = (part.index_select(0, batch["spelled"]) for part in (bases, marks, tones))
    base, mark, tone = batch["symbols"].T
    spoken = bases.index_select(2, base) + marks.index_select(2, mark) + tones.index_select(2, tone)
    blank = bases[..., BLANK, None]
    if batch["lacks_signs"].any():
        # At a small price, or else the network would fill the gaps between letters with signs.
        silent = _UNSAID.to(bases.device)
        unsaid = (bases.index_select(2, silent) - 1.0 * (silent != BLANK)).logsumexp(dim=2, keepdim=True)
        blank = torch.where(batch["lacks_signs"][:, None, None], unsaid, blank)
    chances = torch.cat([blank, spoken], dim=2)
    losses = functional.ctc_loss(
        chances.transpose(0, 1),
        batch["targets"],
        torch.full((len(bases),), bases.shape[1]),
        batch["lengths"].cpu(),
        reduction="none",
        zero_infinity=True,
    )
    # PyTorch adds the chances themselves to the gradient, which cancels only if every symbol is among them.
    excess = chances.exp().sum(dim=(1, 2))
    return ((losses - excess + excess.detach()) * (losses > 0)).sum()


def look_loss(looks: Tensor, truths: Tensor) -> Tensor:
    """The mean over each strip's columns, summed. Readable strips are many, and count for less."""
    each = -looks.mean(dim=1).gather(1, truths[:, None])[:, 0]
    return (each * torch.where(truths == READABLE, 1.0, 2.0)).sum()


def band_loss(found: Tensor, truths: Tensor) -> Tensor:
    """The mean over each strip's columns, summed. The band's shape counts only where there is lettering."""
    is_inside = truths[..., 0]
    missed = functional.binary_cross_entropy_with_logits(found[..., 0], is_inside, reduction="none")
    error = functional.smooth_l1_loss(found[..., 1:], truths[..., 1:], beta=0.03, reduction="none")
    return (missed + 6 * is_inside * (error.sum(dim=2) + error[..., 0])).mean(dim=1).sum()
