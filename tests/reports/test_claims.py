"""The table that says which of a paper's claims held."""

import re

import pandas as pd

from cgtkg.pipelines.reports.evaluation import FILES, PAGE, write_evaluation_report
from cgtkg.pipelines.reports.evaluation.cohort_results import read_cohort_results
from cgtkg.pipelines.reports.evaluation.plots import fixed_alpha
from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.schemas.study.models.walk import fixed_alphas
from support.results import STUDY, drawn_run, write_cohort


def claims(output, chances, model, patients=60, doubted=()):
    write_cohort(output)
    runs = [drawn_run(output, name, patients=patients, **drawn) for name, drawn in chances.items()]
    write_evaluation(STUDY, output, output, runs=runs)
    in_doubt = [run for run in runs if run.model in doubted]
    write_evaluation_report(STUDY, output, output, runs=runs, left_out=[], in_doubt=in_doubt)
    table = pd.read_csv(output / FILES / f"4-forecast-claims-{model}.csv", encoding="utf-8-sig")
    return table.set_index("Claim")


def test_a_win_over_a_rival_whose_history_is_in_doubt_says_so(tmp_path):
    chances = {"rl4tkgr": {"test": 0.8}, "retia": {"test": 0.1}, "cen": {"test": 0.1}}
    notes = claims(tmp_path, chances, "rl4tkgr", doubted=["retia"])["Note"]
    assert "retia may have had an unfair test history" in notes["RL4TKGR beats retia"]
    assert pd.isna(notes["RL4TKGR beats CEN"])
    assert "One seed each" in (tmp_path / FILES / "4-forecast-claims-rl4tkgr.tex").read_text(encoding="utf-8")


def test_each_rival_gets_a_verdict_in_the_papers_direction(tmp_path):
    chances = {
        "rl4tkgr": {"test": 0.4},
        "daemon": {"test": 0.8},
        "regcn": {"test": 0.1},
        "cen": {"test": 0.4},
        "retia": {"test": 0.1},
        "sacn-authors": {"test": 0.1},
        "pathsum": {"test": 0.1},
        "rl4tkgr-no-encoder": {"test": 0.1},
        "rl4tkgr-alpha-0.55": {"valid": 0.8, "test": 0.1},
        "rl4tkgr-alpha-0.5": {"valid": 0.1, "test": 0.8},
    }
    table = claims(tmp_path, chances, "rl4tkgr")
    assert table["Verdict"].to_dict() == {
        "RL4TKGR beats DaeMon": "the reverse held",
        "RL4TKGR beats retia": "held",
        "RL4TKGR beats CEN": "did not hold",
        "RL4TKGR beats RE-GCN": "held",
        "RL4TKGR beats sacn-authors": "held",
        "The history encoder helps": "held",
        "Adaptive β beats α = 0.55": "held",
    }
    lead, low, high = table.loc["RL4TKGR beats DaeMon"].iloc[:3]
    assert low < lead < high < 0
    assert "Not compared: TiRGN, TITer, CENET, RE-Net, R-GCN" in (tmp_path / PAGE).read_text(encoding="utf-8")


def test_the_alpha_figure_follows_the_finer_grid_in_order(tmp_path):
    write_cohort(tmp_path)
    runs = [drawn_run(tmp_path, name, patients=6) for name in ("rl4tkgr", *reversed(fixed_alphas()))]
    write_evaluation(STUDY, tmp_path, tmp_path, runs=runs)
    (results,) = read_cohort_results(tmp_path, runs)
    assert list(results.alphas("rl4tkgr").values()) == [step / 20 for step in range(21)]
    assert 20 in {
        path.count("L") for path in re.findall(r' d="([^"]*)"', fixed_alpha(results, "rl4tkgr").svg)
    }


def test_a_few_patients_settle_no_claim(tmp_path):
    table = claims(tmp_path, {"trans": {"test": 0.9}, "retain": {"test": 0.1}}, "trans", patients=10)
    assert table["Verdict"].to_dict() == {"TRANS beats RETAIN": "too few to tell"}
