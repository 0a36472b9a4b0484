"""Whatever a reader is given, it ends in a result or a sentence, under caps on memory and time."""

import json
import os
import random
import subprocess
import sys
import urllib.parse

import pytest

from benchmarks.homework import do_homework
from clip_lab.bias import plan
from clip_lab.course.course_file import built_in_text
from clip_lab.course.reports.hand_in import as_file
from clip_lab.course.steps import Steps
from clip_lab.files import GALLERIES
from clip_lab.views import VIEWS
from tests.course.conftest import access, course_file  # noqa: F401 - fixtures
from tests.strain.blow_ups import BLOW_UPS, CAPTIONS, READ, VECTORS, parquet, workbook
from tests.strain.mutations import mutated
from tests.support import ATTACK, ROOT, save_pictures
from tests.test_toy_table import FORMS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to a memory cap")
SEED = int(os.environ.get("CLIP_LAB_FUZZ_SEED", "0"))
MUTANTS = {
    "vectors": 200,
    "folder": 300,
    "recipe": 200,
    "link": 400,
    "course": 150,
    "plan": 100,
    "hand-in": 80,
}


class Cases:
    def __init__(self, folder):
        self._folder, self._count = folder, 0
        save_pictures(folder / "pictures", ["p0.png", "p1.png"])

    def add(self, reader, name, content):
        """A number in place of content is the size of a file that takes no room on disk."""
        self._count += 1
        path = self._folder / reader / str(self._count) / name
        path.parent.mkdir(parents=True)
        path.write_bytes(b"" if isinstance(content, int) else content)
        if isinstance(content, int):
            os.truncate(path, content)
        return str(path)

    def refusals(self):
        command = [sys.executable, "-m", "tests.strain.capped_reader", self._folder]
        # Arrow's own allocator reserves a gigabyte of addresses, which the cap would count.
        variables = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1"}
        child = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
        assert child.returncode == 0, child.stderr[-500:]
        outcomes = dict(map(json.loads, child.stdout.splitlines()))
        crashes = [f"{path}\n{it['crash']}" for path, it in outcomes.items() if "crash" in it]
        assert not crashes, "\n".join(crashes)
        return {path: each["refusal"] for path, each in outcomes.items()}


def links():
    for view in filter(lambda it: it.tab != "added", VIEWS.values()):
        values = view.stored(view.defaults) | {"tab": view.tab}
        yield urllib.parse.urlencode({name: it for name, it in values.items() if it})


def folder_tables():
    rows = [dict(zip(CAPTIONS[0], row, strict=True)) for row in CAPTIONS[1:]]
    coco = {
        "images": [{"id": at, "file_name": row["file"]} for at, row in enumerate(rows)],
        "annotations": [{"image_id": at, "caption": row["caption"]} for at, row in enumerate(rows)],
    }
    return [
        ("metadata.csv", "".join(f'{file},"{caption}"\n' for file, caption in CAPTIONS)),
        ("captions.txt", "".join(f"{file}#0\t{caption}\n" for file, caption in CAPTIONS[1:])),
        ("metadata.xlsx", workbook(CAPTIONS)),
        ("metadata.jsonl", "\n".join(map(json.dumps, rows))),
        ("captions.json", json.dumps(coco)),
        ("labels.json", json.dumps(dict(CAPTIONS[1:]))),
        ("metadata.parquet", parquet(file=["p0.png"], caption=["a red blotch"])),
        ("p0.json", json.dumps({"caption": "a red blotch", "tags": {"kind": ["a"]}})),
    ]


def valid_inputs(access):  # noqa: F811
    course = access.room.materials
    homework = do_homework("Zoë", Steps(course), access)
    return {
        "vectors": [("a.csv", it) for it in FORMS.values()] + [("a.xlsx", workbook(VECTORS))] * 6,
        "folder": folder_tables(),
        "recipe": [(path.name, path.read_bytes()) for path in sorted(GALLERIES.glob("*.toml"))],
        "link": [("link.txt", link) for link in links()],
        "course": [("a.toml", built_in_text()), ("a.toml", ATTACK + 'size = 0.2\ncolour = "red"')],
        "plan": [("a.toml", plan.BUILT_IN.read_bytes())],
        "hand-in": [(f"a.{kind}", as_file(homework, course, kind)) for kind in ("html", "json")],
    }


def test_known_blow_ups_are_read_or_refused_for_their_cause(tmp_path):
    cases = Cases(tmp_path / "cases")
    expected = {
        cases.add(reader, name, make() if callable(make) else make): refusal
        for (reader, name), (make, refusal) in BLOW_UPS.items()
    }
    refusals = cases.refusals()
    assert not {
        path: refusals[path]
        for path, words in expected.items()
        if not (refusals[path] == READ if words == READ else words in refusals[path])
    }


def test_damaged_inputs_end_in_a_result_or_a_sentence(tmp_path, access):  # noqa: F811
    cases, valid, mutants = Cases(tmp_path / "cases"), [], {}
    for reader, inputs in valid_inputs(access).items():
        inputs = [(name, it.encode() if isinstance(it, str) else it) for name, it in inputs]
        valid += [cases.add(reader, *each) for each in inputs]
        seeded = random.Random(f"{reader} {SEED}")
        mutants[reader] = [
            cases.add(reader, name, mutated(content, seeded))
            for name, content in seeded.choices(inputs, k=MUTANTS[reader])
        ]
    refusals = cases.refusals()
    assert not {path: refusals[path] for path in valid if refusals[path]}
    for reader, paths in mutants.items():  # else the damage is too light or too heavy to tell much
        assert {bool(refusals[path]) for path in paths} == {False, True}, reader
