import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from shapely import Polygon
from typer.testing import CliRunner

from scenetext_cli.main import app
from scenetext_core.datasets.rendering.scenes import single_line
from scenetext_core.datasets.samples import sample_named
from scenetext_core.elements import Line
from scenetext_core.geometry import box_around
from scenetext_core.reading.pipeline import read

# Drawn once and kept, so that no test depends on the machine's Thai fonts or its text shaping.
THAI_LINES = {
    text: Path(__file__).parent / "lines" / f"thai-{number}.png"
    for number, text in enumerate(["น้ำดื่ม", "ที่นี่", "กรุงเทพ", "ผู้ใหญ่", "แม่น้ำ", "กรุงศรี"])
}


def crop(text, script="latin", seed=0):
    return single_line(seed, script, True, text=text).pixels


@pytest.mark.parametrize("text", ["Harbor Market", "OPEN 24 HOURS", "fresh coffee", "Room 105"])
def test_a_cropped_line_keeps_its_case_and_spaces(text):
    assert read(crop(text), cropped=True).text == text


@pytest.mark.parametrize("text", THAI_LINES)
def test_thai_marks_come_in_unicode_order(text):
    assert read(THAI_LINES[text], "thai", cropped=True).text == text


@pytest.mark.parametrize("script", ["japanese", "arabic", "thai"])
def test_a_script_that_the_model_lacks_is_found_but_not_read(script):
    for seed in range(4):
        result = read(crop(None, script, seed), "latin", cropped=True)
        [line] = result.lines
        assert (result.text, line.is_read, line.script) == (
            "",
            False,
            "thai" if script == "thai" else "other",
        )


@pytest.mark.parametrize("turns", [1, 3])
def test_text_on_its_side_is_read_whichever_way_it_runs(turns):
    pixels = np.ascontiguousarray(np.rot90(crop("Reference Desk"), turns))
    column = Line(box_around(np.array([[0, 0], pixels.shape[1::-1]]), np.pi / 2), confidence=1.0)
    assert read(pixels, lines=[column]).text == "Reference Desk"


def test_characters_lie_where_they_were_drawn_and_keep_their_evidence():
    scene = single_line(1, "latin", True, text="BAKERY", em=160)
    [word] = read(np.pad(scene.pixels, ((0, 0), (0, 900), (0, 0)), "edge"), cropped=True).lines[0].words
    for character, drawn in zip(word.characters, scene.lines[0].characters, strict=True):
        assert Polygon(character.polygon).contains(Polygon(drawn).centroid)
        assert character.text == character.recognition.candidates[0].label


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (40, 200)])
@pytest.mark.parametrize("model", ["any", "digits"])
def test_blank_or_noisy_pictures_give_no_text(shape, model):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert [read(it, model, cropped=True).text for it in (noise, np.full(shape, 9, np.uint8))] == ["", ""]


def test_the_command_reads_a_photo_as_the_api_does():
    path = sample_named("bakery").path
    result = read(path)
    labels = [shape["description"] for shape in json.loads(path.with_suffix(".json").read_text())["shapes"]]
    wanted = " ".join(labels).split()
    assert sum(word in result.text.split() for word in wanted) >= 0.7 * len(wanted)
    assert json.loads(CliRunner().invoke(app, ["read", str(path)]).stdout) == result.to_json()
    assert len(result.to_csv().splitlines()) == 1 + sum(len(line.words) for line in result.lines)


def test_the_command_prints_one_table_or_the_text_alone():
    def printed(*options):
        paths = [str(THAI_LINES[text]) for text in texts]
        return CliRunner().invoke(app, ["read", *paths, "--cropped", "--model", "thai", *options]).stdout

    texts = ["ที่นี่", "กรุงเทพ"]
    assert printed("--format", "txt").splitlines() == texts
    rows = csv.DictReader(io.StringIO(printed("--format", "csv").removeprefix("\ufeff")))
    assert [(row["image"], row["text"]) for row in rows] == [(str(THAI_LINES[it]), it) for it in texts]


def test_the_command_reads_the_lines_that_detect_finds_with_the_same_preset():
    def polygons(*command):
        record = json.loads(CliRunner().invoke(app, [*command, str(sample_named("bakery").path)]).stdout)
        return {frozenset(map(tuple, line["polygon"])) for line in record["lines"]}

    read_lines = polygons("read", "--preset", "paper")  # lines may be turned, or dropped as not text
    assert read_lines <= polygons("detect", "--preset", "paper") and read_lines - polygons("read")


def test_the_record_has_every_field_and_the_result_is_short_in_print():
    result = read(THAI_LINES["ที่นี่"], "thai", cropped=True)
    record = result.to_json()
    [line] = record["lines"]
    assert list(record) == ["image", "width", "height", "text", "lines"]
    assert list(line) == ["polygon", "confidence", "text", "read", "script", "words"]
    assert list(line["words"][0]) == ["polygon", "confidence", "text", "characters"]
    assert list(line["words"][0]["characters"][0]) == ["polygon", "confidence", "text"]
    assert len(repr(result)) < 200 and "ที่นี่" in result._repr_html_()
