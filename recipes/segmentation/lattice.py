"""The loss of a conditional random field over cells: the best reading that fits the label, against all readings."""

import numpy as np

from sketchwise.core.jit import kernel
from sketchwise.geometry.network import BEGIN, END, INSIDE, VERTEX

# A reading is a row: its count of pieces, its seam, and then for each piece, and once more for the end, the kind
# (0 line, 1 arc) and the first and the last cell before which it may begin.
COUNT, SEAM, HEADER = 0, 1, 2


@kernel
def best_fit(scores: np.ndarray, reading: np.ndarray, gradient: np.ndarray) -> float:
    """Return the score of the best placing of a reading's vertices, and count its scores in `gradient`."""
    cells, count = len(scores), reading[COUNT]
    plan = reading[HEADER : HEADER + 3 * count + 3].reshape(-1, 3)
    totals, entered = np.full(count, -np.inf), np.zeros((cells, count), np.bool_)
    best, last = -np.inf, -1
    for cell in range(cells):
        for piece in range(count - 1, -1, -1):
            kind, low, high = plan[piece]
            if low <= cell <= high:
                column = VERTEX + 2 * plan[piece - 1, 0] + kind if piece else BEGIN
                option = scores[cell, column] + (totals[piece - 1] if piece else 0.0)
                if option > totals[piece]:
                    totals[piece], entered[cell, piece] = option, True
            totals[piece] += scores[cell, INSIDE + kind]
        if plan[count, 1] <= cell + 1 <= plan[count, 2] and totals[-1] + scores[cell, END + reading[SEAM]] > best:
            best, last = totals[-1] + scores[cell, END + reading[SEAM]], cell
    gradient[:] = 0
    if last >= 0:
        gradient[last, END + reading[SEAM]], piece = 1, count - 1
        while piece >= 0:
            gradient[last, INSIDE + plan[piece, 0]] = 1
            if entered[last, piece]:
                gradient[last, VERTEX + 2 * plan[piece - 1, 0] + plan[piece, 0] if piece else BEGIN] = 1
                piece -= 1
            last -= 1
    return best


@kernel
def all_readings(scores: np.ndarray, expected: np.ndarray) -> float:
    """Return the log of the sum over every reading, and fill in how often each score counts (forward-backward)."""
    cells = len(scores)
    odds = np.exp(np.minimum(np.maximum(scores.astype(np.float64), -80.0), 80.0))
    # The states are line, arc, before the first piece and after the last; `moves` leads into each cell.
    moves = np.zeros((cells + 1, 4, 4))
    for cell in range(cells + 1):
        moves[cell, 3, 3] = 1
        for kind in range(2):
            if cell:
                moves[cell, kind, 3] = odds[cell - 1, END] + odds[cell - 1, END + 1] + odds[cell - 1, END + 2]
            if cell < cells:
                moves[cell, 2, 2], moves[cell, 2, kind] = 1, odds[cell, BEGIN] * odds[cell, INSIDE + kind]
                for other in range(2):
                    moves[cell, other, kind] = (odds[cell, VERTEX + 2 * other + kind] + (kind == other)) * odds[
                        cell, INSIDE + kind
                    ]
    forward, scales = np.zeros((cells + 2, 4)), np.zeros(cells + 1)
    forward[0, 2] = 1
    for cell in range(cells + 1):
        for old in range(4):
            for new in range(4):
                forward[cell + 1, new] += forward[cell, old] * moves[cell, old, new]
        scales[cell] = forward[cell + 1].sum()
        for new in range(4):
            forward[cell + 1, new] /= scales[cell]
    backward = np.zeros((cells + 2, 4))
    backward[cells + 1, 3] = 1
    for cell in range(cells, -1, -1):
        for old in range(4):
            for new in range(4):
                backward[cell, old] += moves[cell, old, new] * backward[cell + 1, new] / scales[cell]
    for cell in range(cells):
        expected[cell, BEGIN] = 0
        for kind in range(2):
            onward = odds[cell, INSIDE + kind] * backward[cell + 1, kind] / scales[cell]
            expected[cell, INSIDE + kind] = forward[cell + 1, kind] * backward[cell + 1, kind]
            expected[cell, BEGIN] += forward[cell, 2] * odds[cell, BEGIN] * onward
            for other in range(2):
                column = VERTEX + 2 * other + kind
                expected[cell, column] = forward[cell, other] * odds[cell, column] * onward
        ending = (forward[cell + 1, 0] + forward[cell + 1, 1]) * backward[cell + 2, 3] / scales[cell + 1]
        for seam in range(3):
            expected[cell, END + seam] = ending * odds[cell, END + seam]
    return np.log(scales).sum()


@kernel
def losses(scores: np.ndarray, readings: np.ndarray, spans: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    """Return each stroke's loss and fill in its gradient. Any of readings[first:stop] is right, for its span."""
    found, trial, chosen = np.zeros(len(scores)), np.empty_like(scores[0]), np.empty_like(scores[0])
    for stroke in range(len(scores)):
        best = -np.inf
        for reading in range(spans[stroke, 0], spans[stroke, 1]):
            score = best_fit(scores[stroke], readings[reading], trial)
            if score > best:
                best, trial, chosen = score, chosen, trial
        found[stroke] = all_readings(scores[stroke], gradients[stroke]) - best
        gradients[stroke] -= chosen
        if not np.isfinite(found[stroke]) or not np.isfinite(gradients[stroke].sum()):
            found[stroke], gradients[stroke] = 0, 0
    return found
