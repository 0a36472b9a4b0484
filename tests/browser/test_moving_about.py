"""Back, Forward, taps that lead elsewhere, and views that cannot be shown yet."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.phone import (
    finding,
    give,
    open_tab,
    search,
    seen,
    settle,
    tap,
)
from tests.serving import Server
from tests.support import save_gallery


def chosen_tab(page):
    return page.get_by_role("tab", selected=True)


def test_back_and_forward_walk_the_views(page, address):
    page.goto(f"{address}?query=a+boat")
    settle(page)
    search(page, "a zebra")
    expect(page).to_have_url(re.compile("zebra"))
    open_tab(page, "Probe")
    open_tab(page, "Attack")
    page.go_back()
    expect(chosen_tab(page)).to_have_text("Probe")
    expect(finding(page)).to_contain_text("outside chance")
    for query in ("a zebra", "a boat"):
        page.go_back()
        expect(page.get_by_label("Describe a picture")).to_have_value(query)
    for _ in range(3):
        page.go_forward()
    expect(finding(page)).to_contain_text("Fooled")


def test_a_result_in_by_picture_is_searched_from(page, address):
    page.goto(f"{address}?tab=image&picture=zebra")
    first = seen(page, ".tiles img").first
    name = first.get_attribute("alt")
    first.click()
    tap(page, "Find pictures like this")
    expect(seen(page, ".asked-with img")).to_have_attribute("alt", name)
    open_tab(page, "Recall")
    expect(chosen_tab(page)).to_have_text("Recall")
    expect(finding(page)).to_contain_text("Among 325 pictures")


def test_gold_is_ranked_in_the_list_that_is_shown(page, address):
    page.goto(f"{address}?query=a+boat")
    settle(page)
    page.get_by_label("Describe a picture").fill("a striped hor")
    seen(page, ".mark").nth(1).click()
    expect(finding(page)).to_contain_text("The right picture is at rank 2 of")
    expect(page.locator("#result-more")).to_contain_text("Top 5 for “a boat”")
    expect(page.get_by_label("Describe a picture")).to_have_value("a striped hor")


def test_a_mistake_leaves_the_last_result_and_is_named_beside_its_control(page, address, tmp_path):
    page.goto(f"{address}?query=a+boat")
    settle(page)
    search(page, " ")
    expect(page.locator(".ask + [role=alert]")).to_have_text("The query is empty.")
    expect(seen(page, ".tiles img")).to_have_count(5)
    open_tab(page, "Attack")
    verdict, link = finding(page).inner_text(), page.url
    (tmp_path / "notes.jpg").write_text("not a picture")
    give(page, "attack", tmp_path / "notes.jpg")
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg is not a picture")
    expect(page.get_by_role("button", name=re.compile("Your photo|Delete"))).to_have_count(0)
    page.get_by_label("Word to write").fill("house")
    tap(page, "Write it")
    expect(page.get_by_role("alert")).to_contain_text("are both “house”")
    expect(page.get_by_label("Word to write")).to_have_value("house")
    assert (finding(page).inner_text(), page.url) == (verdict, link)


@pytest.mark.parametrize(
    "refusal",
    [
        {"body": f"data: {json.dumps({'type': 'wait', 'text': 'The lab is busy.'})}\n\n"},
        {"status": 503},  # from a proxy
    ],
    ids=["lab", "proxy"],
)
def test_a_view_that_was_refused_as_busy_fills_in(page, address, refusal):
    page.route("**/page/view", lambda route: route.fulfill(**refusal))
    page.goto(f"{address}?tab=search")
    expect(seen(page, "#working")).to_contain_text("busy")
    page.unroute("**/page/view")
    expect(finding(page)).to_contain_text("The nearest of 325")
    expect(page.locator("#working")).to_be_hidden()


def test_a_new_folder_is_searched_as_it_is_indexed(page, tiny_clip, tmp_path):
    options = [f"--model={tiny_clip}", "--only", f"--gallery={save_gallery(tmp_path / 'new', 12)}"]
    with Server(
        tmp_path, *options, "--gallery=people", script="tests/browser/held_server.py"
    ) as lab:
        page.goto(lab.address)
        expect(page.get_by_role("tabpanel")).to_contain_text("covers 4 of its 12 pictures")
        waiting = page.context.new_page()
        waiting.goto(f"{lab.address}?tab=recall&gallery=new")
        expect(seen(waiting, "#working")).to_contain_text("Not ready yet")
        (tmp_path / "go").touch()
        expect(finding(waiting)).to_contain_text("Among 12 pictures")
        expect(waiting.get_by_text("Not ready yet")).to_be_hidden()
        expect(finding(page)).to_contain_text("of 12")
        expect(page.get_by_text("still being indexed")).to_have_count(0)


@pytest.mark.parametrize("way_back", ["tab", "Back"])
def test_an_attack_that_was_left_unanswered_is_taken_up_again(page, address, way_back):
    page.goto(f"{address}?tab=attack")
    settle(page)
    page.context.set_offline(True)
    page.get_by_label("Word to write").fill("carrot")
    tap(page, "Write it")
    page.get_by_role("tab", name="Search").click()
    page.context.set_offline(False)
    settle(page)
    page.go_back() if way_back == "Back" else open_tab(page, "Attack")
    expect(finding(page)).to_contain_text("“carrot”")
