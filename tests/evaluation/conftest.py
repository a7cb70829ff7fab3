import pytest

from scenetext_core import evaluate
from scenetext_core.datasets.photos import read_photo_set
from tests.evaluation.signs import sign_files


@pytest.fixture(scope="session")
def signs():
    return read_photo_set(sign_files(8), name="signs")


@pytest.fixture(scope="session")
def run(signs):
    return evaluate(signs, jobs=1)
