"""A trained model's ranks, best candidates and betas, as the tables of its folder."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import torch
from torch import Tensor

from ..schemas.tables.runs import BETAS, RANKS, TOP, TOP_KEPT
from ..schemas.tables.splits import Split
from ..schemas.tables.table import Table
from .batches import Answers, Batch, QuerySet
from .calibration import DEPTH, Calibration, Curve
from .devices import sent_to_cpu, wait_for
from .history import History, Queries
from .interface import Model
from .ranking import TopK, answer_ranks, best_candidates, condensed_batches, new_answer_ranks, score
from .vocabulary import Vocabulary

_NO_BETAS = BETAS.schema.empty_table()


class Shortlist(NamedTuple):
    """One batch's best candidates and true answers."""

    queries: Queries
    best: TopK
    recorded: Tensor
    answers: Answers
    answer_scores: Tensor


class RankedSplit(NamedTuple):
    """The ranks of a split's answers, the best candidates of its queries, and the answered ones' betas."""

    ranks: pa.Table
    shortlists: list[Shortlist]
    betas: pa.Table


class _Ranks(NamedTuple):
    """The ranks of one batch's answers, by the names of their columns. NaN where one does not apply."""

    rank: Tensor
    rank_new: Tensor
    rank_best_path: Tensor
    rank_without_history: Tensor
    rank_new_without_history: Tensor


@torch.no_grad()
def rank_split(model: Model[Any], history: History, asked: QuerySet, split: Split) -> RankedSplit:
    ranks, shortlists, betas = [], [], []
    for batch in condensed_batches(model, history, asked):
        scores = score(model, batch)
        beta = model.beta(batch) if len(batch.answers.row) else None
        ranks.append(sent_to_cpu(_ranks(model, batch, scores, has_beta=beta is not None)))
        shortlists.append(sent_to_cpu(_shortlist(batch, scores)))
        if beta is not None:
            betas.append((shortlists[-1], sent_to_cpu(beta)))
    wait_for(history.device)
    rank_rows = [_rank_rows(model.vocabulary, split, *one) for one in zip(shortlists, ranks, strict=True)]
    beta_rows = [_beta_rows(model.vocabulary, split, *one) for one in betas]
    return RankedSplit(
        _joined(RANKS, rank_rows), shortlists, _joined(BETAS, beta_rows) if betas else _NO_BETAS
    )


def _shortlist(batch: Batch, scores: Tensor) -> Shortlist:
    best, (row, answer) = best_candidates(batch, scores, DEPTH), batch.answers
    recorded = batch.truth(batch.parts[0]).gather(1, batch.column_of(best.entity))
    return Shortlist(batch.queries, best, recorded, batch.answers, scores[row, batch.column_of(answer)])


def calibrate(shortlists: list[Shortlist]) -> Calibration:
    found: dict[int, list[tuple[Tensor, Tensor]]] = {}
    for queries, best, recorded, *_ in shortlists:
        for relation in queries.relation.unique().tolist():
            rows = queries.relation == relation
            found.setdefault(relation, []).append((best.score[rows], recorded[rows]))
    curves = {r: Curve.fit(*map(torch.cat, zip(*parts, strict=True))) for r, parts in sorted(found.items())}
    return Calibration(curves=curves)


def top_table(vocabulary: Vocabulary, ranked: dict[Split, RankedSplit], calibration: Calibration) -> pa.Table:
    def tables() -> Iterator[pa.Table]:
        for split, (_, shortlists, _) in ranked.items():
            for queries, best, recorded, *_ in shortlists:
                entity = best.entity[:, :TOP_KEPT]
                rows, rank = torch.meshgrid(*map(torch.arange, entity.shape), indexing="ij")
                yield _query_rows(
                    vocabulary,
                    split,
                    queries.take(rows.flatten()),
                    rank=as_column(rank + 1),
                    object_id=vocabulary.graph_nodes(entity.flatten()),
                    is_true=as_column(recorded[:, :TOP_KEPT]),
                    probability=as_column(
                        calibration.probabilities(queries.relation, best.score[:, :TOP_KEPT])
                    ),
                )

    return _joined(TOP, list(tables()))


@torch.no_grad()
def beta_table(model: Model[Any], history: History, asked: dict[Split, QuerySet]) -> pa.Table:
    found = []
    for split, queries in asked.items():
        for batch in condensed_batches(model, history, queries):
            if (beta := model.beta(batch)) is None:
                return _NO_BETAS
            found.append((split, sent_to_cpu(batch.queries), sent_to_cpu(beta)))
    wait_for(history.device)
    tables = [
        _query_rows(history.vocabulary, split, rows, beta=as_column(beta)) for split, rows, beta in found
    ]
    return _joined(BETAS, tables)


def with_ranked_betas(betas: pa.Table, ranked: dict[Split, RankedSplit]) -> pa.Table:
    """A `beta_table` joined by the betas of the splits that were ranked, and so need no pass of their own."""
    parts = [betas, *(split.betas for split in ranked.values())]
    return _joined(BETAS, [part.cast(BETAS.schema) for part in parts])


def _ranks(model: Model[Any], batch: Batch, scores: Tensor, *, has_beta: bool) -> _Ranks:
    rank = answer_ranks(batch, scores)
    best_path = masked = masked_new = torch.full_like(rank, torch.nan)
    if len(rank) and model.walks:  # First, while the walker still has the search behind `scores`.
        best_path = answer_ranks(batch, score(model, batch, "best_path"))
    if has_beta:
        without_history = score(model, batch, "without_history")
        masked, masked_new = answer_ranks(batch, without_history), new_answer_ranks(batch, without_history)
    return _Ranks(rank, new_answer_ranks(batch, scores), best_path, masked, masked_new)


def _rank_rows(vocabulary: Vocabulary, split: Split, shortlist: Shortlist, ranks: _Ranks) -> pa.Table:
    return _query_rows(
        vocabulary,
        split,
        shortlist.queries.take(shortlist.answers.row),
        object_id=vocabulary.graph_nodes(shortlist.answers.entity),
        repeated=as_column(ranks.rank_new.isnan()),
        **{name: as_column(values) for name, values in ranks._asdict().items()},
    )


def _beta_rows(vocabulary: Vocabulary, split: Split, shortlist: Shortlist, beta: Tensor) -> pa.Table:
    answered = shortlist.answers.row.unique()
    return _query_rows(vocabulary, split, shortlist.queries.take(answered), beta=as_column(beta[answered]))


def query_columns(vocabulary: Vocabulary, queries: Queries) -> dict[str, pa.Array]:
    return {
        "subject_id": vocabulary.graph_nodes(queries.subject),
        "relation_id": vocabulary.graph_relations(queries.relation),
        "visit_index": as_column(queries.visit),
    }


def _query_rows(vocabulary: Vocabulary, split: Split, queries: Queries, **columns: pa.Array) -> pa.Table:
    """A table of queries and `columns`. In an inverse query, `subject_id` is the stated fact's object."""
    inverse = as_column(queries.relation >= vocabulary.relation_count)
    sides = {"split": pa.repeat(split, len(inverse)), "inverse": inverse}
    return pa.table(query_columns(vocabulary, queries) | sides | columns)


def as_column(values: Tensor) -> pa.Array:
    """A tensor as a flat Arrow array, in which NaN becomes null."""
    return pa.array(values.flatten().cpu().numpy(), from_pandas=True)


def _joined(table: Table, parts: list[pa.Table]) -> pa.Table:
    keys = ("split", "subject_id", "visit_index", "relation_id", "inverse", "rank", "object_id")
    rows = pa.concat_tables(parts)
    return rows.sort_by([(key, "ascending") for key in keys if key in rows.column_names]).select(
        table.schema.names
    )
