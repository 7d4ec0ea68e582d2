"""RL4TKGR, of Qu et al., JMIR Medical Informatics 2026. The equations are numbered as in that paper.

Equation 4 is in `embedding`, the sum of equation 8 in `beam.Step`, and equations 10 and 11 in `walker`.
"""

import torch
from torch import Tensor, nn

from ...schemas.study.models.walk import RL4TKGRSettings
from ..batches import Batch
from ..history import Facts, History, Queries
from ..interface import Mode
from ..vocabulary import Vocabulary
from .beam import State, Step
from .edges import Actions, Place
from .walker import Channel, Walker, among_allowed, answer_at


def dual_reward(frequency: Tensor, alpha: Tensor | float) -> Tensor:
    """Equations 1 to 3 for a walk that ends in a true answer. Any other walk earns nothing."""
    historical = (frequency > 0) * (1 + frequency)
    nonhistorical = 1.0
    return alpha * historical + (1 - alpha) * nonhistorical


class RL4TKGR(Walker[RL4TKGRSettings]):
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

    def begin(self, queries: Queries, mode: Mode) -> State:
        query = self.embedding.query(queries)
        nonhistorical = self.nonhistorical.of_query(query)
        if not self.settings.history_encoder:
            return (nonhistorical,)
        beta = self._balance(query, queries.visit) * (mode != "without_history")
        blank = torch.zeros_like(nonhistorical)
        return nonhistorical, self.historical.of_query(query), beta, blank, blank

    def step(self, state: State, place: Place, actions: Actions, longest_lag: int) -> Step:
        def probabilities(*wanted: Tensor) -> Tensor:
            by_relation, by_entity = self.embedding.match(torch.stack(wanted, dim=1), actions, longest_lag)
            return among_allowed(by_relation + by_entity, actions)

        last_action = self.embedding.action(place)
        nonhistorical = self.nonhistorical(state[0], last_action)  # Equation 7
        if not self.settings.history_encoder:
            return Step(state, torch.ones_like(nonhistorical[:, :1]), probabilities(nonhistorical))
        _, of_query, beta, path, cell = state
        path, cell = self.lstm(last_action, (path, cell))  # Equations 5 and 6
        historical = self.historical(of_query, path)
        weights = torch.cat([beta, 1 - beta], dim=1)  # Equation 8
        return Step((*state[:3], path, cell), weights, probabilities(historical, nonhistorical))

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
        """Each of `facts` must be one of the history's."""
        first = torch.searchsorted(self._triples, self._triple(facts))
        earlier = torch.searchsorted(self._keys, first * 2**32 + facts.visit) - first
        return earlier / (facts.visit - 1).clamp(min=1)

    def _triple(self, facts: Facts) -> Tensor:
        relations, nodes = 2 * self._vocabulary.relation_count, self._vocabulary.node_count
        return (facts.subject * relations + facts.relation) * nodes + facts.object
