"""`explain`: one patient's case page."""

import logging
import os
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...pipelines.database import connect
from ...pipelines.reports.case import TOP, CasePrediction, Record, write_case
from ...pipelines.results.asked import dead_patients, find_patient, subjects_by_code
from ...pipelines.results.ranked import forbidden_medicines
from ...pipelines.results.trained import require_current_graph, trained_runs, validation_note
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import atomic_write
from ...schemas.store.release import CASES, case_page_name
from ...schemas.study.models import CATALOGUE
from ...schemas.study.relations import Relations
from ...schemas.tables.runs import VOCABULARY, RunCard
from ...schemas.tables.splits import ALL, SPLIT_ASKED
from ..edition import Edition
from ..serving.models import load_predictor, match_patients
from ..serving.reading import Reading, private_scratch, read_cautions, read_records
from ..workspace import Workspace

_ALSO_SHOWN = ("rl4tkgr", "trans")
"""The models shown beside the best one, since each has an explanation of its own kind."""

log = logging.getLogger(__name__)


def write_case_page(
    output: Path,
    patient: str,
    *,
    model: str | None = None,
    cohort: str | int | None = None,
    release: str | None = None,
) -> Path:
    return Edition.use(output, release, lambda edition: _write(edition, patient, model, cohort))


def _write(edition: Edition, patient: str, model: str | None, cohort: str | int | None) -> Path:
    trained = edition.trained
    cards = trained_runs(trained.study, trained.output, model, cohort, None)
    if not edition.history:
        raise UserError(f"{edition.current.output} holds no patient's history, so it has no case to show.")
    require_current_graph(trained.output, cards[0].key)
    code = find_patient(edition.history.output, patient)
    log.info("%s", edition.describe())
    with private_scratch() as scratch:
        reading = read_records(edition, None, scratch, patients=[code])
        if reading.withdrawn:
            raise UserError("That patient has withdrawn, and gets no case page.")
        cautions, subject = (
            read_cautions(edition, reading, scratch),
            subjects_by_code(trained.output).get(code),
        )
        cases = [
            _predict_case(trained, card, reading, cautions, subject, scratch)
            for card in _shown(trained, cards, subject)
        ]
        page = _folder_for_cases(edition) / case_page_name(code)
        record = Record(code, reading.graph, bool(dead_patients(cautions)))
        with atomic_write(page) as draft:
            write_case(draft, trained.study, trained.output, record, cases, edition.describe())
    return page


def _folder_for_cases(edition: Edition) -> Path:
    """The output folder's cases/, or a new private folder if that is read-only or is itself a release."""
    output = edition.current.output
    if (output == edition.trained.output and edition.release) or not os.access(output, os.W_OK):
        return Path(tempfile.mkdtemp(prefix="cgtkg-cases-"))
    return output / CASES


def _shown(workspace: Workspace, cards: list[RunCard], subject: int | None) -> list[RunCard]:
    """Choose each setting's best run and `_ALSO_SHOWN`, each from the cohort that suits the patient best."""
    holds = {
        card.key.cohort: subject in VOCABULARY.read(workspace.output / card.key.path)["entity_id"].to_numpy()
        for card in {card.key.cohort: card for card in cards}.values()
    }
    able = [card for card in cards if holds[card.key.cohort] or CATALOGUE[card.key.model].serves_new_patients]
    if not able:
        raise UserError(
            f"{cards[0].key.model} learns an embedding per patient, and was not trained on this one. "
            "Choose another --model or --cohort."
        )
    order = workspace.study.cohorts
    able.sort(
        key=lambda card: (card.key.cohort != ALL, not holds[card.key.cohort], order.index(card.key.cohort))
    )
    shown: list[RunCard] = []
    for setting in workspace.study.settings:
        in_setting = [card for card in able if card.key.setting == setting]
        first_of = {card.key.model: card for card in reversed(in_setting)}
        names = [*(card.key.model for card in in_setting[:1]), *_ALSO_SHOWN]
        shown += [first_of[name] for name in dict.fromkeys(names) if name in first_of]
    return shown


def _predict_case(
    trained: Workspace,
    card: RunCard,
    reading: Reading,
    cautions: pa.Table,
    subject: int | None,
    scratch: Path,
) -> CasePrediction:
    """`subject` is the patient's id in the graph that the run was trained on, if that has them."""
    with connect(reading.study, scratch) as db:
        matched = match_patients(db, trained, card.key, reading)
        forbidden = forbidden_medicines(db, Relations(reading.study.relations), cautions)
    if len(matched.left_out):
        raise UserError(
            f"That patient has no case page, because {matched.left_out['reason'][0]}. "
            "audit/quarantine.parquet lists the rows that could not be read."
        )
    patients = matched.patients

    def visits(numbers: list[int]) -> pa.Table:
        return pa.table(
            {"subject_id": pa.repeat(patients.codes["subject_id"][0], len(numbers)), "visit_index": numbers}
        )

    last, today = len(patients.visits), card.key.setting == "today"
    askable = list(range(1, last + 1) if today else range(2, last + 2))
    asked = visits([number for number in askable if number >= last])
    predictor = load_predictor(trained, card.key, patients)
    betas = predictor.betas(visits(askable))
    split = Artifact.split(trained.output, card.key.cohort).folder
    parts = SPLIT_ASKED.read(split).filter(pc.field("subject_id") == pa.scalar(subject, pa.int32()))
    return CasePrediction(
        card=card,
        validation=validation_note(trained.output, card),
        facts=patients.facts,
        forbidden=dict(
            zip(forbidden["object_id"].to_pylist(), forbidden["allergy"].to_pylist(), strict=True)
        ),
        split_of=dict(zip(parts["visit_index"].to_pylist(), parts["split"].to_pylist(), strict=True)),
        prediction=predictor.predict(asked, TOP + len(forbidden), in_depth=True),
        ranks=predictor.all_ranks(asked, "full"),
        ranks_without_history=predictor.all_ranks(asked, "without_history") if len(betas) else None,
        betas=betas,
    )
