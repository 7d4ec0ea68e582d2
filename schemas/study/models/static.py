"""The static rivals, which see the training facts without their visit numbers."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from .entry import Entry
from .training import Training

Dropout = Annotated[float, Field(ge=0, lt=1)]


class StaticSettings(Training):
    """A batch counts visits; on a benchmark, the days of one subject."""

    epochs: PositiveInt = 100
    validate_every: PositiveInt = 2
    patience: PositiveInt = 10
    """Generous, as the score often dips between learning what is common and learning the patients."""
    learning_rate: PositiveFloat = 0.01
    dimension: PositiveInt = 100
    dropout: Dropout = 0.5
    """Of the subject's vector."""


class RGCNSettings(StaticSettings):
    epochs: PositiveInt = 70
    layers: PositiveInt = 1
    bases: PositiveInt = 2
    """Each relation's matrix is a weighted sum of so many shared ones."""
    edge_dropout: Dropout = 0.4


def _entry(name: str, description: str, implementation: str, defaults: StaticSettings) -> Entry:
    return Entry(
        name,
        description,
        "baseline",
        f"model.static.{implementation}",
        defaults,
        serves_new_patients=False,
        runs_on_benchmarks=True,
    )


ENTRIES = (
    _entry(
        "transe",
        "An answer lies near the patient's vector plus the relation's; blind to time",
        "embeddings:TransE",
        StaticSettings(learning_rate=0.02),
    ),
    _entry(
        "distmult",
        "Multiplies the vectors of patient, relation and answer; blind to time",
        "embeddings:DistMult",
        StaticSettings(dimension=200, dropout=0.7),
    ),
    _entry(
        "rgcn",
        "DistMult on vectors passed along the training graph's edges; blind to time",
        "rgcn:RGCN",
        RGCNSettings(),
    ),
)
