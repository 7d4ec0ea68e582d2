"""What the walking models that learn share: REINFORCE over sampled walks."""

from typing import TypeVar

import torch
from torch import Tensor

from ...schemas.study.models.walk import WalkerSettings
from ..batches import Batch, QuerySet
from ..history import History
from ..interface import Mode
from ..vocabulary import Vocabulary
from .beam import State, Step, Walks
from .edges import Actions
from .embedding import Embedding
from .peers import PeerEdges
from .products import pick
from .walk import Walk

Settings = TypeVar("Settings", bound=WalkerSettings)

_TINY = 1e-12


class Walker(Walk[Settings, State]):
    """A walk that learns its policy. A subclass also gives the `reward`."""

    unit = "query"

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__(vocabulary, settings)
        self.embedding = Embedding(vocabulary, settings)

    def reward(self, batch: Batch, row: Tensor, last: Actions) -> Tensor:
        """[walks, actions] What a walk for the query `row` earns by ending with each action."""
        raise NotImplementedError

    def start(self, history: History, train: QuerySet, valid: QuerySet) -> None:
        facts = history.training_facts()
        self.embedding.make_rows(torch.cat([facts.subject, facts.object]))

    def loss(self, batch: Batch) -> Tensor:
        """The REINFORCE loss of equations 10 and 11, with an entropy bonus.

        The last hop is not sampled: every action's reward is known, so its expectation is taken exactly.
        """
        settings = self.settings
        walks = Walks.start(batch.queries, self.begin(batch.queries, "full"), self.edges.stay)
        log_probability = entropy = torch.zeros((), device=walks.row.device)
        for hops_left in reversed(range(settings.hops)):
            actions = self.edges.actions(batch.queries.take(walks.row), walks.position, hops_left)
            step = self.step(walks.state, walks.position, actions, batch.last_visit)
            probabilities = step.probabilities()
            entropy = entropy + _entropy(step, actions) / settings.hops
            if not hops_left:
                break
            # A query's rollouts share the work of their first hop.
            walk = torch.arange(len(batch) * settings.rollouts, device=probabilities.device)
            walk = walk // (len(walk) // len(probabilities))
            choice = _sample(probabilities.detach()[walk])
            log_probability = log_probability + probabilities[walk, choice].log()
            walks = walks._replace(state=step.state).move(actions, walk, choice)

        reward = self.reward(batch, walks.row, actions)
        expected = (probabilities * reward).sum(1)
        with torch.no_grad():
            spread = ((probabilities * reward**2).sum(1).mean() - expected.mean() ** 2).clamp(min=1e-4).sqrt()
            advantage = expected - _baseline(expected.view(len(batch), -1))
        # Worth `expected`, with the gradient of equation 11.
        objective = expected + advantage * (log_probability - log_probability.detach())
        return -objective.mean() / spread - settings.entropy_weight * entropy

    def beam_width(self, mode: Mode) -> int:
        return self.settings.validation_beam if mode == "quick" else self.settings.beam

    def probabilities(self, scores: Tensor, actions: Actions) -> Tensor:
        """Probabilities from scores, both [walks, channels, actions].

        Through peers a score multiplies the uniform walk's odds, so learning starts from that walk.
        The way on from the peers keeps its odds: reward would only bend it towards what is common everywhere.
        """
        if isinstance(self.edges, PeerEdges):
            scores = scores.masked_fill(self.edges.is_sequel(actions.edge)[:, None], 0)
            scores = scores + actions.uniform_odds().clamp(min=1).log()[:, None]
        return (scores + torch.where(actions.allowed, 0, -torch.inf)[:, None]).softmax(2)


def answer_at(batch: Batch, row: Tensor, node: Tensor) -> tuple[Tensor, Tensor]:
    """Whether each `node`, [walks, actions], answers the query `row`, and its place in `batch.answers`."""
    nodes = batch.history.vocabulary.node_count
    answers, reached = batch.answers.row * nodes + batch.answers.entity, row[:, None] * nodes + node
    answer = torch.searchsorted(answers, reached).clamp(max=len(answers) - 1)
    return pick(answers, answer) == reached, answer


def _sample(probabilities: Tensor) -> Tensor:
    """Draw one action from each row. `torch.multinomial` would draw a number for every cell."""
    cumulative = probabilities.cumsum(1)
    return torch.searchsorted(
        cumulative, (1 - torch.rand_like(cumulative[:, :1])) * cumulative[:, -1:]
    ).squeeze(1)


def _entropy(step: Step[State], actions: Actions) -> Tensor:
    """The mean entropy of the channels, each by itself.

    The mixture's entropy would also reward two channels that err in opposite ways.
    Staying put counts as often as there are edges. As one action in fifty it would be pushed aside, and with
    it the short walks to a patient's own facts.
    """
    odds = actions.uniform_odds().clamp(min=1)[:, None]
    each = (step.channels * (odds.log() - (step.channels + _TINY).log())).sum(2)
    return (step.weights.detach() * each).sum(1).mean()


def _baseline(returns: Tensor) -> Tensor:
    """Each rollout's baseline: the mean return of its query's others, or of the batch if it has none."""
    others = returns.shape[1] - 1
    return ((returns.sum(1, keepdim=True) - returns) / others).flatten() if others else returns.mean()
