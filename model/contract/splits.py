"""Small synthetic split folders, written as the pipeline writes them."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ...schemas.study.cohorts import USUAL_TARGETS
from ...schemas.tables.graph import PATIENT
from ...schemas.tables.splits import (
    SPLIT_ASKED,
    SPLIT_ENTITIES,
    SPLIT_FACTS,
    SPLIT_LATE,
    SPLIT_RELATIONS,
    SPLIT_VISITS,
    SPLITS,
    Cohort,
    Split,
)
from ...schemas.tables.table import Table

Quadruple = tuple[int, int, int, int]


class Fact(NamedTuple):
    patient: str
    relation: str
    entity: str
    visit: int


def clinic(patients: int = 40, visits: int | Sequence[int] = 4, seed: int = 0) -> list[Fact]:
    """Synthetic facts with something to learn. `visits` is a number, or a range to draw from.

    A diagnosis mostly stays, and else moves on to the next. Each visit's symptom and medicine follow from it.
    """
    rng = random.Random(seed)
    facts: set[Fact] = set()
    for number in range(patients):
        disease = rng.randrange(8)
        for visit in range(1, (visits if isinstance(visits, int) else rng.choice(visits)) + 1):
            disease = (disease + (rng.random() < 0.35)) % 8
            found = [
                ("diagnosis", f"d{disease}"),
                ("diagnosis", f"d{rng.randrange(8, 14)}"),
                ("symptom", f"s{disease}"),
                ("symptom", f"s{rng.randrange(8, 20)}"),
            ]
            if rng.random() < 0.85:
                found.append(("medication", f"m{disease // 2}"))
            facts |= {Fact(f"p{number:04}", relation, entity, visit) for relation, entity in found}
    return sorted(facts)


def write_split(
    folder: Path,
    rows: Iterable[tuple[str, str, str, int]],
    cohort: str = "4",
    *,
    targets: Sequence[str] | None = None,
    known_today: Sequence[str] = ("symptom",),
    late: Iterable[tuple[str, str, str, int]] = (),
    entities: Iterable[tuple[str, str]] = (),
) -> Path:
    """A numbered cohort holds out each patient's last visit, for valid and test in turn; `all` holds out two
    patients in five. `entities` are (type, name) pairs of the graph beside those in `rows`.
    """
    facts = [Fact(*row) for row in rows]
    patients = sorted({fact.patient for fact in facts})
    last = {fact.patient: fact.visit for fact in sorted(facts, key=lambda fact: fact.visit)}
    turns = ("valid", "test", "train", "train", "train") if cohort == "all" else ("valid", "test")
    side = {patient: turns[number % len(turns)] for number, patient in enumerate(patients)}

    def split_of(patient: str, visit: int) -> str:
        return side[patient] if cohort == "all" or visit == last[patient] else "train"

    nodes = sorted({*entities, *((f.relation, f.entity) for f in facts), *((PATIENT, p) for p in patients)})
    ids = {node: number for number, node in enumerate(nodes)}
    relations = sorted({kind for kind, _ in nodes} - {PATIENT})

    def quadruple(patient: str, relation: str, entity: str, visit: int) -> Quadruple:
        return ids[PATIENT, patient], relations.index(relation), ids[relation, entity], visit

    visits = [(patient, visit) for patient in patients for visit in range(1, last[patient] + 1)]
    _write(SPLIT_ENTITIES, folder, [(ids[k, n], k, None if k == PATIENT else n) for k, n in nodes])
    _write(SPLIT_RELATIONS, folder, [(number, name, PATIENT, name) for number, name in enumerate(relations)])
    _write(SPLIT_LATE, folder, [quadruple(*fact) for fact in late])
    _write(SPLIT_ASKED, folder, [(split_of(p, v), ids[PATIENT, p], v) for p, v in visits if v > 1])
    details = [
        (ids[PATIENT, p], v, 30 * v if v > 1 else None, 50 + v, "FM"[ids[PATIENT, p] % 2]) for p, v in visits
    ]
    _write(SPLIT_VISITS, folder, details)
    parts = {s: [quadruple(*f) for f in facts if split_of(f.patient, f.visit) == s] for s in SPLITS}
    targets = targets or [name for name in relations if name in USUAL_TARGETS]
    return _finish(folder, parts, cohort, targets, known_today)


def events(
    entities: int = 12, relations: int = 3, days: int = 20, per_day: int = 12, seed: int = 0
) -> list[Quadruple]:
    """A synthetic benchmark's (subject, relation, object, day), in which each subject has its habits."""
    rng = random.Random(seed)
    drawn = [
        (rng.randrange(entities), rng.randrange(relations), day + 1)
        for day in range(days)
        for _ in range(per_day)
    ]
    return sorted({(s, r, (s + r + rng.choice([1, 1, 1, 2, 5])) % entities, day) for s, r, day in drawn})


def write_benchmark_split(
    folder: Path, quadruples: Sequence[Quadruple], *, valid_from: int = 15, test_from: int = 18
) -> Path:
    entities = range(1 + max(max(s, o) for s, _, o, _ in quadruples))
    relations = [f"r{number:03}" for number in range(1 + max(r for _, r, _, _ in quadruples))]
    rows: dict[Split, list[Quadruple]] = {split: [] for split in SPLITS}
    for quadruple in quadruples:
        rows[SPLITS[(quadruple[3] >= valid_from) + (quadruple[3] >= test_from)]].append(quadruple)
    _write(SPLIT_ENTITIES, folder, [(number, "entity", f"e{number:05}") for number in entities])
    _write(
        SPLIT_RELATIONS, folder, [(number, name, "entity", "entity") for number, name in enumerate(relations)]
    )
    for table in (SPLIT_LATE, SPLIT_VISITS, SPLIT_ASKED):
        _write(table, folder, [])
    return _finish(folder, rows, "given", relations, [])


def _finish(
    folder: Path,
    rows: dict[Split, list[Quadruple]],
    cohort: str,
    targets: Sequence[str],
    known_today: Sequence[str],
) -> Path:
    for split in SPLITS:
        _write(SPLIT_FACTS[split], folder, rows[split])
    Cohort(
        name=cohort,
        targets=list(targets),
        known_today=list(known_today),
        patients={split: len({row[0] for row in rows[split]}) for split in SPLITS},
        facts={split: len(rows[split]) for split in SPLITS},
    ).write(folder)
    return folder


def _write(table: Table, folder: Path, rows: Iterable[Sequence[Any]]) -> None:
    named = [dict(zip(table.schema.names, row, strict=True)) for row in rows]
    table.write(folder, pa.Table.from_pylist(named, table.schema))
