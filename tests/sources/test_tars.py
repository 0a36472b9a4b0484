import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clip_lab.errors import LabError
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.reading.pictures import encoded, file_key
from tests.sources.tars import save_members
from tests.support import blotches

A, B, C = (encoded(blotches(seed), "PNG") for seed in range(3))


def read(place):
    """Each picture's captions, and what was skipped."""
    found = load_collection(find_recipe(place))
    files = {file_key(file): file for file in (A, B, C)}
    assert all(item.open().size == (96, 72) for item in found.items)
    captions = {files[item.key]: item.captions for item in found.items}
    return captions, [each.id.partition(": ")[2] or each.reason for each in found.skipped]


NAMINGS = [
    ("{}.png", "{}.txt"),
    ("shot at 10.{}.07.png", "shot at 10.{}.07.txt"),
    ("./x/{}.png", "./x/{}.png.txt"),
    ("images/{}.png", "texts/{}.caption"),
    ("{}.image.png", "{}.txt"),
    ("{}.png", "{}.caption.txt"),
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.sampled_from(NAMINGS), st.permutations(range(6)), st.uuids())
def test_files_pair_up_by_name_in_any_order(tmp_path, naming, order, name):
    members = [(naming[0].format(at), file) for at, file in enumerate([A, B, C])]
    members += [(naming[1].format(at), f"text {at}") for at in range(3)]
    tar = save_members(tmp_path / f"{name}.tar", [members[at] for at in order])
    assert read(tar) == ({A: ("text 0",), B: ("text 1",), C: ("text 2",)}, [])


def test_a_caption_whose_picture_is_gone_goes_to_no_other(tmp_path):
    members = [("at 10.15.png", A), ("at 10.16.txt", "lost"), ("at 10.17.png", B)]
    assert read(save_members(tmp_path / "a.tar", members)) == ({A: (), B: ()}, ["at 10.16.txt"])


def test_what_goes_unused_is_listed(tmp_path):
    members = [("0.mask.png", B), ("0.png", A), ("0.txt", "café".encode("utf-16"))]
    members += [("0.json", "{"), ("metadata.csv", "a,b"), ("1.png", ["nowhere"])]
    captions, skipped = read(save_members(tmp_path / "a.tar", members))
    assert captions == {A: ("café",)}
    assert sorted(skipped) == ["0.json", "0.mask.png", "1.png", "metadata.csv"]
    assert read(f"{tmp_path / 'a.tar'}?image=mask.png")[0] == {B: ("café",)}
    with pytest.raises(LabError, match="a.tar: There is no column “txet”"):
        read(f"{tmp_path / 'a.tar'}?caption=txet")


def test_joined_tars_and_hard_links(tmp_path):
    first = save_members(tmp_path / "1", [("0.png", A)])
    members = [("0.txt", "b"), ("0.png", B), ("1.png", ["0.png"]), ("1.txt", "b again")]
    (tmp_path / "a.tar").write_bytes(first.read_bytes() + save_members(first, members).read_bytes())
    assert read(tmp_path / "a.tar") == ({A: (), B: ("b", "b again")}, [])
    items = load_collection(find_recipe(tmp_path / "a.tar")).items
    assert [item.id for item in items] == ["0", "0 (2)"]


def test_a_broken_header_is_reported_and_costs_one_file(tmp_path):
    tar = save_members(tmp_path / "a.tar", [("a.png", A), ("b.png", B), ("c.png", C)])
    tar.write_bytes(tar.read_bytes().replace(b"b.png", b"?.png"))
    captions, (reason,) = read(tar)
    assert list(captions) == [A, C] and reason.startswith("It is damaged")


def test_class_folders_class_lists_and_one_split(tmp_path):
    def attributes(place):
        return [dict(item.attributes) for item in load_collection(find_recipe(place)).items]

    packed = save_members(tmp_path / "a.tar", [("train/dog/1.png", A), ("test/cat/1.png", B)])
    assert read(packed)[0] == {A: ("dog",), B: ("cat",)}
    assert attributes(f"{packed}?split=test") == [{"label": "cat", "split": "test"}]
    members = [
        ("a.png", A),
        ("a.cls", "1"),
        ("b.png", B),
        ("b.cls", "2"),
        ("c.png", C),
        ("c.cls", "-1"),
    ]
    folder = save_members(tmp_path / "set" / "0.tar", members).parent
    (folder / "classes.txt").write_text("1 dog\n2 cat\n")
    assert attributes(folder) == [{"class": "dog"}, {"class": "cat"}, {}]
    (folder / "classes.txt").write_text("dog\ncat\n")
    with pytest.raises(LabError, match="class 2, which the list of classes lacks"):
        attributes(folder)


@pytest.mark.parametrize(
    ("start", "says"), [(b"\x1f\x8b", "gunzip"), (b"version https://git-lfs", "git lfs pull")]
)
def test_a_file_that_is_only_called_a_tar(tmp_path, start, says):
    (tmp_path / "a.tar").write_bytes(start)
    with pytest.raises(LabError, match=says):
        read(tmp_path / "a.tar")


def test_files_that_are_not_utf_8_are_named(tmp_path):
    save_members(tmp_path / "a.tar", [("0.png", A), ("0.txt", "café".encode("utf-16"))])
    (tmp_path / "classes.txt").write_bytes("café".encode("cp1252"))
    notes = load_collection(find_recipe(tmp_path)).notes
    assert [note.partition(". ")[0] for note in notes] == [
        "Read as UTF-16: a.tar/0.txt",
        "Read as Windows-1252: classes.txt",
    ]
