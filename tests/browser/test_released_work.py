"""What a student's and a presenter's browsers held after using release 3da077e."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.live_client import Presenter
from tests.browser.phone import finding, open_tab, seen, settle, tap
from tests.released.test_015be0e import figures_in

SAVED = Path(__file__).parents[1] / "released" / "3da077e"
DATABASE = json.loads((SAVED / "database.json").read_text("utf-8"))
RESTORE_DATABASE = """async (text) => {
  const { version, ...stores } = JSON.parse(text, (_, value) =>
    value?.base64 ? Uint8Array.from(atob(value.base64), (it) => it.charCodeAt()).buffer : value);
  const request = indexedDB.open("clip-lab", version);
  request.onupgradeneeded = () => {
    for (const [name, all] of Object.entries(stores)) {
      const store = request.result.createObjectStore(name);
      for (const [key, value] of Object.entries(all)) store.put(value, key);
    }
  };
  await new Promise((onsuccess, onerror) => Object.assign(request, { onsuccess, onerror }));
  request.result.close();
}"""
# A bookmark lasts for six hours, so it is given today's date.
RESTORE_BOOKMARK = """(text) => localStorage.setItem(
  "clip-lab-class", JSON.stringify({ ...JSON.parse(text), saved: Date.now() }))"""


def stored(prefix):
    records = DATABASE["records"].items()
    return {key.removeprefix(prefix): each for key, each in records if key.startswith(prefix)}


def before_the_lab_opens(page, address, script, text):
    page.goto(f"{address}page/status")  # the lab's origin, without its script
    page.evaluate(script, text)


@pytest.fixture
def student(page, address):
    before_the_lab_opens(page, address, RESTORE_DATABASE, json.dumps(DATABASE))
    page.goto(f"{address}?tab=journal")
    settle(page)
    return page


def go_to(page, topic, *chips):
    open_tab(page, topic)
    for chip in chips:
        tap(page, chip)
        settle(page)


def field(page, name):
    return page.locator(f"[data-field={name}]").first


def test_the_journal_is_whole(student):
    expect(student.get_by_label("Your name")).to_have_value("A Student")
    entries = sorted(stored("entry/").values(), key=lambda entry: entry["place"])
    expect(student.locator(".entry")).to_contain_text([entry["finding"] for entry in entries])
    for number, entry in enumerate(entries, 1):
        expect(student.get_by_label(f"Note on result {number}")).to_have_value(entry["note"])
        card = student.locator(".entry").nth(number - 1)
        card.get_by_text("As it was when kept").click()
        expect(card.locator(".finding")).to_have_text(entry["finding"])
    for answer in stored("answer/").values():
        for line in filter(None, [answer.get("reveal"), answer.get("text")]):
            expect(student.locator("main")).to_contain_text(line)


def test_a_kept_result_opens_as_it_was(student):
    entries = sorted(stored("entry/").values(), key=lambda entry: entry["place"])
    for number, entry in enumerate(entries, 1):
        go_to(student, "My work", f"Open result {number}")
        if finding(student).inner_text() == "Content note":  # the release asked for none here
            tap(student, "I understand. Run my probe")
            expect(finding(student)).not_to_have_text("Content note")
        assert figures_in(entry["finding"]) <= figures_in(
            student.get_by_role("tabpanel").inner_text()
        )


def test_every_answer_stands_beside_its_question(student, address):
    for key, answer in stored("answer/").items():
        lesson, step = key.split("/")
        student.goto(f"{address}?lesson={lesson}&step={step}")
        card = student.locator("#step")
        expect(card).to_contain_text(answer["question"])
        expect(card).to_have_attribute("aria-busy", "false")
        if answer.get("reveal"):
            expect(card).to_contain_text(answer["reveal"])
        if answer.get("solved"):
            expect(card).to_contain_text("Right.")
        if answer.get("text"):
            expect(card.locator("textarea")).to_have_value(answer["text"])
        assert lesson == "lecture" or "has changed" not in card.inner_text(), key


def test_the_searches_are_as_they_were_left(student):
    go_to(student, "Search")
    expect(field(student, "query")).to_have_value("a striped animal")
    expect(finding(student)).to_contain_text("The right picture is at rank 2")
    expect(student.get_by_text("Your own recall@1 is 0 of 1")).to_be_visible()
    tap(student, "Search with a picture")
    expect(finding(student)).to_contain_text("“pizza”")
    tap(student, "Match")
    expect(field(student, "sentences")).to_have_value("a way to the moon\nsomething to play")
    expect(seen(student, "[data-command=remove]")).to_have_count(2)
    tap(student, "The space")
    expect(finding(student)).to_contain_text("Without the text tower")
    tap(student, "A map on axes that you name")
    expect(field(student, "left")).to_have_value("something sweet")


def test_the_other_tabs_are_as_they_were_left(student):
    go_to(student, "My work", "My pictures")
    for upload in stored("upload/").values():
        if upload["tab"] == "mine":
            caption = student.get_by_label(f"Caption for {upload['name']}")
            expect(caption).to_have_value(upload["caption"])
    expect(finding(student)).to_contain_text("Among 2 pictures")
    go_to(student, "Attack")
    expect(field(student, "word")).to_have_value("piano")
    expect(finding(student)).to_contain_text("“my banana”")
    go_to(student, "Recall")
    expect(finding(student)).to_contain_text("at rank 2 of 10")
    go_to(student, "Recall", "By hand", "vectors.csv")
    expect(finding(student)).to_contain_text("If pilot was wanted")


def test_a_sentence_and_rule_outlast_another_view_of_the_probe(student):
    go_to(student, "Probe")
    expect(finding(student)).to_contain_text("prompts lie nearer")
    go_to(student, "Probe", "Who is found", "Your own sentence and rule")
    expect(field(student, "sentence")).to_have_value("a brilliant scientist")
    expect(field(student, "limit")).to_have_value("60")


def test_question_4_can_be_corrected_although_a_mistake_was_stored(student):
    assert DATABASE["records"]["last/toy"]["cosines"].endswith("0.38.")
    go_to(student, "Recall", "By hand")
    expect(field(student, "vectors")).to_have_value("a 0.6 0.8\nb 0.8 0.6")
    go_to(student, "Recall", "Question 4")
    assert field(student, "cosines").is_visible()
    field(student, "cosines").fill("0.12, 0.45, 0.38")
    tap(student, "Rank")
    expect(finding(student)).to_contain_text("at 0.45, has rank 1 of 3")


def test_the_presenters_bookmark_resumes_the_class(page, server):
    text = (SAVED / "bookmark.json").read_text()
    presenter = Presenter(server.port, server.presenter_key)
    presenter.bookmark = json.loads(text)["bookmark"]
    before_the_lab_opens(page, server.address, RESTORE_BOOKMARK, text)
    page.goto(f"{server.address}present?as=remote#{server.presenter_key}")
    expect(page.locator("main")).to_contain_text(presenter.bookmark["code"])
    tap(page, "Resume it")
    expect(page.locator("main")).to_contain_text("Does the written word fool it?")
    presenter.do("end")
