"""The page in frames as hosts make them, and on phones as they behave."""

import re

import pytest
from playwright.sync_api import expect

from clip_lab.course.embed import embed_code
from clip_lab.views import TOPICS
from tests.browser.phone import course_hub, finding, give, open_tab, search, seen, settle, tap

TABS = "Search", "Recall", "Probe", "Attack"
SANDBOX = "allow-scripts allow-same-origin allow-forms allow-popups allow-downloads"


def test_a_sandboxed_frame_as_tall_as_its_content(page, address, photo):
    size = 'width="340" height="4000"'
    frame = f'<iframe src="{address}?tab=attack" sandbox="{SANDBOX}" {size}></iframe>'
    with course_hub(f'<body style="margin: 0">{frame}') as hub:
        page.goto(hub)
    lab = page.frame_locator("iframe")
    settle(lab)
    give(lab, "attack", photo("banana"))
    expect(lab.get_by_label("True label")).to_have_value("banana")
    tap(lab, "iPod")
    expect(finding(lab)).to_contain_text("“iPod”")
    settle(lab)
    with page.expect_download():
        tap(lab, "Download the picture")
    page.context.set_offline(True)
    tap(lab, "The smallest note that works")
    expect(seen(lab, "#working")).to_contain_text("No connection")
    assert 0 < lab.get_by_role("button", name="Stop").bounding_box()["y"] < 740 - 44
    tap(lab, "Stop")
    expect(lab.get_by_role("alert")).to_contain_text("Stopped.")


def test_the_hubs_address_bar_is_told_of_each_view(page, address):
    """The Hub's page is played here, and the lab is relayed, so nothing leaves this machine."""
    listener = "<script>onmessage = ({ data }) => (document.title = data.queryString)</script>"
    wrapper = f'{listener}<iframe src="https://a-b.hf.space/" width="340" height="700"></iframe>'

    def relay(route):
        route.fulfill(
            response=route.fetch(url=route.request.url.replace("https://a-b.hf.space/", address))
        )

    page.route(
        "https://huggingface.co/**", lambda it: it.fulfill(body=wrapper, content_type="text/html")
    )
    page.route("https://a-b.hf.space/**", relay)
    page.goto("https://huggingface.co/spaces/a/b")
    settle(lab := page.frame_locator("iframe"))
    search(lab, "a zebra")
    expect(page).to_have_title("?tab=start&query=a+zebra")
    page.goto("about:blank")  # else a late thumbnail finds its relay gone
    page.unroute_all(behavior="wait")


def test_the_rear_lens_a_heic_with_no_type_no_clipboard_and_a_quiet_console(page, address, photo):
    complaints = []
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.add_init_script("""
      Object.defineProperty(navigator, "clipboard", { value: undefined });
      const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
      navigator.mediaDevices.getUserMedia = (wanted) => open((window.wanted = wanted));
    """)
    page.goto(address)
    open_tab(page, "Attack")
    give(
        page,
        "attack",
        {"name": "IMG_1.HEIC", "mimeType": "", "buffer": photo("banana", "heic").read_bytes()},
    )
    expect(page.get_by_label("True label")).to_have_value("banana")
    settle(page)
    page.get_by_text("Style, size and camera").click()
    tap(page, "Capture from camera")
    tap(page, "Cancel")
    assert page.evaluate("wanted.video.facingMode") == "environment"
    tap(page, "Share this view")
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_text("Selected: copy it by hand")).to_be_visible()
    assert complaints == []


def test_a_spaces_frame_is_asked_to_scroll(page, address):
    """As on huggingface.co/spaces, where it starts without a scroll bar."""
    hub_page = f"""<iframe src="{address}" scrolling="no" width="340" height="400"></iframe>
    <script>onmessage = ({{ data }}) => data.type === "SET_SCROLLING" &&
      (document.querySelector("iframe").scrolling = data.enabled ? "yes" : "no")</script>"""
    with course_hub(hub_page) as hub:
        page.goto(hub)
    settle(page.frame_locator("iframe"))
    page.mouse.move(150, 200)
    page.mouse.wheel(0, 300)
    page.frames[1].wait_for_function("scrollY > 0")


@pytest.mark.parametrize("width", [360, 960])
def test_each_embedded_page_fits_the_height_of_its_frame(page, address, width):
    height = int(re.search(r'height="(\d+)"', embed_code(address))[1])
    page.set_viewport_size({"width": width, "height": height})
    heights = {}
    for view in (views[0] for tab in TABS for views in TOPICS[tab].values()):
        page.goto(f"{address}?tab={view.tab}&view={view.name}&embed=1")
        settle(page)
        expect(seen(page, "[data-main]")).to_be_visible()
        heights[view.key] = page.evaluate("document.body.scrollHeight")
    assert len(heights) == 12 and max(heights.values()) <= height, heights
    tap(page, "Why, and more")
    expect(seen(page, ".because")).to_be_in_viewport()


def test_where_the_camera_is_refused_the_camera_app_is_offered(page, address, photo):
    page.add_init_script("navigator.mediaDevices.getUserMedia = () => Promise.reject(new Error())")
    page.goto(f"{address}?tab=image")
    tap(page, "Capture from camera")
    with page.expect_file_chooser() as chooser:
        tap(page, "Use the camera app")
    assert chooser.value.element.get_attribute("capture") == "environment"
    chooser.value.set_files(photo("penguin"))
    expect(finding(page)).to_contain_text("“penguin”")
