"""A course's own look, and the lecture as the back row sees it."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.phone import settle, tap
from tests.browser.test_live_class import end_any_class, faults, present
from tests.serving import QUICK, Server

TITLE = "Multimodal Machine Learning and its Consequences for Society, Spring Term, B1234"
IS_WHOLE = """(element) => {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return Math.min(left, top, innerWidth - right, innerHeight - bottom) >= 0;
}"""
CUT_OFF_OR_SMALL = """() => [...document.querySelectorAll(".beat > div")].filter((it) =>
  it.scrollHeight > it.clientHeight + 1 || parseFloat(getComputedStyle(it).fontSize) < 18
).map((it) => it.textContent.trim().slice(0, 40))"""


@pytest.fixture
def projector(page, server):
    page.set_viewport_size({"width": 1280, "height": 720})
    tap(present(page, server, "Projector"), "Start: The lecture")
    yield page
    end_any_class(server)


def test_every_beat_of_the_lecture_fits_and_shows_its_evidence(projector):
    shown = {}
    while not projector.locator(".beat.end").count():
        before = projector.locator(".beat").get_attribute("data-key")
        while projector.locator(".beat").get_attribute("data-key") == before:
            projector.keyboard.press("ArrowRight")
            projector.wait_for_timeout(750)
        beat = projector.locator(".beat").get_attribute("data-key")
        shown[beat] = (
            projector.locator(".beat").inner_text(),
            projector.locator(".beat img").count(),
        )
        assert projector.evaluate(CUT_OFF_OR_SMALL) == [], beat
        if beat == "lecture/own-probe show":
            projector.get_by_label("Probe the room's sentence").fill("a quiet genius")
            projector.keyboard.press("Enter")
            expect(projector.locator(".headline")).to_contain_text("a quiet genius")
            assert faults(projector) == []
    assert shown["lecture/probe show"][1] == 24
    assert "Nonsense letters" in shown["lecture/attack show"][0]


def test_a_long_title_wraps_and_the_code_is_never_cut_off(page, tiny_clip, gallery, tmp_path):
    Image.new("RGB", (900, 300), "navy").save(tmp_path / "logo.png")
    course = tmp_path / "course.toml"
    course.write_text(f'title = "{TITLE}"\naccent = "#8c1515"\nlogo = "logo.png"')
    options = f"--model={tiny_clip}", "--only", f"--gallery={gallery}", f"--course={course}"
    with Server(tmp_path, *options, script=QUICK) as server:
        page.goto(server.address)
        settle(page)
        assert len(TITLE) == 80 and page.evaluate("document.documentElement.scrollWidth") == 360
        for each in (
            page.locator("h1 span"),
            page.locator("h1 img"),
            *page.get_by_role("tab").all(),
        ):
            assert each.evaluate(IS_WHOLE)
        expect(page.locator(".primary:visible").first).to_have_css(
            "background-color", "rgb(140, 21, 21)"
        )
        assert faults(page) == []
        tap(present(page, server, "Projector"), "Start: The lecture")
        for width, height in ((1920, 1080), (1024, 768), (1280, 500), (700, 700), (360, 740)):
            page.set_viewport_size({"width": width, "height": height})
            for each in (page.get_by_alt_text("A QR code"), page.locator("#code")):
                assert each.evaluate(IS_WHOLE), (width, height)
