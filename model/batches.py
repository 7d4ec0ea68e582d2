"""Queries and their answers, cut into batches.

An epoch's batches are planned on the CPU and moved to the device at once, so that every size inside a
training step is a Python int and no step waits for the device.

Given `columns`, batches are condensed: their candidates are those columns, and their timelines are folded.
They then cost no more for a longer record, nor for more candidates that nothing tells apart.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from .columns import Columns
from .history import Facts, History, Queries, Timelines
from .tensors import order_by, run_starts, spans

Unit = Literal["fact", "query", "visit", "time"]
"""What a batch counts. `time` counts visits, and holds only those of one visit number or benchmark day."""

MOST_FACTS_SEEN = 400_000
"""A batch ends early at this many facts of its own patients, so that long records cannot exhaust memory."""
MOST_SCORES = 4_000_000
"""The limit on queries times candidates, in a batch to be scored or a training batch of visits."""


class Answers(NamedTuple):
    """The true answers of some queries: each is the row of its query, and an entity."""

    row: Tensor
    entity: Tensor


class QuerySet(NamedTuple):
    """Queries by (subject, visit, relation), with their answers. On the CPU.

    Each target is asked at each asked visit, so a query has no answer where nothing of its kind was recorded.
    """

    queries: Queries
    answers: Answers

    @classmethod
    def of(cls, facts: Facts, others: Queries | None = None) -> "QuerySet":
        """The queries that `facts` answer, and `others` whether answered or not."""
        if others is not None:
            blank = Facts(others.subject, others.relation, torch.full_like(others.visit, -1), others.visit)
            facts = Facts(*map(torch.cat, zip(facts, blank, strict=True)))
        facts = facts.take(order_by(facts.subject, facts.visit, facts.relation, facts.object))
        first = run_starts(facts.subject, facts.visit, facts.relation)
        queries = Queries(facts.subject, facts.relation, facts.visit).take(first)
        real = facts.object >= 0
        return cls(queries, Answers(first.cumsum(0)[real] - 1, facts.object[real]))

    def facts(self) -> Facts:
        subject, relation, visit = self.queries.take(self.answers.row)
        return Facts(subject, relation, self.answers.entity, visit)

    def where(self, kept: Tensor) -> "QuerySet":
        """The queries for which the mask `kept` is true, with their answers."""
        return QuerySet.of(self.facts().take(kept[self.answers.row]), self.queries.take(kept))

    def answered(self) -> "QuerySet":
        rows, row = self.answers.row.unique_consecutive(return_inverse=True)
        return QuerySet(self.queries.take(rows), Answers(row, self.answers.entity))


class TypeSlice(NamedTuple):
    """The queries of a batch whose answers have one type."""

    rows: slice
    answers: slice
    candidates: slice

    @property
    def shape(self) -> torch.Size:
        return torch.Size([self.rows.stop - self.rows.start, self.candidates.stop - self.candidates.start])


@dataclass
class Batch:
    """Q queries about V asked visits, on the history's device. The queries lie in the order of `parts`."""

    history: History
    queries: Queries
    answers: Answers
    timeline_of: Tensor
    """[Q] Each query's row in `timelines`."""
    parts: list[TypeSlice]
    last_visit: int
    """The highest visit asked."""
    on_host: Tensor
    """[4, V] Each timeline's subject, visit and `History.own_facts`, on the CPU, to size things by.
    A condensed batch has `OldFacts.fold` in place of the last two."""
    _visits: Tensor
    columns: Columns
    queries_on_host: Queries
    """`queries` on the CPU, where reading them is no wait for the device."""

    def __len__(self) -> int:
        return len(self.timeline_of)

    @property
    def candidates(self) -> slice:
        """The entities to score, or their columns. Only a training batch has more than one part."""
        (part,) = self.parts
        return part.candidates

    @cached_property
    def timelines(self) -> Timelines:
        return self.history.timelines(self._visits, self.on_host)

    @cached_property
    def query_of_fact(self) -> Tensor:
        """[N] For each fact of `timelines`, the query that asks its relation there; Q if none does."""
        relations, device = 2 * self.history.vocabulary.relation_count, self.history.device
        query = torch.full((len(self.timelines.steps) * relations,), len(self), device=device)
        query[self.timeline_of * relations + self.queries.relation] = torch.arange(len(self), device=device)
        return query[self.timelines.row * relations + self.timelines.relation]

    def column_of(self, entity: Tensor, part: TypeSlice | None = None) -> Tensor:
        """Each entity's place among the candidates of `part`, or of the only part."""
        start: int = (part or self).candidates.start
        return self.columns.of_entity[entity] - start

    def sizes(self, part: TypeSlice | None = None) -> Tensor | None:
        """How many entities each of those candidates stands for; None if one each."""
        candidates = (part or self).candidates
        return self.columns.size[candidates] if self.columns.are_shared(candidates) else None

    def cells(self, part: TypeSlice) -> Tensor:
        """[N] The answer that each fact of `timelines` states, as a place among the part's scores, flattened.
        For a fact that answers none of its queries, one past the end."""
        rows, width = part.shape
        row = self.query_of_fact - part.rows.start
        cell: Tensor = row * width + self.column_of(self.timelines.object, part)
        return cell.masked_fill((row < 0) | (row >= rows), rows * width)

    def answer_cells(self, part: TypeSlice) -> Tensor:
        """The places of the part's answers among its scores, flattened."""
        row, entity = (column[part.answers] for column in self.answers)
        cell: Tensor = (row - part.rows.start) * part.shape[1] + self.column_of(entity, part)
        return cell

    def scatter_sum(self, values: Tensor, part: TypeSlice) -> Tensor:
        """[the part's queries, its candidates, ...] Sum the facts' `values`, [N, ...], into their `cells`."""
        sums = values.new_zeros(part.shape.numel() + 1, *values.shape[1:])
        return sums.index_add_(0, self.cells(part), values)[:-1].view(*part.shape, *values.shape[1:])

    def truth(self, part: TypeSlice) -> Tensor:
        """[the part's queries, its candidates] True for the answers."""
        truth = torch.zeros(part.shape.numel(), dtype=torch.bool, device=self.history.device)
        return truth.index_fill_(0, self.answer_cells(part), True).view(part.shape)


def training_batches(
    history: History, asked: QuerySet, unit: Unit, size: int, fewest: int = 1, columns: Columns | None = None
) -> Iterator[Batch]:
    """Batches of `size` units, or smaller ones if it takes that to make `fewest`, shuffled by torch.

    The unit `fact` repeats a query for each answer. It and `query` drop the queries without an answer.
    """
    if unit == "time":
        return _batches_by_time(history, asked, size, fewest)
    if unit == "query":
        asked = asked.answered()
    if unit == "fact":
        rows, entities = asked.answers
        asked = QuerySet(asked.queries.take(rows), Answers(torch.arange(len(rows)), entities))
    subject, _, visit = asked.queries
    unit_of = run_starts(subject, visit).cumsum(0) - 1 if unit == "visit" else torch.arange(len(subject))
    units = int(unit_of[-1]) + 1
    unit_of, rows = torch.randperm(units)[unit_of].sort(stable=True)
    size = min(size, math.ceil(units / fewest))
    if unit == "visit":
        # A benchmark does not ask every target of each subject, but one or two.
        targets = history.vocabulary.targets[: 1 if history.vocabulary.is_benchmark else None]
        ranges = (columns or history.columns).type_ranges
        size = min(size, _most_rows(*(ranges[history.vocabulary.answer_type[target]] for target in targets)))
    # Few models train on the timelines of a benchmark, whose busiest entities would cut its batches short.
    return _cut(history, asked, rows, unit_of, size, columns, limited=not history.vocabulary.is_benchmark)


def _batches_by_time(history: History, asked: QuerySet, size: int, fewest: int) -> Iterator[Batch]:
    """Each time's visits in batches of even size, and all those batches shuffled."""
    subject, _, visit = asked.queries
    times, counts = visit[run_starts(subject, visit)].unique(return_counts=True)
    size = min(size, math.ceil(int(counts.sum()) / fewest))
    batches: list[Batch] = []
    for time, count in zip(times, counts.tolist(), strict=True):
        batches += training_batches(
            history, asked.where(visit == time), "visit", size, math.ceil(count / size)
        )
    batches = [batches[place] for place in torch.randperm(len(batches)).tolist()]
    while batches:
        yield batches.pop()  # A batch that was kept would keep its timelines.


def scoring_batches(
    history: History, asked: QuerySet, size: int, columns: Columns | None = None, *, by_time: bool = False
) -> Iterator[Batch]:
    """Batches whose answers have one type each. They are sorted by visit number, which spares padding."""
    vocabulary = history.vocabulary
    kinds = torch.tensor(vocabulary.answer_type)[asked.queries.relation]
    by_visit = asked.queries.visit.argsort(stable=True)
    for kind in kinds.unique().tolist():
        of_kind = by_visit[kinds[by_visit] == kind]
        per_time = asked.queries.visit[of_kind].unique_consecutive(return_counts=True)[1]
        fitting = _most_rows((columns or history.columns).type_ranges[kind])
        for rows in of_kind.split(per_time.tolist()) if by_time else [of_kind]:
            yield from _cut(
                history, asked, rows, torch.arange(len(rows)), min(size, fitting), columns, limited=True
            )


def _cut(
    history: History,
    asked: QuerySet,
    rows: Tensor,
    unit_of: Tensor,
    size: int,
    columns: Columns | None,
    *,
    limited: bool,
) -> Iterator[Batch]:
    """Batch the queries `rows`, in that order. Queries of one unit are adjacent, and share a timeline."""
    vocabulary = history.vocabulary
    subject, _, visit = asked.queries.take(rows[run_starts(unit_of)])
    own = history.own_facts(subject, visit)
    on_host = torch.stack([subject, visit, *(history.old.fold(*own) if columns else own)])
    columns = columns or history.columns
    ends = _batch_ends(on_host[3::2].sum(0) * limited, size)
    batch_of = torch.bucketize(unit_of, torch.tensor(ends), right=True)
    kinds = torch.tensor(vocabulary.answer_type)[asked.queries.relation[rows]]
    part_of, order = (batch_of * len(vocabulary.types) + kinds).sort(stable=True)
    rows, unit_of = rows[order], unit_of[order]

    answer_counts = asked.answers.row.bincount(minlength=len(asked.queries.subject))
    answer_row, answer = spans((answer_counts.cumsum(0) - answer_counts)[rows], answer_counts[rows])
    parts = torch.arange(len(ends) * len(vocabulary.types) + 1)
    row_bounds = torch.searchsorted(part_of, parts)
    bounds = torch.stack([row_bounds, torch.searchsorted(answer_row, row_bounds)], dim=1).tolist()

    first_unit = torch.tensor([0, *ends])[batch_of]
    first_row = row_bounds[batch_of * len(vocabulary.types)]
    queries = asked.queries.take(rows)
    visits, timeline_of, answers, all_queries = (
        planned.to(history.device, non_blocking=True)
        for planned in (
            on_host,
            unit_of - first_unit,
            torch.stack([answer_row - first_row[answer_row], asked.answers.entity[answer]]),
            torch.stack(queries),
        )
    )
    for number, units in enumerate(map(slice, [0, *ends], ends)):
        by_type = bounds[number * len(vocabulary.types) : (number + 1) * len(vocabulary.types) + 1]
        batch_rows, batch_answers = map(slice, by_type[0], by_type[-1])
        yield Batch(
            history,
            Queries(*all_queries[:, batch_rows]),
            Answers(*answers[:, batch_answers]),
            timeline_of[batch_rows],
            _parts(by_type, columns.type_ranges),
            int(visit[units].max()),
            on_host[:, units],
            visits[:, units],
            columns,
            queries.take(batch_rows),
        )


def _most_rows(*candidates: slice) -> int:
    """How many queries a batch may hold, if each is scored against all these candidates."""
    return max(MOST_SCORES // max(sum(span.stop - span.start for span in candidates), 1), 1)


def _batch_ends(seen: Tensor, size: int) -> list[int]:
    seen_before = [0, *seen.cumsum(0).tolist()]
    ends = [0]
    while (start := ends[-1]) < len(seen):
        fitting = bisect_right(seen_before, seen_before[start] + MOST_FACTS_SEEN) - 1
        ends.append(max(min(start + size, fitting), start + 1))
    return ends[1:]


def _parts(bounds: list[list[int]], type_ranges: list[slice]) -> list[TypeSlice]:
    """A batch's slices by answer type, from the row and the answer at which each type begins."""
    row, answer = bounds[0]
    return [
        TypeSlice(slice(start[0] - row, end[0] - row), slice(start[1] - answer, end[1] - answer), candidates)
        for start, end, candidates in zip(bounds, bounds[1:], type_ranges, strict=False)
        if end[0] > start[0]
    ]
