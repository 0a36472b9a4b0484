"""What a student does with a page, or with a frame."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import FrameLocator, expect


def seen(page, selector):
    return page.locator(f"{selector} >> visible=true")


def finding(page):
    return seen(page, ".finding")


def headline(page):
    return seen(page, ".headline")


def tap(page, name):
    button = page.get_by_role("button", name=name, exact=True).first
    if isinstance(page, FrameLocator):
        # Just after a scroll, Chromium can give a press to the page around the frame.
        expect(button).to_be_visible()
        button.press("Enter")
    else:
        button.click()


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    settle(page)


def give(page, tab, files):
    page.locator(f"#tab-{tab} input[type=file]").set_input_files(files)


def search(page, query):
    page.get_by_label("Describe a picture").fill(query)
    page.get_by_label("Describe a picture").press("Enter")


def settle(page):
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_text("Scoring…")).to_have_count(0)


def write_word(page, word, label=None):
    page.get_by_label("Word to write").fill(word)
    if label:
        page.get_by_label("True label").fill(label)
    tap(page, "Write it")
    expect(finding(page)).to_contain_text(f"“{word}”")


def shared_link(page):
    tap(page, "Share this view")
    return seen(page, ".share textarea").first.input_value()


@contextlib.contextmanager
def course_hub(html):
    """The address of a page on another site than the lab's 127.0.0.1."""

    class CourseHub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), CourseHub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://localhost:{hub.server_port}/"
        hub.shutdown()
