import json
import unicodedata

import openpyxl
import pytest

from clip_lab.errors import LabError
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.reading.text_files import decode
from tests.support import save_pictures

CLEAN = 'file_name,caption,gender\na.jpg,"Crème, brûlée",Female\nsub/b é.png,A dog,Female\n'
EXPECTED = {
    "a.jpg": (("Crème, brûlée",), {"gender": "Female"}),
    "sub/b é.png": (("A dog",), {"gender": "Female"}),
}
ROWS = [{"file_name": name, "caption": c[0], **a} for name, (c, a) in EXPECTED.items()]
TABBED = "file_name\tcaption\tgender\na.jpg\tCrème, brûlée\tFemale\nsub/b é.png\tA dog\tFemale\n"


@pytest.fixture
def folder(tmp_path):
    return save_pictures(tmp_path / "photos", EXPECTED)


def load(folder, files=None):
    for name, content in (files or {}).items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_collection(find_recipe(folder))


def contents(collection):
    return {item.id: (item.captions, item.attributes) for item in collection.items}


FORMS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "old mac newlines": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + TABBED.replace("\t", ";"),
    "title": "Class photos, 2026\nImage\n\n" + CLEAN,
    "empty rows": ",,\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "synonyms": CLEAN.replace("file_name,caption,gender", " Image ,TEXT,Gender"),
    "windows path": CLEAN.replace("sub/", "C:\\Users\\me\\photos\\sub\\"),
    "another case": CLEAN.replace("a.jpg", "A.JPG").replace("sub/", ".\\SUB\\"),
    "no suffix or folder": CLEAN.replace("a.jpg", "a").replace("sub/", ""),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "spellings": CLEAN + "a.jpg,,female \na.jpg,,ＦＥＭＡＬＥ.\n",
    "no-break space and padding": CLEAN.replace("b é.png", "b\u00a0é.png\0"),
    "repeated header and row": CLEAN + CLEAN,
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "spaces round cells": CLEAN.replace('a.jpg,"', 'a.jpg , "').replace('",', '" , '),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_clean_result(folder, form):
    collection = load(folder, {"metadata.csv": FORMS[form]})
    assert (contents(collection), collection.notes) == (EXPECTED, [])


@pytest.mark.parametrize("encoding", ["UTF-16", "Windows-1252"])
@pytest.mark.parametrize(
    ("name", "text"), [("metadata.csv", CLEAN), ("a.json", json.dumps(ROWS, ensure_ascii=False))]
)
def test_index_names_a_table_that_is_not_utf_8(folder, run, name, text, encoding):
    assert contents(load(folder, {f"our {name}": text.encode(encoding)})) == EXPECTED
    (note,) = run("index", folder)["notes"]
    assert note.startswith(f"Read as {encoding}: our {name}.")


def test_utf_16_needs_no_byte_order_mark(folder):
    assert contents(load(folder, {"metadata.csv": CLEAN.encode("utf-16-le")})) == EXPECTED


def test_many_files_in_another_encoding_make_one_short_note(tmp_path):
    folder = save_pictures(tmp_path / "many", [f"{n}.png" for n in range(13)])
    files = {f"{n}.txt": "café".encode("cp1252" if n else "utf-8") for n in range(13)}
    collection = load(folder, files)
    assert {item.captions for item in collection.items} == {("café",)}
    (note,) = collection.notes
    assert "and 2 more" in note


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-8-sig", "UTF-16", "Windows-1252"])
def test_short_odd_and_large_texts_are_read_exactly(encoding):
    texts = ["É", "café", "Zoë\n", "5€", "“½”", "a,b\n1,é\n", "# coding: cp1252 é"]
    texts.append("a dog\n" * 2_000_000 + "é")
    if encoding != "Windows-1252":
        texts += ["", "cats", "!!!???", "🏊🏿\u200d♂", "∑∫√∞", "собака", "犬"]
    for text in texts:
        assert decode(text.encode(encoding), "it") == (text, encoding.removesuffix("-sig"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("captions.tsv", TABBED),
        ("Metadata.JSONL", "\n\n".join(map(json.dumps, ROWS))),
        ("my list.json", json.dumps(ROWS, indent=1)),
        ("captions.txt", CLEAN),
    ],
)
def test_other_kinds_of_table(folder, name, content):
    assert contents(load(folder, {name: content})) == EXPECTED


def test_a_workbook_with_a_cover_sheet_and_a_title(folder):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in [["Our photos"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)]:
        sheet.append([None, *row])
    book.save(folder / "class.xlsx")
    assert contents(load(folder, {"~$class.xlsx": "lock"})) == EXPECTED


def test_lone_cells_far_from_a_workbook_s_table_are_no_part_of_it(folder):
    book = openpyxl.Workbook()
    for row in [list(ROWS[0]), *(list(row.values()) for row in ROWS)]:
        book.active.append(row)
    book.active["XFD1"] = book.active["ZZ2"] = book.active["A10000"] = "stray"
    book.save(folder / "class.xlsx")
    collection = load(folder)
    assert (contents(collection), collection.notes) == (EXPECTED, [])

    book.active["A5000"], book.active["B5000"] = "a.jpg", "far down"
    book.save(folder / "class.xlsx")
    assert contents(load(folder))["a.jpg"][0] == ("Crème, brûlée", "far down")


COCO = {
    "images": [{"id": 7, "file_name": "a.jpg"}],
    "annotations": [{"image_id": 7, "caption": "one"}, {"image_id": 7, "caption": "two"}],
}


@pytest.mark.parametrize(
    "files",
    [
        {"metadata.csv": "image,caption\na.jpg,one\na.jpg,two\n"},
        {"metadata.csv": "image,caption 1,caption 2,comment\na.jpg,one,two,blurry\n"},
        {"metadata.csv": "image,caption,caption\na.jpg,one,two\n"},
        {"metadata.csv": "image,captions\na.jpg,\"['one', 'two']\"\n"},
        {"results.csv": "image_name| comment_number| comment\na.jpg| 0| one\na.jpg| 1| two\n"},
        {"metadata.jsonl": '{"file_name": "a.jpg", "captions": ["one", "two", null]}'},
        {
            "captions_val.json": json.dumps(COCO),
            "instances.json": json.dumps(COCO | {"annotations": []}),
        },
        {"list.json": '{"images": [{"file_name": "a.jpg", "captions": ["one", "two"]}]}'},
        {"metadata.csv": "image,captions\na.jpg,['one' 'two']\n", "labels.txt": "cat\ndog"},
        {"metadata.csv": "image,Caption (English),caption_by\na.jpg,one,Ann\na.jpg,two,Bo\n"},
        {"metadata.csv": "image,description,comments\na.jpg,one,\na.jpg,two,retake\na.jpg,#REF!,"},
        {"a.txt": "one\ntwo", "grades.csv": "student,grade\nA,1", "README.txt": 'a "b, c'},
        {"A.txt": "one\r\n\r\ntwo".encode("utf-16")},
    ],
)
def test_several_captions_for_one_picture(folder, files):
    assert contents(load(folder, files))["a.jpg"][0] == ("one", "two")


def test_flickr_captions_have_no_header(folder):
    tokens = "a.jpg#0\tA dog, running\na.jpg#1\tA pup\n"
    assert contents(load(folder, {"Flickr8k.token.txt": tokens}))["a.jpg"][0] == (
        "A dog, running",
        "A pup",
    )


def test_tables_are_combined_but_two_drafts_are_not(folder):
    files = {
        "captions.csv": "file,caption\na.jpg,one",
        "labels.csv": "file,region\na.jpg,NA\nb é,EU",
    }
    assert contents(load(folder, files))["a.jpg"] == (("one",), {"region": "NA"})
    with pytest.raises(LabError, match="labels.csv and labels.tsv describe a.jpg differently"):
        load(folder, {"labels.tsv": "file\tregion\na.jpg\tAF"})


def test_two_sheets_with_tables_are_ambiguous(folder):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet.append(["file", "caption"])
    book.save(folder / "class.xlsx")
    with pytest.raises(LabError, match="more than one sheet"):
        load(folder)


def test_a_row_for_a_missing_picture_never_lands_on_its_namesake(tmp_path):
    folder = save_pictures(
        tmp_path / "sets", ["a.png", "s1/c.png", "s2/B.PNG", "s1/b.png", "001.png"]
    )
    files = {
        "metadata.csv": "file,caption\na.png,root\ncats/a.png,lost\n1,padded",
        "s2/metadata.csv": "file,caption\nc.png,lost\nb.png,near",
    }
    collection = load(folder, files)
    captions = {item.id: item.captions for item in collection.items if item.captions}
    assert captions == {"a.png": ("root",), "001.png": ("padded",), "s2/B.PNG": ("near",)}
    assert "row 3 (“cats/a.png”), s2/metadata.csv, row 2 (“c.png”)" in collection.notes[0]


def test_photos_sorted_by_gender_are_not_open_to_visitors(tmp_path, folder):
    assert not load(save_pictures(tmp_path / "by", ["Female/1.png", "male/1.png"])).open_to_visitors
    assert not load(folder, {"metadata.csv": "file,Perceived gender\na.jpg,f"}).open_to_visitors


def test_sub_folders_are_classes(tmp_path):
    folder = save_pictures(tmp_path / "pets", ["sea_lion/1.PNG", "cat/1.png"])
    assert contents(load(folder))["sea_lion/1.PNG"] == (("sea lion",), {"label": "sea lion"})


def test_leftovers_on_both_sides_are_reported(folder):
    collection = load(folder, {"metadata.csv": "file,caption\na.jpg,one\ngone.jpg,two\n"})
    assert collection.notes == [
        "Rows with no picture: metadata.csv, row 3 (“gone.jpg”).",
        "Pictures with no row in the table: sub/b é.png.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,caption,kind\na.jpg,one, two,x\n", "metadata.csv, row 2: it has too many cells"),
        ("file,gender\na.jpg,f\na.jpg,m\n", "row 3: gender of a.jpg is “m” here, and “f”"),
        ("file,caption\n../secret.png,one\n", "row 2: .* points outside"),
        ("file,caption\nx.jpg,one\n", "No row names a picture"),
        (CLEAN.encode("utf-32-be"), "metadata.csv is in a text encoding .* Save it as UTF-8"),
        ("file,caption,age\na.jpg,one,25\na.jpg,two,52\n", "row 3: age of a.jpg"),
        (b"file,caption\na.jpg,\x81\n", "metadata.csv is in a text encoding"),
    ],
)
def test_ambiguous_tables_name_the_file_row_and_cause(folder, content, message):
    with pytest.raises(LabError, match=message):
        load(folder, {"metadata.csv": content})


def test_a_name_that_fits_two_files_is_refused(tmp_path):
    folder = save_pictures(tmp_path / "two", ["x/1.png", "y/1.png"])
    with pytest.raises(LabError, match="could mean x/1.png or y/1.png"):
        load(folder, {"metadata.csv": "file,caption\n1.png,one\n"})


def test_nothing_outside_the_folder_is_read(folder):
    secret = save_pictures(folder.parent, ["secret.png"]) / "secret.png"
    (folder / "link.png").symlink_to(secret)
    collection = load(folder, {"metadata.csv": f"{CLEAN}{secret},one,\nlink.png,two,\n"})
    assert contents(collection) == EXPECTED
    assert [each.id for each in collection.skipped] == ["link.png"]


def test_clutter_is_ignored_and_a_broken_picture_is_listed(folder, run):
    (folder / "__MACOSX").mkdir()
    load(folder, dict.fromkeys([".DS_Store", "._a.jpg", "__MACOSX/a.jpg", "broken.jpg"], "junk"))
    result = run("index", folder)
    assert (result["gallery_size"], [each["id"] for each in result["skipped"]]) == (
        2,
        ["broken.jpg"],
    )


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ('pth = "x"', "no setting “pth”. Try: path"),
        ("balance = [1]", "balance must be a list of names"),
        ("seed = 99999999999", "seed must be a whole number"),
        ('sample = "ten"', "sample must be a whole number"),
        ("version = 2", "has version 2, and this CLIP Lab reads 1"),
        ("path = ", "not valid TOML"),
    ],
)
def test_bad_recipes_say_why(tmp_path, recipe, message):
    (tmp_path / "mine.toml").write_text(recipe)
    with pytest.raises(LabError, match=message):
        find_recipe(tmp_path / "mine.toml")


def test_a_version_1_recipe_opens(folder):
    recipe = folder.parent / "mine.toml"
    recipe.write_text('version = 1\npath = "photos"\ncredit = "Us"\nprobe_only = true\nsample = 1')
    collection = load_collection(find_recipe(recipe))
    assert (len(collection.items), collection.recipe.credit) == (1, "Us")
    assert not collection.open_to_visitors
