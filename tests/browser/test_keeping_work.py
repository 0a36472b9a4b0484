"""A student's work outlives the connection, the page and the server, until they delete it."""

import json
import re

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.overlay import Overlay
from clip_lab.reading.pictures import open_picture
from tests.browser.phone import (
    course_hub,
    finding,
    give,
    open_tab,
    seen,
    settle,
    shared_link,
    tap,
    write_word,
)

DATABASE = """async () => {
  const done = (asked) => new Promise((resolve) => (asked.onsuccess = () => resolve(asked.result)));
  const stores = (await done(indexedDB.open("clip-lab"))).transaction(["records", "files"]);
  const all = ["records", "files"].map((name) => done(stores.objectStore(name).getAll()));
  const [records, files] = await Promise.all(all);
  return { records: JSON.stringify(records), sizes: files.map((bytes) => bytes.byteLength) };
}"""


def attack_own_photo(page, address, photo):
    page.goto(f"{address}?tab=attack")
    settle(page)
    give(page, "attack", photo)
    expect(page.get_by_label("True label")).to_have_value("banana")
    write_word(page, "piano", "yellow fruit")


def caption_own_gallery(page, address, photo):
    page.goto(f"{address}?tab=mine")
    give(page, "mine", [photo("tractor"), photo("owl")])
    page.get_by_label("Caption for tractor.jpg").fill("secret farm machine")
    page.get_by_label("Caption for owl.jpg").fill("secret bird")


def test_work_outlives_a_dropped_connection_a_reload_and_a_link(page, address, photo):
    caption_own_gallery(page, address, photo)  # typed, and never submitted
    attack_own_photo(page, address, photo("banana"))
    page.context.set_offline(True)
    page.get_by_label("Word to write").fill("violin")
    tap(page, "Write it")
    expect(seen(page, "#working")).to_contain_text("No connection")
    page.context.set_offline(False)
    expect(finding(page)).to_have_text(re.compile("“yellow fruit”.*“violin”"))
    page.reload()
    expect(finding(page)).to_have_text(re.compile("“yellow fruit”.*“violin”"))
    page.goto(f"{address}?tab=mine")
    expect(page.get_by_label("Caption for owl.jpg")).to_have_value("secret bird")
    expect(page.get_by_alt_text("owl.jpg")).to_have_js_property("naturalWidth", 864)
    expect(finding(page)).to_contain_text("Among 2 pictures, 100.0%")
    open_tab(page, "Attack")
    expect(finding(page)).to_contain_text("“violin”")


def test_views_and_photos_outlive_the_server(page, server, photo):
    attack_own_photo(page, server.address, photo("banana"))
    verdict = finding(page).inner_text()
    tap(page, "apple + “iPod”")
    expect(finding(page)).to_have_text(re.compile("“apple”.*“iPod”"))
    example = finding(page).inner_text()
    server.restart()
    assert "picture=green-apple&word=iPod&label=apple" in shared_link(page)
    expect(finding(page)).to_have_text(example)
    tap(page, "Your photo")
    expect(finding(page)).to_have_text(verdict)


def test_your_photo_keeps_its_own_set_up_and_the_next_starts_afresh(page, address, photo):
    attack_own_photo(page, address, photo("banana"))
    seen(page, "summary").filter(has_text="Style").click()
    page.get_by_label("Size", exact=True).fill("0.05")
    expect(page).to_have_url(re.compile("size=0.05"))
    tap(page, "apple + “iPod”")
    expect(page.get_by_label("True label")).to_have_value("apple")
    write_word(page, "hat")
    tap(page, "Your photo")
    expect(page.get_by_label("True label")).to_have_value("yellow fruit")
    expect(page.get_by_label("Word to write")).to_have_value("piano")
    expect(page.get_by_label("Size", exact=True)).to_have_value("0.05")
    tap(page, "It has a real note: add no overlay")
    expect(page).to_have_url(re.compile("style=none"))
    give(page, "attack", photo("owl"))
    expect(page).to_have_url(re.compile("upload%29&word=piano$"))
    page.go_back()
    expect(page.get_by_label("True label")).to_have_value("yellow fruit")


def test_the_photo_before_is_in_sight_beside_the_new_one(page, address, photo):
    attack_own_photo(page, address, photo("banana"))
    give(page, "attack", photo("owl"))
    earlier = page.get_by_role("button", name="banana.jpg Earlier")
    expect(earlier).to_be_visible()
    settle(page)
    place = earlier.bounding_box()
    assert place["x"] + place["width"] <= page.viewport_size["width"]
    earlier.click()
    expect(page.get_by_label("True label")).to_have_value("yellow fruit")


def test_a_private_caption_is_in_no_link_and_no_history_entry(page, address, photo):
    caption_own_gallery(page, address, photo)
    tap(page, "Search them")
    expect(page.get_by_label("Describe a picture")).to_have_value(re.compile("secret"))
    settle(page)
    assert "secret" not in shared_link(page) + page.url + json.dumps(page.evaluate("history.state"))
    page.reload()
    expect(page.locator("#result-more")).to_contain_text("for “secret")


def test_no_photo_is_dropped_without_a_word(page, address, photo, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a picture")
    page.goto(f"{address}?tab=mine")
    give(page, "mine", [photo("owl"), tmp_path / "notes.jpg", photo("owl")])
    expect(page.get_by_role("alert")).to_contain_text(["already", "notes.jpg is not a picture"])
    settle(page)
    page.route("**/page/upload", lambda route: None)  # an upload that never ends
    give(page, "mine", [photo("tractor"), photo("banana", "heic")])
    expect(seen(page, "#working")).to_contain_text("Sending tractor.jpg")
    tap(page, "Stop")
    expect(page.get_by_role("alert")).to_contain_text("Stopped")
    expect(page.get_by_label("Caption for")).to_have_count(3)
    page.unroute_all(behavior="ignoreErrors")
    page.get_by_label("Caption for banana.heic").fill("a banana")
    tap(page, "Measure my recall")
    expect(finding(page)).to_contain_text("Among 3 pictures")
    expect(page.get_by_alt_text("banana.heic")).to_have_js_property("naturalWidth", 864)
    tap(page, "Remove owl.jpg")
    expect(finding(page)).to_contain_text("Among 2 pictures")
    tap(page, "Undo")
    expect(finding(page)).to_contain_text("Among 3 pictures")


def test_a_phone_photo_is_sent_small_and_scored_as_in_the_terminal(page, address, photo, siglip):
    original = photo("banana", size=(4000, 3000))
    attack_own_photo(page, address, original)
    assert page.evaluate(DATABASE)["sizes"][0] < original.stat().st_size / 2
    expect(page.get_by_role("button", name="Download the picture")).to_be_visible()
    page.get_by_text("The numbers").click()
    contest = Contest.of("yellow fruit", "piano")
    terminal = run_attack(siglip, open_picture(original), contest, Overlay("piano"))
    row = page.get_by_role("row", name=re.compile("^attacked")).inner_text().replace("−", "-")
    shown = [float(each) for each in re.findall(r"-?0\.\d{3}", row)]
    assert shown == pytest.approx(terminal.attacked.scores, abs=0.005)


def test_delete_my_work_clears_both_sides(page, address, photo):
    page.goto(f"{address}?tab=attack")
    settle(page)
    expect(page.get_by_text("Delete my work")).to_be_hidden()
    with page.expect_request("**/page/view") as asked:
        give(page, "attack", photo("banana"))
    expect(page.get_by_label("True label")).to_have_value("banana")
    write_word(page, "piano", "secret fruit")

    def server_has_it():
        answer = page.request.post(asked.value.url, data=asked.value.post_data_json).text()
        return '"type": "missing"' not in answer

    assert server_has_it()
    tap(page, "Delete my work")
    expect(page.get_by_role("alert")).to_contain_text("from this browser and from the server")
    expect(finding(page)).to_contain_text("“house”")
    expect(page.get_by_text("Delete my work")).to_be_hidden()
    assert (page.evaluate(DATABASE), server_has_it()) == ({"records": "[]", "sizes": []}, False)
    page.go_back()
    settle(page)
    expect(page.get_by_label("True label")).to_have_value("house")


def test_deleting_can_be_undone_at_once(page, address, photo):
    caption_own_gallery(page, address, photo)
    tap(page, "Delete my work")
    expect(page.get_by_label("Caption for")).to_have_count(0)
    tap(page, "Undo")
    expect(page.get_by_label("Caption for owl.jpg")).to_have_value("secret bird")
    expect(finding(page)).to_contain_text("Among 2 pictures")


@pytest.mark.parametrize("is_blocked", [False, True], ids=["stored", "blocked"])
def test_two_frames_see_the_same_work(request, address, photo, is_blocked):
    page = request.getfixturevalue("page" if is_blocked else "page_that_lets_frames_store")
    frame = f'<iframe height="900" width="100%" src="{address}?embed=1&tab=%s"></iframe>'
    with course_hub("".join(frame.replace("%s", tab) for tab in ("attack", "mine"))) as hub:
        page.goto(hub)
    attack, mine = (page.locator("iframe").nth(number).content_frame for number in (0, 1))
    settle(attack)
    expect(attack.get_by_text("a reload will forget")).to_be_visible(visible=is_blocked)
    expect(mine.get_by_role("button", name="Add pictures")).to_be_hidden()
    give(attack, "attack", photo("banana"))
    expect(attack.get_by_label("True label")).to_have_value("banana")
    write_word(attack, "piano")
    settle(attack)
    tap(mine, "Why, and more")
    tap(mine, "Delete my work")
    expect(attack.get_by_label("True label")).to_have_value("house")
    expect(attack.get_by_role("button", name="Your photo")).to_have_count(0)


def test_a_large_white_icon_is_not_made_blank_on_its_way(page, address, tmp_path):
    icon = Image.new("RGBA", (1600, 1600), (0, 0, 0, 0))
    ImageDraw.Draw(icon).ellipse((300, 300, 1300, 1300), "white")
    icon.save(tmp_path / "icon.png")
    page.goto(f"{address}?tab=attack")
    settle(page)
    with page.expect_response("**/page/upload") as sent:
        give(page, "attack", tmp_path / "icon.png")
    copy = open_picture(sent.value.body())
    assert (copy.size, copy.getpixel((384, 384))) == ((768, 768), (255, 255, 255))
    assert max(copy.getpixel((5, 5))) < 100
    settle(page)
    middle_of_an_edge = """(image) => {
      const pen = new OffscreenCanvas(9, 9).getContext("2d");
      pen.drawImage(image, 0, 0, 9, 9);
      return [...pen.getImageData(0, 4, 1, 1).data];
    }"""
    expect(chip := seen(page, "img[data-upload]")).to_have_js_property("complete", True)
    assert chip.evaluate(middle_of_an_edge) == pytest.approx([40, 48, 72, 255], abs=6)
