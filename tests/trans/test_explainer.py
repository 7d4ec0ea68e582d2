import random

import pytest
import torch

from cgtkg.assets.commands.drivers import history_that_matters
from cgtkg.model.ranking import batches_for
from cgtkg.model.saving import load_model
from cgtkg.model.split import read_split
from cgtkg.schemas.errors import UserError
from support.application import trained_output
from support.models import CPU

ULCER, CAUSE = "K25 Gastric ulcer", "aspirin"
STUDY = """
cohorts: [all]
targets: [diagnosis]
models: [trans, popularity]
training: {trans: {epochs: 8, patience: 8, dimension: 16, learning_rate: 0.02, batch_size: 64}}
"""


def planted_rows(patients=300):
    """Synthetic. An ulcer at the third visit follows aspirin at either earlier one, and nothing else does."""
    rng = random.Random(0)
    for number in range(patients):
        facts = [
            (visit, relation, f"{relation} {code}")
            for visit in (1, 2, 3)
            for relation in ("diagnosis", "medication")
            for code in rng.sample(range(8), 2)
        ]
        if number % 2:
            facts += [(rng.choice((1, 2)), "medication", CAUSE), (3, "diagnosis", ULCER)]
        elif number <= 40:
            facts += [
                (2, "medication", "warfarin" if number <= 20 else "rare drug"),
                (3, "diagnosis", "bleeding"),
            ]
        elif number <= 60:
            facts.append((3, "diagnosis", "rare disease"))
        yield from ([f"P{number:04}", f"2020-0{visit}-01", relation, name] for visit, relation, name in facts)


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return trained_output(tmp_path_factory.mktemp("planted"), STUDY, list(planted_rows()))


@pytest.fixture(scope="module")
def ulcers(output):
    """The model, a batch of the test visits with an ulcer, and that candidate for each."""
    model = load_model(output / "models/all/trans/seed-0")
    history, asked = read_split(output / "splits/CG-TKG-all", "forecast", CPU)
    model.attach(history)
    ulcer, facts = model.vocabulary.entities["name"].to_pylist().index(ULCER), asked["test"].facts()
    batch = next(batches_for(model, history, asked["test"].of(facts.take(facts.object == ulcer))))
    return model, batch, batch.answers.entity[:, None]


@pytest.mark.parametrize("method", ["explain", "explain_quickly"])
@torch.no_grad()
def test_the_planted_cause_weighs_most_for_each_new_patient(method, ulcers):
    model, batch, candidates = ulcers
    attributions = getattr(model, method)(batch, candidates)
    strongest = torch.stack(
        [(attributions.weight * (attributions.row == row)).argmax() for row in range(len(batch))]
    )
    names = model.vocabulary.entities["name"].take(
        batch.history.facts.object[attributions.fact[strongest]].numpy()
    )
    assert len(batch) >= 10
    assert names.to_pylist() == [CAUSE] * len(batch)


def test_the_mask_is_sparse_and_leaves_the_model_as_it_was(ulcers):
    model, batch, candidates = ulcers
    assert len(model.explain(batch, candidates).fact) < len(batch.timelines.fact) / 3
    assert all(weights.grad is None for weights in model.parameters())


@pytest.mark.parametrize("method", ["explain", "explain_quickly"])
def test_reasons_do_not_depend_on_what_else_is_explained(method, ulcers, monkeypatch):
    model, batch, candidates = ulcers

    def weights(wanted):
        attributions = getattr(model, method)(batch, wanted)
        own = attributions.candidate == candidates[0, 0]
        return torch.zeros(len(batch.history.moment)).index_add(
            0, attributions.fact[own], attributions.weight[own]
        )

    alone = weights(candidates)
    monkeypatch.setattr("cgtkg.model.trans.model._FACTS_EXPLAINED_AT_ONCE", 200)
    torch.testing.assert_close(
        weights(torch.cat([candidates + 1, candidates], dim=1)), alone, atol=0.02, rtol=0
    )


def test_over_a_cohort_the_planted_cause_leads(output):
    first, *others = history_that_matters(output, " k25 ", top=100).to_pylist()
    assert first | {"importance": 0} == {
        "rank": 1,
        "relation": "medication",
        "entity": CAUSE,
        "importance": 0,
        "patients": 150,
        "share_of_patients": 1,
    }
    assert all(row["importance"] < first["importance"] / 5 and row["patients"] >= 11 for row in others)


def test_of_two_like_causes_the_one_that_ten_patients_have_is_left_out(output):
    table = history_that_matters(output, "diagnosis: bleeding")
    patients = dict(zip(table["entity"].to_pylist(), table["patients"].to_pylist(), strict=True))
    assert patients["warfarin"] == 11
    assert "rare drug" not in patients


@pytest.mark.parametrize(
    ("entity", "model", "message"),
    [
        ("rare disease", None, "names no diagnosis that 11 or more patients"),
        (CAUSE, None, "names no diagnosis"),
        ("K25 gastric ulser", None, f"Did you mean '{ULCER}'"),
        ("diagnosis", None, "fits 8 answers"),
        (ULCER, "popularity", "gives no reasons"),
    ],
)
def test_what_cannot_be_explained_is_refused_without_a_rare_name(entity, model, message, output):
    with pytest.raises(UserError, match=message) as refusal:
        history_that_matters(output, entity, model=model)
    assert "rare" not in str(refusal.value)
