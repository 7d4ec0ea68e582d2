"""TITer, of Sun et al., "TimeTraveler", EMNLP 2021: the walker that RL4TKGR descends from."""

from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.walk import WalkerSettings
from ..batches import Batch, QuerySet
from ..history import History, Queries
from ..interface import Mode
from ..vocabulary import Vocabulary
from .beam import PolicyState, Step
from .channel import Channel
from .edges import Actions, Position
from .memory import Memory
from .walker import Walker, answer_at

LONGEST_REWARDED_LAG = 300


@dataclass(frozen=True)
class TITerState(PolicyState):
    policy_query: Tensor
    """The query's part of the policy's first layer."""
    gate_query: Tensor
    """The query's part of the gate."""
    memory: Memory


class TITer(Walker[WalkerSettings, TITerState]):
    backwards_only = True

    def __init__(self, vocabulary: Vocabulary, settings: WalkerSettings) -> None:
        super().__init__(vocabulary, settings)
        action, hidden = self.embedding.width, settings.hidden_dimension
        query = settings.entity_dimension + settings.relation_dimension
        self.lstm = nn.LSTMCell(action, hidden)
        self.policy = Channel(query, hidden, hidden, action)
        # One linear layer over [query; path; action], in its three parts.
        self.gate_of_query = nn.Linear(query, 1)
        self.gate_of_path = nn.Linear(hidden, 1, bias=False)
        self.gate_of_action = nn.Parameter(torch.zeros(action))
        self.lag_share = nn.Buffer(torch.zeros(2 * vocabulary.relation_count, LONGEST_REWARDED_LAG + 2))
        """Per relation, how long ago its answers' earlier facts lie. The last column is any longer lag."""

    def start(self, history: History, train: QuerySet, valid: QuerySet) -> None:
        super().start(history, train, valid)
        facts, answers = history.training_facts(), train.facts().to(history.device)
        visits = int(facts.visit.max()) + 1
        # Visit 0 has no facts, and stands for all that lies before the first.
        appearances = (facts.object * visits + facts.visit).bincount(
            minlength=visits * self.vocabulary.entity_count
        )
        counts = torch.zeros_like(self.lag_share)
        for lag in range(1, min(visits, LONGEST_REWARDED_LAG + 1)):
            then = appearances[answers.object * visits + (answers.visit - lag).clamp(min=0)]
            counts[:, lag].index_add_(0, answers.relation, then.float())
        self.lag_share.copy_(F.normalize(counts, p=1))

    def reward(self, batch: Batch, row: Tensor, last: Actions) -> Tensor:
        """A true answer earns 1, and more if reached by a fact of an age that is usual for the relation."""
        is_answer, _ = answer_at(batch, row, last.node)
        lag = last.lag.clamp(max=LONGEST_REWARDED_LAG + 1)
        return is_answer * (1 + self.lag_share[batch.queries.relation[row, None], lag])

    def begin(self, queries: Queries, mode: Mode) -> TITerState:
        query = self.embedding.query(queries)
        of_query = self.policy.of_query(query)
        blank = Memory.blank(self.lstm, len(query))
        return TITerState(of_query, self.gate_of_query(query), blank)

    def step(
        self, state: TITerState, position: Position, actions: Actions, longest_lag: int
    ) -> Step[TITerState]:
        old_path, old_cell = state.memory.of_walks()
        path, cell, row = state.memory.after(self.lstm, self.embedding.action(position))
        stayed = (position.relation == self.edges.stay)[:, None]
        path, cell = torch.where(stayed, old_path, path), torch.where(stayed, old_cell, cell)

        wanted = self.policy(state.policy_query, path).vectors()
        heads = [wanted, self.gate_of_action.expand_as(wanted)]
        by_relation, by_entity = self.embedding.match(heads, actions, longest_lag)
        gate = torch.sigmoid(state.gate_query + self.gate_of_path(path) + by_relation[:, 1] + by_entity[:, 1])
        scores = torch.lerp(by_relation[:, 0], by_entity[:, 0], gate)
        channel = self.probabilities(scores[:, None], actions)
        return Step(
            replace(state, memory=Memory(path, cell, row)), torch.ones_like(state.gate_query), channel
        )
