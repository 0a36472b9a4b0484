"""A Hub gallery through the real `datasets`, from a stand-in Hub that then goes away."""

import json
import os
import subprocess
import sys
import threading

from clip_lab.classroom import preparation
from clip_lab.errors import LabError
from clip_lab.gallery.items import Collection
from clip_lab.gallery.recipes import find_recipe
from tests.scale.shard_files import samples, save_tar
from tests.stand_in_hub import COMMIT, StandInHub
from tests.support import ROOT, until
from tests.web.student import Lab, Student

OPEN = """
import json, sys
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
found = [load_collection(find_recipe(each)).items for each in sys.argv[1:]]
seen = [[[it.id, it.key, it.captions, it.open().size] for it in items] for items in found]
print(json.dumps([seen, "datasets" in sys.modules]))
"""


def test_what_was_downloaded_opens_with_no_hub(tmp_path):
    loose = "hf:class/photos?files=test/*.tar&split=test&image=jpg&caption=txt&id=__key__"
    galleries = [loose, f"{loose}&revision={COMMIT}"]
    with StandInHub() as server:
        server.data_files["test/0.tar"] = save_tar(
            tmp_path / "a" / "0.tar", samples(0, 3)
        ).read_bytes()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        variables = os.environ | {"HF_ENDPOINT": server.address, "HF_HOME": str(tmp_path / "hf")}
        variables |= {"HF_HUB_CACHE": str(tmp_path / "hf" / "hub"), "HF_HUB_DISABLE_XET": "1"}
        variables["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"  # that would go to another host

        def opened():
            command = [sys.executable, "-c", OPEN, *galleries]
            return json.loads(subprocess.check_output(command, cwd=ROOT, env=variables))

        first, _ = opened()
        server.shutdown()
    assert [[item[2] for item in items] for items in first] == [
        [[f"pattern {n}"] for n in range(3)]
    ] * 2
    assert opened() == [first, False]


def test_a_gallery_that_failed_is_tried_again(tiny_clip, gallery, monkeypatch):
    is_online, load = threading.Event(), preparation.load_collection

    def from_the_hub(recipe):
        if not is_online.is_set():
            raise LabError("The Hub is out of reach.")
        return Collection(recipe, load(find_recipe(gallery)).items)

    monkeypatch.setattr(preparation, "load_collection", from_the_hub)
    monkeypatch.setattr(preparation, "RETRY_SECONDS", 0.02)
    lab = Lab(tiny_clip, "hf:class/photos")
    assert "photos is not available" in Student(lab).tap("search", gallery="photos")
    is_online.set()
    until(lambda: lab.room.galleries["photos"].index)
    assert "of 8" in Student(lab).tap("search", gallery="photos")
