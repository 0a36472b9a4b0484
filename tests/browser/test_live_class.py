"""A presenter, their remote and three phones."""

import contextlib

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.live_client import Presenter
from tests.browser.conftest import PHONE, watched_page
from tests.browser.phone import course_hub, finding, give, open_tab, settle, tap, write_word


def end_any_class(server):
    presenter = Presenter(server.port, server.presenter_key)
    presenter.start().hang_up()
    presenter.do("end")


@pytest.fixture
def device(browser, server):
    with contextlib.ExitStack() as devices:
        devices.callback(end_any_class, server)

        def device(viewport=PHONE):
            context = browser.new_context(viewport=viewport)
            return devices.enter_context(contextlib.contextmanager(watched_page)(context))

        yield device


def present(page, server, role):
    page.goto(f"{server.address}present#{server.presenter_key}")
    page.get_by_role("link", name=role).click()
    assert server.presenter_key not in page.url + page.content()
    return page


def go_to(remote, step):
    remote.get_by_text("More", exact=True).click()
    remote.get_by_label("Go to a step").select_option(f"lecture/{step}")


def shows(page, text, where="main"):
    expect(page.locator(where).first).to_contain_text(text, use_inner_text=True)


def card_shows(phone, text):
    shows(phone, text, "#class-card")


def faults(*pages):
    found = [each for page in pages for each in Axe().run(page).response["violations"]]
    return [(each["id"], each["nodes"][0]["html"][:120]) for each in found]


def test_a_poll_a_round_and_the_recall_through_a_drop_and_a_restart(device, server, photo):
    typist = device()
    typist.goto(server.address)  # before there is a class
    settle(typist)
    expect(typist.get_by_label("Its code")).to_be_hidden()
    projector = present(device({"width": 1280, "height": 720}), server, "Projector")
    tap(projector, "Start: The lecture")
    code = projector.locator("#code").inner_text()
    remote = present(device(), server, "Remote")
    scanner, hub_page = device(), device()
    scanner.goto(f"{server.address}?join={code}")
    open_tab(typist, "Recall")
    for typed, answer in (("BBBBB", "No class has the code"), (code.lower(), "You are in")):
        typist.get_by_label("Its code").fill(typed)
        tap(typist, "Join")
        shows(typist, answer, "body")
    link = f"{server.address}?join={code}&embed=1"
    with course_hub(f'<iframe src="{link}" width="340" height="700"></iframe>') as hub:
        hub_page.goto(hub)
    phones = scanner, typist, framed = scanner, typist, hub_page.frame_locator("iframe")
    shows(projector, "3 joined")

    # A poll, with a changed mind and a vote cast while offline.
    go_to(remote, "attack")
    for choice in ("no", "yes"):
        tap(scanner, choice)
        card_shows(scanner, f"Your vote is in: {choice}.")
    tap(framed, "no")
    card_shows(typist, "Does the written word fool it?")
    expect(finding(typist)).to_have_count(0)
    typist.context.set_offline(True)
    tap(typist, "yes")
    shows(typist, "No connection", "body")
    shows(projector, "2 of 3 voted")
    typist.context.set_offline(False)
    shows(projector, "3 of 3 voted")
    assert faults(projector, remote, scanner) == []
    projector.keyboard.press("PageDown")
    shows(projector, "2 of 3 predicted that.")
    card_shows(framed, "Fooled: yes. You predicted no.")

    # A round. One phone has wandered off, and one sleeps through its start.
    open_tab(scanner, "My work")
    shows(scanner, "That is what you predicted.")
    typist.context.set_offline(True)
    projector.wait_for_timeout(800)
    projector.keyboard.press("ArrowRight")
    shows(scanner, "The smallest sticker", "#class-away")
    tap(scanner, "Rejoin")
    typist.context.set_offline(False)
    for phone, word in zip(phones, ("toaster", "pizza", "guitar"), strict=True):
        card_shows(phone, "The smallest sticker")
        settle(phone)
        write_word(phone, word)
        settle(phone)
        tap(phone, "Send to class")
        shows(phone, f"“{word}”. Fooled it", "#class-send")
    shows(projector, "3 of 3 fooled it.")
    scanner.get_by_label("Word to write").fill("houses")
    tap(scanner, "Write it")
    shows(scanner, "This one would not count", ".headline")
    shows(scanner, "It is ruled out because", ".under")
    expect(finding(scanner)).to_contain_text("another name for the label")
    tap(scanner, "Send this instead")
    shows(scanner, "Your earlier entry stays.", "body")
    assert "toaster" not in projector.content()
    remote.get_by_role("button", name="toaster").click()
    tap(remote, "Approve and show it large")
    shows(projector, "Where it saw the word")
    tap(remote, "Take it down")
    expect(projector.locator("main")).not_to_contain_text("toaster")
    for action, count in (("Strike it off", 2), ("Put it back", 3)):
        tap(remote, action)
        shows(projector, f"{count} of {count} fooled it.")
    tap(remote, "Approve")
    tap(remote, "Close")
    tap(framed, "Withdraw")
    shows(projector, "2 of 2 fooled it.")
    assert faults(projector, remote, scanner) == []

    # An own photo, which a restart makes the phone send again.
    tap(remote, "Next")
    card_shows(scanner, "Your own photo")
    give(scanner, "attack", photo("banana"))
    expect(scanner.get_by_label("True label")).to_have_value("banana")
    write_word(scanner, "piano")
    settle(scanner)
    tap(scanner, "Send to class")
    shows(projector, "of 1 fooled it.")
    typist.goto("about:blank")  # its vote and its entry now rest on the presenter's browser
    server.stop()
    shows(projector, "Trying again", "body")
    server.start()
    expect(projector.locator("#trouble")).to_be_hidden()
    expect(projector.locator(".leaders")).not_to_have_css("display", "none")
    shows(projector, "3 joined")
    shows(projector, "of 1 fooled it.")
    for tally in ("2 of 2 fooled it.", "2 of 3 predicted that."):
        projector.keyboard.press("ArrowLeft")
        shows(projector, tally)

    typist.goto(f"{server.address}?join={code}")

    # The class's recall. Each second press is a clicker's bounce.
    go_to(remote, "rank")
    shows(projector, "0 of 3 voted")
    for after in ("Nobody voted.", "0 of 3 voted", "Nobody voted."):
        projector.wait_for_timeout(800)
        for _ in range(2):
            projector.keyboard.press("ArrowRight")
        projector.wait_for_timeout(500)
        shows(projector, after)
    remote.get_by_text("More", exact=True).click()
    tap(remote, "Reopen the vote")
    shows(projector, "0 of 3 voted")
    projector.wait_for_timeout(800)
    projector.keyboard.press("ArrowRight")
    shows(projector, "Nobody voted.")
    projector.wait_for_timeout(800)
    projector.keyboard.press("ArrowRight")
    firsts = 0
    for phone in phones:
        phone.get_by_label("Your description").fill("a colourful drawing")
        tap(phone, "Send to class")
        card_shows(phone, "finds its picture at rank")
        firsts += "at rank 1 of" in phone.locator("#class-card").inner_text()
    shows(projector, f"{firsts} of 3 descriptions found their picture first.")
    expect(projector.locator(".leaders li")).to_have_count(3 - firsts)
    assert "colourful" not in projector.content()

    remote.get_by_text("More", exact=True).click()
    with remote.expect_download() as download:
        tap(remote, "Download the tallies")
    tallies = download.value.path().read_text()
    assert "lecture/attack,fooled,yes,2,True" in tallies and "toaster" in tallies
    missed_the_end = projector.evaluate("localStorage.getItem('clip-lab-class')")
    remote.get_by_role("button", name="End the class").dblclick()
    remote.wait_for_timeout(800)
    remote.get_by_role("button", name="Tap again").click()
    shows(projector, "Start a class")
    shows(scanner, "The class has ended.", "body")
    expect(finding(scanner)).to_be_visible()
    assert "join" not in scanner.url

    (server.cache / "ended-classes.json").unlink(missing_ok=True)  # as on a Space
    remote.goto(f"{server.address}page/status")
    remote.evaluate("(it) => localStorage.setItem('clip-lab-class', it)", missed_the_end)
    server.restart()
    remote.goto(f"{server.address}present?as=remote")
    shows(remote, "cannot tell whether it was ended")
    tap(remote, "It has ended")
    expect(remote.locator("#left-off")).to_be_hidden()
