"""Dealing the graph's facts to the splits, against the same thing said in SQL."""

import numpy as np
import pyarrow as pa
import pytest

from cgtkg.pipelines import cutting
from cgtkg.pipelines.database import connect
from cgtkg.pipelines.splits import FACT_ORDER
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables.graph import QUADRUPLES
from cgtkg.schemas.tables.splits import SPLIT_FACTS

CHOSEN = """
    CREATE TABLE chosen AS
    SELECT DISTINCT subject_id, visit_index, $splits[(subject_id + visit_index) % 2 + 1] AS split
    FROM quadruples WHERE subject_id % 3 > 0
"""


def cut(folder, facts, splits):
    with connect(load_study("facts"), folder.parent) as database:
        database.connection.register("facts", facts)
        database.save(QUADRUPLES, folder, f"SELECT DISTINCT * FROM facts {FACT_ORDER}")
        database.open(folder, QUADRUPLES)
        database.run(CHOSEN, splits=splits)
        counts = cutting.cut_facts(database, folder, folder)
        for split, table in SPLIT_FACTS.items():
            own = f"FROM chosen WHERE split = '{split}'"
            query = f"FROM quadruples SEMI JOIN ({own}) USING (subject_id, visit_index) {FACT_ORDER}"
            expected = database.connection.sql(query).to_arrow_table().to_pylist()
            assert table.read(folder).to_pylist() == expected
            assert counts[split] == len(expected)
            assert bool(expected) == (split in splits)
    return [(folder / table.path).read_bytes() for table in SPLIT_FACTS.values()]


@pytest.mark.parametrize("splits", [["train", "test"], ["valid", "valid"]])
@pytest.mark.parametrize("group_rows", [7, 64, 10_000])
def test_a_split_has_its_visits_facts_in_order_and_its_bytes_depend_on_no_others(
    tmp_path, monkeypatch, group_rows, splits
):
    monkeypatch.setattr(cutting, "GROUP_ROWS", group_rows)
    draw = np.random.default_rng(group_rows).integers
    sizes = {"subject_id": 20, "relation_id": 3, "object_id": 9, "visit_index": 4}
    facts = pa.table({name: draw(size, size=900) for name, size in sizes.items()})
    of_members = facts.filter(facts["subject_id"].to_numpy() % 3 > 0)

    assert cut(tmp_path / "all", facts, splits) == cut(tmp_path / "members", of_members, splits)
