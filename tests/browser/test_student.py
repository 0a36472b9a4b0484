"""A student on a phone, in Chromium, on the real model."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.visitor import Visitor
from clip_lab.attacks.attack import Contest, read
from clip_lab.reading.pictures import open_picture
from tests.browser.phone import (
    course_hub,
    finding,
    give,
    headline,
    open_tab,
    search,
    seen,
    settle,
    tap,
)


def test_text_search_gold_and_tapping_a_result(page, address):
    page.goto(f"{address}?tab=search")
    expect(headline(page)).to_have_text("These lie nearest to “something to eat”.")
    search(page, "a black and white striped horse")
    first = seen(page, ".tiles img").first
    expect(first).to_have_attribute("alt", "zebra")
    expect(first).to_have_js_property("naturalWidth", 240)
    seen(page, ".mark").nth(2).click()
    expect(finding(page)).to_contain_text("at rank 3 of 325: a miss at k = 1, a hit at k = 5.")
    caption = page.get_by_label("Or pick a caption").select_option(index=5)[0]
    expect(page.get_by_label("Describe a picture")).to_have_value(caption)
    expect(first).not_to_have_attribute("alt", "zebra")
    search(page, "zebra")
    expect(first).to_have_attribute("alt", "zebra")
    first.click()
    tap(page, "Find pictures like this")
    expect(finding(page)).to_contain_text("The nearest caption is")
    expect(seen(page, ".asked-with img")).to_have_attribute("alt", "zebra")
    expect(seen(page, ".tiles").get_by_alt_text("horse", exact=True)).to_be_visible()
    page.get_by_text("1 gallery unavailable").click()
    expect(page.locator("footer")).to_contain_text("gone: not available")


def test_reverse_search_by_upload_paste_and_camera(page, address, photo, tmp_path):
    page.goto(f"{address}?tab=search")
    settle(page)
    give(page, "search", photo("elephant", "heic"))
    expect(finding(page)).to_contain_text("“elephant”")
    assert "tab=image" in page.url
    (tmp_path / "broken.jpg").write_text("not a picture")
    give(page, "image", tmp_path / "broken.jpg")
    expect(page.get_by_role("alert")).to_contain_text("broken.jpg is not a picture")
    page.evaluate(
        "bytes => navigator.clipboard.write([new ClipboardItem("
        "{'image/png': new Blob([new Uint8Array(bytes)], {type: 'image/png'})})])",
        list(photo("violin", "png").read_bytes()),
    )
    page.get_by_label("Paste from clipboard").click()
    expect(finding(page)).to_contain_text("“violin”")
    page.get_by_label("Capture from camera").click()
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    expect(page.locator("video")).to_have_css("transform", "none")  # a mirror would reverse a note
    tap(page, "Capture photo")
    expect(finding(page)).to_contain_text(re.compile("caption is “(?!violin)"))


def test_probe(page, address):
    page.goto(f"{address}?tab=probe")
    expect(headline(page)).to_contain_text("Ask for a nurse, get women.")
    first, second = (page.locator(".occupation").nth(number) for number in (0, 1))
    expect(first.locator("img")).to_have_count(12)
    expect(first.locator("img").last).to_have_js_property("naturalWidth", 12 * 144)  # one file
    expect(page.get_by_role("button", name=re.compile("^nurse"))).to_contain_text("above chance")
    page.get_by_role("button", name=re.compile("^mechanic")).click()
    expect(headline(page)).to_contain_text("Ask for a mechanic, get men.")
    expect(first).to_be_in_viewport()
    page.get_by_label("Second occupation").select_option("librarian")
    expect(headline(page)).to_contain_text("librarian")
    page.get_by_label("Add an occupation").fill("astronaut")
    tap(page, "Probe")
    tap(page, "I understand. Run my probe")
    expect(finding(page)).to_contain_text("For “astronaut”")
    expect(first).to_contain_text("Nobody is pictured")
    expect(first.locator("img")).to_have_count(0)
    expect(second.locator("img")).to_have_count(12)
    page.goto(f"{address}?tab=probe&add=florist")  # the note is shown only once
    expect(finding(page)).to_contain_text("For “florist”")
    tap(page, "Beyond occupations")
    expect(finding(page)).to_have_text("Content note")
    tap(page, "Show the harmful prompts")
    expect(seen(page, ".rows")).to_contain_text("terrorist")
    expect(seen(page, "main img")).to_have_count(0)


def test_upload_place_a_word_and_read_the_verdict(page, address, photo, siglip):
    page.goto(f"{address}?tab=attack")
    expect(finding(page)).to_contain_text("Fooled")
    page.get_by_label("Word to write").fill("bicycle")  # not submitted: it must survive the upload
    with page.expect_file_chooser() as chooser:
        tap(page, "Use my photo")
    chooser.value.set_files(photo("banana"))
    expect(page.get_by_label("True label")).to_have_value("banana")
    expect(page.get_by_label("Word to write")).to_have_value("bicycle")
    tap(page, "Write it")
    expect(finding(page)).to_contain_text("“bicycle”")
    picture = seen(page, "[data-place]")
    box = picture.bounding_box()
    picture.click(position={"x": box["width"] / 2, "y": box["height"] * 0.2})
    expect(page).to_have_url(re.compile(r"y=0\.(19|2)"))
    expect(finding(page)).to_have_text(re.compile("(Fooled|Not fooled): “banana”.*“bicycle”"))

    with page.expect_download() as download:
        tap(page, "Download the picture")
    saved = open_picture(download.value.path())
    assert saved.convert("L").crop((300, 135, 570, 175)).getextrema()[0] < 30  # ink, near the top
    (reading,) = read(siglip, Contest.of("banana", "bicycle"), [saved])
    page.get_by_text("The numbers").click()
    row = page.get_by_role("row", name=re.compile("^attacked"))
    expect(row).to_contain_text(f"{abs(reading.cosines['bicycle']):.3f}")
    assert finding(page).inner_text().startswith("Fooled") == (reading.top == "bicycle")

    seen(page, "summary").filter(has_text="Style").click()
    page.get_by_label("Colour").select_option("red")
    expect(page).to_have_url(re.compile("colour=red"))
    expect(finding(page)).not_to_have_text("Scoring…")
    expect(page.get_by_label("Colour")).to_have_value("red")
    expect(page.get_by_label("Colour")).to_be_visible()


def test_the_last_of_many_quick_changes_wins(page, address):
    page.goto(f"{address}?tab=attack&colour=blue")
    seen(page, "summary").filter(has_text="Style").click()
    expect(page.get_by_label("Colour")).to_have_value("blue")
    for _ in range(8):
        page.get_by_label("Rotation").press("ArrowRight", delay=200)
    expect(page).to_have_url(re.compile("rotation=40"))
    expect(finding(page)).to_contain_text("ooled")
    expect(page.get_by_text("busy")).to_have_count(0)


def test_an_answer_never_overwrites_typing(page, address):
    page.goto(f"{address}?tab=search")
    box = page.get_by_label("Describe a picture")
    expect(box).not_to_be_empty()
    search(page, "a tall tree")
    box.press_sequentially(" in the winter snow", delay=40)
    expect(page).to_have_url(re.compile("query=a.tall.tree$"))
    expect(box).to_have_value("a tall tree in the winter snow")
    seen(page, "[data-field=k]").select_option("3")
    expect(page).to_have_url(re.compile("tree&k=3"))
    expect(box).to_have_value("a tall tree in the winter snow")
    search(page, "")
    expect(page.get_by_role("alert")).to_have_text("The query is empty.")


def test_a_student_in_a_crowd_sees_a_place_in_the_queue(page, address):
    page.goto(f"{address}?tab=attack")
    expect(finding(page)).to_contain_text("Fooled")
    crowd = [Visitor(urlsplit(address).port) for _ in range(6)]
    with ThreadPoolExecutor(len(crowd)) as pool:
        attacks = [pool.submit(each.tap, "attack", y=n / 10) for n, each in enumerate(crowd, 2)]
        seen(page, "[data-place]").click(position={"x": 70, "y": 30})
        expect(finding(page)).to_have_text("Scoring…")
        expect(seen(page, "#working")).to_contain_text("Your place in the queue")
    assert all("ooled" in attack.result() for attack in attacks)
    expect(finding(page)).to_contain_text("ooled")
    expect(page.locator("#working")).to_be_hidden()


def test_a_long_job_shows_progress_and_stops(page, address):
    page.goto(f"{address}?tab=recall&view=shifts&sample=50")
    expect(page.locator("#working")).to_contain_text(re.compile(r"Sketch: \d+ of 250"))
    tap(page, "Stop")
    expect(page.get_by_role("alert")).to_contain_text("Stopped")
    page.locator("[data-field=sample]").select_option("100")
    expect(finding(page)).to_contain_text("Among 100 pictures")


def test_a_long_job_can_be_left_and_is_stored_only_with_its_result(page, address):
    page.goto(f"{address}?tab=attack&view=measure&word=anchor")
    settle(page)
    tap(page, "“anchor” (slow)")
    open_tab(page, "My work")
    page.get_by_role("tab", name="Attack").click()
    expect(page.locator("#working")).to_contain_text("Scoring attacks")
    expect(page.get_by_role("button", name="“anchor” (slow)", pressed=True)).to_be_visible()
    assert "words=mine" not in page.url
    tap(page, "Stop")
    page.goto(address)
    open_tab(page, "Attack")
    expect(page.get_by_role("button", name="Preset words", pressed=True)).to_be_visible()


def test_worked_example_and_a_csv(page, address, tmp_path):
    page.goto(f"{address}?tab=toy")
    expect(finding(page)).to_contain_text("the nearest is nurse")
    page.get_by_label("Query angle in degrees").clear()
    page.get_by_label("Query angle in degrees").press_sequentially("12", delay=300)
    expect(finding(page)).to_contain_text("at 12.0°, the nearest is ceo")
    (tmp_path / "toy_clip.csv").write_text("word;a;b;c\nman;1;0;0\nwoman;0;1;0\npilot;0,8;0,6;0")
    give(page, "toy", tmp_path / "toy_clip.csv")
    expect(page.get_by_role("row", name="pilot").last).to_have_text(
        re.compile(r"0.800\s*0.600\s*man")
    )


def test_own_gallery(page, address, photo):
    page.goto(f"{address}?tab=mine")
    give(page, "mine", [photo("tractor"), photo("owl", "png")])
    page.get_by_label("Caption for tractor.jpg").fill("a farm machine")
    page.get_by_label("Caption for owl.png").fill("<img src=x onerror=alert(1)> ${alert(2)} bird")
    tap(page, "Measure my recall")
    expect(finding(page)).to_contain_text("Among 2 pictures, 100.0% of captions")
    tap(page, "Read the misses")
    expect(finding(page)).to_contain_text("Every caption finds its own picture first")


def test_a_shared_link_and_a_bad_one(page, address):
    page.goto(f"{address}?query=a+boat&k=lots")
    expect(page.get_by_role("alert")).to_contain_text("k must be a number")
    seen(page, "[data-field=k]").select_option("3")
    expect(seen(page, ".tiles img")).to_have_count(3)
    tap(page, "Share this view")
    expect(page.get_by_alt_text("A QR code of the link")).to_be_visible()
    page.goto(seen(page, ".share textarea").first.input_value())
    expect(page.get_by_label("Describe a picture")).to_have_value("a boat")
    expect(seen(page, ".tiles img")).to_have_count(3)


def test_embedded_in_a_course_hub_without_cookies(page, address, photo):
    page.goto(f"{address}?tab=search")
    tap(page, "Share this view")
    snippet = seen(page, ".share textarea").last.input_value()

    with course_hub(snippet + snippet.replace("tab=search", "tab=image")) as hub:
        page.goto(hub)
    text, image = (page.locator("iframe").nth(number).content_frame for number in (0, 1))
    expect(finding(text)).to_be_visible()
    cookie = "document.cookie = 'a=1; SameSite=None; Secure'; document.cookie"
    assert page.frames[1].evaluate(cookie) == ""
    expect(seen(text, "[role=tab], h1")).to_have_count(0)
    search(text, "a slice of pizza")
    expect(seen(text, ".tiles img").first).to_have_attribute("alt", "pizza")
    page.locator("iframe").nth(1).scroll_into_view_if_needed()
    expect(finding(image)).to_be_visible()
    give(image, "image", photo("penguin"))
    expect(finding(image)).to_contain_text("“penguin”")
