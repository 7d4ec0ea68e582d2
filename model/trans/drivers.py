"""A model's explanations of one answer, added up over the patients who came to have it."""

from pathlib import Path

import pyarrow as pa
import torch

from ...schemas.errors import UserError
from ...schemas.tables.runs import RunCard
from ..batches import QuerySet
from ..ranking import batches_for
from ..run_tables import as_column
from ..saving import load_model
from ..split import dense_facts, read_split


@torch.no_grad()
def weigh_history(run: Path, split: Path, cases: pa.Table) -> pa.Table:
    """Add up the model's explanations of `cases`, which are quadruples, one per patient.

    Gives a row per (relation_id, object_id) that any of them had before: so many `patients` had it, and
    their explanations gave it this `weight` in all.
    """
    key, model = RunCard.read(run).key, load_model(run)
    history = read_split(split, key.setting, torch.device("cpu")).history
    model.attach(history)
    vocabulary, facts = model.vocabulary, history.facts
    found = []
    for batch in batches_for(model, history, QuerySet.of(dense_facts(vocabulary, cases))):
        if (attributions := model.explain(batch, batch.answers.entity[:, None])) is None:
            raise UserError(f"{key.model} gives no reasons for its answers. Choose another --model.")
        # A walker's path may pass through other patients' facts.
        is_own = facts.subject[attributions.fact] == batch.queries.subject[attributions.row]
        seen = facts.take(torch.cat([batch.timelines.fact, attributions.fact[is_own]]))
        weight = torch.cat([torch.zeros(len(batch.timelines.fact)), attributions.weight[is_own]])
        columns = {
            "patient": as_column(seen.subject),
            "relation_id": vocabulary.graph_relations(seen.relation),
            "object_id": vocabulary.graph_nodes(seen.object),
            "weight": as_column(weight.double()),
        }
        found.append(pa.table(columns))
    by_fact = pa.concat_tables(found).group_by(["relation_id", "object_id"], use_threads=False)
    sums = by_fact.aggregate([("patient", "count_distinct"), ("weight", "sum")])
    return sums.rename_columns({"patient_count_distinct": "patients", "weight_sum": "weight"})
