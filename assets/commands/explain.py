"""`explain`: one patient's case page."""

import hashlib
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...pipelines.database import connect
from ...pipelines.forecast import find_patient
from ...pipelines.reports.case import TOP, CasePrediction, write_case
from ...pipelines.results.trained import require_current_graph, trained_runs, validation_note
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import atomic_write
from ...schemas.study.models import CATALOGUE
from ...schemas.tables.forecast import Patients
from ...schemas.tables.runs import VOCABULARY, RunCard
from ...schemas.tables.splits import ALL, SPLIT_ASKED
from ..workspace import Workspace
from .serving import load_predictor, match_patients

_ALSO_SHOWN = ("rl4tkgr", "trans")
"""The models shown beside the best one, since each has an explanation of its own kind."""


def write_case_page(
    output: Path, patient: str, *, model: str | None = None, cohort: str | int | None = None
) -> Path:
    workspace = Workspace.in_service(output)
    cards = trained_runs(workspace.study, workspace.output, model, cohort, None)
    require_current_graph(workspace.output, cards[0].key)
    subject, code = find_patient(workspace.output, patient)
    cases = []
    for card in _shown(workspace, cards, subject):
        with connect(workspace.study, workspace.output) as db:
            patients = match_patients(db, workspace, card.key, workspace.output, only=code).patients
        cases.append(_predict_case(workspace, card, patients, subject))
    # Named by a hash: a code may hold any character, and the path is printed.
    page = workspace.output / "cases" / f"case-{hashlib.sha256(code.encode()).hexdigest()[:12]}.html"
    with atomic_write(page) as draft:
        write_case(draft, workspace.study, workspace.output, patients, cases)
    return page


def _shown(workspace: Workspace, cards: list[RunCard], subject: int) -> list[RunCard]:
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


def _predict_case(workspace: Workspace, card: RunCard, patients: Patients, subject: int) -> CasePrediction:
    def visits(numbers: list[int]) -> pa.Table:
        return pa.table(
            {"subject_id": pa.repeat(patients.codes["subject_id"][0], len(numbers)), "visit_index": numbers}
        )

    last, today = len(patients.visits), card.key.setting == "today"
    askable = list(range(1, last + 1) if today else range(2, last + 2))
    asked = visits([number for number in askable if number >= last])
    predictor = load_predictor(workspace, card.key, patients)
    betas = predictor.betas(visits(askable))
    split = Artifact.split(workspace.output, card.key.cohort).folder
    parts = SPLIT_ASKED.read(split).filter(pc.field("subject_id") == subject)
    return CasePrediction(
        card=card,
        validation=validation_note(workspace.output, card),
        split_of=dict(zip(parts["visit_index"].to_pylist(), parts["split"].to_pylist(), strict=True)),
        prediction=predictor.predict(asked, TOP, in_depth=True),
        ranks=predictor.all_ranks(asked, "full"),
        ranks_without_history=predictor.all_ranks(asked, "without_history") if len(betas) else None,
        betas=betas,
    )
