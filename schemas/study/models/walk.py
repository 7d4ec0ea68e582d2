"""The walking models: RL4TKGR, its ablations, TITer, and the uniform walk."""

from dataclasses import replace
from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from .entry import Entry, Hyperparameters
from .search import Between, SearchSpace
from .training import Training

Share = Annotated[float, Field(ge=0, le=1)]


class WalkSettings(Hyperparameters):
    """The settings of `uniform-walk`, which every walk has."""

    hops: PositiveInt = 3
    """The length of a walk, in which staying put counts as a hop."""
    actions: Annotated[int, Field(ge=2)] = 50
    """The most actions open at a hop, staying put included."""
    same_relation: NonNegativeInt = 35
    """The most actions that may go to edges of the query's relation, before the last hop."""
    peers: bool = True
    """Walk through all patients who share a fact at once, and not through a few of them one by one."""
    beam: PositiveInt = 150
    """The walks that beam search keeps for each query when ranking. Through peers, 150 keeps them all."""


class WalkerSettings(WalkSettings, Training):
    """The settings of `titer`, which `rl4tkgr` shares. A batch counts (subject, relation, visit) queries."""

    before_added: ClassVar = {"peers": False}

    epochs: PositiveInt = 8
    fewest_steps: PositiveInt = 20
    average_weights: bool = True
    validate_every: PositiveInt = 2
    patience: PositiveInt = 2
    entity_dimension: PositiveInt = 100
    """The size of each entity's and patient's vector."""
    relation_dimension: PositiveInt = 100
    """The size of each relation's vector."""
    time_dimension: PositiveInt = 20
    """The size of the vector that says how long ago a fact was."""
    hidden_dimension: PositiveInt = 100
    """The size of the LSTM's state and of the MLPs' hidden layers."""
    rollouts: PositiveInt = 2
    """Walks sampled for each training query."""
    entropy_weight: NonNegativeFloat = 2.0
    """The weight of the entropy bonus. It is high because reward alone puts all probability on one answer,
    and leaves the others unranked."""
    validation_beam: PositiveInt = 150
    """The beam for validation between epochs. A narrow one is quick, but may drop a patient's own facts."""

    search_space: ClassVar[SearchSpace] = {
        "learning_rate": Between(3e-4, 0.01, log=True),
        "entropy_weight": Between(0.05, 5, log=True),
        "hidden_dimension": (50, 100, 200),
        "rollouts": (2, 4, 8),
    }


class RL4TKGRSettings(WalkerSettings):
    """The settings of `rl4tkgr` and its ablations."""

    history_encoder: bool = True
    """Whether the policy has the LSTM channel. Without it, it is the MLP channel alone."""
    alpha: Share | None = None
    """The historical reward's weight. Unset, it is each query's beta."""


ALPHA_STEPS = 20
"""The finest grid of fixed alphas, that of the paper's Figure 2, cuts 0 to 1 into this many steps."""


def fixed_alphas(steps: int = ALPHA_STEPS) -> dict[str, float]:
    """The variants of `rl4tkgr` that cut 0 to 1 into these steps, each with its alpha."""
    return {f"rl4tkgr-alpha-{step / steps:g}": step / steps for step in range(steps + 1)}


_RL4TKGR = Entry(
    "rl4tkgr",
    "Walks the graph with a history channel and a non-history channel, trained by REINFORCE",
    "rl4tkgr",
    "model.walk.rl4tkgr:RL4TKGR",
    RL4TKGRSettings(),
    serves_new_patients=False,
    runs_on_benchmarks=True,
)


def _variant(name: str, description: str, settings: RL4TKGRSettings) -> Entry:
    return replace(
        _RL4TKGR,
        name=f"rl4tkgr-{name}",
        description=f"RL4TKGR {description}",
        defaults=settings,
        variant_of="rl4tkgr",
    )


ENTRIES: tuple[Entry, ...] = (
    _RL4TKGR,
    _variant("no-encoder", "without the history encoder", RL4TKGRSettings(history_encoder=False)),
    _variant("no-reward", "without the history reward", RL4TKGRSettings(alpha=0)),
    _variant(
        "no-both", "without the history encoder or reward", RL4TKGRSettings(history_encoder=False, alpha=0)
    ),
    *(
        _variant(
            f"alpha-{alpha:g}",
            f"with the history reward's weight fixed at {alpha:g}",
            RL4TKGRSettings(alpha=alpha),
        )
        for alpha in fixed_alphas().values()
    ),
    Entry(
        "titer",
        "Walks the graph backwards in time with one channel and a time-shaped reward, trained by REINFORCE",
        "baseline",
        "model.walk.titer:TITer",
        WalkerSettings(),
        serves_new_patients=False,
        runs_on_benchmarks=True,
    ),
    Entry(
        "uniform-walk",
        "Walks the graph without learning: stays put with probability one half, else takes any edge alike",
        "baseline",
        "model.walk.uniform:UniformWalk",
        WalkSettings(),
        serves_new_patients=False,
        runs_on_benchmarks=True,
    ),
)
