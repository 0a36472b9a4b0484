"""What cannot be read is refused with its true cause, and a remedy."""

import shutil

import pytest

import clip_lab
from clip_lab.bias.plan import BUILT_IN, read_plan
from clip_lab.course.course_file import read_course
from clip_lab.gallery.recipes import find_recipe


@pytest.mark.parametrize(
    ("added", "removed", "says"),
    [
        ("adapter_config.json", "", "holds an adapter"),
        ("open_clip_config.json", "config.json", "open_clip's format"),
        ("", "model.safetensors", "lacks model.safetensors or pytorch_model.bin"),
        ("model-00001-of-00002.safetensors", "model.safetensors", "lacks some of its weights"),
        ("", "preprocessor_config.json", "has weights, but lacks preprocessor_config.json"),
    ],
)
def test_a_model_folder(tiny_clip, tmp_path, added, removed, says):
    folder = shutil.copytree(tiny_clip, tmp_path / "model")
    (folder / added).touch()
    if removed:
        (folder / removed).unlink()
    with pytest.raises(clip_lab.LabError, match=says):
        clip_lab.Lab(folder)


def test_a_version_may_stand_in_quotes(tmp_path):
    file = tmp_path / "a.toml"
    file.write_text('version = "1"\ntitle = "Mine"')
    assert read_course(file).title == find_recipe(file).title == "Mine"
    file.write_text(BUILT_IN.read_text().replace("version = 1", 'version = "1"'))
    assert len(read_plan(file).occupations) == 30


@pytest.mark.parametrize("path", [r"data\toys", r"data\new", r"C:\Users\ada", r"my\photos"])
def test_a_backslash_in_double_quotes_is_named(tmp_path, path):
    file = tmp_path / "a.toml"
    for read, line in [(find_recipe, f'path = "{path}"'), (read_course, f'model = "{path}"')]:
        file.write_text(line)
        with pytest.raises(clip_lab.LabError, match="backslash.*forward slashes.*single quotes"):
            read(file)


def test_the_remedy_of_single_quotes_works(gallery, tmp_path):
    (tmp_path / "a.toml").write_text("path = '.\\patterns'")
    assert find_recipe(tmp_path / "a.toml").path == str(gallery.resolve())


def test_a_processor_of_another_size(tiny_clip, tmp_path):
    file = shutil.copytree(tiny_clip, tmp_path / "model") / "preprocessor_config.json"
    file.write_text(file.read_text().replace("32", "48"))
    with pytest.raises(
        clip_lab.LabError, match="takes pictures of 32 px, and its processor makes 48"
    ):
        clip_lab.Lab(file.parent).embed_text("a")
