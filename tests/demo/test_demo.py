import numpy as np
import pandas as pd
import pytest

from cgtkg.pipelines.demo import wording, write_export
from cgtkg.pipelines.demo.clinic import load_clinic
from cgtkg.pipelines.demo.course import simulate
from cgtkg.pipelines.demo.export import visit_counts
from cgtkg.pipelines.fields import find_identifier
from cgtkg.schemas.tables.graph import ENTITIES, QUADRUPLES, VISITS
from cgtkg.schemas.tables.splits import Cohort
from support.graphs import built
from support.wording import RULES

CLINIC = load_clinic()


@pytest.fixture(scope="module")
def visits():
    return simulate(CLINIC, visit_counts(CLINIC, 0.1), np.random.default_rng(0))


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


def test_a_small_clinic_builds_to_its_own_shape(tmp_path):
    write_export(tmp_path / "export", 0.02)
    workspace = built(tmp_path / "out", "demo", tmp_path / "export", splits=True)
    visits = VISITS.read(workspace.output).to_pandas().groupby("subject_id").size()
    assert sorted(visits) == sorted(visit_counts(CLINIC, 0.02))
    assert 65 < len(QUADRUPLES.read(workspace.output)) / visits.sum() < 75
    assert Cohort.read(workspace.output / "splits" / "CG-TKG-4").not_trained_because is None
    names = set(ENTITIES.read(workspace.output)["name"].to_pylist())
    assert {"碳13呼气试验: high", "NA: normal", "萎缩: 轻度", "苔薄白", "舌红"} <= names
    assert "舌质红" not in names
    assert not [name for name in names if find_identifier(name) or "上方" in name or "measured" in name]


def test_the_prescriptions_read_back_as_simulated(visits):
    texts = wording.prescription(CLINIC, visits, np.random.default_rng(0)).to_pylist()
    assert any(text.startswith("守上方") for text in texts)
    taken = set()
    for text, herbs, drugs in zip(texts, terms_at(visits, "herbs"), terms_at(visits, "drugs"), strict=True):
        medicines, repeats, removed, *_ = RULES.prescription(text)
        taken = (taken - set(removed) if repeats else set()) | set(medicines)
        assert taken == herbs | drugs


def test_the_notes_read_back_as_simulated(visits):
    texts = wording.present_illness(CLINIC, visits, np.random.default_rng(0)).to_pylist()
    known = set(visits.recorded["symptoms"].terms)
    for text, symptoms in zip(texts, terms_at(visits, "symptoms"), strict=True):
        findings = RULES.findings(text)
        assert {one.name for one in findings if one.status == "present"} & known == symptoms
        assert not {one.name for one in findings if one.status == "absent"} & symptoms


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
