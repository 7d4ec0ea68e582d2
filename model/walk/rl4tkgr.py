"""RL4TKGR, of Qu et al., JMIR Medical Informatics 2026. The equations are numbered as in that paper.

Equation 4 is in `embedding`, 5 and 6 in `memory`, the sum of 8 in `beam.Step`, and 10 and 11 in `walker`.
"""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from ...schemas.study.models.walk import RL4TKGRSettings
from ..batches import Batch
from ..history import Facts, History, Queries
from ..interface import Mode
from ..vocabulary import Vocabulary
from .beam import PolicyState, Step
from .channel import Channel, Wanted, action_scores
from .edges import Actions, Position
from .memory import Memory
from .walker import Walker, answer_at


def dual_reward(frequency: Tensor, alpha: Tensor | float) -> Tensor:
    """The reward of equations 1 to 3, for a walk that ends in a true answer. Any other earns nothing."""
    historical = (frequency > 0) * (1 + frequency)
    nonhistorical = 1.0
    return alpha * historical + (1 - alpha) * nonhistorical


@dataclass(frozen=True)
class OneChannelState(PolicyState):
    """The state of a walk without the history encoder."""

    query: Tensor
    """The query's row in its batch."""
    nonhistorical_query: Tensor
    """The query's part of the non-historical channel's first layer."""


@dataclass(frozen=True)
class TwoChannelState(OneChannelState):
    """The state of a walk with the history encoder."""

    historical_query: Tensor
    """The query's part of the historical channel's first layer."""
    beta: Tensor
    memory: Memory


class RL4TKGR(Walker[RL4TKGRSettings, OneChannelState]):
    def __init__(self, vocabulary: Vocabulary, settings: RL4TKGRSettings) -> None:
        super().__init__(vocabulary, settings)
        action, hidden = self.embedding.width, settings.hidden_dimension
        query = settings.entity_dimension + settings.relation_dimension
        self.allocator = nn.Linear(query + settings.time_dimension, 1)
        self.nonhistorical = Channel(query, action, hidden, action)
        if settings.history_encoder:
            self.lstm = nn.LSTMCell(action, hidden)
            self.historical = Channel(query, hidden, hidden, action)

    def attach(self, history: History) -> None:
        super().attach(history)
        self.frequencies = Frequencies(history)

    def reward(self, batch: Batch, row: Tensor, last: Actions) -> Tensor:
        subject, relation, visit = batch.queries.take(batch.answers.row)
        frequency = self.frequencies.before(Facts(subject, relation, batch.answers.entity, visit))
        alpha: Tensor | float | None = self.settings.alpha
        if alpha is None:
            with torch.no_grad():
                beta = self._balance(self.embedding.query(batch.queries), batch.queries.visit)
            alpha = beta[batch.answers.row, 0]
        is_answer, answer = answer_at(batch, row, last.node)
        return is_answer * dual_reward(frequency, alpha).take(answer)

    def begin(self, queries: Queries, mode: Mode) -> OneChannelState:
        query = self.embedding.query(queries)
        row, nonhistorical = torch.arange(len(query), device=query.device), self.nonhistorical.of_query(query)
        if not self.settings.history_encoder:
            return OneChannelState(row, nonhistorical)
        beta = self._balance(query, queries.visit) * (mode != "without_history")
        blank = Memory.blank(self.lstm, len(query))
        return TwoChannelState(row, nonhistorical, self.historical.of_query(query), beta, blank)

    def step(
        self, state: OneChannelState, position: Position, actions: Actions, longest_lag: int
    ) -> Step[OneChannelState]:
        def probabilities(*wanted: Wanted) -> Tensor:
            return self.probabilities(action_scores(self.embedding, wanted, actions, longest_lag), actions)

        last_action = self.embedding.action(position)
        likeness = last_action.likeness(state.query)
        nonhistorical = self.nonhistorical(state.nonhistorical_query, last_action, likeness)  # Equation 7
        if not isinstance(state, TwoChannelState):
            return Step(state, torch.ones_like(nonhistorical.hidden[:, :1]), probabilities(nonhistorical))
        memory = state.memory.after(self.lstm, last_action)  # Equations 5 and 6
        historical = self.historical(state.historical_query, memory.path)
        weights = torch.cat([state.beta, 1 - state.beta], dim=1)  # Equation 8
        return Step(replace(state, memory=memory), weights, probabilities(historical, nonhistorical))

    def beta(self, batch: Batch) -> Tensor | None:
        if not self.settings.history_encoder:
            return None
        return self._balance(self.embedding.query(batch.queries), batch.queries.visit).squeeze(1)

    def _balance(self, query: Tensor, visit: Tensor) -> Tensor:
        """Equation 9: beta, [queries, 1]."""
        return torch.sigmoid(self.allocator(torch.cat([query, self.embedding.time(visit)], dim=1)))


class Frequencies:
    """Equation 1's p_his: at what share of the subject's earlier visits a fact was recorded."""

    def __init__(self, history: History) -> None:
        self._vocabulary = history.vocabulary
        triples = self._triple(history.facts)
        self._triples = triples.sort().values
        self._keys = (torch.searchsorted(self._triples, triples) * 2**32 + history.facts.visit).sort().values

    def before(self, facts: Facts) -> Tensor:
        """The share of earlier visits with each of `facts`, which must be among the history's."""
        first = torch.searchsorted(self._triples, self._triple(facts))
        earlier = torch.searchsorted(self._keys, first * 2**32 + facts.visit) - first
        return earlier / (facts.visit - 1).clamp(min=1)

    def _triple(self, facts: Facts) -> Tensor:
        relations, nodes = 2 * self._vocabulary.relation_count, self._vocabulary.node_count
        return (facts.subject * relations + facts.relation) * nodes + facts.object
