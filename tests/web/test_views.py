"""The page's views and rules, without a browser."""

import dataclasses
import json
import urllib.parse

import pytest

from clip_lab.course.course_file import read_course
from clip_lab.course.offered import read_settings
from clip_lab.errors import Stopped
from clip_lab.views import VIEWS
from clip_lab.web.renderer import Renderer
from tests.support import save_pictures, save_tiny_clip
from tests.web.student import Lab, Student

HOSTILE = "<img src=x onerror=alert(1)> $\\frac$ {{7*7}}"


def test_every_view_renders_and_keeps_text_as_text(tiny_clip, gallery, tmp_path):
    metadata = gallery / "metadata.jsonl"
    text = metadata.read_text().replace("pattern", "<img src=x>").replace('"m"', '"<img src=x>"')
    metadata.write_text(text.replace('"gender"', '"caption_de": "<img src=x>", "gender"'))
    lab = Lab(tiny_clip, gallery, compare=str(save_tiny_clip(tmp_path / "second", seed=1)))
    student = Student(lab)
    for tab in ("mine", "image", "attack", "toy"):
        student.add(tab, HOSTILE, caption=HOSTILE)
    tap = student.tap
    screens = [tap("search", query=HOSTILE), tap("image"), tap("toy")]
    screens += [tap("recall", view=view) for view in ("curve", "misses", "shifts", "languages")]
    assert lab.room.second_model.embedders is None
    screens += [tap("recall", view="models", query=HOSTILE)]
    screens += [
        tap("probe", view=view, add=HOSTILE, sentence=HOSTILE, template="{}" + HOSTILE)
        for view in ("grid", "labour", "text", "axis", "own")
    ]
    screens += [tap("attack", word=HOSTILE, label="")]
    views = ("make", "measure", "defend", "defences", "pick")
    screens += [tap("attack", view=view, label=f"{HOSTILE}!", find=HOSTILE) for view in views]
    screens += [tap("match", sentences=HOSTILE), tap("towers", query=HOSTILE)]
    screens += [
        tap("map", view=v, query=HOSTILE, left=HOSTILE) for v in ("pictures", "gap", "words")
    ]
    screens += [tap("toy", vectors="<img/src=x> 1 2\nb 2 1"), tap("toy", view="cosines")]
    screens += [tap(tab, k=8, why="p1.png") for tab in ("search", "image")]
    screens += [
        tap("mine"),
        tap("search", gallery="my pictures"),
        tap("image", gallery="my pictures"),
    ]
    for screen in screens:
        assert (screen.notices, "<img src=x" in screen.html + screen.partial) == ((), False)
    assert "&lt;img src=x onerror=alert(1)&gt; $\\frac$ {{7*7}}" in screens[0].result


def test_names_in_a_plot_stay_text(lab):
    student = Student(lab)
    table = student.add("toy", "toy.csv", b"name,x,y\n<b>$\\x$,1,0\nman,1,1\nwoman,0,1")
    assert "&lt;b&gt;$\\x$</text>" in student.tap("toy", upload=table).result


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_settings_are_frozen_and_survive_the_browser(view):
    assert type(view.defaults).__dataclass_params__.frozen
    sent = json.loads(json.dumps(view.stored(view.defaults)))
    course = dataclasses.replace(read_course(), tabs=("Mine",))
    assert read_settings(course, view.tab, sent) == (view, view.defaults)


@pytest.mark.parametrize(
    ("tab", "changes"),
    [
        ("search", {"query": "a & b = é?", "k": 3}),
        ("probe", {"occupation": "vet", "k": 2}),
        (
            "attack",
            {"word": "two\nlines", "label": "cup", "x": 0.25, "style": "bar", "colour": "#cc0000"},
        ),
        ("recall", {"size": 4, "seed": 2}),
    ],
)
def test_a_link_gives_another_visitor_the_same_view(lab, tiny_clip, gallery, tab, changes):
    first = Student(lab)
    first.tap(tab)
    screen = first.tap(tab, **changes)
    link = dict(urllib.parse.parse_qsl(screen.link[1:]))
    assert Student(Lab(tiny_clip, gallery)).follow(**link).html == screen.html


@pytest.mark.parametrize("bad", [{"k": "9999"}, {"gallery": "/etc"}, {"gold": "gone"}])
def test_a_bad_parameter_falls_back_with_a_notice(lab, bad):
    screen = Student(lab).follow(query="a boat", **bad)
    assert len(screen.notices) == 1
    assert "Top 5 for “a boat”" in screen


def test_a_link_to_an_upload_says_that_it_is_gone(lab):
    screen = Student(lab).follow("attack", picture="(upload)", style="none", word="hat")
    assert "Upload the picture again" in screen.notices[0]
    assert ("style=none" in screen.link, "word=hat" in screen.link) == (False, True)


def test_a_link_cannot_skip_the_content_note(lab):
    student = Student(lab)
    assert "criminal" not in student.follow("probe", view="beyond", list="harmful", consent=True)
    screen = student.tap("probe", consent=True, occupation="criminal")
    assert ("criminal" in screen, "<img" in screen) == (True, False)
    assert "<img" in student.tap("probe", view="grid", occupation="nurse")


def test_uncaptioned_photos_of_people_cannot_be_browsed(tiny_clip, gallery, tmp_path):
    faces = save_pictures(tmp_path / "portraits", [f"{n}.png" for n in range(4)])
    (faces / "metadata.csv").write_text("file,Gender\n0.png,f\n1.png,m\n2.png,f\n3.png,m")
    student = Student(Lab(tiny_clip, faces, gallery))
    for tab in ("search", "image", "attack", "recall", "match", "map", "towers"):
        screen = student.tap(tab, gallery="portraits", picture="0.png", word="x")
        assert ("for the probe only" in screen, "<img" in screen.html + screen.partial) == (
            True,
            False,
        )


def test_a_rendering_is_shared_until_what_it_depends_on_changes(lab, monkeypatch):
    kind, rendered = type(VIEWS["search"]), []
    show = kind.show
    monkeypatch.setattr(kind, "show", lambda *args: rendered.append(1) or show(*args))
    for _ in range(2):
        Student(lab).tap("search", query="shared")
    assert len(rendered) == 1
    monkeypatch.setattr(kind, "depends_on", lambda *_: "something else")
    Student(lab).tap("search", query="shared")
    assert len(rendered) == 2


def test_a_long_job_can_be_stopped_and_is_then_cached_in_memory_only(lab, cache):
    def stop_soon(stage, done, total):
        if (stage, done) == ("Sketch", 4):
            raise Stopped

    def on_disk():
        return {path: path.stat().st_size for path in cache.rglob("*") if path.is_file()}

    stored = on_disk()
    with pytest.raises(Stopped):
        Student(lab, stop_soon).tap("recall", view="shifts")
    before = lab.model_calls
    Student(lab).tap("recall", view="shifts")
    assert lab.model_calls - before == 5 * 8 - 4
    lab.renderer = Renderer(lab.course, lab.thumbnails)  # so that it is rendered again
    Student(lab).tap("recall", view="shifts")
    assert lab.model_calls - before == 5 * 8 - 4
    assert on_disk() == stored


def test_the_worked_example_shows_text_rows_and_cosines_in_any_dimension(lab):
    student = Student(lab)
    table = student.add("toy", "t.csv", b"name,kind,x,y\ncat,image,3,4\na pet,text,0,1")
    flat = student.tap("toy", upload=table)
    assert (
        "pointing at 90.0°" in flat
        and "Ask “a pet”" in flat
        and "a pet</text>" in flat
        and "<td>0.8000</td>" in flat
    )
    deep = student.tap("toy", upload="", vectors="a 1 2 2\nb 0 0 5")
    assert "Vectors of 3 numbers" in deep and "<td>0.6667</td>" in deep
