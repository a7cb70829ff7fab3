import re

import pytest

from scenetext_core.datasets import fonts

# A seed picks among the fonts that it finds, so the tests see only those that .ci/run installs.
TEST_FONTS = re.compile(r"(Lato-.*|Garuda.*|Loma.*|MTLmr3m|Harmattan-.*|DejaVu(Sans|Serif)(-Bold)?)\.ttf")
fonts.installed_files()[:] = [path for path in fonts.installed_files() if TEST_FONTS.fullmatch(path.name)]


def pytest_collection_modifyitems(items):
    """The browser's long files go first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.parent.name != "ui")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCENETEXT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SCENETEXT_WORKSPACES", str(tmp_path_factory.mktemp("workspaces")))
        yield
