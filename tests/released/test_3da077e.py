"""A journal that release 3da077e saved, on SigLIP."""

import dataclasses
import json
from pathlib import Path

from clip_lab.classroom.access import access_now
from clip_lab.course.card import step_card
from clip_lab.course.course_file import read_course
from clip_lab.course.grading.recomputing import Recomputer
from clip_lab.course.journal import read_journal
from clip_lab.course.marking import claims, mark_steps
from clip_lab.course.reports.hand_in import as_file
from clip_lab.course.steps import Steps
from clip_lab.progress import silent

JOURNAL = Path(__file__).with_name("3da077e") / "journal.json"


def test_it_opens_whole_and_is_marked_as_it_was(siglip_encoder):
    course = dataclasses.replace(read_course(), model="siglip", galleries=("emoji", "people"))
    journal, access = read_journal(JOURNAL.read_bytes()), access_now(course, silent)
    assert journal.model_dump(exclude_unset=True) == json.loads(JOURNAL.read_bytes())["journal"]
    assert read_journal(as_file(journal, course, "html")) == journal
    assert all(entry.checksum == entry.current_checksum() for entry in journal.entries)
    assert mark_steps(journal, course.lessons)["homework/rank"].is_solved
    for _, claim in claims(journal):
        figures = Recomputer(access.room.materials, access)(claim)
        assert all(figures[name].agrees_with(it, claim.exact) for name, it in claim.figures.items())
    for key, answer in journal.answers.items():
        card = step_card(Steps(course), course.step(key), journal.name, answer, [], access)
        assert "has changed" not in card["html"]
