"""The static rivals, which see the training facts without their visit numbers."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from .entry import Entry
from .search import Between, SearchSpace
from .training import Training

Dropout = Annotated[float, Field(ge=0, lt=1)]


class StaticSettings(Training):
    """The settings of `transe` and `distmult`. A batch counts visits; on a benchmark, a subject's days."""

    epochs: PositiveInt = 100
    validate_every: PositiveInt = 2
    patience: PositiveInt = 10
    """Stop after this many validations in a row without a better MRR. It is generous, as the score often dips
    between learning what is common and learning the patients."""
    learning_rate: PositiveFloat = 0.01
    dimension: PositiveInt = 100
    """The size of each node's and relation's vector."""
    dropout: Dropout = 0.5
    """The dropout rate on the subject's vector."""

    search_space: ClassVar[SearchSpace] = {
        "learning_rate": Between(0.001, 0.05, log=True),
        "dimension": (50, 100, 200),
        "dropout": Between(0, 0.8),
    }


class RGCNSettings(StaticSettings):
    """The settings of `rgcn`."""

    epochs: PositiveInt = 70
    layers: PositiveInt = 1
    """The rounds of message passing."""
    bases: PositiveInt = 2
    """How many shared matrices each relation's matrix is a weighted sum of."""
    edge_dropout: Dropout = 0.4
    """The share of the edges that a training step leaves out."""

    search_space: ClassVar[SearchSpace] = StaticSettings.search_space | {
        "layers": (1, 2),
        "edge_dropout": Between(0, 0.6),
    }


class ConvTransESettings(Training):
    """The settings of a model whose decoder is ConvTransE."""

    dimension: PositiveInt = 200
    """The size of each node's and relation's vector."""
    channels: PositiveInt = 50
    """The decoder's number of kernels."""
    kernel_size: Literal[1, 3, 5, 7] = 3
    """The width of each."""
    dropout: Dropout = 0.2
    """The dropout rate in the encoder's layers and the decoder's."""
    input_dropout: Dropout = 0.2
    """The dropout rate on the decoder's input."""


class SACNSettings(ConvTransESettings):
    """The settings of `sacn`."""

    search_space: ClassVar[SearchSpace] = {
        "learning_rate": Between(5e-4, 1e-2, log=True),
        "dropout": Between(0, 0.6),
        "dimension": (50, 100, 200),
        "channels": (50, 100, 200),
    }

    epochs: PositiveInt = 30
    batch_size: PositiveInt = 256
    learning_rate: PositiveFloat = 0.005
    kernel_size: Literal[1, 3, 5, 7] = 5
    dropout: Dropout = 0.1
    input_dropout: Dropout = 0.0


def _entry(name: str, description: str, implementation: str, defaults: Training) -> Entry:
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
    _entry(
        "sacn",
        "A convolutional decoder on vectors passed along the training graph's edges; blind to time",
        "sacn:SACN",
        SACNSettings(dimension=100, learning_rate_decay=0.93),
    ),
)
