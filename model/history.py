"""The one place that decides what a query may see.

Every fact has a moment: twice its visit if it is known while that visit is in progress, else one more.
A query sees its own subject's facts up to `own_horizon`, and others' `shared` facts of earlier visits.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ..schemas.tables.runs import Setting
from .columns import Columns
from .folding import OldFacts, Repeats
from .tensors import order_by, spans
from .vocabulary import Vocabulary


class Facts(NamedTuple):
    """Quadruples in dense ids, as four columns."""

    subject: Tensor
    relation: Tensor
    object: Tensor
    visit: Tensor

    def take(self, rows: Tensor | slice) -> "Facts":
        return Facts(*(column[rows] for column in self))

    def to(self, device: torch.device) -> "Facts":
        return Facts(*(column.to(device) for column in self))

    def with_inverses(self, relation_count: int) -> "Facts":
        inverses = (self.object, self.relation + relation_count, self.subject, self.visit)
        return Facts(*map(torch.cat, zip(self, inverses, strict=True)))


class Queries(NamedTuple):
    """Queries (subject, relation, ?, visit). On a benchmark the subject is an entity and the visit a day."""

    subject: Tensor
    relation: Tensor
    visit: Tensor

    def take(self, rows: Tensor | slice) -> "Queries":
        return Queries(*(column[rows] for column in self))

    def to(self, device: torch.device) -> "Queries":
        return Queries(*(column.to(device) for column in self))


class VisitDetails(NamedTuple):
    """What is known of each visit apart from its facts. The last three are floats, NaN where not given."""

    subject: Tensor
    visit: Tensor
    days_since_previous: Tensor
    age: Tensor
    female: Tensor


@dataclass
class Timelines:
    """All that V asked visits may see of their own patients: N facts, by row and then from old to new.

    In a condensed batch, a long record's old facts are folded, and come before all others.
    """

    row: Tensor
    """[N] Which of the V sees this fact."""
    fact: Tensor
    """[N] Its place in `History.facts`."""
    relation: Tensor
    object: Tensor
    step: Tensor
    """[N] Its visit, from 0."""
    lag: Tensor
    """[N] Visits before the asked one: 1 is the last, 0 is today."""
    steps: Tensor
    """[V] Visits seen, which in the `today` setting includes the asked one. May be 0."""
    last_gap: Tensor
    """[V] The days before the last visit seen; NaN where not given."""
    age: Tensor
    """[V] The age at the last visit seen; NaN where not given."""
    female: Tensor
    """[V] 1, 0 or NaN."""
    repeats: Repeats
    _history: "History"
    _subject: Tensor
    _most_steps: int

    @cached_property
    def days_since_previous(self) -> Tensor:
        """[V, T] The gap before each step, for the most steps T, at least 1. NaN if not given or not seen."""
        numbers = torch.arange(1, self._most_steps + 1, device=self.steps.device)
        days = self._history.visit_details(self._subject[:, None], numbers)[..., 0]
        return days.masked_fill(numbers > self.steps[:, None], torch.nan)

    def days_back(self) -> Tensor:
        """[N] The days from each fact's visit to the last visit seen; 0 without dates."""
        today = self._history.day_of(self._subject, self.steps)
        return (today[self.row] - self._history.day_of_fact[self.fact]).float().clamp(min=0)


class History:
    """Every fact of a cohort, sorted for look-up, with the rule for which of them a query may see.

    It holds the held-out facts too, so read it through `Batch.timelines`, or obey `sees`.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        setting: Setting,
        facts: Facts,
        visits: VisitDetails,
        *,
        training: Tensor,
        late: Tensor,
        device: torch.device,
    ) -> None:
        """Index the facts and visits, which are CPU tensors in any order, and move them to `device`."""
        self.vocabulary, self.setting, self.device = vocabulary, setting, device
        self.visits = visits
        early = torch.tensor([name in vocabulary.cohort.known_today for name in vocabulary.relation_names])
        moment = 2 * facts.visit + (late | ~early.repeat(2)[facts.relation])
        order = order_by(facts.subject, moment, facts.relation, facts.object)
        self._keys = _key(facts.subject, moment)[order]
        facts = facts.take(order)
        self._objects = facts.object
        finding = facts.relation * vocabulary.node_count + facts.object
        # A benchmark's subjects repeat themselves too little to gain by folding.
        self.old = OldFacts(
            facts.subject, finding, facts.visit, device, is_folded=not vocabulary.is_benchmark
        )
        self.columns = Columns.one_each(vocabulary, device)
        """The columns of a batch that is not condensed."""
        self.facts = facts.to(device)
        """The facts, by subject and then moment. A benchmark's are here in both directions."""
        self.moment = moment[order].to(device)
        self.is_training = training[order].to(device)
        self.shared = self.is_training | vocabulary.is_benchmark
        """Whether other subjects' queries may see the fact: training facts, and all of a benchmark's."""

        visit_keys, order = _key(visits.subject, visits.visit).sort()
        self._visit_keys = torch.cat([visit_keys, torch.tensor([torch.iinfo(torch.int64).max])]).to(device)
        details = torch.stack(visits[2:], dim=1)[order].float()
        self._details = torch.cat([details, torch.full((1, 3), torch.nan)]).to(device)

    def own_horizon(self, visit: Tensor) -> Tensor:
        """A query at `visit` sees its own subject's facts whose moment is below this."""
        return 2 * visit + (self.setting == "today")

    def shared_horizon(self, visit: Tensor) -> Tensor:
        """A query at `visit` sees other subjects' `shared` facts whose moment is below this."""
        return 2 * visit

    def sees(self, subject: Tensor, visit: Tensor, fact: Tensor) -> Tensor:
        """Whether a query about `subject` at `visit` may use `facts[fact]`. The three broadcast."""
        moment = self.moment[fact]
        own = (self.facts.subject[fact] == subject) & (moment < self.own_horizon(visit))
        return own | (self.shared[fact] & (moment < self.shared_horizon(visit)))

    def training_facts(self) -> Facts:
        """The facts that a model may count or memorise: of all relations, first visits included."""
        return self.facts.take(self.is_training)

    def edges(self) -> tuple[Facts, Tensor]:
        """Every fact in both directions, and for each edge its place in `facts`."""
        fact = torch.arange(len(self.moment), device=self.device)
        if self.vocabulary.is_benchmark:
            return self.facts, fact
        return self.facts.with_inverses(self.vocabulary.relation_count), fact.repeat(2)

    def own_facts(self, subject: Tensor, visit: Tensor) -> tuple[Tensor, Tensor]:
        """Where the facts that each query sees of its subject start, and how many they are. On the CPU."""
        start = torch.searchsorted(self._keys, _key(subject, torch.zeros_like(visit)))
        return start, torch.searchsorted(self._keys, _key(subject, self.own_horizon(visit))) - start

    def entities_seen(self, queries: Queries) -> Tensor:
        """[entities] True for those in a fact that some query sees of its subject. On the CPU."""
        start, count = self.own_facts(queries.subject, queries.visit)
        opened, closed = (ends.bincount(minlength=len(self._keys) + 1) for ends in (start, start + count))
        seen = self._objects[(opened - closed).cumsum(0)[:-1] > 0]
        return torch.zeros(self.vocabulary.entity_count, dtype=torch.bool).index_fill_(0, seen, True)

    def timelines(self, visits: Tensor, on_host: Tensor) -> Timelines:
        """Gather the facts that V asked visits see.

        `visits` is [4, V]: subject, visit and `own_facts`; or [6, V], with `OldFacts.fold` of the latter.
        Its copy `on_host` gives the sizes, so nothing waits for the device.
        """
        (subject, visit, start, count), sizes = visits[:4], on_host.numpy()
        row, fact = spans(start, count, sizes[3].sum().item())
        place = fact[:0]
        if total := sizes[5:].sum().item():
            old_row, old_fact, place = self.old.latest(start, visits[4], visits[5], total)
            row, fact = torch.cat([old_row, row]), torch.cat([old_fact, fact])
        fact_visit = self.facts.visit[fact]
        unseen = int(self.setting != "today")
        steps, lag = visit - unseen, visit[row] - fact_visit
        last_gap, age, female = self.visit_details(subject, steps).unbind(1)
        return Timelines(
            row=row,
            fact=fact,
            relation=self.facts.relation[fact],
            object=self.facts.object[fact],
            step=fact_visit - 1,
            lag=lag,
            steps=steps,
            last_gap=last_gap,
            age=age,
            female=female,
            repeats=Repeats(self.old, place, lag),
            _history=self,
            _subject=subject,
            _most_steps=1 if self.vocabulary.is_benchmark else max(sizes[1].max().item() - unseen, 1),
        )

    def day_of(self, subject: Tensor, visit: Tensor) -> Tensor:
        """The sum of all gaps up to each visit. Only a difference within one subject means anything."""
        return self._days[torch.searchsorted(self._visit_keys, _key(subject, visit), right=True)]

    @cached_property
    def day_of_fact(self) -> Tensor:
        return self.day_of(self.facts.subject, self.facts.visit)

    @cached_property
    def _days(self) -> Tensor:
        return F.pad(self._details[:, 0].nan_to_num().double().cumsum(0), (1, 0))

    def visit_details(self, subject: Tensor, visit: Tensor) -> Tensor:
        """[..., 3] Each visit's gap, age and sex."""
        key = _key(subject, visit)
        place = torch.searchsorted(self._visit_keys, key)
        return self._details[place.masked_fill(self._visit_keys[place] != key, -1)]


def _key(subject: Tensor, time: Tensor) -> Tensor:
    return subject * 2**32 + time
