"""Small split folders, written as the pipeline writes them."""

import random
from typing import NamedTuple

import pyarrow as pa

from cgtkg.schemas.study.cohorts import USUAL_TARGETS
from cgtkg.schemas.tables.graph import PATIENT
from cgtkg.schemas.tables.splits import (
    SPLIT_ASKED,
    SPLIT_ENTITIES,
    SPLIT_FACTS,
    SPLIT_LATE,
    SPLIT_RELATIONS,
    SPLIT_VISITS,
    SPLITS,
    Cohort,
)


class Fact(NamedTuple):
    patient: str
    relation: str
    entity: str
    visit: int


def clinic(patients=40, visits=4, seed=0):
    """Synthetic facts with something to learn. `visits` is a number, or a range to draw from.

    A diagnosis mostly stays, and else moves on to the next. Each visit's symptom and medicine follow from it.
    """
    rng = random.Random(seed)
    facts = set()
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


def write_split(folder, facts, cohort="4", *, targets=None, known_today=("symptom",), late=(), entities=()):
    """A numbered cohort holds out each patient's last visit, for valid and test in turn; `all` holds out two
    patients in five. `entities` are (type, name) pairs of the graph beside those in `facts`.
    """
    facts = [Fact(*fact) for fact in facts]
    patients = sorted({fact.patient for fact in facts})
    last = {patient: max(fact.visit for fact in facts if fact.patient == patient) for patient in patients}
    turns = ("valid", "test", "train", "train", "train") if cohort == "all" else ("valid", "test")
    side = {patient: turns[number % len(turns)] for number, patient in enumerate(patients)}

    def split_of(patient, visit):
        return side[patient] if cohort == "all" or visit == last[patient] else "train"

    nodes = sorted({*entities, *((f.relation, f.entity) for f in facts), *((PATIENT, p) for p in patients)})
    ids = {node: number for number, node in enumerate(nodes)}
    relations = sorted({kind for kind, _ in nodes} - {PATIENT})

    def quadruple(patient, relation, entity, visit):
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
    rows = {s: [quadruple(*f) for f in facts if split_of(f.patient, f.visit) == s] for s in SPLITS}
    targets = targets or [name for name in relations if name in USUAL_TARGETS]
    return _finish(folder, rows, cohort, targets, known_today)


def events(entities=12, relations=3, days=20, per_day=12, seed=0):
    """A synthetic benchmark's (subject, relation, object, day), in which each subject has its habits."""
    rng = random.Random(seed)
    drawn = [
        (rng.randrange(entities), rng.randrange(relations), day + 1)
        for day in range(days)
        for _ in range(per_day)
    ]
    return sorted({(s, r, (s + r + rng.choice([1, 1, 1, 2, 5])) % entities, day) for s, r, day in drawn})


def write_benchmark_split(folder, quadruples, *, valid_from=15, test_from=18):
    entities = range(1 + max(max(s, o) for s, _, o, _ in quadruples))
    relations = [f"r{number:03}" for number in range(1 + max(r for _, r, _, _ in quadruples))]
    rows = {split: [] for split in SPLITS}
    for quadruple in quadruples:
        rows[SPLITS[(quadruple[3] >= valid_from) + (quadruple[3] >= test_from)]].append(quadruple)
    _write(SPLIT_ENTITIES, folder, [(number, "entity", f"e{number:05}") for number in entities])
    _write(
        SPLIT_RELATIONS, folder, [(number, name, "entity", "entity") for number, name in enumerate(relations)]
    )
    for table in (SPLIT_LATE, SPLIT_VISITS, SPLIT_ASKED):
        _write(table, folder, [])
    return _finish(folder, rows, "given", relations, [])


def _finish(folder, rows, cohort, targets, known_today):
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


def _write(table, folder, rows):
    named = [dict(zip(table.schema.names, row, strict=True)) for row in rows]
    table.write(folder, pa.Table.from_pylist(named, table.schema))
