"""The package as a student installs it, away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from gradio_client import Client
from nbclient import NotebookClient

from tests.serving import Server
from tests.support import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_commands_find_what_they_need(site, tmp_path):
    script = (
        "import clip_lab.cli, clip_lab.files as files, sys; assert 'site' in files.GALLERIES.parts;"
        "clip_lab.cli.main(['index', 'emoji', '--model=siglip', '--json']);"
        "clip_lab.cli.main(['deploy', 'a/b', '--model=siglip', '--only', '--gallery=people',"
        "'--quick', '--dry-run=staged'])"
    )
    variables = os.environ | {"PYTHONPATH": str(site)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=variables)
    assert json.loads(output.splitlines()[0])["encoded"] == 0
    assert (tmp_path / "staged" / "clip_lab" / "web" / "static" / "main.js").is_file()
    assert (tmp_path / "staged" / "requirements.txt").is_file()


def test_the_starter_notebook_runs_and_its_space_boots(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "starter.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("clip_lab.__file__"))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    nbformat.write(notebook, tmp_path / "run.ipynb")
    shown = [
        out["data"] for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out
    ]
    assert str(site) in shown[-1]["text/plain"]
    assert sum("image/png" in each for each in shown) == 2
    assert sum("data:image/jpeg" in each.get("text/html", "") for each in shown) == 5
    assert any("Fooled: “apple” became “iPod”." in each["text/plain"] for each in shown)
    assert sum("Intervals are paired" in each["text/plain"] for each in shown) == 2

    monkeypatch.delenv("PYTHONPATH")
    (tmp_path / "wiped").mkdir()
    with Server(tmp_path / "wiped", script=tmp_path / "my_space" / "app.py") as space:
        client = Client(space.address, verbose=False, analytics_enabled=False)
        found = client.predict("something to eat", api_name="/search_text")
        assert (found["gallery"], found["model"][-9:]) == ("centred", "+ centred")
        assert client.predict(api_name="/probe")["gallery"] == "centred people"
        client.close()
    assert not list((tmp_path / "wiped").rglob("*.vectors"))
