"""The case page: one patient's timeline, and what each model makes of it. It is patient-level."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.study.models import CATALOGUE
from ...schemas.study.study import Study
from ...schemas.tables.forecast import Prediction
from ...schemas.tables.graph import ENTITIES, PATIENT, PATIENTS, QUADRUPLES, RELATIONS, VISITS
from ...schemas.tables.runs import RunCard
from ...schemas.tables.splits import Split
from . import figures
from .page import write_page

TOP = 10
_PATHS_SHOWN = 3

Row = dict[str, Any]


@dataclass(frozen=True)
class CasePrediction:
    """What one run says of the patient's last visit and, in the `forecast` setting, of the next."""

    card: RunCard
    validation: str
    """A sentence on how good the run is."""
    facts: pa.Table
    """The patient's quadruples, under the run's ids."""
    forbidden: dict[int, str]
    """The allergy that each of these medicines matches."""
    split_of: dict[int, Split]
    """The part that each of the patient's visits had in this run's cohort."""
    prediction: Prediction
    ranks: pa.Table
    ranks_without_history: pa.Table | None
    betas: pa.Table


class Record(NamedTuple):
    """Whose page it is, and the folder whose graph has their visits."""

    code: str
    graph: Path
    has_died: bool


class Names(NamedTuple):
    """The graph's names by id, without the patients', so that no other patient's code can reach the page."""

    entities: dict[int, str]
    relations: dict[int, str]

    @classmethod
    def read(cls, output: Path) -> "Names":
        entities = ENTITIES.read(output).filter(pc.field("entity_type") != PATIENT)
        return cls(_by_id(entities, "entity_id"), _by_id(RELATIONS.read(output), "relation_id"))


class Hop(NamedTuple):
    relation: str
    visit: int
    is_this_patients: bool
    backwards: bool
    entity: str


class Trail(NamedTuple):
    hops: list[Hop]
    share: float
    """This path's share of the weight of the candidate's strongest paths."""


class Candidate(NamedTuple):
    name: str
    rank: int | None
    """Its rank, or None if the model never reached it."""
    rank_without_history: int | None
    probability: float | None
    recorded: bool
    trails: list[Trail]


class Ranking(NamedTuple):
    relation: str
    beta: float | None
    top: list[Candidate]
    missed: list[Candidate]
    """The recorded entities that are not among the top."""
    set_aside: dict[str, str]
    """The medicines that would have been among the top, each with the allergy that it matches."""


def write_case(
    path: Path, study: Study, trained: Path, record: Record, cases: list[CasePrediction], edition: str
) -> None:
    """`trained` is the folder whose graph has the runs' ids, and `edition` says which results it holds."""
    names, visits = Names.read(trained), _timeline(record)
    last_shown = len(visits) + (not record.has_died)
    sections = [
        {
            "case": case,
            "description": CATALOGUE[case.card.key.model].description,
            "rankings": {visit: one for visit, one in _rankings(case, names).items() if visit <= last_shown},
            "figure": _beta_figure(
                f"beta-{number}", case.betas.filter(pc.field("visit_index") <= last_shown), names
            ),
        }
        for number, case in enumerate(cases)
    ]
    about = {"code": record.code, "has_died": record.has_died, "edition": edition}
    write_page(path, "case.html", study, visits=visits, sections=sections, **about)


def _timeline(record: Record) -> list[Row]:
    """The patient's visits with all their facts, also those that no model knows."""
    named = (pc.field("entity_type") == PATIENT) & (pc.field("name") == record.code)
    own = pc.field("subject_id") == ENTITIES.read(record.graph).filter(named)["entity_id"][0]
    names, recorded = Names.read(record.graph), _by_visit(QUADRUPLES.read(record.graph).filter(own))
    sex = PATIENTS.read(record.graph).filter(own)["sex"][0].as_py()
    visits: list[Row] = VISITS.read(record.graph).filter(own).sort_by("visit_index").to_pylist()
    for visit in visits:
        by_relation = recorded[visit["visit_index"]].items()
        facts = {names.relations[r]: [names.entities[one] for one in found] for r, found in by_relation}
        visit.update(sex=sex, facts=facts)
    return visits


def _by_visit(facts: pa.Table) -> dict[int, dict[int, list[int]]]:
    """The objects of one patient's quadruples, by visit and relation."""
    recorded: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for fact in facts.sort_by([("relation_id", "ascending"), ("object_id", "ascending")]).to_pylist():
        recorded[fact["visit_index"]][fact["relation_id"]].append(fact["object_id"])
    return recorded


def _rankings(case: CasePrediction, names: Names) -> dict[int, list[Ranking]]:
    """Each asked visit's rankings, one for each target."""
    recorded = _by_visit(case.facts)
    ranks, masked = (
        {_candidate_key(row): row["rank"] for row in (table.to_pylist() if table else [])}
        for table in (case.ranks, case.ranks_without_history)
    )
    trails = _trails(case.prediction.hops, names)

    def candidate(visit: int, relation: int, entity: int, probability: float | None = None) -> Candidate:
        key, true = (visit, relation, entity), entity in recorded[visit][relation]
        return Candidate(
            names.entities[entity], ranks.get(key), masked.get(key), probability, true, trails.get(key, [])
        )

    queries: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for row in case.prediction.candidates.to_pylist():
        if _candidate_key(row) in ranks:
            queries[row["visit_index"], row["relation_id"]].append(row)
    rankings: dict[int, list[Ranking]] = defaultdict(list)
    for (visit, relation), rows in sorted(queries.items()):
        top: dict[int, Candidate] = {}
        set_aside = {}
        for row in rows:
            if len(top) == TOP:
                break
            if allergy := case.forbidden.get(row["object_id"]):
                set_aside[names.entities[row["object_id"]]] = allergy
            else:
                top[row["object_id"]] = candidate(*_candidate_key(row), row["probability"])
        missed = [
            candidate(visit, relation, entity) for entity in recorded[visit][relation] if entity not in top
        ]
        missed.sort(key=lambda one: (one.rank is None, one.rank))
        rankings[visit].append(
            Ranking(names.relations[relation], rows[0]["beta"], list(top.values()), missed, set_aside)
        )
    return rankings


def _trails(hops: pa.Table, names: Names) -> dict[tuple[int, int, int], list[Trail]]:
    """Each candidate's strongest paths, from hops that are ordered by path, the strongest first."""
    paths: dict[tuple[int, int, int], dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in hops.to_pylist():
        paths[_candidate_key(row)][row["path"]].append(row)

    def hop(row: Row) -> Hop:
        relation, entity = names.relations[row["fact_relation_id"]], names.entities[row["fact_object_id"]]
        return Hop(relation, row["fact_visit_index"], row["own"], row["backwards"], entity)

    trails = {}
    for key, by_path in paths.items():
        total = sum(rows[0]["weight"] for rows in by_path.values())
        strongest = list(by_path.values())[:_PATHS_SHOWN]
        trails[key] = [Trail(list(map(hop, rows)), rows[0]["weight"] / total) for rows in strongest]
    return trails


def _beta_figure(name: str, betas: pa.Table, names: Names) -> figures.Figure | None:
    series = []
    for relation in sorted(betas["relation_id"].unique().to_pylist()):
        rows = betas.filter(pc.field("relation_id") == relation)
        series.append(
            figures.Line(names.relations[relation], rows["visit_index"].to_pylist(), rows["beta"].to_pylist())
        )
    caption = "Beta, the weight of the patient's own history against new findings, for each visit asked."
    return figures.lines(name, caption, series, "Visit", "Beta", ylim=(0, 1)) if series else None


def _candidate_key(row: Row) -> tuple[int, int, int]:
    return row["visit_index"], row["relation_id"], row["object_id"]


def _by_id(table: pa.Table, column: str) -> dict[int, str]:
    return dict(zip(table[column].to_pylist(), table["name"].to_pylist(), strict=True))
