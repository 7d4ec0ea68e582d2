"""Applying the rules of disclosure to the evaluation's tables, before the page sees any of their rows."""

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from ....schemas.store.artifact import Artifact
from ....schemas.tables.results import (
    BETA_BY_VISIT,
    BREAKDOWN,
    BY_CODE,
    CALIBRATION,
    COMPARISON,
    CONTRASTS,
    EVERY_TARGET,
    METRICS,
    NEW,
    RELIABILITY,
)
from ....schemas.tables.splits import GIVEN, SPLIT_FACTS, SPLIT_RELATIONS
from ....schemas.tables.table import Table
from ...disclosure import (
    FEWEST_PATIENTS_TO_NAME,
    FEWEST_PATIENTS_TO_SCORE,
    may_be_named,
    relation_may_be_named,
)
from ...results.groups import OTHER_SEX, SEX_OR_UNKNOWN, UNKNOWN, or_unknown
from .subsets import Row, Subset, is_ever_shown

Tables = dict[Table, list[Row]]


def unnamed_relations(output: Path, cohort: str) -> set[str]:
    """The cohort's relations whose names may be stray cells of the records."""
    if cohort == GIVEN:
        return set()
    split = Artifact.split(output, cohort).folder
    facts = pa.concat_tables(table.read(split) for table in SPLIT_FACTS.values())
    counted = facts.group_by("relation_id").aggregate([("subject_id", "count_distinct")]).to_pydict()
    patients = dict(zip(counted["relation_id"], counted["subject_id_count_distinct"], strict=True))
    return {
        relation["name"]
        for relation in SPLIT_RELATIONS.read(split).to_pylist()
        if not relation_may_be_named(relation["name"], patients.get(relation["relation_id"], 0))
    } - {EVERY_TARGET}


def rows_to_show(tables: Tables, withheld: set[Subset], unnamed: set[str], partial: set[str]) -> Tables:
    """What may be shown of one cohort's and setting's rows. A withheld number becomes NaN.

    The `partial` models lack some of the splits, so their subsets have other patients than those judged.
    """

    def is_shown(row: Row, aspect: str, subset: str, of: str = "") -> bool:
        if (aspect, of) == ("all", ""):
            return True
        part = Subset(row["cohort"], aspect, subset, of)
        return (
            is_ever_shown(part)
            and part not in withheld
            and not partial & {row["model"], row.get("reference")}
        )

    def of_subset(row: Row, aspect: str = "all", subset: str = EVERY_TARGET) -> list[Row]:
        if not is_shown(row, aspect, subset):
            return []
        return [
            row if is_shown(row, aspect, subset, NEW) else _blank(row, (k for k in row if k.endswith(NEW)))
        ]

    def in_place_of_a_sex(row: Row) -> list[Row]:
        """A withheld sex together with the unknown. The total and the other sex give that anyway."""
        return [
            _blank(row, (key for key in row if key.endswith(NEW))) | {"aspect": "sex"}
            for sex, other in OTHER_SEX.items()
            if (row["aspect"], row["subset"]) == (SEX_OR_UNKNOWN, or_unknown(sex))
            and is_shown(row, "sex", other)
            and not (is_shown(row, "sex", sex) or is_shown(row, "sex", UNKNOWN))
        ]

    def without_spread(row: Row, *keys: str) -> Row:
        gives_a_split = any(part.aspect == "split" and part.cohort == row["cohort"] for part in withheld)
        return _blank(row, keys) if gives_a_split else row

    def aspect_of(row: Row) -> str:
        return "all" if row["relation"] == EVERY_TARGET else "relation"

    return {
        METRICS: [
            kept for row in tables[METRICS] for kept in of_subset(row, aspect_of(row), row["relation"])
        ],
        COMPARISON: [
            without_spread(row, "sd", "ci_low", "ci_high")
            for row in tables[COMPARISON]
            if not row["metric"].endswith(NEW) or is_shown(row, "all", EVERY_TARGET, NEW)
        ],
        BREAKDOWN: [
            kept
            for row in tables[BREAKDOWN]
            for kept in of_subset(row, row["aspect"], row["subset"]) or in_place_of_a_sex(row)
        ],
        CONTRASTS: [
            without_spread(kept, "pooled_t_p") for row in tables[CONTRASTS] for kept in of_subset(row)
        ],
        BY_CODE: [
            row
            for row in tables[BY_CODE]
            if isinstance(row["entity"], str)
            and may_be_named(row["entity"], row["patients"])
            and row["relation"] not in unnamed
        ],
        CALIBRATION: tables[CALIBRATION],
        # A bin may have many candidates and few patients, since one alone has ten candidates a target.
        RELIABILITY: [row for row in tables[RELIABILITY] if row["patients"] >= FEWEST_PATIENTS_TO_SCORE],
        BETA_BY_VISIT: _betas_to_show(tables[BETA_BY_VISIT], unnamed),
    }


def _blank(row: Row, keys: Iterable[str]) -> Row:
    return row | dict.fromkeys(keys, math.nan)


def _betas_to_show(rows: list[Row], unnamed: set[str]) -> list[Row]:
    """The mean betas of enough patients. That of all targets goes too where it would give a withheld one."""
    by_visit: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for row in rows:
        by_visit[row["model"], row["visit_index"]].append(row)

    def is_safe(row: Row) -> bool:
        return row["patients"] >= FEWEST_PATIENTS_TO_NAME and row["relation"] not in unnamed

    return [
        row
        for row in filter(is_safe, rows)
        if row["relation"] != EVERY_TARGET or all(map(is_safe, by_visit[row["model"], row["visit_index"]]))
    ]
