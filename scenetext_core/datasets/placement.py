"""Whether labels were drawn on a photo as stored, or as its EXIF orientation turns it."""

from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image

from scenetext_core.datasets.files import DataFile

# Labels of text that the frame cuts often overhang it a little.
_OVERHANG = 0.03


@dataclass(frozen=True, slots=True)
class Frame:
    """A picture's stored size and its EXIF orientation."""

    stored_size: tuple[int, int]
    orientation: int

    @property
    def upright_size(self) -> tuple[int, int]:
        return self.stored_size[::-1] if self.orientation > 4 else self.stored_size

    def evidence(self, marks: tuple, labeled_size: tuple[int, int] | None) -> str | None:
        """The one way that the labels fit, "stored" or "turned", if there is only one."""
        if labeled_size:
            stored, upright = labeled_size == self.stored_size, labeled_size == self.upright_size
        else:
            stored, upright = _fit(marks, self.stored_size), _fit(marks, self.upright_size)
        return None if stored == upright else "stored" if stored else "turned"

    def holds(self, marks: tuple) -> bool:
        """False if over a third of the labels lie off the upright photo: they were made at another size."""
        outside = sum((mark.polygon.min(axis=0) >= self.upright_size).any() for mark in marks)
        return 3 * outside <= len(marks)


def read_frame(file: DataFile) -> Frame | None:
    """From the header alone, so that thousands of photos take seconds. `None` if it makes no sense."""
    try:
        with file.open() as stream:
            header = Image.open(stream, formats=("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "HEIF", "AVIF"))
            # PNG's own `getexif` decodes the pixels. Pillow itself turns a TIFF.
            orientation = Image.Image.getexif(header).get(ExifTags.Base.Orientation, 1)
    except Exception:  # the photo is refused, with the cause, when it is loaded
        return None
    return Frame(header.size, orientation if orientation in range(2, 9) and header.format != "TIFF" else 1)


def _fit(marks: tuple, size: tuple[int, int]) -> bool:
    return all((mark.polygon <= np.multiply(size, 1 + _OVERHANG)).all() for mark in marks)
