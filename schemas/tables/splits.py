"""A split folder: all that training needs, under the graph's ids, with no patient code or date."""

from pathlib import Path
from typing import Literal, Self

import pyarrow as pa
from pydantic import BaseModel

from .graph import AGE, DAYS_SINCE_PREVIOUS, ENTITIES, QUADRUPLES, RELATIONS, SEX, SUBJECT_ID, VISIT_INDEX
from .remarks import Remark
from .table import Column, Table

ALL = "all"
GIVEN = "given"
POOL = "pool"
"""The split folder that pooled models train on: all patients, less what any numbered cohort holds out."""
FEWEST_HELD_OUT_PATIENTS = 5
CohortKind = Literal["numbered", "all", "given", "pool"]
COHORT_CARD = "cohort.json"
_FURTHER_SEED = "-split-"

Split = Literal["train", "valid", "test"]
SPLITS: tuple[Split, ...] = ("train", "valid", "test")
SPLIT = Column("split", pa.string(), "train, valid or test")

SPLIT_FACTS = {split: QUADRUPLES.moved_to(f"{split}.parquet") for split in SPLITS}
SPLIT_LATE = QUADRUPLES.moved_to("late.parquet")
SPLIT_ENTITIES = ENTITIES.moved_to("entities.parquet")
"""The cohort's patients, and all the graph's entities that are not patients. The ids have gaps.

The name is null for a patient, and for an entity that is in none of the cohort's facts. The pool leaves
such entities out, and such relations too. Its rows are in the order in which a model numbers them.
"""
SPLIT_RELATIONS = RELATIONS.moved_to("relations.parquet")
"""The graph's relations. One that only other patients' cells name is `(unnamed 3)`, and so is its type."""
SPLIT_PARENTS = Table(
    "parents.parquet",
    (
        Column(
            "entity_id",
            pa.int32(),
            "An entity whose name starts with a code, such as 250.13, or a known medicine",
        ),
        Column(
            "category_id", pa.int32(), "The first entity of its category, 250, or of its herb or ingredient"
        ),
        Column("block_id", pa.int32(), "The first entity of its block, 25; for a medicine, as its category"),
    ),
)
"""Which codes are related, since not all have their name. A folder that names them all may lack this."""
SPLIT_VISITS = Table("visits.parquet", (SUBJECT_ID, VISIT_INDEX, DAYS_SINCE_PREVIOUS, AGE, SEX))
SPLIT_ASKED = Table("asked.parquet", (SPLIT, SUBJECT_ID, VISIT_INDEX))
"""The visits whose target facts are queries. Every other visit is history only."""


def reason_not_to_score(
    patients_asked: dict[Split, int], fewest: int = FEWEST_HELD_OUT_PATIENTS
) -> Remark | None:
    """Say why a cohort is too small to score, if it is. `patients_asked` have a target fact to predict."""
    valid, test = patients_asked["valid"], patients_asked["test"]
    if min(valid, test) < fewest:
        return Remark.of("too_few_held_out", valid=valid, test=test, fewest=fewest)
    return None


def reason_not_to_train(patients_asked: dict[Split, int], train_unscored: bool = False) -> Remark | None:
    if reason := reason_not_to_score(patients_asked, 1 if train_unscored else FEWEST_HELD_OUT_PATIENTS):
        return reason
    if not patients_asked["train"]:
        return Remark.of("nothing_to_learn")
    return None


def reason_not_to_score_pool(patients_asked: dict[Split, int]) -> Remark | None:
    """The pool has no test, but its validation score is shown, and so needs as many patients as any."""
    if (valid := patients_asked["valid"]) < FEWEST_HELD_OUT_PATIENTS:
        return Remark.of("too_few_to_validate", valid=valid, fewest=FEWEST_HELD_OUT_PATIENTS)
    return None


def reason_not_to_train_pool(patients_asked: dict[Split, int]) -> Remark | None:
    return None if patients_asked["train"] and patients_asked["valid"] else Remark.of("pool_too_small")


def bare_cohort_name(typed: object) -> str:
    """A cohort's name without its title's prefix, however it is typed: `4` for `CG-TKG-4`."""
    return str(typed).strip().casefold().removeprefix("cg-tkg-")


def cohort_title(name: str) -> str:
    return f"CG-TKG-{name}"


def further_split(cohort: str, split_seed: int) -> str:
    """The name of a cohort as a split seed after the study's first cuts it: `4-split-1`."""
    return f"{cohort}{_FURTHER_SEED}{split_seed}"


def base_name(name: str) -> str:
    """A cohort's name without its split seed: `4` for `4` and for `4-split-1`."""
    return name.partition(_FURTHER_SEED)[0]


def kind_of(name: str) -> CohortKind:
    kinds: dict[str, CohortKind] = {ALL: "all", GIVEN: "given", POOL: "pool"}
    return kinds.get(base_name(name), "numbered")


def pool_of(name: str) -> str:
    """The pool that has the same split seed as this cohort."""
    return POOL + name.removeprefix(base_name(name))


class TodayTask(BaseModel):
    """What `today` predicts and sees in a cohort whose forecasts predict every relation."""

    targets: list[str]
    known_today: list[str]


class Cohort(BaseModel):
    """The card in a split folder."""

    name: str
    split_seed: int | None = None
    """Null for a benchmark, which comes split, and in a folder of formats 1 to 3."""
    targets: list[str]
    known_today: list[str]
    """The relations that the `today` setting sees, with their `no_` twins; never a target or its twin."""
    today: TodayTask | None = None
    """Read it through `in_setting`."""
    patients: dict[Split, int]
    facts: dict[Split, int]
    not_trained_because: Remark | None = None
    not_scored_because: Remark | None = None

    @property
    def base_name(self) -> str:
        return base_name(self.name)

    @property
    def kind(self) -> CohortKind:
        return kind_of(self.name)

    @property
    def title(self) -> str:
        return cohort_title(self.name)

    def in_setting(self, setting: str) -> Self:
        """The card with the `targets` and `known_today` that hold in a setting."""
        if setting != "today" or not self.today:
            return self
        return self.model_copy(update=self.today.model_dump() | {"today": None})

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / COHORT_CARD).read_bytes())

    def write(self, folder: Path) -> None:
        card = self.model_dump_json(indent=2, exclude=None if self.today else {"today"})
        (folder / COHORT_CARD).write_text(card, encoding="utf-8")
