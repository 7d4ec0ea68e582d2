"""DaeMon (Dong et al., 2023): a memory of the paths from the subject to each node, kept over the snapshots.

No node has a vector of its own. The paths run within the patient's neighbourhood, and not the whole graph.
A memory is [nodes, K, dimension], for the K relations that a batch asks of each patient.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ...schemas.study.models.temporal import DaeMonSettings
from ..batches import Batch, QuerySet
from ..history import History
from ..vocabulary import Vocabulary
from .base import SoftmaxModel
from .neighbourhoods import Edges, Neighbourhoods


class PathAggregation(nn.Module):
    """One layer of the path aggregation unit, which makes every path one edge longer.

        m(o) <- m(o) + ReLU(LayerNorm(W [m(o); PNA({m(z) * w_p(r) for each edge (z, p, o)} and m_0(o))]))

    PNA takes the messages' mean, maximum, minimum and spread. Each counts three times: as it is, times the
    degree's scale, and over it.
    """

    def __init__(self, relations: int, width: int) -> None:
        super().__init__()
        self.edge_vectors = nn.Linear(width, relations * width)
        self.own = nn.Linear(width, width)
        self.aggregated = nn.Linear(4 * width, 3 * width, bias=False)
        self.norm = nn.LayerNorm(width)

    def forward(self, memory: Tensor, initial: Tensor, query: Tensor, edges: Edges) -> Tensor:
        vectors = self.edge_vectors(query).unflatten(2, (-1, query.shape[2])).transpose(1, 2).flatten(0, 1)
        messages = memory.index_select(0, edges.sender) * vectors.index_select(0, edges.relation)
        mean = initial.index_add(0, edges.receiver, messages) / edges.degree
        mean_square = initial.square().index_add(0, edges.receiver, messages.square()) / edges.degree
        spread = (mean_square - mean.square()).clamp(min=1e-6).sqrt()
        receiver = edges.receiver[:, None, None].expand_as(messages)
        highest, lowest = (initial.scatter_reduce(0, receiver, messages, way) for way in ("amax", "amin"))
        # A scale is one number for a node, so it can follow the linear layer, on a quarter of the columns.
        plain, times, over = self.aggregated(torch.cat([mean, highest, lowest, spread], dim=2)).chunk(
            3, dim=2
        )
        summed = self.own(memory) + plain + times * edges.scale + over / edges.scale.clamp(min=0.01)
        updated: Tensor = memory + self.norm(summed).relu()
        return updated


class DaeMon(SoftmaxModel[DaeMonSettings]):
    unit = "time"
    scoring_batch_size = 64
    training_facts: Tensor
    """[4, facts] The graph in which peers are found. It is saved, as new patients come without it."""

    def __init__(self, vocabulary: Vocabulary, settings: DaeMonSettings) -> None:
        super().__init__(vocabulary, settings)
        relations, width = 2 * vocabulary.relation_count, settings.dimension
        self.relations = nn.Parameter(nn.init.orthogonal_(torch.empty(relations, width)))
        self.layers = nn.ModuleList(PathAggregation(relations, width) for _ in range(settings.layers))
        self.gate = nn.Linear(width, width)
        self.scorer = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 1))
        self.register_buffer("training_facts", torch.zeros(4, 0, dtype=torch.long))
        self.register_load_state_dict_pre_hook(_make_room_for_facts)  # type: ignore[no-untyped-call]

    def attach(self, history: History) -> None:
        training, settings = self.training_facts.cpu().numpy(), self.settings
        self._neighbourhoods = Neighbourhoods(
            history, training, settings.history_length, settings.peers, settings.sampled_share
        )

    def start(self, history: History, train: QuerySet, valid: QuerySet) -> None:
        self.training_facts = torch.stack(history.training_facts())
        self.attach(history)

    def loss(self, batch: Batch) -> Tensor:
        """The cross-entropy, and the paper's penalty on relations that are not orthonormal."""
        identity = torch.eye(len(self.relations), device=self.relations.device)
        penalty: Tensor = torch.linalg.norm(self.relations @ self.relations.T - identity)
        return super().loss(batch) + penalty

    def log_probabilities(self, batch: Batch) -> list[Tensor]:
        graphs = self._neighbourhoods.of(batch)
        by_patient = batch.timeline_of.argsort(stable=True)
        query = self.relations.index_select(0, batch.queries.relation[by_patient])
        query = query.unflatten(0, (len(graphs.patient), -1))
        source = query.new_zeros(len(graphs.graph), *query.shape[1:]).index_copy(0, graphs.patient, query)

        memory = None
        # The older snapshots are worked out again for the gradient, so that only one is held at a time.
        recomputed = partial(checkpoint, self._remember, use_reentrant=False, preserve_rng_state=False)
        for edges in graphs.snapshots[:-1]:
            memory = (recomputed if self.training else self._remember)(memory, source, query, edges)
        memory = self._remember(memory, source, query, graphs.snapshots[-1])

        scores = self.scorer(torch.cat([memory, query.index_select(0, graphs.graph)], dim=2)).flatten()
        asked = query.shape[1]
        cells = graphs.node_of[batch.timeline_of] * asked + by_patient.argsort()[:, None] % asked
        return [scores[cells[part.rows, part.candidates]].log_softmax(1) for part in batch.parts]

    def _remember(self, last: Tensor | None, source: Tensor, query: Tensor, edges: Edges) -> Tensor:
        """The memory after one more snapshot. It starts at m_0 = u source + (1 - u) last, for a gate u."""
        memory = initial = source if last is None else torch.lerp(last, source, self.gate(last).sigmoid())
        for layer in self.layers:
            memory = layer(memory, initial, query, edges)
        return memory


def _make_room_for_facts(model: DaeMon, weights: dict[str, Tensor], prefix: str, *_: Any) -> None:
    model.training_facts = model.training_facts.new_empty(weights[f"{prefix}training_facts"].shape)
