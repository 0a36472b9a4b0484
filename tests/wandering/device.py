"""A browser under the student's fingers. It knows nothing of what the page ought to do."""

import math
import time
from pathlib import Path

from tests.wandering.screen import Screen

HERE = Path(__file__).parent
READ_SCREEN = (HERE / "screen.js").read_text()
PATIENCE_MS = 60_000
FILE_ROUTES = ("page/upload", "page/journal")
DOUBLE_TAP_SECONDS, FINGER_PIXELS = 0.6, 40


class Device:
    def __init__(self, browser):
        self._context = browser.new_context(viewport={"width": 360, "height": 740})
        self._context.set_default_timeout(PATIENCE_MS)
        self._context.add_init_script(path=HERE / "activity.js")
        self._context.on("weberror", lambda error: self.errors.append(str(error.error)))
        self._context.on("console", self._hear)
        self._page, self._last_tap = self._context.new_page(), ((0, 0), 0)
        self.errors = []

    def _hear(self, message):
        is_refused_file = "422" in message.text and message.location["url"].endswith(FILE_ROUTES)
        if message.type == "error" and not is_refused_file:
            self.errors.append(f"{message.text} {message.location['url']}")

    def close(self):
        self._context.close()

    def look(self):
        """The screen, once nothing more is going to happen on it."""
        at_rest = "() => document.querySelector('[aria-selected=true]') && activity.isAtRest()"
        self._page.wait_for_function(at_rest)
        return Screen.read(self._page.evaluate(READ_SCREEN))

    def open(self, address):
        """In a new tab, so that only what was stored is left."""
        self._page.close()
        self._page = self._context.new_page()
        self._page.goto(address)

    def reload(self):
        self._page.reload()

    def go_back(self):
        self._page.evaluate("new Promise((done) => { onpopstate = () => done(); history.back(); })")

    def wait_for(self, selector, state="visible"):
        self._page.locator(selector).first.wait_for(state=state)

    def hold_requests(self):
        self._page.evaluate("activity.hold()")

    def release_requests(self, fate):
        self._page.evaluate("(fate) => activity.release(fate)", fate)

    def tap(self, control, times=1):
        element = self._reach(control)
        box = element.bounding_box()
        place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        last_place, then = self._last_tap
        if math.dist(place, last_place) < FINGER_PIXELS:  # it must not pass for a double tap
            time.sleep(max(0, then + DOUBLE_TAP_SECONDS - time.monotonic()))
        element.click(click_count=times)
        self._last_tap = place, time.monotonic()

    def fill(self, control, value):
        element = self._reach(control)
        if control.kind == "select":
            element.select_option(value)
        else:
            element.fill(value)

    def press(self, control, key):
        self._reach(control).press(key)

    def give(self, control, file):
        with self._page.expect_file_chooser() as chooser:
            self.tap(control)
        chooser.value.set_files(file)

    def _reach(self, control):
        unfold = """(number) => {
            controls[number].closest("details")?.setAttribute("open", "");
            controls[number].scrollIntoView({ block: "nearest", inline: "nearest" });
            return controls[number];
        }"""
        return self._page.evaluate_handle(unfold, control.number).as_element()
