import io
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from PIL import Image

from clip_lab.cli import main
from clip_lab.deploy import space, staging
from clip_lab.gallery import stamps
from clip_lab.model import embedder
from tests.stand_in_hub import StandInHub
from tests.support import ROOT, save_pictures, save_tiny_clip
from tests.test_pictures import with_gps
from tests.web.student import Lab, Student


@pytest.fixture
def hub(monkeypatch):
    with StandInHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", server.address)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setenv("HF_TOKEN", "hf_stand_in")
        monkeypatch.setattr(space, "POLL_SECONDS", 0)
        yield server
        server.shutdown()


@pytest.fixture
def deploy(run, gallery):
    def deploy(*options, fails=False):
        return run(
            "deploy",
            "teacher/lab",
            "--only",
            "--gallery",
            gallery,
            "--quick",
            *options,
            fails=fails,
        )

    return deploy


def test_publish_then_update(hub, deploy, gallery, run):
    (gallery / "grades.pdf").write_text("not for the public")
    (gallery / "phone.jpg").write_bytes(with_gps())
    result = deploy()
    assert (hub.created["sdk"], hub.created.get("hardware")) == ("gradio", None)
    assert result["link"] == "https://teacher-lab.hf.space"
    assert 'allow="camera;' in result["embed"]
    assert "patterns: 9 pictures" in run.stderr
    assert "BUILDING" in run.stderr
    assert not [name for name in hub.files if "grades" in name or "__pycache__" in name]
    assert not Image.open(io.BytesIO(hub.files["galleries/own/1-patterns/phone.jpg"])).getexif()
    card = huggingface_hub.SpaceCard(hub.files["README.md"].decode()).data
    assert (card.python_version, card.app_file) == ("3.12", "app.py")
    assert len(card.short_description) <= 60

    key = hub.secrets["CLIP_LAB_PRESENTER_KEY"]
    assert Path(result["presenter_key_in"]).read_text() == key
    assert key not in str(result) + run.stderr
    assert not [name for name, content in hub.files.items() if key.encode() in content]

    (gallery / "phone.jpg").unlink()
    hub.files["notes.txt"] = b"added on the Hub"
    deploy("--zero-gpu")
    assert (hub.hardware, hub.secrets["CLIP_LAB_PRESENTER_KEY"]) == ("zero-a10g", key)
    assert "galleries/own/1-patterns/phone.jpg" not in hub.files
    assert "notes.txt" in hub.files


@pytest.mark.parametrize(
    ("ending", "status", "options", "advice"),
    [
        ("/whoami-v2", 401, [], "hf auth login"),
        ("/repos/create", 402, [], "again with --zero-gpu"),
        ("/repos/create", 402, ["--zero-gpu"], "30 days old"),
        ("/repos/create", 403, [], "Check that OWNER is you"),
    ],
)
def test_refusals_say_what_to_do_next(hub, deploy, ending, status, options, advice):
    hub.refusals[ending] = status
    assert advice in deploy(*options, fails=True)


def test_a_missing_token_and_a_failed_build(hub, deploy, monkeypatch):
    hub.stages = ["BUILDING", "BUILD_ERROR"]
    message = deploy(fails=True)
    assert "pip failed" in message
    assert "spaces/teacher/lab?logs=build" in message
    monkeypatch.setattr(huggingface_hub, "get_token", lambda: None)
    assert "not logged in" in deploy(fails=True)


def test_output_folders_lose_nothing_of_the_users(deploy, run, gallery):
    staged = gallery / "staged"
    deploy("--dry-run", staged)
    (staged / "galleries" / "mine.txt").write_text("keep")
    (gallery / "p0.png").unlink()
    deploy("--dry-run", staged)
    assert (staged / "galleries" / "mine.txt").exists()
    assert not list(staged.rglob("p0.png"))
    assert run("index", gallery)["gallery_size"] == 7  # its own output is not part of the gallery
    (gallery / "README.md").write_text("mine")
    assert "README.md exists already" in deploy("--dry-run", gallery, fails=True)
    assert "exists already" in run(
        "report", "--only", "--gallery", gallery, "--out", gallery, fails=True
    )


def test_large_files_are_declared_first_and_room_is_checked(hub, deploy, monkeypatch):
    deploy()
    assert hub.commits[0] == [".gitattributes"]
    assert {b"*.vectors", b"*.png", b"*.safetensors"} < set(hub.files[".gitattributes"].split())
    hub.refusals, hub.reason = {"/commit/main": 403}, "Repository storage limit reached"
    refusal = deploy(fails=True)
    assert "no room left" in refusal and "token" not in refusal
    monkeypatch.setattr(staging, "MOST_BYTES", 10**5)
    assert "a Space holds" in deploy(fails=True)


def test_objects_go_along_from_a_computer_without_the_stamps(deploy, tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "_is_usable", lambda _: False)
    public = deploy("--gallery=objects", "--dry-run", tmp_path / "space")["public"]
    assert "--gallery=objects" in (tmp_path / "space" / "app.py").read_text()
    assert any("embeds them at each start" in line for line in public)


def test_zero_gpu_finds_its_function_before_launch_and_before_torch(tmp_path):
    (tmp_path / "spaces.py").write_text(
        "import sys\n"
        "def GPU(duration):\n"
        "    sys.exit(f'too early: {sorted({\"torch\"} & set(sys.modules))}')"
    )
    variables = os.environ | {"SPACES_ZERO_GPU": "true", "PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "app.py", "--only", "--gallery=emoji"]
    started = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, timeout=120)
    assert started.stderr.strip() == b"too early: []"


def test_a_staged_space_wakes_on_a_wiped_disk_and_encodes_nothing(run, gallery, tmp_path):
    (gallery / "phone.jpg").write_bytes(with_gps())
    staged = tmp_path / "staged"
    for _ in range(2):  # staging again replaces the first
        run("deploy", "a/b", "--only", "--gallery", gallery, "--dry-run", staged)
    script = """
import json, runpy, clip_lab.web.server as server
from clip_lab.attacks import self_check, writing
from clip_lab.classroom import presets
from clip_lab.web.renderer import Renderer

writing.PRACTICE_PICTURES, self_check.ATTACKS = 4, 2  # as when it was staged

def launch(course, room, *_):
    renderer = Renderer(course, server.Thumbnails())
    server.Preparation(room, False, lambda: renderer.render_presets(room)).start()
    room.settled.wait()
    index, stored = room.galleries["patterns"].index, room.embedders.stored
    presets.warm_long(stored, index)
    print(json.dumps([len(index.items), stored.encoder.calls, server.__file__]))
    raise SystemExit

server.launch = launch
runpy.run_path("app.py", run_name="__main__")
"""
    wiped = os.environ | {"CLIP_LAB_CACHE": str(tmp_path / "wiped")}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=staged, env=wiped)
    assert json.loads(output) == [9, 0, str(staged / "clip_lab" / "web" / "server.py")]


def test_a_private_space_is_not_called_running(hub, tiny_clip, gallery, capsys):
    hub.is_private = True
    main(
        [
            "deploy",
            "teacher/lab",
            f"--model={tiny_clip}",
            "--only",
            f"--gallery={gallery}",
            "--quick",
        ]
    )
    said = capsys.readouterr().out
    assert "private, so its link gives students a 404" in said and "running" not in said


def test_real_people_are_staged_as_vectors_and_labels_alone(run, tiny_clip, tmp_path, monkeypatch):
    names = [f"secret-{number}.png" for number in range(8)]
    faces = save_pictures(tmp_path / "faces", names)
    rows = [f"{name},{'fm'[at % 2]},secret{at}" for at, name in enumerate(names)]
    (faces / "metadata.csv").write_text("\n".join(["file_name,gender,who", *rows]))
    second = save_tiny_clip(tmp_path / "second", 1)

    def staged(folder, *options):
        run("deploy", "a/b", "--only", "--gallery", faces, "--quick", "--dry-run", folder, *options)
        return [it for it in (folder / "galleries").rglob("*") if it.is_file()]

    assert len([it for it in staged(tmp_path / "all", "--with-faces") if it.suffix == ".png"]) == 8
    files = staged(space := tmp_path / "space", "--compare", second)
    assert not [
        it for it in files if b"secret-" in it.read_bytes() or b"secret0" in it.read_bytes()
    ]
    assert {it.suffix for it in files} == {".toml", ".json", ".vectors"}
    wanted = run("probe", faces, "--by=gender")["rows"]
    monkeypatch.setenv("CLIP_LAB_CACHE", str(tmp_path / "the space's cache"))
    monkeypatch.setattr(
        embedder.storing_embedder, "__defaults__", (space / "galleries" / "frozen",)
    )
    recipe = space / "galleries" / "own" / "1-faces.toml"
    assert run("probe", recipe, "--by=gender")["rows"] == wanted
    student = Student(lab := Lab(tiny_clip, recipe, compare=str(second)))
    assert "only their vectors and labels" in student.tap("probe", occupation="nurse")
    assert not (student.tap("probe", models="two").notices or lab.room.faults)


PROJECT = """import clip_lab, numpy as np
lab = clip_lab.Lab({model!r})
mean = np.load("mean.npy")
lab.serve(lab.gallery({gallery}).transformed(lambda rows: rows - mean), port=1)
"""


def test_an_app_that_would_not_start_there_is_refused(run, tiny_clip, gallery, monkeypatch):
    def deploy(script, *options, fails=True):
        Path("mine.py").write_text(script)
        return run(
            "deploy", "a/b", "--app=mine.py", "--quick", "--dry-run=space", *options, fails=fails
        )

    monkeypatch.chdir(gallery.parent)
    np.save("mean.npy", np.ones(24))
    project = PROJECT.format(model=str(tiny_clip), gallery='"patterns/"')
    assert "must end in lab.serve" in deploy("import clip_lab")
    assert "from a list or a table" in deploy(project.replace('"patterns/"', '["patterns/p0.png"]'))
    assert re.search("mean.npy.*--include", deploy(project))
    assert "mean.npy" in deploy(project, "--include=mean.npy", fails=False)["public"]
    assert str(tiny_clip) not in Path("space/app.py").read_text()
    assert "*.npy" in Path("space/.gitattributes").read_text()
