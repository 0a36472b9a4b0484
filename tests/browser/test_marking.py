"""An evening of marking, on the page that `grade` writes, by keyboard alone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.conftest import watched_page
from tests.grading.essays import Essays, rows_of

NAMES = ["<b>Ada</b>", "=Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Zoë"]
MARKUP = "</script><img src=x onerror=alert(1)>"
SHEETS = {
    "{name}_{id}_{upload}_a.html": (
        "Student,ID,Section,CLIP (8)\nPoints Possible,,,50.00\n",
        "{name},{id},A,\n",
        "{:.2f}".format,
    ),
    "{name}_{id}_assignsubmission_file/{upload}.html": (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n",
        'Teilnehmer/in{id},{name},Abgegeben,,"50,00",-\n',
        lambda mark: f"{mark:.2f}".replace(".", ","),
    ),
}


@pytest.fixture
def desk(browser):
    yield from watched_page(browser.new_context(viewport={"width": 1280, "height": 800}))


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def whose(page):
    return page.locator("#who").inner_text().rpartition(", ")[0]


def save(page, folder):
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(folder / download.value.suggested_filename)


@pytest.mark.parametrize("file", SHEETS, ids=["Canvas", "Moodle"])
def test_ten_hand_ins_through_a_reload_and_a_late_arrival(desk, run, tmp_path, file):
    essays, (header, line, written) = Essays(run, tmp_path), SHEETS[file]
    accounts = {name: {"name": f"stüdent{at}", "id": 10 + at} for at, name in enumerate(NAMES)}

    def hand_in(name, second, upload=1):
        texts = f"{name}: {MARKUP}", second
        essays.hand_in(
            file.format(**accounts[name], upload=upload), name, *texts, saved=str(upload)
        )

    for name in NAMES[:9]:
        hand_in(name, "Nurses.")
    essays.grade()
    desk.goto((tmp_path / "marks.html").as_uri())
    expect(desk.locator("#answer .written")).to_have_text(f"{whose(desk)}: {MARKUP}")
    assert Axe().run(desk).violations_count == 0
    first, order = whose(desk), []
    press(desk, "1 c")
    desk.keyboard.type(f"Say why. {MARKUP}")
    desk.reload()  # in the middle of a comment
    expect(desk.locator("#comment")).to_have_value(f"Say why. {MARKUP}")
    press(desk, "Enter")
    for keys in ("1 Shift+1 Enter", "", *["a"] * 6):
        order.append(whose(desk))
        press(desk, keys) if keys else desk.locator("#none").dblclick()
    expect(desk.locator("#asked")).to_contain_text("Who is harmed?")
    press(desk, "h " + "a " * 9)
    assert not any(name in desk.locator("body").inner_text() for name in NAMES)
    press(desk, "h p")
    desk.get_by_label("Points of item 1").fill("1.5")
    press(desk, "Enter")
    save(desk, tmp_path)

    hand_in("Zoë", "Late.")
    hand_in(order[2], "Thought again.", upload=2)
    assert sum(row["unscored"] for row in essays.grade()["students"]) == 3
    desk.evaluate("localStorage.clear()")  # as on another computer
    desk.goto((tmp_path / "marks.html").as_uri())
    expect(desk.locator("#questions")).to_contain_text("8 of 10 scored, 1 changed")
    assert whose(desk) == "Zoë"
    press(desk, "2 Enter 0 0")
    save(desk, tmp_path)

    totals = dict.fromkeys(NAMES, 4.5) | {first: 3.5, order[0]: 3.5, order[1]: 2, order[2]: 2.5}
    totals["Zoë"] = 1
    sheet = header + "".join(line.format(**account) for account in accounts.values())
    (tmp_path / "sheet.csv").write_text(sheet, "utf-8")
    essays.grade(f"--into={tmp_path / 'sheet.csv'}", f"--feedback={tmp_path / 'back'}")
    marks = [row[3] for row in rows_of(tmp_path / "marks.gradebook.csv")[-10:]]
    assert marks == [written(10 * totals[name]) for name in NAMES]
    pages = sorted((tmp_path / "back").rglob("*.html"))
    for name, page in zip(NAMES, pages, strict=True):
        desk.goto(page.as_uri())
        expect(desk.locator("h1")).to_have_text(name)
        expect(desk.locator(".finding")).to_have_text(f"{totals[name]:g} of 5 points")
        has_comment = f"Say why. {MARKUP}" in desk.locator("body").inner_text()
        assert has_comment == (name in (first, order[0]))
