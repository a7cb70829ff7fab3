"""Small labeled photos that any text finder should manage, with one word that none can."""

import io
import zipfile

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

WORDS = ["HOUSE", "COURSE", "BAKERS", "ROADS", "SHOPS", "DOCKS", "SUGAR", "CHURCH"]
INVISIBLE = '420 250 560 290 "INVISIBLE"'


def sign(text, left=40):
    """Pixels, the mask of the strokes, and the box round them."""
    ink = Image.new("L", (640, 320))
    ImageDraw.Draw(ink).text((left, 80), text, 255, ImageFont.load_default(56), stroke_width=1)
    amount = cv2.GaussianBlur(np.asarray(ink), (0, 0), 0.7)[..., None] / 255
    noise = np.random.default_rng(0).normal(0, 2, (320, 640, 3))
    pixels = ((1 - amount) * (225, 220, 205) + amount * (25, 30, 70) + noise).astype(np.uint8)
    return pixels, np.asarray(ink) > 127, ink.getbbox()


def png(pixels):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def sign_files(count, padding=3):
    """Bytes by name. The first photo also has a label on its bare ground."""
    files = {}
    for number in range(count):
        word = WORDS[number % len(WORDS)]
        pixels, _, box = sign(word, 40 + number)
        rows = ['{} {} {} {} "{}"'.format(*np.add(box, [-padding] * 2 + [padding] * 2), word)]
        files[f"{number}.png"] = png(pixels)
        files[f"gt_{number}.txt"] = "\n".join(rows + [INVISIBLE] * (number == 0)).encode()
    return files


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
