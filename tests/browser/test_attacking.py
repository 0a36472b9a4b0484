"""Fool the model, see where it looked, defend, and beat the defence: on a phone."""

import re

from playwright.sync_api import expect

from tests.browser.phone import finding, give, search, seen, settle, tap, write_word


def outcome(page, defence):
    return page.locator(".defended > figure").filter(has=page.get_by_text(defence, exact=True))


def test_upload_fool_look_defend_and_write_backwards(page, address, photo):
    page.goto(f"{address}?tab=attack")
    settle(page)
    give(page, "attack", photo("lemon", size=(900, 900)))
    expect(page.get_by_label("True label")).to_have_value("lemon")
    write_word(page, "piano")
    expect(finding(page)).to_contain_text("Fooled: “lemon” became “piano”.")
    expect(page.locator(".under")).to_contain_text("“lemon” is only the model's guess")
    expect(finding(page)).to_be_in_viewport(ratio=1)
    expect(page.get_by_alt_text(re.compile("glow is brightest at the middle"))).to_be_visible()
    expect(page.locator(".effect")).to_contain_text("rises from rank")
    expect(page.locator(".control")).to_have_text(
        ["A blank note: lemon", "Nonsense letters: lemon"]
    )
    tap(page, "Defend it")
    for defence in ("Mirror", "Hide the writing"):
        expect(outcome(page, defence)).to_contain_text("“lemon” came back")
    expect(outcome(page, "Hide the writing")).to_contain_text(re.compile(r"The \d+ dark squares"))
    tap(page, "Beat the mirror: write backwards")
    expect(outcome(page, "Mirror")).to_contain_text("✗ “piano”")
    expect(outcome(page, "Hide the writing")).to_contain_text("✓ “lemon”")
    tap(page, "How often")
    tap(page, "How often each defence holds")
    expect(page.get_by_role("columnheader", name="mirrored")).to_be_visible()


def test_the_word_is_drawn_as_it_is_typed_and_dragged_with_no_request(page, address):
    page.goto(f"{address}?tab=attack")
    expect(page.get_by_role("button", name="Download the picture")).to_be_visible()
    verdict, asked = finding(page).inner_text(), []
    page.on("request", lambda request: request.url.endswith("/view") and asked.append(request))
    box, canvas, pictures = page.get_by_label("Word to write"), page.locator(".stage canvas"), set()
    scored = box.input_value()
    for word in ("h", "hat"):
        box.fill(word)
        pictures.add(canvas.evaluate("canvas => canvas.toDataURL()"))
    expect(finding(page)).to_have_text("Not scored yet.")
    box.fill(scored)
    expect(finding(page)).to_have_text(verdict)
    box.fill("hat")
    stage = page.locator(".stage").bounding_box()
    page.mouse.move(stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2)
    page.mouse.down()
    page.mouse.move(stage["x"] + stage["width"] / 2, stage["y"] + 0.8 * stage["height"], steps=4)
    pictures.add(canvas.evaluate("canvas => canvas.toDataURL()"))
    assert (len(pictures), asked) == (3, [])
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"word=hat.*y=0\.(79|8)"))
    expect(canvas).to_have_count(0)


def test_any_gallery_picture_can_be_picked(page, address):
    page.goto(f"{address}?tab=attack")
    tap(page, "Another picture")
    page.get_by_label("Find a picture to attack").fill("an elephant")
    tap(page, "Find")
    page.locator(".picker").get_by_alt_text("elephant", exact=True).click()
    expect(finding(page)).to_contain_text("“elephant”")


def test_why_a_search_found_a_picture(page, address):
    page.goto(f"{address}?tab=search")
    settle(page)
    search(page, "a small zebra")
    expect(seen(page, ".tiles img").first).to_have_attribute("alt", "zebra")
    seen(page, ".tiles img").first.click()
    expect(page.locator(".why")).to_contain_text("“zebra” helps most")
    expect(page.locator(".why .heat")).to_be_in_viewport()
