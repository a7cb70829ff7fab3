"""Small pictures of letters, as files, for the pages that recognize and read."""

import io
import zipfile
from random import Random

from PIL import Image, ImageDraw, ImageFont


def lettered(text, size=(120, 120), seed=0):
    """A PNG of `text` in Pillow's own font, with wide margins and a seeded wobble."""
    random = Random(seed)
    image = Image.new("L", size, random.randint(200, 250))
    middle = [side / 2 + random.uniform(-6, 6) for side in size]
    font = ImageFont.load_default(random.randint(54, 66))
    ImageDraw.Draw(image).text(middle, text, random.randint(0, 60), font, "mm", stroke_width=seed % 2)
    buffer = io.BytesIO()
    image.rotate(random.uniform(-3, 3), Image.Resampling.BICUBIC, fillcolor=image.getpixel((0, 0))).save(
        buffer, "PNG"
    )
    return buffer.getvalue()


def alphabet(letters_by_label, count=15):
    """Files by path, one folder a class."""
    return {
        f"alphabet/{label}/{number}.png": lettered(letter, seed=number)
        for label, letter in letters_by_label.items()
        for number in range(count)
    }


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()
