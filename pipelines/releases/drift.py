"""How a build's graph differs from a release's, in figures that may be shown.

Counts of the patients who have a fact are given as ranges, and facts are chosen and ordered by those. If
only a few patients differ, nothing is compared: a count that crossed into the next range would be theirs.
"""

import math
from pathlib import Path
from typing import NamedTuple

from ...schemas.study.study import Study
from ...schemas.tables.graph import ENTITIES, QUADRUPLES, RELATIONS, VISITS
from ..database import Database, connect
from ..disclosure import FEWEST_PATIENTS_TO_NAME, count_range, define_macros, relation_may_be_named

COMMONEST = 15
"""How many of each side's commonest facts are compared, and how many new or lost names are listed."""
NOTABLE = 0.05
"""The share of facts about new or lost entities, or the change in a fact's share, that counts as drift."""
_STANDARD_ERRORS = 3


class Size(NamedTuple):
    patients: int
    visits: int
    facts: int
    entities: int


class Turnover(NamedTuple):
    """The entities that only one of the two graphs has."""

    entities: int
    facts: int
    of_facts: int
    names: list[str]
    """The commonest of those that may be named."""


class Share(NamedTuple):
    """From `low` to `high` of `total` patients."""

    low: int
    high: int
    total: int


class CommonFact(NamedTuple):
    relation: str
    entity: str
    then: Share
    now: Share

    @property
    def has_risen(self) -> bool:
        return _lies_above(self.now, self.then)

    @property
    def has_fallen(self) -> bool:
        return _lies_above(self.then, self.now)


class Drift(NamedTuple):
    then: Size
    now: Size
    entered: int
    left: int
    seen_since: int
    """The patients with a visit that is later than any of theirs in the release."""
    new: Turnover
    lost: Turnover
    new_at_latest: Turnover
    """The new entities within those patients' latest visits."""
    commonest: list[CommonFact]
    commonest_at_latest: list[CommonFact]
    """Those patients' latest visits against every patient's in the release. A long record hides a week."""

    @property
    def is_notable(self) -> bool:
        sides = [self.new, self.lost, *[self.new_at_latest] * (self.seen_since >= FEWEST_PATIENTS_TO_NAME)]
        facts = (*self.commonest, *self.commonest_at_latest)
        return any(side.facts >= NOTABLE * side.of_facts > 0 for side in sides) or any(
            fact.has_risen or fact.has_fallen for fact in facts
        )


def _lies_above(upper: Share, lower: Share) -> bool:
    """Whether the nearest ends of two ranges are notably apart, and by more than chance would put them."""
    pooled = (upper.low + lower.high) / (upper.total + lower.total)
    error = math.sqrt(pooled * (1 - pooled) * (1 / upper.total + 1 / lower.total))
    return upper.low / upper.total - lower.high / lower.total >= max(NOTABLE, _STANDARD_ERRORS * error)


_PATIENTS = """
    CREATE TABLE {side}_patients AS
    SELECT name AS code, subject_id, max(visit_index) AS visit_index, max(day) AS day
    FROM {side}_visits JOIN {side}_entities ON entity_id = subject_id GROUP BY ALL;

    CREATE TABLE {side}_labels AS
    SELECT relation_id, object_id, {side}_relations.name AS relation, entity_type, {side}_entities.name,
        hash(relation, {side}_entities.name) AS draw
    FROM (SELECT DISTINCT relation_id, object_id FROM {side}_quadruples)
    JOIN {side}_relations USING (relation_id) JOIN {side}_entities ON entity_id = object_id;

    CREATE TABLE {side}_states AS
    SELECT code, bit_xor(draw) AS state
    FROM (SELECT DISTINCT subject_id, relation_id, object_id FROM {side}_quadruples)
    JOIN {side}_labels USING (relation_id, object_id) JOIN {side}_patients USING (subject_id) GROUP BY code;
"""
_SEEN_SINCE = """
    CREATE TABLE seen_since AS
    SELECT now.* FROM now_patients AS now LEFT JOIN then_patients AS before USING (code)
    WHERE coalesce(now.day > before.day, now.visit_index > before.visit_index, true)
"""
_COUNTS = """
    CREATE TABLE {counts} AS
    SELECT relation, entity_type, name, facts, patients FROM (
        SELECT relation_id, object_id, count(*) AS facts, count(DISTINCT subject_id) AS patients
        FROM {side}_quadruples {within} GROUP BY ALL
    ) JOIN {side}_labels USING (relation_id, object_id)
"""
_AT_LATEST = "SEMI JOIN {} USING (subject_id, visit_index)"
_DIFFERING = """
    SELECT count(*) FROM then_states FULL JOIN now_states USING (code)
    WHERE then_states.state IS DISTINCT FROM now_states.state
"""


def compare_graphs(study: Study, release: Path, output: Path, scratch: Path) -> Drift:
    with connect(study, scratch) as db:
        define_macros(db)
        for side, folder in (("then", release), ("now", output)):
            db.open(folder, ENTITIES, RELATIONS, QUADRUPLES, VISITS, prefix=f"{side}_")
            db.run(_PATIENTS.format(side=side))
        db.run(_SEEN_SINCE)
        for side, latest in (("then", "then_patients"), ("now", "seen_since")):
            db.run(_COUNTS.format(side=side, counts=f"{side}_all", within=""))
            db.run(_COUNTS.format(side=side, counts=f"{side}_latest", within=_AT_LATEST.format(latest)))
        then, now, seen = _size(db, "then"), _size(db, "now"), db.count("SELECT count(*) FROM seen_since")
        many_differ, many_seen = (some >= FEWEST_PATIENTS_TO_NAME for some in (db.count(_DIFFERING), seen))
        return Drift(
            then=then,
            now=now,
            entered=db.count("SELECT count(*) FROM now_patients ANTI JOIN then_patients USING (code)"),
            left=db.count("SELECT count(*) FROM then_patients ANTI JOIN now_patients USING (code)"),
            seen_since=seen,
            new=_only_in(db, "now_all", "then_all", now.patients),
            lost=_only_in(db, "then_all", "now_all", then.patients),
            new_at_latest=_only_in(db, "now_latest", "then_all", seen),
            commonest=_commonest(db, "all", then.patients, now.patients) if many_differ else [],
            commonest_at_latest=_commonest(db, "latest", then.patients, seen) if many_seen else [],
        )


def _size(db: Database, side: str) -> Size:
    tables = (f"{side}_patients", f"{side}_visits", f"{side}_quadruples")
    counts = [db.count(f"SELECT count(*) FROM {table}") for table in tables]
    return Size._make([*counts, db.count(f"SELECT count(DISTINCT (entity_type, name)) FROM {side}_all")])


def _only_in(db: Database, counts: str, others: str, total: int) -> Turnover:
    alone = f"FROM {counts} ANTI JOIN {others} USING (entity_type, name)"
    named = db.run(f"SELECT name, patients {alone} WHERE may_be_named(name, patients)").fetchall()
    named.sort(key=lambda row: (-_share(row[1], total).low, row[0]))
    return Turnover(
        entities=db.count(f"SELECT count(DISTINCT (entity_type, name)) {alone}"),
        facts=db.count(f"SELECT sum(facts) {alone}"),
        of_facts=db.count(f"SELECT sum(facts) FROM {counts}"),
        names=list(dict.fromkeys(name for name, _ in named))[:COMMONEST],
    )


def _commonest(db: Database, counts: str, total_then: int, total_now: int) -> list[CommonFact]:
    nameable = f"""
        SELECT relation, name, coalesce(before.patients, 0), coalesce(now.patients, 0)
        FROM then_{counts} AS before FULL JOIN now_{counts} AS now USING (relation, entity_type, name)
        WHERE may_be_named(name, greatest(before.patients, now.patients))"""
    facts = sorted(
        CommonFact(relation, name, _share(then, total_then), _share(now, total_now))
        for relation, name, then, now in db.run(nameable).fetchall()
        if relation_may_be_named(relation, max(then, now))
    )
    by_then = sorted(facts, key=lambda fact: fact.then, reverse=True)
    by_now = sorted(by_then, key=lambda fact: fact.now, reverse=True)
    chosen = {*by_now[:COMMONEST], *by_then[:COMMONEST]}
    return [fact for fact in by_now if fact in chosen]


def _share(patients: int, total: int) -> Share:
    return Share(*count_range(patients, total), total)
