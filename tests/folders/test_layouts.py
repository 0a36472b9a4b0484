"""Tables that are known only by their content, and what the lab says of a folder."""

import csv
import io
import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from clip_lab.errors import LabError, PictureError
from clip_lab.gallery.labels import tidy
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.reading.pictures import encoded, open_picture
from tests.support import blotches, save_pictures
from tests.web.student import Lab, Student

SAYS = {
    "cat_0001": "A cat on a mat",
    "dog_0002": "A dog, wet and happy",
    "owl_0003": "An owl at dusk",
}
PAIRS = list(SAYS.items())


@pytest.fixture
def folder(tmp_path):
    return save_pictures(tmp_path / "photos", [f"images/{name}.jpg" for name in SAYS])


def load(folder, files, settings=""):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_collection(find_recipe(f"{folder}{settings}"))


def captions(collection):
    return {item.id[7:-4]: " ".join(item.captions) for item in collection.items}


def lines(pattern, header=""):
    return header + "".join(pattern.format(*pair, at=at) + "\n" for at, pair in enumerate(PAIRS, 1))


LAYOUTS = {
    "headers in German": {
        "daten.csv": lines('{0}.jpg;"{1}";CC BY 4.0 licence', "Bild;Beschreibung;Lizenz\n")
    },
    "stems, caption first": {"a.tsv": lines("{1}\t{0}", "what it shows\twhich\n")},
    "ids": {"a.csv": lines('{at},"{1}"', "photo_id,said\n")},
    "no header": {"a.csv": lines('{0}.jpg,{at},"{1}"')},
    "no header, no quotes": {"a.txt": lines("{0}.jpg,{1}")},
    "stems and spaces": {"descriptions.txt": lines("{0} {1}")},
    "a number called text": {"a.csv": lines('{0}.jpg,{at},"{1}"', "file,text,title\n")},
    "Karpathy": {
        "d.json": {
            "images": [
                {
                    "filename": f"{n}.jpg",
                    "split": "val",
                    "sentences": [{"tokens": s.split(), "raw": s}],
                }
                for n, s in PAIRS
            ]
        }
    },
    "wrapped": {
        "d.json": {
            "version": 1,
            "data": {"rows": [{"media": {"src": f"{n}.jpg"}, "meta": {"en": s}} for n, s in PAIRS]},
        }
    },
    "by split": {
        "d.json": {
            "train": [{"img": n, "text": s} for n, s in PAIRS[:2]],
            "test": [{"img": n, "text": s} for n, s in PAIRS[2:]],
        }
    },
    "by stem": {"d.json": {n: {"blurb": s, "tags": [1]} for n, s in PAIRS}},
    "by row number": {
        "d.json": {f"r{at}": {"pic": f"{n}.jpg", "caption": s} for at, (n, s) in enumerate(PAIRS)}
    },
    "by column": {"d.json": pd.DataFrame(PAIRS, columns=["name", "about"]).to_json()},
    "pairs": {"d.json": [[f"{n}.jpg", s] for n, s in PAIRS]},
    "annotations alone": {
        "d.json": {
            "annotations": [
                {"image_id": at, "id": 9, "caption": s} for at, s in enumerate(SAYS.values(), 1)
            ]
        }
    },
    "a dialogue": {
        "d.json": [
            {
                "image": f"{n}.jpg",
                "conversations": [
                    {"from": "human", "value": "What is in this picture here?"},
                    {"from": "gpt", "value": s},
                ],
            }
            for n, s in PAIRS
        ]
    },
    "posts": {"d.json": [{"media": [{"uri": f"media/{n}.jpg", "title": s}]} for n, s in PAIRS]},
    "URLs": {"a.tsv": lines("https://example.org/a/{0}.jpg?w=2\t{1}", "image_url\tabout\n")},
    "uploads": {
        "d.json": [{"image": f"/data/upload/1/8a1b2c30-{n}.jpg", "caption": s} for n, s in PAIRS]
    },
    "classes": {"d.json": {s: [n] for n, s in PAIRS}},
    "parquet": {
        "metadata.parquet": pd.DataFrame(PAIRS, columns=["file_name", "text"]).to_parquet()
    },
    "sidecars elsewhere": {
        **{f"text/{n}.caption": s for n, s in PAIRS},
        **{f"labels/{n}.txt": "0 .5 .5 1 1" for n in SAYS},
    },
    "JSON sidecars": {f"meta/{n}.json": {"info": {"summary": s}} for n, s in PAIRS},
    "labels beside them": {
        "labels.csv": lines("{0}.jpg,x", "file,kind\n"),
        "b.csv": lines('{0}.jpg,"{1}"', "file,caption\n"),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_known_by_its_content(folder, layout):
    clutter = {
        "metadata.json": {"title": "My own album of animals"},
        "grades.csv": "student,grade\nA,1\nB,2",
        "notes.txt": 'A note, "unfinished',
    }
    collection = load(folder, LAYOUTS[layout] | clutter)
    assert captions(collection) == SAYS
    assert [each.id for each in collection.passed_over] == sorted(clutter)
    assert ("split" in collection.columns) == (layout in ("Karpathy", "by split"))


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        (
            "a.csv",
            lines('{0}.jpg,"{1}",x', "file,caption,kind\n") + "cat_0001.jpg,a, b,x",
            "row 5; it has too many",
        ),
        (
            "a.jsonl",
            lines('{{"file": "{0}", "text": "{1}"}}') + '{"file": "cat',
            "row 4; it is not valid",
        ),
    ],
)
def test_one_odd_row_gets_a_note(folder, name, content, note):
    collection = load(folder, {name: content})
    assert (captions(collection), note in collection.notes[0]) == (SAYS, True)


@pytest.mark.parametrize(
    ("places", "attributes"),
    [
        (["part1", "00000", "100APPLE", "2024-05-01"], []),
        (["JPEGImages", "SegmentationClass"], []),
        (["train", "val"], ["split"]),
        (["0", "1", "n01440764"], ["label"]),
    ],
)
def test_numbered_folders_give_no_captions(tmp_path, places, attributes):
    collection = load(save_pictures(tmp_path / "a", [f"{place}/a.png" for place in places]), {})
    assert (list(collection.captions), collection.columns) == ([], attributes)


def test_ratings_are_no_captions_and_spaced_values_are_attributes(folder):
    files = {"ratings.txt": lines("{0}.jpg\tcat_0001.jpg#2\t0.0\t3")}
    files["list_attr.txt"] = "3\nMale Smiling Young \n" + lines("{0}.jpg -1  1 -1")
    collection = load(folder, files)
    assert (collection.captions, collection.open_to_visitors) == ([], False)
    assert collection.items[2].attributes == {"male": "-1", "smiling": "1", "young": "-1"}


def test_no_captions_says_why_and_the_remedy_works(folder, run, tmp_path):
    load(
        folder, {"a.csv": lines("{0}.jpg,thing {at}", "file,kind\n"), "clip.mp4": "", "old.zip": ""}
    )
    index = run("index", folder)
    assert "none of the columns reads as sentences (kind)" in index["about_captions"]
    assert f'"{folder}?table=FILE&image=COLUMN&caption=COLUMN"' in index["about_captions"]
    assert [(it["id"], "Unpack" in it["reason"]) for it in index["passed_over"]] == [
        ("clip.mp4", False),
        ("old.zip", True),
    ]
    named = f"{folder}?table=a.csv&image=file&caption=kind"
    said = run("index", named)["about_captions"]
    assert said == "3 captions from the column “kind” of a.csv, such as “thing 1”."
    run("deploy", "a/b", "--only", "--gallery", named, "--quick", "--dry-run", tmp_path / "space")
    assert run("index", tmp_path / "space/galleries/own/1-photos.toml")["captions"] == 3
    assert "Did you mean “kind”?" in run("index", f"{folder}?caption=knd", fails=True)
    assert "no such file" in run("index", f"{folder}?table=b.csv", fails=True)


def test_index_and_serve_say_how_many_captions_are_cut(folder, run, tiny_clip, caplog):
    load(
        folder,
        {"images/cat_0001.txt": "word " * 50, "images/dog_0002.txt": "A dog", "grades.pdf": ""},
    )
    index = run("index", folder)
    assert (index["truncated"], "1 are longer than the model reads" in index["about_captions"]) == (
        1,
        True,
    )
    lab = Lab(tiny_clip, folder)
    assert index["about_captions"] in caplog.text and index["notes"][0] in caplog.text
    assert "grades.pdf" not in str(lab.room.galleries["photos"].collection.notes)  # they are public


def test_why_works_on_a_name_from_a_mac(tmp_path, tiny_clip):
    student = Student(Lab(tiny_clip, save_pictures(tmp_path / "a", ["cafe\u0301.png", "b.png"])))
    assert "Why number" in student.tap("search", why="cafe\u0301.png")
    student.tap("image", picture="b.png")
    assert "Why number" in student.tap("image", why="cafe\u0301.png")


def test_followed_links_do_not_go_in_circles(folder, tmp_path):
    elsewhere = save_pictures(tmp_path / "elsewhere", ["x.png"])
    for link, target in {"more": elsewhere, "up": tmp_path, "gone.png": tmp_path / "gone"}.items():
        (folder / link).symlink_to(target)
    (elsewhere / "again").symlink_to(elsewhere)
    assert len(load(folder, {}).items) == 3
    followed = load(folder, {}, "?follow_links=true")
    assert (len(followed.items), [it.id for it in followed.skipped]) == (4, ["gone.png"])


def test_a_trailer_does_not_hide_missing_pixels_and_nobody_is_warned_of_an_attack(tmp_path):
    jpeg, trailer = encoded(blotches(0, (320, 64))), b"\0\0\xff\x31SEFT" * 50
    assert open_picture(jpeg[:-2] + trailer).tobytes() == open_picture(jpeg).tobytes()
    Image.new("1", (16_000, 16_000)).save(tmp_path / "huge.png")
    code = f"import clip_lab.reading.pictures as p; p.open_picture({str(tmp_path / 'huge.png')!r})"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "256 megapixels" in said and "DOS" not in said
    with pytest.raises(PictureError):
        open_picture(jpeg[: len(jpeg) * 2 // 3] + b"\xff\x31" + trailer)


WORDS = st.sampled_from(
    ["red", "Crème", "x,", "a;b", "|", '"', '"so"', "'", "\t", "7", "#1", " , "]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.lists(st.lists(WORDS, max_size=5).map(" ".join), min_size=3, max_size=3),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([("file_name", "caption"), ("Foto", "Was man sieht"), None]),
    st.sampled_from(["", "Our photos\n\n"]),
    st.sampled_from(["{}.jpg", "{}", "images\\{}.JPG"]),
    st.booleans(),
)
def test_any_table_gives_each_picture_its_own_caption_or_a_sentence(
    folder, middles, delimiter, encoding, header, title, naming, is_quoted
):
    wanted = {
        name: f"one {middle} photo of the {name[:3]} here"
        for name, middle in zip(SAYS, middles, strict=True)
    }
    rows = [
        *filter(None, [header]),
        *((naming.format(name), text) for name, text in wanted.items()),
    ]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    text = file.getvalue() if is_quoted else "\n".join(map(delimiter.join, rows))
    try:
        found = captions(load(folder, {"captions.csv": (title + text).encode(encoding)}))
    except LabError:
        assert not is_quoted
        return
    for name, caption in wanted.items():
        if is_quoted or header or len({text.count(delimiter) for text in wanted.values()}) > 1:
            assert found[name] == tidy(caption) or (not is_quoted and not found[name])
        else:  # as many delimiters in every caption cannot be told from columns
            assert set(re.findall("cat|dog|owl", found[name])) <= {name[:3]}
