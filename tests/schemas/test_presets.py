"""What the presets train, and the case of the RL4TKGR paper's Table 4."""

import shutil

import pandas as pd
import pytest

import cgtkg
from cgtkg.assets.commands.explain import write_case_page
from cgtkg.assets.stages.declared import EVALUATION_REPORT, MODELS
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.cohorts import CohortDesign
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.study.models import CATALOGUE
from cgtkg.schemas.tables.plan import Plan
from cgtkg.schemas.tables.runs import RANKS, RunKey
from cgtkg.schemas.tables.splits import Cohort
from support.application import built_splits, clinic_rows, make, metrics, write_study
from support.models import run_folder

BRIEF_PAPER = """
preset: paper
cohorts: [4]
seeds: [0]
models: [rl4tkgr, popularity]
training: {rl4tkgr: {epochs: 1, fewest_steps: 2}}
"""


def runs_of(folder, keys):
    return load_study(write_study(folder, keys)).run_keys("4")


def test_the_presets_name_their_papers_rivals(tmp_path):
    paper, trans = (
        {key.model for key in runs_of(tmp_path, f"preset: {name}")} for name in ("paper", "trans")
    )
    assert {"regcn", "cen", "tirgn", "daemon", "cenet", "sacn"} <= paper <= CATALOGUE.keys()
    assert {"transformer", "retain", "stagenet", "hitanet", "trans-no-se"} <= trans <= CATALOGUE.keys()


def test_only_the_papers_model_and_the_yardstick_are_also_trained_on_today(tmp_path):
    def today(keys):
        return {key.model for key in runs_of(tmp_path, keys) if key.setting == "today"}

    assert today("preset: paper") == {"rl4tkgr", "recurrence"}
    assert today("preset: paper\nalso_today: []") == today("preset: paper\nmodels: [titer]") == set()


def test_the_finer_grid_adds_to_the_presets_alphas(tmp_path):
    study = load_study(write_study(tmp_path, "preset: paper\nseeds: 0\nalpha_step: 0.05"))
    alphas = [study.hyperparameters(key.model).alpha for key in study.run_keys("4") if "-alpha-" in key.model]
    assert sorted(alphas) == pytest.approx([step * 0.05 for step in range(21)])


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("alpha_step: 0.3", "choose one of 0.05, 0.1, 0.2, 0.25, 0.5, 1"),
        ("alpha_step: 0", "choose one of"),
        ("alpha_step: 0.1\nmodels: [titer]", "not in 'models'"),
    ],
)
def test_a_grid_that_cannot_be_trained_is_refused(tmp_path, keys, said):
    with pytest.raises(UserError, match=said):
        runs_of(tmp_path, keys)


def test_today_never_knows_what_it_predicts():
    relations = ["diagnosis", "no_diagnosis", "medication", "symptom", "no_symptom"]
    task = CohortDesign(targets="all", known_today=["symptom", "medication"]).today_task_among(relations)
    assert (task.targets, task.known_today) == (["diagnosis"], ["medication", "symptom", "no_symptom"])
    assert CohortDesign(targets="all").today_task_among(["diagnosis", "medication"]) is None
    assert CohortDesign().today_task_among(relations) is None


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    workspace = built_splits(tmp_path_factory.mktemp("paper"), BRIEF_PAPER)
    return make(workspace, *MODELS, EVALUATION_REPORT).workspace


def test_forecasts_predict_every_relation_and_today_the_usual_ones(paper):
    relations = metrics(paper.output).query("model == 'rl4tkgr'").groupby("setting")["relation"].agg(set)
    assert relations["today"] == {"all", "diagnosis", "medication"} == relations["forecast"] - {"symptom"}
    assert "symptom" in relations["forecast"]
    scores = pd.read_csv(paper.output / "reports/evaluation/4-today-scores.csv", encoding="utf-8-sig")
    assert set(scores["Targets"]) == {"diagnosis and medication"}


def test_the_case_page_ranks_a_visit_from_its_symptoms(paper):
    page = write_case_page(paper.output, "P0001").read_text(encoding="utf-8")
    heading = f"<h3>{RunKey('4', 'rl4tkgr', 'today', 0).describe()}</h3>"
    section = page.partition(heading)[2].partition("<h3>")[0]
    assert section.count('<figure class="table">') == 2
    assert "while that is in progress" in section


def test_the_task_of_today_leaves_the_forecasts_as_they_were(paper, tmp_path):
    split = paper.output / "splits/CG-TKG-4"
    plain = shutil.copytree(split, tmp_path / "plain")
    assert Cohort.read(split).today
    Cohort.read(split).model_copy(update={"today": None}).write(plain)
    first, second = (run_folder("rl4tkgr", one, tmp_path / f"run-{one.name}") for one in (split, plain))
    assert RANKS.read(first) == RANKS.read(second)


def test_other_records_are_scored_on_every_relation(paper):
    scored = cgtkg.evaluate(paper.output, paper.study.input)
    assert set(scored["setting"]) == {"forecast"}
    assert "symptom" in set(scored["relation"])


def test_today_is_left_out_where_few_patients_have_its_targets(tmp_path):
    rows = [row for row in clinic_rows() if row[2] == "symptom" or row[0] < "P0006"]
    plan = Plan.read(built_splits(tmp_path, BRIEF_PAPER, rows).output / "splits/CG-TKG-4")
    assert {run.key.setting for run in plan.runs} == {"forecast"}
    assert "no 'today' setting" in str(plan.left_out[0])
