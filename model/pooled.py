"""A model that was trained on the pool, at work on one cohort.

The pool's vocabulary has only what the pool's own facts have, so that no held-out visit can so much as add a
candidate to the training. A cohort's has every entity and relation of the graph. Where a patient has an
entity that the pool lacks, one of the pool's blanks stands in for it, so that it can still recur.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa
import torch
import torch.nn.functional as F
from pydantic import BaseModel
from torch import Tensor

from .batches import Answers, Batch, QuerySet
from .history import Facts, History, Queries
from .interface import Attributions, Mode, Model
from .ranking import batches_for
from .tensors import order_by, places_in_runs, run_starts
from .vocabulary import BLANKS, Vocabulary, as_tensor

_FILE = "pool.json"
_Explain = Callable[[Batch, Tensor], Attributions | None]


class Known(BaseModel):
    """The graph's ids of the entities and relations that the pool has, each in the pool's order."""

    entities: list[int]
    relations: list[int]

    @classmethod
    def of(cls, pool: Vocabulary) -> Self:
        return cls(
            entities=pool.entities.filter(pool.entities["name"].is_valid())["entity_id"].to_pylist(),
            relations=pool.relations["relation_id"].to_pylist(),
        )

    def within(self, vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
        """The pool's entities in the vocabulary's ids, and whether the pool has each of its relations."""
        return (
            vocabulary.dense_nodes(pa.chunked_array([self.entities], pa.int32())),
            torch.isin(as_tensor(vocabulary.relations["relation_id"]), torch.tensor(self.relations)),
        )

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None for a model that was trained on its own cohort."""
        return cls.model_validate_json((folder / _FILE).read_bytes()) if (folder / _FILE).exists() else None

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")


class _Part(NamedTuple):
    """Some of a batch's queries, as the pool's model is asked them."""

    batch: Batch
    rows: Tensor
    """Their rows in the whole batch."""
    columns: Tensor
    """[queries, the model's candidates] The cohort's candidate that each is; for a free blank, one past the
    last."""


class PooledModel(Model[Any]):
    """`model`, asked in a cohort's vocabulary. It reaches the pool's entities and the patient's own."""

    has_entity: Tensor
    place: Tensor
    """Each entity's place among the pool's; for one that the pool lacks, past them all."""
    has_relation: Tensor
    is_unread: Tensor
    """For each fact of the attached history, whether it is of a relation that the pool lacks, or of an entity
    for which no blank is left. On the CPU."""

    def __init__(self, vocabulary: Vocabulary, model: Model[Any], known: Known) -> None:
        super().__init__(vocabulary, model.settings)
        self.model, self.condenses = model, model.condenses
        self._kept, has_relation = known.within(vocabulary)
        place = torch.full((vocabulary.entity_count,), len(self._kept))
        place[self._kept] = torch.arange(len(self._kept))
        self.register_buffer("place", place, persistent=False)
        self.register_buffer("has_entity", place < len(self._kept), persistent=False)
        self.register_buffer("has_relation", has_relation, persistent=False)

    def attach(self, history: History) -> None:
        """Give the model the facts that it can read, in its own ids."""
        cpu, has_relation = torch.device("cpu"), self.has_relation.cpu()
        narrow = history.vocabulary.narrowed(self._kept, has_relation)
        self._shift = narrow.entity_count - history.vocabulary.entity_count
        self._relation = (has_relation.cumsum(0) - 1).masked_fill(~has_relation, -1)

        facts, moment = history.facts.to(cpu), history.moment.cpu()
        readable = has_relation[facts.relation].nonzero()[:, 0]
        subject, relation, entity, visit = facts.take(readable)
        facts = Facts(subject + self._shift, self._relation[relation], entity, visit)
        facts = facts._replace(object=self._objects(facts, narrow))
        # In the order that `History` keeps, so that a fact's place there leads back to its place here.
        order = order_by(facts.subject, moment[readable], facts.relation, facts.object)
        order = order[facts.object[order] >= 0]
        readable = readable[order]
        self._history = History(
            narrow,
            history.setting,
            facts.take(order),
            history.visits._replace(subject=history.visits.subject + self._shift),
            training=history.shared.cpu()[readable],
            late=moment[readable] % 2 == 1,
            device=history.device,
        )
        self._readable = readable.to(history.device)
        self.is_unread = torch.ones(len(moment), dtype=torch.bool).index_fill(0, readable, False)
        self.model.attach(self._history)

    def _objects(self, facts: Facts, narrow: Vocabulary) -> Tensor:
        """The model's id for each fact's entity; -1 once a patient has taken every blank of its type.

        A patient's entities take the blanks as they first occur, so that no visit affects an earlier one.
        """
        has_entity = self.has_entity.cpu()
        kind = torch.tensor(narrow.answer_type)[facts.relation]
        objects = self.place.cpu()[facts.object] + BLANKS * kind
        lacking = (~has_entity[facts.object]).nonzero()[:, 0]
        pairs, pair_of = (facts.subject * len(has_entity) + facts.object)[lacking].unique(return_inverse=True)
        first = torch.empty_like(pairs).scatter_reduce(0, pair_of, lacking, "amin", include_self=False)
        order = order_by(facts.subject[first], kind[first], first)
        place = torch.empty_like(order)
        place[order] = places_in_runs(run_starts(facts.subject[first[order]], kind[first[order]]))
        blank = torch.tensor([span.stop - BLANKS for span in narrow.type_ranges])[kind[first]] + place
        objects[lacking] = blank.masked_fill(place >= BLANKS, -1)[pair_of]
        return objects

    def likeness(self, is_named: Tensor) -> Tensor:
        return self.has_entity.cpu() * (1 + torch.arange(len(is_named)))

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        scores = torch.full(
            (len(batch), batch.parts[0].shape[1] + 1), -torch.inf, device=batch.history.device
        )
        for part, rows, columns in self._parts(batch):
            reached = self.model.score(part, mode)
            scores = scores.to(reached.dtype)
            scores[rows[:, None], columns] = reached
        return scores[:, :-1]

    def beta(self, batch: Batch) -> Tensor | None:
        betas = torch.zeros(len(batch), device=batch.history.device)
        for part, rows, _ in self._parts(batch):
            if (beta := self.model.beta(part)) is None:
                return None
            betas = betas.to(beta.dtype).index_copy(0, rows, beta)
        return betas

    def explain(self, batch: Batch, candidates: Tensor) -> Attributions | None:
        return self._explained(self.model.explain, batch, candidates)

    def explain_quickly(self, batch: Batch, candidates: Tensor) -> Attributions | None:
        return self._explained(self.model.explain_quickly, batch, candidates)

    def _explained(self, explain: _Explain, batch: Batch, candidates: Tensor) -> Attributions | None:
        start, found = batch.candidates.start, []
        wanted = torch.zeros(batch.parts[0].shape, device=candidates.device).scatter_(
            1, candidates - start, 1
        )
        for part, rows, columns in self._parts(batch):
            # Where some of a row's candidates are not reached, others fill it up, and are then dropped.
            asked = F.pad(wanted[rows], (0, 1)).gather(1, columns)
            chosen = asked.topk(min(candidates.shape[1], asked.shape[1])).indices
            if (paths := explain(part, chosen + part.candidates.start)) is None:
                return None
            cell = paths.row, paths.candidate - part.candidates.start
            paths = paths._replace(
                row=rows[paths.row], candidate=columns[cell] + start, fact=self._readable[paths.fact]
            )
            found.append([column[asked[cell] > 0] for column in paths])
        return Attributions(*map(torch.cat, zip(*found, strict=True))) if found else None

    def _parts(self, batch: Batch) -> Iterator[_Part]:
        """The queries whose relation the pool has. They keep their order, being of one type and by visit."""
        entities = batch.columns.entity[batch.candidates]
        in_order = self.place[entities].argsort()
        known = in_order.masked_fill(~self.has_entity[entities[in_order]], len(entities))
        rows = (self._relation[batch.queries_on_host.relation] >= 0).nonzero()[:, 0]
        subject, relation, visit = batch.queries_on_host.take(rows)
        queries = Queries(subject + self._shift, self._relation[relation], visit)
        rows = rows.to(known.device, non_blocking=True)
        for part in batches_for(self.model, self._history, QuerySet(queries, Answers(visit[:0], visit[:0]))):
            seen, width = part.timelines, part.parts[0].shape[1]  # A timeline per query, in their order.
            columns = F.pad(known, (0, width + 1), value=len(known))[: width + 1].repeat(len(part), 1)
            # A fact that is no blank goes to the spare last column. A mask would wait for the device.
            place = seen.object - part.candidates.start
            place = place.masked_fill((place < width - BLANKS) | (place >= width), width)
            columns[seen.row, place] = batch.column_of(batch.history.facts.object[self._readable[seen.fact]])
            yield _Part(part, rows[: len(part)], columns[:, :-1])
            rows = rows[len(part) :]


def unread_facts(model: Model[Any], history: History, queries: Sequence[Queries] | None = None) -> int:
    """How many facts of its attached `history` a model cannot read, of those that any `queries` see."""
    if not isinstance(model, PooledModel):
        return 0
    if queries is None:
        return int(model.is_unread.sum())
    horizon = torch.zeros(len(history.vocabulary.nodes), dtype=torch.long)
    for asked in queries:
        horizon.scatter_reduce_(0, asked.subject.long(), history.own_horizon(asked.visit.long()), "amax")
    is_seen = history.moment.cpu() < horizon[history.facts.subject.cpu()]
    return int((model.is_unread & is_seen).sum())
