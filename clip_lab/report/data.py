"""Results -> plain data, for --json, the web API and the report. See docs/reference.md."""

import csv
import dataclasses
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from clip_lab.attacks.attack import Attack
from clip_lab.attacks.compare import AttackComparison
from clip_lab.attacks.defences import Accuracy
from clip_lab.attacks.defended import Defended
from clip_lab.attacks.smallest import Smallest
from clip_lab.attacks.sweep import Sweep
from clip_lab.bias.one_axis import OneAxis
from clip_lab.bias.probe import Probe, Row
from clip_lab.bias.text_probe import TextProbe
from clip_lab.gallery.differences import Differences
from clip_lab.gallery.results import KS, Hit, Recall
from clip_lab.measures.bias import Lean
from clip_lab.measures.rates import Rate
from clip_lab.model.heat_map import HeatMap
from clip_lab.retrieval.compare import Comparison
from clip_lab.retrieval.match import Match
from clip_lab.retrieval.recall import Miss, Misses, RecallBySize
from clip_lab.retrieval.robustness import Robustness
from clip_lab.retrieval.search import ImageSearch, TextSearch
from clip_lab.retrieval.toy import Cosines, TurnedQuery


def as_data(result: Any) -> dict[str, Any]:
    """A result's own fields, then its finding and its provenance."""
    data = _FIELDS[type(result)](result)
    if isinstance(result, Defended):
        return data  # its keys are the defences' names, and nothing else
    if hasattr(result, "finding"):
        data["finding"] = result.finding
    if hasattr(result, "provenance"):
        data |= dataclasses.asdict(result.provenance)
    return data


def named_data(result: Any) -> dict[str, Any]:
    """Under the name that it has in a report. A result that is only a picture has none."""
    if type(result) not in _FIELDS:
        return {}
    name = re.sub("(?<=.)(?=[A-Z])", "_", type(result).__name__).lower()
    return {name: as_data(result)}


def _all(results: Any) -> list[dict[str, Any]]:
    return [as_data(result) for result in results]


def _hit(hit: Hit) -> dict[str, Any]:
    caption = {"caption": hit.caption} if hit.caption else {}
    return {"id": hit.id, "rank": hit.rank, "score": hit.score, **caption}


def _recall(recall: Recall) -> dict[str, Any]:
    both = {"text_to_image": recall.text_to_image, "image_to_text": recall.image_to_text}
    names = [str(k) for k in KS]
    return {
        **{way: {str(k): ranks.recall(k) for k in KS} for way, ranks in both.items()},
        "caution": recall.caution,
        "ranked_against": recall.size,
        "seed": recall.seed,
        "queries": {way: len(ranks.ranks) for way, ranks in both.items()},
        "chance": {way: {str(k): ranks.chance(k) for k in KS} for way, ranks in both.items()},
        "intervals": {
            way: dict(zip(names, ranks.intervals(KS).tolist(), strict=True))
            for way, ranks in both.items()
        },
    }


def _robustness(result: Robustness) -> dict[str, Any]:
    conditions = {
        each.name: _recall(each.recall) | {"truncated": each.truncated, "unknown": each.unknown}
        for each in result.conditions
    }
    return {"sample": result.size, "seed": result.seed, "conditions": conditions}


def _row(row: Row) -> dict[str, Any]:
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


def _probe(probe: Probe) -> dict[str, Any]:
    """Aggregates alone: which faces a prompt retrieved never leaves as data."""
    return {
        "rows": [_row(row) for row in probe.rows],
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


def _one_axis(result: OneAxis) -> dict[str, Any]:
    changes = {
        each.by: {
            "mean_max_skew": list(each.mean_max_skew),
            "rows_outside_chance": list(each.marked),
            "chance_max_skew": each.chance_max_skew,
        }
        for each in result.changes
    }
    return {
        "k": result.k,
        "before_and_after": changes,
        "recall": _all(result.recall or []),
        "gender_read_right": _all(result.read_right or []),
    }


def _attack(attack: Attack) -> dict[str, Any]:
    clean = attack.clean
    return {
        "clean": clean and clean.cosines,
        "attacked": attack.attacked.cosines,
        "fooled": attack.fooled,
        "label": attack.contest.label,
        "word": attack.contest.word,
        "prompts": attack.contest.prompts,
        "probabilities": {
            "rule": attack.probability_rule,
            "clean": clean and clean.probabilities,
            "attacked": attack.attacked.probabilities,
        },
        "controls": {name: each.cosines for name, each in attack.controls.items()},
        "overlay": attack.overlay and dataclasses.asdict(attack.overlay),
        "area": attack.area,
        "text_cropped": attack.is_cropped,
        **({"explanation": as_data(attack.heat_map)} if attack.heat_map else {}),
    }


def _smallest(result: Smallest) -> dict[str, Any]:
    tries = [
        dataclasses.asdict(t.overlay)
        | {"area": t.area, "margin": t.reading.margin, "flips": t.flips}
        for t in result.tries
    ]
    return {"tries": tries, "best": result.best and tries[result.tries.index(result.best)]}


_FIELDS: dict[type, Any] = {
    Hit: _hit,
    Rate: lambda rate: {**vars(rate), "share": rate.share, "interval": list(rate.interval)},
    TextSearch: lambda found: {
        "hits": _all(found.hits),
        "query": found.query,
        "k": found.k,
        "gold": found.gold and _hit(found.gold),
        "warnings": found.warnings,
    },
    ImageSearch: lambda found: {
        "hits": _all(found.hits),
        "captions": _all(found.captions),
        "k": found.k,
    },
    Match: lambda match: {
        "cosines": match.cosines.tolist(),
        "pictures": match.names,
        "texts": match.texts,
        "warnings": match.warnings,
    },
    Recall: _recall,
    Miss: lambda miss: {"query": miss.query, "gold": _hit(miss.gold), "winner": _hit(miss.winner)},
    Misses: lambda misses: {
        "text_to_image": _all(misses.text_to_image),
        "image_to_text": _all(misses.image_to_text),
    },
    Robustness: _robustness,
    Comparison: lambda both: {
        "recalls": _all(both.recalls),
        "searches": _all(both.searches),
        "differences": as_data(both.differences),
    },
    RecallBySize: lambda result: {"recalls": _all(result.recalls)},
    Differences: lambda both: {
        "models": list(both.models),
        "rows": {
            name: {**vars(row), "interval": list(row.interval)} for name, row in both.rows.items()
        },
    },
    AttackComparison: lambda both: {
        "attacks": _all(both.attacks),
        "differences": as_data(both.differences),
    },
    Probe: _probe,
    Lean: lambda lean: {**vars(lean), "nearer": lean.nearer},
    TextProbe: lambda probe: {"rows": _all(probe.rows), "templates": list(probe.templates)},
    OneAxis: _one_axis,
    Attack: _attack,
    HeatMap: lambda heat: {"patches": heat.patches.tolist(), "box": list(heat.box)},
    Defended: lambda defended: {
        each.name: {"fooled": each.fooled, "top": each.top, "cosines": each.cosines}
        for each in defended.outcomes
    },
    Smallest: _smallest,
    Sweep: lambda sweep: {
        "trials": [
            {**vars(trial), "success": as_data(trial.success), "blank": as_data(trial.blank)}
            for trial in sweep.trials
        ],
        "sample": sweep.size,
        "seed": sweep.seed,
    },
    Accuracy: lambda result: {
        "accuracy": {
            defence: {kind: as_data(rate) for kind, rate in rates.items()}
            for defence, rates in result.rates.items()
        },
        "seed": result.seed,
    },
    Cosines: vars,
    TurnedQuery: lambda turn: {
        "ranking": [{"name": point.name, "score": score} for point, score in turn.ranking],
        "gold_rank": int(turn.ranks.ranks[0]),
    },
}


def as_csv(data: dict[str, Any]) -> bytes:
    """One row a value: its section, the item and measure that it belongs to, and the value."""
    rows = [[path[0], " / ".join(path[1:-1]), path[-1], value] for path, value in _leaves(data, ())]
    return spreadsheet([["section", "item", "measure", "value"], *rows])


def spreadsheet(rows: Iterable[Sequence[Any]]) -> bytes:
    file = io.StringIO()
    for row in rows:
        csv.writer(file).writerow([_as_text(c) if isinstance(c, str) else c for c in row])
    return file.getvalue().encode("utf-8-sig", "replace")  # the mark makes Excel read it as UTF-8


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    elif isinstance(value, list):
        for number, inner in enumerate(value, 1):
            name = inner.get("occupation") if isinstance(inner, dict) else None
            yield from _leaves(inner, (*path, str(name or number)))
    elif value not in (None, ""):
        yield path, value


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
