import json
import time

import pytest

from clip_lab.attacks.defences import DEFENCES
from clip_lab.cli import main
from clip_lab.deploy import checkup
from tests.browser.phone import course_hub
from tests.serving import QUICK, Server
from tests.support import built


@pytest.fixture
def doctor(capsys):
    def doctor(*arguments):
        code = main(["doctor", "--json", *map(str, arguments)])
        checks = json.loads(capsys.readouterr().out)["checks"]
        return code, {each["name"]: each["verdict"] for each in checks}

    return doctor


def test_this_computer(doctor, tiny_clip, gallery, monkeypatch):
    monkeypatch.setattr(
        checkup, "enable_fast_path", lambda *_: False
    )  # test_fast_path.py builds one
    monkeypatch.setattr(checkup, "_SCRIPTS", {"Private": "\ue123"})
    options = [f"--model={tiny_clip}", "--only", "--gallery", gallery]
    here = {"Model": "ok", f"Gallery {gallery}": "ok", "Fonts": "warning", "Fast path": "warning"}
    code, verdicts = doctor(*options)
    here |= {
        f"Defence “{name}”": "warning" for name in DEFENCES if name != "none"
    }  # it cannot read
    here["Heat map"] = verdicts["Heat map"]
    assert (code, verdicts) == (0, here)
    assert doctor(*options, "--gallery=gone") == (2, here | {"Gallery gone": "failed"})
    assert doctor("--model=none") == (2, {"Model": "failed"})


def test_recall_is_held_to_the_published_figures(tiny, gallery, run):
    ours, index = run("recall", gallery), built(tiny, gallery)
    first, second = (100 * ours[way]["1"] for way in ("text_to_image", "image_to_text"))
    assert checkup.against_published(tiny, index, (first + 1, second - 1)).verdict == "ok"
    assert checkup.against_published(tiny, index, (first, second + 2)).verdict == "failed"


def test_a_running_lab_a_stopped_one_and_something_else(doctor, tiny_clip, gallery, tmp_path):
    with Server(
        tmp_path, f"--model={tiny_clip}", "--only", "--gallery", gallery, script=QUICK
    ) as server:
        checks = {}
        while set(checks.values()) != {"ok"}:  # until it has finished preparing
            time.sleep(0.5)
            code, checks = doctor(f"{server.address}?tab=probe")
            assert checks["Page"] == checks["Live class"] == "ok"
            assert code == 0 or checks["A view"] == "warning"
        assert len(checks) == 5
    assert doctor(server.address) == (2, {"Page": "failed"})
    with course_hub("<p>Hello</p>") as other:
        assert doctor(other) == (2, {"Page": "failed"})
