"""What the line network should say of each column of a strip."""

import cv2
import numpy as np

from scenetext_core.geometry import Array
from scenetext_core.localization.neural.strips import COLUMN, Window
from scenetext_training.finder.truth import Truth

IN_LINE, IN_GAP, TOP, BOTTOM = range(4)


def line_truth(window: Window, truth: Truth, shape: tuple[int, ...]) -> Array:
    """By column: in a line, between words, and top and bottom in line heights; NaN if not known."""
    arc, columns, pitch = window.arc, window.columns, COLUMN * window.step
    answers = np.full((len(columns), 4), np.nan)
    answers[:, IN_LINE] = 0
    axis = arc.to_picture(columns + 0j)
    for polygon in truth.ignored:
        if np.abs(axis - complex(*polygon.mean(axis=0))).min() < np.ptp(polygon, axis=0).max():
            outline = polygon.astype(np.float32)
            answers[[cv2.pointPolygonTest(outline, (p.real, p.imag), False) > 0 for p in axis], IN_LINE] = (
                np.nan
            )

    misfit, spans = np.full(len(columns), np.inf), {}
    for word in truth.words_near(axis[len(axis) // 2], window.width * window.step):
        top, bottom = (arc.to_local(edge) for edge in truth.edges[word])
        middle = (top + bottom) / 2
        if middle[-1].real < middle[0].real:
            top, bottom, middle = bottom[::-1], top[::-1], middle[::-1]
        along = np.maximum.accumulate(middle.real)
        if np.abs(middle.imag).min() > 1.5 * arc.height or along[-1] <= along[0]:
            continue
        upper, lower = (np.interp(columns, along, edge.imag) / arc.height for edge in (top, bottom))
        slant = np.interp(columns, along, np.abs(np.angle(np.gradient(middle))))
        height = np.interp(columns, along, np.abs(top - bottom)) / arc.height
        # Up to 1 is this line; past 1.3 is another line, or one of another size or direction.
        fit = np.max(
            [
                np.abs(upper + lower) / np.minimum(height, 1.2) / 0.9,
                np.abs(np.log(height + 1e-6)) / 0.62,
                slant / 0.45,
            ],
            axis=0,
        )
        if np.abs(top - bottom).mean() > 0.7 * np.abs(middle[-1] - middle[0]):
            fit = np.maximum(fit - slant / 0.45, np.minimum(fit, 1.15))  # one character has no sure direction
        covered = np.clip(np.minimum(columns - along[0], along[-1] - columns) / pitch + 0.5, 0, 1)
        mine = (covered > 0) & (fit < np.minimum(misfit, 1.3))
        sure = mine & (fit <= 1)
        misfit[mine], answers[mine, IN_LINE] = fit[mine], np.nan
        answers[sure] = np.column_stack(
            [covered, 0 * covered if truth.marks_words[word] else np.nan * covered, upper, lower]
        )[sure]
        spans[word] = along[0], along[-1], fit

    for first, second, is_sure, is_spaced in truth.follows:
        if first in spans and second in spans:
            (_, end, fit), (start, _, next_fit) = sorted(
                (spans[first], spans[second]), key=lambda span: span[0]
            )
            depth = (max(start - end, 1.5 * pitch) / 2 - np.abs(columns - (start + end) / 2)) / pitch + 0.5
            between, worst = depth > -0.5, np.maximum(fit, next_fit)
            answers[between & (worst < 1.3), IN_LINE] = np.nan
            answers[between & (worst <= 1), IN_GAP] = (
                depth[between & (worst <= 1)].clip(0, 1) if is_spaced else np.nan
            )
            answers[between & (worst <= 1) & is_sure, IN_LINE] = 1
    answers[(axis.real < 0) | (axis.imag < 0) | (axis.real > shape[1]) | (axis.imag > shape[0])] = (
        0,
        *[np.nan] * 3,
    )
    return answers
