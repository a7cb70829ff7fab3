import random
import struct
import unicodedata
import zipfile

import pytest

from scenetext_core.datasets import files
from scenetext_core.datasets.files import open_files
from scenetext_core.errors import InputError
from tests.evaluation.signs import write, zipped


def test_a_folder_its_zip_and_its_upload_look_alike(tmp_path):
    members = {"set/a.txt": b"one", "set/deep/b.txt": b"two"}
    write(tmp_path / "folder", members)
    (tmp_path / "set.zip").write_bytes(zipped(members))
    for source in (
        tmp_path / "folder",
        tmp_path / "set.zip",
        zipped(members),
        members,
        {"x.ZIP": zipped(members)},
    ):
        assert {name: file.read() for name, file in open_files(source).files.items()} == members


def test_what_macos_and_windows_add_is_dropped_and_names_are_tidied():
    decomposed = unicodedata.normalize("NFD", "café.txt")
    clutter = ["__MACOSX/._a.txt", "._a.txt", ".DS_Store", "Thumbs.db"]
    archive = zipped(dict.fromkeys([*clutter, decomposed, "labels\\b.txt", "empty/"], b""))
    found = open_files(archive)
    assert list(found.files) == ["café.txt", "labels/b.txt"]
    assert found.folders == {"empty"}


def test_utf8_names_without_their_flag():
    archive = zipped({"abc/x.txt": b""}).replace(b"abc", "ก".encode())
    assert list(open_files(archive).files) == ["ก/x.txt"]


def test_two_uploaded_zips_become_two_folders():
    upload = {"images.zip": zipped({"1.jpg": b""}), "gt.zip": zipped({"gt_1.txt": b""})}
    assert list(open_files(upload).files) == ["gt/gt_1.txt", "images/1.jpg"]


def test_a_zip_writes_nothing_whatever_its_names(tmp_path, monkeypatch):
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    found = open_files(zipped({"../up.txt": b"1", f"{tmp_path}/absolute.txt": b"2"}))
    assert sorted(file.read() for file in found.files.values()) == [b"1", b"2"]
    assert not any(name.startswith(("/", "..")) for name in found.files)
    assert list(tmp_path.rglob("*")) == [inner]


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_ZIP_FILES", 2, "holds 3 files"),
        ("MAX_ZIP_BYTES", 2999, "unpacks to over"),
        ("MAX_ZIP_MEMBER_BYTES", 999, "a in big.zip unpacks"),
    ],
)
def test_limits(monkeypatch, limit, value, message):
    archive = zipped(dict.fromkeys("abc", bytes(1000)))
    monkeypatch.setattr(files, limit, value + 1)
    assert len(open_files(archive).files) == 3
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(InputError, match=message):
        open_files(archive, "big.zip")


def test_a_member_larger_than_it_declares_is_not_unpacked():
    size = 5_000_000
    archive = zipped({"a.txt": bytes(size)}).replace(struct.pack("<I", size), struct.pack("<I", 10))
    with pytest.raises(InputError, match=r"a\.txt cannot be opened"):
        open_files(archive).files["a.txt"].read()


def test_unusable_sources_get_a_sentence(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        open_files(tmp_path / "missing")
    with pytest.raises(InputError, match="whole ZIP"):
        open_files(zipped({"a": b"1"})[:-30])
    with pytest.raises(InputError, match="unusual compression"):
        open_files(zipped({"a": b"1"}, zipfile.ZIP_BZIP2))


def test_damaged_zips_raise_only_input_errors():
    whole, chance, refused = zipped({"é/a.txt": b"text " * 40, "b.txt": b"more"}), random.Random(0), 0
    for _ in range(1500):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
        try:
            for file in open_files(bytes(data)).files.values():
                file.read()
        except InputError:
            refused += 1
    assert 300 < refused < 1500
