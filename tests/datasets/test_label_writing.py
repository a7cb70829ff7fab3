import io
import json
import zipfile
from functools import partial

import numpy as np
import pytest
from PIL import Image

from scenetext_core.datasets.files import DataFile
from scenetext_core.datasets.label_writing import LABEL_WRITERS, zipped_set
from scenetext_core.datasets.labels import Character, Label, ellipse, upright_box
from scenetext_core.datasets.origins import Origin
from scenetext_core.datasets.photos import LabeledPhoto, read_photo_set
from scenetext_core.datasets.placement import Frame

BOX = upright_box(10, 20, 110, 50)
TEXTS = [
    *("OPEN", "", "007", "12.50", "1,500", "100,000", "1,500 baht", "1,2,3,4,5,6,7,8", "-5", "1e3", "3 4 5"),
    *('"', '""', '"OPEN"', 'say "hi"', '\\"', "a\\", '"a\\', "a,", "a;", ",", ";", ",a", "a,b", "=1+1", "#"),
    *("Latin,a", "None;", "Thai", "ร้านกาแฟ", "café", "x: [[1]]", "sep=,", "5;6", "0", "1 ,2", "## #", "text"),
]
FORMATS = pytest.mark.parametrize("format", LABEL_WRITERS)


def photo(name, labels, orientation=1, **more):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.new("RGB", (400, 300)).save(jpeg := io.BytesIO(), "JPEG", exif=exif)
    file = DataFile(name, jpeg.tell(), partial(io.BytesIO, jpeg.getvalue()))
    return LabeledPhoto(
        file, tuple(labels), frame=Frame((300, 400) if orientation > 4 else (400, 300), 1), **more
    )


def exported(photos, format, **options):
    return b"".join(zipped_set(photos, format, **options))


def facts(photo):
    marks = (*photo.labels, *(photo.characters or ()))
    return photo.began_as, [(type(it), it.polygon.tolist(), it.text, it.ignored) for it in marks]


def assert_unchanged(photos, format):
    again = read_photo_set(exported(photos, format))
    assert not again.problems
    assert {it.name: facts(it) for it in again.photos} == {it.name: facts(it) for it in photos}


@FORMATS
@pytest.mark.parametrize("polygon", [BOX, BOX[:3], ellipse((200, 150), 100.25, 40)], ids=len)
def test_any_text_alone_comes_back_as_it_was(format, polygon):
    for text in TEXTS:
        assert_unchanged([photo("a.jpg", [Label(polygon, text)] * 2)], format)


@FORMATS
def test_random_sets_come_back_as_they_were(format):
    random = np.random.default_rng(0)
    shapes = [BOX, BOX + 0.1, ellipse((150, 150), 140, 20)[::4].round(), BOX[1:]]

    def label(kinds):
        polygon = shapes[random.integers(kinds)] + random.integers(-5, 5, 2)
        return (
            Label(polygon, ignored=True)
            if random.random() < 0.2
            else Label(polygon, str(random.choice(TEXTS)))
        )

    for kinds in [2, 4] * 20:
        names = enumerate(["1.jpg", "a/1.jpg", "b/ป้าย 1.JPG"])
        labeled = [
            photo(name, [label(kinds) for _ in range(random.integers(4))], 1 + 5 * (k == 1))
            for k, name in names
        ]
        assert_unchanged(labeled, format)


@FORMATS
def test_characters_and_how_the_labels_began_come_back_too(format):
    characters = tuple(Character(BOX + 3 * k, text, k, (0, 0, 0)) for k, text in enumerate('ก"7'))
    first = photo("a.jpg", [Label(BOX, "A")], characters=characters, began_as=Origin("tuned", "any"))
    second = photo("face_mask.jpg", [], characters=characters)
    third = photo("gt_b.jpg", [Label(BOX, "B")], characters=(Character(BOX, "", 0, (0, 0, 0), True),))
    assert_unchanged([first, second, third], format)


@FORMATS
def test_photos_whose_names_would_be_confused_each_keep_their_own_labels(format):
    names = [
        "a.jpg",
        "a.png",
        "A.JPG",
        "gt_a.jpg",
        "a (2).jpg",
        "labels/b.jpg",
        "b.jpg",
        "c",
        ".d.jpg",
        "e.png.jpg",
    ]
    again = read_photo_set(exported([photo(name, [Label(BOX, name)]) for name in names], format))
    assert not again.problems and sorted(again.texts) == sorted(names)


def test_the_files_are_as_other_programs_expect_them():
    photos = [photo("1.jpg", [Label(BOX, "OPEN"), Label(BOX, ignored=True)])]
    icdar, coco = (
        zipfile.ZipFile(io.BytesIO(exported(photos, it, with_photos=False))) for it in LABEL_WRITERS
    )
    assert icdar.namelist() == ["gt_1.txt"]
    assert icdar.read("gt_1.txt") == b"10,20,110,20,110,50,10,50,OPEN\n10,20,110,20,110,50,10,50,###\n"
    content = json.loads(coco.read("annotations.json"))
    assert content["images"] == [{"id": 1, "file_name": "1.jpg", "width": 400, "height": 300}]
    assert [(it["bbox"], it["area"], it["iscrowd"]) for it in content["annotations"]] == [
        ([10, 20, 100, 30], 3000, crowd) for crowd in (0, 1)
    ]


def test_labels_exported_alone_pair_with_their_photos_elsewhere():
    one = photo("a.jpg", [Label(BOX, "A")], began_as=Origin("paper"))
    labels = exported([one], "ICDAR", with_photos=False)
    (again,) = read_photo_set({"a.jpg": one.file.read()}, more_labels=[labels]).photos
    assert facts(again) == facts(one)
