"""What changed since the last build that differed. Running again on the same records forgets nothing."""

from pathlib import Path
from typing import NamedTuple

from ...schemas.store.artifact import Artifact
from ...schemas.tables.audit import CHANGES, MEMBERS, TOTALS
from ..database import Database
from ..records.withdrawn import Withdrawn
from .summary import Change, Movement, Totals, rows_as
from .withdrawn_members import mask_withdrawn

GRAPH = "graph"

_MEMBERS = f"""
    CREATE TABLE members AS
    SELECT '{GRAPH}' AS cohort, code AS patient_id, coalesce(fingerprint, 0)::TEXT AS state
    FROM record_patients LEFT JOIN (
        SELECT patient, sum(mixed(visit_draw, draws % 2147483647)) AS fingerprint
        FROM (SELECT visit, sum(draws)::BIGINT AS draws FROM visit_facts GROUP BY visit)
        JOIN drawn_visits USING (visit) GROUP BY patient
    ) USING (patient)
    UNION ALL FROM cohort_members
"""
_CHANGES = """
    CREATE TABLE changes AS
    SELECT cohort, patient_id,
        if(before.state IS NULL, 'entered', if(members.state IS NULL, 'left', 'changed')) AS change
    FROM members FULL JOIN previous_members AS before USING (cohort, patient_id)
    WHERE members.state IS DISTINCT FROM before.state AND EXISTS (FROM previous_totals)
"""
_MOVEMENTS = f"""
    SELECT cohort, coalesce(before, 0) AS before, count(*) FILTER (change = 'entered') AS entered,
        count(*) FILTER (change = 'left') AS left, count(*) FILTER (change = 'changed') AS changed
    FROM (SELECT cohort, count(*) AS before FROM previous_members GROUP BY cohort)
    FULL JOIN changes USING (cohort)
    GROUP BY cohort, before ORDER BY cohort <> '{GRAPH}', try_cast(cohort AS INTEGER), cohort
"""


def gather_members(db: Database) -> None:
    db.run(_MEMBERS)


class GraphChange(NamedTuple):
    change: Change | None
    is_new: bool
    """Whether it came with this build, and not with an earlier one."""


def write_changes(
    db: Database, totals: Totals, earlier: Artifact, withdrawn: Withdrawn, staging: Path, *, refused: bool
) -> GraphChange:
    """Give the change since `earlier`, the last audit. A first or refused build has none."""
    _open_earlier(db, earlier)
    mask_withdrawn(db, withdrawn)
    if refused:
        # The next good build is to be compared with the last good one.
        for table in (MEMBERS, TOTALS):
            db.save(table, staging, f"FROM earlier_{table.name} ORDER BY ALL")
        db.connection.from_arrow(CHANGES.schema.empty_table()).create("changes")
        db.save(CHANGES, staging, "FROM changes")
        return GraphChange(None, is_new=False)
    counts = totals.model_dump()
    db.run(
        "CREATE TABLE totals AS SELECT unnest($measures) AS measure, unnest($counts::BIGINT[]) AS count",
        measures=list(counts),
        counts=list(counts.values()),
    )
    build = "current" if any(_differs(db, table.name) for table in (TOTALS, MEMBERS)) else "previous"
    for table in (MEMBERS, TOTALS):
        name = table.name
        db.run(f"CREATE VIEW previous_{name} AS {_earlier(name, build)}")
        both = f"SELECT 'current' AS build, * FROM {name} UNION ALL SELECT 'previous', * FROM previous_{name}"
        db.save(table, staging, f"{both} ORDER BY ALL")
    db.run(_CHANGES)
    db.save(CHANGES, staging, "FROM changes ORDER BY ALL")
    before = dict(db.run("FROM previous_totals").fetchall())
    change = Change(before=Totals(**before), movements=rows_as(Movement, db, _MOVEMENTS)) if before else None
    return GraphChange(change, is_new=build == "current")


def intact_files(earlier: Artifact) -> set[str]:
    manifest = earlier.manifest()
    return manifest.files.keys() - earlier.altered_files(manifest) if manifest else set()


def _open_earlier(db: Database, earlier: Artifact) -> None:
    if {MEMBERS.path, TOTALS.path} <= intact_files(earlier):
        db.open(earlier.folder, MEMBERS, TOTALS, prefix="earlier_")
        return
    for table in (MEMBERS, TOTALS):
        db.connection.from_arrow(table.schema.empty_table()).create(f"earlier_{table.name}")


def _earlier(table: str, build: str) -> str:
    return f"SELECT * EXCLUDE (build) FROM earlier_{table} WHERE build = '{build}'"


def _differs(db: Database, table: str) -> bool:
    last = _earlier(table, "current")
    return bool(
        db.count(
            f"SELECT count(*) FROM ((FROM {table} EXCEPT {last}) UNION ALL ({last} EXCEPT FROM {table}))"
        )
    )
