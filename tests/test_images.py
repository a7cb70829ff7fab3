import io
import struct
import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageOps

from scenetext_core import decoding, images, reduction
from scenetext_core.errors import InputError
from scenetext_core.images import find_pictures, load_pages, load_picture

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


def test_links_to_folders_are_followed_once(tmp_path):
    for name in ("set/real/one.jpg", "elsewhere/two.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    for link, target in {"a-twin": "real", "far": "../elsewhere", "real/loop": "..", "gone.jpg": "x"}.items():
        (tmp_path / "set" / link).symlink_to(target)
    found = [path.relative_to(tmp_path / "set").as_posix() for path in find_pictures([tmp_path / "set"])]
    assert found == ["far/two.jpg", "gone.jpg", "real/one.jpg"]


@pytest.mark.filterwarnings("ignore:.*(EXIF|Truncated)")
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "HEIF"])
@pytest.mark.parametrize("damage", [b"XX\0*\0\0\0\x08", b"MM\0*\xff\xff\xff\xff", b"MM\0*\0\0\0\x11"])
def test_a_picture_with_damaged_exif_opens_as_stored(form, damage):
    exif = Image.Exif()
    exif[271] = "A camera's maker"
    clean = saved(Image.fromarray(SIGN), form, exif=exif.tobytes())
    start = clean.index(b"MM\0*")
    data = clean[:start] + damage + clean[start + 8 :]
    if form == "PNG":
        end = start + int.from_bytes(data[start - 8 : start - 4])
        data = data[:end] + zlib.crc32(data[start - 4 : end]).to_bytes(4) + data[end + 4 :]
    assert np.array_equal(load_picture(data).pixels(), load_picture(clean).pixels())


def test_each_page_of_a_tiff_is_a_picture_and_none_is_dropped_in_silence():
    first, second, preview = Image.fromarray(SIGN), Image.new("L", (30, 50), 77), Image.new("RGB", (6, 4))
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    data = saved(first, "TIFF", save_all=True, append_images=[preview, second])
    one, two = load_pages(data, "scan.tif")
    assert np.array_equal(one.pixels(), SIGN) and np.array_equal(two.pixels(25), np.full((25, 15, 3), 77))
    assert two.identity == {"image": "scan.tif", "page": 2} and one.digest != two.digest
    assert repr(two) == "<Picture 'scan.tif', page 2 of 2, 30 × 50>"
    for page, message in ((None, "has 2 pages"), (3, "from 1 to 2"), (0, "from 1 to 2")):
        with pytest.raises(InputError, match=message):
            load_picture(data, page=page)


@pytest.mark.parametrize("form", ["GIF", "PNG", "WEBP", "MPO"])
def test_other_files_with_frames_are_one_picture(form):
    data = saved(Image.fromarray(SIGN), form, save_all=True, append_images=[Image.new("RGB", (60, 40))])
    [picture] = load_pages(data, "moving")
    assert picture.identity == {"image": "moving"} and picture.pixels()[30, 50, 0] > 200


def test_a_pillow_image_gives_what_its_file_gives_and_is_not_shared():
    exif = Image.Exif()
    exif[274] = 6
    data = saved(Image.fromarray(SIGN).convert("P"), exif=exif)
    image = Image.open(io.BytesIO(data))
    picture = load_picture(image)
    image.paste(0, (0, 0, 60, 40))
    assert (picture.width, picture.height) == (40, 60)
    assert np.array_equal(picture.pixels(), load_picture(data).pixels())
    assert load_picture(image).digest != picture.digest


@pytest.mark.parametrize("form", ["PNG", "TIFF", "WEBP", "HEIF"])
@pytest.mark.parametrize("bands", [3, 4])
def test_the_ways_that_save_memory_give_the_same_pixels(form, bands, tmp_path, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 256, (67, 93, bands), np.uint8)
    (path := tmp_path / "noise").write_bytes(saved(Image.fromarray(noise), form, lossless=True))
    expected = load_picture(Image.open(path)).pixels(30)
    monkeypatch.setattr(reduction, "_BAND_PIXELS", 500)
    monkeypatch.setattr(decoding, "_LARGE_BYTES", 0)
    monkeypatch.setattr(images, "_MOST_BYTES_HELD", 0)
    assert np.array_equal(load_picture(path).pixels(30), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", ["PNG", "TIFF", "GIF", "WEBP", "AVIF"])
def test_pillows_guard_stays_as_the_host_set_it_and_does_not_bind_us(form, monkeypatch):
    data = saved(Image.fromarray(SIGN), form)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert load_picture(data).pixels().shape == load_picture(SIGN).pixels().shape == SIGN.shape
    assert Image.MAX_IMAGE_PIXELS == 100


def test_importing_leaves_pillows_guard_on():
    code = "from PIL import Image; Image.MAX_IMAGE_PIXELS = 7; import scenetext_core.images; "
    assert (
        subprocess.check_output([sys.executable, "-c", code + "print(Image.MAX_IMAGE_PIXELS)"]).strip()
        == b"7"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("mode", ["LA", "I;16", "P"])
def test_no_second_full_size_copy_is_made(mode, tmp_path):
    Image.new(mode, (6000, 6000)).save(tmp_path / "large.png", compress_level=1)
    code = """
import re, sys, numpy as np
from scenetext_core.images import load_picture
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
load_picture(np.zeros((9, 9, 3), np.uint8)).pixels(4)  # loads the compiled code
before = peak()
load_picture(sys.argv[1])
print(peak() - before)
"""
    growth = int(subprocess.check_output([sys.executable, "-c", code, tmp_path / "large.png"]))
    assert growth < 6000 * 6000 * {"LA": 4, "I;16": 2, "P": 1}[mode] + 50e6


def test_a_kind_of_file_that_would_take_too_much_memory_is_refused_by_its_header():
    data = saved(Image.fromarray(SIGN), "JPEG", progressive=True, subsampling=0)
    data = data.replace(struct.pack(">BHH", 8, 40, 60), struct.pack(">BHH", 8, 15_000, 16_000))
    with pytest.raises(InputError, match=r"240 megapixels, above the limit of 1\d\d for this kind of JPEG"):
        load_picture(data)


def test_large_pictures_are_decoded_in_turn_and_hold_up_no_small_one(monkeypatch):
    inside, may_finish, load = [], threading.Event(), decoding._load

    def slow_load(image, stream):
        if image.width > 60:
            inside.append(1)
            assert may_finish.wait(60)
        return load(image, stream)

    monkeypatch.setattr(decoding, "_load", slow_load)
    monkeypatch.setattr(decoding, "_LARGE_BYTES", 20_000)
    with ThreadPoolExecutor(5) as threads:
        large = threads.map(load_picture, [saved(Image.new("RGB", (100, 100)))] * 5)
        time.sleep(0.3)
        assert load_picture(saved(Image.fromarray(SIGN))).width == 60
        at_once = len(inside)
        may_finish.set()
    assert at_once <= 1 and len(list(large)) == 5
