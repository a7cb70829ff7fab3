import numpy as np
import pytest

from scenetext_core.datasets.labels import MAX_LABELS, Character, Label, upright_box
from scenetext_core.datasets.origins import Origin
from scenetext_core.elements import Line, Word
from scenetext_core.errors import InputError
from scenetext_core.workspace.labels import Edit, PhotoLabels

BOX = upright_box(10.4, 20, 110.6, 50)


def draft():
    words = Word(BOX, text="OPEN", confidence=0.9), Word(BOX, text="DAlLY", confidence=0.4)
    line = Line(BOX, words, text="OPEN DAlLY", confidence=1.0)
    return PhotoLabels.draft([line], Origin(finder="tuned", reader="any"))


def test_a_draft_is_unchecked_in_whole_pixels_and_as_doubtful_as_its_worst_word():
    labels = draft()
    (box,) = labels.boxes.values()
    assert (labels.is_draft, labels.is_checked, box.confidence) == (True, False, 0.4)
    assert box.polygon == ((10, 20), (111, 20), (111, 50), (10, 50))
    assert PhotoLabels.model_validate_json(labels.model_dump_json()) == labels


def test_two_tabs_change_different_fields_of_one_box_and_both_changes_stay():
    (name,) = draft().boxes
    typed = Edit(boxes={name: {"text": " OPEN\nDAILY "}})
    moved = Edit(boxes={name: {"polygon": [[0, 0], [9, 0], [9, 9], [0, 9]]}}, is_checked=True)
    labels = draft().edited(typed).edited(moved)
    assert labels == draft().edited(moved).edited(typed).edited(typed)
    assert (labels.labels[0].text, labels.labels[0].polygon.max()) == ("OPEN DAILY", 9)
    assert (labels.is_checked, labels.is_draft, labels.began_as.finder) == (True, False, "tuned")


def test_typing_in_a_box_that_another_tab_deleted_does_not_bring_it_back():
    (name,) = draft().boxes
    assert not draft().edited(Edit(boxes={name: None})).edited(Edit(boxes={name: {"text": "A"}})).boxes


def test_imported_labels_are_checked_and_their_characters_are_not_scored():
    labels = PhotoLabels.imported(
        [Label(BOX, "OPEN"), Label(BOX, ignored=True)], [Character(BOX, "O", 0, (0, 0, 0))]
    )
    assert labels.is_checked and labels.began_as == Origin()
    assert [(it.text, it.ignored) for it in labels.labels] == [("OPEN", False), ("", True)]
    assert [it.text for it in labels.characters] == ["O"]
    np.testing.assert_array_equal(labels.labels[0].polygon, BOX)


@pytest.mark.parametrize("polygon", [[[0, 0], [1, 1]], [[0, 0], [1, 1], [float("nan"), 0]], "square"])
def test_a_bad_outline_is_refused(polygon):
    with pytest.raises(InputError, match="not valid"):
        draft().edited(Edit(boxes={"new": {"polygon": polygon}}))


def test_a_photo_holds_no_more_labels_than_can_be_imported_again():
    boxes = {str(number): {"polygon": BOX.tolist()} for number in range(MAX_LABELS)}
    with pytest.raises(InputError, match="at most 5,000"):
        draft().edited(Edit(boxes=boxes))
