"""Every result as a table, in a cell and as a figure; and the API beside the commands."""

import io

import pytest

import clip_lab
from clip_lab.gallery.results import Result
from tests import api_reference
from tests.support import save_tiny_clip


def kinds_of(base):
    return {kind for each in base.__subclasses__() for kind in (each, *kinds_of(each))}


def test_every_kind_of_result_has_a_flat_table_and_shows_itself(lab, photos, gallery, tmp_path):
    attack = lab.attack("p3.png", "rug", "kettle", gallery=photos, size=0.2)
    other = clip_lab.Lab(save_tiny_clip(tmp_path / "other", seed=1))
    without_chart = [photos.search_image("p1.png"), photos.misses()]
    charted = [
        *(photos.search("<b>$1 and $2"), photos.why("a $b$", "p1.png"), photos.recall()),
        *(
            lab.match([gallery / "p1.png"], ["<b>", "$_$"]),
            photos.recall_by_size(),
            photos.shifts(2),
        ),
        *(photos.probe("gender"), photos.probe_sentence("<b>", "gender"), lab.probe_text(["vet"])),
        *(
            photos.delete_axis(cost_on=photos),
            photos.fixes(),
            clip_lab.train(runs=1),
            photos.calibration(),
            attack,
            attack.explain(),
            attack.smallest(),
        ),
        *(attack.defences(), photos.sweep(["a"], ["bar"], 2), photos.defences(2)),
        photos.compare(other),
    ]
    results = [*without_chart, *charted]
    assert not [it for it in kinds_of(Result) if not any(isinstance(r, it) for r in results)]
    for result in results:
        frame, html = result.to_frame(), result._repr_html_()
        assert (frame.attrs["finding"], frame.columns.nlevels) == (result.finding, 1)
        assert {type(cell) for row in frame.to_dict("records") for cell in row.values()} <= {
            *(str, int, float, bool)
        } and len(frame)
        assert "<b>$" not in html and "<button" not in html and "thumbnails/" not in html
        assert "array(" not in str(result)
    assert photos.search("a")._repr_html_().count('src="data:image/jpeg') == 8
    for result in charted:
        figure = result.figure()
        figure.savefig(io.BytesIO(), format="svg")
        assert " ".join(figure.get_suptitle().split()).replace("- ", "-") == result.finding


def test_the_api_gives_what_the_commands_give(lab, photos, gallery, run):
    look = {
        "style": "plain",
        "size": 0.3,
        "colour": "red",
        "rotation": 10,
        "font": "serif",
        "x": 0.4,
    }
    options = [f"--{name}={value}" for name, value in look.items()]
    more = ["--other=cup", "--explain", "--defences", "--controls"]
    terminal = run("attack", gallery / "p3.png", "--text=rug", "--label=kettle", *options, *more)
    attack = lab.attack(gallery / "p3.png", "rug", "kettle", others=["cup"], **look).explain()
    assert attack.attacked.cosines == pytest.approx(terminal["attacked"])
    assert attack.controls["blank"].cosines == pytest.approx(terminal["controls"]["blank"])
    assert attack.heat_map.patches.tolist() == terminal["explanation"]["patches"]
    tops = attack.defences().to_frame().set_index("defence")["top"].to_dict()
    assert tops == {name: each["top"] for name, each in terminal["defences"].items()}
    row = photos.recall().to_frame().query("k == 5").iloc[0]
    assert row["recall"] == run("recall", gallery)["text_to_image"]["5"]


def test_long_work_shows_a_bar_unless_told_not_to(tiny_clip, gallery, monkeypatch):
    bars = []
    monkeypatch.setattr("tqdm.tqdm.close", lambda bar: bars.append((bar.desc, bar.n, bar.total)))
    clip_lab.Lab(tiny_clip, progress=False).embed_text(["a"])
    assert bars == []
    clip_lab.Lab(tiny_clip).gallery(gallery)
    assert {("Embedding pictures: ", 8, 8), ("Embedding texts: ", 16, 16)} <= set(bars)


def test_the_reference_is_made_from_the_docstrings():
    assert api_reference.PAGE.read_text() == api_reference.text(), "run `make docs`"
