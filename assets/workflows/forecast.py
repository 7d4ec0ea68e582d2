"""`predict`: ranked candidates for the patients in a file of records."""

import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...pipelines.database import connect
from ...pipelines.forecast import Matched, name_prediction
from ...pipelines.reports.formats import count, listing
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.study.study import Study
from ...schemas.tables.forecast import Forecast
from ...schemas.tables.records import LEDGER, QUARANTINE, RowOutcome
from .build import build_graph
from .serving import choose_run, load_predictor, match_patients, trained_runs, validation_note
from .workspace import Workspace

_ROWS_NAMED = 3


def predict(
    output: Path,
    records: Path,
    *,
    top: int = 10,
    model: str | None = None,
    cohort: str | int | None = None,
    today: bool = False,
) -> Forecast:
    """For the visit after each patient's last; with `today`, for the last, which is in progress."""
    if top < 1:
        raise UserError("--top is the number of candidates to list for each patient and target: 1 or more.")
    workspace = Workspace.remembered(output)
    runs = trained_runs(workspace, model, cohort, "today" if today else "forecast")
    card, why = choose_run(runs, named=model is not None)
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=workspace.output) as scratch:
        graph = Path(scratch)
        study = _read_records(workspace, records, graph)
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
                uncalibrated_because=card.uncalibrated_because,
                remarks=[
                    validation_note(workspace, card),
                    *([f"{card.key.model}: {card.remark}."] if card.remark else []),
                    *_unread(graph),
                    *_unknown(matched),
                ],
            )


def _read_records(workspace: Workspace, records: Path, graph: Path) -> Study:
    # `as_of` cuts the training records; a forecast is for the visit after a patient's last.
    changes = {"input": records.expanduser().resolve(), "as_of": None}
    study = workspace.study.model_copy(update=changes)
    try:
        build_graph(study, graph)
    except UserError:
        # A few new rows may not prove which of day and month comes first, where the training records did.
        proven = workspace.stage("visit_records").verified_manifest().summary.get("date_order")
        if study.date_order or not proven:
            raise
        build_graph(study.model_copy(update={"date_order": proven}), graph)
    return study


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
    if blank := matched.patients_without_known_facts:
        remarks.append(
            f"It knows no fact of {count(blank, 'patient')}, and ranks for them by what is common."
        )
    return remarks
