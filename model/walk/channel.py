"""A channel of a policy: the action that it wants next, and how well each open action matches that."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .edges import Actions
from .embedding import Embedding, LastActions
from .products import Linear, add_row_products, examples_of, linear, pays_to_share, pick


class Wanted(NamedTuple):
    """The action that each walk wants next, before the last layer."""

    hidden: Tensor
    output: nn.Linear
    likeness: Tensor | None = None
    """Numbers that are equal for walks that want the same, and have the same actions."""

    def vectors(self) -> Tensor:
        vectors: Tensor = self.output(self.hidden)
        return vectors


class Channel(nn.Module):
    """W2 ReLU(W1 [s; p; x] + b1) + b2: the action that a channel wants next.

    W1 is cut in two, so that a query's part is worked out once for all its walks and hops.
    """

    def __init__(self, query: int, step: int, hidden: int, action: int) -> None:
        super().__init__()
        self.of_query = Linear(query, hidden)
        self.of_step = Linear(step, hidden, bias=False)
        self.output = Linear(hidden, action)

    def forward(self, of_query: Tensor, step: Tensor | LastActions, likeness: Tensor | None = None) -> Wanted:
        of_step = step.times(self.of_step.weight) if isinstance(step, LastActions) else self.of_step(step)
        return Wanted(of_step.add_(of_query).relu_(), self.output, likeness)


def action_scores(
    embedding: Embedding, wanted: Sequence[Wanted], actions: Actions, longest_lag: int
) -> Tensor:
    """[walks, channels, actions] The dot products of what each channel wants with each E(a)."""
    if not pays_to_share(actions.node):
        by_relation, by_entity = embedding.match([one.vectors() for one in wanted], actions, longest_lag)
        return by_relation + by_entity
    tables = embedding.tables(actions, longest_lag)
    return torch.stack([_beam_scores(one, tables) for one in wanted], dim=1)


def _beam_scores(wanted: Wanted, tables: list[tuple[Tensor, Tensor]]) -> Tensor:
    """One channel's scores, once for walks that are alike, and a part of E(a) at a time to spare copies."""
    hidden, output, likeness = wanted
    if likeness is not None:
        examples, copies = examples_of(likeness)
        tables = [(table, rows.index_select(0, examples)) for table, rows in tables]
        return _beam_scores(Wanted(hidden.index_select(0, examples), output), tables).index_select(0, copies)
    sizes = [table.shape[1] for table, _ in tables]
    scores = hidden.new_zeros(tables[0][1].shape)
    layers = zip(output.weight.split(sizes), output.bias.split(sizes), strict=True)
    for (weight, bias), (table, rows) in zip(layers, tables, strict=True):
        if 4 * len(table) < len(hidden) and hidden.shape[1] <= table.shape[1]:
            # (W h + b) e = h (W' e) + b e, and the table has far fewer rows than there are walks.
            scores = add_row_products(scores.add_(pick(table @ bias, rows)), hidden, table @ weight, rows)
        else:
            scores = add_row_products(scores, linear(hidden, weight, bias), table, rows)
    return scores
