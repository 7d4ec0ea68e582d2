import pytest

from cgtkg.model import training
from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.ranking import mean_reciprocal_rank
from cgtkg.model.saving import build_model
from cgtkg.model.split import read_split
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.models import CATALOGUE
from cgtkg.schemas.study.models.training import Training
from cgtkg.schemas.tables.runs import CURVE
from support.models import CPU, brief, run_folder

LEARNERS = [
    n for n, entry in CATALOGUE.items() if isinstance(entry.defaults, Training) and not entry.variant_of
]
LEARNER = "pathsum"


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return write_split(tmp_path_factory.mktemp("split"), clinic(12))


def results(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "run.json"}


@pytest.mark.parametrize("name", LEARNERS)
def test_a_resumed_run_equals_an_unbroken_one(name, split, tmp_path, monkeypatch):
    settings = {"epochs": 3, "validate_every": 1, "learning_rate_decay": 0.5}
    unbroken = run_folder(name, split, tmp_path / "unbroken", **settings)
    run_epoch, begun = training.run_epoch, []

    def interrupted_in_the_second(*arguments):
        begun.append(run_epoch(*arguments))
        if len(begun) == 2:
            raise KeyboardInterrupt
        return begun[-1]

    monkeypatch.setattr(training, "run_epoch", interrupted_in_the_second)
    with pytest.raises(KeyboardInterrupt):
        run_folder(name, split, tmp_path / "resumed", **settings)
    assert results(run_folder(name, split, tmp_path / "resumed", **settings)) == results(unbroken)
    assert len(begun) == 4


def test_the_learning_rate_decays_from_the_second_epoch(split, tmp_path, monkeypatch):
    run_epoch, rates = training.run_epoch, []

    def noting_the_rate(model, dataset, optimiser):
        rates.append(optimiser.param_groups[0]["lr"])
        return run_epoch(model, dataset, optimiser)

    monkeypatch.setattr(training, "run_epoch", noting_the_rate)
    run_folder("distmult", split, tmp_path / "run", epochs=3, learning_rate=0.04, learning_rate_decay=0.5)
    assert rates == [0.04, 0.02, 0.01]


def test_a_damaged_checkpoint_is_not_trusted(split, tmp_path):
    first = results(run_folder(LEARNER, split, tmp_path / "run"))
    checkpoint = tmp_path / "run.checkpoint"
    whole = checkpoint.read_bytes()
    other_progress = whole.replace(rb"{\"epoch\":1,", rb"{\"epoch\":7,")
    assert other_progress != whole
    for damaged in (b"", whole[:-100], whole[:-5000] + bytes(4000) + whole[-1000:], other_progress):
        checkpoint.write_bytes(damaged)
        assert results(run_folder(LEARNER, split, tmp_path / "run")) == first


def test_training_stops_early_and_keeps_the_best_epoch(split):
    dataset = read_split(split, "forecast", CPU)
    settings = brief(LEARNER, epochs=40, patience=2, validate_every=1, learning_rate=0.05)
    model = build_model(LEARNER, dataset.history.vocabulary, settings)
    progress = training.train(model, dataset, seed=0)
    assert len(progress.curve) < 40
    assert all(epoch.valid_mrr <= progress.best_mrr for epoch in progress.curve)
    assert mean_reciprocal_rank(model, dataset.history, dataset.asked["valid"], "quick") == progress.best_mrr


def test_validation_comes_every_few_epochs_and_after_the_last(split, tmp_path):
    curve = CURVE.read(run_folder(LEARNER, split, tmp_path / "run", epochs=3, validate_every=2))
    assert curve["valid_mrr"].is_valid().to_pylist() == [False, True, True]


def test_a_split_without_a_target_fact_to_score_is_refused(tmp_path):
    facts = [fact for fact in clinic(10) if fact.visit < 4 or fact.relation == "symptom"]
    with pytest.raises(UserError, match="no valid visit has a fact of the targets"):
        run_folder("recurrence", write_split(tmp_path / "split", facts), tmp_path / "run")
