"""The line reader's loss, its samples, and a few steps of its training."""

import shutil
from itertools import islice, product
from pathlib import Path
from random import Random

import numpy as np
import pytest
from PIL import Image

from scenetext_core.datasets.rendering.scenes import single_line
from scenetext_core.networks import MODELS, Network
from scenetext_core.reading.ctc.lexicon import LEXICON_FILE
from scenetext_core.reading.ctc.lines import LineReader
from scenetext_core.reading.ctc.network import READER, READER_FILE
from scenetext_core.reading.ctc.symbols import BASES, FOREIGN_LETTER, READABLE, Symbol, spell
from scenetext_core.reading.pipeline import read
from scenetext_core.recognition.line_strips import network_input
from scenetext_training.characters.sources import LATIN_SETS
from scenetext_training.job import Job
from scenetext_training.reader.poses import random_pose
from tests.training.test_rebuild import write_photos

torch = pytest.importorskip("torch")
from scenetext_training.reader import files, real, samples, train, vocabulary  # noqa: E402
from scenetext_training.reader.losses import spelling_loss  # noqa: E402
from scenetext_training.reader.network import ReaderNetwork  # noqa: E402


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for seed, name in enumerate(real.PHOTO_SETS):
        write_photos(folder / "scenes" / name, [seed])
    for name in (*real.WORD_SETS, *LATIN_SETS):
        (words := folder / "crops" / name / "train").mkdir(parents=True)
        Image.fromarray(single_line(0, "latin", text="Open", em=24).pixels).save(words / "0.png")
        (words / "labels.csv").write_text("path,label\n0.png,Open\n")
    return folder


@pytest.fixture(autouse=True)
def with_the_tests_fonts_and_words(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(samples, "RENDERED", {kind: 5 for kind in samples.RENDERED if kind != "display"})
    monkeypatch.setattr(samples, "UNREADABLE", {"hebrew": 5, "greek": 5})
    monkeypatch.setattr(vocabulary, "_MOST_WORDS", {})
    monkeypatch.setattr(vocabulary, "_USUAL_MOST", 200)
    monkeypatch.setattr(samples, "BATCH_PIXELS", 600)


def test_the_loss_and_its_gradient_are_those_of_ctc_over_every_combination():
    torch.manual_seed(0)
    logits = [torch.randn(2, 7, count, requires_grad=True) for count in (4, 3, 2)]
    bases, marks, tones = parts = [it.log_softmax(2) for it in logits]
    texts = [[Symbol(1, 2, 0), Symbol(1, 2, 0), Symbol(3, 0, 1)], []]
    every = [Symbol(*it) for it in product(range(1, 4), range(3), range(2))]
    chances = torch.stack(
        [bases[..., 0], *(bases[..., b] + marks[..., m] + tones[..., t] for b, m, t in every)]
    )
    targets = torch.tensor([1 + every.index(it) for it in texts[0]])
    expected = torch.ctc_loss(chances.permute(2, 1, 0), targets, [7, 7], [3, 0], reduction=2)
    found = spelling_loss(*parts, texts, torch.tensor([False, False]))
    assert found.item() == pytest.approx(expected.item(), rel=1e-5)
    gradients = (torch.autograd.grad(loss, logits, retain_graph=True) for loss in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def test_a_label_that_lacks_signs_does_not_teach_the_network_to_drop_them():
    said = torch.tensor([[it.base for it in spell("a's")]])
    bases = (20.0 * torch.nn.functional.one_hot(said, len(BASES))).log_softmax(2)
    none, label = torch.zeros(1, 3, 1), [spell("as")]
    strict, lenient = (spelling_loss(bases, none, none, label, torch.tensor([it])) for it in (False, True))
    assert strict > 15 and lenient.item() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("seed", range(25))
def test_a_pose_shows_a_point_where_it_says_that_the_point_lies(seed):
    sheet = np.zeros((30, 160), np.uint8)
    sheet[8:12, 128:132] = 255
    pose = random_pose(30, 160, Random(seed)).fitted(np.array([-200, -100]), np.ones(2))
    seen = pose.seen(sheet, (80, 15), 400, 200)
    center = np.average(np.argwhere(seen)[:, ::-1] + 0.5, axis=0, weights=seen[seen > 0])
    np.testing.assert_allclose(center, pose.placed(np.array([[[50.0, -5]]]))[0, 0], atol=0.3)


def test_batches_are_of_one_size_and_only_what_can_be_is_spelled(data, tmp_path):
    crops = real.real_crops(data, tmp_path / "pool.npz")
    assert crops.calibration and not set(map(id, crops.calibration)) & set(map(id, crops.training))
    batches = list(islice(samples.batches(crops.training, data / "fonts", Random(0)), 50))
    assert all(len({it.pixels.shape for it in batch}) == 1 for batch in batches)
    strips = [it for batch in batches for it in batch]
    assert {it.look for it in strips} == {0, 1, 2, 3}
    for it in strips:
        is_near_latin = FOREIGN_LETTER in [symbol.text for symbol in it.symbols or ()]
        assert bool(it.symbols) == (it.look == READABLE or is_near_latin)
        assert it.band is None or it.band.shape == (it.pixels.shape[1] // 4, 4)


def test_a_training_word_that_lies_upside_down_is_turned():
    gray = np.array(Image.fromarray(single_line(0, "latin", True, text="Market").pixels).convert("L"))
    assert all(np.array_equal(real._upright(np.rot90(gray, it).copy(), "MARKET"), gray) for it in (0, 2))


def test_training_goes_on_from_the_shipped_weights_which_are_those_of_the_shipped_reader(data, tmp_path):
    weights = Path(shutil.copy(MODELS / files.WEIGHTS_FILE, tmp_path))
    steps = files.load_weights(network := ReaderNetwork().eval(), weights)
    gray = np.array(Image.open(data / "crops/words-cased/train/0.png").convert("L").resize((96, 40)))
    strip = network_input(gray)[None, None]
    assert np.allclose(network(torch.from_numpy(strip))[0].detach().exp(), READER(strips=strip)[0], atol=0.25)

    train.rebuild(Job(data, tmp_path, 2 / train.STEPS))
    assert {it.name for it in tmp_path.iterdir()} == {READER_FILE, LEXICON_FILE, files.WEIGHTS_FILE}
    assert files.load_weights(network, weights) == steps + 2
    reader = LineReader("trained", network=Network(tmp_path / READER_FILE))
    assert read(gray, reader, cropped=True).text == "Open"
