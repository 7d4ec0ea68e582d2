"""The case page: one patient's timeline, and what each model makes of it. It is patient-level."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.study.models import CATALOGUE
from ...schemas.study.study import Study
from ...schemas.tables.forecast import Patients, Prediction
from ...schemas.tables.graph import ENTITIES, PATIENT, RELATIONS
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
    split_of: dict[int, Split]
    """The part that each of the patient's visits had in this run's cohort."""
    prediction: Prediction
    standings: pa.Table
    standings_without_history: pa.Table | None
    betas: pa.Table


class Names(NamedTuple):
    """Of all but patients, so that no other patient's code can reach the page."""

    entities: dict[int, str]
    relations: dict[int, str]

    @classmethod
    def read(cls, output: Path) -> "Names":
        entities = ENTITIES.read(output).filter(pc.field("entity_type") != PATIENT)
        return cls(_by_id(entities, "entity_id"), _by_id(RELATIONS.read(output), "relation_id"))


class Hop(NamedTuple):
    relation: str
    visit: int
    own: bool
    backwards: bool
    entity: str


class Trail(NamedTuple):
    hops: list[Hop]
    share: float
    """Of the weight of the candidate's strongest paths."""


class Candidate(NamedTuple):
    name: str
    rank: int | None
    """None if the model never reached it; likewise without history."""
    rank_without_history: int | None
    probability: float | None
    recorded: bool
    trails: list[Trail]


class Ranking(NamedTuple):
    relation: str
    beta: float | None
    top: list[Candidate]
    missed: list[Candidate]
    """Recorded, and not among the top."""


def write_case(
    path: Path, study: Study, output: Path, patients: Patients, opinions: list[CasePrediction]
) -> None:
    names = Names.read(output)
    recorded: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for fact in patients.facts.sort_by(
        [("relation_id", "ascending"), ("object_id", "ascending")]
    ).to_pylist():
        recorded[fact["visit_index"]][fact["relation_id"]].append(fact["object_id"])
    visits = patients.visits.sort_by("visit_index").to_pylist()
    for visit in visits:
        own = recorded[visit["visit_index"]].items()
        visit["facts"] = {
            names.relations[r]: [names.entities[entity] for entity in found] for r, found in own
        }
    sections = [
        {
            "opinion": opinion,
            "description": CATALOGUE[opinion.card.key.model].description,
            "rankings": _rankings(opinion, recorded, names),
            "figure": _beta_figure(f"beta-{number}", opinion.betas, names),
        }
        for number, opinion in enumerate(opinions)
    ]
    code = patients.codes["patient_id"][0].as_py()
    write_page(path, "case.html", study, code=code, visits=visits, sections=sections)


def _rankings(
    opinion: CasePrediction, recorded: dict[int, dict[int, list[int]]], names: Names
) -> dict[int, list[Ranking]]:
    """By visit."""
    ranks, masked = (
        {_candidate_key(row): row["rank"] for row in (table.to_pylist() if table else [])}
        for table in (opinion.standings, opinion.standings_without_history)
    )
    trails = _trails(opinion.prediction.hops, names)

    def candidate(visit: int, relation: int, entity: int, probability: float | None = None) -> Candidate:
        key, true = (visit, relation, entity), entity in recorded[visit][relation]
        return Candidate(
            names.entities[entity], ranks.get(key), masked.get(key), probability, true, trails.get(key, [])
        )

    queries: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for row in opinion.prediction.candidates.to_pylist():
        if _candidate_key(row) in ranks:
            queries[row["visit_index"], row["relation_id"]].append(row)
    rankings: dict[int, list[Ranking]] = defaultdict(list)
    for (visit, relation), rows in sorted(queries.items()):
        top = {row["object_id"]: candidate(*_candidate_key(row), row["probability"]) for row in rows}
        missed = [
            candidate(visit, relation, entity) for entity in recorded[visit][relation] if entity not in top
        ]
        missed.sort(key=lambda one: (one.rank is None, one.rank))
        rankings[visit].append(
            Ranking(names.relations[relation], rows[0]["beta"], list(top.values()), missed)
        )
    return rankings


def _trails(hops: pa.Table, names: Names) -> dict[tuple[int, int, int], list[Trail]]:
    """Rows come by path, the strongest first, and then by hop."""
    paths: dict[tuple[int, int, int], dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in hops.to_pylist():
        paths[_candidate_key(row)][row["path"]].append(row)

    def hop(row: Row) -> Hop:
        relation, entity = names.relations[row["fact_relation_id"]], names.entities[row["fact_object_id"]]
        return Hop(relation, row["fact_visit_index"], row["own"], row["backwards"], entity)

    trails = {}
    for key, own in paths.items():
        total = sum(rows[0]["weight"] for rows in own.values())
        trails[key] = [Trail(list(map(hop, rows)), rows[0]["weight"] / total) for rows in own.values()][
            :_PATHS_SHOWN
        ]
    return trails


def _beta_figure(name: str, betas: pa.Table, names: Names) -> figures.Figure | None:
    series = []
    for relation in sorted(betas["relation_id"].unique().to_pylist()):
        own = betas.filter(pc.field("relation_id") == relation)
        series.append(
            figures.Line(names.relations[relation], own["visit_index"].to_pylist(), own["beta"].to_pylist())
        )
    caption = "Beta, the weight of the patient's own history against new findings, for each visit asked."
    return figures.lines(name, caption, series, "Visit", "Beta", ylim=(0, 1)) if series else None


def _candidate_key(row: Row) -> tuple[int, int, int]:
    return row["visit_index"], row["relation_id"], row["object_id"]


def _by_id(table: pa.Table, column: str) -> dict[int, str]:
    return dict(zip(table[column].to_pylist(), table["name"].to_pylist(), strict=True))
