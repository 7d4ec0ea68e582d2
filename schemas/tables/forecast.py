"""What a forecast is made from and what it holds. All of it is patient-level."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from .runs import RunKey
from .table import Column, Table


class Patients(NamedTuple):
    """Patients' records under a model's ids. One whom the model does not know has an id past its own."""

    codes: pa.Table
    """Each patient's subject_id and patient_id."""
    visits: pa.Table
    """Their visits, with the columns of SPLIT_VISITS."""
    facts: pa.Table
    """Quadruples, with `late`. A fact whose relation or entity the model lacks is left out."""


class Prediction(NamedTuple):
    """What a model says of asked visits, under its ids."""

    candidates: pa.Table
    """The best candidates: subject_id, visit_index, relation_id, rank, object_id, probability, beta."""
    hops: pa.Table
    """Each candidate's strongest paths: the three ids of its query, object_id, path, hop, weight, own,
    backwards, and the fact walked as fact_relation_id, fact_object_id and fact_visit_index."""


FORECAST = Table(
    "forecast.parquet",
    (
        Column("patient_id", pa.string(), "The study code"),
        Column("relation", pa.string(), "A target"),
        Column("rank", pa.int32(), "From 1, for each patient and relation"),
        Column("entity", pa.string(), "The candidate"),
        Column(
            "probability", pa.float64(), "Its chance of being recorded at the visit; null if uncalibrated"
        ),
        Column("beta", pa.float64(), "The history channel's weight; null for a model without one"),
        Column("evidence", pa.string(), "The patient's own facts that carried it, the strongest first"),
    ),
)


@dataclass(frozen=True)
class Forecast:
    """What `predict` gives: the ranked candidates, and how they came about."""

    table: pa.Table
    """A row per patient, target and rank, with the columns of FORECAST."""
    run: RunKey
    chosen_because: str
    served: int
    not_served: dict[str, int]
    """How many patients were not served, by the reason."""
    uncalibrated_because: str | None
    remarks: list[str]
    """Remarks on the run, and on what of the records could not be used."""

    def summary(self) -> str:
        """What was forecast, with which model, for a person to read. It holds no patient's value."""
        lines = [
            f"Model: {self.run}, {self.chosen_because}.",
            f"Patients served: {self.served:,}. Not served: {sum(self.not_served.values()):,}.",
            *(f"  {count:,} because {reason}" for reason, count in self.not_served.items()),
            *self.remarks,
        ]
        if self.uncalibrated_because:
            lines.append(f"`probability` is null: {self.uncalibrated_because}.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()
