"""`read`: find the lines of a picture, then read them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from scenetext_core.elements import Line
from scenetext_core.geometry import Array, box_around, outline_size
from scenetext_core.images import WORKING_SIDE, Picture, PictureSource, load_picture
from scenetext_core.reading.ctc.lines import LineReader, read_lines
from scenetext_core.reading.cut_and_match.lines import read_line
from scenetext_core.reading.gutters import parted_at_gutters
from scenetext_core.reading.order import reading_order
from scenetext_core.reading.readers import DEFAULT_READER, ReaderSource, load_reader
from scenetext_core.reading.results import Reading
from scenetext_core.recognition.crops import ink_box, to_gray

if TYPE_CHECKING:
    from scenetext_core.localization.method import LocalizationSettings

_MOST_PIXELS, _MOST_SIDE = 12_000_000, 32_000  # OpenCV warps nothing longer
_ENOUGH_HEIGHT = 24  # pixels in a line, below which a larger copy of the photo is decoded


def read(
    source: PictureSource,
    model: ReaderSource = DEFAULT_READER,
    cropped: bool = False,
    lines: Sequence[Line] | None = None,
    settings: LocalizationSettings | str | None = None,
) -> Reading:
    """Find and read the text in a picture.

    Args:
        source: A path, a file's bytes, a Pillow image, or an array: gray (height, width), or RGB or RGBA
            (height, width, 3 or 4) of `uint8`.
        model: "any" reads Latin and Thai. "latin", "latin-upper", "latin-lower", "digits" and "thai" restrict
            the answers. Or the path of a PaddleOCR model's `.onnx` file; or an alphabet of your own, as the
            path of its file or the `model` that `train` made with the "tuned" preset.
        cropped: The picture is one word or line, so there is nothing to find.
        lines: Lines that have already been found, by any method, to read in place of finding them.
        settings: How to find the lines otherwise, as `localize` takes it: a preset's name, or settings.

    Returns:
        The picture's `text`, and its `lines` in reading order. Each line has `words`, and each word has
        `characters`. All three have `text`, a `confidence` from 0 to 1, and a `polygon` of shape (points, 2)
        that holds (x, y) in pixels of the upright, full-size picture. What was found but could not be read
        has empty `text`.

    Raises:
        InputError: The picture or the model cannot be opened, or the model cannot read.

    >>> from scenetext_core.datasets.samples import sample_named
    >>> "Fresh bread" in read(sample_named("bakery").path).text
    True
    """
    picture, reader = load_picture(source), load_reader(model)
    if cropped:
        lines = _whole_line(picture)
    elif lines is None:
        from scenetext_core.localization.pipeline import localize  # slow to import, and crops do without

        lines = localize(picture, settings).lines
    lines = parted_at_gutters(lines)
    pixels = picture.pixels(_side_to_read_at(picture, lines))
    scale = max(pixels.shape[:2]) / max(picture.width, picture.height)
    if isinstance(reader, LineReader):
        lines = read_lines(pixels, scale, lines, reader, cropped)
    else:
        lines = [read_line(pixels, scale, line, reader, cropped) for line in lines]
    return Reading(picture, reader, tuple(lines[at] for at in reading_order([it.polygon for it in lines])))


def _side_to_read_at(picture: Picture, lines: Sequence[Line]) -> int:
    """The longer side of a copy that shows even the thinnest line well, if the picture and memory allow."""
    longer, shorter = sorted((picture.width, picture.height), reverse=True)
    thinnest = min((outline_size(line.polygon)[1] for line in lines), default=longer)
    if thinnest * WORKING_SIDE / longer >= _ENOUGH_HEIGHT:
        return WORKING_SIDE  # already decoded
    wanted = 2 * _ENOUGH_HEIGHT * longer / max(thinnest, 1)
    return round(min(wanted, math.sqrt(_MOST_PIXELS * longer / shorter), _MOST_SIDE))


def _whole_line(picture: Picture) -> list[Line]:
    """The picture as one line, without any wide and plain margins; no line if it is blank."""
    pixels, right, bottom = picture.pixels(), picture.width, picture.height
    if _may_have_margins(pixels):
        if not (gray := to_gray(pixels)).any():
            return []
        if (box := ink_box(gray, least_share=0.002)) is not None and box[3] - box[1] < 0.5 * len(gray):
            margin = np.array([1.0, 0.15]) * (box[3] - box[1])  # the box may leave out an end letter
            corners = np.clip([box[:2] - margin, box[2:] + margin], 0, gray.shape[::-1])
            return [Line(box_around(corners * (right, bottom) / gray.shape[::-1]), confidence=1.0)]
    return [Line(np.array([(0, 0), (right, 0), (right, bottom), (0, bottom)], float), confidence=1.0)]


def _may_have_margins(pixels: Array) -> bool:
    """Whether half of the rows are far plainer than the busiest. Finding the ink takes as long as reading."""
    small = cv2.resize(pixels, (min(pixels.shape[1], 128) + 1, 24))
    steps = np.sort(cv2.absdiff(small[:, 1:], small[:, :-1]).sum(axis=(1, 2)))
    return bool(steps[len(steps) // 2] <= 0.3 * steps[-1]) or len(pixels) > 200
