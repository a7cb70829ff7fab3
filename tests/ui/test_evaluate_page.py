import json
import re

from playwright.sync_api import expect

from scenetext_core import evaluate
from scenetext_core.evaluation.saved import run_to_json
from tests.evaluation.signs import sign_files, write, zipped

MARKUP = "**1**<b>:smile:"


def bring(visitor, file, within):
    visitor.page.get_by_role("button", name="Bring your own").click()
    visitor.upload(file, within)


def shown(visitor, words):
    expect(visitor.page.get_by_text(words).first).to_be_visible(timeout=120_000)


def test_from_an_upload_to_a_miss_in_find_text(visit):
    files = sign_files(4)
    files |= {f"{MARKUP}.png": files["1.png"], "gt_2.txt": b"\n1,2,3", "3.png": b"junk"}
    visitor = visit("evaluate?margin=0.12")
    bring(visitor, ("mine.zip", zipped(files)), "set-files")
    for words in (
        "2 photos paired",
        "3.png is not a picture",
        "gt_2.txt, line 2",
        f"{MARKUP}.png has no label file",
    ):
        assert words in visitor.text
    assert "mine.zip" not in visit("evaluate?set=upload-1").text

    visitor.click("Score 2 photos")
    shown(visitor, "3 files or rows left out")
    expected = evaluate(files, evaluate(files).predictor.settings.changed({"margin": 0.12}))
    shown(visitor, f"{expected.scores['deteval'].counts.f:.1f}%")
    assert "What lost the missed labels" in visitor.text
    assert visitor.text.index("0.png · 1 of 2 missed") < visitor.text.index("1.png · 0 of 1 missed")
    assert visitor.serious_findings() == []

    visitor.page.get_by_role("button", name="Export").click()
    assert json.loads(visitor.download("The run, as JSON"))["deteval"] == expected.to_json()["deteval"]
    assert b"data:image/jpeg" in visitor.download("Report")
    visitor.page.keyboard.press("Escape")
    visitor.click("Open in Find text")
    shown(visitor, "Why this was not found")
    assert "1 of 2 labels found" in visitor.text
    expect(visitor.page).to_have_url(re.compile("margin=0.12"))


def test_long_work_outlasts_a_change_of_page_and_can_be_cancelled(visit, library):
    write(library / "loose", sign_files(6, padding=26))
    visitor = visit("evaluate?set=library/loose&protocol=iou&step=fit&margin=0.11")
    visitor.click("Fit thresholds")
    visitor.click("Cancel")
    expect(visitor.page.get_by_role("button", name="Fit thresholds")).to_be_enabled()

    visitor.click("Fit thresholds")
    visitor.go_to("Find text")
    visitor.click("Light", "radio")
    visitor.go_to("Evaluate")
    shown(visitor, "on the photos held back")
    assert json.loads(visitor.download("Download them"))["settings"]["margin"] > 0.11
    visitor.click("Apply these settings")
    shown(visitor, "Precision and recall in one")
    assert "margin=0.11" not in visitor.page.url and "margin=" in visitor.page.url
    assert str(library) not in visitor.text


def test_sweeps_histograms_and_comparison(visit):
    visitor = visit("evaluate?preset=paper&sweep=link_count")
    bring(visitor, ("mine.zip", zipped(sign_files(2))), "set-files")
    for step, button, words in [
        ("Sweep", "Sweep", "No value does better"),
        ("Attributes", "Measure every group", "Strong: from"),
        ("Tests off", "Switch each off", "One threshold: the weak"),
        ("Compare", "Compare them", "Of 2 pictures"),
    ]:
        visitor.click(step, "radio")
        visitor.click(button)
        shown(visitor, words)


def test_a_saved_run_opens_and_takes_its_pictures_when_they_come(visit):
    files = sign_files(2)
    saved = run_to_json(run := evaluate(files))
    visitor = visit("evaluate", width=390)
    bring(visitor, ("run.json", saved[:-99]), "set-run")
    assert "run.json is not a saved run, or is damaged." in visitor.text
    bring(visitor, ("run.json", saved), "set-run")
    assert f"{run.scores['deteval'].counts.f:.1f}%" in visitor.text
    assert "holds no pictures" in visitor.text and "Open in Find text" not in visitor.text
    bring(visitor, ("mine.zip", zipped({f"wrap/{name}": data for name, data in files.items()})), "set-files")
    visitor.click("Scores", "radio")
    assert "Open in Find text" in visitor.text
    assert visitor.page.evaluate("document.querySelector('[data-testid=stMain]').scrollWidth") <= 390


def test_later_uploads_cost_nothing_that_is_in_hand(visit):
    files = sign_files(3)
    visitor = visit("evaluate")
    bring(visitor, ("mine.zip", zipped(files)), "set-files")
    visitor.click("Score 3 photos")
    shown(visitor, "Precision and recall in one")
    for wrong in (
        ("notes.txt", b"hello"),
        ("holiday.zip", zipped({"a.png": files["0.png"]})),
        ("cut.zip", b"PK"),
    ):
        bring(visitor, wrong, "set-files")
        assert wrong[0] in visitor.text and "Precision and recall in one" in visitor.text

    bring(visitor, ("other.zip", zipped(sign_files(2))), "set-files")
    visitor.click("Score 2 photos")
    shown(visitor, "2 of 3 labels are found")

    elsewhere = evaluate(files | {"1.png": files["2.png"]}, jobs=1)
    bring(visitor, ("run.json", run_to_json(elsewhere)), "set-run")
    assert "holds no pictures" in visitor.text

    visitor.page.get_by_role("combobox", name="Labeled set").click()
    visitor.click("Upload 1: mine.zip", "option")
    assert "3 of 4 labels are found" in visitor.text


def test_predictions_are_scored_explained_and_set_beside_ours(visit):
    def bring_predictions(file):
        visitor.page.get_by_role("button", name="Bring predictions").click()
        visitor.upload(file, "predictions")

    visitor = visit("evaluate")
    bring(visitor, ("mine.zip", zipped(sign_files(3))), "set-files")
    bring_predictions(("notes.txt", b"hello"))
    assert "notes.txt" in visitor.text and "3 photos paired" in visitor.text
    results = {"res_0.txt": b"42,91,230,140,0.9,MOUSE", "res_1.txt": b"40,91,110,140,0.4,CO"}
    bring_predictions((f"{MARKUP}.zip", zipped(results)))
    shown(visitor, "Kinds of mistake")
    assert "1 picture without a prediction" in visitor.text
    visitor.click("Too tight (1)", "radio")
    assert "1.png · 1 of 1 missed" in visitor.text and "0.png ·" not in visitor.text
    assert visitor.serious_findings() == []

    visitor.click("Breakdown", "radio")
    for words in ("character error rate is 20.0%", "“h” read as “m”", "F is highest here"):
        assert words in visitor.text

    bring_predictions(("second.zip", zipped({"res_0.txt": b"42,91,230,140"})))
    shown(visitor, "1 of 4 labels are found")
    visitor.click("Compare", "radio")
    visitor.page.get_by_role("combobox", name="Against").click()
    visitor.click("(tuned)", "option")
    visitor.page.keyboard.press("Escape")
    visitor.click("Compare them")
    shown(visitor, "Third: 1.png")
    assert f"{MARKUP}.zip" in visitor.text
