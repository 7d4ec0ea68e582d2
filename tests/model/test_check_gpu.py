"""The check passes a device that only rounds otherwise, and fails one that has other weights."""

from functools import cache

import pytest
import torch
from click.testing import CliRunner

from cgtkg.assets.cli import cgtkg
from cgtkg.model import agreement, check_gpu
from cgtkg.model.agreement import compare, sample_of
from cgtkg.model.check_gpu import brief, copy_for
from cgtkg.model.contract.fitting import fit
from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.split import read_split
from cgtkg.model.tensors import bytes_as_tensor, tensor_as_bytes
from cgtkg.schemas.errors import UserError
from cgtkg.schemas.study.models import CATALOGUE
from support.application import built_splits, clinic_rows
from support.gpu import DEVICE, simulated_gpu

MODELS = [name for name, entry in CATALOGUE.items() if not (entry.variant_of or entry.pooled)]


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return write_split(tmp_path_factory.mktemp("split"), clinic(24))


@pytest.fixture(scope="module")
def fitted(split):
    """Each model as the check trains it: with its defaults, for one epoch."""
    return cache(lambda name: fit(name, brief(CATALOGUE[name].defaults), split, "forecast"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    keys = "cohorts: [4, all]\nmodels: [recurrence]"
    return built_splits(tmp_path_factory.mktemp("study"), keys, clinic_rows(100)).output / "splits"


def shuffle(model):
    """Shuffle each of the learned weights, and for a model that has none, its counts or its leaves."""
    if hasattr(model, "forest"):
        lines = tensor_as_bytes(model.forest).decode().split("\n")
        for place, line in enumerate(lines):
            if line.startswith("leaf_value="):
                lines[place] = "leaf_value=" + " ".join(reversed(line.partition("=")[2].split()))
        model.forest = bytes_as_tensor("\n".join(lines).encode())
        return
    for weights in [*model.parameters()] or [model.counts]:
        weights.detach().copy_(weights.detach().flatten()[torch.randperm(weights.numel())].view_as(weights))


@pytest.mark.parametrize("name", MODELS)
def test_a_device_that_rounds_and_breaks_ties_otherwise_agrees(name, split, fitted):
    model, (on_cpu, asked) = fitted(name)
    with simulated_gpu():
        history = read_split(split, "forecast", DEVICE).history
        tried, reference = (copy_for(one, name, model) for one in (history, on_cpu))
        found = compare(tried, history, reference, on_cpu, asked["valid"].answered())
    assert (found.scores, found.ranks) == (1, 1)


@pytest.mark.parametrize("name", [name for name in MODELS if name != "uniform-walk"])
def test_shuffled_weights_disagree(name, fitted):
    model, (history, asked) = fitted(name)
    tried, reference = (copy_for(history, name, model) for _ in range(2))
    shuffle(tried)
    found = compare(tried, history, reference, history, asked["valid"].answered())
    assert found.scores < 0.5
    assert not found.holds


def test_right_scores_with_wrong_ranks_disagree(fitted, monkeypatch):
    model, (history, asked) = fitted("recurrence")
    answer_ranks = agreement.answer_ranks
    monkeypatch.setattr(agreement, "answer_ranks", lambda batch, scores: answer_ranks(batch, -scores))
    found = compare(model, history, model, history, asked["valid"].answered())
    assert (found.scores, found.holds) == (1, False)


def test_a_large_split_is_sampled_from_end_to_end(tmp_path):
    asked = read_split(write_split(tmp_path, clinic(120)), "forecast", torch.device("cpu")).asked["train"]
    subjects = sample_of(asked, entities=10**6).queries.subject
    assert len(subjects) == 100
    assert subjects[[0, -1]].tolist() == asked.queries.subject[[0, -1]].tolist()


def test_the_command_prints_a_row_per_model_and_no_patients_value(built):
    models = ["--model=pathsum", "--model=Recurrence", "--model=distmult"]
    with simulated_gpu():
        result = CliRunner().invoke(cgtkg, ["check-gpu", str(built / "CG-TKG-all"), *models])
    assert result.exit_code == 0, result.exception
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in result.stdout.splitlines()[4:6]]
    assert [(row[0], row[-1]) for row in rows] == [("pathsum", "agrees"), ("recurrence", "agrees")]
    assert float(rows[0][1]) > 0 < float(rows[0][2])
    assert "distmult is not checked: " in result.stdout
    assert not any(value in result.output for value in ("P00", "disease", "drug", "complaint"))


def test_a_model_that_disagrees_or_fails_gives_a_non_zero_exit(built, monkeypatch, capsys):
    def faulty_copy(history, name, trained):
        model = copy_for(history, name, trained)
        if history.device == DEVICE and name == "pathsum":
            shuffle(model)
        if name == "recurrence":
            raise RuntimeError("P0001")
        return model

    monkeypatch.setattr(check_gpu, "copy_for", faulty_copy)
    models = ["--model=pathsum", "--model=recurrence", "--model=popularity"]
    monkeypatch.setattr("sys.argv", ["check_gpu", str(built / "CG-TKG-4"), *models])
    with simulated_gpu(), pytest.raises(SystemExit, match=r"fails for pathsum, recurrence\."):
        check_gpu.main()
    printed = capsys.readouterr().out
    assert all(verdict in printed for verdict in ("DISAGREES", "FAILS: RuntimeError", "| agrees"))
    assert "P0001" not in printed


def test_the_studys_own_models_come_first_and_one_fixed_alpha_stands_for_all():
    names = check_gpu.distinct_models(["trees", "rl4tkgr-alpha-0.5", "mine"])
    assert names[:2] == ["trees", "mine"]
    assert set(MODELS) < set(names)
    assert [name for name in names if "alpha" in name or "no-reward" in name] == ["rl4tkgr-no-reward"]


def test_checking_nothing_is_no_pass(built):
    with pytest.raises(UserError, match="No model was checked"):
        check_gpu.check_gpu(built / "CG-TKG-all", ["distmult"], "cpu")
    with pytest.raises(UserError, match="not a split folder"):
        check_gpu.check_gpu(built)
