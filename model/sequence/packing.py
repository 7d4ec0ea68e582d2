"""The records that a batch may see, laid end to end without padding.

Their sizes depend on the data, so they are worked out on the host, in NumPy, and no step waits for a device.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..batches import Batch
from ..history import History

Index: TypeAlias = NDArray[np.int64]


class PackedRecords(NamedTuple):
    """V records, with S visits and N facts among them, each from old to new."""

    timeline: Index
    """[V] The record's row in `Batch.timelines`."""
    start: Index
    """[V] Its first visit's step there, which is 0 unless the record was cut."""
    length: Index
    """[V] Its visits."""
    visit: Index
    """[N] The fact's place among the S visits."""
    fact: Index
    """[N] Its place in `History.facts`."""
    relation: Index
    entity: Index

    @property
    def last(self) -> Index:
        """[V] Each record's last visit."""
        ends: Index = self.length.cumsum()
        return ends - 1

    @property
    def owner(self) -> Index:
        """[S] Each visit's record."""
        return np.arange(len(self.length)).repeat(self.length)

    @property
    def place(self) -> Index:
        """[S] Each visit's place in its record, from 0."""
        return places_within(self.length)

    @property
    def back(self) -> Index:
        """[S] Each visit's distance from the last of its record."""
        return self.length[self.owner] - 1 - self.place


class RecordReader:
    def __init__(self, history: History, most_visits: int) -> None:
        self._history, self._most_visits = history, most_visits
        _, self._relation, self._entity, self._visit = (column.cpu().numpy() for column in history.facts)

    def read(self, batch: Batch, timeline: Index | None = None) -> PackedRecords:
        """A record for each of `batch.timelines`, or for the rows `timeline`, which may repeat."""
        if timeline is None:
            timeline = np.arange(batch.on_host.shape[1])
        _, visit, first_fact, facts = batch.on_host.numpy()[:, timeline]
        last_moment = self._history.own_horizon(torch.from_numpy(visit)).numpy() - 1
        steps = np.maximum(last_moment // 2, 1)
        length = np.minimum(steps, self._most_visits)
        start = steps - length

        record = np.arange(len(timeline)).repeat(facts)
        fact = first_fact[record] + places_within(facts)
        place = self._visit[fact] - 1 - start[record]
        kept = place >= 0
        fact, visit = fact[kept], ((length.cumsum() - length)[record] + place)[kept]
        return PackedRecords(timeline, start, length, visit, fact, self._relation[fact], self._entity[fact])


def places_within(sizes: Index) -> Index:
    """Count from 0 up to each size in turn: [2, 3] gives [0, 1, 0, 1, 2]."""
    starts: Index = (sizes.cumsum() - sizes).repeat(sizes)
    return np.arange(len(starts)) - starts


def to_device_of(tensor: Tensor, array: NDArray[np.generic]) -> Tensor:
    """`array` as a tensor on the device of `tensor`."""
    return torch.from_numpy(array).to(tensor.device, non_blocking=True)


def take(tensor: Tensor, rows: Index) -> Tensor:
    return tensor.index_select(0, to_device_of(tensor, rows))


def segment_sum(values: Tensor, group: Index, groups: int) -> Tensor:
    """[groups, ...] The sum of each group's `values`."""
    return values.new_zeros(groups, *values.shape[1:]).index_add_(0, to_device_of(values, group), values)


def segment_attention(scores: Tensor, values: Tensor, group: Index, groups: int) -> Tensor:
    """[groups, heads * size] Sum each group's `values`, [n, heads, size], weighted by a softmax of `scores`.

    A group without rows gets zeros.
    """
    highest = scores.new_full((groups, scores.shape[1]), -torch.inf)
    highest.scatter_reduce_(
        0, to_device_of(scores, group)[:, None].expand_as(scores), scores.detach(), "amax"
    )
    weights = (scores - take(highest, group)).exp()
    weights = weights / take(segment_sum(weights, group, groups), group)
    return segment_sum((weights[..., None] * values).flatten(1), group, groups)
