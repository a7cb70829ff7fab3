import io
import struct
import zipfile
import zlib

import pytest
from PIL import Image

from scenetext_core.datasets.crops import CropSet, read_crop_set
from scenetext_core.datasets.photos import PhotoSet
from scenetext_core.datasets.sets import import_set
from scenetext_core.errors import InputError

ROW = b"10,10,50,10,50,30,10,30,"


def png(width=80, height=40):
    buffer = io.BytesIO()
    Image.new("L", (width, height)).save(buffer, "PNG")
    return buffer.getvalue()


def zipped_on_windows(members, code_page, states_names=False):
    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(code_page), 0

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            member = Member(name)
            if states_names:
                field = struct.pack("<BI", 1, zlib.crc32(name.encode(code_page))) + name.encode()
                member.extra = struct.pack("<HH", 0x7075, len(field)) + field
            archive.writestr(member, data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("classes", "width", "are_words"),
    [(["OPEN", "EXIT"], 120, True), (["alpha", "A_upper"], 30, False), (["ก", "กี่"], 120, False)],
)
def test_class_folders_are_words_or_characters(classes, width, are_words):
    found = import_set({f"{name}/1.png": png(width) for name in classes})
    assert isinstance(found, CropSet) and found.are_words == are_words


@pytest.mark.parametrize("label", [{}, {"gt_1.txt": ROW}, {"gt_1.txt": b"1,2"}, {"1.xml": b"<other/>"}])
def test_train_and_val_folders_are_not_classes(label):
    files = {
        f"{split}/{name}": data
        for split in ("train", "val")
        for name, data in (label | {"1.png": png()}).items()
    }
    assert isinstance(import_set(files), PhotoSet)
    with pytest.raises(InputError, match="splits of a set"):
        read_crop_set(files)


def test_a_table_of_boxes_is_not_taken_for_crops():
    with pytest.raises(InputError, match="holds boxes"):
        import_set({"1.png": png(), "labels.csv": b"file,class,xmin,ymin,xmax,ymax\n1.png,text,1,1,9,9"})


@pytest.mark.parametrize(("letters", "code_page"), [("กขค", "cp874"), ("一中文", "gbk"), ("表ソア", "cp932")])
def test_class_names_in_a_code_page_are_refused_unless_they_are_stated(letters, code_page):
    members = {f"{letter}/1.png": png(30) for letter in letters}
    for read in (import_set, read_crop_set):
        with pytest.raises(InputError, match="code page that is not stated"):
            read(zipped_on_windows(members, code_page))
    assert read_crop_set(zipped_on_windows(members, code_page, states_names=True)).classes == sorted(letters)


@pytest.mark.parametrize(("letters", "code_page"), [("กขค", "cp874"), ("表アヂ", "cp932"), ("€‡", "cp1252")])
def test_photos_named_in_a_code_page_still_pair_with_their_own_labels(letters, code_page):
    members = {}
    for number, letter in enumerate(letters):
        members |= {f"{letter}.png": png(80 + number), f"gt_{letter}.txt": ROW + str(80 + number).encode()}
    found = import_set(zipped_on_windows(members, code_page))
    assert len(found.photos) == len(letters)
    assert all(photo.labels[0].text == str(photo.size[0]) for photo in found.photos)


def test_a_table_that_cannot_find_names_in_a_code_page_says_why():
    with pytest.raises(InputError, match="code page"):
        import_set(zipped_on_windows({"ก.png": png(), "labels.csv": "ก.png,ก".encode()}, "cp874"))


def test_links_to_folders_are_followed(tmp_path):
    for name in ("set/A", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "1.png").write_bytes(png())
    (tmp_path / "set/B").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/A/loop").symlink_to(tmp_path / "set")
    assert import_set(tmp_path / "set").classes == ["A", "B"]
    (tmp_path / "set/C").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="C is a link"):
        import_set(tmp_path / "set")


def test_a_path_that_cannot_be_looked_at_is_not_called_missing(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        import_set(tmp_path / "none")
    with pytest.raises(InputError, match=r"cannot be opened: .*too long"):
        import_set(tmp_path / ("x" * 300))
