"""Slow links and double taps: what was accepted stays, and what is sent is what is seen."""

import contextlib
import re

from playwright.sync_api import expect

from clip_lab.course import exercises
from tests.browser.phone import finding, give, search, seen, settle, tap, write_word


@contextlib.contextmanager
def held(page, route):
    """Requests to that route go out only at the end."""
    waiting = []
    page.route(f"**/page/{route}", lambda each: waiting.append(each))
    yield waiting
    page.unroute(f"**/page/{route}")
    for each in waiting:
        with contextlib.suppress(Exception):  # the page has given it up, or it has gone on
            each.continue_()


def tap_twice(page, button):
    """As a browser that counts no taps would: at one place, whatever is there by then."""
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    page.evaluate(
        """async ([clientX, clientY]) => {
            for (const _ of [1, 2]) {
                const tap = new MouseEvent("click", {bubbles: true, detail: 1, clientX, clientY});
                document.elementFromPoint(clientX, clientY).dispatchEvent(tap);
                await new Promise((go) => setTimeout(go, 60));
            }
        }""",
        [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2],
    )


def test_a_mistake_stays_in_its_own_box(page, address):
    page.goto(f"{address}?tab=toy&view=cosines")
    box, verdict = page.get_by_label("cosine with each picture"), finding(page).inner_text()
    box.fill("0.38.")
    tap(page, "Question 5")
    expect(page.get_by_text("has length 1 already")).to_be_visible()
    tap(page, "Question 4")
    expect(finding(page)).to_have_text(verdict)
    expect(box).to_have_value("0.38.")
    page.reload()
    expect(finding(page)).to_have_text(verdict)


def test_each_picture_keeps_its_attack_and_a_typed_label_stays_behind(page, address, photo):
    page.goto(f"{address}?tab=attack")
    settle(page)
    write_word(page, "carrot")
    page.get_by_label("True label").fill("not sent")
    give(page, "attack", photo("lemon"))
    expect(page.get_by_label("True label")).to_have_value("lemon")
    tap(page, "Your house + “carrot”")
    expect(page).to_have_url(re.compile("picture=house.*&word=carrot&label=house"))


def test_share_waits_for_a_running_change(page, address):
    page.goto(f"{address}?query=a+boat")
    settle(page)
    with held(page, "view"):
        search(page, "a zebra")
        tap(page, "Share this view")
    expect(seen(page, ".share textarea").first).to_have_value(re.compile("zebra"))


def test_a_right_answer_outlasts_next_and_a_reload(page, address):
    page.goto(f"{address}?lesson=homework&step=average")
    page.get_by_label("Your name").fill("A Student")
    tap(page, "Start")
    for part in exercises.draw("recall", "A Student", "homework/average", 0).parts:
        page.get_by_label(part.label).fill(str(part.answer))
    page.route("**/page/step", lambda route: route.abort())
    tap(page, "Check")
    tap(page, "Next")
    page.reload()
    page.unroute("**/page/step")
    tap(page, "Back")
    expect(page.locator(".working")).to_contain_text("Right.")


def test_a_double_tap_does_one_thing(page, address, photo):
    page.goto(f"{address}?lesson=lecture")
    page.get_by_label("Your prediction").fill("2")
    page.get_by_role("button", name="Commit").dblclick()
    expect(page.locator(".reveal")).to_contain_text("quarter most like")
    page.goto(f"{address}?tab=mine")
    settle(page)
    give(page, "mine", [photo(name) for name in ("owl", "lemon", "tractor")])
    expect(finding(page)).to_contain_text("Caption your pictures")
    tap_twice(page, page.get_by_role("button", name="Remove owl.jpg"))
    settle(page)
    expect(page.locator(".own")).to_have_count(2)


def test_stopping_an_upload_leaves_the_list(page, address, photo):
    page.goto(f"{address}?tab=mine")
    settle(page)
    with held(page, "view"):
        give(page, "mine", [photo("owl"), photo("lemon")])
        tap(page, "Stop")
        expect(page.get_by_role("alert")).to_contain_text("Stopped.")
        expect(page.locator(".own")).to_have_count(2)


def test_a_mark_counts_at_once_and_its_verdict_comes_back(page, address):
    page.goto(f"{address}?query=a+boat")
    settle(page)
    with held(page, "view"):
        seen(page, ".mark").nth(1).click()
        search(page, "a zebra")
    expect(page.locator("#result-more")).to_contain_text("Top 5 for “a zebra”")
    expect(page.get_by_role("row", name="a boat").get_by_role("cell").first).to_have_text("2")
    search(page, "a boat")
    expect(finding(page)).to_contain_text("The right picture is at rank 2 of")


def test_back_returns_to_the_place_on_the_page(page, address):
    page.goto(f"{address}?query=a+boat&k=50")
    picture = seen(page, ".tiles button.bare").nth(30)
    picture.click()
    onward = page.get_by_role("button", name="Find pictures like this")
    onward.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    onward.click()
    expect(finding(page)).to_contain_text("The nearest caption")
    page.go_back()
    page.wait_for_function("place => place > 1000 && Math.abs(scrollY - place) < 2", arg=place)


def test_an_unsent_answer_stays_and_a_bad_one_is_named(page, address):
    page.goto(f"{address}?lesson=homework&step=average")
    page.get_by_label("Your name").fill("A Student")
    tap(page, "Start")
    page.get_by_label("Recall@1").fill("0.5")
    page.get_by_label("Recall@5").fill("abc")
    tap(page, "Next")
    expect(page.get_by_label("cos(q, a)")).to_be_visible()
    page.get_by_role("button", name="Back").press("Enter")
    expect(page.get_by_label("Recall@1")).to_have_value("0.5")
    tap(page, "Check")
    expect(page.get_by_role("alert")).to_contain_text("needs a number")


def test_typed_sentences_outlast_another_photo_and_own_vectors_an_exercise(page, address, photo):
    page.goto(f"{address}?tab=match")
    settle(page)
    for name in ("owl", "lemon"):
        give(page, "match", photo(name))
        expect(page.get_by_role("button", name=f"Remove {name}.jpg")).to_be_visible()
        if name == "owl":
            page.get_by_label("The sentences").fill("a bird")
    expect(page.get_by_label("The sentences")).to_have_value("a bird")
    page.goto(f"{address}?tab=toy")
    page.get_by_label("Vectors:").fill("up 0 1\nacross 1 0")
    tap(page, "Rank")
    expect(finding(page)).to_contain_text("the nearest is up")
    tap(page, "Question 5")
    tap(page, "Your vectors")
    expect(page.get_by_label("Vectors:")).to_have_value("up 0 1\nacross 1 0")
