"""A run's test scores judged as a yes or no for each code: AUROC, AUPRC, F1 and Jaccard.

These compare scores between visits, and every candidate counts. So that no table of visits times candidates
is ever held, the true answers' scores are known first, and the visits are then scored again batch by batch.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..schemas.tables.runs import CODES, FEWEST_PATIENTS_PER_CODE, TARGETS
from .batches import Batch, QuerySet
from .devices import sent_to_cpu, wait_for
from .history import Facts, History
from .interface import Model
from .ranking import condensed_batches, score
from .run_tables import RankedSplit
from .thresholds import Thresholds

Floats = NDArray[np.float64]


class Areas:
    """The exact areas under the ROC and the precision-recall curve, from cases that are added in parts."""

    def __init__(self, positives: Floats) -> None:
        self._levels, self._positives = np.unique(positives, return_counts=True)
        self._negatives = np.zeros(2 * len(self._levels) + 1, np.int64)
        """How many score below the lowest level, at it, between it and the next, and so on."""

    def add_negatives(self, scores: Floats) -> None:
        place = self._levels.searchsorted(scores, "left") + self._levels.searchsorted(scores, "right")
        np.add.at(self._negatives, place, 1)

    @property
    def auroc(self) -> float:
        """The chance that a positive outscores a negative. A tie counts half."""
        beaten = self._negatives.cumsum()[1::2] - self._negatives[1::2] / 2
        return float(np.average(beaten, weights=self._positives) / self._negatives.sum())

    @property
    def auprc(self) -> float:
        """The average precision: the mean over the positives of the precision at each one's score."""
        hits, false_alarms = self._positives[::-1].cumsum()[::-1], self._negatives[::-1].cumsum()[::-1][1::2]
        return float(np.average(hits / (hits + false_alarms), weights=self._positives))


class _Target:
    """What is counted of one relation's test lists. It holds a few numbers per true answer and per list."""

    def __init__(self, answers: Facts, scores: Tensor, threshold: float | None) -> None:
        self.patients = _codes_that_count(answers)
        self.codes = {code: Areas(scores[answers.object == code].numpy()) for code in self.patients}
        counted = torch.tensor(list(self.codes), dtype=torch.long)
        self.together = Areas(scores[torch.isin(answers.object, counted)].numpy())
        self._counted, self._threshold = counted, threshold
        self._sums: dict[str, float] = defaultdict(float)
        self._lists = 0

    def add(self, batch: Batch, scores: Tensor, truth: Tensor, rows: Tensor) -> None:
        """Count the lists that the mask `rows` marks. `scores` and `truth` are [queries, candidates]."""
        columns = batch.column_of(self._counted.to(scores.device, non_blocking=True))
        wanted = [scores[:, columns], ~truth[:, columns]]
        if self._threshold is not None:
            predicted = scores >= self._threshold
            either, sizes = predicted | truth, batch.sizes()
            wanted += [
                (predicted & truth).sum(1).double(),
                (either if sizes is None else either * sizes).sum(1),
            ]
        rows, *wanted = map(sent_to_cpu, (rows, *wanted))
        wait_for(scores.device)
        self._lists += int(rows.sum())
        by_code, is_negative = (cells[rows].T.numpy() for cells in wanted[:2])
        if self._threshold is not None:
            hits, either = (counts[rows] for counts in wanted[2:])
            self._sums["f1"] += float((2 * hits / (hits + either)).sum())
            self._sums["jaccard"] += float((hits / either).sum())
        self.together.add_negatives(by_code[is_negative])
        for areas, row, kept in zip(self.codes.values(), by_code, is_negative, strict=True):
            areas.add_negatives(row[kept])

    def summary(self) -> dict[str, float]:
        means = {name: total / self._lists for name, total in self._sums.items()}
        micro = {"auroc_micro": self.together.auroc, "auprc_micro": self.together.auprc} if self.codes else {}
        return {"lists": self._lists, **means, **micro}


def _codes_that_count(answers: Facts) -> dict[int, int]:
    """The codes that enough patients have at some list, and enough lack at some, with the former's number."""
    subjects, lists = _pairs(answers.subject, answers.visit)[0].unique(return_counts=True)
    subject, code, times = _pairs(answers.subject, answers.object)
    having = code.bincount()
    always = code[times == lists[torch.searchsorted(subjects, subject)]].bincount(minlength=len(having))
    (counted,) = (having.minimum(len(subjects) - always) >= FEWEST_PATIENTS_PER_CODE).nonzero(as_tuple=True)
    return dict(zip(counted.tolist(), having[counted].tolist(), strict=True))


def _pairs(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The distinct pairs of two columns, and how often each occurs."""
    keys, times = (first * 2**32 + second).unique(return_counts=True)
    return keys // 2**32, keys % 2**32, times


def write_classification(
    folder: Path,
    model: Model[Any],
    history: History,
    test: QuerySet,
    ranked: RankedSplit,
    thresholds: Thresholds,
) -> None:
    """Write `CODES` and `TARGETS`, from the `test` queries and their ranks. A benchmark's are empty."""
    vocabulary = history.vocabulary
    targets = {} if vocabulary.is_benchmark else _count(model, history, test, ranked, thresholds)
    relation_ids, entity_ids = vocabulary.relations["relation_id"], vocabulary.nodes["entity_id"]
    per_target = [{"relation_id": relation_ids[r].as_py(), **one.summary()} for r, one in targets.items()]
    per_code = [
        {
            "relation_id": relation_ids[relation].as_py(),
            "object_id": entity_ids[code].as_py(),
            "patients": target.patients[code],
            "auroc": areas.auroc,
            "auprc": areas.auprc,
        }
        for relation, target in targets.items()
        for code, areas in target.codes.items()
    ]
    TARGETS.write(folder, pa.Table.from_pylist(per_target, TARGETS.schema))
    CODES.write(folder, pa.Table.from_pylist(per_code, CODES.schema))


def _count(
    model: Model[Any], history: History, test: QuerySet, ranked: RankedSplit, thresholds: Thresholds
) -> dict[int, _Target]:
    parts = [QuerySet(one.queries, one.answers).facts() for one in ranked.shortlists]
    answers = Facts(*map(torch.cat, zip(*parts, strict=True)))
    answer_scores = torch.cat([one.answer_scores.double() for one in ranked.shortlists])
    targets = {}
    for relation in answers.relation.unique().tolist():
        own, threshold = answers.relation == relation, thresholds.of_relation.get(relation)
        targets[relation] = _Target(answers.take(own), answer_scores[own], threshold)
    # In the batches of the first pass, so that rounding cannot part two scores that tied there.
    for batch in condensed_batches(model, history, test):
        scores, truth = score(model, batch).double(), batch.truth(batch.parts[0])
        for relation in targets.keys() & batch.queries_on_host.relation.tolist():
            rows = (batch.queries.relation == relation) & truth.any(1)
            targets[relation].add(batch, scores, truth, rows)
    return targets
