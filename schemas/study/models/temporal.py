"""The rivals that reason over a temporal knowledge graph without walking it.

The defaults were chosen on patients. The study `tkg` has others, for benchmarks.
"""

from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from .entry import Entry
from .search import Between, SearchSpace
from .static import ConvTransESettings, Dropout
from .training import Training

Share = Annotated[float, Field(gt=0, lt=1)]


class EvolutionSettings(ConvTransESettings):
    """The settings of `cen`, which `regcn` and `tirgn` share. A batch counts the visits of one time."""

    search_space: ClassVar[SearchSpace] = {
        "learning_rate": Between(5e-4, 0.03, log=True),
        "dropout": Between(0, 0.6),
        "dimension": (50, 100, 200),
        "layers": (1, 2),
        "history_length": (1, 2, 3, 6, 9),
    }

    epochs: PositiveInt = 30
    fewest_steps: PositiveInt = 16
    max_gradient_norm: PositiveFloat = 1.0
    history_length: PositiveInt = 3
    """How many of the latest snapshots are read."""
    layers: PositiveInt = 1
    """The rounds of message passing in each snapshot."""
    static_graph: bool = False
    """On a benchmark, make each entity's first vector from the parts of a name such as Police_(Kenya)."""
    mixed_precision: bool = False
    """Train in bfloat16: quicker on hardware that has it, and else far slower. Scoring stays float32."""


class REGCNSettings(EvolutionSettings):
    """The settings of `regcn`."""

    relation_weight: Annotated[float, Field(ge=0, lt=1)] = 0.3
    """On a benchmark, the share of the loss that comes from predicting relations."""


class TiRGNSettings(REGCNSettings):
    """The settings of `tirgn`."""

    search_space: ClassVar[SearchSpace] = REGCNSettings.search_space | {"history_rate": Between(0.1, 0.9)}

    history_length: PositiveInt = 9
    history_rate: Share = 0.6
    """The weight of the decoder that scores what has happened before."""


class DaeMonSettings(Training):
    """The settings of `daemon`. A batch counts the visits of one time."""

    search_space: ClassVar[SearchSpace] = {
        "learning_rate": Between(2e-4, 5e-3, log=True),
        "dimension": (16, 32, 64),
        "layers": (1, 2, 3),
        "history_length": (1, 3, 10),
        "peers": (8, 16, 32),
    }

    epochs: PositiveInt = 30
    patience: PositiveInt = 2
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 0.003
    max_gradient_norm: PositiveFloat = 1.0
    average_weights: bool = True
    dimension: PositiveInt = 16
    """The size of each relation's vector, and of each node's memory."""
    history_length: PositiveInt = 10
    """How many of the latest snapshots are read."""
    layers: PositiveInt = 3
    """The edges by which a path grows in each snapshot."""
    peers: PositiveInt = 32
    """How many training patients a path may pass through."""
    sampled_share: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The share of them that are drawn from all who share an entity. The rest are most like the patient."""


class CENETSettings(Training):
    """The settings of `cenet`. A batch counts facts."""

    search_space: ClassVar[SearchSpace] = {
        "learning_rate": Between(3e-4, 1e-2, log=True),
        "dropout": Between(0, 0.7),
        "dimension": (50, 100, 200),
        "alpha": Between(0.1, 0.9),
        "copy_weight": Between(1, 5),
    }

    epochs: PositiveInt = 30
    batch_size: PositiveInt = 1024
    fewest_steps: PositiveInt = 16
    learning_rate: PositiveFloat = 0.003
    max_gradient_norm: PositiveFloat = 1.0
    average_weights: bool = True
    dimension: PositiveInt = 50
    """The size of each node's and relation's vector."""
    dropout: Dropout = 0.3
    """The dropout rate on the query's vectors."""
    alpha: Share = 0.8
    """The share of the loss that comes from ranking. The rest is contrastive."""
    copy_weight: NonNegativeFloat = 4.0
    """The paper's lambda: what having happened before adds to one score, and takes from the other."""


def _embedding(name: str, description: str, implementation: str, defaults: Training) -> Entry:
    return Entry(
        name,
        description,
        "baseline",
        f"model.temporal.{implementation}",
        defaults,
        serves_new_patients=False,
        runs_on_benchmarks=True,
    )


ENTRIES = (
    _embedding(
        "regcn",
        "Evolves every node's and relation's vector through the latest snapshots of the graph",
        "regcn:REGCN",
        REGCNSettings(dimension=100, learning_rate=0.01, dropout=0.4, history_length=2, average_weights=True),
    ),
    _embedding(
        "cen",
        "Evolves the nodes' vectors through histories of several lengths, each with a vote",
        "cen:CEN",
        EvolutionSettings(dimension=50, learning_rate=0.02, learning_rate_decay=0.93, dropout=0.1),
    ),
    _embedding(
        "tirgn",
        "RE-GCN with time vectors, and a second decoder for what has happened before",
        "tirgn:TiRGN",
        TiRGNSettings(dimension=100, learning_rate=0.005, learning_rate_decay=0.85),
    ),
    _embedding(
        "cenet",
        "Scores earlier answers and new ones apart, and learns by contrast which kind is due",
        "cenet:CENET",
        CENETSettings(),
    ),
    Entry(
        "daemon",
        "Remembers the paths from the patient through similar patients, with no vector per node",
        "baseline",
        "model.temporal.daemon:DaeMon",
        DaeMonSettings(),
        keeps_records=True,
    ),
)
