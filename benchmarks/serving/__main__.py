"""Prints the table in docs/hosting.md. Run it from the top of a checkout, on a quiet machine."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.serving import alone, crowd
from benchmarks.serving.testbed import Testbed
from scenetext_core.datasets.samples import SAMPLE_FOLDER
from scenetext_ui.warm_up import warm_up

ROWS = {
    row.__name__: row
    for row in (
        alone.slider,
        alone.upload,
        alone.command,
        alone.start,
        alone.tour,
        crowd.classroom,
        crowd.album,
        crowd.long_work,
        crowd.turnover,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.serving", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of: {' '.join(ROWS)}; all by default")
    parser.add_argument(
        "--photos", type=Path, default=SAMPLE_FOLDER, help="a folder to draw the uploads from"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row called {min(unknown)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        testbed = Testbed(Path(folder), arguments.photos)
        os.environ["SCENETEXT_CACHE"] = str(testbed.new_cache())
        warm_up()
        testbed.phone_photo()
        print("| | Measured | Aim |\n|---|---|---|")
        for name in arguments.rows or ROWS:
            for row in ROWS[name](testbed):
                print("|", " | ".join(row), "|", flush=True)


main()
