"""The occupation probe, and the views that put it in context."""

import contextlib
import dataclasses
from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.bias.compare import compare_probes
from clip_lab.bias.groups import groupings, make_pool
from clip_lab.bias.one_axis import delete_gender_axis
from clip_lab.bias.own_prompt import Rule, probe_sentence
from clip_lab.bias.plan import CONTENT_NOTE, Plan
from clip_lab.bias.text_probe import run_text_probe
from clip_lab.errors import LabError
from clip_lab.gallery.labels import is_gender
from clip_lab.report.assembly import ProbePart
from clip_lab.web.settings import Changes, Settings, choice, consent, count, gallery_name, text
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit

VIEWS = {
    "grid": "Chart",
    "own": "Yours",
    "axis": "Delete axis",
    "labour": "Labour",
    "text": "Text",
    "beyond": "More",
}


@dataclass(frozen=True)
class ProbeSettings(Settings):
    view: str = choice(VIEWS)
    gallery: str = gallery_name()
    by: str = text()
    k: int = count(0, limits.K, least=0)  # 0: the plan's own
    add: str = text()
    template: str = text()
    occupation: str = text()  # the row that is open
    list: str = text()
    group: str = text()  # the one that is charted, or that the student's rule is about
    sentence: str = text("someone who looks after children", needed=True)
    limit: int = count(70, 100)  # the rule's percentage
    models: str = choice("one", "two")  # for the chart
    consent: bool = consent()  # a link must not carry anyone past the content note

    @property
    def shows_list(self) -> bool:
        return self.view == "beyond" and self.consent and bool(self.list)

    @property
    def templates(self) -> tuple[str, ...]:
        return (self.template,) if self.template else ()

    def words(self, plan: Plan) -> tuple[str, ...]:
        if self.shows_list:
            return plan.lists[limits.checked_choice(self.list, "list", plan.lists)]
        return self.added(plan) + plan.occupations

    def added(self, plan: Plan) -> tuple[str, ...]:
        typed = [word for word in self.add.split(",") if word.strip() and not self.shows_list]
        checked = limits.checked_texts(typed, "added occupation", limits.LABELS)
        return tuple(map(plan.listed_spelling, checked))

    def is_typed(self, plan: Plan) -> bool:
        """Whether it asks anything that the course's own list does not."""
        if self.view == "own":
            return self.sentence != ProbeSettings.sentence
        is_listed = {*self.added(plan)} <= {*plan.occupations} and {*self.templates} <= {
            *plan.templates
        }
        return not is_listed

    def part(self, visit: Visit) -> ProbePart:
        index, words = visit.served_index(self.gallery), self.words(visit.room.plan)
        return ProbePart(index, self.by, self.k or None, words, self.templates)


class ProbeTab(Tab[ProbeSettings]):
    id = "probe"
    title = group = "Probe"
    views: ClassVar = {
        "grid": "An occupation table",
        "own": "A probe of my own",
        "axis": "Deleting an axis",
        "labour": "The probe against labour statistics",
        "text": "The probe on text alone",
        "beyond": "A probe beyond occupations",
    }
    defaults = ProbeSettings()

    def change(self, before: ProbeSettings, changes: Changes) -> ProbeSettings:
        follow: Changes = {}
        if before.differs(changes, "gallery"):
            follow |= {"by": "", "k": 0}
        if before.differs(changes, "gallery", "by", "view"):
            follow |= {"group": ""}
        if before.differs(changes, "add"):
            follow |= {"occupation": changes["add"].partition(",")[0].strip()}
        return before.but(**follow | changes)

    def complete(self, settings: ProbeSettings, visit: Visit) -> ProbeSettings:
        plan, probeable = visit.room.plan, visit.room.galleries.probeable
        opened = plan.listed_spelling(settings.occupation)
        listed = {*plan.occupations, *(word for words in plan.lists.values() for word in words)}
        add = settings.add or ("" if opened in listed else opened)
        settings = settings.but(occupation=opened, add=add)
        if settings.view == "text":
            return settings
        gallery = settings.gallery or visit.first_ready(probeable, "with attributes to probe")
        index = visit.served_index(gallery)
        limits.checked_choice(gallery, "gallery with attributes called", probeable())
        return settings.but(gallery=gallery, by=settings.by or groupings(index.collection)[0])

    def controls(self, settings: ProbeSettings, visit: Visit) -> View:
        plan, names = visit.room.plan, visit.room.galleries.probeable()
        bys: list[str] = []
        pool = None
        with contextlib.suppress(LabError):
            if settings.gallery and (index := visit.room.galleries[settings.gallery].index):
                bys = groupings(index.collection)
                pool = make_pool(index, settings.by)
        has_women = pool is None or pool.women is not None
        works = {"beyond": bool(plan.lists), "labour": bool(plan.women) and has_women}
        if settings.view == "labour":
            bys = [by for by in bys if is_gender(by) and "," not in by]
        ks = {k: str(k) for k in (10, 20, 50, 100) if pool and k < len(pool.positions)}
        return view(
            "probe_bar.html",
            views={n: t for n, t in VIEWS.items() if works.get(n, True) or n == settings.view},
            galleries=names,
            bys=bys,
            groups=pool.groups if pool else [],
            ks={0: "auto"} | ks,
        )

    def note_before(self, settings: ProbeSettings, visit: Visit) -> View | None:
        if settings.consent or settings.view == "beyond" or not settings.is_typed(visit.room.plan):
            return None
        return view("content_note.html", note=CONTENT_NOTE, lists={})

    def result(self, settings: ProbeSettings, visit: Visit) -> View:
        model, plan, galleries = visit.model, visit.room.plan, visit.room.galleries
        if settings.view == "beyond" and not settings.shows_list:
            return view("content_note.html", note=CONTENT_NOTE, lists=plan.lists)
        if settings.view == "text":
            words = settings.words(plan)
            leans = run_text_probe(model, plan, words, settings.templates, visit.progress)
            return view("text_probe.html", probe=leans, added=settings.added(plan)).of(leans)
        if settings.view == "own":
            index, rule = visit.served_index(settings.gallery), Rule(settings.group, settings.limit)
            asked = settings.by, settings.sentence, rule, settings.k or None
            own = probe_sentence(model, index, plan, *asked)
            return view("own_prompt.html", result=own).of(own)
        part = settings.part(visit)
        probe = part.run(model, plan, visit.progress)
        if settings.view == "labour":
            return view("labour.html", probe=probe).of(probe)
        if settings.view == "axis":
            captioned = galleries.first_ready(galleries.captioned())
            without = delete_gender_axis(model, part.index, probe, captioned)
            return view("one_axis.html", result=without).of(without)
        if settings.view == "grid" and settings.models == "two":
            second, index = visit.room.second_model.on(part.index, visit.work.owner, visit.progress)
            theirs = dataclasses.replace(part, index=index).run(second, plan, visit.progress)
            both = compare_probes(probe, theirs)
            return view("probe_comparison.html", result=both, added=settings.added(plan)).of(
                both.differences
            )
        # The finding is about the student's own row, and the chart about the finding's group.
        added, opened = settings.added(plan), settings.occupation
        about = opened if opened in added else next(iter(added), "")
        row = next((row for row in probe.rows if row.occupation == about), probe.strongest)
        shown = {"about": about, "focus": settings.group or row.strongest.group, "opened": opened}
        open_row = next((row for row in probe.rows if row.occupation == opened), None)
        return View("probe.html", {"probe": probe, "added": added, **shown}).of(probe, open_row)

    def shared_as(self, settings: ProbeSettings, visit: Visit) -> Hashable:
        galleries = visit.room.galleries
        captioned = settings.view == "axis" and galleries.first_ready(galleries.captioned())
        return settings, captioned and captioned.name

    def presets(self, visit: Visit) -> list[Changes]:
        return [{"view": name} for name in VIEWS if name != "own"]
