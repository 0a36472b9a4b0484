"""What has been counted and approved. The presenter's browser keeps it, and after a restart gives
it back, since a phone that is asleep cannot. It has no picture, and only approved words."""

import dataclasses
import time
from typing import Any

from pydantic import BaseModel

from clip_lab.course.journal import Count, Name, Number, Prose
from clip_lab.course.rounds import Round
from clip_lab.web.live.entries import AttackScore, Content, GameEntry, SearchScore
from clip_lab.web.live.state import LiveClass, Member


class KeptEntry(BaseModel):
    fingerprint: Name
    words: Prose | None = None  # once approved
    is_struck: bool = False
    fooled: bool = False  # this and the next three are an attack's
    area: Number = 0
    margin: Number = 0
    foul: Prose = ""
    rank: Count = 0  # a description's


class KeptMember(BaseModel):
    votes: dict[Name, Number | Name] = {}
    entries: dict[Name, KeptEntry] = {}


def ledger_parts(live_class: LiveClass) -> dict[str, Any]:
    """A part for each member, so that a screen is sent only what has changed."""
    parts: dict[str, Any] = {f"member/{who}": None for who in live_class.departed}
    for who, member in live_class.members.items():
        entries = {key: _kept(entry) for key, entry in member.entries.items()}
        parts[f"member/{who}"] = {"votes": dict(member.votes), "entries": entries}
    return parts | {"ledger": {"life": live_class.life, "time": time.time()}}


def _kept(entry: GameEntry) -> dict[str, Any]:
    score, shown = entry.score, entry.public.content
    figures = vars(score) if isinstance(score, AttackScore) else {"rank": score.rank}
    decided = {"words": shown and shown.words, "is_struck": entry.is_struck}
    return {"fingerprint": entry.fingerprint, **decided, **figures}


def restore(live_class: LiveClass, members: dict[str, KeptMember | None], as_of: float) -> None:
    """Of the presenter's devices, the one that heard last is believed."""
    if as_of < live_class.restored_from:
        return
    live_class.restored_from = as_of
    for who, kept in members.items():
        if kept is None:
            live_class.forget(who)
        elif who not in live_class.departed:
            member = live_class.member(who)
            member.votes |= {key: it for key, it in kept.votes.items() if key in live_class.stages}
            member.entries = {key: it for key, it in member.entries.items() if it.receipt}
            for key in kept.entries.keys() & live_class.rounds.keys():
                _restore_entry(member, who, live_class.rounds[key], kept.entries[key])


def _restore_entry(member: Member, who: str, played: Round, kept: KeptEntry) -> None:
    """It has no receipt, so its phone sends it again, and with that its picture."""
    score: AttackScore | SearchScore = AttackScore(kept.fooled, kept.area, kept.margin, kept.foul)
    if played.index:
        score = SearchScore(kept.rank, len(played.index.items), played.dealt(who))
    content = None if kept.words is None else Content(kept.words)
    restored = GameEntry(score, content, member.name, fingerprint=kept.fingerprint)
    entry = member.entries.get(played.key, restored)
    if entry.fingerprint == kept.fingerprint:
        member.entries[played.key] = dataclasses.replace(
            entry, is_approved=content is not None, is_struck=kept.is_struck
        )
