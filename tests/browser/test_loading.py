"""What a phone has to fetch before it sees a result."""

from playwright.sync_api import expect

from benchmarks.chromium import phone, visit
from tests.browser.phone import finding, search


def test_a_first_visit_fetches_one_script_and_a_second_none(browser, address):
    page = phone(browser)  # not the usual page, whose watcher turns the browser's cache off
    visits = [visit(page, address, ".finding")[1] for _ in range(2)]
    page.context.close()
    first, second = (
        [it.path.rpartition("/")[2] for it in each if it.received and it.path.count(".")]
        for each in visits
    )
    assert sorted(name for name in first if not name.endswith(".jpg")) == ["lab.css", "lab.js"]
    assert second == [] and len(visits[0]) <= 11
    assert sum(fetch.received for fetch in visits[0]) < 120_000


def test_a_browser_without_import_maps_fetches_the_modules_singly(page, address):
    page.add_init_script("delete HTMLScriptElement.supports")
    with page.expect_response("**/main.js"):
        page.goto(address)
    search(page, "a zebra")
    expect(page.locator(".tiles img").first).to_have_attribute("alt", "zebra")


def test_pictures_that_were_lost_on_the_way_fill_in(page, address):
    page.route("**/thumbnails/**", lambda route: route.abort(), times=3)
    page.goto(address)
    page.wait_for_function("""() => {
      const pictures = [...document.querySelectorAll(".tiles img")].slice(0, 3);
      return pictures.length && pictures.every((each) => each.naturalWidth);
    }""")


def test_what_is_typed_and_tapped_before_the_script_has_arrived_counts(page, address):
    held = []
    page.route("**/lab.js", lambda route: held.append(route))
    page.goto(address, wait_until="commit")
    page.locator("#class-offer").evaluate("(offer) => (offer.hidden = false)")  # as in a class
    page.get_by_label("Its code").fill("ABCD")
    for name in ("Probe", "Attack"):
        page.get_by_role("tab", name=name, exact=True).click()
    page.get_by_role("heading", level=1).click()
    held[0].continue_()
    expect(finding(page)).to_be_visible()
    assert "tab=attack" in page.url
    expect(page.get_by_label("Its code")).to_have_value("ABCD")
