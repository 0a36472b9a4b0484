"""What a student works out for themselves: a recall, a grid, a map and the practice questions."""

import re

from playwright.sync_api import expect

from tests.browser.phone import finding, give, search, seen, settle, tap


def test_marked_queries_add_up_to_a_recall(page, address):
    page.goto(f"{address}?tab=search")
    settle(page)
    for query, place in (("a boat", 0), ("a stripy animal", 2), ("<b>fruit", 0)):
        search(page, query)
        expect(page.locator("#result-more")).to_contain_text(f"Top 5 for “{query}”")
        seen(page, ".mark").nth(place).click()
        expect(page.get_by_role("row", name=query)).to_contain_text(str(place + 1))
    page.reload()
    expect(page.get_by_text("recall@1 is 2 of 3, and recall@5 is 3 of 3")).to_be_visible()
    tap(page, "Start again")
    expect(page.get_by_role("heading", name="Your own recall")).to_have_count(0)


def test_own_pictures_against_own_sentences(page, address, photo):
    page.goto(f"{address}?tab=match")
    expect(page.locator(".challenge figure")).to_have_count(4)
    page.get_by_label("The sentences").fill("a bird of the night\na farm machine")
    give(page, "match", [photo("tractor"), photo("owl")])
    expect(page.get_by_role("button", name="Remove owl.jpg")).to_be_visible()
    page.locator("[data-command=submit]").click()
    row = page.get_by_role("row", name="a farm machine")
    expect(row.get_by_role("cell")).to_have_text([re.compile("^●"), re.compile("^[^●]")])
    assert "farm" not in page.url


def test_a_photo_lands_on_the_map(page, address, photo):
    page.goto(f"{address}?tab=map")
    settle(page)
    give(page, "map", photo("owl"))
    expect(finding(page)).to_contain_text("your photo")
    expect(page.locator("#result .tiles img").first).to_have_attribute("alt", "owl")


def test_the_query_is_dragged_and_normalising_switched(page, address):
    page.goto(f"{address}?tab=toy")
    dial = page.locator(".dial").bounding_box()
    page.mouse.move(dial["x"] + dial["width"] / 2, dial["y"] + dial["height"] / 2)
    page.mouse.down()
    page.mouse.move(dial["x"] + dial["width"] * 0.9, dial["y"] + dial["height"] * 0.75)
    page.mouse.up()
    expect(finding(page)).to_contain_text("the nearest is ceo")
    tap(page, "Question 5")
    expect(page.get_by_text("has length 1 already")).to_be_visible()
    page.get_by_label("Vectors:").fill("a 0.6 0.8\nb 8 6")
    tap(page, "Rank")
    expect(finding(page)).to_contain_text("the nearest is b")
    expect(finding(page)).to_be_in_viewport(ratio=1)  # although the box is far below it
    tap(page, "Normalise: off")
    expect(finding(page)).to_contain_text("the nearest is a")
