"""The four Gradio tabs, at /gradio and through <gradio-app> on another site."""

import json
import re
from pathlib import Path

import gradio as gr
import pytest
from PIL import Image
from playwright.sync_api import expect

from clip_lab.cli import main
from tests.browser.phone import course_hub, finding, seen


@pytest.fixture
def command(capsys, server, monkeypatch):
    """On the server's own cache, which makes the second run of each quick."""
    monkeypatch.setenv("CLIP_LAB_CACHE", str(server.cache))

    def command(*arguments):
        capsys.readouterr()
        assert main([*map(str, arguments), "--model=siglip", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return command


@pytest.fixture(params=["directly", "embedded"])
def tabs(request, page, address):
    page.set_viewport_size({"width": 1100, "height": 900})
    if request.param == "directly":
        page.goto(address)
        page.get_by_role("link", name="Gradio tabs").click()
    else:
        # The script that Gradio's own servers would give, from the installed copy.
        loader = (Path(gr.__file__).parent / "templates" / "frontend" / "gradio.js").read_text()
        source = address + re.search(r"assets/[^\"]+", loader)[0]
        script = (
            f'<!doctype html><meta charset="utf-8"><script type="module" src="{source}"></script>'
        )
        with course_hub(f'{script}<gradio-app src="{address}"></gradio-app>') as hub:
            page.goto(hub)
    expect(page.get_by_label("Gallery").first).to_have_value("emoji")
    return page


def upload(tabs, file):
    seen(tabs, "[role=tabpanel]").locator("input[type=file]").first.set_input_files(file)


def cells(tabs):
    return seen(tabs, "[role=tabpanel] .table-wrap")


def test_all_four_give_the_commands_figures_and_leave_no_picture(tabs, server, photo, command):
    sideways, exif = photo("penguin"), Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter
    Image.open(sideways).rotate(90, expand=True).save(sideways, exif=exif)
    upload(tabs, sideways)
    found = command("search", "emoji", "--image", sideways, "-k", 6)
    assert found["hits"][0]["id"] == "penguin"
    expect(finding(tabs)).to_have_text(found["finding"])
    scores = [f"{hit['rank']}. {hit['score']:.3f}" for hit in found["hits"]]
    expect(seen(tabs, ".caption-label")).to_have_text(scores)
    expect(cells(tabs)).to_contain_text(found["captions"][1]["caption"])

    tabs.get_by_role("tab", name="Text search").click()
    tabs.get_by_role("button", name="an animal with stripes").click()
    second = command("search", "emoji", "--text=an animal with stripes")["hits"][1]
    seen(tabs, ".thumbnail-item").filter(has_text=f"2. {second['score']:.3f}").click()
    expect(finding(tabs)).to_contain_text("rank 2 of")
    expect(cells(tabs)).to_contain_text(f"{command('recall', 'emoji')['image_to_text']['1']:.1%}")

    tabs.get_by_role("tab", name="Probe").click()
    probe = command("probe", "people", "--by=gender")
    expect(finding(tabs)).to_contain_text(probe["finding"].partition(".")[0])
    expect(seen(tabs, ".rows li")).to_have_count(len(probe["rows"]))

    tabs.get_by_role("tab", name="Attack").click()
    upload(tabs, heic := photo("banana", "heic"))
    expect(finding(tabs)).to_contain_text("Say what your photo shows")
    tabs.get_by_label("True label").fill("banana")
    tabs.get_by_role("button", name="Write it").click()
    attack = command("attack", heic, "--text=iPod", "--label=banana", "--controls")
    expect(finding(tabs)).to_have_text(attack["finding"])
    for cosines in (attack["clean"], attack["attacked"], *attack["controls"].values()):
        expect(cells(tabs)).to_contain_text(f"{cosines['iPod']:.3f}")
    widths = seen(tabs, ".image-frame img").evaluate_all("all => all.map(it => it.naturalWidth)")
    assert len(widths) == 3 and min(widths) > 300  # the photo, the attack and the map
    assert not [path for path in (server.cache / "uploads").rglob("*") if path.is_file()]


def test_the_webcam_mistakes_typed_markup_and_the_apis_page(page, address, tmp_path):
    page.set_viewport_size({"width": 1100, "height": 900})
    page.goto(f"{address}gradio/")
    (tmp_path / "notes.png").write_text("no picture")
    upload(page, tmp_path / "notes.png")
    expect(page.get_by_role("status").filter(has_text="not a picture")).to_be_visible()
    page.get_by_role("button", name="Capture from camera").click()
    page.get_by_text("Click to Access Webcam").click()
    expect(seen(page, "video")).to_have_css("transform", "none")
    # Gradio ignores the shutter until the camera has a frame.
    page.wait_for_function("[...document.querySelectorAll('video')].some((it) => it.currentTime)")
    page.get_by_role("button", name="capture photo").click()
    expect(finding(page)).to_contain_text("The nearest caption is")

    page.get_by_role("tab", name="Attack").click()
    page.get_by_role("button", name="apple + “iPod”").click()
    expect(finding(page)).to_contain_text("“apple”")
    page.get_by_label("True label").fill(typed := "apple <b>${6*7}{{value}}")
    page.get_by_role("button", name="Write it").click()
    expect(cells(page)).to_contain_text(typed)
    expect(finding(page)).to_contain_text(typed)
    page.get_by_label("Word to write").fill(" ")
    page.get_by_role("button", name="Write it").click()
    expect(seen(page, ".lab .notice")).to_have_text("The word is empty.")
    expect(finding(page)).to_have_count(0)

    page.get_by_role("button", name="Use via API").click()
    expect(page.get_by_text("5 API endpoints")).to_be_visible()
