"""From the graph to a cohort's split folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa

from ..schemas.codes import find_parents
from ..schemas.errors import UserError
from ..schemas.store.manifest import Summary
from ..schemas.study.cohorts import CohortDesign
from ..schemas.study.relations import BUILT_IN_RELATIONS, Relations
from ..schemas.study.study import Study
from ..schemas.tables.graph import (
    ABSENT_PREFIX,
    ENTITIES,
    LATE_QUADRUPLES,
    PATIENT,
    QUADRUPLES,
    RELATIONS,
)
from ..schemas.tables.records import TERMS
from ..schemas.tables.splits import (
    ALL,
    GIVEN,
    SPLIT_ASKED,
    SPLIT_ENTITIES,
    SPLIT_FACTS,
    SPLIT_LATE,
    SPLIT_PARENTS,
    SPLIT_RELATIONS,
    SPLIT_VISITS,
    SPLITS,
    Cohort,
    Split,
    TodayTask,
    base_name,
    kind_of,
    reason_not_to_score,
    reason_not_to_score_pool,
    reason_not_to_train,
    reason_not_to_train_pool,
)
from ..schemas.tables.terms import TEXT_TERMS
from .cutting import cut_facts
from .database import Database, connect
from .disclosure import relation_may_be_named
from .fields import entity_key
from .membership import choose_visits
from .terms.formulary import built_in_formulary
from .visit_details import open_visits

FACT_ORDER = "ORDER BY subject_id, visit_index, relation_id, object_id"
_BASE_OF = Relations({}).base

_FACTS = "FROM train UNION ALL FROM valid UNION ALL FROM test"
_HELD = f"CREATE TABLE held AS SELECT DISTINCT relation_id, object_id FROM ({_FACTS})"
_PATIENTS_ASKED = f"""
    SELECT split, count(DISTINCT subject_id)
    FROM ({_FACTS}) SEMI JOIN (FROM relations WHERE list_contains($targets, name)) USING (relation_id)
    JOIN (FROM chosen WHERE asked) USING (subject_id, visit_index) GROUP BY ALL
"""
_ENTITIES = """
    SELECT entity_id, label AS entity_type, if(entity_id IN (SELECT object_id FROM held), name, NULL) AS name
    FROM entities JOIN (SELECT unnest($types) AS entity_type, unnest($labels) AS label) USING (entity_type)
    WHERE entity_id IN (SELECT subject_id FROM chosen UNION SELECT object_id FROM held)
        OR (entities.entity_type <> $patient AND NOT $only_held)
    ORDER BY entity_id
"""


def write_split(
    study: Study, output: Path, staging: Path, *, cohort: str, split_seed: int, held_out: Sequence[int] = ()
) -> Summary:
    """Cut a cohort, or the pool that leaves out the held-out visits of the cohorts `held_out`."""
    is_pool = kind_of(cohort) == "pool"
    if base_name(cohort) == GIVEN:
        raise UserError("Cohort 'given' belongs to a benchmark folder. Remove it from 'cohorts'.")
    relations = RELATIONS.read(output)["name"].to_pylist()
    with connect(study, staging) as database:
        database.open(output, ENTITIES, RELATIONS, QUADRUPLES, LATE_QUADRUPLES)
        open_visits(database, output)
        _refuse_unknown_relations(database, study, relations)
        choose_visits(database, study, cohort, split_seed, held_out)
        _write_visits(database, staging)
        facts = cut_facts(database, output, staging)
        database.open(staging, *SPLIT_FACTS.values())
        names = _write_vocabulary(database, study, output, staging, only_held=is_pool)
        # What only held-out visits have must not decide the pool's targets either.
        relations = [name for name in relations if name in names or _is_listed(study, name)]
        targets = study.targets_among(relations)
        patients = _per_split(database, "SELECT split, count(DISTINCT subject_id) FROM chosen GROUP BY ALL")
        patients_asked = _patients_asked(database, targets)
        today = _today_task(database, study, relations, names, is_pool=is_pool)
        lost = database.run(
            "SELECT lost_because, count(*) FROM placed WHERE lost_because NOT NULL GROUP BY ALL ORDER BY ALL"
        ).fetchall()
        members = database.count("SELECT count(DISTINCT subject_id) FROM chosen")
    if is_pool:
        untrained, unscored = (
            reason_not_to_train_pool(patients_asked),
            reason_not_to_score_pool(patients_asked),
        )
    else:
        untrained = reason_not_to_train(patients_asked, study.train_unscored)
        unscored = reason_not_to_score(patients_asked)
    Cohort(
        name=cohort,
        split_seed=split_seed,
        targets=[names[name] for name in targets if name in names],
        known_today=[names[name] for name in study.known_today_among(relations) if name in names],
        today=today,
        patients=patients,
        facts=facts,
        not_trained_because=untrained,
        not_scored_because=unscored,
    ).write(staging)
    return {"patients": members, "lost": dict(lost)}


def _patients_asked(database: Database, targets: list[str]) -> dict[Split, int]:
    return _per_split(database, _PATIENTS_ASKED, targets=targets)


def _today_task(
    database: Database, design: CohortDesign, relations: list[str], names: dict[str, str], *, is_pool: bool
) -> TodayTask | None:
    """The narrower task of `today`, if it has enough patients to be scored.

    So must the other relations have, since their score follows from those of the two settings.
    """
    if not (task := design.today_task_among(relations)):
        return None
    asked = _patients_asked(database, task.targets)
    others = _patients_asked(database, [name for name in relations if name not in task.targets])
    reason = reason_not_to_score_pool if is_pool else reason_not_to_score
    if not asked["train"] or reason(asked) or reason(others):
        return None
    lists = {key: [names[name] for name in listed if name in names] for key, listed in task}
    return TodayTask(**lists)


def _refuse_unknown_relations(database: Database, design: CohortDesign, relations: list[str]) -> None:
    """Refuse a mistyped relation, with a hint from only those names that a message may show."""
    if not _listed(design) <= set(relations):
        counted = """SELECT name, count(DISTINCT subject_id)
            FROM quadruples JOIN relations USING (relation_id) GROUP BY name ORDER BY name"""
        shown = [
            name
            for name, patients in database.run(counted).fetchall()
            if relation_may_be_named(name, patients) or {name, _BASE_OF(name)} & _listed(design)
        ]
        design.targets_among(shown)
        design.known_today_among(shown)


def _listed(design: CohortDesign) -> set[str]:
    """The relations that the study's own keys name."""
    return {*(design.targets or ()), *(design.known_today or ())} - {ALL}


def _is_listed(design: CohortDesign, relation: str) -> bool:
    return bool({relation.casefold(), _BASE_OF(relation).casefold()} & _listed(design))


def _write_vocabulary(
    database: Database, design: CohortDesign, output: Path, staging: Path, *, only_held: bool
) -> dict[str, str]:
    """Write the entities and relations, without any text that only patients outside the cohort have.

    It follows the facts, and gives the name that each relation has in the folder. With `only_held`, what
    is in none of the facts is left out altogether.
    """
    database.run(_HELD)
    held = database.run("SELECT name FROM relations SEMI JOIN held USING (relation_id)").fetchall()
    known = {*BUILT_IN_RELATIONS, *map(_BASE_OF, _listed(design)), *(_BASE_OF(name) for (name,) in held)}
    relations = [row for row in RELATIONS.read(output).to_pylist() if not only_held or (row["name"],) in held]
    types = {row["object_type"]: row["object_type"] for row in relations if _BASE_OF(row["name"]) in known}
    names = {}
    for row in relations:
        name, stand_in = row["name"], f"(unnamed {row['relation_id']})"
        # Models tell what was stated as absent by its prefix.
        prefix = ABSENT_PREFIX if name.startswith(ABSENT_PREFIX) else ""
        row["name"] = names[name] = name if _BASE_OF(name) in known else prefix + stand_in
        row["object_type"] = types.setdefault(row["object_type"], stand_in)
    SPLIT_RELATIONS.write(staging, pa.Table.from_pylist(relations, SPLIT_RELATIONS.schema))
    database.save(
        SPLIT_ENTITIES,
        staging,
        _ENTITIES,
        patient=PATIENT,
        only_held=only_held,
        types=[PATIENT, *types],
        labels=[PATIENT, *types.values()],
    )
    if only_held:
        entities = _whatever_their_spelling(SPLIT_ENTITIES.read(staging))
        SPLIT_ENTITIES.write(staging, entities)
    else:
        entities = ENTITIES.read(output)
    SPLIT_PARENTS.write(staging, find_parents(entities, _medicine_families(database, output)))
    return names


def _whatever_their_spelling(entities: pa.Table) -> pa.Table:
    """The entities in an order that no visit's spelling can change, as it can that of their ids."""
    rows = entities.to_pylist()
    rows.sort(key=lambda row: (row["entity_type"], entity_key(row["name"] or "")))
    return pa.Table.from_pylist(rows, entities.schema)


def _medicine_families(database: Database, output: Path) -> Callable[[str, str], str | None]:
    """What tells a medicine's family: the terms that the records were read with, else the built-in list."""
    database.open(output, TERMS, TEXT_TERMS)
    stated = "SELECT entity_type, name, parent FROM text_terms JOIN terms USING (term) WHERE parent NOT NULL"
    families = {}
    for entity_type, name, parent in database.run(f"{stated} ORDER BY ALL").fetchall():
        families[entity_type, name.casefold()] = parent.casefold()
        families.setdefault((entity_type, parent.casefold()), parent.casefold())
    formulary = built_in_formulary()
    return lambda entity_type, name: (
        families.get((entity_type, name.casefold())) or formulary.family(name.casefold())
    )


def _write_visits(database: Database, staging: Path) -> None:
    """Write what a model needs of each visit beside its facts."""
    database.save(SPLIT_VISITS, staging, f"{_chosen('visit_details')} ORDER BY subject_id, visit_index")
    database.save(SPLIT_ASKED, staging, "FROM chosen WHERE asked ORDER BY subject_id, visit_index")
    database.save(SPLIT_LATE, staging, f"{_chosen('late')} {FACT_ORDER}")


def _chosen(table: str) -> str:
    return f"FROM {table} JOIN chosen USING (subject_id, visit_index)"


def _per_split(database: Database, sql: str, **parameters: object) -> dict[Split, int]:
    return dict.fromkeys(SPLITS, 0) | dict(database.run(sql, **parameters).fetchall())
