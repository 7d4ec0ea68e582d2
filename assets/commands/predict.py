"""`predict`: ranked candidates for the patients in a file of records."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...pipelines.database import connect
from ...pipelines.forecast import Matched, name_prediction
from ...pipelines.formats import count, listing
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import atomic_write
from ...schemas.tables.forecast import FORECAST, Forecast
from ...schemas.tables.records import LEDGER, QUARANTINE, RowOutcome
from ..workspace import Workspace
from .serving import choose_run, load_predictor, match_patients, read_records, trained_runs, validation_note

_ROWS_NAMED = 3


def predict(
    output: Path,
    records: Path,
    *,
    to: Path | None = None,
    top: int = 10,
    model: str | None = None,
    cohort: str | int | None = None,
    today: bool = False,
) -> Forecast:
    """Rank for the visit after each patient's last; with `today`, for the last, which is in progress."""
    if top < 1:
        raise UserError("--top is the number of candidates to list for each patient and target: 1 or more.")
    if to:
        _refuse_as_destination(to)
    forecast = _forecast(Workspace.in_service(output), records, top, model, cohort, today)
    if to:
        with atomic_write(to) as draft:
            pq.write_table(forecast.table, draft)
    return forecast


def _refuse_as_destination(to: Path) -> None:
    if to.suffix.casefold() != ".parquet":
        raise UserError(f"A forecast is saved as Parquet, so its file's name must end in .parquet: {to.name}")
    with suppress(OSError, ValueError):
        if not to.exists() or pq.read_schema(to).names == FORECAST.schema.names:
            return
    raise UserError(f"{to} exists, and is not an earlier forecast. Name another file.")


def _forecast(
    workspace: Workspace, records: Path, top: int, model: str | None, cohort: str | int | None, today: bool
) -> Forecast:
    runs = trained_runs(workspace, model, cohort, "today" if today else "forecast")
    card, why = choose_run(runs, named=model is not None)
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=workspace.output) as scratch:
        graph = Path(scratch)
        study = read_records(workspace, records, graph)
        with connect(study, graph) as db:
            matched = match_patients(db, workspace, card.key, graph)
            not_served = matched.not_served | _without_a_visit(graph)
            if not len(matched.patients.codes):
                reasons = listing([f"{number:,} because {reason}" for reason, number in not_served.items()])
                raise UserError(
                    " ".join([f"{card.key} can serve none of these patients: {reasons}.", *_unread(graph)])
                )
            predictor = load_predictor(workspace, card.key, matched.patients)
            prediction = predictor.predict(_asked(matched.patients.visits, today), top)
            return Forecast(
                table=name_prediction(db, prediction),
                run=card.key,
                chosen_because=why,
                served=len(matched.patients.codes),
                not_served=not_served,
                uncalibrated_because=str(card.uncalibrated_because or "") or None,
                remarks=[
                    validation_note(workspace, card),
                    *([f"{card.key.model}: {card.remark}."] if card.remark else []),
                    *_unread(graph),
                    *_unknown(matched),
                ],
            )


def _asked(visits: pa.Table, today: bool) -> pa.Table:
    last = visits.group_by("subject_id").aggregate([("visit_index", "max")])
    return pa.table(
        {"subject_id": last["subject_id"], "visit_index": pc.add(last["visit_index_max"], int(not today))}
    )


def _without_a_visit(graph: Path) -> dict[str, int]:
    lost = Artifact.stage(graph, "visit_records").verified_manifest().summary["patients_without_visit"]
    return {"none of their rows gave a visit with a fact": lost} if isinstance(lost, int) and lost else {}


def _unread(graph: Path) -> list[str]:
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


def _unknown(matched: Matched) -> list[str]:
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
