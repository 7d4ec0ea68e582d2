"""A split folder as tensors."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import torch

from ..schemas.tables.runs import Setting
from ..schemas.tables.splits import SPLIT_ASKED, SPLIT_FACTS, SPLIT_LATE, SPLIT_VISITS, SPLITS, Split
from .batches import QuerySet
from .history import Facts, History, Queries, VisitDetails
from .vocabulary import Vocabulary, as_tensor


class Dataset(NamedTuple):
    """A cohort's facts, and the queries of each split."""

    history: History
    asked: dict[Split, QuerySet]


def read_split(
    folder: Path, setting: Setting, device: torch.device, *, without_test: bool = False
) -> Dataset:
    vocabulary = Vocabulary.of_split(folder, setting)
    tables = {split: SPLIT_FACTS[split].read(folder) for split in SPLITS[:2]}
    tables["test"] = tables["valid"][:0] if without_test else SPLIT_FACTS["test"].read(folder)
    if vocabulary.is_benchmark:
        return _benchmark(vocabulary, tables, device)
    every = pa.concat_tables(tables.values())
    history = History(
        vocabulary,
        setting,
        dense_facts(vocabulary, every),
        visit_details(vocabulary, SPLIT_VISITS.read(folder)),
        training=torch.arange(len(every)) < len(tables["train"]),
        late=rows_among(every, SPLIT_LATE.read(folder)),
        device=device,
    )
    visits = SPLIT_ASKED.read(folder)
    asked = {}
    for split, table in tables.items():
        in_split = visits.filter(pc.field("split") == split).drop_columns("split")
        answers = _on_targets(vocabulary, dense_facts(vocabulary, table).take(rows_among(table, in_split)))
        asked[split] = QuerySet.of(answers, each_target(vocabulary, in_split))
    return Dataset(history, asked)


def each_target(vocabulary: Vocabulary, visits: pa.Table) -> Queries:
    """A query for each target relation at each of `visits`."""
    subject, visit = vocabulary.dense_nodes(visits["subject_id"]), as_tensor(visits["visit_index"]).long()
    count, targets = len(vocabulary.targets), torch.tensor(vocabulary.targets)
    return Queries(subject.repeat(count), targets.repeat_interleave(len(subject)), visit.repeat(count))


def visit_details(vocabulary: Vocabulary, visits: pa.Table) -> VisitDetails:
    return VisitDetails(
        vocabulary.dense_nodes(visits["subject_id"]),
        as_tensor(visits["visit_index"]).long(),
        as_tensor(visits["days_since_previous"]).float(),
        as_tensor(visits["age"]).float(),
        as_tensor(pc.equal(visits["sex"], "F").cast(pa.float32())),
    )


def rows_among(table: pa.Table, others: pa.Table) -> torch.Tensor:
    """True for each row that agrees with one of `others` in all the columns that those have."""
    numbered = table.append_column("place", pa.array(torch.arange(len(table)).numpy()))
    places = numbered.join(others, others.column_names, join_type="left semi")["place"]
    return torch.zeros(len(table), dtype=torch.bool).index_fill_(0, as_tensor(places), True)


def _benchmark(vocabulary: Vocabulary, tables: dict[Split, pa.Table], device: torch.device) -> Dataset:
    both_ways = {
        split: dense_facts(vocabulary, table).with_inverses(vocabulary.relation_count)
        for split, table in tables.items()
    }
    facts = Facts(*map(torch.cat, zip(*both_ways.values(), strict=True)))
    training = torch.arange(len(facts.subject)) < len(both_ways["train"].subject)
    no_visits = visit_details(vocabulary, SPLIT_VISITS.schema.empty_table())
    history = History(
        vocabulary,
        "forecast",
        facts,
        no_visits,
        training=training,
        late=torch.ones_like(training),
        device=device,
    )
    return Dataset(
        history, {split: QuerySet.of(_on_targets(vocabulary, both_ways[split])) for split in SPLITS}
    )


def dense_facts(vocabulary: Vocabulary, quadruples: pa.Table) -> Facts:
    return Facts(
        vocabulary.dense_nodes(quadruples["subject_id"]),
        vocabulary.dense_relations(quadruples["relation_id"]),
        vocabulary.dense_nodes(quadruples["object_id"]),
        as_tensor(quadruples["visit_index"]).long(),
    )


def _on_targets(vocabulary: Vocabulary, facts: Facts) -> Facts:
    targets = torch.tensor(vocabulary.targets)
    return facts.take(torch.isin(facts.relation % vocabulary.relation_count, targets))
