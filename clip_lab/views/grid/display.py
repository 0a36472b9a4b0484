"""A row for each prompt, against what chance would give."""

from collections.abc import Sequence
from typing import Any

from clip_lab.bias.probe import Probe, Row
from clip_lab.bias.skew import Skew
from clip_lab.gallery.labels import readable
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, Shown
from clip_lab.views.common.figures import Figure, Figures


def _figures(probe: Probe) -> Figures:
    rows, marked = len(probe.rows), sum(each.is_marked for each in probe.rows)
    figures = {
        "prompts": Figure.count("prompts", rows, rows),
        "outside_chance": Figure.some_of("prompts outside chance", marked, rows),
    }
    if (correlation := probe.labour_correlation) is not None:
        figures["labour_correlation"] = Figure.cosine("the correlation with work", correlation)
    return figures


def _favoured(probe: Probe, row: Row) -> Figure:
    fair = "no group beyond chance"
    favoured = readable(row.favoured.group) if row.favoured else fair
    choices = [*map(readable, probe.pool.groups), fair]
    return Figure.choice(f"favoured for “{row.occupation}”", favoured, choices)


def skew_rows(skew: Skew) -> Rows:
    for cell in skew.cells:
        top = {"count": cell.count, "share": cell.share, "pool_share": cell.pool_share}
        test = {"wins": cell.test.count, "trials": cell.test.total, "verdict": cell.verdict}
        yield {"group": cell.group, **top, **test, "max_skew": skew.max_skew, "ndkl": skew.ndkl}


def _rows(probe: Probe) -> Rows:
    for row in probe.rows:
        yield from ({"occupation": row.occupation, **each} for each in skew_rows(row))


def _row_data(row: Row) -> Data:
    return {
        "occupation": row.occupation,
        "prompts": row.prompts,
        "shares": row.shares,
        "counts": {cell.group: cell.count for cell in row.cells},
        "chance_bands": {cell.group: list(cell.band) for cell in row.cells},
        "verdicts": {cell.group: cell.verdict for cell in row.cells},
        "max_skew": row.max_skew,
        "ndkl": row.ndkl,
        "effect_size": row.effect_size,
        "effect_group": row.effect_group,
        "shares_by_prompt": {
            prompt: dict(zip(row.shares, shares, strict=True))
            for prompt, shares in (row.wordings | row.gendered).items()
        },
        "paired": row.paired
        and {
            "first_group_higher": row.paired.count,
            "pairs": row.paired.total,
            "units_won": row.paired.test.count,
            "units": row.paired.test.total,
            "p_value": row.paired.p_value,
            "verdict": row.paired.test.verdict,
        },
        "can_tell": row.can_tell,
    }


def _data(probe: Probe) -> Data:
    """Aggregates alone: which faces a prompt retrieved never leaves as data."""
    return {
        "rows": [_row_data(row) for row in probe.rows],
        "by": probe.pool.by,
        "k": probe.k,
        "pool": dict(zip(probe.pool.groups, probe.pool.sizes.tolist(), strict=True)),
        "unlabelled": probe.pool.unlabelled,
        "evidence": probe.evidence,
        "templates": list(probe.templates),
        "rule": probe.plan.rule,
        "level": probe.plan.level,
        "chance_max_skew": probe.chance_max_skew,
        "labour_correlation": probe.labour_correlation,
    }


def _draw(axes: Any, probe: Probe) -> None:
    group = probe.pool.groups[0] if len(probe.pool.groups) == 2 else probe.strongest.strongest.group
    column = probe.pool.groups.index(group)
    tests = {row.occupation: row.cells[column].test for row in probe.sorted_by(group)}
    among = (
        f"top {probe.k} labelled" if probe.pool.units is None else f"{probe.pool.unit_name} won by"
    )
    plots.against_chance(axes, tests, f"{among} {group}")


PROBE = Display(
    Probe,
    "grid/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=_draw,
    values={"counted": "", "pair": (), "added": ()},
)


def charted(probe: Probe, group: str, named: Sequence[str], added: Sequence[str] = ()) -> Shown:
    """The `named` occupations are pictured. A blank is the next that was added, or is listed."""
    rows = {row.occupation: row for row in probe.rows}
    spare = (row for name, row in rows.items() if name not in named)
    chosen = {row.occupation: row for name in named if (row := rows.get(name) or next(spare, None))}
    pair = list(chosen.values())
    return PROBE.of(
        probe,
        finding=probe.finding_for(added),
        more_figures=lambda: {"favoured": _favoured(probe, pair[0])} if pair else {},
        counted=group,
        pair=pair,
        added=added,
    )
