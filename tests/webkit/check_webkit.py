"""The page in WebKit, the engine of every iPhone: `make webkit`."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from selenium.webdriver.webkitgtk.service import Service

from clip_lab.course.journal import read_journal
from tests.browser.conftest import photo, server  # noqa: F401 - fixtures
from tests.browser.phone import course_hub


@pytest.fixture
def webkit(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # where downloads go
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    with webdriver.WebKitGTK(
        options=options, service=Service(shutil.which("WebKitWebDriver"))
    ) as driver:
        yield driver


def test_upload_reload_and_download(webkit, server, photo, tmp_path):  # noqa: F811
    def until(condition):
        return WebDriverWait(webkit, 90, 0.2, [Exception]).until(lambda _: condition())

    def find(selector):
        return webkit.find_element(By.CSS_SELECTOR, selector)

    def settled_on(text):
        until(
            lambda: (
                text in find(".finding").text
                and find("#result").get_attribute("aria-busy") == "false"
            )
        )

    webkit.get(f"{server.address}?tab=attack")
    settled_on("“house”")
    webkit.execute_script("document.querySelector('[type=file]').hidden = false")
    find("[type=file]").send_keys(str(photo("banana", size=(2400, 2000))))
    settled_on("Type one in the box")
    find("#result .chips button").click()
    settled_on("“banana”")
    server.restart()  # so that the photo must come from the browser's storage
    webkit.refresh()
    settled_on("“banana”")
    until(lambda: find("#foot [data-command=keep]").click() or True)
    until(lambda: "Kept as result 1" in find("main").text)
    webkit.get(f"{server.address}?tab=journal")
    until(lambda: find("[data-own=name]")).send_keys("Zoe")
    find("[data-command=handIn]").click()
    file = until(lambda: next(tmp_path.rglob("Zoe-clip-lab.html")))
    (entry,) = until(lambda: read_journal(file.read_bytes())).entries
    assert "“banana”" in entry.finding


def test_work_goes_from_a_frame_to_a_tab_of_its_own(webkit, server):  # noqa: F811
    def press(selector):
        wait = WebDriverWait(webkit, 90, 0.2, [Exception])
        wait.until(lambda _: webkit.find_element(By.CSS_SELECTOR, selector).click() or True)

    def shows(text):
        wait = WebDriverWait(webkit, 90, 0.2, [Exception])
        return wait.until(lambda _: text in webkit.find_element(By.TAG_NAME, "body").text)

    link = f"{server.address}?lesson=lecture&step=towers&embed=1"
    with course_hub(f'<iframe src="{link}" width="700" height="500"></iframe>') as hub:
        webkit.get(hub)
        webkit.switch_to.frame(0)
        for selector in ("[value='the text tower']", "[data-command=predict]"):
            press(selector)
        assert shows("You chose the text tower")
        for selector in ("#to-journal", "main [data-command=ownTab]"):
            press(selector)
        WebDriverWait(webkit, 30).until(lambda _: len(webkit.window_handles) == 2)
        (own,) = set(webkit.window_handles) - {webkit.current_window_handle}
        webkit.switch_to.window(own)
        assert shows("kept in this browser") and shows("You chose the text tower")
