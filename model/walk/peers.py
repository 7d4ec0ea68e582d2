"""Walks through other patients, all of them at once.

A common diagnosis has thousands of edges back to patients. Fifty of them are a poor sample, and a beam can
follow fewer still. So the patients who share a fact, its peers, are one stop on a walk. From there an action
leads to each thing that they went on to have, and stands for as many edges as there are such patients.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ..history import Facts, History, Queries
from ..tensors import order_by, places_in_runs, run_starts, spans
from .edges import NO_EDGE, Actions, Edges, Hops, Position
from .products import pick


class Sequels(NamedTuple):
    """How many patients had one code, and first had another at that visit or later, all before a visit.

    A code is a relation with an entity, as one number.
    """

    before: Tensor
    had: Tensor
    then: Tensor
    patients: Tensor


class PeerEdges(Edges):
    """A patient's own edges, and from each of their facts a way through its peers.

    A walk among the peers has the fact's entity as its node, and came by the inverse relation.
    """

    def __init__(self, history: History, width: int, same_relation: int, *, backwards_only: bool) -> None:
        super().__init__(history, width, same_relation, backwards_only=backwards_only)
        vocabulary = history.vocabulary
        self._relations, self._entities = vocabulary.relation_count, vocabulary.entity_count
        self._codes = self._relations * self._entities
        self._first_fact = self._first_records()
        """The shared facts that are a patient's first with their code, by code and then patient."""
        first = history.facts.take(self._first_fact)
        self._first_key = self._code(first.relation, first.object) * vocabulary.node_count + first.subject
        self._last_visit = int(first.visit.max()) if len(first.visit) else 0
        # The row for visit 0 is in no list. It gives closed slots something to read.
        parts = [Sequels(*torch.zeros(4, 1, dtype=torch.long)), *self._count(first.to(torch.device("cpu")))]
        self._sequels = Sequels(
            *(torch.cat(column).to(history.device) for column in zip(*parts, strict=True))
        )
        before, had, then, _ = self._sequels
        self._sequel_keys = self._sequel_list(before, had, then // self._entities)
        self._sequel_entity = then % self._entities

    def actions(self, queries: Queries, position: Position, hops_left: int) -> Actions:
        own = super().actions(queries, position, hops_left)
        at_subject = (position.node == queries.subject)[:, None]
        by_fact = position.relation < self._relations
        among_peers = (~by_fact & (position.relation != self.stay))[:, None]

        before = queries.visit
        if self._backwards_only:
            before = before.minimum(queries.visit - position.lag + 1)
        had = self._code(position.relation % self._relations, position.node)
        key = self._sequel_list(before.clamp(max=self._last_visit + 1), had, queries.relation)
        start, end = torch.searchsorted(self._sequel_keys, torch.stack([key, key + 1]))[..., None]

        slot = torch.arange(self._width, device=key.device)
        sequel = (start + slot - 1).clamp(0, len(self._sequel_keys) - 1)
        onwards = among_peers & (slot > 0) & (slot <= end - start)
        to_peers = (by_fact[:, None] & (end > start) & (hops_left > 0)) & (slot == 1)
        allowed = torch.where(at_subject, own.allowed, onwards | to_peers)
        allowed[:, :1] |= (own.allowed[:, :1] & ~among_peers) | ~allowed.any(1, keepdim=True)

        moves = ~at_subject & (slot > 0)
        relation = torch.where(
            among_peers, queries.relation[:, None], position.relation[:, None] + self._relations
        )
        node = torch.where(among_peers, pick(self._sequel_entity, sequel), position.node[:, None])
        return Actions(
            relation=torch.where(moves, relation, own.relation) * allowed,
            node=torch.where(moves, node, own.node) * allowed,
            lag=torch.where(moves, position.lag[:, None], own.lag) * allowed,
            edge=torch.where(moves, torch.where(onwards, len(self._fact) + sequel, NO_EDGE), own.edge),
            allowed=allowed,
            edge_count=torch.where(onwards, pick(self._sequels.patients, sequel), allowed),
        )

    def is_sequel(self, edge: Tensor) -> Tensor:
        """Whether each edge leads on from a fact's peers."""
        return edge >= len(self._fact)

    def hops(self, edge: Tensor, subject: Tensor) -> Hops:
        """A way through peers is shown as two facts of one of them."""
        is_own = ~self.is_sequel(edge)
        own, through = is_own.nonzero()[:, 0], (~is_own).nonzero()[:, 0]
        direct = super().hops(edge[own], subject[own])
        had, then = self._example(edge[through] - len(self._fact), subject[through])
        place, order = torch.cat([own, through, through]).sort(stable=True)
        backwards = torch.ones_like(through, dtype=torch.bool)
        return Hops(
            place,
            torch.cat([direct.fact, had, then])[order],
            torch.cat([direct.backwards, backwards, ~backwards])[order],
        )

    def _example(self, sequel: Tensor, subject: Tensor) -> tuple[Tensor, Tensor]:
        """The two facts of one patient whom each sequel counts: not the `subject`, if there is another."""
        facts, nodes = self._history.facts, self._history.vocabulary.node_count
        before, had, then, _ = (column[sequel] for column in self._sequels)
        start, end = torch.searchsorted(self._first_key, torch.stack([had, had + 1]) * nodes)
        row, earlier = spans(start, end - start)
        patient = self._first_key[earlier] % nodes
        wanted = then[row] * nodes + patient
        later = torch.searchsorted(self._first_key, wanted).clamp(max=len(self._first_key) - 1)
        found, earlier, later = (
            self._first_key[later] == wanted,
            self._first_fact[earlier],
            self._first_fact[later],
        )
        found &= (facts.visit[earlier] <= facts.visit[later]) & (facts.visit[later] < before[row])
        row, patient, earlier, later = (column[found] for column in (row, patient, earlier, later))
        order = order_by(row, (patient == subject[row]).byte())
        chosen = order[run_starts(row[order])]
        return earlier[chosen], later[chosen]

    def _first_records(self) -> Tensor:
        facts = self._history.facts
        code = self._code(facts.relation, facts.object)
        order = order_by(code, facts.subject, facts.visit)
        order = order[self._history.shared[order]]
        return order[run_starts(code[order], facts.subject[order])]

    def _count(self, first: Facts) -> Iterator[Sequels]:
        """For each visit, every code's commonest sequels under each target relation."""
        vocabulary = self._history.vocabulary
        codes, code = self._code(first.relation, first.object).unique(return_inverse=True)
        is_target = torch.isin(first.relation, torch.tensor(vocabulary.targets))

        def by_patient(kept: Tensor) -> "csr_array[np.int32]":
            cells = first.subject[kept].numpy(), code[kept].numpy()
            return csr_array((np.ones(len(cells[0]), np.int32), cells), (vocabulary.node_count, len(codes)))

        counts = csr_array((len(codes), len(codes)), dtype=np.int32)
        for visit in range(1, self._last_visit + 1):
            added = by_patient(first.visit <= visit).T @ by_patient((first.visit == visit) & is_target)
            counts = counts + added.tocsr()
            counts.sort_indices()
            cells = counts.tocoo()
            had, then, patients = (torch.from_numpy(column).long() for column in (*cells.coords, cells.data))
            # The way from a code to itself ends where staying put does.
            other = had != then
            had, then, patients = codes[had[other]], codes[then[other]], patients[other]
            lists = had * self._relations + then // self._entities
            order = (lists * vocabulary.node_count - patients).argsort(stable=True)
            kept = order[places_in_runs(run_starts(lists[order])) < self._width - 1]
            yield Sequels(torch.full_like(kept, visit + 1), had[kept], then[kept], patients[kept])

    def _code(self, relation: Tensor, entity: Tensor) -> Tensor:
        return relation * self._entities + entity

    def _sequel_list(self, before: Tensor, had: Tensor, relation: Tensor) -> Tensor:
        return (before * self._codes + had) * self._relations + relation
