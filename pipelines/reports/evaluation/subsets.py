"""Which subsets of the test queries may have their scores shown side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ....schemas.store.artifact import Artifact
from ....schemas.tables.results import EVERY_TARGET, NEW
from ....schemas.tables.runs import RANKS, RunKey
from ....schemas.tables.splits import GIVEN, SPLIT_RELATIONS, Cohort, base_name
from ...disclosure import FEWEST_PATIENTS_TO_NAME, FEWEST_PATIENTS_TO_SCORE, groups_to_show
from ...results.groups import GROUPINGS, visit_groups

Row = dict[str, Any]

DESCRIBE_PATIENTS = ("sex", "age")
"""The aspects whose subsets need as many patients as a name does."""
_SHOWN = (
    ("all", ""),
    ("all", NEW),
    ("relation", ""),
    ("relation", NEW),
    ("split", ""),
    ("split", NEW),
    *((grouping, "") for grouping in GROUPINGS),
)
"""The aspects and measures that a page shows. Where two cannot both be shown, the earlier is."""
_KIND_OF_QUERY = ["relation", "repeated", *GROUPINGS]
_NARROWER = "@today"


class Subset(NamedTuple):
    """A part of a cohort's test queries, of all its splits together."""

    cohort: str
    """With the mark of `task_mark`."""
    aspect: str
    subset: str
    of: str = ""
    """`NEW` for its new answers alone."""

    @classmethod
    def of_row(cls, row: Row, of: str = "") -> "Subset":
        return cls(row["cohort"], row["aspect"], row["subset"], of)

    @property
    def total(self) -> "Subset":
        return Subset(self.cohort, "all", EVERY_TARGET)


Overlaps = Mapping[frozenset[Subset], set[int]]


def task_mark(output: Path, key: RunKey) -> str:
    """A suffix for the cohort's name where `today` asks fewer relations, and so has subsets of its own."""
    is_narrower = key.setting == "today" and Cohort.read(Artifact.split(output, key.cohort).folder).today
    return _NARROWER if is_narrower else ""


def subsets_to_withhold(
    output: Path, runs: list[RunKey], breakdown: list[Row], unnamed: dict[str, set[str]]
) -> set[Subset]:
    """Choose subsets so that no score of a few patients, or of an unnamed relation, follows from the others.

    All cohorts are judged together, since a rule such as recurrence gives a query the same rank in each.
    A patient counts once, in however many splits. The mean and SD of just two splits give each one's score,
    so those two are subsets as well.
    """
    patients: dict[Subset, int] = defaultdict(int)
    for row in breakdown:
        for of in ("", NEW):
            if (row["aspect"], of) in _SHOWN and row["patients" + of] > 0:
                subset = Subset.of_row(row, of)
                patients[subset] = max(patients[subset], row["patients" + of])
    if not runs or GIVEN in unnamed:  # A benchmark has no patients.
        return {subset for subset, size in patients.items() if size < FEWEST_PATIENTS_TO_SCORE}

    overlaps = _overlaps(output, runs, unnamed)
    every = set[Subset]().union(*overlaps)
    wanted = sorted(every, key=lambda one: (_SHOWN.index((one.aspect, one.of)), -patients[one], one))
    for cohort, aspect in {(one.cohort, one.aspect) for one in every if one.aspect in DESCRIBE_PATIENTS}:
        parts = [one for one in wanted if (one.cohort, one.aspect) == (cohort, aspect)]
        large = groups_to_show([parts[0].total, *parts], overlaps, FEWEST_PATIENTS_TO_NAME)
        wanted = [one for one in wanted if one in large or one not in parts]
    shown = groups_to_show(wanted, overlaps, FEWEST_PATIENTS_TO_SCORE)
    return {subset for subset in every if not {subset, subset.total} <= shown}


def _overlaps(output: Path, runs: list[RunKey], unnamed: dict[str, set[str]]) -> Overlaps:
    """For each set of subsets that some test query lies in, enough of such queries' patients."""
    by_cohort: dict[str, dict[str, RunKey]] = defaultdict(dict)
    for key in runs:
        mark = task_mark(output, key)
        by_cohort[base_name(key.cohort) + mark][key.cohort + mark] = key
    in_two = {cohort for cohort, folders in by_cohort.items() if len(folders) == 2}
    queries = pa.concat_tables(
        _test_queries(output, key, unnamed[base_name(key.cohort)], folder if cohort in in_two else cohort)
        for cohort, folders in by_cohort.items()
        for folder, key in folders.items()
    )
    queries = queries.group_by(["subject_id", "visit_index", *_KIND_OF_QUERY], use_threads=False).aggregate(
        [("folder", "distinct"), ("is_named", "all")]
    )
    queries = queries.append_column("folders", pc.binary_join(queries["folder_distinct"], " "))
    kinds = queries.group_by([*_KIND_OF_QUERY, "folders", "is_named_all"]).aggregate(
        [("subject_id", "distinct")]
    )
    enough = pc.list_slice(kinds["subject_id_distinct"], 0, FEWEST_PATIENTS_TO_NAME)
    overlaps: dict[frozenset[Subset], set[int]] = defaultdict(set)
    for kind in kinds.drop_columns("subject_id_distinct").append_column("patients", enough).to_pylist():
        # Counting an unnamed relation's queries as nobody's keeps its score from following from the others.
        overlaps[frozenset(_subsets_with(kind, in_two))].update(kind["patients"] * kind["is_named_all"])
    return overlaps


def _test_queries(output: Path, run: RunKey, unnamed: set[str], folder: str) -> pa.Table:
    ranks = RANKS.read(output / run.path).filter(pc.field("split") == "test")
    relations = SPLIT_RELATIONS.read(Artifact.split(output, run.cohort).folder)
    names = relations["name"].take(pc.index_in(ranks["relation_id"], relations["relation_id"]))
    queries = pa.table(
        {
            **{column: ranks[column] for column in ("subject_id", "visit_index", "repeated")},
            "relation": names,
            "is_named": pc.invert(pc.is_in(names, pa.array(unnamed, pa.string()))),
            "folder": pa.repeat(folder, len(ranks)),
        }
    )
    groups = pa.Table.from_pandas(visit_groups(output, [run]), preserve_index=False)
    return queries.join(groups, ["subject_id", "visit_index"])


def _subsets_with(kind: Row, in_two: set[str]) -> Iterator[Subset]:
    """The subsets that hold a kind of query."""
    relation = f"{EVERY_TARGET} (relation)" if kind["relation"] == EVERY_TARGET else kind["relation"]
    for marked in kind["folders"].split():
        folder = marked.removesuffix(_NARROWER)
        cohort = base_name(folder) + marked.removeprefix(folder)
        names = kind | {"all": EVERY_TARGET, "relation": relation, "split": folder}
        for aspect, of in _SHOWN:
            if not (of and kind["repeated"]) and (aspect != "split" or cohort in in_two):
                yield Subset(cohort, aspect, names[aspect], of)


def is_ever_shown(subset: Subset) -> bool:
    return (subset.aspect, subset.of) in _SHOWN
