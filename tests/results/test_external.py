import shutil

import pandas as pd
import pytest
import torch
from pydantic import ValidationError

from cgtkg.assets.stages.declared import EXTERNAL_RANKS
from cgtkg.assets.stages.stage import Planner
from cgtkg.model.contract.splits import clinic, events, write_benchmark_split, write_split
from cgtkg.model.saving import load_model
from cgtkg.model.split import read_split
from cgtkg.pipelines.export.text import write_text_export
from cgtkg.pipelines.results.evaluation import write_evaluation
from cgtkg.pipelines.results.score_files import COLUMNS
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.store.artifact import Artifact
from cgtkg.schemas.store.manifest import Recipe
from cgtkg.schemas.study.external_scores import ExternalScores
from cgtkg.schemas.tables.results import BREAKDOWN, METRICS
from cgtkg.schemas.tables.runs import RANKS, RunKey
from cgtkg.schemas.tables.splits import SPLIT_ASKED, SPLIT_ENTITIES, SPLIT_FACTS, SPLIT_LATE, SPLIT_VISITS
from support.models import CPU, run_folder, scores_of
from support.results import STUDY, read


def spread_ids(split):
    """A real cohort's ids have gaps, so that the export's ids are not the graph's."""
    for table in (SPLIT_ENTITIES, SPLIT_LATE, SPLIT_ASKED, SPLIT_VISITS, *SPLIT_FACTS.values()):
        rows = table.read(split).to_pandas()
        ids = rows.columns.intersection(["entity_id", "subject_id", "object_id"])
        rows[ids] = 3 * rows[ids] + 1
        rows.to_parquet(split / table.path, schema=table.schema)


def prepare(output, cohort):
    """Train recurrence, whose scores are full of ties, and give them as an outside program would."""

    def write(staging):
        if cohort == "given":
            write_benchmark_split(staging, events())
        else:
            write_split(staging, clinic(visits=4 if cohort == "4" else range(2, 6)), cohort)
        spread_ids(staging)
        return {}

    split = Artifact.split(output, cohort)
    split.produce(Recipe.of(), write)
    model = load_model(run_folder("recurrence", split.folder, output / own_key(cohort).path))
    dataset, vocabulary = read_split(split.folder, "forecast", CPU), model.vocabulary

    write_text_export(STUDY.model_copy(update={"cohorts": [cohort]}), output, output)
    listed = (output / "exports/text" / split.folder.name / "entity2id.txt").read_text(encoding="utf-8")
    by_label = dict(line.split("\t") for line in listed.splitlines())
    ids = [
        int(by_label[f"{node['entity_type']}:{node['name'] or node['entity_id']}"])
        for node in vocabulary.nodes.to_pylist()
    ]
    rows = [
        (name, ids[subject], relation, visit, ids[vocabulary.candidates(relation).start + place], score)
        for name in ("valid", "test")
        for (subject, relation, visit), scores in scores_of(model, dataset, name).items()
        for place, score in enumerate(scores.to(torch.float64).tolist())
    ]
    return pd.DataFrame(rows, columns=["split", *COLUMNS])


def own_key(cohort):
    return RunKey(cohort, "recurrence", "forecast", 0)


def hand_back(output, file, cohort="4", cohorts=None):
    named = ExternalScores(external_scores={"model": "xERTE", "cohort": cohort, "file": file})
    study = STUDY.model_copy(update={"cohorts": cohorts or [cohort], **dict(named)})
    splits = [Artifact.split(output, name).manifest() for name in study.cohorts]
    (task,) = EXTERNAL_RANKS.plan(
        Planner(EXTERNAL_RANKS, study, output, list(filter(None, splits)), [], dict)
    )
    task.run()
    return study.external_scores[0].key


def as_csv(output, scores, **how):
    scores.to_csv(output / "scores.csv", index=False, **how)
    return output / "scores.csv"


def assert_same_metrics(output, key, lacking=()):
    write_evaluation(STUDY, output, output, runs=[own_key(key.cohort), key])
    metrics = read(output, METRICS).set_index(["model", "relation"])
    assert metrics["mrr_new"].notna().any()
    expected = metrics.loc["recurrence"].assign(**dict.fromkeys(lacking, float("nan")))
    pd.testing.assert_frame_equal(metrics.loc["xerte"], expected)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    output = tmp_path_factory.mktemp("prepared")
    return output, prepare(output, "4")


@pytest.fixture
def output(prepared, tmp_path):
    return shutil.copytree(prepared[0], tmp_path / "output")


@pytest.fixture
def scores(prepared):
    return prepared[1].copy()


@pytest.mark.parametrize("cohort", ["4", "all", "given"])
def test_a_models_own_scores_give_its_own_ranks_and_metrics(tmp_path, cohort):
    key = hand_back(tmp_path, as_csv(tmp_path, prepare(tmp_path, cohort)), cohort)
    assert RANKS.read(tmp_path / key.path) == RANKS.read(tmp_path / own_key(cohort).path)
    assert_same_metrics(tmp_path, key)


def test_parquet_that_covers_only_test(output, scores):
    scores.query("split == 'test'").to_parquet(output / "scores.parquet")
    assert_same_metrics(output, hand_back(output, output / "scores.parquet"), lacking=["f1", "jaccard"])
    assert read(output, BREAKDOWN).query("model == 'xerte'")["valid_mrr"].isna().all()


def test_a_file_as_outside_programs_write_it(output, scores):
    """With repeats, scores for patients as candidates, inverse queries, and every id as a decimal number."""
    patients = scores.assign(object_id=scores["subject_id"], score=99.0)
    inverses = scores.assign(relation_id=scores["relation_id"] + 3, score=99.0)
    messy = (
        pd.concat([scores, patients, inverses, scores])[list(COLUMNS)]
        .astype(float)
        .sample(frac=1, random_state=0)
    )
    file = as_csv(output, messy.rename(columns=str.upper), sep=";", decimal=",")
    assert_same_metrics(output, hand_back(output, file))


def test_candidates_that_are_left_out_tie_for_last(output, scores):
    one_each = scores.groupby(["subject_id", "relation_id", "visit_index"]).head(1)
    left_out = RANKS.read(output / hand_back(output, as_csv(output, one_each)).path)
    filled = scores.assign(score=scores["score"].where(scores.index.isin(one_each.index), -1e9))
    assert RANKS.read(output / hand_back(output, as_csv(output, filled)).path) == left_out


def in_row_seven(column, value):
    return lambda scores: scores.assign(
        **{column: scores[column].astype(object).mask(scores.index == 5, value)}
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (in_row_seven("subject_id", 9999), "row 7: subject_id is not in entity2id.txt"),
        (in_row_seven("object_id", 1.5), "row 7: object_id is not in entity2id.txt"),
        (in_row_seven("relation_id", "diagnosis"), "row 7: relation_id is not in relation2id.txt"),
        (in_row_seven("visit_index", "2020-01-05"), "row 7: visit_index is not a whole number"),
        (in_row_seven("score", "nan"), "row 7: the score is not a number"),
        (lambda s: pd.concat([s, s.head(1).assign(score=7.0)]), "already has another score"),
        (
            lambda s: s.assign(visit_index=s["visit_index"] - 1),
            r"no candidate for (\d+) of the \1 .*test.txt",
        ),
        (lambda s: s[s["subject_id"] != s["subject_id"].iloc[-1]], r"no candidate for [12] of .*test.txt"),
        (lambda s: s[s["subject_id"] != s["subject_id"].iloc[0]], r"no candidate for [12] of .*valid.txt"),
        (lambda s: s.drop(columns="score"), "has no column 'score'"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(output, scores, spoil, message):
    with pytest.raises(UserError, match=message):
        hand_back(output, as_csv(output, spoil(scores)))


def test_a_missing_file_or_cohort_is_refused(output, scores):
    with pytest.raises(UserError, match="there is no file"):
        hand_back(output, output / "nowhere.csv")
    with pytest.raises(UserError, match="the study has no CG-TKG-8"):
        hand_back(output, as_csv(output, scores), "8", cohorts=["4"])


def test_an_unchanged_file_is_not_ranked_again(output, scores):
    ranks = output / hand_back(output, as_csv(output, scores)).path / RANKS.path
    written = ranks.stat().st_mtime_ns
    hand_back(output, output / "scores.csv")
    assert ranks.stat().st_mtime_ns == written


def test_scores_of_an_earlier_export_are_refused(output, scores):
    file, split = as_csv(output, scores), Artifact.split(output, "4")
    hand_back(output, file)

    def rename_entities(staging):
        for name in split.manifest().files:
            shutil.copy(split.folder / name, staging)
        entities = SPLIT_ENTITIES.read(staging).to_pandas()
        entities.assign(name="new " + entities["name"]).to_parquet(staging / SPLIT_ENTITIES.path, index=False)
        return {}

    split.produce(Recipe.of(settings={"records": "edited"}), rename_entities)
    with pytest.raises(UserError, match="scored on an earlier export of CG-TKG-4"):
        hand_back(output, file)
    hand_back(output, as_csv(output, scores.assign(score=2 * scores["score"])))


@pytest.mark.parametrize("names", [["recurrence"], ["../up"], ["pathsum-today"], ["re-gcn", "RE-GCN"]])
def test_a_name_cannot_take_another_runs_folder(names):
    with pytest.raises(ValidationError):
        ExternalScores(external_scores=[{"model": name, "cohort": 4, "file": "s.csv"} for name in names])
