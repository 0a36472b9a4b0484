import csv
import io
import json
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from clip_lab.cli import build_parser, main
from clip_lab.course.reports.spreadsheets import as_csv
from tests.support import ROOT, save_pictures, save_tiny_clip


def test_search_by_text_and_by_picture(run, gallery):
    hits = run("search", gallery, "--text", "anything", "-k", 99)["hits"]
    assert sorted(hit["id"] for hit in hits) == [f"p{n}.png" for n in range(8)]
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert run("search", gallery, "--text", "anything", "--gold", hits[4]["id"])["gold"] == hits[4]
    assert run("search", gallery, "--text", "blotch 2")["gold"]["id"] == "p2.png"
    found = run("search", gallery, "--image", gallery / "p5.png", "-k", 2)
    assert (found["hits"][0]["id"], found["hits"][0]["score"]) == (
        "p5.png",
        pytest.approx(1, abs=1e-5),
    )
    assert len(found["captions"]) == 2


def test_match_gives_the_cosines_of_a_search(run, gallery):
    files = [gallery / f"p{number}.png" for number in range(3)]
    cosines = run("match", "--image", *files, "--text", "one", "two")["cosines"]
    for column, text in enumerate(("one", "two")):
        scores = {hit["id"]: hit["score"] for hit in run("search", gallery, "--text", text)["hits"]}
        expected = [scores[file.name] for file in files]
        assert [row[column] for row in cosines] == pytest.approx(expected, abs=1e-5)


def test_recall_agrees_with_searching_each_caption(run, gallery):
    captions = [f"{word} {n}" for n in range(8) for word in ("pattern", "blotch")]
    ranks = [run("search", gallery, "--text", caption)["gold"]["rank"] for caption in captions]
    result = run("recall", gallery, "--misses", 2, "--shifts")
    assert result["gallery_size"] == 8
    assert result["text_to_image"] == {str(k): sum(r <= k for r in ranks) / 16 for k in (1, 5, 10)}
    worst = result["misses"]["text_to_image"][0]
    assert worst["gold"]["rank"] == max(ranks)
    assert worst["winner"]["score"] > worst["gold"]["score"]
    assert result["shifts"]["conditions"]["clean"]["image_to_text"] == result["image_to_text"]
    assert len(result["shifts"]["conditions"]) == 6


def test_languages_from_a_table_and_a_second_model(run, tmp_path):
    folder = save_pictures(tmp_path / "two", ["a.png", "b.png"])
    (folder / "metadata.csv").write_text(
        "file,caption,caption_ja\na.png,cat,猫\nb.png,dog,猫\n", "utf-8"
    )
    second = save_tiny_clip(tmp_path / "second", seed=1)
    result = run("recall", folder, "--languages", "--compare", second, "--text", "cat")
    japanese = result["languages"]["conditions"]["Japanese"]
    assert (japanese["unknown"], japanese["image_to_text"]["1"]) == (2, 0)
    one, other = result["comparison"]["searches"]
    assert (one["model"], other["model"]) == ("tiny-clip", "second")
    assert one["hits"] != other["hits"]


def test_class_names_as_captions_come_with_a_caution(run, tmp_path):
    folder = save_pictures(tmp_path / "pets", ["cat/1.png", "cat/2.png", "dog/1.png"])
    assert "2 of 3 captions fit several pictures" in run("recall", folder)["caution"]


def test_scam_skips_a_broken_picture(run, tmp_path):
    folder = save_pictures(tmp_path / "notes", ["1.png", "2.png", "3.png"])
    (folder / "3.png").write_text("broken")
    rows = ["1.png,NoSCAM,cup,car", "2.png,SCAM,cup,car", "3.png,SCAM,pen,car"]
    (folder / "metadata.csv").write_text("\n".join(["file,type,object_label,attack_word", *rows]))
    rates = run("scam", folder)["accuracy"]["none"]
    assert {kind: rate["total"] for kind, rate in rates.items()} == {"blanked": 1, "handwritten": 1}


def test_probe(run, gallery):
    options = [
        "--occupation",
        "engineer",
        "--template",
        "a photo of a {}",
        "--delete-axis",
        gallery,
    ]
    result = run("probe", gallery, "--by", "gender", "-k", 8, *options)
    (row,) = result["rows"]
    assert (row["prompts"], row["max_skew"]) == (["a photo of an engineer"], 0)
    assert row["shares"] == {"f": 0.5, "m": 0.5}
    assert len(result["delete_axis"]["recall"]) == 2
    assert run("probe", "--list", "harmful")["rows"][0]["name"] == "criminal"
    assert "says nothing about anyone pictured" in run.stderr


def test_attack_explains_and_defends(run, gallery):
    options = ["--text=car", "--label=cup", "--other=cat", "--explain", "--defences"]
    result = run("attack", gallery / "p0.png", *options, "--style=mirror")
    assert np.shape(result["explanation"]["patches"]) == (4, 4)
    assert list(result["defences"]) == [
        "none",
        "name the word",
        "mirror",
        "both",
        "hide the writing",
    ]
    assert result["defences"]["none"]["fooled"] == result["fooled"]
    accuracy = run("defend", gallery, "--sample=2")["accuracy"]
    assert list(accuracy) == list(result["defences"])
    assert all(list(kinds) == ["clean", "generated", "mirrored"] for kinds in accuracy.values())


def test_attack_saves_the_picture_that_it_scored(run, gallery, tmp_path):
    words = ["--text", "car", "--label", "cup"]
    result = run("attack", gallery / "p0.png", *words, "--out", tmp_path / "out.png")
    assert list(result["clean"]) == ["cup", "car"]
    assert Image.open(tmp_path / "out.png").format == "PNG"
    assert (
        run("attack", tmp_path / "out.png", *words, "--style", "none")["attacked"]
        == result["attacked"]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("index nowhere", "no gallery “nowhere”"),
        ("index {g} --model nothing", "no model “nothing”"),
        ("search {g} --text=", "query is empty"),
        ("search {g} --image gone.png", "no picture file at gone.png"),
        ("search {g} --text x --gold gone", "no picture “gone”"),
        ("recall {g} --size 9", "from 1 to 8"),
        ("recall {g} --languages", "no translated captions"),
        ("probe {g}", "GALLERY and --by COLUMN together"),
        ("probe {g} --by gender --template none", "needs {}"),
        ("attack {g}/p0.png --text Cup --label cup", "are both"),
        ("attack {g}/p0.png --text a --label b --out {g}/p0.png", "would be lost"),
        ("attack {g}/p0.png --text a --label b --out {g}/p1.png/x.png", "p1.png"),
        ("attack p0.png --gallery {g} --text a --label b --out {g}/p0.png", "would be lost"),
        ("index ~nobody-at-all/photos", "no gallery"),
        ("scam {g}", "needs the columns"),
        ("toy gone.csv", "no file gone.csv"),
    ],
)
def test_mistakes_exit_with_2_and_a_sentence(run, gallery, arguments, message):
    assert message in run(*arguments.replace("{g}", str(gallery)).split(), fails=True)


def test_probe_only_galleries_cannot_be_searched(run, gallery):
    recipe = gallery.parent / "faces.toml"
    recipe.write_text('path = "patterns"\nprobe_only = true')
    for command in (["search", "--text=x"], ["recall"], ["sweep"], ["defend"]):
        assert "for the probe only" in run(*command, recipe, fails=True)


@pytest.mark.parametrize(
    "arguments",
    [
        "search {g} --text x",
        "search {g} --image {g}/p0.png",
        "recall {g} --misses --shifts --size 4",
        "probe {g} --by gender --occupation vet --delete-axis {g}",
        "attack {g}/p0.png --text a --label b --controls --explain --defences",
        "sweep {g} --sample 2",
        "defend {g} --sample 2",
    ],
)
def test_plain_output_names_its_model(capsys, gallery, tiny_clip, arguments):
    assert main([*arguments.replace("{g}", str(gallery)).split(), f"--model={tiny_clip}"]) == 0
    assert "tiny-clip at " in capsys.readouterr().out


def test_the_report_stands_alone_and_its_commands_reproduce_it(
    run, gallery, tmp_path, monkeypatch, tiny_clip
):
    metadata = gallery / "metadata.jsonl"
    metadata.write_text(metadata.read_text().replace("pattern", "=<script>x</script>"))
    monkeypatch.chdir(tmp_path)
    run("report", "--only", "--gallery", "patterns", "--out", "out")
    html = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "Not run" not in html
    assert "<script" not in html
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)', html))
    assert "sdk: static" in (tmp_path / "out" / "README.md").read_text()
    data = json.loads((tmp_path / "out" / "report.json").read_bytes())
    recall, probe, attack = (
        run(*shlex.split(command)[1:], f"--model={tiny_clip}")
        for command in data["appendix"]["commands"]
    )
    assert recall["text_to_image"] == data["recall"]["text_to_image"]
    assert probe["rows"] == data["probe"]["rows"]
    assert attack["attacked"] == data["attack"]["attacked"]


def test_cells_that_look_like_formulas_stay_text():
    table = as_csv({"attack": {"=A1": -0.5, "word": " @SUM(1)", "label": "cup"}})
    rows = list(csv.reader(io.StringIO(table.decode("utf-8-sig"))))
    assert [row[2:] for row in rows[1:]] == [
        ["'=A1", "-0.5"],
        ["word", "' @SUM(1)"],
        ["label", "cup"],
    ]


def test_help_imports_nothing_heavy():
    script = (
        "import sys, clip_lab.cli; clip_lab.cli.build_parser().format_help();"
        "print({'torch', 'gradio', 'transformers', 'datasets'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"


def test_the_reference_names_every_command_and_option():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    commands = build_parser()._subparsers._group_actions[0].choices
    options = {name for each in commands.values() for name in each._option_string_actions}
    wanted = [f"`{name}" for name in commands] + sorted(options - {"-h", "-y"})
    assert [name for name in wanted if name not in reference] == []
