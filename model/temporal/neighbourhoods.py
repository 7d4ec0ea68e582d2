"""A small graph for each asked visit: the patient, some training patients as their peers, and their entities.

DaeMon keeps a vector for each pair of a query and a node, which the whole graph is too large for.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from ..batches import Batch
from ..history import History
from ..sequence.packing import Index, RecordReader, places_within, to_device_of
from .snapshots import latest_before

_SAME = 1 - 1e-9
"""The cosine of two records that are the same, less its rounding."""


class Edges(NamedTuple):
    """One snapshot of all the graphs, in both directions."""

    sender: Tensor
    relation: Tensor
    """The edge's graph times the number of relations and inverses, plus its relation."""
    receiver: Tensor
    degree: Tensor
    """[nodes, 1, 1] A node's edges, and one for itself."""
    scale: Tensor
    """[nodes, 1, 1] The log of the degree, over its mean in the node's graph."""


class Graphs(NamedTuple):
    """The graphs of V asked visits, laid end to end."""

    graph: Tensor
    """[nodes] Each node's graph."""
    patient: Tensor
    """[V] The asked patient's node."""
    node_of: Tensor
    """[V, entities] Each entity's node. Those that a graph lacks share one node, which has no edge."""
    snapshots: list[Edges]


class _Window(NamedTuple):
    """The training facts that one time's queries may see, by patient."""

    facts: Index
    """[3, facts] The relation, the entity, and the distance from the latest snapshot."""
    starts: Index
    counts: Index
    bags: csr_array
    """[entities, patients] Each patient's counts, at length 1."""
    lots: NDArray[np.float64]
    """[patients] Random numbers in (0, 1], by which peers are sampled."""


class Neighbourhoods:
    def __init__(
        self, history: History, training: Index, length: int, peers: int, sampled_share: float
    ) -> None:
        """`training` holds quadruples in its columns, by patient."""
        self._history, self._training, self._length, self._peers = history, training, length, peers
        self._sampled = int(peers * sampled_share)
        self._todays = int(history.setting == "today")
        self._reader = RecordReader(history, length + self._todays)
        self._windows: dict[int, _Window] = {}

    def of(self, batch: Batch) -> Graphs:
        """The graphs for a batch of one time."""
        records, window = self._reader.read(batch), self._window(batch.last_visit)
        count, entities = len(records.length), self._history.vocabulary.entity_count
        owner, back = records.owner[records.visit], records.back[records.visit] - self._todays
        earlier = self._bags(owner[back >= 0], records.entity[back >= 0], count)
        chosen_by, rank, peer = self._choose(self._bags(owner, records.entity, count), earlier, window)
        sizes = window.counts[peer]
        borrowed = window.facts[:, window.starts[peer].repeat(sizes) + places_within(sizes)]
        graph = np.concatenate([owner, chosen_by.repeat(sizes)])
        relation, entity, back = np.concatenate(
            [np.stack([records.relation, records.entity, back]), borrowed], 1
        )

        # Each graph has a slot per entity, then one for the absent entities, the patient and each peer.
        absent, patient = entities, entities + 1
        person = patient + np.concatenate([np.zeros_like(owner), 1 + rank.repeat(sizes)])
        used = np.zeros((count, patient + 1 + self._peers), dtype=bool)
        used[:, [absent, patient]] = used[graph, entity] = used[graph, person] = True
        node = used.cumsum().reshape(used.shape) - 1
        node_graph = used.nonzero()[0]
        edges = np.stack([node[graph, person], relation, node[graph, entity]])
        # Today's facts are in every snapshot. In one of their own, no path would lead on to a candidate.
        steps = reversed(range(max(records.length[0] - self._todays, 1)))
        snapshots = [self._edges(edges[:, (back == step) | (back < 0)], node_graph) for step in steps]
        node_of = np.where(used, node, node[:, [absent]])[:, :entities]
        return Graphs(self._moved(node_graph), self._moved(node[:, patient]), self._moved(node_of), snapshots)

    def _choose(self, bags: csr_array, earlier: csr_array, window: _Window) -> tuple[Index, Index, Index]:
        """The nearest peers by cosine, and the sample, as (graph, rank, peer). Ties go to the earlier one.

        A record that is the same as the patient's `earlier` visits is passed over, since it may be their own.
        """
        cosine = (bags @ window.bags).toarray().round(9) * ((earlier @ window.bags).toarray() < _SAME)
        cosine -= 1e-15 * np.arange(cosine.shape[1])
        if self._sampled:
            cosine = _with_sample(cosine, self._peers - self._sampled, window.lots)
        best = np.argpartition(-cosine, min(self._peers, cosine.shape[1]) - 1, axis=1)[:, : self._peers]
        graph, rank = (np.take_along_axis(cosine, best, axis=1) > 0).nonzero()
        return graph, rank, best[graph, rank]

    def _window(self, time: int) -> _Window:
        if time not in self._windows:
            times = np.unique(self._training[3])
            times = times[latest_before(times, time, self._length)]
            patient, relation, entity, visit = self._training[:, np.isin(self._training[3], times)]
            back = len(times) - 1 - times.searchsorted(visit)
            _, starts, counts = np.unique(patient, return_index=True, return_counts=True)
            bags = self._bags(np.arange(len(counts)).repeat(counts), entity, len(counts))
            # NumPy promises the stream of RandomState alone, and a stored model must keep its peers.
            lots = 1 - np.random.RandomState(0).random_sample(len(counts))
            facts = np.stack([relation, entity, back])
            self._windows[time] = _Window(facts, starts, counts, bags.T.tocsr(), lots)
        return self._windows[time]

    def _bags(self, row: Index, entity: Index, rows: int) -> csr_array:
        bags = csr_array(
            (np.ones(len(row)), (row, entity)), shape=(rows, self._history.vocabulary.entity_count)
        )
        bags.data /= np.sqrt((bags * bags).sum(axis=1)).repeat(np.diff(bags.indptr))
        return bags

    def _edges(self, facts: Index, node_graph: Index) -> Edges:
        relations = self._history.vocabulary.relation_count
        person, relation, entity = facts
        sender, receiver = np.concatenate([person, entity]), np.concatenate([entity, person])
        relation = node_graph[sender] * 2 * relations + np.concatenate([relation, relation + relations])
        degree = 1 + np.bincount(receiver, minlength=len(node_graph))
        usual = np.bincount(node_graph, np.log(degree)) / np.bincount(node_graph)
        scale = np.log(degree) / np.maximum(usual, 1e-9)[node_graph]
        per_node = (column.astype(np.float32)[:, None, None] for column in (degree, scale))
        return Edges(*map(self._moved, (sender, relation, receiver, *per_node)))

    def _moved(self, array: NDArray[np.generic]) -> Tensor:
        return to_device_of(self._history.moment, array)


def _with_sample(cosine: NDArray[np.float64], nearest: int, lots: NDArray[np.float64]) -> NDArray[np.float64]:
    """Keep the `nearest` ahead, and put the other patients who share an entity in the order of `lots`.

    Where codes are few, the nearest all have the patient's own, and no path through them finds a new one.
    """
    place = min(nearest, cosine.shape[1] - 1)
    is_nearest = cosine > -np.partition(-cosine, place, axis=1)[:, [place]]
    return (cosine > 0) * (lots + is_nearest)
