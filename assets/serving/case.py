"""One patient before the trained models: what their case page says of each run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ...pipelines.database import Database, connect
from ...pipelines.reports.case.outlook import TOP, Outlook, choose_suggestions, ranks_needed
from ...pipelines.reports.case.record import Record
from ...pipelines.reports.case.research import Workings
from ...pipelines.results.ranked import forbidden_medicines, name_prediction
from ...pipelines.results.trained import validation_note
from ...pipelines.results.wording import Wording
from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.store.artifact import Artifact
from ...schemas.study.relations import Relations
from ...schemas.tables.runs import RunCard
from ...schemas.tables.splits import SPLIT_ASKED, Cohort
from ..workspace import Workspace
from .models import load_predictor, match_patients
from .reading import Reading


@dataclass(frozen=True)
class Case:
    trained: Workspace
    reading: Reading
    cautions: pa.Table
    subject: int | None
    """The patient's id in the graph that the runs were trained on, if that has them."""
    scratch: Path

    @contextmanager
    def served_by(self, card: RunCard) -> Iterator["Served"]:
        with connect(self.reading.study, self.scratch) as db:
            yield Served(db, self, card)


class Served:
    """The patient, matched to one run."""

    def __init__(self, db: Database, case: Case, card: RunCard) -> None:
        self.db, self._case, self._card = db, case, card
        self._matched = match_patients(db, case.trained, card.key, case.reading)
        if left_out := self._matched.left_out.to_pylist():
            raise UserError(
                lazy_gettext(
                    "That patient has no case page, because {reason}. "
                    "audit/quarantine.parquet lists the rows that could not be read.",
                    reason=lazy_gettext(left_out[0]["reason"]),
                )
            )
        self._forbidden = forbidden_medicines(db, Relations(case.reading.study.relations), case.cautions)
        self._predictor = load_predictor(case.trained, card.key, self._matched.patients)
        self._split = Artifact.split(case.trained.output, card.key.cohort).folder
        self._last = len(self._matched.patients.visits)
        self._askable = range(1, self._last + 1) if card.key.setting == "today" else range(2, self._last + 2)

    def outlook(self, record: Record, wording: Wording) -> Outlook:
        """The candidates and reasons that `predict` gives too."""
        cohort = Cohort.read(self._split).in_setting(self._card.key.setting)
        top = ranks_needed(record, cohort.targets)
        prediction = self._predictor.predict(self._visits([self._askable[-1]]), top + len(self._forbidden))
        targets = choose_suggestions(name_prediction(self.db, prediction, top, wording, self._split))
        unknown = self._matched.unknown_facts + self._predictor.unread_facts
        return Outlook(self._card, targets, not cohort.not_scored_because, unknown)

    def workings(self) -> Workings:
        predictor, forbidden = self._predictor, self._forbidden
        asked = self._visits([number for number in self._askable if number >= self._last])
        betas = predictor.betas(self._visits(list(self._askable)))
        own = pc.field("subject_id") == pa.scalar(self._case.subject, pa.int32())
        parts = pa.concat_tables(SPLIT_ASKED.read(split).filter(own) for split in self._splits())
        return Workings(
            card=self._card,
            validation=validation_note(self._case.trained.output, self._card),
            facts=self._matched.patients.facts,
            forbidden={row["object_id"]: row["allergy"] for row in forbidden.to_pylist()},
            split_of={row["visit_index"]: row["split"] for row in parts.to_pylist()},
            prediction=predictor.predict(asked, TOP + len(forbidden), in_depth=True),
            ranks=predictor.all_ranks(asked, "full"),
            ranks_at_beta_0=predictor.all_ranks(asked, "without_history") if len(betas) else None,
            betas=betas,
        )

    def _splits(self) -> list[Path]:
        """The run's split folder; for a pooled model also the pool, whose word on a visit then counts."""
        output = self._case.trained.output
        inputs = Artifact.run(output, self._card.key).verified_manifest().recipe.inputs
        return [output / name for name in inputs]

    def _visits(self, numbers: list[int]) -> pa.Table:
        subject = self._matched.patients.codes["subject_id"][0]
        return pa.table({"subject_id": pa.repeat(subject, len(numbers)), "visit_index": numbers})
