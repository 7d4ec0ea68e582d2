"""What of other records a trained model could not use."""

from pathlib import Path

import pyarrow.compute as pc

from ...schemas.store.artifact import Artifact
from ...schemas.tables.records import LEDGER, QUARANTINE, RowOutcome
from ..forecast import Matched
from ..formats import count

_ROWS_NAMED = 3


def patients_without_visit(graph: Path) -> dict[str, int]:
    """The patients whom the records name and the graph lacks, under their reason."""
    lost = Artifact.stage(graph, "visit_records").verified_manifest().summary["patients_without_visit"]
    return {"none of their rows gave a visit with a fact": lost} if isinstance(lost, int) and lost else {}


def unread_rows(graph: Path) -> list[str]:
    """Sentences on the rows that gave less than they hold. They name files, so are not for a page."""
    remarks = []
    if len(faults := QUARANTINE.read(graph)):
        rows = len(faults.group_by(["file", "sheet", "row"]).aggregate([]))
        first = "; ".join(
            f"{fault['file']}, row {fault['row']}: {fault['rule'].replace('_', ' ')}"
            for fault in faults.slice(0, _ROWS_NAMED).to_pylist()
        )
        more = "; and more" if len(faults) > _ROWS_NAMED else ""
        remarks.append(f"{count(rows, 'row')} could not be read, in whole or in part ({first}{more}).")
    if outside := len(LEDGER.read(graph).filter(pc.field("outcome") == RowOutcome.OUTSIDE.value)):
        remarks.append(f"{count(outside, 'row')} fell outside every visit.")
    return remarks


def unknown_facts(matched: Matched) -> list[str]:
    """Sentences on the facts that the model cannot read."""
    remarks = []
    if matched.unknown_facts:
        remarks.append(f"Left out as new to the model: {matched.unknown_facts:,} of {matched.facts:,} facts.")
    if unnamed := matched.unnamed_entities:
        remarks.append(
            f"The graph has changed since training, so {count(unnamed, 'entity', 'entities')} that only "
            "patients outside the cohort had can be neither matched nor named. `cgtkg run` mends that."
        )
    if blank := matched.patients_without_known_facts:
        remarks.append(
            f"It knows no fact of {count(blank, 'patient')}, and ranks for them by what is common."
        )
    return remarks
