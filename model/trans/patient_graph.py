"""A batch's patient graphs as one graph, and the part of it that each layer has to compute.

With R relations, a code node's type is its relation and a visit's is R. Nodes are sorted by type.
Edge type r leads from a code of type r to a visit, R + r back again, and 2R from a visit to the next.
"""

from typing import NamedTuple

import numpy as np

from ..sequence.packing import Index, PackedRecords


class Codes(NamedTuple):
    """A node for each distinct (relation, record, entity), in that order."""

    of_fact: Index
    """[N] Each fact's node."""
    latest: Index
    """Each node's latest fact, among the N."""
    relation: Index
    record: Index

    @classmethod
    def of(cls, records: PackedRecords) -> "Codes":
        record, entities = records.owner[records.visit], records.entity.max(initial=0) + 1
        keys = (records.relation * len(records.length) + record) * entities + records.entity
        _, from_end, of_fact = np.unique(keys[::-1], return_index=True, return_inverse=True)
        latest = len(keys) - 1 - from_end
        return cls(of_fact[::-1].copy(), latest, records.relation[latest], record[latest])


class Block(NamedTuple):
    """What one layer reads and writes. Edges lie in the order of their types."""

    nodes: Index
    """The graph's nodes that it reads."""
    updated: Index
    """The nodes that it writes, as places in `nodes`."""
    node_type: Index
    """The type of each of `nodes`."""
    sender: Index
    """Each edge's sender, as a place in `nodes`."""
    receiver: Index
    """Each edge's receiver, as a place in `updated`."""
    edge_type: Index
    time: Index
    """The place in the record of each edge's visit; between two visits, of the later one."""


def blocks(records: PackedRecords, codes: Codes, relations: int, layers: int) -> list[Block]:
    """A block per layer, first to last. The last updates each record's last visit and nothing else.

    Only that node is read out, so leaving out what cannot reach it in the layers left changes no score.
    """
    first_visit, place = len(codes.latest), records.place
    node_type = np.concatenate([codes.relation, np.full(len(place), relations)])
    (later,) = place.nonzero()
    visit = first_visit + records.visit
    edges = np.concatenate(
        [
            [codes.of_fact, visit, records.relation, place[records.visit]],
            [visit, codes.of_fact, relations + records.relation, place[records.visit]],
            [first_visit + later - 1, first_visit + later, np.full_like(later, 2 * relations), place[later]],
        ],
        axis=1,
    )
    edges = edges[:, edges[2].argsort(kind="stable")]

    written = np.zeros(len(node_type), dtype=bool)
    written[first_visit + records.last] = True
    found = []
    for _ in range(layers):
        sender, receiver, edge_type, time = np.ascontiguousarray(edges[:, written[edges[1]]])
        read = written.copy()
        read[sender] = True
        among_read, among_written = read.cumsum() - 1, written.cumsum() - 1
        found.append(
            Block(
                nodes=np.flatnonzero(read),
                updated=among_read[written],
                node_type=node_type[read],
                sender=among_read[sender],
                receiver=among_written[receiver],
                edge_type=edge_type,
                time=time,
            )
        )
        written = read
    return found[::-1]
