"""The map of TRANS's codes and the importance of history: right, shown in both languages, and of no one."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from cgtkg.assets.commands.drivers import history_that_matters
from cgtkg.assets.commands.release import sign_off
from cgtkg.assets.commands.verify import verify
from cgtkg.assets.stages.declared import EVALUATION_REPORT, QUALITY_REPORT
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.database import connect
from cgtkg.pipelines.disclosure import define_macros
from cgtkg.pipelines.reports.evaluation import FILES, PAGE, write_evaluation_report
from cgtkg.pipelines.results.disease_chapters import disease_chapters
from cgtkg.pipelines.results.interpretation import code_map, importance
from cgtkg.schemas.language import speaking
from cgtkg.schemas.tables.interpretation import CODE_MAP, DRIVERS
from support.application import built_splits, clinic_rows, contents, make
from support.english import english_on_page
from support.results import STUDY

BRIEF_TRANS = """
preset: trans
cohorts: [4]
split_seed: 0
models: [trans]
training: {trans: {epochs: 2, dimension: 16, fewest_steps: 4}}
"""
CODES = [f"ICD10:{letter}2{digit}" for letter in "IK" for digit in range(6)]
RARE, DATED = "ICD10:B20", "seen 2020-03-14"


def test_a_chapter_is_read_from_each_system():
    named = {
        "ICD9:4019 Hypertension": "circulatory",
        "ICD9:E8490": "external",
        "ICD9:V5867": "symptoms",
        "ICD10:E11.9": "endocrine",
        "ICD10:D50": "blood",
        "CCS 127 COPD": "respiratory",
        "CCS 2616 Adverse effects": "external",
    }
    assert disease_chapters([*named, "CCS 259 Unclassified", "慢性胃炎", "type 2 diabetes"]) == named


def test_bare_codes_have_a_chapter_only_among_enough_of_their_system():
    numbers = list(map(str, range(410, 430)))
    icd9 = disease_chapters([*numbers, "38", "E888", "250.13"])
    assert [icd9[code] for code in ("428", "38", "E888")] == ["circulatory", "infectious", "external"]
    icd10 = disease_chapters([*(f"K{number}.500 胃病" for number in range(20, 40)), "E888"])
    assert (icd10["K29.500 胃病"], icd10["E888"]) == ("digestive", "endocrine")
    assert disease_chapters(numbers) == disease_chapters(["250.13", "K29.5"]) == {}


@pytest.fixture
def db(tmp_path):
    """A database with 30 diagnoses, each named by its id, and one medicine."""
    with connect(STUDY, tmp_path) as db:
        define_macros(db)
        db.run(
            "CREATE TABLE relations AS FROM (VALUES (0, 'diagnosis'), (1, 'medication')) t(relation_id, name)"
        )
        db.run(
            """CREATE TABLE entities AS SELECT range AS entity_id, range::TEXT AS name,
            if(range < 30, 'diagnosis', 'medication') AS entity_type FROM range(31)"""
        )
        yield db


def test_the_map_finds_planted_chapters_and_no_rare_code_moves_it(db):
    db.run(
        """CREATE TABLE train AS SELECT p.range AS subject_id, c.range AS object_id
        FROM range(11) p, range(31) c WHERE c.range > 0 OR p.range > 0"""
    )
    chance = np.random.default_rng(0)
    vectors = {code: chance.normal(size=8) + 20 * np.eye(8)[code % 2] for code in range(31)}
    chapters = {str(code): ("blood", "skin")[code % 2] for code in range(30)}
    points = code_map(db, vectors, chapters)
    assert {point["entity"] for point in points} == set(chapters) - {"0"}
    assert all(point["nearest_is_alike"] for point in points)
    assert code_map(db, vectors | {0: -vectors[1]}, chapters) == points


def shares(db, facts):
    """`facts` are (patient, relation, entity, visit, weight), and everyone is asked about visit 4."""
    weighed = pd.DataFrame(facts, columns=["subject_id", "relation_id", "object_id", "visit_index", "weight"])
    cases = weighed[["subject_id"]].drop_duplicates().assign(visit_index=4)
    rows = importance(db, pa.table(cases), pa.table(weighed), {"0": "blood", "1": "skin"})
    return {
        (row["aspect"], row["lag"] or row["chapter"] or row["relation"]): (row["importance"], row["facts"])
        for row in rows
    }


def usual(patients):
    facts = [(0, 0, 3, 3.0), (1, 30, 3, 0.0), (1, 30, 2, 1.0), (0, 0, 2, 0.0)]
    return [(patient, *fact) for patient in range(patients) for fact in facts]


def test_each_patient_counts_alike_in_the_shares(db):
    heavy = [(patient + 20, 0, 0, 3, 100.0) for patient in range(20)]
    found = shares(db, usual(20) + heavy)
    assert found["visit", 1] == found["category", "blood"] == pytest.approx((0.875, 0.75))
    assert found["visit", 2] == found["category", "medication"] == pytest.approx((0.125, 0.25))


def test_a_few_patients_share_is_neither_shown_nor_left_over(db):
    found = shares(db, usual(20) + [(patient, 0, 1, 1, 4.0) for patient in range(3)])
    assert set(found) == {("visit", 1), ("visit", None), ("category", "blood"), ("category", None)}
    assert found["visit", 1][0] + found["visit", None][0] == pytest.approx(1)
    assert shares(db, usual(10)) == {}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    rows = clinic_rows(80)
    for row in (row for row in rows if row[2] == "diagnosis"):
        row[3] = CODES[int(row[3].split()[1])]
    rows += [[*row[:2], "diagnosis", RARE] for row in rows[: 16 * 10 : 4]]
    rows += [[*row[:2], "symptom", DATED] for row in rows[: 16 * 30 : 4]]
    workspace = built_splits(tmp_path_factory.mktemp("clinic"), BRIEF_TRANS, rows)
    return make(workspace, QUALITY_REPORT, EVALUATION_REPORT).workspace


def test_the_report_has_each_figure_as_svg_and_csv_and_names_no_one(clinic):
    page = (clinic.output / PAGE).read_text(encoding="utf-8")
    linked = set(re.findall(r'<a href="evaluation/([^"]*)"', page))
    assert linked == {file.name for file in (clinic.output / FILES).iterdir()}
    for figure in ("code-map", "importance-by-visit", "importance-by-category"):
        assert {f"4-forecast-{figure}.svg", f"4-forecast-{figure}.csv"} <= linked
    points = pd.read_csv(clinic.output / FILES / "4-forecast-code-map.csv", encoding="utf-8-sig")
    assert set(points["Category"]) == {"Circulatory", "Digestive"}
    assert set(points["Code"]) <= set(CODES)
    passed_on = b"".join(contents(clinic.output, "reports").values()).decode()
    assert [secret for secret in (RARE, DATED, "P00") if secret in passed_on] == []


def test_an_answers_table_is_that_of_the_command(clinic):
    rows = DRIVERS.read(clinic.output).to_pandas()
    own = rows[rows["answer"] == rows["answer"][0]]
    listed = history_that_matters(clinic.output, own["answer"][0], top=10).to_pandas()
    assert list(own["entity"]) == list(listed["entity"])
    assert list(own["importance"]) == pytest.approx(list(listed["importance"]))


def test_the_section_is_chinese_too(clinic, tmp_path):
    with speaking("zh"):
        runs = clinic.study.run_keys("4")
        write_evaluation_report(STUDY, clinic.output, tmp_path, runs=runs, left_out=[])
    page = (tmp_path / PAGE).read_text(encoding="utf-8")
    assert "循环系统疾病" in page
    assert english_on_page(page, ["trial", "cpu", "Brier", "drug", "complaint"]) == []


def test_it_is_released_and_switching_it_off_touches_no_model_or_score(clinic):
    output = clinic.output
    assert (sign_off(output, "first", "tests").folder / CODE_MAP.path).exists()
    before = contents(output, "models", "evaluation")
    study = output.parent / "clinic.yaml"
    study.write_text(study.read_text(encoding="utf-8") + "interpret: false\n", encoding="utf-8")
    make(Workspace.open(study, None, output), EVALUATION_REPORT)
    assert contents(output, "models", "evaluation") == before
    assert not (output / CODE_MAP.path).exists()
    assert "What TRANS has learnt" not in (output / PAGE).read_text(encoding="utf-8")
    assert not any(verify(output).faults.values())
