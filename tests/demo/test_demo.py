from functools import cache

import numpy as np
import pandas as pd
import pytest

from cgtkg.pipelines.demo import write_export
from cgtkg.pipelines.demo.clinic import load_clinic
from cgtkg.pipelines.demo.course import simulate
from cgtkg.pipelines.demo.export import visit_counts
from cgtkg.pipelines.demo.notes import long_tail
from cgtkg.pipelines.fields import find_identifier
from cgtkg.schemas.tables.graph import ENTITIES, QUADRUPLES, VISITS
from cgtkg.schemas.tables.splits import Cohort
from support.graphs import built, named_facts
from support.wording import RULES

CLINIC = load_clinic()
SYNONYMS = {"怕冷": "畏寒"}
RELATION_OF = {"symptoms": "symptom", "diagnoses": "diagnosis", "herbs": "medication", "drugs": "medication"}


@pytest.fixture(scope="module")
def visits():
    return simulate(CLINIC, visit_counts(CLINIC, 0.1), np.random.default_rng(0))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_export(folder / "export", 0.02)
    return built(folder / "out", "demo", folder / "export", splits=True)


@pytest.fixture(scope="module")
def meant():
    """What the simulator meant by that export, as (patient, visit, relation, name)."""
    random = np.random.default_rng(0)
    visits = simulate(CLINIC, random.permutation(visit_counts(CLINIC, 0.02)), random)
    said = [(relation, terms_at(visits, field)) for field, relation in RELATION_OF.items()]
    said.append(("symptom", np.array(long_tail(CLINIC))[visits.rare_symptoms]))
    return {
        (f"P{patient + 1:06d}", number + 1, relation, name)
        for relation, by_visit in said
        for patient, number, terms in zip(visits.patient, visits.number, by_visit, strict=True)
        for term in terms
        for name in names_of(SYNONYMS.get(term, str(term)), relation)
    }


@cache
def names_of(term, relation):
    """A medicine must keep its very name. Another term gets the names that it has when it stands alone."""
    read = {"symptom": RULES.findings, "diagnosis": RULES.diagnoses}.get(relation, lambda term: [])
    return [one.name for one in read(term) if one.status == "present"] or [term]


def terms_at(visits, field):
    terms, flags = visits.recorded[field]
    return [set(np.array(terms)[row]) for row in flags]


def test_the_clinic_has_the_papers_shape():
    counts = visit_counts(CLINIC, 1)
    assert (len(counts), counts.sum(), counts.min(), counts.max()) == (17_906, 38_360, 1, 35)
    assert [(counts == visits).sum() for visits in (4, 8, 12)] == [772, 140, 54]


def test_the_seed_decides_the_bytes(tmp_path):
    for name, seed in {"one": 0, "again": 0, "other": 1}.items():
        write_export(tmp_path / name, 0.02, seed)
    one, again, other = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}
        for name in ("one", "again", "other")
    )
    assert one == again
    assert all(one[name] != other[name] for name in one)


def test_slips_touch_only_patients_who_came_once(tmp_path):
    write_export(tmp_path, 0.02)
    rows = pd.read_csv(tmp_path / "visits.csv", dtype=str).dropna(how="all").fillna("")
    undated = rows["就诊日期"] == "2019-02-30"
    planted = rows["主诉"].map(find_identifier).notna()
    assert (undated.sum(), planted.sum(), rows.duplicated().sum()) == (2, 3, 4)
    days = rows[~undated].groupby("患者编号")["就诊日期"].nunique()
    assert sorted(days) == sorted(visit_counts(CLINIC, 0.02))
    assert set(days[rows["患者编号"][undated | planted]]) == {1}


def test_a_small_clinic_builds_to_its_own_shape(workspace):
    visits = VISITS.read(workspace.output).to_pandas().groupby("subject_id").size()
    assert sorted(visits) == sorted(visit_counts(CLINIC, 0.02))
    assert 65 < len(QUADRUPLES.read(workspace.output)) / visits.sum() < 75
    assert Cohort.read(workspace.output / "splits" / "CG-TKG-4").not_trained_because is None
    names = set(ENTITIES.read(workspace.output)["name"].to_pylist())
    assert {"碳13呼气试验: high", "NA: normal", "萎缩: 轻度", "苔薄白", "舌红"} <= names
    assert "舌质红" not in names
    assert not [name for name in names if find_identifier(name) or "上方" in name or "measured" in name]


@pytest.mark.parametrize(
    ("relation", "least"), [("medication", 0.999), ("diagnosis", 0.999), ("symptom", 0.97)]
)
def test_the_graph_holds_what_the_simulator_meant(workspace, meant, relation, least):
    held, meant = (
        {fact for fact in facts if fact[2] == relation} for facts in (named_facts(workspace.output), meant)
    )
    precision, recall = len(held & meant) / len(held), len(held & meant) / len(meant)
    print(f"{relation}: precision {precision:.3f}, recall {recall:.3f}, of {len(meant):,} synthetic facts")
    assert min(precision, recall) >= least


def test_what_is_no_present_finding_goes_elsewhere_or_nowhere(workspace, meant):
    facts = named_facts(workspace.output)
    assert {"no_symptom", "past_symptom", "family_symptom", "allergy", "no_medication"} <= {
        f[2] for f in facts
    }
    absent = {
        (patient, visit, relation[3:], name)
        for patient, visit, relation, name in facts
        if relation[:3] == "no_"
    }
    assert len(absent & meant) < 0.01 * len(absent)
    assert not [name for *_, name in facts if any(word in name for word in ("某", "就诊", "不详", "穿孔"))]


def test_history_and_todays_symptoms_both_tell_the_syndrome(visits):
    syndromes = visits.recorded["syndromes"].at_visit[:, : len(CLINIC.patterns)]
    symptoms = visits.recorded["symptoms"].at_visit.astype(float)
    later, truth = visits.number > 0, syndromes.argmax(axis=1)
    by_history = visits.before(syndromes).argmax(axis=1) == truth
    weights = np.linalg.lstsq(symptoms[~later], syndromes[~later].astype(float))[0]
    by_symptoms = (symptoms @ weights).argmax(axis=1) == truth
    assert syndromes.mean(axis=0).max() < 0.25
    assert 0.55 < by_history[later].mean() < 0.8
    assert by_symptoms[later & ~by_history].mean() > 0.6
