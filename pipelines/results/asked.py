"""Whom a forecast is for: a list of patients, and what the folder knows of them beside their history."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.store.artifact import Artifact
from ...schemas.store.parts import HISTORY
from ...schemas.study.study import Study
from ...schemas.tables.forecast import ASKED
from ...schemas.tables.graph import ALLERGY, ENTITIES, PATIENT, QUADRUPLES, RELATIONS, VISITS
from ...schemas.tables.history import CAUTIONS, DEATH
from ..database import Database, connect
from ..fields import fold
from ..read.files import find_files
from ..records.columns import ROUNDED_BY_A_SPREADSHEET, Columns
from ..records.scripts import run_script

_ALLERGIES_IN_GRAPH = f"""
    SELECT DISTINCT patients.name AS patient_id, '{ALLERGY}' AS caution, objects.name
    FROM quadruples SEMI JOIN (FROM relations WHERE name = '{ALLERGY}') USING (relation_id)
    JOIN entities AS patients ON patients.entity_id = subject_id
    JOIN entities AS objects ON objects.entity_id = object_id
"""
_WITH_LACKING_VISITS = """
    WITH held AS (
        SELECT name, count(*) AS visits, list(day) AS days
        FROM held_visits JOIN held_entities ON entity_id = subject_id GROUP BY name
    ),
    given AS (
        SELECT name, count(*) AS visits, list(day) AS days
        FROM visits JOIN entities ON entity_id = subject_id GROUP BY name
    )
    SELECT name FROM held JOIN given USING (name)
    WHERE given.visits < held.visits OR NOT list_has_all(given.days, held.days)
"""


def keeps_history(output: Path) -> bool:
    """Whether new rows can join the folder's. Formats 1 and 2 kept only the graph."""
    return Artifact.stage(output, HISTORY).manifest_path.exists()


def read_patient_list(study: Study, file: Path, scratch: Path) -> list[str]:
    """The codes in a table's column `patient_id`, or in the one that the study's sources call so."""
    names = ["patient_id", *(source.patient_id for source in study.sources.values() if source.patient_id)]
    column = " | ".join(dict.fromkeys(names))
    with connect(study, scratch) as db:
        run_script(db, "setup")
        table = Columns.open(db, find_files(file), [column])
        rows = db.run(
            f"SELECT part, row, malformed, as_key({table.sql(column)}) FROM {table.view}"
        ).fetchall()
    for part, row, is_malformed, code in rows:
        if is_malformed:
            raise UserError(
                lazy_gettext(
                    "{file}, row {row:,}: too many or too few fields. Mend the row.",
                    file=table.parts[part],
                    row=row,
                )
            )
        if ROUNDED_BY_A_SPREADSHEET.match(code or ""):
            raise UserError(
                lazy_gettext(
                    "{file}, row {row:,}: the code has lost digits to a spreadsheet's scientific notation. "
                    "Save the column as text.",
                    file=table.parts[part],
                    row=row,
                )
            )
    if not (codes := sorted({code for *_, code in rows if code})):
        raise UserError(lazy_gettext("{file} lists no patient.", file=file.name))
    return codes


def find_patient(output: Path, patient: str) -> str:
    """The code of the graph's patient whom a user names."""
    codes = subjects_by_code(output)
    found = [patient] if patient in codes else [code for code in codes if fold(code) == fold(patient)]
    if len(found) != 1:
        raise UserError(
            lazy_gettext(
                "No patient in {output} has that code. Type it as the records do, with any leading zeros. "
                "For a patient who is not among the study's records, use `cgtkg predict`.",
                output=output,
            )
        )
    return found[0]


def asked_of_graph(output: Path, listed: Sequence[str] | None) -> pa.Table:
    """ASKED, for a graph that is used as it stands."""
    known = subjects_by_code(output)
    rows = [
        {"code": code, "is_known": code in known, "not_served": None if code in known else "unknown"}
        for code in sorted(known if listed is None else listed)
    ]
    return pa.Table.from_pylist(rows, ASKED.schema)


def cautions_in(db: Database, output: Path, asked: pa.Table) -> pa.Table:
    """The asked patients' CAUTIONS. Without a history, the graph has allergies, and nothing has deaths."""
    if keeps_history(output):
        cautions = CAUTIONS.read(output)
    else:
        db.open(output, QUADRUPLES, RELATIONS, ENTITIES)
        cautions = db.connection.sql(_ALLERGIES_IN_GRAPH).to_arrow_table().cast(CAUTIONS.schema)
    return cautions.filter(pc.is_in(cautions["patient_id"], asked["code"]))


def with_lacking_visits(db: Database, output: Path, graph: Path) -> list[str]:
    """The patients of the folder `graph` who have visits in `output` that they lack there."""
    db.open(output, VISITS, ENTITIES, prefix="held_")
    db.open(graph, VISITS, ENTITIES)
    return [code for (code,) in db.run(_WITH_LACKING_VISITS).fetchall()]


def dead_patients(cautions: pa.Table) -> list[str]:
    codes: list[str] = cautions.filter(pc.field("caution") == DEATH)["patient_id"].to_pylist()
    return codes


def not_serving(asked: pa.Table, codes: Sequence[str], reason: str) -> pa.Table:
    """ASKED, with this reason for these patients."""
    reasons = pc.if_else(pc.is_in(asked["code"], pa.array(codes, pa.string())), reason, asked["not_served"])
    return asked.drop_columns("not_served").append_column("not_served", reasons)


def subjects_by_code(output: Path) -> dict[str, int]:
    people = ENTITIES.read(output).filter(pc.field("entity_type") == PATIENT)
    return dict(zip(people["name"].to_pylist(), people["entity_id"].to_pylist(), strict=True))
