"""One forecast, from an edition and some records to the ranked candidates."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from ...pipelines.database import Database, connect
from ...pipelines.forecast import Matched
from ...pipelines.formats import listing
from ...pipelines.results.allergy_codes import patients_with_bare_codes
from ...pipelines.results.asked import dead_patients, not_serving, read_patient_list
from ...pipelines.results.left_out import refuse_unknown_facts, unknown_facts, unread_rows
from ...pipelines.results.ranked import forbidden_medicines, name_prediction
from ...pipelines.results.reasons import model_wording
from ...pipelines.results.restated import restated_visits
from ...pipelines.results.trained import validation_note
from ...schemas.errors import UserError
from ...schemas.language import current_language, gettext
from ...schemas.messages import lazily, paragraph
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import private_scratch
from ...schemas.store.parts import HISTORY
from ...schemas.study.input import Input
from ...schemas.study.relations import Relations
from ...schemas.tables.forecast import NOT_SERVED, Forecast, Prediction
from ...schemas.tables.runs import RunKey
from ..edition import Edition
from .models import load_predictor, match_patients, other_models, run_to_serve
from .reading import Reading, read_cautions, read_records

if TYPE_CHECKING:
    from ...model.predict import Predictor


def make_forecast(
    edition: Edition,
    records: Input | None,
    *,
    patients: Path | None,
    top: int,
    model: str | None,
    cohort: str | int | None,
    today: bool = False,
    alone: bool = False,
) -> Forecast:
    """Rank for the visit after each patient's last; with `today`, for the last, which is in progress."""
    trained = edition.trained
    card, why = run_to_serve(trained, model, cohort, today=today)
    with private_scratch() as scratch:
        listed = read_patient_list(edition.current.study, patients, scratch) if patients else None
        reading = read_records(edition, records, scratch, patients=listed, alone=alone)
        cautions = read_cautions(edition, reading, scratch)
        reading = replace(reading, asked=not_serving(reading.asked, dead_patients(cautions), "dead"))
        with connect(reading.study, scratch) as db:
            matched = match_patients(db, trained, card.key, reading)
            not_served, remarks = matched.not_served(reading.withdrawn), _remarks_on_records(reading)
            if not len(matched.patients.codes):
                refusal = lazily(partial(_nobody_served, card.key, not_served))
                hint = other_models(trained, card.key) if NOT_SERVED["not_in_cohort"] in not_served else ""
                raise UserError(paragraph(refusal, hint, *remarks))
            refuse_unknown_facts(db, reading.graph if reading.has_records else None)
            relations = Relations(reading.study.relations)
            forbidden = forbidden_medicines(db, relations, cautions)
            predictor = load_predictor(trained, card.key, matched.patients)
            matched = matched._replace(unknown_facts=matched.unknown_facts + predictor.unread_facts)
            prediction = _predict(predictor, matched, forbidden, top, today)
            split = Artifact.split(trained.output, card.key.cohort).folder
            named = name_prediction(db, prediction, top, model_wording(db, relations), split)
            return Forecast(
                table=named.table(),
                sheet=named.sheet(),
                set_aside=named.medicines_set_aside(),
                left_out=matched.left_out,
                run=card.key,
                chosen_because=why,
                release=edition.release,
                edition=edition.describe(),
                made_on=date.today(),
                served=len(matched.patients.codes),
                known=matched.with_history if reading.is_joined else None,
                not_served=not_served,
                uncalibrated_because=str(card.uncalibrated_because or "") or None,
                remarks=[
                    validation_note(trained.output, card),
                    *([gettext("Note that {remark}.", remark=card.remark)] if card.remark else []),
                    *_remarks_on_history(edition, reading),
                    *_remarks_on_doubts(db, reading, cautions, matched),
                    *remarks,
                    *unknown_facts(matched),
                ],
                language=current_language(),
            )


def _nobody_served(key: RunKey, not_served: dict[str, int]) -> str:
    reasons = [
        gettext("{count:,} because {reason}", count=count, reason=gettext(reason))
        for reason, count in not_served.items()
    ]
    return gettext(
        "{run} can serve none of these patients: {reasons}.", run=key.describe(), reasons=listing(reasons)
    )


def _remarks_on_history(edition: Edition, reading: Reading) -> list[str]:
    manifest = edition.history and Artifact.stage(edition.history.output, HISTORY).manifest()
    if not (manifest and manifest.written_at):
        if not edition.history:
            return [
                gettext(
                    "This copy holds no history, so an earlier visit, an allergy or a death counts only if "
                    "it is in the given records. Give whole records, and not a week's rows."
                )
            ]
        return [
            gettext("This folder keeps no record of deaths, so only a death in the given records is heeded.")
        ]
    if reading.replaces_history:
        return [gettext("The records are the study's own input, so they were read as they now stand.")]
    day = manifest.written_at.date()
    return [gettext("The history is that of the build of {day}.", day=day)] if reading.is_joined else []


def _remarks_on_doubts(db: Database, reading: Reading, cautions: pa.Table, matched: Matched) -> list[str]:
    remarks = []
    if reading.has_records and (visits := restated_visits(db, reading.study, reading.graph)):
        remarks.append(
            gettext(
                "Known visits that the new rows state differently: {visits:,}. Both versions were used. If "
                "the rows are corrections, give their source 'corrections' and build. If they are whole "
                "records, add --alone.",
                visits=visits,
            )
        )
    if patients := patients_with_bare_codes(cautions, matched.patients.codes):
        remarks.append(
            gettext(
                "Patients with an allergy that is a code without a name: {patients:,}. It matches only a "
                "medicine with the same code. Put a dictionary that names it among the records.",
                patients=patients,
            )
        )
    return remarks


def _remarks_on_records(reading: Reading) -> list[str]:
    remarks = unread_rows(reading.graph) if reading.has_records else []
    if reading.lacking_tables:
        tables = listing(reading.lacking_tables)
        remarks.append(
            gettext("The records lack these tables, which the history gave: {tables}.", tables=tables)
        )
    return remarks


def _predict(
    predictor: "Predictor", matched: Matched, forbidden: pa.Table, top: int, today: bool
) -> Prediction:
    """The best candidates, with enough to spare for a patient who has some set aside."""
    last = matched.patients.visits.group_by("subject_id").aggregate([("visit_index", "max")])
    asked = pa.table(
        {"subject_id": last["subject_id"], "visit_index": pc.add(last["visit_index_max"], int(not today))}
    )
    is_allergic = pc.field("subject_id").isin(forbidden["subject_id"])
    spare = pc.max(pc.value_counts(forbidden["subject_id"]).field("counts")).as_py() or 0
    groups = ((asked.filter(~is_allergic), top), (asked.filter(is_allergic), top + spare))
    parts = [predictor.predict(visits, most) for visits, most in groups if len(visits)]
    return Prediction(*map(pa.concat_tables, zip(*parts, strict=True)))
