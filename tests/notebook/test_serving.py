"""`lab.serve` and `lab.demo`, in the notebook's own process."""

import gc
import re
import threading
import weakref

import gradio as gr
import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

import clip_lab
from clip_lab import LabError
from clip_lab.lab import options
from tests.support import blotches, until

STEP = """[[lesson]]
title = "Ours"
[[lesson.step]]
title = "Try it"
question = "What do you see?"
view = "?tab=added&title=My+idea"
"""


@pytest.fixture(autouse=True)
def as_in_a_new_process(monkeypatch, tmp_path):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path / "gradio"))
    monkeypatch.setattr(options, "current", options.Options(fast=False))


def client_of(address, folder):
    return Client(address, verbose=False, analytics_enabled=False, download_files=folder)


def test_it_serves_galleries_each_in_its_space_on_the_model_that_is_loaded(
    lab, photos, gallery, tiny_clip, tmp_path, monkeypatch
):
    mine = photos.transformed(texts=lambda rows: -rows, name="opposite")
    monkeypatch.setattr("clip_lab.model.encoder.Encoder._load", None)
    served = clip_lab.Lab(tiny_clip).serve(mine, photos, gallery)
    client = client_of(served.url, tmp_path)
    for name, each in (("", mine), ("patterns", photos), ("patterns+", photos)):
        hits = client.predict("a cup", name, api_name="/search_text")["hits"]
        assert [hit["id"] for hit in hits] == [hit.id for hit in each.search("a cup").hits]
    assert f'<iframe src="{served.url}"' in served._repr_html_()
    client.close()
    served.close()
    with pytest.raises(httpx.ConnectError):
        httpx.get(served.url)


def test_close_ends_the_work_and_frees_what_it_held(lab, gallery, monkeypatch):
    monkeypatch.setattr(options, "current", options.Options(fast=True))
    before, served = set(threading.enumerate()), lab.serve(gallery)
    until(lambda: any(each.name == "fast" for each in threading.enumerate()))
    room = weakref.ref(served._running[1])
    served.close()
    served.close()
    until(lambda: not set(threading.enumerate()) - before)
    gc.collect()
    assert room() is None and lab._embedder.encoder.fast is None
    assert lab.embed_text("still here").shape == (1, 24)


def test_an_added_tab_has_its_pictures_and_stores_nothing_of_a_visitors(
    lab, photos, cache, tmp_path
):
    def mirror(text, picture):
        lab.embed_text(text)
        return picture.transpose(0)

    with gr.Blocks() as tab:
        inputs = [gr.Textbox(), gr.Image(blotches(0), type="pil")]
        gr.Button().click(mirror, inputs, gr.Image(format="png"))
    (tmp_path / "course.toml").write_text(STEP)
    blotches(1).save(tmp_path / "a.png")
    with pytest.raises(LabError, match=r"line 6.* adds no tab “My idea”. It adds: Other"):
        lab.serve(photos, tabs={"Other": tab}, course=tmp_path / "course.toml")
    for _ in range(2):  # as when its cell is run again
        served = lab.serve(photos, tabs={"My idea": tab}, course=tmp_path / "course.toml")
        served._running[1].settled.wait()
        client, stored = client_of(served.url, tmp_path), _stored(cache)
        assert client.predict("secret", handle_file(tmp_path / "a.png"), api_name="/mirror")
        with pytest.raises(AppError, match="The text is empty"):
            client.predict("", handle_file(tmp_path / "a.png"), api_name="/mirror")
        assert _stored(cache) == stored
        first = re.search(r"gradio_api/file=[^\"]+", httpx.get(f"{served.url}config").text)[0]
        asked = first, f"gradio_api/file={served.url}", f"gradio_api/file={tmp_path / 'a.png'}"
        assert [httpx.get(served.url + it).status_code for it in asked] == [200, 403, 403]
        client.close()
        served.close()
    lab.embed_text("the owner's")
    assert _stored(cache) > stored


def _stored(cache):
    return sum(path.stat().st_size for path in cache.rglob("*.vectors"))


def test_the_demo_is_four_tabs_behind_the_same_guard(lab, photos, gallery, tmp_path):
    demo = lab.demo(photos)
    titles = [block.label for block in demo.blocks.values() if isinstance(block, gr.Tab)]
    assert titles == ["Image search", "Text search", "Probe", "Attack"]
    _, address, _ = demo.launch(prevent_thread_lock=True)
    client = client_of(address, tmp_path)
    found = client.predict(handle_file(gallery / "p3.png"), api_name="/search_image")
    assert found["hits"][0]["id"] == "p3.png"
    assert httpx.get(f"{address}gradio_api/file={address}").status_code == 403
    client.close()
    demo.close()


@pytest.mark.parametrize(
    ("is_colab", "tunnel", "shown"),
    [
        (False, "https://a.gradio.live", '<iframe src="https://a.gradio.live/"'),
        (False, None, "only a public link can reach"),
        (True, None, "google.colab.kernel.proxyPort("),
    ],
)
def test_a_hosted_notebook_gets_no_dead_frame(lab, photos, monkeypatch, is_colab, tunnel, shown):
    monkeypatch.setenv("KAGGLE_KERNEL_RUN_TYPE", "Interactive")
    monkeypatch.setattr("gradio.utils.colab_check", lambda: is_colab)
    monkeypatch.setattr("gradio.networking.setup_tunnel", lambda **_: tunnel or 1 / 0)
    served = lab.serve(photos)
    assert shown in served._repr_html_()
    served.close()


def test_what_cannot_be_served_is_refused_with_a_remedy(lab, photos):
    with pytest.raises(LabError, match="gallery.transformed"):
        lab.serve(clip_lab.Gallery.from_vectors(photos.vectors))
    with pytest.raises(LabError, match="maps each title to a gr.Blocks"):
        lab.serve(photos, tabs=[gr.Blocks()])
