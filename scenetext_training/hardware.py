"""Where the finder's networks and the reader are trained: on an NVIDIA GPU if there is one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from scenetext_core.parallel import core_count

Batch = dict[str, Tensor]

HAS_GPU = torch.cuda.is_available()
DEVICE = "cuda" if HAS_GPU else "cpu"
# These networks are so small that a GPU takes no longer over a batch this many times as large.
BATCH_SCALE = 8 if HAS_GPU else 1
# A GPU would wait for its samples, so every core makes some, and a costly batch serves several times.
MAKERS = core_count() if HAS_GPU else 1
ECHOES = 3 if HAS_GPU else 0
_KEPT_BATCHES = 1500


def half_precision(is_wanted: bool = True) -> torch.autocast:
    """Computes in `bfloat16` where that is faster. A CPU without the format is many times slower in it."""
    is_fast = HAS_GPU or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(DEVICE, torch.bfloat16, enabled=is_wanted and is_fast)


def made_together[Item](make: Callable[[int], Iterable[Item]], seed: int) -> Iterator[Item]:
    """The items of `make(seed)`, from each of `MAKERS` processes with a seed of its own."""
    if MAKERS == 1:
        return iter(make(seed))
    streams = _Streams(make, seed)
    options: dict[str, Any] = {"in_order": False, "multiprocessing_context": "fork"}
    return iter(DataLoader(streams, None, num_workers=MAKERS, collate_fn=lambda item: item, **options))


def on_device(batches: Iterable[Batch]) -> Iterator[Batch]:
    return ({name: values.to(DEVICE) for name, values in batch.items()} for batch in batches)


def echoed[Item](items: Iterable[Item], random: Random) -> Iterator[Item]:
    """Each item, followed by `ECHOES` of the recent ones."""
    kept = deque[Item](maxlen=_KEPT_BATCHES if ECHOES else 0)
    for item in items:
        kept.append(item)
        yield item
        yield from random.choices(kept, k=ECHOES)


class _Streams(IterableDataset):
    def __init__(self, make: Callable[[int], Iterable[Any]], seed: int) -> None:
        self._make, self._seed = make, seed

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        assert worker
        return iter(self._make(self._seed * MAKERS + worker.id))
