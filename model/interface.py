"""What every model offers to the one training loop, the one ranker and the case page."""

from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from ..schemas.study.models.entry import Hyperparameters
from ..schemas.study.models.training import Training
from ..schemas.tables.remarks import Remark
from .batches import Batch, QuerySet, Unit
from .columns import Columns
from .history import History
from .vocabulary import Vocabulary

Settings = TypeVar("Settings", bound=Hyperparameters)

Mode = Literal["full", "quick", "without_history", "best_path"]
"""How to score. `quick` may cut corners, between epochs. `without_history` forces beta to 0. `best_path`
scores a candidate by its likeliest path alone, and is asked only of a model that `walks`."""


class Attributions(NamedTuple):
    """Why candidates were scored as they were: a row per hop of each path. One fact is a path of one hop."""

    row: Tensor
    """The query in the batch."""
    candidate: Tensor
    """The entity that the path speaks for."""
    path: Tensor
    """Tells apart the paths of one query and candidate. A path's hops lie in the order walked."""
    fact: Tensor
    """The hop's place in `History.facts`. Staying put is no hop."""
    backwards: Tensor
    """True if walked from the fact's object to its subject."""
    weight: Tensor
    """The whole path's part in the candidate's score; positive, and larger for a stronger path."""

    @classmethod
    def of_single_facts(cls, row: Tensor, candidate: Tensor, fact: Tensor, weight: Tensor) -> "Attributions":
        return cls(row, candidate, fact, fact, torch.zeros_like(fact, dtype=torch.bool), weight)


class Model(nn.Module, Generic[Settings]):
    """The base class of every model. All that a model learns or counts lies in its `state_dict`.

    It is built on the CPU and then moved. The order of calls is `attach`, `start`, `loss` for each batch if
    the settings are a `Training`, `finish`, `score`. A loaded model gets `attach` and `score` only.
    Randomness comes from torch's own generator.
    """

    unit: ClassVar[Unit] = "visit"
    """What a training batch counts and keeps together."""
    scoring_batch_size: ClassVar[int] = 512
    walks: ClassVar[bool] = False
    is_plugin = False
    """Set when it is built. A plugin's NaN is taken for its author's mistake."""
    condenses = False
    """Whether it also reads condensed batches, which are then used to train it and to rank whole splits."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A subclass may read its batches in ways of its own, so it must say so itself.
        cls.condenses = vars(cls).get("condenses", False)

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.settings = settings

    def attach(self, history: History) -> None:
        """Index the history that the coming batches are about. Nothing made here is saved."""

    def start(self, history: History, train: QuerySet, valid: QuerySet) -> None:
        """Learn what takes no gradient steps, such as counts. `valid` is for choosing only."""

    def likeness(self, is_named: Tensor) -> Tensor:
        """[entities] Natural numbers, equal for the candidates that it scores alike as long as its queries
        see only the entities of the mask `is_named`. On the CPU. Asked only of a model that `condenses`."""
        return torch.arange(len(is_named))

    def optimiser(self, training: Training) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.parameters(), lr=training.learning_rate, weight_decay=training.weight_decay, fused=True
        )

    def loss(self, batch: Batch) -> Tensor:
        """The batch's loss, a scalar, with no `.item()`, boolean mask or other wait for the device."""
        raise NotImplementedError

    def finish(self, history: History, valid: QuerySet) -> Remark | None:
        """Make a last choice on validation, and return what a user should know of it."""
        return None

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        """[queries, `batch.candidates`] Score each candidate, the likelier the higher.

        Logits or log-probabilities where the model has them; -inf for a candidate that it did not reach.
        Rows should be comparable, since AUROC and F1 set one visit's scores against another's.
        It never reads `batch.answers`.
        """
        raise NotImplementedError

    def beta(self, batch: Batch) -> Tensor | None:
        """[queries] The history channel's weight, for a model that has one."""
        return None

    def explain(self, batch: Batch, candidates: Tensor) -> Attributions | None:
        """The facts or paths behind `candidates`, [queries, k] entities. None if the model can name none."""
        return None

    def explain_quickly(self, batch: Batch, candidates: Tensor) -> Attributions | None:
        """A cheaper `explain`, for a whole file of patients."""
        return self.explain(batch, candidates)


def columns_for(model: Model[Any], history: History, asked: QuerySet) -> Columns | None:
    """The columns of the model's condensed batches of `asked`; None if it reads none.

    An entity that is an answer, or in a fact that a query sees, has a column to itself.
    """
    if not model.condenses:
        return None
    is_named = history.entities_seen(asked.queries).index_fill_(0, asked.answers.entity, True)
    entities = len(is_named)
    likeness = torch.where(is_named, torch.arange(entities), entities + model.likeness(is_named))
    return Columns.shared(history.vocabulary, likeness, history.device)
