"""A saved model's explanations of many patients' answers."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray

from ...schemas.errors import UserError
from ...schemas.tables.runs import RunCard
from ..batches import QuerySet
from ..ranking import batches_for
from ..run_tables import as_column
from ..saving import load_model
from ..split import dense_facts, read_split

_QUADRUPLE = ["subject_id", "relation_id", "object_id", "visit_index"]


class Explainer:
    """A run's model, attached to its split folder."""

    def __init__(self, run: Path, split: Path) -> None:
        self.key, self.model = RunCard.read(run).key, load_model(run)
        self.history = read_split(split, self.key.setting, torch.device("cpu")).history
        self.model.attach(self.history)

    @torch.no_grad()
    def weigh(self, cases: pa.Table) -> pa.Table:
        """Explain `cases`, which are quadruples, one per patient. Gives each fact seen, with its `weight`."""
        model, vocabulary, facts = self.model, self.model.vocabulary, self.history.facts
        found = []
        for batch in batches_for(model, self.history, QuerySet.of(dense_facts(vocabulary, cases))):
            if (attributions := model.explain(batch, batch.answers.entity[:, None])) is None:
                raise UserError(f"{self.key.model} gives no reasons for its answers. Choose another --model.")
            # A walker's path may pass through other patients' facts.
            is_own = facts.subject[attributions.fact] == batch.queries.subject[attributions.row]
            seen = facts.take(torch.cat([batch.timelines.fact, attributions.fact[is_own]]))
            weight = torch.cat([torch.zeros(len(batch.timelines.fact)), attributions.weight[is_own]])
            columns = {
                "subject_id": vocabulary.graph_nodes(seen.subject),
                "relation_id": vocabulary.graph_relations(seen.relation),
                "object_id": vocabulary.graph_nodes(seen.object),
                "visit_index": as_column(seen.visit),
                "weight": as_column(weight.double()),
            }
            found.append(pa.table(columns))
        sums = pa.concat_tables(found).group_by(_QUADRUPLE, use_threads=False).aggregate([("weight", "sum")])
        return sums.rename_columns({"weight_sum": "weight"})

    def code_vectors(self) -> dict[int, NDArray[np.float32]]:
        """Each code's vector in a model of visits, by its id in the graph."""
        codes = self.model.vocabulary.entities["entity_id"].to_pylist()
        return dict(zip(codes, self.model.get_parameter("entities").detach().numpy(), strict=True))


def by_fact(weighed: pa.Table) -> pa.Table:
    """A row per (relation_id, object_id): so many `patients` had it, and gave it this `weight` in all."""
    facts = weighed.group_by(["relation_id", "object_id"], use_threads=False)
    sums = facts.aggregate([("subject_id", "count_distinct"), ("weight", "sum")])
    return sums.rename_columns({"subject_id_count_distinct": "patients", "weight_sum": "weight"})
