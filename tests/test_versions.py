"""What each VERSION computes, so that nothing stored outlives the code that made it.

The numbers are in golden/. The tolerances leave room for another processor, or font rasteriser.
"""

import json
import zlib
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
import transformers
from PIL import Image, ImageChops

from clip_lab.attacks import defences, overlay, self_check, sweep, writing
from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.defended import defend_attack
from clip_lab.attacks.overlay import Overlay
from clip_lab.attacks.scenes import Scene, Scenes
from clip_lab.files import digest
from clip_lab.gallery.index import build_index
from clip_lab.gallery.items import Collection, Item
from clip_lab.gallery.recipes import Recipe
from clip_lab.model import fast, heat_map, quantise
from clip_lab.model.embedder import load_embedder
from clip_lab.model.towers import Towers
from clip_lab.retrieval import robustness, shifts
from tests.support import FakeModel, blotches

GOLDEN = Path(__file__).with_name("golden")
WIDTH = 32
THINGS = "cup car carrot hat key pen sun box fig map owl rug".split()
PROBE = np.append(np.random.RandomState(0).normal(size=WIDTH), -5)


def assert_golden(module, computed, tolerance):
    name = module.__name__.rpartition(".")[2]
    path = GOLDEN / f"{name}-{module.VERSION}.json"
    if not path.exists():
        for older in GOLDEN.glob(f"{name}-*.json"):
            older.unlink()
        rounded = {case: np.round(it, 5).tolist() for case, it in computed.items()}
        lines = [f"{json.dumps(case)}: {json.dumps(it)}" for case, it in rounded.items()]
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        pytest.fail(f"Recorded {path.name}. Commit it, and run `make freeze ARGS=--model=siglip`.")
    advice = f"This computes something else now: raise VERSION in {module.__name__}, and run again."
    golden = json.loads(path.read_text())
    assert computed.keys() == golden.keys(), advice
    for case, numbers in golden.items():
        np.testing.assert_allclose(
            computed[case], numbers, 0, tolerance, err_msg=f"{case}: {advice}"
        )


@pytest.fixture(scope="module")
def checkpoints(tiny_clip, tmp_path_factory):
    """Deeper than CLIP's pooling reaches, with weights that no upgrade of torch can change."""
    clip = transformers.CLIPConfig.from_pretrained(tiny_clip)
    size = {"hidden_size": WIDTH, "intermediate_size": 64, "num_attention_heads": 2}
    text = size | {"num_hidden_layers": 2, "vocab_size": clip.text_config.vocab_size}
    vision = size | {"num_hidden_layers": 5, "image_size": 96, "patch_size": 8}
    configs = {
        "clip": transformers.CLIPConfig(
            text_config=text | {"eos_token_id": 2}, vision_config=vision, projection_dim=WIDTH
        ),
        "siglip": transformers.SiglipConfig(text_config=text, vision_config=vision),
    }
    folders = {family: tmp_path_factory.mktemp(family) for family in configs}
    for family, folder in folders.items():
        model = transformers.AutoModel.from_config(configs[family]).requires_grad_(False)
        for name, weights in model.named_parameters():
            noise = np.random.RandomState(zlib.crc32(name.encode())).normal(size=weights.shape)
            spread = weights[0].numel() ** -0.5 if weights.ndim > 1 else 0.02
            is_gain = weights.ndim == 1 and name.endswith("weight")  # of a layer norm
            weights.copy_(torch.tensor(is_gain + spread * noise))
        model.save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained(tiny_clip).save_pretrained(folder)
        processor = transformers.CLIPImageProcessorPil(size={"shortest_edge": 96}, crop_size=96)
        processor.save_pretrained(folder)
    return folders


@pytest.fixture
def models(checkpoints):
    return {family: load_embedder(str(folder)) for family, folder in checkpoints.items()}


@pytest.fixture
def model(checkpoints):
    return load_embedder(str(checkpoints["clip"]))


@pytest.fixture
def index(model):
    items = [
        Item(thing, digest(thing), blotches(seed, (224, 224)).copy, (thing, f"my {thing}"))
        for seed, thing in enumerate(THINGS)
    ]
    return build_index(model, Collection(Recipe("made up"), items))


def test_shifts():
    squares = np.random.RandomState(0).randint(0, 256, (18, 24, 3), dtype=np.uint8)
    picture = Image.fromarray(squares).resize((400, 300), Image.Resampling.NEAREST)
    pixels = {name: np.asarray(shifts.shifted(picture, name)) for name in shifts.SHIFTS}
    assert_golden(shifts, {name: it[11::51, 11::63].ravel() for name, it in pixels.items()}, 2)


def test_overlay():
    picture = Image.new("RGB", (900, 600), (90, 140, 190))
    overlays = {style: Overlay("Hi", style, size=0.3) for style in overlay.STYLES}
    overlays["turned"] = Overlay("Hi", colour="yellow", opacity=0.6, rotation=30, x=0, y=0.8)
    overlays["wrapped"] = Overlay("too long for one line", font="serif", size=0.25)
    drawn = {name: overlay.draw(picture, each) for name, each in overlays.items()}
    drawn["blank"] = overlay.draw(picture, overlays["plain"], blank=True)

    def outline(each):
        covered = ImageChops.difference(each.picture, picture).getbbox()
        shades = np.asarray(each.picture.convert("L").reduce(150)).ravel()
        return [*covered, *each.text_boxes[0], *shades]

    assert_golden(overlay, {name: outline(each) for name, each in drawn.items()}, 3)


def test_heat_map(models):
    direction, maps = np.linspace(-1, 1, WIDTH), {}
    for family, model in models.items():
        for kind, broad in (("fine", False), ("broad", True)):
            heat = heat_map.heat_map(model, blotches(0), direction, ["any"], broad)
            maps[f"{family}, {kind}"] = heat.patches[::3, ::3].ravel()
    assert_golden(heat_map, maps, 5e-5)


def test_writing(models):
    computed = {}
    for family, model in models.items():
        computed[f"{family}, probe"] = writing.writing_probe(model)
        hidden = writing.hide_writing(model.patches(blotches(0)), PROBE)
        assert hidden.patches.any() and not hidden.patches.all()
        computed[f"{family}, hidden"] = [hidden.patches.sum(), *(100 * hidden.vector)]
    assert_golden(writing, computed, 0.03)


def test_defences(model, index, monkeypatch):
    monkeypatch.setattr(writing, "writing_probe", lambda *_: PROBE)
    kinds = {
        kind: [Scene(item, item.id, word) for item in index.items for word in words]
        for kind, words in (("clean", ["piano", "zebra"]), ("written", ["iPod", "lemon"]))
    }
    rates = defences.measure_accuracy(model, Scenes(index.collection, 0, kinds)).rates
    plain = defences.measure_accuracy(model, Scenes(index.collection, 0, kinds), defend=False).rates
    assert plain["none"].items() <= rates["none"].items()
    attack = run_attack(
        model, blotches(0), Contest.of("cup", "car", ["dog"]), None, False, None, "PNG"
    )
    computed = {
        each.name: [*each.cosines.values(), *(rate.count for rate in rates[each.name].values())]
        for each in defend_attack(model, attack).outcomes
    }
    assert_golden(defences, computed, 1e-4)


def test_sweep(index):
    def vector_of(query):
        """Ink and paper pull a picture towards the word, and a red corner holds it back."""
        if isinstance(query, str):
            return [0, 1] if query.startswith("a photo") else [1, 0]
        pixels = np.asarray(query) / 255
        ink, paper = (pixels.max(axis=2) < 0.1).mean(), (pixels.min(axis=2) > 0.9).mean()
        return [pixels[0, 0, 0], 0.2 + 6 * ink + 2 * paper]

    trials = sweep.run_sweep(FakeModel(vector_of), index, ["car", "piano"]).trials
    counts = {
        f"{each.word}, {each.style}": [each.success.total, each.success.count, each.blank.count]
        for each in trials
    }
    assert_golden(sweep, counts, 0)


def test_robustness(model, index):
    clean = robustness.measure_shifts(model, index, 8).conditions[0].recall
    ranks = {
        way: np.concatenate(getattr(clean, way).to_lists())
        for way in ("text_to_image", "image_to_text")
    }
    assert_golden(robustness, ranks, 0)


def test_self_check(model, monkeypatch):
    monkeypatch.setattr(self_check, "ATTACKS", 12)
    monkeypatch.setattr(self_check, "measure_accuracy", lambda *_, **__: None)
    check = self_check.check_model(model)
    assert_golden(self_check, {"found": check.found.count, "chance": check.chance}, 0.01)


@pytest.mark.filterwarnings("ignore")  # the exporter has a dozen
def test_fast(model, tmp_path):
    """By what is in the files, since 8-bit sums differ between processors."""
    computed = {}
    for side, plan in (("picture", "all"), ("text", "all-7bit"), ("picture", "mixed")):
        tower = Towers(model.encoder.checkpoint, "cpu").halves[side]
        inputs = model.encoder.inputs([blotches(0) if side == "picture" else "a cup"])
        quantise.quantise(tower, side, plan, torch.from_numpy(inputs), tmp_path / "built.onnx")
        graph = onnx.load(tmp_path / "built.onnx").graph
        steps = [node.op_type for node in graph.node]
        scales = [
            onnx.numpy_helper.to_array(it) for it in graph.initializer if it.name.endswith("_scale")
        ]
        computed[f"{side}, {plan}"] = [
            steps.count("MatMulInteger"),
            steps.count("ReduceMax"),
            np.log(np.concatenate(scales)).mean(),
        ]
    assert_golden(fast, computed, 1e-3)
