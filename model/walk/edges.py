"""The actions open to a walk, found by binary search in sorted edges."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..history import History, Queries
from .products import pays_to_share, pick

_MOMENTS = 2**24
_PATIENT = -1
NO_EDGE = -1


class Position(NamedTuple):
    """Where walks stand, and by which relation and how old a fact they came."""

    relation: Tensor
    node: Tensor
    lag: Tensor
    """Visits between the fact and the query."""


class Actions(NamedTuple):
    """[walks, width] The moves open to each walk. The first of each row is to stay put.

    A hop spends much of its time moving these numbers about, so they may have 32 bits.
    """

    relation: Tensor
    node: Tensor
    lag: Tensor
    edge: Tensor
    allowed: Tensor
    edge_count: Tensor
    """The edges that each stands for: 0 if it is closed, and more than 1 only among a fact's peers."""

    def take(self, walk: Tensor, choice: Tensor) -> Position:
        return Position(*(column[walk, choice].long() for column in (self.relation, self.node, self.lag)))

    def uniform_odds(self) -> Tensor:
        """The uniform walk's odds: each edge alike, and staying put as much as all of them together."""
        odds = self.edge_count.float()
        odds[:, 0] *= odds[:, 1:].sum(1).clamp(min=1)
        return odds


class Hops(NamedTuple):
    """The facts behind some edges, in the order walked."""

    edge: Tensor
    """Which of the edges."""
    fact: Tensor
    """The place in `History.facts`."""
    backwards: Tensor
    """True if walked from the fact's object."""


class Edges:
    """Lists of edges, each from old to new, laid end to end.

    A node has a list per relation and one of all its edges. It has them twice: the facts that it shares, and
    those that a query about the node itself may see. So what a query sees of a list is always its beginning.
    """

    def __init__(self, history: History, width: int, same_relation: int, *, backwards_only: bool) -> None:
        vocabulary = history.vocabulary
        self._history, self._backwards_only = history, backwards_only
        self._width, self._same_relation = width, min(same_relation, width - 1)
        self.stay = 2 * vocabulary.relation_count
        """The relation of staying put. As the name of a list, it stands for any relation."""
        patients = torch.full((vocabulary.node_count - vocabulary.entity_count,), _PATIENT)
        self._node_type = torch.cat([vocabulary.entity_types(), patients]).to(history.device)
        self._answer_type = torch.tensor(vocabulary.answer_type, device=history.device)

        edges, fact = history.edges()
        # Equally new edges are shuffled by a hash. Sorted by id, all walks would meet the same patients.
        shuffled = ((edges.object * 48271 + edges.subject * 16807 + edges.visit) ** 2 % 1_000_003).argsort(
            stable=True
        )
        edges, fact = edges.take(shuffled), fact[shuffled]
        own = torch.where(edges.subject == history.facts.subject[fact], 2 * edges.subject + 1, -1)
        shared = torch.where(history.shared[fact], 2 * edges.subject, -1)
        keys = [
            self._list(holder, relation) + history.moment[fact]
            for holder in (own, shared)
            for relation in (edges.relation, self.stay)
        ]
        self._keys, order = torch.cat(keys).sort(stable=True)
        order %= len(fact)
        self._relation, self._node, self._visit = (
            column.int()[order] for column in (edges.relation, edges.object, edges.visit)
        )
        self._fact = fact[order]

    def actions(self, queries: Queries, position: Position, hops_left: int) -> Actions:
        """A walk's actions: staying put, the newest edges of the asked relation, then the newest others."""
        history = self._history
        at_subject = position.node == queries.subject
        holder = 2 * position.node + at_subject
        horizon = torch.where(
            at_subject, history.own_horizon(queries.visit), history.shared_horizon(queries.visit)
        )
        if self._backwards_only:
            horizon = horizon.minimum(history.shared_horizon(queries.visit - position.lag + 1))
        view = self._list(holder, queries.relation) + horizon.clamp(0, _MOMENTS - 1)
        most_same = self._same_relation if hops_left else self._width - 1
        if pays_to_share(view):
            view, place = view.unique(return_inverse=True)
            edge, relation, node, visit, allowed = (
                column.index_select(0, place) for column in self._newest(view, most_same)
            )
        else:
            edge, relation, node, visit, allowed = self._newest(view, most_same)
        lag = queries.visit.int()[:, None] - visit
        relation[:, 0], node[:, 0], lag[:, 0], edge[:, 0] = self.stay, position.node, position.lag, NO_EDGE
        if hops_left <= 1 and not history.vocabulary.is_benchmark:
            allowed &= self._can_reach_answer(queries, node, hops_left)
            allowed[:, 0] |= ~allowed.any(1)
        # A closed slot still reads some edge, perhaps a held-out one: let it say nothing.
        count = allowed.int()
        return Actions(relation.mul_(count), node.mul_(count), lag.mul_(count), edge, allowed, count)

    def hops(self, edge: Tensor, subject: Tensor) -> Hops:
        """The facts behind each `edge`, which a walk from its `subject` took."""
        fact = self._fact[edge]
        backwards = self._relation[edge] != self._history.facts.relation[fact]
        return Hops(torch.arange(len(edge), device=edge.device), fact, backwards)

    def _newest(self, view: Tensor, most_same: int) -> tuple[Tensor, ...]:
        """Each slot's edge, its relation, node and visit, and whether it is open.

        A `view` is the key of a node's list for the asked relation, plus a horizon.
        """
        its_list, horizon = view // _MOMENTS, view % _MOMENTS
        holder, asked = its_list // (self.stay + 1), its_list % (self.stay + 1)
        same_end, same_count = self._visible(view - horizon, horizon)
        any_end, any_count = self._visible(self._list(holder, self.stay), horizon)
        same_count = same_count.clamp(max=most_same)

        slot = torch.arange(self._width, device=view.device)
        is_same = slot <= same_count
        edge = torch.where(is_same, same_end, any_end + same_count).sub_(slot).clamp_(0, len(self._keys) - 1)
        relation = pick(self._relation, edge)
        allowed = is_same | ((slot <= same_count + any_count) & (relation != asked[:, None]))
        return edge, relation, pick(self._node, edge), pick(self._visit, edge), allowed

    def _list(self, holder: Tensor, relation: Tensor | int) -> Tensor:
        return (holder * (self.stay + 1) + relation) * _MOMENTS

    def _visible(self, first_key: Tensor, horizon: Tensor) -> tuple[Tensor, Tensor]:
        """[walks, 1] Where the visible edges of each list end, and how many they are."""
        start, end = torch.searchsorted(self._keys, torch.stack([first_key, first_key + horizon]))[..., None]
        return end, end - start

    def _can_reach_answer(self, queries: Queries, node: Tensor, hops_left: int) -> Tensor:
        """Whether each `node` can lead to an answer: by having its type, or as a patient one hop off."""
        kind = pick(self._node_type, node)
        is_answer = kind == self._answer_type[queries.relation, None]
        return is_answer | (kind == _PATIENT) if hops_left else is_answer
