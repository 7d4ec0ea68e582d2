"""RE-GCN (Li et al., 2021): nodes and relations evolve through the latest snapshots.

The static graph gives only the first vectors: its constraint, equations 9 and 10, is left out.
"""

from typing import NamedTuple, TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.temporal import REGCNSettings
from ..batches import Batch
from ..static.convtranse import ConvTransE
from ..vocabulary import Vocabulary
from .base import cross_entropy, products
from .evolution import EvolvingModel, unit_length

Settings = TypeVar("Settings", bound=REGCNSettings)


class Evolved(NamedTuple):
    """The vectors after the last snapshot."""

    nodes: Tensor
    relations: Tensor
    subject: Tensor
    """[Q, dimension] Each query's subject."""
    relation: Tensor
    """[Q, dimension] Each query's relation."""

    def pairs(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The subject and the object of each of the batch's answers."""
        return self.subject.index_select(0, batch.answers.row), self.nodes.index_select(
            0, batch.answers.entity
        )


class REGCN(EvolvingModel[Settings]):
    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__(vocabulary, settings)
        self.relation_gru = nn.GRUCell(2 * settings.dimension, settings.dimension)
        self.entity_decoder = self.make_decoder()
        # Between a patient and an entity, the entity's type all but gives the relation away.
        self.learns_relations = vocabulary.is_benchmark and settings.relation_weight > 0
        if self.learns_relations:
            self.relation_decoder = self.make_decoder()

    def make_decoder(self) -> nn.Module:
        return ConvTransE(self.settings)

    def evolve(self, batch: Batch) -> Evolved:
        nodes, subject = self.first_nodes(batch)
        relations: Tensor = self.relations
        for snapshot in self.snapshots.seen_by(batch):
            pooled = F.embedding_bag(snapshot.members, nodes, snapshot.member_starts, mode="mean")
            inputs = torch.cat([self.relations, pooled.repeat(2, 1)], dim=1)  # Equation 6
            relations = unit_length(self.relation_gru(inputs, relations))  # Equation 7
            nodes = self.next_nodes(nodes, relations, snapshot)  # Equations 3 to 5
        nodes = nodes.tanh()
        return Evolved(
            nodes,
            relations,
            nodes.index_select(0, subject),
            relations.index_select(0, batch.queries.relation),
        )

    def predict_entities(self, batch: Batch, evolved: Evolved) -> list[Tensor]:
        """Equation 11, as log-probabilities for each part."""
        decoded = self.entity_decoder(evolved.subject, evolved.relation)
        return [logits.log_softmax(1) for logits in products(batch, decoded, evolved.nodes)]

    def entity_loss(self, batch: Batch, evolved: Evolved) -> Tensor:
        """Equation 13."""
        return cross_entropy(batch, self.predict_entities(batch, evolved))

    def predict_relations(self, batch: Batch, evolved: Evolved) -> Tensor:
        """Equation 12, as log-probabilities for each answer."""
        logits: Tensor = self.relation_decoder(*evolved.pairs(batch)) @ evolved.relations.T
        return logits.float().log_softmax(1)

    def log_probabilities(self, batch: Batch) -> list[Tensor]:
        return self.predict_entities(batch, self.evolve(batch))

    def objective(self, batch: Batch) -> Tensor:
        evolved = self.evolve(batch)
        entity_loss = self.entity_loss(batch, evolved)
        if not self.learns_relations:
            return entity_loss
        relation = batch.queries.relation[batch.answers.row]
        relation_loss = F.nll_loss(self.predict_relations(batch, evolved), relation)  # Equation 14
        return torch.lerp(entity_loss, relation_loss, self.settings.relation_weight)
