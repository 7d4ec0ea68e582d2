"""`predict`: ranked candidates for the patients in a file of records."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...pipelines.database import connect
from ...pipelines.forecast import name_prediction
from ...pipelines.formats import listing
from ...pipelines.results.left_out import patients_without_visit, unknown_facts, unread_rows
from ...pipelines.results.trained import choose_run, trained_runs, validation_note
from ...schemas.errors import UserError
from ...schemas.store.files import atomic_write
from ...schemas.tables.forecast import FORECAST, Forecast
from ..workspace import Workspace
from .serving import load_predictor, match_patients, read_records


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
    runs = trained_runs(workspace.study, workspace.output, model, cohort, "today" if today else "forecast")
    card, why = choose_run(runs, named=model is not None)
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=workspace.output) as scratch:
        graph = Path(scratch)
        study = read_records(workspace, records, graph)
        with connect(study, graph) as db:
            matched = match_patients(db, workspace, card.key, graph)
            not_served = matched.not_served | patients_without_visit(graph)
            if not len(matched.patients.codes):
                reasons = listing([f"{number:,} because {reason}" for reason, number in not_served.items()])
                raise UserError(
                    " ".join(
                        [f"{card.key} can serve none of these patients: {reasons}.", *unread_rows(graph)]
                    )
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
                    validation_note(workspace.output, card),
                    *([f"{card.key.model}: {card.remark}."] if card.remark else []),
                    *unread_rows(graph),
                    *unknown_facts(matched),
                ],
            )


def _asked(visits: pa.Table, today: bool) -> pa.Table:
    last = visits.group_by("subject_id").aggregate([("visit_index", "max")])
    return pa.table(
        {"subject_id": last["subject_id"], "visit_index": pc.add(last["visit_index_max"], int(not today))}
    )
