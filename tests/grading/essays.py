"""A class that writes two short answers, for which no model is needed."""

import csv
import io
import json
import re
import zipfile

from clip_lab.course.course_file import read_course
from clip_lab.course.journal import Answer, Journal
from clip_lab.course.reports.hand_in import as_file

COURSE = """
[[lesson]]
id = "poll"
title = "A poll"
[[lesson.step]]
title = "Guess"
question = "Which?"
choices = ["this", "that"]

[[lesson]]
id = "essay"
title = "The essay"
[[lesson.step]]
title = "Towers"
question = "Think."
write = "Which tower?"
rubric = [{ text = "Names the image tower", points = 2 }, { text = "Says why", points = 1 }]
[[lesson.step]]
title = "Harm"
question = "Think again."
write = "Who is harmed?"
points = 2
rubric = ["Names a group", "Names a harm"]
"""
STEPS = {"essay/towers": "Which tower?", "essay/harm": "Who is harmed?"}


def journal_of(name, *texts, saved="2026-03-02"):
    texts = texts or (f"{name} names a tower.", f"{name} names a harm.")
    answers = {
        key: Answer(title=key.partition("/")[2].title(), write=asked, text=text)
        for (key, asked), text in zip(STEPS.items(), texts, strict=False)
    }
    return Journal(version=2, name=name, saved=saved, answers=answers)


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


class Essays:
    def __init__(self, run, folder):
        self.run, self.folder, self.files = run, folder, {}
        self.course = folder / "course.toml"
        self.course.write_text(COURSE)

    def page(self, journal):
        return as_file(journal, read_course(self.course), "html")

    def hand_in(self, file, name, *texts, **when):
        self.files[file] = self.page(journal_of(name, *texts, **when))

    def grade(self, *options, fails=False):
        (self.folder / "all.zip").write_bytes(zipped(self.files))
        files = f"--out={self.folder / 'marks.csv'}", f"--course={self.course}"
        return self.run("grade", self.folder / "all.zip", *files, *options, fails=fails)

    def score(self, choose):
        """As marks.html would: `choose(name)` is how many of each rubric's items apply, or None."""
        self.grade()
        page = (self.folder / "marks.html").read_text("utf-8")
        data = json.loads(re.search(r'id="class">(.*?)</script>', page)[1])
        scores = {
            student["key"]: {
                step["key"]: {
                    "items": step["order"][:count],
                    "answer": student["answers"][step["key"]]["digest"],
                    "comment": f"For {student['name']} alone.",
                }
                for step in data["steps"]
            }
            for student in data["students"]
            if (count := choose(student["name"])) is not None
        }
        rubric = {step["key"]: step["items"] for step in data["steps"]}
        saved = json.dumps({"version": 1, "rubric": rubric, "scores": scores})
        (self.folder / "marks.scores.json").write_text(saved)
