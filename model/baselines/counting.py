"""Popularity and recurrence: two rules that count."""

import torch
from torch import Tensor

from ...schemas.study.models.baselines import RecurrenceSettings
from ..batches import Batch, QuerySet
from ..history import History
from ..interface import Attributions, Mode, Model, Settings
from ..vocabulary import Vocabulary

_LEAST_WEIGHT = 1e-300
_NEVER_RECORDED = -1000.0
"""The score of a candidate that the patient never had: below the logarithm of the least weight."""
_TIE_BREAK = 1e-9


class Popularity(Model[Settings]):
    """Ranks by how often training records an entity under the relation."""

    counts: Tensor
    """[relations that can be asked, entities] Training facts."""
    condenses = True

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__(vocabulary, settings)
        relations = vocabulary.relation_count * (2 if vocabulary.is_benchmark else 1)
        self.register_buffer("counts", torch.zeros(relations, vocabulary.entity_count, dtype=torch.int32))

    def start(self, history: History, train: QuerySet, valid: QuerySet) -> None:
        facts = history.training_facts()
        cells = facts.relation * self.vocabulary.entity_count + facts.object
        self.counts.copy_(cells.bincount(minlength=self.counts.numel()).view_as(self.counts))

    def likeness(self, is_named: Tensor) -> Tensor:
        return self.counts.any(0).cpu() * (1 + torch.arange(len(is_named)))

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        counts = self.counts[:, batch.columns.entity[batch.candidates]]
        return counts[batch.queries.relation].double().log1p()


class Recurrence(Popularity[RecurrenceSettings]):
    """Ranks the patient's earlier facts first, weighted by recency, and the rest by popularity."""

    condenses = True

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        popularity = super().score(batch)
        recurrence = batch.scatter_sum(self._weights(batch), batch.parts[0])
        return torch.where(
            recurrence > 0, recurrence.log() + _TIE_BREAK * popularity, _NEVER_RECORDED + popularity
        )

    def explain(self, batch: Batch, candidates: Tensor) -> Attributions:
        seen = batch.timelines
        padded = torch.cat([candidates, torch.full_like(candidates[:1], -1)])
        (named,) = (padded[batch.query_of_fact] == seen.object[:, None]).any(1).nonzero(as_tuple=True)
        return Attributions.of_single_facts(
            batch.query_of_fact[named], seen.object[named], seen.fact[named], self._weights(batch)[named]
        )

    def _weights(self, batch: Batch) -> Tensor:
        seen, decay = batch.timelines, self.settings.decay
        weights = decay ** (seen.lag - 1).double() * seen.repeats.by_decay(decay)
        return weights.maximum(_LEAST_WEIGHT * seen.repeats.by_decay(1.0))
