"""Beam search over walks, and what is read from it: scores and the paths behind them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, Self, TypeVar

import torch
from torch import Tensor

from ..history import Queries
from ..interface import Attributions
from ..tensors import order_by, run_starts
from .edges import NO_EDGE, Actions, Edges, Position
from .products import ROUND_WALKS

PATHS_SHOWN = 3


@dataclass(frozen=True)
class PolicyState:
    """What a policy remembers. A subclass names its tensors, each with a row per walk."""

    def take(self, walks: Tensor) -> Self:
        return type(self)(**{name: rows.index_select(0, walks) for name, rows in vars(self).items()})


State = TypeVar("State", bound=PolicyState)


class Step(NamedTuple, Generic[State]):
    """A policy's state on arriving somewhere, and what it would do there."""

    state: State
    weights: Tensor
    """[walks, channels] Each channel's share of the policy."""
    channels: Tensor
    """[walks, channels, actions] Each channel's probabilities."""

    def probabilities(self) -> Tensor:
        """[walks, actions] The channels' mixture: RL4TKGR's equation 8."""
        return (self.weights[..., None] * self.channels).sum(1)


Policy = Callable[[State, Position, Actions], Step[State]]


class Walks(NamedTuple, Generic[State]):
    """Unfinished walks."""

    row: Tensor
    """Each walk's query."""
    position: Position
    state: State

    @classmethod
    def start(cls, queries: Queries, state: State, stay: int) -> "Walks[State]":
        row = torch.arange(len(queries.subject), device=queries.subject.device)
        return cls(row, Position(torch.full_like(row, stay), queries.subject, torch.zeros_like(row)), state)

    def move(self, actions: Actions, walk: Tensor, choice: Tensor) -> "Walks[State]":
        return Walks(self.row[walk], actions.take(walk, choice), self.state.take(walk))


class FinalBeam(NamedTuple):
    """The walks that a beam kept, each with all its last hops."""

    row: Tensor
    trail: Tensor
    """[walks, hops - 1] The edges walked so far."""
    actions: Actions
    probability: Tensor
    """[walks, actions] The probability of the whole path."""

    def scores(self, queries: int, candidates: slice, *, best_path: bool = False) -> Tensor:
        """[queries, candidates] The log of the probability of the paths that end in each, or of the best."""
        count = candidates.stop - candidates.start
        # A column on either side takes the walks that end in no candidate.
        column = (self.actions.node - candidates.start + 1).clamp(0, count + 1)
        total = self.probability.new_zeros(queries, count + 2)
        cell = self.row[:, None] * (count + 2) + column
        if best_path:
            total.view(-1).scatter_reduce_(0, cell.flatten(), self.probability.flatten(), "amax")
        else:
            total.view(-1).index_add_(0, cell.flatten(), self.probability.flatten())
        total = total[:, 1:-1]
        # The logarithm of 0 is several times slower than any other, and most candidates are unreached.
        return total.clamp(min=torch.finfo(total.dtype).tiny).log_().masked_fill_(total == 0, -torch.inf)

    def attributions(self, edges: Edges, queries: Queries, candidates: Tensor) -> Attributions:
        """The likeliest paths to each of `candidates`, [queries, k]. A weight is a path's probability."""
        wanted = (self.actions.node[..., None] == candidates[self.row, None]).any(2) & (self.probability > 0)
        walk, choice = wanted.nonzero(as_tuple=True)
        trail = torch.cat([self.trail[walk], self.actions.edge[walk, choice, None]], dim=1)
        # Walks that differ only in when they stayed put are one path.
        trail = trail.gather(1, (trail == NO_EDGE).byte().argsort(dim=1, stable=True))
        named = torch.column_stack([self.row[walk], self.actions.node[walk, choice], trail])
        paths, path = named.unique(dim=0, return_inverse=True)
        weight = self.probability.new_zeros(len(paths)).index_add_(0, path, self.probability[walk, choice])

        order = order_by(paths[:, 0], paths[:, 1], -weight)
        paths, weight = paths[order], weight[order]
        answer = run_starts(paths[:, 0], paths[:, 1]).cumsum(0)
        rank = torch.arange(len(paths), device=paths.device) - torch.searchsorted(answer, answer)
        path, hop = ((paths[:, 2:] != NO_EDGE) & (rank < PATHS_SHOWN)[:, None]).nonzero(as_tuple=True)
        edge, fact, backwards = edges.hops(paths[path, 2 + hop], queries.subject[paths[path, 0]])
        path = path[edge]
        return Attributions(paths[path, 0], paths[path, 1], path, fact, backwards, weight[path])


def search(
    edges: Edges, policy: Policy[State], queries: Queries, state: State, *, hops: int, beam: int
) -> FinalBeam:
    """Keep each query's `beam` likeliest walks. The last hop drops nothing.

    Even a walk of negligible probability stays: it may be all that ranks the answers new to a patient.
    """
    walks = Walks.start(queries, state, edges.stay)
    so_far = torch.ones_like(walks.row, dtype=torch.float)
    trail = walks.row.new_empty(len(walks.row), 0)
    slot, slots = torch.zeros_like(walks.row), 1
    for hops_left in reversed(range(hops)):
        actions = edges.actions(queries.take(walks.row), walks.position, hops_left)
        step = policy(walks.state, walks.position, actions)
        probability = so_far[:, None] * step.probabilities()
        if not hops_left:
            break
        width = probability.shape[1]
        by_query = probability.new_zeros(len(queries.subject), slots, width)
        by_query[walks.row, slot] = probability
        walk_at = walks.row.new_zeros(by_query.shape[:2])
        walk_at[walks.row, slot] = torch.arange(len(slot), device=slot.device)
        slots = min(beam, slots * width)
        best, cell = by_query.flatten(1).topk(slots)
        row, slot = _kept(best)
        so_far, cell = best[row, slot], cell[row, slot]
        walk, choice = walk_at[row, cell // width], cell % width
        trail = torch.cat([trail[walk], actions.edge[walk, choice, None]], dim=1)
        walks = walks._replace(state=step.state).move(actions, walk, choice)
    return FinalBeam(walks.row, trail, actions, probability)


def _kept(best: Tensor) -> tuple[Tensor, ...]:
    """The query and slot of each walk to go on with. A GPU keeps impossible ones too, to spare a wait.

    A CPU keeps a few, to make a round number.
    """
    if best.is_cpu:
        impossible = best == 0
        spare = -best.count_nonzero() % ROUND_WALKS
        return (~impossible | (impossible.flatten().cumsum(0).view_as(best) <= spare)).nonzero(as_tuple=True)
    walk = torch.arange(best.numel(), device=best.device)
    return walk // best.shape[1], walk % best.shape[1]
