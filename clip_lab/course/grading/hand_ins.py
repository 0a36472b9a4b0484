"""From uploaded files to one hand-in for each student."""

import re
import sys
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from clip_lab.course.exercises import plain_name
from clip_lab.course.grading.accounts import Account, account_in
from clip_lab.course.grading.uploads import Upload, uploads_in
from clip_lab.course.journal import Journal, read_journal
from clip_lab.course.visible_page import edits_in
from clip_lab.errors import LabError
from clip_lab.files import digest

_PICTURE = re.compile(r'src="(data:image/jpeg;base64,/9j/[A-Za-z0-9+/=]{1,400000})"')
_MOST_PICTURES = 6  # of one result
_IS_THE_HUBS_OWN = re.compile(r"_attempt_[\d-]+\.txt$")  # Blackboard's receipt


@dataclass
class HandIn:
    file: str
    account: Account
    journal: Journal  # without its markup and tables
    edited: frozenset[str] = frozenset()  # the ids of the entries that no longer fit their checksum
    edits_in_the_page: Sequence[str] = ()
    pictures: dict[str, list[str]] = field(default_factory=dict)  # by entry, as data URLs
    content: str = ""  # a digest of the file
    upload: str = ""  # the hub's name for it, or for the zip that it came in
    remarks: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return plain_name(self.journal.name)


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str
    account: Account = field(default_factory=Account)


def read_hand_ins(source: Path, ours: Container[Path] = ()) -> tuple[list[HandIn], list[Skipped]]:
    """`ours` are files and folders that marking itself wrote."""
    found, unread = [], []
    for upload in uploads_in(source, ours):
        try:
            found.append(_read(upload))
        except LabError as error:
            if not _IS_THE_HUBS_OWN.search(upload.name):
                unread.append(Skipped(upload.file, str(error), account_in(upload.name)))
    _drop_false_accounts(found)
    hand_ins, older = _newest(found)
    for each in hand_ins:
        each.remarks += [
            f"{other.file} is from the same account, and was not read. {other.reason}"
            for other in unread
            if each.account and other.account.key == each.account.key
        ]
    return hand_ins, unread + older


def _read(upload: Upload) -> HandIn:
    if upload.trouble:
        raise LabError(upload.trouble)
    journal = read_journal(upload.content)
    hand_in = HandIn(
        upload.file,
        account_in(upload.name),
        journal,
        frozenset(it.id for it in journal.entries if it.checksum != it.current_checksum()),
        edits_in(upload.content, journal),
        content=digest(upload.content),
        upload=upload.name,
    )
    for entry in journal.entries:
        pictures = dict.fromkeys(map(sys.intern, _PICTURE.findall(entry.html)))
        hand_in.pictures[entry.id] = list(pictures)[:_MOST_PICTURES]
        entry.html, entry.data = "", {}
    return hand_in


def _drop_false_accounts(hand_ins: Sequence[HandIn]) -> None:
    """cs412_2026_12_ana.html only looks like Canvas's, which never gives two files one number."""
    files = defaultdict[tuple[str, str], set[str]](set)
    for each in hand_ins:
        stem = str(PurePosixPath(each.upload).with_suffix(""))
        files[each.account.key, each.account.upload].add(stem)
    false = {key for (key, upload), stems in files.items() if upload and len(stems) > 1}
    for each in hand_ins:
        if each.account.hub == "Canvas" and each.account.key in false:
            each.account = Account()


def _newest(found: Sequence[HandIn]) -> tuple[list[HandIn], list[Skipped]]:
    """A file's name is only a guess at its owner, so one with another name inside always stays."""
    by_owner = defaultdict[tuple[str, str], list[HandIn]](list)
    for each in found:
        stem = str(PurePosixPath(each.file).with_suffix(""))  # one's HTML and JSON
        by_owner[each.account.key or stem, each.name].append(each)
    hand_ins, skipped = [], []
    for theirs in by_owner.values():
        *older, newest = sorted(theirs, key=lambda it: (it.journal.saved, _place(it)))
        hand_ins.append(newest)
        for each in older:
            skipped.append(
                Skipped(each.file, f"{newest.file} is the same student's, and newer.", each.account)
            )
            if _place(each) > _place(newest) and each.journal.saved < newest.journal.saved:
                newest.remarks.append(f"{each.file} was uploaded later, but saved earlier.")
    return hand_ins, skipped


def _place(hand_in: HandIn) -> str:
    return hand_in.account.upload.zfill(20)
