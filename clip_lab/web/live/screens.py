"""What a phone, the projector and the presenter's remote each show of a class."""

from typing import Any

from clip_lab import limits
from clip_lab.course.journal import Answer
from clip_lab.course.outline import Course
from clip_lab.model.work_queue import QUEUE
from clip_lab.web.live.classes import Screen
from clip_lab.web.live.entries import GameEntry
from clip_lab.web.live.ledger import ledger_parts
from clip_lab.web.live.state import SHOW, VOTE, LiveClass, Member
from clip_lab.web.live.tallies import Attacks, Descriptions, Poll
from clip_lab.web.renderer import TEMPLATES
from clip_lab.web.sharing import Share
from clip_lab.web.thumbnails import Thumbnails


class Screens:
    def __init__(self, course: Course, thumbnails: Thumbnails) -> None:
        self._course, self._thumbnails = course, thumbnails

    def phone(self, live_class: LiveClass, who: str) -> Screen:
        """It is made from this member's own votes and entries, and no one else's."""
        member, played = live_class.members[who], live_class.round
        values = {
            "member": member,
            "dealt": played.dealt(who) if played and played.index else None,
            "place": (place := _place(live_class)),
        }
        return {
            "status": "on",
            "place": place,
            "about": self._render("membership.html", live_class, values),
            "card": self._render("card.html", live_class, values),
            "send": self._render("send.html", live_class, values),
            "votes": dict(member.votes),
            "receipts": {key: entry.receipt for key, entry in member.entries.items()},
            **_for_the_journal(live_class, member),
        }

    def projector(self, live_class: LiveClass, invitation: Share) -> Screen:
        """Its templates are never given an entry's content before that is approved."""
        entries = [each.public for each in _in_play(live_class)]
        opened = live_class.entry(live_class.opened)
        values = _tallies(live_class, entries) | {"invitation": invitation}
        return self._for_presenter(live_class, values, "projector.html", opened and opened.public)

    def remote(self, live_class: LiveClass, invitation: Share, looking_at: str) -> Screen:
        values = _tallies(live_class, _in_play(live_class)) | {"invitation": invitation}
        opened = live_class.entry(looking_at)
        return self._for_presenter(live_class, values, "remote.html", opened)

    def _for_presenter(
        self, live_class: LiveClass, values: dict[str, Any], main: str, opened: GameEntry | None
    ) -> Screen:
        values |= {
            "joined": len(live_class.members),
            "entry": opened,
            "waiting": QUEUE.visitors_waiting,
            "suggested": live_class.suggested,
            "is_remote": main == "remote.html",
            "is_on_projector": bool(opened and opened.id == live_class.opened),
        }
        templates = {
            "head": "head.html",
            "main": main,
            "opened": "opened.html",
            "invitation": "invitation.html",
            "moves": "moves.html",
        }
        parts = {part: self._render(name, live_class, values) for part, name in templates.items()}
        return {"bookmark": live_class.bookmark.model_dump(), **ledger_parts(live_class), **parts}

    def _render(self, template: str, live_class: LiveClass, values: dict[str, Any]) -> str:
        stage = live_class.stage
        return TEMPLATES.get_template(f"live/{template}").render(
            values,
            course=self._course,
            code=live_class.code,
            lesson=live_class.lesson,
            stage=stage,
            beat=live_class.beat,
            played=live_class.round,
            rounds=live_class.rounds,
            src=self._thumbnails.address,
            limits=limits,
            live=False,
        )


def _place(live_class: LiveClass) -> dict[str, Any]:
    """Where a phone that follows is to be. With no `view`, it shows the class's card alone."""
    stage, beat, played = live_class.stage, live_class.beat, live_class.round
    if stage is None:
        return {"id": beat, "title": live_class.lesson.title, "isAnywhere": True}
    step = stage.step
    place = {"id": f"{step.key}/{beat}", "title": played.game.title if played else step.title}
    if beat == VOTE:
        return place | {"title": f"Vote: {step.title}", "poll": step.key}
    if played:
        return place | {"round": played.key, "game": played.name, "view": played.view}
    if set(step.tasks) - {"predict"} and not stage.failure:  # the lesson's own card has the rest
        return place | {"lesson": step.lesson, "step": step.id}
    return place | {"view": stage.view}


def _for_the_journal(live_class: LiveClass, member: Member) -> Screen:
    """A part for each step that they can vote on or have, since they may have missed its reveal."""
    parts = {}
    for key, stage in live_class.stages.items():
        asked, is_open = stage.asked, live_class.beats_of(stage) == [VOTE]
        if asked.figure and (is_open or key in member.votes):
            answer = Answer(**asked.wording(stage.step)).model_dump(exclude_unset=True)
            if not is_open:
                vote = member.votes[key]
                answer |= {"prediction": vote, "reveal": asked.reveal(vote), "claim": stage.claim}
            parts[f"answer/{key}"] = answer
    return parts


def _in_play(live_class: LiveClass) -> list[GameEntry]:
    return live_class.entries(live_class.round) if live_class.round else []


def _tallies(live_class: LiveClass, entries: list[GameEntry]) -> dict[str, Any]:
    stage = live_class.stage
    figure = stage.asked.figure if stage else None
    votes = live_class.votes_on(stage.step.key) if stage else []
    standing = [each for each in entries if not each.is_struck]
    return {
        "struck": [each for each in entries if each.is_struck],
        "voted": len(votes),
        "poll": Poll(figure, votes) if figure and live_class.beat == SHOW else None,
        "attacks": Attacks.of(standing),
        "descriptions": Descriptions.of(standing),
    }
