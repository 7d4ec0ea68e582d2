import re
import shutil
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
import pytest

from cgtkg.model.contract.splits import clinic, events, write_benchmark_split, write_split
from cgtkg.pipelines.reports.evaluation import write_evaluation_report
from cgtkg.pipelines.reports.evaluation.cells import highest_in_bold, score
from cgtkg.pipelines.reports.evaluation.cohort_results import read_cohort_results
from cgtkg.pipelines.reports.evaluation.verdicts import beside_the_headline, headline_of, leading, verdict
from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.schemas.store.artifact import Artifact
from cgtkg.schemas.tables.remarks import Remark
from cgtkg.schemas.tables.results import COMPARISON
from cgtkg.schemas.tables.runs import CURVE, RANKS, RunCard, RunKey
from cgtkg.schemas.tables.splits import Cohort
from support.models import run_folder
from support.results import STUDY, drawn_run, read, save_run, write_cohort

POOLED = "pathsum-pooled"


def report(output, runs, left_out=(), study=STUDY):
    write_evaluation(study, output, output, runs=runs)
    summary = write_evaluation_report(study, output, output, runs=runs, left_out=list(left_out))
    return summary, (output / "reports/evaluation.html").read_text(encoding="utf-8")


def lead_of(output, runs):
    write_evaluation(STUDY, output, output, runs=runs)
    return leading(read_cohort_results(output, runs))


def saved(output, name):
    return pd.read_csv(output / "reports/evaluation" / f"{name}.csv", encoding="utf-8-sig")


def topics(page):
    return re.findall(r"<summary>(.*?) <small>", page)


@pytest.fixture
def output(tmp_path):
    write_cohort(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("drawn", "patients", "said"),
    [
        ({"valid": 0.6, "test": 0.6}, 60, "rl4tkgr is best on validation, and on test it beats recurrence"),
        ({"valid": 0.6, "test": 0.1}, 60, "rl4tkgr is best on validation, and on test it trails recurrence"),
        ({"valid": 0.6, "test": 0.3}, 60, "is within noise of recurrence"),
        ({"valid": 0.1, "test": 0.6}, 60, "recurrence is best on validation"),
        ({"valid": 0.9, "test": 0.9}, 10, "gets no verdict against recurrence in so small a cohort"),
    ],
)
def test_the_headline(output, drawn, patients, said):
    runs = [drawn_run(output, "recurrence", patients=patients)]
    runs.append(drawn_run(output, "rl4tkgr", patients=patients, **drawn))
    assert said in headline_of(lead_of(output, runs))


def test_a_run_that_fell_back_on_recurrence_says_so_under_its_scores(output):
    runs = [drawn_run(output, "recurrence"), drawn_run(output, "pathsum")]
    folder = output / runs[1].path
    RunCard.read(folder).model_copy(
        update={"remark": Remark.of("as_written", text="it ranks as recurrence does")}
    ).write(folder)
    assert "pathsum, in 1 run: it ranks as recurrence does." in report(output, runs)[1]


def test_a_column_in_which_all_models_tie_has_nothing_in_bold():
    assert {cell.tone for cell in highest_in_bold([score(1), score(1)])} == {"plain"}
    assert [cell.tone for cell in highest_in_bold([score(1), score(1), score(0)])] == [
        "best",
        "best",
        "plain",
    ]


def test_a_lone_target_goes_by_its_name_among_the_metrics_by_code(tmp_path):
    split = Artifact.split(tmp_path, "4").folder
    write_split(split, clinic(visits=4), "4")
    Cohort.read(split).model_copy(update={"targets": ["diagnosis"]}).write(split)
    key = RunKey("4", "recurrence", "forecast", 0)
    run_folder(key.model, split, tmp_path / key.path)
    report(tmp_path, [key])
    assert list(saved(tmp_path, "4-forecast-classification")["Relation"]) == ["diagnosis"]


def test_the_best_model_is_chosen_on_validation_and_is_no_variant(output):
    runs = [
        drawn_run(output, "recurrence"),
        drawn_run(output, "rl4tkgr", valid=0.6, test=0.3),
        drawn_run(output, "popularity", valid=0.4, test=0.9),
        drawn_run(output, "rl4tkgr-no-reward", valid=0.9, test=0.9),
    ]
    assert "rl4tkgr is best on validation" in headline_of(lead_of(output, runs))


def test_the_page_opens_with_the_fullest_comparison_that_can_be_judged(output):
    runs = []
    for cohort, patients, rivals in (("4", 40, 2), ("12", 10, 3), ("all", 90, 1)):
        write_cohort(output, cohort)
        models = ("recurrence", "popularity", "rl4tkgr")[:rivals]
        runs += [drawn_run(output, model, cohort=cohort, patients=patients) for model in models]
    assert lead_of(output, runs).cohort.name == "4"


def test_without_runs_the_page_says_why(tmp_path):
    summary, page = report(tmp_path, [], ["CG-TKG-12 is not trained: it has <5 patients."])
    assert "No model could be scored" in summary["headline"]
    assert "CG-TKG-12 is not trained: it has &lt;5 patients." in page


def test_one_query_of_one_model_is_enough_for_a_page(output):
    summary, page = report(
        output, [save_run(output, RunKey("4", "popularity", "forecast", 0), [{"rank": 2}])]
    )
    assert "test MRR of 50.00" in summary["headline"]
    assert "recurrence has no finished run" in summary["headline"]
    assert not re.search(r"\bnan\b", page)


def test_the_papers_experiment(output):
    models = ["recurrence", "rl4tkgr", "rl4tkgr-no-reward", "rl4tkgr-alpha-0.5", "rl4tkgr-alpha-1"]
    _, page = report(output, [drawn_run(output, model, seed=seed) for model in models for seed in (0, 1)])
    assert {"Ablations", "Fixed α against adaptive β"} <= set(topics(page))
    assert not {"Calibration", "The weight of history"} & set(topics(page))
    assert list(saved(output, "4-forecast-ablations-rl4tkgr")["Model"]) == models[1:3]
    assert list(saved(output, "4-forecast-alphas-rl4tkgr")["Model"]) == [models[1], *models[3:]]
    assert saved(output, "4-forecast-models-against-rl4tkgr")["Pooled paired t test, P"].between(0, 1).all()

    scores = saved(output, "4-forecast-scores").set_index("Model")
    compared = read(output, COMPARISON).set_index(["model", "metric"]).loc["rl4tkgr", "hits_3"]
    assert set(scores.index) == set(models[:2])
    assert list(scores.loc["rl4tkgr", ["Hits@3", "Hits@3 SD"]]) == pytest.approx(
        [100 * compared["mean"], 100 * compared["sd"]], rel=1e-5
    )


def test_the_relations_and_the_new_answers_stand_beside_the_pooled_score(output):
    def ranks(diagnosis, new):
        kinds = [{"rank": diagnosis, "rank_new": new}, {"rank": 1, "relation_id": 1, "repeated": True}]
        return [{"subject_id": patient} | kind for patient in range(40) for kind in kinds]

    asked = {"recurrence": ranks(10, 5), "pathsum": ranks(5, 2)}
    runs = [
        save_run(output, RunKey("4", model, "forecast", 0), [*rows, rows[0] | {"split": "valid"}])
        for model, rows in asked.items()
    ]
    summary, _ = report(output, runs)
    row = saved(output, "4-forecast-scores").set_index("Model").loc["pathsum"]
    assert list(row[["MRR", "MRR, diagnosis", "MRR, medication", "MRR of new answers"]]) == [60, 20, 100, 50]
    assert "MRR, medication" not in saved(output, "4-forecast-new-answers")
    assert "diagnosis 20.00 against 10.00; medication 100.00 against 100.00" in summary["headline"]
    assert "On new answers: 50.00 against 20.00 (better)" in summary["headline"]


def test_a_lead_that_is_one_of_many_tries_is_within_noise(output):
    def run(model, gains):
        ranks = [{"subject_id": n, "rank": 1 / (0.5 + gain)} for n, gain in enumerate(gains)]
        ranks.append({"split": "valid", "rank": 1 if model == "pathsum" else 2})
        return save_run(output, RunKey("4", model, "forecast", 0), ranks)

    runs = [run("recurrence", [0] * 100), run("pathsum", [0.124, -0.076] * 50)]
    verdicts = []
    for others in ([], [run(name, [0.1, -0.1] * 50) for name in "abcd"]):
        results = lead_of(output, runs + others)
        assert results.contrast("pathsum")["ci_low"] > 0
        verdicts.append(verdict(results, results.contrast("pathsum")).word)
        assert ("The interval excludes 0" in beside_the_headline(results)) == bool(others)
    assert verdicts == ["better", "within noise"]


@pytest.mark.parametrize(
    ("variant", "own", "its", "said"),
    [
        ("no-encoder", {}, {}, "not testable here"),
        ("no-encoder", {}, {"is_swapped": True}, "within noise"),
        ("no-reward", {"repeats": False}, {"repeats": False, "is_swapped": True}, "not testable here"),
        ("no-reward", {}, {"is_swapped": True}, "within noise"),
        ("alpha-1", {"masked": 0}, {"is_swapped": True}, "not testable here"),
        ("alpha-1", {}, {"is_swapped": True}, "within noise"),
        ("alpha-1", {"masked": 0}, {"behind": 3}, "worse"),
    ],
)
def test_an_ablation_with_nothing_to_remove_is_not_testable(output, variant, own, its, said):
    def run(model, is_swapped=False, repeats=True, masked=1, behind=0):
        ranks = [1 + (patient + is_swapped) % 2 + behind for patient in range(40)]
        rows = [
            {
                "subject_id": n,
                "rank": rank,
                "rank_without_history": rank + masked,
                "repeated": repeats and n < 20,
            }
            for n, rank in enumerate(ranks)
        ]
        return save_run(output, RunKey("4", model, "forecast", 0), rows)

    results = lead_of(output, [run("rl4tkgr", **own), run(f"rl4tkgr-{variant}", **its)])
    assert verdict(results, results.contrast(f"rl4tkgr-{variant}", "rl4tkgr")).word == said


def test_a_pooled_model_is_marked_wherever_it_stands_in_a_table(output):
    write_cohort(output, "8", codes=["flu"])
    runs = []
    for cohort in ("4", "8"):
        runs += [
            drawn_run(output, "recurrence", cohort=cohort),
            drawn_run(output, POOLED, valid=0.6, cohort=cohort),
        ]
    flu = [{"patients": 20, "auroc": 0.7, "auprc": 0.3}]
    save_run(output, runs[-1], RANKS.read(output / runs[-1].path).to_pylist(), codes=flu)
    summary, page = report(output, runs)
    assert "less every held-out visit. That is more data than the RL4TKGR paper's" in summary["headline"]
    assert "†" in summary["markdown"]
    for section in re.findall("(?s)<section.*?</section>", page):
        tables = re.findall('(?s)<figure class="table".*?</figure>', section)
        assert all((POOLED in table) == (f"{POOLED}\N{NO-BREAK SPACE}†" in table) for table in tables)
        # The page explains the mark under a cohort's first table, and a file under each.
        assert [table for table in tables if "is trained on all patients" in table] == tables[:1]
        assert section.count("the models that are compared with recurrence") == 1
    tables = [file.read_text("utf-8") for file in (output / "reports/evaluation").glob("*.[ct]*")]
    assert all((POOLED in table) == ("is trained on all patients" in table) for table in tables)
    notes = saved(output, "4-forecast-scores").set_index("Model")["Note"]
    assert list(notes.dropna().index) == [POOLED]
    assert saved(output, "8-forecast-by-code")["Note"].notna().all()
    assert (output / "reports/evaluation/4-forecast-uncertainty.tex").read_text("utf-8").count("dagger") == 2


@pytest.mark.parametrize("cohorts", [["4"], ["4", "4-split-1"]])
def test_curves_stand_together_only_if_they_share_their_validation_patients(output, cohorts):
    write_cohort(output, cohorts[-1])
    models = ("recurrence", "trees", POOLED)
    runs = [drawn_run(output, model, cohort=cohort) for cohort in cohorts for model in models]
    for key in runs:
        if key.model != "recurrence":
            CURVE.write(output / key.path, pa.table({"epoch": [1], "loss": [1.0], "valid_mrr": [0.3]}))
    _, page = report(output, runs)

    def drawn(figure):
        text = (output / f"reports/evaluation/4-forecast-{figure}.svg").read_text("utf-8")
        return [model for model in models if model in text]

    assert drawn("learning") == (["trees"] if len(cohorts) > 1 else ["recurrence", "trees"])
    assert drawn("learning-pool") == [POOLED]
    assert ("the splits are not independent" in page) == (len(cohorts) > 1)
    assert "the noise of training is not measured" in page


def test_of_many_models_the_best_on_validation_are_drawn_and_the_topics_are_folded(output):
    models = [f"rival-{letter}" for letter in "abcdefghijk"]
    runs = [drawn_run(output, model, valid=0.1 + place / 20) for place, model in enumerate(models)]
    for key in runs:
        CURVE.write(output / key.path, pa.table({"epoch": [1], "loss": [1.0], "valid_mrr": [0.3]}))
    _, page = report(output, runs)
    figure = (output / "reports/evaluation/4-forecast-learning.svg").read_text("utf-8")
    assert [model for model in models if model in figure] == models[-6:]
    assert "Of 11 models, the 6 that are best on validation are drawn." in page
    assert page.count("<details open") == 1 < page.count("<details")


@pytest.mark.parametrize(("oldest", "is_whole"), [(3, False), (20, True)])
def test_a_table_that_lacks_a_group_says_so_in_its_own_note(output, oldest, is_whole):
    ages = [30] * 15 + [50] * 25 + [85] * oldest
    write_cohort(output, visits=[{"subject_id": n, "age": age} for n, age in enumerate(ages)])
    ranks = [{"subject_id": n, "rank": 2} for n in range(len(ages))]
    report(output, [save_run(output, RunKey("4", "recurrence", "forecast", 0), ranks)])
    table = (output / "reports/evaluation/4-forecast-by-age.tex").read_text("utf-8")
    assert ("other groups are withheld" not in table) == is_whole


def test_the_headline_says_if_the_best_model_ranks_as_the_baseline_does(output):
    baseline = drawn_run(output, "recurrence")
    ranks = RANKS.read(output / baseline.path).to_pylist()
    summary, _ = report(output, [baseline, save_run(output, baseline._replace(model="pathsum"), ranks)])
    assert "pathsum gives every test query the same rank as recurrence." in summary["headline"]


def test_areas_that_no_code_has_are_explained_and_take_no_columns(output):
    ranks = [{"subject_id": patient, "rank": 2} for patient in range(8)]
    targets = [{"lists": 8, "f1": 0.5, "jaccard": 0.25}]
    _, page = report(output, [save_run(output, RunKey("4", "trees", "forecast", 0), ranks, targets=targets)])
    assert list(saved(output, "4-forecast-classification"))[:4] == ["Model", "Relation", "F1", "Jaccard"]
    assert "AUROC and AUPRC are not given" in page


def test_a_walkers_two_decoders_stand_side_by_side(output):
    ranks = [{"subject_id": patient, "rank": 2, "rank_best_path": 4} for patient in range(60)]
    report(
        output,
        [save_run(output, RunKey("4", "titer", "forecast", 0), ranks), drawn_run(output, "recurrence")],
    )
    table = saved(output, "4-forecast-decoders")[["Model", "Decoder", "MRR"]]
    assert table.to_numpy().tolist() == [["titer", "paths summed", 50], ["titer", "best path", 25]]


def test_every_table_names_its_cohort_targets_and_one_setting(output):
    runs = [drawn_run(output, "recurrence"), drawn_run(output, "popularity", setting="today")]
    runs.append(drawn_run(output, "pathsum"))
    summary, page = report(output, runs, study=STUDY.model_copy(update={"synthetic": True}))
    assert "synthetic" in summary["headline"]
    for caption in re.findall(r"<figcaption>(.*?)</figcaption>", page):
        assert re.search(r"CG-TKG-4, (forecast|today) setting\.", caption)
    assert page.count("Predicting diagnosis and medication.") == 2
    files = list((output / "reports/evaluation").iterdir())
    assert {file.suffix for file in files} == {".csv", ".tex", ".svg"}
    for file in files:
        text = file.read_text(encoding="utf-8")
        assert all(word in text.lower() for word in ("cg-tkg-4", "diagnosis and medication", "synthetic"))
        assert ("popularity" if "-forecast-" in file.name else "recurrence") not in text


def test_a_relations_name_stays_text(output):
    write_cohort(output, targets=("<script>症状", "=1+1"))
    summary, page = report(output, [drawn_run(output, "recurrence"), drawn_run(output, "popularity")])
    assert "<script>" not in page + summary["markdown"]
    assert {"<script>症状", "'=1+1"} <= set(saved(output, "4-forecast-by-relation").columns)
    ElementTree.parse(output / "reports/evaluation/4-forecast-gains-new.svg")


def test_a_relation_that_may_be_a_stray_cell_is_not_named(output):
    targets = ("diagnosis", "stray_cell", "stray_2021_03_14")
    write_cohort(output, targets=targets, rare=targets[:2])
    ranks = [
        {"subject_id": patient, "relation_id": relation, "rank": 2, "beta": 1}
        for relation, patients in enumerate((10, 10, 11))
        for patient in range(patients)
    ]
    summary, page = report(
        output, [save_run(output, RunKey("4", "rl4tkgr", "forecast", 0), ranks, betas=ranks)]
    )
    files = [file.read_text(encoding="utf-8") for file in (output / "reports/evaluation").iterdir()]
    assert "predicting diagnosis and 2 unnamed relations" in summary["headline"]
    assert "stray" not in "".join([page, *summary.values(), *files])


def test_many_relations_go_down_the_page(output):
    names = [f"relation {number}" for number in range(8)]
    write_cohort(output, targets=names)
    ranks = [
        {"subject_id": patient, "relation_id": r, "rank": r + 1} for patient in range(5) for r in range(8)
    ]
    report(output, [save_run(output, RunKey("4", "recurrence", "forecast", 0), ranks)])
    table = saved(output, "4-forecast-by-relation")
    assert list(table["Relation"]) == names
    assert list(table["recurrence"]) == pytest.approx([100 / rank for rank in range(1, 9)], rel=1e-5)


def test_no_mean_is_shown_of_a_few_patients(output):
    ranks = [{"subject_id": patient, "rank": 2, "visit_index": 2} for patient in range(11)]
    ranks.append({"rank": 1, "visit_index": 30})
    run = save_run(
        output, RunKey("4", "rl4tkgr", "forecast", 0), ranks, betas=[r | {"beta": 1} for r in ranks]
    )
    report(output, [run])
    assert not (output / "reports/evaluation/4-forecast-by-history.csv").exists()
    assert set(saved(output, "4-forecast-beta")["Last visit"]) == {2}


def trained(output, cohort, models):
    keys = [RunKey(cohort, model, "forecast", 0) for model in models]
    for key in keys:
        quick = (
            {"epochs": 1, "actions": 10, "beam": 5, "validation_beam": 5} if key.model == "rl4tkgr" else {}
        )
        run_folder(key.model, Artifact.split(output, cohort).folder, output / key.path, **quick)
    return keys


def test_a_page_from_real_runs_is_self_contained_and_the_same_each_time(tmp_path):
    write_split(Artifact.split(tmp_path, "3").folder, clinic(patients=400, visits=3), "3")
    runs = trained(tmp_path, "3", ["recurrence", "rl4tkgr"])
    _, page = report(tmp_path, runs)
    assert {
        "New answers",
        "Kinds of query",
        "Code by code",
        "Calibration",
        "The weight of history",
        "Training",
    } <= set(topics(page))
    assert 'id="3-forecast-learning"' in page
    assert not re.search(r"<script|(src|href)=\"(?!#|data:|evaluation/)|\bnan\b", page)
    ids = re.findall(r'\bid="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    shutil.rmtree(tmp_path / "reports")
    assert report(tmp_path, runs)[1] == page


def test_a_benchmark_has_subjects_and_no_length_of_history(tmp_path):
    write_benchmark_split(Artifact.split(tmp_path, "given").folder, events())
    summary, page = report(tmp_path, trained(tmp_path, "given", ["recurrence", "popularity"]))
    assert "test subjects" in summary["headline"]
    assert "by-history" not in page
