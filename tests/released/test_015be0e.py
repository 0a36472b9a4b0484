"""What release 015be0e stored, printed and linked to, recorded by running it on SigLIP."""

import html
import json
import re
import shlex
import shutil
import urllib.parse
from pathlib import Path

import pytest
from gradio_client import Client, handle_file

from clip_lab.cli import build_parser, main
from clip_lab.model import embedder
from tests.released.material import save_material
from tests.serving import Server
from tests.web.student import Lab, Student

SAVED = Path(__file__).with_name("015be0e")


def saved(name):
    return json.loads((SAVED / f"{name}.json").read_text("utf-8"))


def corrected(old, where):
    """The keys whose values were wrong then. Other tests hold their right values."""
    keys = {"clip_lab", "profession", "intervals"}  # five of five was "100%–100%"
    if "accuracy" in old:  # it knew no mirror writing
        keys |= {"finding"}
    if old.keys() & {"chance_max_skew", "before_and_after"}:
        keys |= {"finding", "rows_outside_chance"}  # the wrong test, or one that could not tell
    if "--size" in where:  # misses ignored it
        keys |= {"misses"}
    return keys


def figures_in(text):
    return set(re.findall(r"\d[\d.,]*\d|\d|“.*?”", text or ""))


def assert_still_holds(old, new, where=""):
    """Keys may have been added, and numbers may differ as they do between processors."""
    if isinstance(old, dict):
        assert old.keys() - {"profession"} <= new.keys(), where  # it is no group to be fair to
        for key in old.keys() - corrected(old, where):
            assert_still_holds(old[key], new[key], f"{where}/{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for place, pair in enumerate(zip(old, new, strict=True)):
            assert_still_holds(*pair, f"{where}/{place}")
    elif isinstance(old, float):
        assert new == pytest.approx(old, abs=1e-3), where
    elif where.endswith("/finding"):  # its words may change
        assert figures_in(old) <= figures_in(new), where
    else:
        assert new == old, where


@pytest.fixture(autouse=True)
def home(tmp_path, cache, monkeypatch, siglip_encoder):
    """A user's folder, and the cache that the release left."""
    save_material(tmp_path / "home")
    shutil.copytree(SAVED / "cache", cache)
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setattr(embedder, "load_encoder", lambda _: siglip_encoder)  # loaded only once
    return tmp_path / "home"


@pytest.fixture
def printed(capsys):
    def printed(command):
        capsys.readouterr()
        assert main([*shlex.split(command), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return printed


def test_every_flag_is_still_there():
    commands = build_parser()._subparsers._group_actions[0].choices
    for name, flags in saved("flags").items():
        assert set(flags) <= set(commands[name]._option_string_actions)


def test_commands_print_and_write_what_they_did(printed, home):
    for command, output in saved("commands").items():
        assert_still_holds(output, printed(command), command)
    then, now = saved("report"), json.loads((home / "report" / "report.json").read_bytes())
    # Its example attack was on a green square that the model had guessed to be a leaf. The example
    # is now a picture that the model can name, and the old one can still be asked for.
    attack, command = then.pop("attack"), then["appendix"]["commands"].pop()
    now["appendix"]["commands"].pop()
    assert_still_holds(then, now)
    assert attack.keys() <= now["attack"].keys()
    assert_still_holds(attack, printed(command.removeprefix("clip-lab ")))


def test_stored_vectors_are_used(printed, siglip_encoder):
    before = siglip_encoder.calls
    assert (printed("index shapes")["gallery_size"], siglip_encoder.calls) == (8, before)


def test_todays_code_computes_what_was_remembered(printed):
    for command, output in saved("remembered").items():
        assert_still_holds(output, printed(command), command)


def test_links_open_the_same_views():
    lab = Lab("siglip", "emoji", "people", "shapes")
    for link, then in saved("links").items():
        # An example attack is now on the user's own folder, whose long measurements take minutes.
        frozen = {"gallery": "emoji"} if "view=measure" in link or "view=defend" in link else {}
        screen = (student := Student(lab)).follow(
            **dict(urllib.parse.parse_qsl(link[1:])), **frozen
        )
        if "add=" in link and "Content note" in screen:
            screen = student.tap("probe", consent=True)
        finding = re.search(r'class="finding[^>]*>([^<]*)', screen.result)
        now = {"address": screen.link, "notices": len(screen.notices)}
        now["finding"] = finding and html.unescape(finding[1])
        if re.match(
            r"\?tab=probe(?!.*view=(labour|text|beyond))", link
        ):  # judged by the wrong test
            assert re.search("of 30 prompts fall outside|Of 30 jobs", now.pop("finding"))
            del then["finding"]
        if "view=defend" in link:  # it opens on this one attack; the table is a tap away
            table = Student(lab).follow("attack", view="defences", gallery="emoji")
            assert then.pop("finding").partition(" With")[0] in table
            del now["finding"]
        if "view=text" in link:  # only the chart has a row to open
            then["address"] = then["address"].partition("&occupation=")[0]
        then["address"] = then["address"].removesuffix("&query=unused")  # another view's
        (tab,) = student.last
        if (tab == "search" and "query=" not in link) or "kiwi" in then["address"]:  # new examples
            assert screen.headline
            then = {"address": now["address"], "notices": then["notices"]}
        assert figures_in(then.pop("finding", "")) <= figures_in(now.pop("finding", "")), link
        assert now == then, link


def test_endpoints_take_and_give_what_they_did(home, cache):
    picture = handle_file(home / "shapes" / "red-circle.ppm")
    calls = {
        "/search_text": ["something round", "shapes", 3],
        "/search_image": [picture, "shapes", 3],
        "/probe": ["shapes", "shape", 4, ["nurse"], ["a {}"]],
        "/attack": [picture, "piano", "circle", "plain", 0.2, 0.5, 0.3, ["ball"]],
    }
    with Server(cache, "--model=siglip", "--only", f"--gallery={home / 'shapes'}") as server:
        client = Client(server.address, verbose=False, analytics_enabled=False)
        described = client.view_api(return_format="dict")["named_endpoints"]
        for name, then in saved("endpoints").items():
            parameters = described[name]["parameters"]
            now = [[each["parameter_name"], each["parameter_default"]] for each in parameters]
            assert now[: len(then["parameters"])] == then["parameters"]
            assert_still_holds(then["answer"], client.predict(*calls[name], api_name=name), name)
        client.close()
