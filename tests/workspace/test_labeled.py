import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from scenetext_core import PRESETS, evaluate, read, train
from scenetext_core.datasets.label_writing import zipped_set
from scenetext_core.datasets.labels import Label, upright_box
from scenetext_core.datasets.origins import Origin
from scenetext_core.errors import InputError
from scenetext_core.evaluation.bias import own_output_warning
from scenetext_core.evaluation.predictor import Predictor
from scenetext_core.reading.cut_and_match.alignment import characters_in
from scenetext_core.workspace.labeled import character_set, labeled_set
from scenetext_core.workspace.labels import Edit, PhotoLabels
from scenetext_core.workspace.workspace import Workspace

FONT = ImageFont.load_default(48)
NEURAL = Origin("tuned", "any", are_lines=True)


def sign(text):
    """The picture, and the label of its one line."""
    image = Image.new("RGB", (640, 200), (235, 225, 200))
    ImageDraw.Draw(image).text((40, 70), text, (20, 30, 90), FONT)
    return image, Label(upright_box(*FONT.getbbox(text)) + np.array([40, 70]), text)


def add(workspace, text, origin=NEURAL, is_checked=True):
    image, label = sign(text)
    image.save(png := io.BytesIO(), "PNG")
    (photo,) = workspace.photos.add(f"{text}.png", png.getvalue())
    labels = PhotoLabels.imported([label], began_as=origin).edited(Edit(is_checked=is_checked))
    workspace.labels.put(photo.id, labels)
    return photo


def edit(workspace, photo, **boxes):
    workspace.labels.update(photo.id, lambda labels: labels.edited(Edit(boxes=boxes)))


def test_only_checked_photos_are_scored_and_the_warning_survives_an_export():
    workspace = Workspace()
    add(workspace, "OPEN"), add(workspace, "BAKERY", Origin()), add(workspace, "CLOSED", is_checked=False)
    data = labeled_set(workspace)
    assert data.texts == ["OPEN", "BAKERY"] and data.notes == ("Left out, as not checked yet: 1 photo.",)
    for source in (data, b"".join(zipped_set(data.photos, "COCO"))):
        run = evaluate(source, jobs=1)
        assert run.scores["cover"].counts.recall == 100
        assert run.warnings[0].startswith(
            "The labels of 1 of the 2 photos began as this same method's output"
        )
    assert not evaluate(data, "paper", jobs=1).warnings


def test_labels_that_began_as_lines_are_scored_as_lines_though_no_text_has_a_space():
    workspace = Workspace()
    add(workspace, "OPEN")
    assert labeled_set(workspace).are_lines


@pytest.mark.parametrize(
    ("origin", "predictor", "said"),
    [
        (Origin("paper"), Predictor(settings=PRESETS["refitted"]), "labels began as this same method's"),
        (NEURAL, Predictor("read", PRESETS["paper"], "latin"), "texts began as this same reader's"),
        (NEURAL, Predictor(settings=PRESETS["paper"]), ""),
        (Origin("tuned"), Predictor("read", PRESETS["paper"], "any"), ""),
        (NEURAL, Predictor("read", source="tesseract"), ""),
        (Origin("from a later version"), Predictor(settings=PRESETS["tuned"]), ""),
    ],
)
def test_a_score_says_when_its_labels_began_as_its_own_output(origin, predictor, said):
    warning = own_output_warning([origin], predictor)
    assert said in warning and bool(said) == bool(warning)


def test_each_character_is_cut_where_the_font_drew_it():
    image, label = sign(text := "Market 24")
    cut = characters_in(np.array(image), label)
    places = [place for place, letter in enumerate(text) if letter != " "]
    assert [it.text for it in cut] == [text[place] for place in places]
    middles = [40 + (FONT.getlength(text[:at]) + FONT.getlength(text[: at + 1])) / 2 for at in places]
    assert [it.polygon[:, 0].mean() for it in cut] == pytest.approx(middles, abs=4)


@pytest.mark.parametrize("text", ["BAKER", "BAKERIES", "", "שלוםעל"])
def test_a_text_that_does_not_fit_its_picture_is_not_cut(text):
    image, label = sign("BAKERY")
    assert characters_in(np.array(image), Label(label.polygon, text)) == []


def test_an_outline_that_starts_at_another_corner_is_not_cut_upside_down():
    image, label = sign("BAKERY")
    for polygon in (np.roll(label.polygon, 2, axis=0), label.polygon[::-1], label.polygon[:3]):
        assert characters_in(np.array(image), Label(polygon, label.text)) == []


def test_a_box_drawn_by_hand_replaces_the_cut_under_it_and_an_ignored_one_removes_it():
    workspace = Workspace()
    with pytest.raises(InputError, match="no characters to learn from"):
        character_set(workspace)
    photo = add(workspace, "HOME")
    assert character_set(workspace).classes == list("EHMO")
    h, o = (
        upright_box(40 + FONT.getlength(a), 70, 40 + FONT.getlength(b), 130).tolist()
        for a, b in [("", "H"), ("H", "HO")]
    )
    edit(workspace, photo, h={"polygon": h, "text": "Н", "is_character": True})
    edit(workspace, photo, o={"polygon": o, "ignored": True, "is_character": True})
    assert character_set(workspace).classes == ["E", "M", "Н"]


def test_an_alphabet_trained_on_labeled_words_reads_a_new_one():
    workspace = Workspace()
    for text in ("STONE HEART", "NORTH SEA", "ASHORE TEN", "THREE ROSES"):
        add(workspace, text)
    model = train(character_set(workspace), k=16).model
    assert read(sign("SHORTEN")[0], model).text == "SHORTEN"
