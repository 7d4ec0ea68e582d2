"""The pool's folder, and what can and cannot shape a model."""

import csv
import random
from collections import defaultdict
from datetime import date, timedelta

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cgtkg.assets.stages.declared import MODELS
from cgtkg.assets.workspace import Workspace
from cgtkg.pipelines.splits import write_split
from cgtkg.schemas.study.loading import load_study
from cgtkg.schemas.tables.graph import VISITS
from cgtkg.schemas.tables.plan import Plan
from support.application import HEADER, built_splits, clinic_rows, make, trained_output
from support.records import build

CUTOFF = "2020-11-01"
MIXED = clinic_rows(patients=360, visits=(1, 3, 4, 4, 5, 6, 6, 7))
QUICK = "{epochs: 2, margin: 0, fewest_steps: 4}"
POOLED = f"cohorts: [4, 6]\nmodels: pathsum-pooled\ntraining: {{pathsum-pooled: {QUICK}}}\n"
STUDY = """input: records.csv
sources:
  records:
    patient_id: patient_id
    visit_date: visit_date
    sex: sex
    age: age
    facts:
      diagnosis: {code: diagnosis}
      medication: {code: medication}
      symptom: {code: symptom}
      syndrome: {code: syndrome}
"""
COLUMNS = [*HEADER[:2], "sex", "age", "diagnosis", "medication", "symptom", "syndrome"]


def visits_of(rows):
    """Each patient's days, in order."""
    days = defaultdict(set)
    for code, day, *_ in rows:
        days[code].add(day)
    return {code: sorted(own) for code, own in days.items()}


def visits_in(output, name, *splits):
    """The (code, visit number) of a split folder's facts."""
    codes = pd.read_parquet(output / "graph/entities.parquet").set_index("entity_id")["name"]
    facts = pd.concat(pd.read_parquet(output / f"splits/CG-TKG-{name}/{split}.parquet") for split in splits)
    return set(zip(facts.subject_id.map(codes), facts.visit_index, strict=True))


def trained(folder, keys, altered=frozenset(), *, novel=True):
    """Train on MIXED, in which the `altered` visits have other facts, a later date, another age and sex."""
    chance, days, lines = random.Random(1), visits_of(MIXED), []
    for code, day, relation, entity in MIXED:
        line = {"patient_id": code, "visit_date": day, "age": 40 + int(code[1:]) % 30, relation: entity}
        line["sex"] = "FM"[int(code[1:]) % 3 % 2]
        if (code, days[code].index(day) + 1) in altered:
            line |= {"visit_date": date.fromisoformat(day) + timedelta(3), "age": 20, "sex": "F"}
            line[relation] = f"{entity.split()[0]} {chance.randrange(20 if novel else 6)}"
            line |= {"syndrome": "a pattern that only such visits have"} if novel else {}
        lines.append(line)
    folder.mkdir()
    with (folder / "records.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(lines)
    (folder / "study.yaml").write_text(STUDY + keys, encoding="utf-8")
    runner = make(Workspace.open(folder / "study.yaml", None, folder / "out"), *MODELS)
    assert not any(runner.status(stage).obstacle for stage in MODELS)
    return folder / "out"


def best_candidates(output, cohort, without=()):
    """The pooled model's five best diagnoses and medicines at each held-out visit, by name."""
    names = pd.read_parquet(output / "graph/entities.parquet").set_index("entity_id")["name"]
    relations = pd.read_parquet(output / "graph/relations.parquet").set_index("relation_id")["name"]
    run = output / f"models/{cohort}/pathsum-pooled/seed-0"
    top = pd.read_parquet(run / "top.parquet").query("rank <= 5")
    top = top.merge(pd.read_parquet(run / "betas.parquet"))
    top = top.assign(
        code=top.subject_id.map(names), entity=top.object_id.map(names), asked=top.relation_id.map(relations)
    )
    top = top[(top.asked != "syndrome") & ~top.code.isin(without)]
    return top[["code", "asked", "rank", "entity", "beta"]].reset_index(drop=True)


@pytest.mark.parametrize("design", ["", "at_least: true", f"calendar_cutoff: {CUTOFF}"])
def test_altering_the_held_out_visits_changes_nothing_that_the_pooled_model_says(tmp_path, design):
    before = trained(tmp_path / "before", POOLED + design)
    held_out = visits_in(before, 4, "valid", "test") | visits_in(before, 6, "valid", "test")
    if "cutoff" in design:  # Three days later, these would be on the other side of it.
        days = visits_of(MIXED)
        held_out = {(code, n) for code, n in held_out if not "2020-10-29" <= days[code][n - 1] < CUTOFF}
    after = trained(tmp_path / "after", POOLED + design, held_out)

    for cohort in (4, 6):
        weights = f"models/{cohort}/pathsum-pooled/seed-0/weights.safetensors"
        assert (before / weights).read_bytes() == (after / weights).read_bytes()
    assert len(best_candidates(before, 4)) > 100
    pd.testing.assert_frame_equal(best_candidates(before, 4), best_candidates(after, 4))
    # With `at_least`, a patient's fourth visit is the history of their sixth, as it is for every model.
    assert best_candidates(before, 6).equals(best_candidates(after, 6)) == ("at_least" not in design)


def test_a_test_visit_that_is_history_in_a_longer_cohort_shapes_no_weight_or_calibration(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("cgtkg.model.run.FEWEST_VISITS", 5)
    keys = f"{POOLED}at_least: true"
    before = trained(tmp_path / "before", keys)
    altered = visits_in(before, 4, "test")
    after = trained(tmp_path / "after", keys, altered, novel=False)

    assert altered & visits_in(before, 6, "train")
    for cohort in (4, 6):
        runs = [output / f"models/{cohort}/pathsum-pooled/seed-0" for output in (before, after)]
        assert "knots" in (runs[0] / "calibration.json").read_text()
        for name in ("weights.safetensors", "calibration.json", "thresholds.json"):
            assert (runs[0] / name).read_bytes() == (runs[1] / name).read_bytes(), (cohort, name)
    others = [best_candidates(output, 6, {code for code, _ in altered}) for output in (before, after)]
    assert len(others[0]) > 100
    pd.testing.assert_frame_equal(*others)


def respelled(folder, keys, is_altered):
    """Train on codes of which the test visits, if `is_altered`, make capitals the commonest spelling."""
    last = {code: days[-1] for code, days in visits_of(MIXED).items() if len(days) == 4}
    rows = []
    for code, day, relation, entity in MIXED:
        number = int(entity.split()[1])
        name = f"{'abc'[number % 3]}1{number % 2}.{number}" if relation == "diagnosis" else entity
        rows.append([code, day, relation, name])
        if is_altered and day == last.get(code) and number in (2, 4, 11):
            rows += [[code, day, relation, name.upper()]] * 40
    folder.mkdir()
    return trained_output(folder, keys, rows)


def test_no_spelling_at_a_held_out_visit_changes_the_pooled_model(tmp_path):
    keys = POOLED.replace("[4, 6]", "[4]")
    before, after = (respelled(tmp_path / str(is_altered), keys, is_altered) for is_altered in (False, True))

    names = [
        list(pd.read_parquet(one / "graph/entities.parquet")["name"].str.lower()) for one in (before, after)
    ]
    assert names[0] != names[1]
    assert sorted(names[0]) == sorted(names[1])
    weights = "models/4/pathsum-pooled/seed-0/weights.safetensors"
    assert (before / weights).read_bytes() == (after / weights).read_bytes()
    best = [best_candidates(output, 4) for output in (before, after)]
    pd.testing.assert_frame_equal(*(top.assign(entity=top.entity.str.lower()) for top in best))


@pytest.mark.parametrize(
    ("keys", "relation", "others"),
    [("", "diagnosis", {"symptom"}), ("targets: all", "symptom", {"diagnosis", "medication", "procedure"})],
)
def test_a_relation_that_only_held_out_visits_have_changes_no_task_of_the_pool(
    tmp_path, keys, relation, others
):
    rows = [[*row[:2], "procedure" if row[3] == "complaint 0" and keys else row[2], row[3]] for row in MIXED]
    rows = [row for row in rows if row[2] in others]
    added = ["P0002", visits_of(rows)["P0002"][-1], relation, "a novelty"]
    cards = []
    for records in (rows, [*rows, added]):
        output = built_splits(tmp_path, POOLED + keys, records).output
        cards.append((output / "splits/CG-TKG-pool/cohort.json").read_text())
    assert cards[0] == cards[1]


def test_altering_a_visit_in_the_pool_does_change_the_model(tmp_path):
    outputs = trained(tmp_path / "a", POOLED), trained(tmp_path / "b", POOLED, {("P0007", 7), ("P0015", 7)})
    assert not best_candidates(outputs[0], 4).equals(best_candidates(outputs[1], 4))


def test_nothing_from_the_calendar_cutoff_on_shapes_a_model(tmp_path, monkeypatch):
    monkeypatch.setattr("cgtkg.model.run.FEWEST_VISITS", 5)
    keys = f"""cohorts: [4, all]\nmodels: [pathsum, pathsum-pooled]\ncalendar_cutoff: {CUTOFF}
training: {{pathsum: {QUICK}, pathsum-pooled: {QUICK}}}"""
    late = {
        (code, n) for code, days in visits_of(MIXED).items() for n, day in enumerate(days, 1) if day >= CUTOFF
    }
    before, after = trained(tmp_path / "a", keys), trained(tmp_path / "b", keys, late, novel=False)
    for run in ("4/pathsum", "4/recurrence", "4/pathsum-pooled", "all/pathsum", "pool/pathsum-pooled"):
        files = [output / "models" / run / "seed-0" for output in (before, after)]
        assert "knots" in (files[0] / "calibration.json").read_text()
        for name in ("weights.safetensors", "curve.parquet", "calibration.json"):
            assert (files[0] / name).read_bytes() == (files[1] / name).read_bytes(), (run, name)
        ranks = [pd.read_parquet(folder / "ranks.parquet") for folder in files]
        assert ranks[0].equals(ranks[1]) == run.startswith("pool")


@pytest.mark.parametrize(
    ("design", "kept"),
    [("", {3: 3, 4: 3, 5: 5, 6: 5, 7: 7}), ("at_least: true", {3: 3, 4: 3, 5: 3, 6: 3, 7: 3})],
)
def test_the_pool_has_every_visit_before_a_patients_first_held_out_one(tmp_path, design, kept):
    output = built_splits(tmp_path, POOLED + design, MIXED).output
    assert visits_in(output, "pool", "train", "valid") == {
        (code, number + 1)
        for code, days in visits_of(MIXED).items()
        for number in range(kept.get(len(days), 0))
    }
    train, valid = ({code for code, _ in visits_in(output, "pool", split)} for split in ("train", "valid"))
    assert valid
    assert not train & valid
    assert not valid & {code for code, _ in visits_in(output, 4, "test")}


def test_the_pool_has_no_trace_of_what_only_other_visits_have(tmp_path):
    last = visits_of(MIXED)["P0002"][-1]
    rows = [*MIXED, ["P0002", last, "diagnosis", "rarity"], ["P0000", MIXED[0][1], "oddity", "another"]]
    pool = built_splits(tmp_path, POOLED, rows).output / "splits/CG-TKG-pool"
    entities = pd.read_parquet(pool / "entities.parquet").query("entity_type != 'patient'")
    assert set(entities["name"]) == {row[3] for row in MIXED}
    assert set(pd.read_parquet(pool / "relations.parquet")["name"]) == {row[2] for row in MIXED}


@pytest.mark.parametrize("keys", ["cohorts: [4]\nmodels: pathsum", "cohorts: all\nmodels: pathsum-pooled"])
def test_no_pool_is_cut_unless_a_model_and_a_cohort_want_it(tmp_path, keys):
    output = built_splits(tmp_path, POOLED, MIXED).output
    assert (output / "splits/CG-TKG-pool").exists()
    built_splits(tmp_path, keys, MIXED)
    assert not (output / "splits/CG-TKG-pool" / "manifest.json").exists()


def test_the_plans_say_where_the_pooled_model_is_left_out(tmp_path):
    keys = "cohorts: [2, 4, all]\nat_least: true\nmodels: pathsum-pooled"
    splits = built_splits(tmp_path, keys, MIXED).output / "splits"
    reasons = {name: " ".join(map(str, Plan.read(splits / f"CG-TKG-{name}").left_out)) for name in (4, "all")}
    assert "pathsum-pooled is not trained on CG-TKG-4: without the held-out visits" in reasons[4]
    assert "pathsum-pooled is not trained on CG-TKG-all: it trains on all patients" in reasons["all"]
    assert not Plan.read(splits / "CG-TKG-pool").runs


UNTIDY = """
sources:
  people: {file: people, patient_id: id, sex: sex, birth: born}
  visits:
    file: visits
    patient_id: id
    visit_date: day
    sex: sex
    birth: born
    death: died
    age: age
    age_in: year
    facts: {diagnosis: {code: code}}
  labs:
    file: labs
    patient_id: id
    time: day
    sex: sex
    birth: born
    facts: {lab_result: {measurement: Hb, range: span}}
"""
UNTIDY_DAYS = {
    f"P{number}": [date(2020, 1, 1) + timedelta(3 * number + 40 * visit) for visit in range(2 + number % 6)]
    for number in range(90)
}


def untidy_graph(folder, seed, altered_from):
    """Rows that give, omit and contradict sex, birth, death and age at random.

    From a patient's visit in `altered_from` on, all is drawn anew and the dates are later. That takes in a
    registration without a fact and a result at no visit, which follow each visit.
    """
    people, visits, labs = (
        ["id,sex,born"],
        ["id,day,sex,born,died,age,year,code"],
        ["id,day,sex,born,Hb,span"],
    )

    def person(chance):
        return (
            f"{chance.choice(['', '', '', 'F', 'M'])},{chance.choice(['', '', chance.randrange(1930, 2000)])}"
        )

    def details(chance):
        age = chance.randrange(20, 80)
        death, age_and_year = (
            chance.choice(["", "2020-06-01"]),
            chance.choice([",", f"{age},", f"{age},2019"]),
        )
        return f"{person(chance)},{death},{age_and_year}"

    for code, days in UNTIDY_DAYS.items():
        people.append(f"{code},{person(random.Random(f'{seed} {code}'))}")
        for number, day in enumerate(days, 1):
            is_altered = number >= altered_from.get(code, 99)
            chance = random.Random(f"{seed} {code} {number} {is_altered}")
            day += timedelta(is_altered and day + timedelta(1) != date.fromisoformat(CUTOFF))
            visits.append(f"{code},{day},{details(chance)},D{chance.randrange(12 if is_altered else 8)}")
            visits.append(f"{code},{day + timedelta(9)},{details(chance)},")
            for when in (day, day + timedelta(20)):
                labs.append(
                    f"{code},{when},{person(chance)},{chance.choice([120, 160])},男:130-175;女:115-150"
                )
    tables = {"people": people, "visits": visits, "labs": labs}
    return build(folder, UNTIDY, **{name: "\n".join(lines) for name, lines in tables.items()})


def cut(built, design, cohort):
    """A split folder's rows, by name: each starts with a patient's code and a visit's number."""
    study_file, folder = built.output.parent / "cut.yaml", built.output / cohort
    study_file.write_text(UNTIDY + design, encoding="utf-8")
    folder.mkdir(exist_ok=True)
    write_split(load_study(study_file), built.output, folder, cohort=cohort, split_seed=0, held_out=[4, 6])
    rows = set()
    for table in ("train", "valid", "test", "late", "asked", "visits"):
        for row in pq.read_table(folder / f"{table}.parquet").to_pylist():
            code, entity = built.names[row.pop("subject_id")], built.names.get(row.pop("object_id", None))
            rows.add((code, row.pop("visit_index"), table, entity, *row.values()))
    return rows


@pytest.mark.parametrize(
    ("seed", "design"), [(0, ""), (1, "at_least: true"), (2, f"calendar_cutoff: {CUTOFF}")]
)
def test_nothing_recorded_at_a_visit_reaches_an_earlier_one(tmp_path, seed, design):
    before = untidy_graph(tmp_path / "before", seed, {})
    pool = cut(before, design, "pool")
    altered_from = dict.fromkeys(UNTIDY_DAYS, 2) | {
        code: number + 1 for code, number, *_ in sorted(pool, key=str)
    }
    after = untidy_graph(tmp_path / "after", seed, altered_from)

    assert cut(after, design, "pool") == pool
    assert {row[-1] for row in pool if row[2] == "visits"} == {"F", "M", None}
    assert {"Hb: low", "Hb: high"} <= {row[3] for row in pool}
    for cohort in ("4", "6", "all"):
        changed = cut(before, design, cohort) ^ cut(after, design, cohort)
        assert changed
        assert all(number >= altered_from[code] for code, number, *_ in changed)


def test_a_graph_of_an_earlier_version_is_cut_with_each_patients_one_sex(tmp_path):
    built = untidy_graph(tmp_path, 0, {})
    pq.write_table(VISITS.read(built.output).drop_columns("sex_so_far"), built.output / VISITS.path)
    sexes = {(row[0], row[-1]) for row in cut(built, "", "all") if row[2] == "visits"}
    assert sexes == {(code, row["sex"]) for code, row in built.patients.items()}
