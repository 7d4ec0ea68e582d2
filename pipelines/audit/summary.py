"""All that the quality report knows. It is counts, the study's own words, and names that are safe to show.

The page is drawn from this alone, so it cannot show a patient's value, nor a file's or a sheet's name:
an export may well be named after a patient or a day.
"""

from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel

from ...schemas.tables.decisions import DecisionKind
from ...schemas.tables.records import Notice, RowOutcome, Rule
from ...schemas.tables.remarks import Remark
from ...schemas.tables.splits import FEWEST_HELD_OUT_PATIENTS, Split
from ...schemas.tables.terms import TermOrigin
from ..database import Database
from .check import CheckResult

AUDIT_SUMMARY = "audit/findings.json"

Row = TypeVar("Row", bound=BaseModel)


def rows_as(model: type[Row], db: Database, sql: str, **parameters: Any) -> list[Row]:
    """Give a query's rows as models, whose fields its columns fill by name."""
    result = db.run(sql, **parameters)
    names = [column[0] for column in result.description]
    return [model.model_validate(dict(zip(names, row, strict=True))) for row in result.fetchall()]


class Totals(BaseModel):
    rows: int
    patients: int
    visits: int
    facts: int
    entities: int
    """The entities other than patients."""
    relations: int


class Account(BaseModel):
    source: str
    rows: int
    outcomes: dict[RowOutcome, int]


class Quarantined(BaseModel):
    rule: Rule
    source: str
    column: str | None
    cells: int


class Noticed(BaseModel):
    notice: Notice
    source: str | None
    count: int
    total: int


class Filled(BaseModel):
    source: str
    column: str
    role: str
    rows: int
    missing: int


class Common(BaseModel):
    name: str
    facts: int


class RelationProfile(BaseModel):
    relation: str
    facts: int
    entities: int
    seen_once: int
    rare: int
    """Entities of too few patients to be named."""
    commonest: list[Common]


class Missingness(BaseModel):
    """How often a relation, or a column, gives no fact."""

    name: str
    patients: list[tuple[int, int]]
    """The range that the number of patients without one lies in, for each of `Shape.patients_at_visit`."""


class Tail(BaseModel):
    """Points on a relation's curve of facts per entity, from the commonest down."""

    relation: str
    ranks: list[int]
    facts: list[int]


class LookAlike(BaseModel):
    spelling: str
    looks_like: str
    facts: int


class Shape(BaseModel):
    """What bears on a model, over the whole graph."""

    relations: list[RelationProfile]
    patients_by_visits: dict[int, int]
    visits_by_facts: dict[int, int]
    patients_at_visit: dict[int, int]
    missing_by_relation: list[Missingness]
    missing_by_column: list[Missingness]
    tails: list[Tail]
    look_alikes: int
    commonest_look_alikes: list[LookAlike]


class Node(BaseModel):
    """An entity type, with the relations that lead to it from a patient."""

    entity_type: str
    entities: int
    relations: list[Common]


class Move(BaseModel):
    relation: str
    earlier: str
    later: str
    patients: int
    stays: bool = False
    """Whether the earlier one is still recorded beside the later."""


class Link(BaseModel):
    relation: str
    finding: str
    medicine: str
    with_finding: tuple[int, int]
    """The range of percentages in which lies the share of patients who were given the medicine."""
    without: tuple[int, int]


class Glance(BaseModel):
    nodes: list[Node]
    patients: int
    """Those among whom moves and links were counted."""
    moves: list[Move]
    links: list[Link]


class TextColumn(BaseModel):
    source: str
    column: str
    texts: int
    without_facts: int
    findings: int
    by_shape: int
    unread: int


class TextAccount(BaseModel):
    columns: list[TextColumn]
    origins: dict[TermOrigin, int]
    """How many entities the text gave, by why they were taken."""


class HeldOut(BaseModel):
    """A cohort's patients who have a target fact to predict."""

    cohort: str
    train: int
    valid: int
    test: int

    @property
    def can_be_scored(self) -> bool:
        return self.train > 0 and min(self.valid, self.test) >= FEWEST_HELD_OUT_PATIENTS


class Answers(BaseModel):
    """A cohort's test answers."""

    total: int
    repeated: int
    never_seen: int


class CohortProfile(BaseModel):
    title: str
    patients: int
    lost: dict[str, int]
    not_trained_because: Remark | None
    not_scored_because: Remark | None
    entities: int
    relations: int
    facts: dict[Split, int]
    gap_mean: float | None = None
    """The mean number of days between visits; None without dates, and where it is withheld."""
    gap_variance: float | None = None
    gap_outliers: int = 0
    """The patients who are left out of those two, since they would dominate a variance."""
    answers: Answers
    dated_training_visits: int
    after_a_test_visit: int


class Precision(BaseModel):
    relation: str
    correct: int
    wrong: int
    unsure: int


class Movement(BaseModel):
    cohort: str
    before: int
    entered: int
    left: int
    changed: int


class Change(BaseModel):
    """What changed since the last build that differed."""

    before: Totals
    movements: list[Movement]


Trend = Literal["new", "worse", "better", "mended"]


class CheckChange(BaseModel):
    trend: Trend
    before: CheckResult
    now: CheckResult


class DecisionCounts(BaseModel):
    in_force: int = 0
    new: int = 0
    """In the last round, as are `replaced` and `withdrawn`."""
    replaced: int = 0
    withdrawn: int = 0
    withdrawn_in_all: int = 0


class Decided(BaseModel):
    rounds: int
    lacks_rounds: bool
    """Whether a workbook was drawn up after rounds that the log does not have."""
    kinds: dict[DecisionKind, DecisionCounts]
    followed: int = 0
    """The verdicts whose visit has another date, number or patient's code by now."""
    unopened: int = 0
    """The verdicts of the last round whose keys no secret opened."""

    @property
    def withdrawn(self) -> int:
        return sum(counts.withdrawn for counts in self.kinds.values())


class AuditSummary(BaseModel):
    totals: Totals
    accounts: list[Account]
    quarantined: list[Quarantined]
    notices: list[Noticed]
    fields: list[Filled]
    text: TextAccount
    cohorts: list[CohortProfile]
    """Each cohort's profile; none where the records were refused, and so not cut."""
    widest_cohort: HeldOut | None
    """Where no cohort can be scored, the one that could be or else comes nearest."""
    shape: Shape
    glance: Glance
    review: list[Precision]
    decided: Decided
    change: Change | None
    check_changes: list[CheckChange] | None
    """None if no earlier build differed."""

    def noticed(self, notice: Notice) -> int:
        return sum(one.count for one in self.notices if one.notice == notice)

    @classmethod
    def read(cls, output: Path) -> Self:
        return cls.model_validate_json((output / AUDIT_SUMMARY).read_bytes())

    def write(self, staging: Path) -> None:
        (staging / AUDIT_SUMMARY).write_text(self.model_dump_json(indent=1), encoding="utf-8")
