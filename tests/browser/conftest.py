import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from tests.serving import Server

expect.set_options(timeout=60_000)
PHONE = {"width": 360, "height": 740}
OURS = ("http://127.0.0.1", "http://localhost", "file:")
FLAGS = [
    "--disable-background-networking",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """The real model, on the galleries that are always there."""
    options = ["--model=siglip", "--only", "--gallery=emoji", "--gallery=people", "--gallery=gone"]
    with Server(tmp_path_factory.mktemp("server"), *options) as server:
        yield server


@pytest.fixture
def address(server):
    return server.address


@pytest.fixture(scope="package")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="package")
def browser(chromium):
    flags = [*FLAGS, "--test-third-party-cookie-phaseout"]
    return chromium.launch(executable_path=shutil.which("chromium"), args=flags)


def watched_page(context):
    """It must meet no script error, and ask no other server for anything."""
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    outside = lambda url: not url.startswith(OURS)  # noqa: E731
    context.route(outside, lambda route: faults.append(route.request.url) or route.abort())
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def page(browser):
    """A phone that gives a frame from another site neither cookies nor storage."""
    permissions = ["camera", "clipboard-read", "clipboard-write"]
    yield from watched_page(browser.new_context(viewport=PHONE, permissions=permissions))


@pytest.fixture
def page_that_lets_frames_store(chromium, tmp_path):
    preferences = tmp_path / "profile" / "Default" / "Preferences"
    preferences.parent.mkdir(parents=True)
    preferences.write_text('{"profile": {"cookie_controls_mode": 0}}')
    options = {"executable_path": shutil.which("chromium"), "args": FLAGS, "viewport": PHONE}
    yield from watched_page(chromium.launch_persistent_context(tmp_path / "profile", **options))


@pytest.fixture
def photo(tmp_path):
    """Save an emoji as a file that a student might bring."""
    items = {item.id: item for item in load_collection(find_recipe("emoji")).items}

    def photo(name, suffix="jpg", size=(900, 800)):
        items[name].open().resize(size).save(tmp_path / f"{name}.{suffix}")
        return tmp_path / f"{name}.{suffix}"

    return photo
