"""Every trainer runs for a few steps on rendered data, and the core loads what it wrote."""

import json
import string

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from scenetext_cli.main import app
from scenetext_core.datasets.rendering.scenes import random_scene, single_line
from scenetext_core.images import load_picture
from scenetext_core.networks import MODELS, Network
from scenetext_training.job import Job

SETS = ("icdar2013", "td500", "mstr", "korean", "totaltext", "icdar2015")
CROPS = {
    "latin-upper": string.ascii_uppercase,
    "latin-lower": string.ascii_lowercase,
    "latin-digits": string.digits,
    "thai-printed": "กขค",
    "thai-plates": "กขค",
}
FRACTION = 0.0004


def write_photos(folder, seeds):
    (folder / "train").mkdir(parents=True)
    for seed in seeds:
        scene = random_scene(seed, ["latin"], layouts=["level"], inks=["plain"], size=(400, 300))
        Image.fromarray(scene.pixels).save(folder / f"train/{seed}.png")
        rows = [
            ",".join([*map(str, word.round().astype(int).ravel()), text])
            for line in scene.lines
            for word, text in zip(line.words, line.word_texts, strict=True)
        ]
        (folder / f"train/gt_{seed}.txt").write_text("\n".join(rows))


def write_crops(folder, characters, script):
    folder.mkdir(parents=True)
    for number, character in enumerate(characters):
        Image.fromarray(single_line(number, script, text=character, em=32).pixels).save(
            folder / f"{number}.png"
        )
    rows = (f"{number}.png,{character}\n" for number, character in enumerate(characters))
    (folder / "labels.csv").write_text("path,label\n" + "".join(rows), "utf-8")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for number, name in enumerate(SETS):
        write_photos(folder / "scenes" / name, range(4 * number, 4 * number + (4 if number < 2 else 1)))
    (folder / "scenes/icdar2013/characters").mkdir()
    for name, characters in CROPS.items():
        script = name.split("-")[0]
        write_crops(folder / "crops" / name / "val", characters[:3], script)
        if name != "thai-plates":
            write_crops(folder / "crops" / name / "train", characters * 2, script)
    for name in ("cased", "totaltext", "vintext"):
        write_crops(folder / f"crops/words-{name}/train", ["OPEN", "daily"], "latin")
    return folder


@pytest.fixture(scope="module")
def sign():
    return single_line(0, "latin", True, "OPEN daily").pixels


def written(folder):
    """The files' names. Each is one that ships, and each network has its shipped one's inputs and shapes."""
    import onnxruntime

    for path in folder.glob("*.onnx"):
        ours, shipped = (onnxruntime.InferenceSession(it).get_inputs() for it in (path, MODELS / path.name))
        assert [(it.name, it.type, len(it.shape)) for it in ours] == [
            (it.name, it.type, len(it.shape)) for it in shipped
        ]
    names = {path.name for path in folder.iterdir()}
    assert names <= {path.name for path in MODELS.iterdir()}
    return names


def test_the_characters_are_rebuilt(data, sign, tmp_path, monkeypatch):
    pytest.importorskip("torch").set_num_threads(1)
    from scenetext_core.reading.cut_and_match import segmenter
    from scenetext_core.recognition import model_files
    from scenetext_core.recognition.neural.descriptor import describe
    from scenetext_training.characters import rebuild

    monkeypatch.setattr(rebuild, "ALL_KS", [16])
    rebuild.rebuild(Job(data, tmp_path, FRACTION))
    assert len(written(tmp_path)) == 5

    descriptor = Network(tmp_path / "character-descriptor.onnx")
    monkeypatch.setattr(model_files, "DESCRIPTOR", descriptor)
    for script in ("latin", "thai"):
        model = model_files.load_model(tmp_path / f"{script}.oap")
        assert (model.script, len(model.matchers)) == (script, 5)
        costs = model.prototypes.costs(describe([sign[..., 0]], descriptor))
        assert np.isfinite(costs).all() and costs.size == len(model.labels + model.prototypes.extras) + 4
    [columns] = Network(tmp_path / segmenter.SEGMENTER_FILE)(strips=np.ones((1, 1, 32, 50), np.float32))
    assert columns.shape == (1, segmenter.SCRIPT.stop, 1, 25) and np.isfinite(columns).all()
    assert len(json.loads((tmp_path / "codebook-experiments.json").read_bytes())) == 4


def test_the_finders_are_rebuilt(data, sign, tmp_path, monkeypatch):
    pytest.importorskip("torch").set_num_threads(1)
    from scenetext_core.localization.cascade import method as cascade
    from scenetext_core.localization.cascade.texture import judges_in
    from scenetext_core.localization.neural import method as neural
    from scenetext_core.localization.neural.networks import FinderNetworks
    from scenetext_core.localization.settings import settings_from_json
    from scenetext_training.finder.rebuild import rebuild

    # Networks so briefly trained take every speck for a line.
    monkeypatch.setattr("scenetext_core.localization.neural.merging.MAX_TRACED", 12)
    rebuild(Job(data, tmp_path, FRACTION))
    assert len(written(tmp_path)) == 12

    paper, refitted, tuned = (
        settings_from_json((tmp_path / f"{it}.json").read_bytes()) for it in ("paper", "refitted", "tuned")
    )
    picture, networks = load_picture(sign), FinderNetworks.in_folder(tmp_path)
    for settings in (paper, refitted):
        result = cascade.decide(cascade.measure(picture, settings, judges_in(tmp_path)), settings)
        assert 0 < result.tested.attributes("HFC").max() <= 1
    measured = neural.measure(picture, tuned, networks)
    assert measured.scores.region.max() > 0
    assert all(0 <= line.confidence <= 1 for line in neural.decide(measured, tuned).lines)
    typical = json.loads(networks.line_score.metadata["typical"])
    assert 0 < networks.line_score.scores(np.array([typical])).item() < 1


def test_the_command_tunes_the_baselines(data, tmp_path, monkeypatch):
    from scenetext_core.localization.settings import settings_from_json

    monkeypatch.setenv("SCENETEXT_CACHE", "off")  # so that the command's own change is undone
    monkeypatch.setattr("scenetext_training.baselines.SETS", SETS[:1])  # one photo is enough
    options = ["--out", str(tmp_path / "new"), "--only", "baselines", "--fraction", str(FRACTION)]
    assert CliRunner().invoke(app, ["rebuild", str(data), *options]).exit_code == 0
    files = sorted((tmp_path / "new").iterdir())
    assert [settings_from_json(file.read_bytes()).preset for file in files] == ["chen", "swt"]


def test_the_command_refuses_at_once_what_it_could_not_finish(data, tmp_path):
    def refusal(*arguments):
        return str(CliRunner().invoke(app, ["rebuild", *map(str, arguments)]).exception)

    (tmp_path / "file").touch()
    assert "scenes/td500/train" in refusal(tmp_path, "--out", tmp_path, "--only", "baselines")
    assert "cannot be written" in refusal(data, "--out", tmp_path / "file/out", "--only", "baselines")
    assert "Rebuilding needs" in refusal(data, "--out", tmp_path)  # the tests see few of the fonts
