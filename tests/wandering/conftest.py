import shutil
import time
import urllib.request

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.live_client import Presenter
from tests.serving import QUICK, Server
from tests.support import save_gallery

# The tiny model happens to be fooled by this attack, so Smallest has something to find.
COURSE = """galleries = ["patterns", "blotches"]
[[attack]]
gallery = "patterns"
picture = "p1.png"
label = "boat"
word = "lamp"
style = "bar"
"""


@pytest.fixture(scope="package")
def server(tmp_path_factory, tiny_clip):
    folder = tmp_path_factory.mktemp("wandering")
    save_gallery(folder / "patterns", 24)
    save_gallery(folder / "blotches", 12)
    (folder / "course.toml").write_text(COURSE)
    options = f"--model={tiny_clip}", f"--course={folder / 'course.toml'}"
    # As a module, it imports this checkout's lab, whichever one is installed.
    with Server(folder, *options, script=QUICK) as server:
        # A view of a half-indexed gallery would change by itself.
        while "data-may-change" in status_of(server):
            time.sleep(0.2)
        yield server


def status_of(server):
    with urllib.request.urlopen(f"{server.address}page/status") as response:
        return response.read().decode()


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def class_code(server):
    """Of a live class that is playing for the smallest sticker."""
    presenter = Presenter(server.port, server.presenter_key)
    presenter.start().hang_up()
    place = presenter.move(step="lecture/attack")
    while not place.endswith("sticker"):
        place = presenter.move(by=1)
    yield presenter.bookmark["code"]
    presenter.do("end")
