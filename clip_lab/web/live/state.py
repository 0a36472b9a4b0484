"""One class: where it stands, who is in it, and what they have sent. No I/O, and no model."""

import dataclasses
import secrets
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

from clip_lab import limits
from clip_lab.course.journal import Name, Subject
from clip_lab.course.outline import Lesson, Step
from clip_lab.course.rounds import Round
from clip_lab.errors import LabError
from clip_lab.web.live.entries import GameEntry
from clip_lab.web.live.names import CODE, name_for
from clip_lab.web.live.stage import Stage

# A class is at a beat: one of these, or the name of a game.
LOBBY, VOTE, SHOW, END = "lobby", "vote", "show", "end"
Vote = float | str
Action = Literal["approve", "show", "open", "take down", "take all down", "strike", "put back"]


class Bookmark(BaseModel):
    """What the presenter's browser keeps, to resume after a restart. It says nothing of anyone."""

    code: str = Field(pattern=f"^{CODE.pattern}$")
    lesson: Name
    step: Name = ""
    beat: Name = LOBBY
    visited: list[Name] = []
    revealed: list[Name] = []
    moves: int = 0  # how often the presenter has moved
    subjects: dict[Name, Subject] = {}  # of the visited steps; version 1 has none


@dataclass
class Member:
    name: str
    votes: dict[str, Vote] = field(default_factory=dict)  # by step
    entries: dict[str, GameEntry] = field(default_factory=dict)  # by round


class LiveClass:
    def __init__(self, code: str, lesson: Lesson) -> None:
        self.code, self.lesson = code, lesson
        self.stage: Stage | None = None
        self.beat, self.moves, self.moved_at = LOBBY, 0, time.monotonic()
        self.stages: dict[str, Stage] = {}  # those visited, by step
        self.members: dict[str, Member] = {}
        self.departed: set[str] = set()  # members who have deleted their work
        self.life = secrets.token_hex(8)  # another after each restart
        self.restored_from = 0.0  # the time of the newest ledger that has been read in
        self.opened = ""  # the id of the entry that the projector shows large
        self.suggested = ""  # the step's view as HTML, with words that the room has called out
        self._revealed: set[str] = set()
        self._revealed_before_restart: set[str] = set()

    @property
    def round(self) -> Round | None:
        return self.stage.rounds.get(self.beat) if self.stage else None

    @property
    def bookmark(self) -> Bookmark:
        return Bookmark(
            code=self.code,
            lesson=self.lesson.id,
            step=self.stage.step.key if self.stage else "",
            beat=self.beat,
            visited=list(self.stages),
            revealed=sorted(self._revealed),
            moves=self.moves,
            subjects={key: it.asked.subject for key, it in self.stages.items() if it.asked.subject},
        )

    def resume(self, bookmark: Bookmark, stages: dict[str, Stage]) -> None:
        self.stages |= stages
        self._revealed_before_restart |= set(bookmark.revealed) - self._revealed
        self._revealed = set(bookmark.revealed)
        stage = stages.get(bookmark.step)
        beats = self.beats_of(stage) if stage else [LOBBY, END]
        self._go(stage, bookmark.beat if bookmark.beat in beats else beats[0])
        self.moves = bookmark.moves

    def beats_of(self, stage: Stage) -> list[str]:
        """Going back does not open a vote again, since the room has seen the answer."""
        if stage.asked.figure and stage.step.key not in self._revealed:
            return [VOTE]
        return [SHOW, *stage.rounds]

    def reopen_vote(self) -> None:
        if self.stage and self.stage.asked.figure:
            self._revealed.discard(self.stage.step.key)
            self._revealed_before_restart.discard(self.stage.step.key)
            self._go(self.stage, VOTE)

    def move_within_step(self, by: int) -> bool:
        """`by` is 1 or -1. False if there is no further beat that way."""
        if self.stage and self.beat == VOTE and by > 0:
            self._revealed.add(self.stage.step.key)
            self._go(self.stage, SHOW)
            return True
        beats = self.beats_of(self.stage) if self.stage else [self.beat]
        at = beats.index(self.beat) + by
        if 0 <= at < len(beats):
            self._go(self.stage, beats[at])
        return 0 <= at < len(beats)

    def neighbour(self, by: int) -> Step | None:
        steps = self.lesson.steps
        outside = -1 if self.beat == LOBBY else len(steps)
        at = (steps.index(self.stage.step) if self.stage else outside) + by
        return steps[at] if 0 <= at < len(steps) else None

    def move_to(self, stage: Stage | None, by: int) -> None:
        """With no stage, to the lesson's end, or going back to its lobby."""
        if stage is None:
            return self._go(None, END if by > 0 else LOBBY)
        stage = self.stages.setdefault(stage.step.key, stage)
        return self._go(stage, self.beats_of(stage)[0 if by > 0 else -1])

    def _go(self, stage: Stage | None, beat: str) -> None:
        self.stage, self.beat, self.opened, self.suggested = stage, beat, "", ""
        self.moves, self.moved_at = self.moves + 1, time.monotonic()

    def member(self, who: str) -> Member:
        """Whoever is new here joins."""
        if who not in self.members:
            if len(self.members) >= limits.CLASS_MEMBERS:
                raise LabError(f"This class is full, with {limits.CLASS_MEMBERS:,} members.")
            taken = {each.name for each in self.members.values()}
            self.members[who] = Member(name_for(who, taken))
            self.departed.discard(who)
        return self.members[who]

    def forget(self, who: str) -> None:
        if self.members.pop(who, None):
            self.departed.add(who)

    def vote(self, who: str, step: str, vote: Vote) -> None:
        figure = self.stages[step].asked.figure if step in self.stages else None
        if figure is None:
            raise LabError("The class has no such vote.")
        if figure.choices:
            limits.checked_choice(vote, "answer", figure.choices)
        else:
            vote = limits.checked_number(vote, "A prediction", *figure.span)
        votes = self.member(who).votes
        is_sent_again = step in self._revealed_before_restart and step not in votes
        if step in self._revealed and not is_sent_again and votes.get(step) != vote:
            raise LabError("The answer was shown before this vote arrived, so it is not counted.")
        votes[step] = vote

    def votes_on(self, step: str) -> list[Vote]:
        return [each.votes[step] for each in self.members.values() if step in each.votes]

    @property
    def rounds(self) -> dict[str, Round]:
        return {it.key: it for stage in self.stages.values() for it in stage.rounds.values()}

    def enter(self, who: str, played: Round, entry: GameEntry, receipt: str) -> None:
        """In place of the member's earlier one. Only the very same keeps what was decided of it."""
        member = self.member(who)
        earlier = member.entries.get(played.key)
        if earlier and earlier.receipt == receipt:  # as from a second tab
            return
        if earlier and entry.foul and not earlier.foul:
            raise LabError(f"That would not count: {entry.foul}. Your earlier entry stays.")
        held = sum(each.size for each in self.entries() if each is not earlier)
        if held + entry.size > limits.CLASS_BYTES:
            raise LabError("The class has no room for another entry.")
        if earlier and entry.fingerprint and earlier.fingerprint == entry.fingerprint:
            entry = dataclasses.replace(earlier, content=entry.content)
        member.entries[played.key] = dataclasses.replace(entry, name=member.name, receipt=receipt)

    def entries(self, played: Round | None = None) -> list[GameEntry]:
        return [
            entry
            for member in self.members.values()
            for key, entry in member.entries.items()
            if played is None or key == played.key
        ]

    def entry(self, entry_id: str) -> GameEntry | None:
        return next((each for each in self.entries() if each.id == entry_id), None)

    def moderate(self, action: Action, entry_id: str) -> None:
        entry = self.entry(entry_id)
        if action == "take all down":
            self.change({each.id for each in self.entries()}, is_approved=False)
        elif action == "take down":
            self.change({entry_id}, is_approved=False)
        elif entry_id and not entry:
            raise LabError("That entry has been withdrawn or replaced.")
        elif action in ("strike", "put back"):
            self.change({entry_id}, is_approved=False, is_struck=action == "strike")
        elif action != "open":
            if not (entry and entry.content) or entry.is_struck:
                raise LabError("That entry cannot be shown.")
            self.change({entry_id}, is_approved=True)
        if action in ("open", "show"):
            self.opened = entry_id

    def change(self, entry_ids: set[str], **changes: Any) -> None:
        for member in self.members.values():
            for key, entry in member.entries.items():
                if entry.id in entry_ids:
                    member.entries[key] = dataclasses.replace(entry, **changes)
        if changes.get("is_approved") is False and self.opened in entry_ids:
            self.opened = ""
