"""Fixes: a shortlist for a job, before and after each of five ways to take gender out."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from clip_lab.bias.fixes import TITLES, Fixes, compare_fixes
from clip_lab.bias.shortlist import shortlists
from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.gallery.labels import is_gender, readable
from clip_lab.views.axis import one_axis  # noqa: F401 - it registers its display
from clip_lab.views.axis.display import FIXES, figures_of
from clip_lab.views.common.display import Shown
from clip_lab.views.common.probe import PoolView, ProbeSettings
from clip_lab.views.common.settings import Changes, choice

_CHOICES = {name: title for name, title in TITLES.items() if name != "none"}


@dataclass(frozen=True)
class FixSettings(ProbeSettings):
    fix: str = choice(*_CHOICES)
    pool: str = choice("all", "20", "50", "80")  # the first group's percentage
    quota: str = choice("pool", "half")


class Fixing(PoolView[FixSettings]):
    def change(self, before: FixSettings, changes: Changes, access: Access) -> FixSettings:
        if before.differs(changes, "add"):
            changes = {"occupation": changes["add"].partition(",")[0].strip()} | changes
        return before.changed(changes)

    def controls(self, settings: FixSettings, access: Access) -> dict[str, Any]:
        jobs = dict.fromkeys([*settings.added(access.room.plan), *access.room.plan.occupations])
        titles = {
            name: it for name, it in _CHOICES.items() if name != "words" or _has_words(settings)
        }
        return super().controls(settings, access) | {"titles": titles, "jobs": list(jobs)}

    def show(self, settings: FixSettings, access: Access) -> Shown:
        index = access.served_index(settings.gallery)
        result = _compared(settings, index, access)
        fix = result.fixes[
            "pictures" if settings.fix == "words" and not _has_words(settings) else settings.fix
        ]
        share = None if settings.pool == "all" else int(settings.pool) / 100
        before, after = (
            shortlists(result, name, share, settings.quota == "half") for name in ("none", fix.name)
        )
        jobs, spelt = (
            [row.occupation for row in result.probe.rows],
            access.room.plan.listed_spelling,
        )
        row = jobs.index(job) if (job := spelt(settings.occupation)) in jobs else 0
        may_be_pictured = bool(result.probe.rows[row].hits)
        return FIXES.of(
            result,
            finding=_finding(result, fix.name),
            more_figures=lambda: figures_of(result, fix),
            chosen=fix,
            row=row,
            before=before,
            after=after,
            items=may_be_pictured and (lambda places: [index.items[at] for at in places]),
        )

    def depends_on(self, access: Access) -> Hashable:
        galleries = access.room.galleries
        return tuple(name for name in galleries.captioned() if galleries[name].index)


def _has_words(settings: FixSettings) -> bool:
    """The word pairs are about gender alone."""
    return settings.by == "" or ("," not in settings.by and is_gender(settings.by))


def _compared(settings: FixSettings, index: Index, access: Access) -> Fixes:
    """Once for all the fixes, pools and jobs that a student then tries."""
    galleries = access.room.galleries
    ready = filter(None, (galleries[name].index for name in galleries.captioned()))
    others = (it for it in ready if it is not index and it.transforms == index.transforms)
    cost_on, model = next(others, None), access.exact_model
    probe = settings.run(model, index, access)
    words = settings.words(access.room.plan)
    question = "fixes", settings.by, settings.k, words, settings.template, cost_on and cost_on.name
    return index.once(question, lambda: compare_fixes(index.through(model), index, probe, cost_on))


def _finding(result: Fixes, name: str) -> str:
    if not result.can_tell:
        return result.finding
    before, after, by = result.fixes["none"], result.fixes[name], readable(result.probe.pool.by)
    return (
        f"Of {len(result.probe.rows)} jobs, {before.outside_chance:.0f} were skewed beyond "
        f"chance, and with the fix {after.outside_chance:.0f}. A picture's {by} can then be read "
        f"from its vector {after.read_right:.0%} of the time."
    )


VIEWS = [Fixing("probe/axis", "A fix for a skewed search", FixSettings(), ahead=True)]
