"""CTC's prefix beam search: the spellings that best fit both a word's columns and the lexicon."""

import numpy as np

from scenetext_core.compiled import kernel
from scenetext_core.geometry import Array
from scenetext_core.reading.ctc.lexicon import START, STATE_SIZE, Lexicon, advance, chance_of_stopping

_BEAM = 16
LEAST_CHANCE = 3e-4  # a symbol that the network thinks less likely is never chosen, however well it would fit
_MOST_BEHIND = 10.0  # nats behind the best spelling so far


@kernel
def search(
    blanks: Array, codes: Array, chances: Array, lexicon: Lexicon, weight: float, bonus: float
) -> tuple[Array, Array, Array]:
    """Returns the spellings, best first, with their scores and the lexicon's say in those.

    A spelling is a row with a code in each symbol's column, and else 0. Its score is the logarithm of its
    chance in the columns, plus `weight` times that in the lexicon, plus `bonus` for each symbol.

    Each column's `codes` must differ, and its `chances` sum to 1 with its blank.
    """
    size = _BEAM * (codes.shape[1] + 1)
    # Each spelling is a node, with its last symbol, where that was strongest, and the spelling before it.
    parent, code, peak = np.empty((3, 1 + len(blanks) * size), np.int64)
    name, (strength, prior) = np.empty(len(parent), np.int64), np.empty((2, len(parent)))
    state, count = np.empty((len(parent), STATE_SIZE)), 1
    state[0], code[0], name[0], prior[0] = START, 0, 0, 0
    # The beam's nodes, with the chance of the paths that end in a blank, and of those that end in a symbol.
    beam, closed, running, scale = np.zeros(1, np.int64), np.ones(1), np.zeros(1), 0.0

    for column in range(len(blanks)):
        if chances[column].max() < LEAST_CHANCE:
            closed, running = closed + running, np.zeros(len(beam))
            continue
        nodes, held = np.empty(size, np.int64), len(beam)
        new_closed, new_running = np.zeros((2, size))
        nodes[:held], new_closed[:held] = beam, (closed + running) * blanks[column]
        for at, node in enumerate(beam):
            least = np.exp(prior[beam[0]] - prior[node] - _MOST_BEHIND)  # spares asking the lexicon
            for rival in range(codes.shape[1]):
                symbol, chance = codes[column, rival], chances[column, rival]
                if chance < LEAST_CHANCE:
                    continue
                reaching = closed[at] * chance
                if symbol == code[node]:  # without a blank between, a repeat is the same symbol
                    new_running[at] += running[at] * chance
                    if chance > strength[node] and running[at] > closed[at]:
                        peak[node], strength[node] = column, chance
                else:
                    reaching += running[at] * chance
                longer, place = name[node] * 1_000_003 + symbol, 0
                while place < len(beam) and name[beam[place]] != longer:
                    place += 1
                if place < len(beam):
                    if reaching > closed[place] + running[place]:
                        parent[beam[place]], peak[beam[place]], strength[beam[place]] = node, column, chance
                    new_running[place] += reaching
                elif reaching > least:
                    prior[count] = prior[node] + bonus
                    prior[count] += weight * np.log(advance(lexicon, state[node], symbol, state[count]))
                    parent[count], code[count], name[count] = node, symbol, longer
                    peak[count], strength[count] = column, chance
                    nodes[held], new_running[held] = count, reaching
                    count, held = count + 1, held + 1
        totals = new_closed[:held] + new_running[:held] + 1e-300
        scores = np.log(totals) + prior[nodes[:held]]
        kept = np.argsort(-scores)[:_BEAM]
        kept = kept[scores[kept] > scores[kept[0]] - _MOST_BEHIND]
        best = totals[kept[0]]
        beam, closed, running = nodes[kept], new_closed[kept] / best, new_running[kept] / best
        scale += np.log(best)

    spellings, says = np.zeros((len(beam), len(blanks)), np.int64), np.empty(len(beam))
    for at, node in enumerate(beam):
        says[at] = prior[node] + weight * np.log(chance_of_stopping(state[node]))
        column = len(blanks)
        while node:
            column = min(peak[node], column - 1)
            spellings[at, column], node = code[node], parent[node]
    scores = np.log(closed + running + 1e-300) + scale + says
    order = np.argsort(-scores)
    return spellings[order], scores[order], says[order]
