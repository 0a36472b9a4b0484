"""examples/own_tab.py, staged as a Space and booted."""

from playwright.sync_api import expect

from tests.browser.phone import open_tab
from tests.notebook.test_serving import STEP
from tests.serving import Server
from tests.support import ROOT


def test_it_is_a_gradio_tab_a_tab_of_the_page_and_a_step(run, tiny, page, gallery, tmp_path):
    (tmp_path / "course.toml").write_text(STEP.replace("My+idea", "Two+sentences"))
    options = "--only", "--gallery", gallery, "--course", tmp_path / "course.toml", "--quick"
    app, space = ROOT / "examples" / "own_tab.py", tmp_path / "space"
    public = run("deploy", "a/b", "--app", app, "--dry-run", space, *options)["public"]
    assert "own_tab.py, with its comments" in public
    one, other = tiny.texts(["a dog chases a cat", "a cat chases a dog"])
    (tmp_path / "wiped").mkdir()

    def compare(tab):
        tab.get_by_role("button", name="Compare").press("Enter")
        expect(tab.get_by_label("Their cosine")).to_have_value(f"{round(float(one @ other), 3):g}")

    with Server(tmp_path / "wiped", script=space / "app.py") as server:
        page.goto(server.address)
        open_tab(page, "Two sentences")
        compare(page.frame_locator("iframe"))
        expect(page.frame_locator("iframe").get_by_role("tab")).to_have_count(0)
        page.frames[1].wait_for_function("document.documentElement.scrollHeight <= innerHeight")
        page.goto(f"{server.address}?lesson=ours")
        compare(page.frame_locator("iframe"))
        page.set_viewport_size({"width": 1100, "height": 900})
        page.goto(f"{server.address}gradio")
        page.get_by_role("tab", name="Two sentences").click()
        compare(page)
