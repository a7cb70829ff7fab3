import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from scenetext_core.errors import InputError
from scenetext_core.images import find_pictures, load_picture

SIGN = np.full((40, 60, 3), 220, np.uint8)
SIGN[5:15, 10:30] = 20


def saved(image, form="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, form, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_turned_upright_as_pillow_turns_them(form, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    data = saved(Image.fromarray(SIGN), form, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
    picture = load_picture(data)
    assert (picture.width, picture.height) == expected.size
    assert np.array_equal(picture.pixels(), expected)


@pytest.mark.parametrize(
    ("mode", "form"), [("L", "PNG"), ("P", "GIF"), ("CMYK", "TIFF"), ("RGBA", "PNG"), ("1", "BMP")]
)
def test_every_mode_keeps_dark_ink_on_a_light_ground(mode, form):
    image = Image.fromarray(SIGN).convert(mode, dither=Image.Dither.NONE)
    assert np.array_equal(load_picture(saved(image, form)).pixels() < 128, SIGN < 128)


@pytest.mark.parametrize(
    "samples", [SIGN[..., 0] * np.uint16(257), SIGN[..., 0] * np.uint16(16), SIGN[..., 0] / np.float32(255)]
)
def test_deep_samples_are_rescaled_not_clipped(samples):
    assert np.unique(load_picture(saved(Image.fromarray(samples), "TIFF")).pixels()).tolist() == [23, 255]


@pytest.mark.parametrize("ink", [0, 255])
def test_transparent_text_gets_a_contrasting_ground(ink):
    rgba = np.full((40, 60, 4), ink, np.uint8)
    rgba[..., 3] = np.where(SIGN[..., 0] < 128, 255, 0)
    pixels = load_picture(saved(Image.fromarray(rgba))).pixels()
    assert (pixels[10, 20, 0], pixels[30, 50, 0]) == (ink, 255 - ink)


def test_pixels_are_reduced_but_never_enlarged():
    picture = load_picture(SIGN)
    assert (picture.pixels(30).shape, picture.pixels(600).shape) == ((20, 30, 3), (40, 60, 3))


def huge_header():
    data = saved(Image.fromarray(SIGN))
    chunk = b"IHDR" + struct.pack(">II", 30_000, 30_000) + data[24:29]
    return data[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + data[33:]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>", "not a picture"),
        (saved(Image.fromarray(SIGN))[:90], "cut short"),
        (huge_header(), "900 megapixels"),
    ],
    ids=range(4),
)
def test_a_bad_file_is_named_with_its_cause(data, cause):
    with pytest.raises(InputError, match=f"mine.png .*{cause}"):
        load_picture(data, "mine.png")


def test_folders_are_searched_at_any_depth_without_hidden_files(tmp_path):
    for name in ("a/b/ONE.JPG", "a/._two.jpg", "__MACOSX/three.jpg", "notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_pictures([tmp_path]) == [tmp_path / "a/b/ONE.JPG"]
