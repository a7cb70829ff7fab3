"""What the reader is trained to lessen."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scenetext_core.reading.ctc.symbols import BASES, BLANK, READABLE, SIGNS, Symbol
from scenetext_training.layers import half_precision
from scenetext_training.loop import Losses
from scenetext_training.reader.samples import Sample

STRIPS_A_STEP = 85  # about: a batch of narrow strips holds more
_UNSAID = torch.tensor([BLANK, *map(BASES.index, " " + SIGNS)])


def losses(network: nn.Module, stream: Iterator[list[Sample]]) -> Iterator[Losses]:
    """A step takes two batches, since strips of one width are much alike."""
    while True:
        with half_precision():
            answers = [(batch, network(_stacked(batch))) for batch in islice(stream, 2)]
        first, second = (batch_losses(batch, *outputs) for batch, outputs in answers)
        yield {name: (first[name] + second[name]) / STRIPS_A_STEP for name in first}


def batch_losses(
    batch: Sequence[Sample], bases: Tensor, marks: Tensor, tones: Tensor, looks: Tensor, band: Tensor
) -> Losses:
    """Each is a sum over the strips that it applies to."""
    texts = {at: sample.symbols for at, sample in enumerate(batch) if sample.symbols is not None}
    bands = {at: sample.band for at, sample in enumerate(batch) if sample.band is not None}
    losses = {"look": 2 * look_loss(looks, torch.tensor([sample.look for sample in batch]))}
    losses["spelling"] = losses["band"] = torch.zeros(())
    if texts:
        spelled = torch.tensor(list(texts))
        bases, marks, tones = (part.index_select(0, spelled) for part in (bases, marks, tones))
        lacks_signs = torch.tensor([batch[at].lacks_signs for at in texts])
        losses["spelling"] = spelling_loss(bases, marks, tones, list(texts.values()), lacks_signs)
    if bands:
        truths = torch.from_numpy(np.stack(list(bands.values())))
        losses["band"] = band_loss(band.index_select(0, torch.tensor(list(bands))), truths)
    return losses


def spelling_loss(
    bases: Tensor, marks: Tensor, tones: Tensor, texts: Sequence[Sequence[Symbol]], lacks_signs: Tensor
) -> Tensor:
    """CTC's loss, summed over the texts. A symbol's chance is the product of those of its three parts.

    Where a text `lacks_signs`, a space or a sign counts as no answer.
    """
    symbols = list(dict.fromkeys(symbol for text in texts for symbol in text))
    numbers = {symbol: number for number, symbol in enumerate(symbols, 1)}
    base, mark, tone = torch.tensor(symbols, dtype=torch.long).reshape(-1, 3).T
    spoken = bases.index_select(2, base) + marks.index_select(2, mark) + tones.index_select(2, tone)
    blank = bases[..., BLANK, None]
    if lacks_signs.any():
        # At a small price, or else the network would fill the gaps between letters with signs.
        unsaid = (bases.index_select(2, _UNSAID) - 1.0 * (_UNSAID != BLANK)).logsumexp(dim=2, keepdim=True)
        blank = torch.where(lacks_signs[:, None, None], unsaid, blank)
    chances = torch.cat([blank, spoken], dim=2)
    losses = functional.ctc_loss(
        chances.transpose(0, 1),
        torch.tensor([numbers[symbol] for text in texts for symbol in text], dtype=torch.long),
        [bases.shape[1]] * len(texts),  # type: ignore[arg-type]
        [len(text) for text in texts],  # type: ignore[arg-type]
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
    return (missed + 6 * is_inside * (error @ torch.tensor([2.0, 1.0, 1.0]))).mean(dim=1).sum()


def _stacked(batch: Sequence[Sample]) -> torch.Tensor:
    return torch.from_numpy(np.stack([sample.pixels for sample in batch]))[:, None]
