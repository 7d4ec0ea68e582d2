import pytest

from cgtkg.pipelines.database import connect
from cgtkg.pipelines.results.drivers import rank_drivers, visits_to_explain
from cgtkg.schemas.errors import UserError
from support.application import built_splits, clinic_rows

ROWS = clinic_rows(12)
SHARED = [("diagnosis", "ulcer seen 14 Mar 2021"), ("diagnosis", "ulcer healed"), ("3/14/21", "aspirin")]
ROWS += [[*row[:2], *fact] for row in ROWS[::4] for fact in SHARED]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return built_splits(tmp_path_factory.mktemp("drivers"), "cohorts: [4]\ntargets: all", ROWS)


@pytest.mark.parametrize("typed", ["ulcer seen in March", "ulcer seen", "aspirine"])
def test_no_refusal_or_hint_prints_a_date(workspace, typed):
    with connect(workspace.study, workspace.output) as db, pytest.raises(UserError) as refusal:
        visits_to_explain(db, workspace.output / "splits/CG-TKG-4", typed)
    assert "14" not in str(refusal.value)


def test_a_fact_whose_entity_or_relation_holds_a_date_is_not_listed(workspace):
    with connect(workspace.study, workspace.output) as db:
        cases = visits_to_explain(db, workspace.output / "splits/CG-TKG-4", "ulcer")
        weighed = """SELECT relation_id, object_id, count(DISTINCT subject_id) AS patients, 1.0 AS weight
            FROM train GROUP BY ALL HAVING patients = 12"""
        weights = db.connection.sql(weighed).to_arrow_table()
        assert len(weights) == len(SHARED)
        assert rank_drivers(db, weights, len(cases), 20)["entity"].to_pylist() == ["ulcer healed"]
