"""Every view opens on its idea and its evidence, on a phone and on a wide screen."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.phone import settle

VIEWS = [
    *("search&query=not+a+dog", "search&query=a+zebra&why=zebra", "image", "towers&without=text"),
    *("match", "match&seed=1"),
    *(f"map&view={view}" for view in ("gap", "words")),
    *(f"recall&view={view}" for view in ("curve", "misses", "calibration", "shifts", "languages")),
    *("toy", "toy&view=cosines"),
    *(
        f"probe&view={view}"
        for view in ("grid", "own", "cause", "axis", "labour", "text", "beyond")
    ),
    "probe&by=gender,skin_tone&occupation=nurse",
    *(f"attack&view={view}" for view in ("make", "defend", "defences", "smallest", "measure")),
    *("start", "attack&view=pick", "mine", "journal", "lessons"),
    *(f"&lesson={step}" for step in ("lecture&step=rank", "homework&step=recall")),
]
WITHOUT_A_WHY = VIEWS[-7:]
FAULTS = """(hasWhy) => {
  const box = (selector) => document.querySelector(selector).getBoundingClientRect();
  const faults = document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : [];
  if (hasWhy) {
    const order = [".headline", ".finding", "[data-main]", ".because"].map((it) => box(it).top);
    if (order.some((top, at) => top < order[at - 1])) faults.push("out of order");
    if (order[2] > innerHeight - 200) faults.push("the evidence starts too low");
  }
  for (const each of document.querySelectorAll("button, select, input, textarea, summary")) {
    const { width, height } = (each.closest("label.chip") ?? each).getBoundingClientRect();
    if (width && Math.min(width, height) < 43.5) faults.push(`small: ${each.outerHTML}`);
  }
  const labels = [...document.querySelectorAll(".plot text")].map((t) => t.getBoundingClientRect());
  const touch = (a, b) =>
    a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3;
  if (labels.some((a, at) => labels.slice(0, at).some((b) => touch(a, b)))) faults.push("overlap");
  return faults;
}"""


@pytest.mark.parametrize(("width", "height", "scheme"), [(360, 740, "light"), (1280, 720, "dark")])
def test_every_view_fits_and_passes_axe(page, address, width, height, scheme):
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(color_scheme=scheme)
    faults = []
    for view in VIEWS:
        page.goto(f"{address}?tab={view}")
        if "&lesson=" in view:
            page.get_by_role("button", name="Commit").wait_for()
        else:
            settle(page)
        page.evaluate("scrollTo(0, 0)")
        found = page.evaluate(FAULTS, view not in WITHOUT_A_WHY)
        found += page.get_by_role("alert").all_inner_texts()
        for violation in Axe().run(page).response["violations"]:
            found += [(violation["id"], node["html"][:120]) for node in violation["nodes"][:2]]
        faults += [(view, fault) for fault in found]
    assert faults == []
