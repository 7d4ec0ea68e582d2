"""Applying the rules of disclosure to the evaluation's tables, before the page sees any of their rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ....schemas.store.artifact import Artifact
from ....schemas.tables.results import EVERY_TARGET
from ....schemas.tables.runs import RANKS, TOP, RunKey
from ....schemas.tables.splits import GIVEN, SPLIT_FACTS, SPLIT_RELATIONS
from ...disclosure import (
    FEWEST_PATIENTS_TO_NAME,
    FEWEST_PATIENTS_TO_SCORE,
    groups_to_show,
    relation_may_be_named,
)
from ...results.saved_runs import CALIBRATED_TOP

Row = dict[str, Any]

_ASPECTS = ("all", "answer", "relation", "history")
"""The ways of dividing the test queries. Where two cannot both be shown, the earlier is."""
_KIND_OF_QUERY = ["visit_index", "relation", "repeated"]


class Subset(NamedTuple):
    """A part of a cohort's test queries, as a row of the breakdown names it."""

    cohort: str
    aspect: str
    subset: str

    @classmethod
    def of(cls, row: Row) -> "Subset":
        return cls(row["cohort"], row["aspect"], row["subset"])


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


def subsets_to_show(
    output: Path, runs: list[RunKey], breakdown: list[Row], unnamed: dict[str, set[str]]
) -> set[Subset]:
    """Choose subsets so that no score of a few patients, or of an unnamed relation, follows from theirs.

    All cohorts are judged together, since a rule such as recurrence gives a query the same rank in each.
    """
    patients = {Subset.of(row): row["patients"] for row in breakdown if row["aspect"] in _ASPECTS}
    large = [subset for subset in patients if patients[subset] >= FEWEST_PATIENTS_TO_SCORE]
    large.sort(key=lambda subset: (_ASPECTS.index(subset.aspect), -patients[subset], subset))
    if not large or GIVEN in unnamed:  # A benchmark has no patients.
        return set(large)
    overlaps: dict[frozenset[Subset], set[int]] = defaultdict(set)
    histories = [subset for subset in patients if subset.aspect == "history"]
    for kind in _kinds_of_query(output, runs, unnamed):
        # Counting an unnamed relation's queries as nobody's keeps its score from following from the others.
        overlaps[frozenset(_subsets_with(kind, histories))].update(kind["patients"] * kind["is_named"])
    shown = groups_to_show(large, overlaps, FEWEST_PATIENTS_TO_SCORE)
    return {subset for subset in shown if Subset(subset.cohort, "all", EVERY_TARGET) in shown}


def _kinds_of_query(output: Path, runs: list[RunKey], unnamed: dict[str, set[str]]) -> list[Row]:
    """Group the test queries by all that decides their subsets, and list enough `patients` of each group."""
    one_run_each = {key.cohort: key for key in runs}.values()
    queries = pa.concat_tables(_test_queries(output, key, unnamed[key.cohort]) for key in one_run_each)
    queries = queries.group_by(["subject_id", *_KIND_OF_QUERY], use_threads=False).aggregate(
        [("cohort", "distinct"), ("is_named", "all")]
    )
    queries = queries.append_column("cohorts", pc.binary_join(queries["cohort_distinct"], " "))
    kinds = queries.group_by([*_KIND_OF_QUERY, "cohorts"]).aggregate(
        [("subject_id", "distinct"), ("is_named_all", "all")]
    )
    patients = pc.list_slice(kinds["subject_id_distinct"], 0, FEWEST_PATIENTS_TO_SCORE)
    kinds = kinds.drop_columns("subject_id_distinct").append_column("patients", patients)
    rows: list[Row] = kinds.rename_columns({"is_named_all_all": "is_named"}).to_pylist()
    return rows


def _test_queries(output: Path, run: RunKey, unnamed: set[str]) -> pa.Table:
    ranks = RANKS.read(output / run.path).filter(pc.field("split") == "test")
    relations = SPLIT_RELATIONS.read(Artifact.split(output, run.cohort).folder)
    names = relations["name"].take(pc.index_in(ranks["relation_id"], relations["relation_id"]))
    return pa.table(
        {
            **{column: ranks[column] for column in ("subject_id", "visit_index", "repeated")},
            "relation": names,
            "is_named": pc.invert(pc.is_in(names, pa.array(unnamed, pa.string()))),
            "cohort": pa.repeat(run.cohort, len(ranks)),
        }
    )


def _subsets_with(kind: Row, histories: list[Subset]) -> Iterator[Subset]:
    """The subsets that hold a kind of query. A length of history is named like `2`, `3–4` or `9+`."""
    relation = f"{EVERY_TARGET} (relation)" if kind["relation"] == EVERY_TARGET else kind["relation"]
    for cohort in kind["cohorts"].split():
        yield Subset(cohort, "all", EVERY_TARGET)
        yield Subset(cohort, "relation", relation)
        yield Subset(cohort, "answer", "repeated" if kind["repeated"] else "new")
        starts = {int(re.split("[–+]", one.subset)[0]): one for one in histories if one.cohort == cohort}
        yield starts[max(start for start in starts if start < kind["visit_index"])]


def betas_to_show(rows: list[Row], unnamed: set[str]) -> list[Row]:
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


def bins_to_show(rows: list[Row], output: Path, runs: list[RunKey]) -> list[Row]:
    """The bins of a reliability plot that hold enough patients: one alone has ten candidates a target."""
    patients: dict[tuple[str, int], set[int]] = defaultdict(set)
    listed = (pc.field("split") == "test") & (pc.field("rank") <= CALIBRATED_TOP)
    for run in (run for run in runs if run.model in {row["model"] for row in rows}):
        top = TOP.read(output / run.path).filter(listed).to_pandas().dropna(subset="probability")
        for number, subjects in top.groupby((top.probability * 10).astype(int).clip(upper=9)).subject_id:
            patients[run.model, number].update(subjects.unique()[:FEWEST_PATIENTS_TO_SCORE])
    return [row for row in rows if len(patients[row["model"], row["bin"]]) >= FEWEST_PATIENTS_TO_SCORE]
