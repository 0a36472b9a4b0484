"""Phone -> laptop -> phone."""

import itertools
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from tests.browser.phone import open_tab, settle, tap
from tests.browser.test_lessons import NAME, at_step, downloaded, keep, solve, write
from tests.released.test_3da077e import JOURNAL

PLAY = Path(__file__).with_name("three_devices.js").read_text()
KINDS = ["write", "predict", "try", "keep", "note", "move", "remove", "open"]
DEVICE = st.integers(0, 2)
MOVES = st.lists(
    st.tuples(DEVICE, st.sampled_from(KINDS), DEVICE, st.sampled_from(["", "x", "y", "x y"])),
    max_size=14,
)


def played(page, moves):
    return page.evaluate(PLAY, [list(move) for move in moves])


def test_order_and_repetition_do_not_matter(page, address):
    page.goto(f"{address}?tab=toy")
    settle(page)

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(MOVES)
    def holds(moves):
        outcome = played(page, moves)
        first, *others = outcome["all"]
        assert others == [first] * len(others)
        for device, key in itertools.product(outcome["devices"], "ab"):
            if device["answers"].get(key, {}).get("solved"):
                assert first["answers"][key]["solved"]

    holds()
    # The later change wins although its clock is behind, and only a true conflict keeps both.
    handed_on = [(0, "write", 0, "typo and more"), (2, "open", 0, ""), (2, "write", 0, "fixed")]
    assert played(page, handed_on)["all"][0]["answers"]["a"]["text"] == "fixed"
    apart = [*handed_on, (0, "write", 0, "other")]
    assert played(page, apart)["all"][0]["answers"]["a"]["text"] == "fixed\n\nother"
    cut_and_extended = [(0, "write", 0, "at first and more"), (1, "write", 0, "at")]
    assert (
        played(page, cut_and_extended)["all"][0]["answers"]["a"]["text"]
        == "at\n\nat first and more"
    )
    assert played(page, [(1, "remove", 0, "")])["all"][0]["entries"] == []
    (entry,) = played(page, [(0, "note", 0, "unseen"), (1, "remove", 0, "")])["all"][0]["entries"]
    assert entry["note"] == "unseen"


def test_two_devices_through_their_files(browser, page, address, tmp_path):
    def go(device, step, title):
        device.goto(f"{address}?lesson=homework&step={step}")
        at_step(device, title)

    def saved(device, name):
        device.goto(f"{address}?tab=journal")
        return downloaded(device, "Download my hand-in", tmp_path / name)

    def opens(device, file):
        device.goto(f"{address}?tab=journal")
        settle(device)
        device.locator("[data-opens-journal]").set_input_files(file)

    phone, laptop = page, browser.new_context().new_page()
    go(phone, "rank", "One query")
    phone.get_by_label("Your name").fill(NAME)
    tap(phone, "Start")
    solve(phone, "rank", "rank", slip="7")
    go(phone, "towers", "A missing tower")
    write(phone, "The imgae tower. A sentence too many.")
    keep(phone, 1)
    opens(laptop, saved(phone, "first"))
    expect(laptop.get_by_text("You now have 1 kept and 2 answered.")).to_be_visible()
    go(phone, "rank", "One query")
    solve(phone, "rank", "rank", attempt=1)
    go(phone, "towers", "A missing tower")
    write(phone, "The image tower.")
    open_tab(phone, "My work")
    tap(phone, "Remove result 1")
    for device, letter in ((phone, "p"), (laptop, "l")):
        go(device, "misses", "The misses")
        write(device, letter * 4000)
    opens(phone, saved(laptop, "second"))
    expect(phone.get_by_text("on two devices in “The misses”. Both are there")).to_be_visible()
    expect(phone.locator(".entry")).to_have_count(0)
    expect(phone.locator("[data-key='homework/rank']")).to_contain_text("The homework: done")
    both = "p" * 4000 + "\n\n" + "l" * 4000
    expect(phone.locator(".written")).to_have_text(["The image tower.", both])
    assert both in saved(phone, "third").read_text()

    opens(phone, JOURNAL)
    expect(phone.get_by_role("alert")).to_contain_text("the journal of Test Student, and this one")
    expect(phone.locator(".entry")).to_have_count(0)
    tap(phone, "Open it anyway")
    expect(phone.locator(".entry")).to_have_count(2)
    tap(phone, "Undo")
    expect(phone.locator(".written")).to_have_text(["The image tower.", both])
    laptop.context.close()
