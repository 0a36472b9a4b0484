"""What a visitor is never told."""

import json

import pytest

from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.course.keeping import keep
from clip_lab.course.offered import link_to, read_settings, views_of
from clip_lab.course.outcome import run_view
from clip_lab.course.reports.printed import cleaned
from clip_lab.views import VIEWS
from clip_lab.web.events import as_event
from clip_lab.web.renderer import TEMPLATES
from clip_lab.web.view_request import ViewRequest
from tests.support import save_pictures
from tests.web.student import Lab, Student


def test_no_path_and_no_name_of_a_real_persons_file(tiny_clip, gallery, tmp_path):
    names = [f"secret-{number}.png" for number in range(8)]
    faces = save_pictures(tmp_path / "faces", names)
    rows = [f"{name},{'fm'[at % 2]}" for at, name in enumerate([*names[1:], "secret-gone.png"])]
    (faces / "metadata.csv").write_text("\n".join(["file_name,gender", *rows]))
    (faces / "secret-broken.png").write_text("not a picture")
    (tmp_path / "empty").mkdir()
    missing = tmp_path / "secret-place" / "gone"
    lab = Lab(tiny_clip, gallery, faces, tmp_path / "empty", missing, compare=str(missing))
    for each in (gallery / "p1.png", faces / names[2]):
        each.unlink()
    student, tap = Student(lab), Student(lab).tap
    screens = [tap("search", gallery=name) for name in ("empty", "gone", "faces")]
    screens += [tap("recall", view="models"), tap("attack", gallery="patterns", picture="p1.png")]
    screens += [
        student.tap("probe", gallery="faces", view=it.name, occupation="nurse")
        for it in views_of("probe")
    ]
    view = read_settings(lab.course, "probe", {"gallery": "faces"})
    told = [
        *(each.html + str(each.notices) for each in screens),
        keep(run_view(*view, student.access()), lab.course, student.access()).model_dump_json(),
        json.dumps(as_event(PermissionError(13, "Denied", str(faces)))),
        *(
            TEMPLATES.get_template("status.html").render(room=it.room)
            for it in (lab, Lab(missing, gallery))
        ),
    ]
    assert [text for text in told if "secret-" in text or str(tmp_path) in text] == []
    assert all(screen.notices for screen in screens[:5])


@pytest.mark.parametrize(
    "key", [key for key, it in VIEWS.items() if {"query", "gallery"} <= {*vars(it.defaults)}]
)
def test_a_private_views_link_has_none_of_its_texts(lab, key):
    view, texts = VIEWS[key], dict.fromkeys(VIEWS[key].defaults.personal, "secret")
    assert "query" in texts
    assert "secret" not in link_to(view, view.defaults.but(gallery=OWN_GALLERY, **texts))
    student = Student(lab)
    student.add("mine", caption="secret")
    assert (
        "secret"
        not in student.tap(view.tab, view.name or None, gallery=OWN_GALLERY, query="secret").link
    )
    assert "secret" not in student.tap(view.tab, gallery="patterns").link


@pytest.mark.parametrize(
    "style",
    ["position: fixed", "POSITION:sticky;top:0", "z-index: 9", "transform: none", "margin: -99em"],
)
def test_a_kept_result_cannot_leave_its_place(style):
    assert cleaned(f'<p style="{style}; width: 35%">a</p>') == "<p>a</p>"


@pytest.mark.parametrize(
    "typed",
    [
        {"add": "thieves"},
        {"view": "axis", "add": "nurse, florist"},
        {"template": "terrorism {}"},
        {"view": "own", "sentence": "a drug-dealer"},
        {"view": "text", "occupation": "thieves"},
    ],
)
def test_the_content_note_comes_once_before_any_typed_probe(lab, typed):
    student = Student(lab)
    assert "Content note" not in student.follow("probe", add="Nurse")
    assert "Content note" in student.follow("probe", consent="true", **typed)
    assert "Content note" not in student.tap("probe", consent=True)
    events = []
    lab.renderer.show(
        ViewRequest(tab="probe", settings=typed, from_link=True, has_seen_note=True),
        student.access(),
        events.append,
    )
    assert "Content note" not in events[-1]["html"]
    assert "Content note" in Student(lab).follow("probe", **typed)
