"""A saved model's ranks on other records, which may hold entities that it never saw."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..schemas.study.models.entry import Hyperparameters
from ..schemas.tables.runs import BETAS, KNOWN_ONLY, RANKS, TOP, RunCard
from .baselines.counting import Popularity
from .batches import Answers, Batch, QuerySet
from .calibration import Calibration
from .classification import write_classification
from .history import History, Queries
from .interface import Mode, Model
from .pooled import unread_facts
from .ranking import batches_for
from .run_tables import rank_split, top_table
from .saving import load_model
from .split import read_split
from .thresholds import Thresholds
from .vocabulary import Vocabulary


class FrozenModel(Model[Hyperparameters]):
    """A trained model, asked in a wider vocabulary than its own.

    It reads only the facts about entities that it knows, and leaves the other candidates unreached. Those
    follow the model's within each type.
    """

    def __init__(self, vocabulary: Vocabulary, model: Model[Any], known: History) -> None:
        super().__init__(vocabulary, Hyperparameters())
        self.model, self._known = model, known
        self.condenses = model.condenses
        model.attach(known)

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        scores = torch.cat([self.model.score(part, mode) for part in self._as_known(batch)])
        unknown = batch.candidates.stop - batch.candidates.start - scores.shape[1]
        return F.pad(scores, (0, unknown), value=-torch.inf)

    def beta(self, batch: Batch) -> Tensor | None:
        betas = [beta for part in self._as_known(batch) if (beta := self.model.beta(part)) is not None]
        return torch.cat(betas) if betas else None

    def _as_known(self, batch: Batch) -> Iterator[Batch]:
        """The batch's queries in the model's ids. They keep their order, being of one type and by visit."""
        queries = _in_ids_of(self._known.vocabulary, batch.queries_on_host, self.vocabulary)
        unanswered = QuerySet(queries, Answers(queries.subject[:0], queries.subject[:0]))
        is_condensed = batch.columns is not batch.history.columns
        return batches_for(self.model, self._known, unanswered, self._known.columns if is_condensed else None)


def write_frozen_ranks(run: Path, split: Path, folder: Path, device: torch.device) -> None:
    """Write a run's card and tables into `folder`, for the test queries of a split of other records."""
    card, trained = RunCard.read(run), load_model(run).to(device)
    history, asked = read_split(split, card.key.setting, device)
    known = read_split(split / KNOWN_ONLY, card.key.setting, device).history
    model = _widened(trained, known, history.vocabulary)
    ranked = rank_split(model, history, asked["test"], "test")
    RANKS.write(folder, ranked.ranks)
    TOP.write(folder, top_table(history.vocabulary, {"test": ranked}, Calibration.read(run)))
    write_classification(folder, model, history, asked["test"], ranked, Thresholds.read(run))
    BETAS.write(folder, ranked.betas)
    queries = _in_ids_of(known.vocabulary, asked["test"].queries, history.vocabulary)
    card.model_copy(update={"unread_facts": unread_facts(trained, known, [queries])}).write(folder)


def _in_ids_of(known: Vocabulary, queries: Queries, wider: Vocabulary) -> Queries:
    return queries._replace(subject=known.dense_nodes(wider.graph_nodes(queries.subject)))


def _widened(model: Model[Any], known: History, wider: Vocabulary) -> Model[Any]:
    """The model in the vocabulary `wider`. `known` has just the model's entities, in the model's order."""
    if isinstance(model, Popularity):
        # A rule that counts needs no training to follow a new entity, and a rival must beat it there too.
        rule = type(model)(wider, model.settings).to(known.device)
        rule.counts[:, wider.dense_nodes(known.vocabulary.entities["entity_id"])] = model.counts
        return rule
    return FrozenModel(wider, model, known)
