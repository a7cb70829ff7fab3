from scenetext_core.datasets.library import library_sets
from tests.evaluation.signs import write


def test_sets_are_folders_zips_and_splits_that_hold_pictures(tmp_path):
    names = [
        "signs/a.jpg",
        "letters/A/1.png",
        "big/images/val/a.jpg",
        "big/images/train/a.jpg",
        "big/labels/val/a.txt",
    ]
    write(tmp_path, dict.fromkeys([*names, "packed.ZIP", "notes/readme.txt", ".hidden/a.jpg"], b""))
    assert list(library_sets(tmp_path)) == [
        "big/images/train",
        "big/images/val",
        "letters",
        "packed.ZIP",
        "signs",
    ]
    assert library_sets(tmp_path / "signs") == {"signs": tmp_path / "signs"}
