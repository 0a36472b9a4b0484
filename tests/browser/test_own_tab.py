"""Work that is to be handed in does not begin where it would not last."""

import pytest
from playwright.sync_api import expect

from tests.browser.phone import course_hub, finding, give, open_tab, seen, settle, tap, write_word
from tests.browser.test_lessons import at_step, write

NOTING_PERSIST = "navigator.storage.persist = async () => (window.wasAskedToLast = true)"


def framed(link, more=""):
    return course_hub(f'<iframe src="{link}" width="340" height="700" {more}></iframe>')


def tab_opened_by(page, frame, button):
    with page.context.expect_page() as opened:
        tap(frame, button)
    return opened.value


@pytest.mark.parametrize("browser_kind", ["page", "page_that_lets_frames_store"])
def test_the_homework_goes_on_in_a_tab_with_what_there_is(request, browser_kind, address):
    page = request.getfixturevalue(browser_kind)
    page.context.add_init_script(NOTING_PERSIST)
    with framed(f"{address}?lesson=lecture&step=towers&embed=1") as hub:
        page.goto(hub)
        frame = page.frame_locator("iframe")
        frame.get_by_label("the text tower").check()
        expect(finding(frame)).to_have_count(0)
        tap(frame, "Commit")
        expect(frame.locator(".reveal")).to_contain_text("the image tower. You chose the text")
        expect(finding(frame)).to_be_visible()
        tap(frame, "My journal")
        expect(frame.get_by_text("kept in this browser")).to_be_hidden()
        frame.get_by_role("tab", name="Lessons").press("Enter")
        tap(frame, "Start: The homework")
        at_step(frame, "A missing tower")
        expect(seen(frame, "#step textarea")).to_have_count(0)
        own = tab_opened_by(page, frame, "Do this step in a tab of its own ↗")
        at_step(own, "A missing tower")
        write(own, "The image tower.")
        assert own.evaluate("window.wasAskedToLast") and "embed" not in own.url
        own.reload()
        open_tab(own, "My work")
        expect(own.locator("[data-key='lecture/towers']")).to_contain_text("You chose the text")
        expect(own.locator(".written")).to_have_text("The image tower.")
        expect(own.get_by_text("kept in this browser")).to_be_visible()


def test_keeping_takes_the_photo_and_its_attack_along(page, address, photo):
    with framed(f"{address}?tab=attack&embed=1") as hub:
        page.goto(hub)
        settle(frame := page.frame_locator("iframe"))
        give(frame, "attack", photo("lemon"))
        expect(frame.get_by_label("True label")).to_have_value("lemon")
        write_word(frame, "violin", "my lemon")
        settle(frame)
        own = tab_opened_by(page, frame, "Keep this")
        expect(own.get_by_text("Kept as result 1")).to_be_visible()
        expect(finding(own)).to_contain_text("“my lemon”")


def test_a_frame_that_may_open_no_tab_gives_the_address(page, address):
    with framed(f"{address}?tab=journal", 'sandbox="allow-scripts allow-same-origin"') as hub:
        page.goto(hub)
        tap(frame := page.frame_locator("iframe"), "Open my journal in a tab of its own ↗")
        expect(frame.get_by_role("alert")).to_contain_text(f"open {address}?tab=journal yourself")


def test_with_storage_blocked_nothing_is_said_to_be_kept(page, address):
    page.add_init_script("indexedDB.open = () => { throw new Error('blocked'); }")
    for tab in ("journal", "mine"):
        page.goto(f"{address}?tab={tab}")
        settle(page)
        expect(page.get_by_text("a reload will forget your work")).to_be_visible()
        expect(page.get_by_text("kept in this browser")).to_be_hidden()
