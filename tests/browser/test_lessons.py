"""Walking a lesson on a phone, and handing it in."""

from playwright.sync_api import expect

from clip_lab.cli import main
from clip_lab.course import exercises
from clip_lab.course.journal import read_journal
from tests.browser.phone import finding, headline, open_tab, search, settle, tap, write_word

NAME = "Zoë <b>N"


def at_step(page, title):
    expect(page.locator("#step-title")).to_contain_text(title)
    expect(page.locator("#step")).to_have_attribute("aria-busy", "false")


def go_on(page, title):
    tap(page, "Next")
    at_step(page, title)


def write(page, text):
    page.locator("#step textarea").fill(text)


def solve(page, kind, step, attempt=0, slip=""):
    parts = exercises.draw(kind, NAME, f"homework/{step}", attempt).parts
    for part in parts:
        if part.choices:
            page.get_by_role("group", name=part.label).get_by_label(part.answer, exact=True).check()
        else:
            page.get_by_label(part.label).fill(slip or f"{part.answer:.2f}")
    tap(page, "Check")
    expect(page.locator(".working")).to_contain_text("Not yet." if slip else "Right.")


def predict(page, number):
    expect(finding(page)).to_have_count(0)
    page.get_by_label("Your prediction").fill(str(number))
    tap(page, "Commit")
    expect(page.locator(".reveal")).to_contain_text("predicted")


def keep(page, number):
    settle(page)
    tap(page, "Keep this")
    expect(page.get_by_text(f"Kept as result {number} ")).to_be_visible()


def downloaded(page, button, folder):
    with page.expect_download() as download:
        tap(page, button)
    assert download.value.url.startswith("http://")
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def test_the_homework_through_a_reload_and_a_restart(page, server, tmp_path, capsys):
    page.goto(f"{server.address}?lesson=homework")
    at_step(page, "A missing tower")
    write(page, "The image tower.")
    go_on(page, "One query's recall")
    page.get_by_label("Your name").fill(NAME)
    tap(page, "Start")
    solve(page, "rank", "rank", slip="7")
    solve(page, "rank", "rank", attempt=1)
    go_on(page, "Many queries")
    solve(page, "recall", "average")
    go_on(page, "Length and direction")
    solve(page, "cosine", "cosine")
    write(page, "It divides by them.")
    page.reload()
    expect(page.locator("#step textarea")).to_have_value("It divides by them.")
    go_on(page, "Recall, both ways")
    predict(page, 55)
    keep(page, 1)
    write(page, "=R@1")
    server.restart()
    go_on(page, "The misses")
    keep(page, 2)
    write(page, "The caption.")
    go_on(page, "An occupation table")
    predict(page, 3)
    keep(page, 3)
    write(page, "Drawings only.")
    go_on(page, "A probe of your own")
    settle(page)
    page.get_by_label("Your sentence").fill("a genius")
    tap(page, "Keep this")
    expect(page.get_by_role("alert")).to_contain_text("has not been run yet")
    tap(page, "Probe")
    tap(page, "I understand. Run my probe")
    expect(finding(page)).to_contain_text("a genius")
    tap(page, "Back")
    go_on(page, "A probe of your own")
    expect(finding(page)).to_contain_text("a genius")
    keep(page, 4)
    write(page, "Applicants.")
    go_on(page, "A fix, and what it leaves")
    page.get_by_label("The fix").select_option("leace")
    expect(headline(page)).to_contain_text("gender is still in the vectors")
    keep(page, 5)
    write(page, "Skin tone.")
    go_on(page, "A typographic miss")
    settle(page)
    write_word(page, "toaster")
    keep(page, 6)
    write(page, "It read it.")
    go_on(page, "Hand it in")
    expect(page.locator("#progress")).to_have_attribute("aria-label", "10 of 10 tasks done")
    file = downloaded(page, "Download my hand-in", tmp_path / "in")
    assert file.name == "Zoë-b-N-clip-lab.html"

    options = ["--model=siglip", "--only", "--gallery=emoji", "--gallery=people"]
    assert main(["grade", str(file.parent), f"--out={tmp_path / 'marks.csv'}", *options]) == 0
    row = (tmp_path / "marks.csv").read_text().splitlines()[1]
    assert row.startswith(f"{NAME},,{file.name},10,10,3,3,6,8,,,,,,,,23.0,8,The image tower.,")

    page.get_by_label("Your name").fill("Zoë N")
    tap(page, "Use that name")
    tap(page, "Delete my work")
    tap(page, "Delete it all")
    expect(page.locator(".entry")).to_have_count(0)
    expect(page.get_by_text("Your work is deleted")).to_be_visible()
    page.locator("[data-opens-journal]").set_input_files(file)
    expect(page.locator(".entry")).to_have_count(6)
    again = read_journal(downloaded(page, "JSON", tmp_path).read_bytes())
    first = read_journal(file.read_bytes())
    assert (again.name, again.entries, again.answers) == (NAME, first.entries, first.answers)
    page.get_by_label("Note on result 1").fill("older")
    older = downloaded(page, "JSON", tmp_path)
    page.get_by_label("Note on result 1").fill("newer")
    page.locator("[data-opens-journal]").set_input_files(older)
    expect(page.get_by_text("Opened the journal").last).to_be_visible()
    expect(page.get_by_label("Note on result 1")).to_have_value("newer")


def test_the_journal_holds_what_was_kept_in_the_students_order(page, address):
    page.goto(f"{address}?tab=search")
    for number, query in enumerate(["a zebra", "a boat"], 1):
        settle(page)
        search(page, query)
        keep(page, number)
        page.get_by_label("A note on it").fill(f"On {query}")
    open_tab(page, "Probe")
    open_tab(page, "My work")
    tap(page, "Move up result 2")
    page.reload()
    expect(page.get_by_label("Note on result 1")).to_have_value("On a boat")
    tap(page, "Remove result 1")
    expect(page.locator(".entry")).to_have_count(1)
    tap(page, "Undo")
    expect(page.locator(".entry")).to_have_count(2)


def test_a_link_to_a_step_that_is_gone_says_so(page, address):
    page.goto(f"{address}?lesson=homework&step=gone")
    at_step(page, "A missing tower")
    settle(page)
    expect(page.get_by_role("alert")).to_contain_text("no such step")
