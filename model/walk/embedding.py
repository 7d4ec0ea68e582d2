"""RL4TKGR's diagnosis embedding module, which TITer shares: vectors for relations, nodes and time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...schemas.study.models.walk import WalkerSettings
from ..history import Queries
from ..vocabulary import Vocabulary
from .edges import Actions, Position
from .products import linear, look_up, pays_to_share, pick, row_products


class LastActions(NamedTuple):
    """E(a) of each walk's last action: its relation, joined to equation 4's entity at a time."""

    parts: list[Tensor]
    """The distinct relations, entities and times; or else one part, with each walk's whole E(a)."""
    rows: Tensor | None = None
    """[walks, parts] Each walk's rows among the distinct ones, laid end to end."""

    def times(self, weight: Tensor, plus: tuple[Tensor, Tensor] | None = None) -> Tensor:
        """`weight` E(a) for each walk. `plus` is a table, and the row of it to add for each."""
        if self.rows is None:
            products = linear(self.parts[0], weight)
            return products.add_(plus[0].index_select(0, plus[1])) if plus else products
        weights = weight.split([part.shape[1] for part in self.parts], dim=1)
        tables, rows = list(map(F.linear, self.parts, weights)), self.rows
        if plus:
            rows = torch.column_stack([rows, plus[1] + sum(map(len, tables))])
            tables.append(plus[0])
        return F.embedding_bag(rows, torch.cat(tables), mode="sum")

    def likeness(self, query: Tensor) -> Tensor | None:
        """Numbers that are equal for the walks of one `query` that took the same action, if that is known."""
        if self.rows is None:
            return None
        for part, row in zip(self.parts, self.rows.T, strict=True):
            query = query * len(part) + row
        return query


class Embedding(nn.Module):
    def __init__(self, vocabulary: Vocabulary, settings: WalkerSettings) -> None:
        super().__init__()
        self.sizes = [settings.relation_dimension, settings.entity_dimension, settings.time_dimension]
        self._entity_count = vocabulary.entity_count
        self.width = sum(self.sizes)
        self.relations = nn.Parameter(_uniform(2 * vocabulary.relation_count + 1, self.sizes[0]))
        self.nodes = nn.Parameter(torch.zeros(1, settings.entity_dimension))
        self.row_of = nn.Buffer(torch.zeros(vocabulary.node_count, dtype=torch.long))
        """Each node's row in `nodes`. Those that training never meets share the first, which stays zero."""
        self.frequency = nn.Parameter(torch.logspace(0, -3, settings.time_dimension))
        self.phase = nn.Parameter(torch.zeros(settings.time_dimension))
        self.register_load_state_dict_pre_hook(_fit_saved_nodes)  # type: ignore[no-untyped-call]

    def make_rows(self, nodes: Tensor) -> None:
        """Give these nodes a row each. A row for all of a large vocabulary would be most of a step's cost.

        Patients start alike, at zero. Random vectors would be names by which to learn their answers by heart.
        """
        nodes = nodes.unique()
        self.row_of[nodes] = torch.arange(1, len(nodes) + 1, device=nodes.device)
        rows = _uniform(len(nodes), self.sizes[1])
        rows[nodes.cpu() >= self._entity_count] = 0
        self.nodes = nn.Parameter(F.pad(rows, (0, 0, 1, 0)).to(nodes.device))

    def node(self, node: Tensor) -> Tensor:
        return look_up(self.nodes, self.row_of[node])

    def relation(self, relation: Tensor) -> Tensor:
        return self.relations.index_select(0, relation)

    def time(self, visits: Tensor) -> Tensor:
        """The second half of equation 4, with the cosine as its activation."""
        return torch.cos(self.frequency * visits[:, None] + self.phase)

    def query(self, queries: Queries) -> Tensor:
        """[s; p]: the vectors of the subject and the relation, joined."""
        return torch.cat([self.node(queries.subject), self.relation(queries.relation)], dim=1)

    def action(self, position: Position) -> LastActions:
        """E(a): the relation, joined to equation 4's entity at a time."""
        if not pays_to_share(position.node):
            return LastActions([torch.cat(self._parts(*position), dim=1)])
        (relation, node, lag), places = zip(
            *(one.unique(return_inverse=True) for one in position), strict=True
        )
        starts = torch.tensor([0, len(relation), len(relation) + len(node)])
        return LastActions(self._parts(relation, node, lag), torch.stack(places, dim=1) + starts)

    def tables(self, actions: Actions, longest_lag: int) -> list[tuple[Tensor, Tensor]]:
        """For each part of E(a), its table and the row in it of each action."""
        lags = self.time(torch.arange(longest_lag + 1, device=actions.lag.device))
        nodes = pick(self.row_of, actions.node).int()
        return [(self.relations, actions.relation.int()), (self.nodes, nodes), (lags, actions.lag.int())]

    def match(self, wanted: Sequence[Tensor], actions: Actions, longest_lag: int) -> tuple[Tensor, Tensor]:
        """The dot products of each of `wanted`, [walks, width], with each E(a), without building any E(a).

        Two [walks, wanted, actions]: the relation's part, and that of the entity at its time.
        """
        parts = zip(*(one.split(self.sizes, dim=1) for one in wanted), strict=True)
        by_relation, by_node, by_time = (
            row_products(torch.stack(part, dim=1), *table)
            for part, table in zip(parts, self.tables(actions, longest_lag), strict=True)
        )
        return by_relation, by_node + by_time

    def _parts(self, relation: Tensor, node: Tensor, lag: Tensor) -> list[Tensor]:
        return [self.relation(relation), self.node(node), self.time(lag)]


def _uniform(rows: int, columns: int) -> Tensor:
    return torch.empty(rows, columns).uniform_(-0.1, 0.1)


def _fit_saved_nodes(module: Embedding, saved: dict[str, Tensor], prefix: str, *_: Any) -> None:
    if module.nodes.shape != (shape := saved[f"{prefix}nodes"].shape):
        module.nodes = nn.Parameter(module.nodes.new_empty(shape))
