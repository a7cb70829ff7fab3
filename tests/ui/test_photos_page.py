import io

import openpyxl
from playwright.sync_api import expect

from tests.evaluation.signs import sign_files, write, zipped
from tests.ui.lettered import lettered

MARKUP = "<b>**x**.png"
DROP = """(zone, bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def tiles(visitor):
    return visitor.page.locator(".photo-grid button")


def test_a_folder_is_added_read_searched_and_stepped_through(visit, tmp_path):
    files = sign_files(3) | {"cut.png": b"\x89PNG"}
    files[MARKUP] = files.pop("2.png")
    del files["gt_2.txt"]
    visitor = visit("photos")
    assert "for 14 days after your last visit" in visitor.text
    visitor.upload(write(tmp_path / "trip", files), "photo-drop")
    visitor.wait_for("3 photos added, 2 with labels, 1 refused.")
    assert "trip/cut.png" in visitor.text and MARKUP in visitor.text
    expect(tiles(visitor).locator("img").last).to_have_js_property("naturalWidth", 320)

    visitor.click("Read them all")
    visitor.wait_for("All are read")
    with visitor.rerun():
        visitor.page.get_by_label("Search the text").fill("ours")
    expect(tiles(visitor)).to_have_count(1)
    expect(tiles(visitor).locator("polygon")).to_have_count(1)
    expect(visitor.page.locator("mark")).to_have_text(["OURS", "OURS"])
    assert visitor.serious_findings() == []
    sheet = openpyxl.load_workbook(io.BytesIO(visitor.download("Download the spreadsheet"))).active
    expected = [("trip/0.png", "HOUSE"), ("trip/1.png", "COURSE"), (f"trip/{MARKUP}", "BAKERS")]
    assert [row[:2] for row in sheet.values][1:] == expected

    visitor.go_to("Find text")
    visitor.click("Dark", "radio")
    assert "trip/1.png" in visitor.text
    visitor.click("Previous photo")
    assert "trip/0.png" in visitor.text and "polarity=dark" in visitor.page.url
    visitor.go_to("Evaluate")
    visitor.click("Score 2 photos")
    visitor.wait_for("2 of 3 labels are found")
    visitor.reload()
    assert "2 of 3 labels are found" in visitor.text


def test_many_photos_come_a_page_at_a_time_and_one_can_be_dropped_or_removed(visit):
    visitor = visit("photos")
    visitor.upload(("many.zip", zipped({f"{n}.png": lettered("A", seed=n) for n in range(40)})), "photo-drop")
    expect(tiles(visitor)).to_have_count(36)
    visitor.keyed("grid").evaluate(DROP, list(lettered("B")))
    visitor.wait_for("41 photos, 0 read")
    visitor.keyed("grid-page").get_by_text("2").click()
    expect(tiles(visitor)).to_have_count(5)
    with visitor.rerun():
        tiles(visitor).last.click()
    assert "dropped.png" in visitor.keyed("detail").inner_text()
    visitor.keyed("detail").get_by_role("button", name="Remove").click()
    visitor.click("Remove this photo")
    assert "40 photos, 0 read" in visitor.text and "0.png" in visitor.keyed("detail").inner_text()
