from collections import Counter

from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables.graph import QUADRUPLES, RELATIONS, VISITS
from support.records import build_study


def test_the_published_stays_give_the_known_counts(reference_data, tmp_path):
    built = build_study(load_study("diabetes130", reference_data / "diabetes130"), tmp_path)
    facts = Counter(QUADRUPLES.read(tmp_path)["relation_id"].to_pylist())
    by_name = {row["name"]: facts[row["relation_id"]] for row in built.rows(RELATIONS)}
    assert (by_name["diagnosis"], by_name["medication"]) == (297_905, 120_054)
    patients = Counter(Counter(VISITS.read(tmp_path)["subject_id"].to_pylist()).values())
    assert (patients[4], patients[8], patients[12]) == (1_421, 111, 19)
    assert {"V57", "250.83", "38", "glyburide-metformin"} <= set(built.names.values())
    assert built.quarantine == []
    assert built.account_balances()
