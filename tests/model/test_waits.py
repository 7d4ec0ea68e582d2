"""Ranking on a GPU: how large its batches are, and that the CPU need not wait between them."""

import pytest
import torch

from cgtkg.model.check_gpu import copy_for
from cgtkg.model.classification import write_classification
from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.frozen import FrozenModel
from cgtkg.model.pooled import Known, PooledModel
from cgtkg.model.ranking import batches_for, mean_reciprocal_ranks
from cgtkg.model.run_tables import beta_table, rank_split
from cgtkg.model.saving import build_model
from cgtkg.model.split import read_split
from cgtkg.model.thresholds import Thresholds
from cgtkg.schemas.study.models import CATALOGUE
from support.gpu import DEVICE, simulated_gpu
from support.models import CPU, brief, trained

WITHOUT_LIGHTGBM = [
    name for name, entry in CATALOGUE.items() if not (entry.variant_of or entry.pooled or name == "trees")
]


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return write_split(tmp_path_factory.mktemp("split"), clinic(6), targets=["diagnosis"])


def further_waits(gpu, model, work):
    """The waits that `work` adds when its three queries take three batches and not one, by their lines."""
    counted = []
    for size in (3, 1):
        model.scoring_batch_size = size
        gpu.waits.clear()
        work()
        counted.append(gpu.waits.copy())
    assert counted[0], "the waits are not being counted"
    return counted[1] - counted[0]


def untrained(name, history):
    model = build_model(name, history.vocabulary, brief(name)).to(history.device)
    model.attach(history)
    return model


@pytest.mark.parametrize("name", WITHOUT_LIGHTGBM)
def test_ranking_does_not_wait_for_each_batch(name, split):
    with simulated_gpu(gigabytes=1) as gpu:
        history, asked = read_split(split, "forecast", DEVICE)
        model = untrained(name, history)
        assert not further_waits(gpu, model, lambda: rank_split(model, history, asked["valid"], "valid"))


@pytest.mark.parametrize("kind", ["own", "pooled", "frozen"])
def test_nor_do_validation_and_the_betas_nor_a_model_in_another_vocabulary(kind, split, tmp_path):
    with simulated_gpu(gigabytes=1) as gpu:
        history, asked = read_split(split, "forecast", DEVICE)
        model, vocabulary, valid = untrained("pathsum", history), history.vocabulary, asked["valid"]
        if kind == "frozen":
            model = FrozenModel(vocabulary, model, history)
        if kind == "pooled":
            known = Known.of(vocabulary)
            inner = build_model("pathsum", vocabulary.narrowed(*known.within(vocabulary)), model.settings)
            model = PooledModel(vocabulary, inner, known).to(DEVICE)
            model.attach(history)

        def rank():
            mean_reciprocal_ranks(model, history, valid)
            beta_table(model, history, {"valid": valid})

        assert not further_waits(gpu, model, rank)
        ranked = rank_split(model, history, valid, "valid")
        thresholds = Thresholds.fit(vocabulary, ranked.shortlists)
        waits = further_waits(
            gpu, model, lambda: write_classification(tmp_path, model, history, valid, ranked, thresholds)
        )
    assert waits.total() == 2


@pytest.mark.parametrize("name", ["recurrence", "uniform-walk"])
def test_the_ranks_that_come_back_are_the_cpus(name, split):
    model, (on_cpu, asked) = trained(name, split)
    expected = rank_split(copy_for(on_cpu, name, model), on_cpu, asked["test"], "test")
    with simulated_gpu():
        history = read_split(split, "forecast", DEVICE).history
        found = rank_split(copy_for(history, name, model), history, asked["test"], "test")
    assert found.ranks.equals(expected.ranks)
    torch.testing.assert_close(found.shortlists, expected.shortlists)


@pytest.mark.parametrize(("device", "gigabytes", "size"), [(CPU, 80, 2), (DEVICE, 1, 2), (DEVICE, 17, 8)])
def test_batches_grow_with_the_free_memory_and_then_stay(split, monkeypatch, device, gigabytes, size):
    with simulated_gpu(gigabytes), monkeypatch.context() as patch:
        history, asked = read_split(split, "forecast", device)
        model = untrained("popularity", history)
        model.scoring_batch_size = 2
        assert len(next(batches_for(model, history, asked["train"]))) == size
        patch.setattr(torch.cuda, "mem_get_info", lambda _: (0, 0))
        assert len(next(batches_for(model, history, asked["train"]))) == size
