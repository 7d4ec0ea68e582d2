"""TransE (Bordes et al., 2013) and DistMult (Yang et al., 2015): a vector per node and per relation."""

from typing import ClassVar, TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.static import StaticSettings
from ..batches import Batch, TypeSlice
from ..interface import Mode, Model
from ..vocabulary import Vocabulary

Settings = TypeVar("Settings", bound=StaticSettings)

_INITIAL_SD = 0.01
"""The spread of the first vectors: small, as what training does not move stays in the scores as noise."""


class Static(Model[Settings]):
    """A model without time. It learns each target fact once an epoch, against all candidates of its type."""

    scoring_batch_size = 4096
    neutral: ClassVar[float]
    """What a relation's vector starts from: the value that leaves the subject as it is."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__(vocabulary, settings)
        self.nodes = nn.Parameter(_INITIAL_SD * torch.randn(vocabulary.node_count, settings.dimension))
        self.relations = nn.Parameter(
            torch.full((2 * vocabulary.relation_count, settings.dimension), self.neutral)
        )

    def encode(self) -> Tensor:
        """[nodes, dimension] Every node's vector."""
        return self.nodes

    def interact(self, subject: Tensor, relation: Tensor, candidates: Tensor) -> Tensor:
        """[queries, candidates] Scores, from the vectors of the subjects, relations and candidates."""
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        nodes = self.encode()
        losses = [
            F.cross_entropy(self._logits(nodes, batch, part), facts_to_learn(batch, part), reduction="sum")
            for part in batch.parts
        ]
        return torch.stack(losses).sum() / len(batch)

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        return self._logits(self.encode(), batch, batch.parts[0]).log_softmax(1)

    def _logits(self, nodes: Tensor, batch: Batch, part: TypeSlice) -> Tensor:
        queries = batch.queries.take(part.rows)
        subject = F.dropout(nodes.index_select(0, queries.subject), self.settings.dropout, self.training)
        return self.interact(
            subject, self.relations.index_select(0, queries.relation), nodes[part.candidates]
        )


class TransE(Static[StaticSettings]):
    neutral = 0.0

    def interact(self, subject: Tensor, relation: Tensor, candidates: Tensor) -> Tensor:
        return -torch.cdist(subject + relation, candidates, compute_mode="use_mm_for_euclid_dist")


class DistMult(Static[Settings]):
    neutral = 1.0

    def interact(self, subject: Tensor, relation: Tensor, candidates: Tensor) -> Tensor:
        return (subject * relation) @ candidates.T


def facts_to_learn(batch: Batch, part: TypeSlice) -> Tensor:
    """The answers to train on. No query asks for a first visit, so its facts join the second visit's."""
    answers = batch.truth(part).float()
    if batch.history.vocabulary.is_benchmark:
        return answers
    seen = batch.timelines
    return answers + batch.scatter_sum(((seen.step == 0) & (seen.lag == 1)).float(), part)
