"""Condensed batches against plain ones, which read every fact and score every candidate."""

import random
from collections import defaultdict

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from cgtkg.model import folding
from cgtkg.model.batches import scoring_batches, training_batches
from cgtkg.model.columns import Columns
from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.frozen import FrozenModel
from cgtkg.model.interface import columns_for
from cgtkg.model.pathsum.model import Pathsum
from cgtkg.model.ranking import (
    answer_ranks,
    batches_for,
    best_candidates,
    condensed_batches,
    reciprocal_ranks,
    score,
)
from cgtkg.model.run import write_ranks
from cgtkg.model.run_tables import beta_table
from cgtkg.model.saving import build_model
from cgtkg.model.split import read_split
from cgtkg.model.training import run_epoch
from cgtkg.schemas.tables.runs import BETAS, CODES, RANKS, TARGETS, TOP
from support.gpu import DEVICE, simulated_gpu
from support.models import CPU, brief, trained


def code(rng):
    return f"{rng.choice('AB')}{rng.randrange(40):02}.{rng.randrange(9)}"


def uneven_records(folder, seed, visits, cohort="all"):
    """Lasting, passing and rare findings, some visits without facts, and a tail of codes in no record."""
    rng, facts = random.Random(seed), set()
    for patient, last in enumerate(visits):
        own = [code(rng) for _ in range(8)]
        for visit in range(1, last + 1):
            if visit == last or rng.random() < 0.9:
                found = [("diagnosis", name) for name in rng.sample(own[8 * visit // (last + 1) :], 1)]
                found += [("diagnosis", rng.choice(["A00.0", "A00.1"])), ("symptom", f"s{rng.randrange(3)}")]
                found += [("medication", f"m{rng.randrange(4)}")] * (rng.random() < 0.5)
                facts |= {(f"p{patient:03}", relation, name, visit) for relation, name in found}
    tail = [("diagnosis", name) for n in range(150) for name in (code(rng), f"C{n % 90:02}.1", f"rare {n}")]
    return write_split(folder, facts, cohort, entities=tail)


def started(name, split, setting="forecast", **changes):
    """A model that has counted, with random weights in place of those that start at zero."""
    dataset = history, asked = read_split(split, setting, CPU)
    model = build_model(name, history.vocabulary, brief(name, **changes))
    model.start(history, asked["train"], asked["valid"])
    for weights in model.parameters():
        weights.data += 0.08 * torch.randn_like(weights)
    return model, dataset


@pytest.mark.parametrize("setting", ["forecast", "today"])
@pytest.mark.parametrize("recent", [1, 4])
def test_folded_facts_add_up_as_the_whole_record_does(recent, setting, tmp_path, monkeypatch):
    monkeypatch.setattr(folding, "RECENT_VISITS", recent)
    history, asked = read_split(uneven_records(tmp_path, recent, [2, 9, 30, 5, 17]), setting, CPU)

    def sums(seen, decayed, times):
        found = defaultdict(lambda: np.zeros(2))
        rows = torch.stack([seen.row, seen.relation, seen.object, seen.lag, decayed, times], 1).tolist()
        for *finding, lag, by_decay, number in rows:
            found[tuple(finding)] += (0.7**lag * by_decay, number)
        return {finding: pytest.approx(tuple(values), rel=1e-12) for finding, values in found.items()}

    for queries in asked.values():
        (whole, *_), (folded, *_) = (
            [batch.timelines for batch in scoring_batches(history, queries, 999, columns)]
            for columns in (None, history.columns)
        )
        ones = torch.ones(len(whole.lag), dtype=torch.float64)
        assert sums(folded, folded.repeats.by_decay(0.7), folded.repeats.times()) == {
            finding: values.expected for finding, values in sums(whole, ones, ones).items()
        }
    assert len(folded.fact) <= len(whole.fact)


@pytest.mark.parametrize("last", [300, 90_000])
def test_folded_repeats_fade_by_a_power_of_their_lag(last):
    visit = torch.cat(
        [torch.randperm(last, generator=torch.manual_seed(0))[:200].sort().values, torch.tensor([last])]
    )
    old = folding.OldFacts(0 * visit, 0 * visit, visit, CPU, is_folded=True)
    recent, _, first, count = old.fold(torch.tensor([0]), torch.tensor([len(visit)]))
    _, fact, place = old.latest(recent, first, count, total=1)
    lags = (last - visit[: fact + 1]).double()
    found = folding.Repeats(old, place, last - visit[fact]).by_power(0.3, 2.0)[:, 0]
    expected = [float(((lags / lags[-1]) ** -power).sum()) for power in (0.3, 2.0)]
    assert found.tolist() == pytest.approx(expected, rel=2e-6)


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    tail = [("diagnosis", f"rare {number}") for number in range(30)]
    split = write_split(tmp_path_factory.mktemp("split"), clinic(4), entities=tail)
    return read_split(split, "forecast", CPU).history.vocabulary


@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(1, 40))
def test_the_members_of_tied_columns_come_in_the_order_of_the_entities(vocabulary, seed, count, kinds):
    torch.manual_seed(seed)
    columns = Columns.shared(vocabulary, torch.randint(kinds, [vocabulary.entity_count]), CPU)
    scores = torch.randint(4, (5, len(columns.entity))).float().log()
    for span, entities in zip(columns.type_ranges, vocabulary.type_ranges, strict=True):
        best, column = scores[:, span].sort(descending=True, stable=True)
        found = columns.best_entities(column[:, :count], best[:, :count], span, count)
        expected, entity = scores[:, columns.of_entity[entities]].sort(descending=True, stable=True)
        assert torch.equal(found[0], entity[:, :count] + entities.start)
        assert torch.equal(found[1], expected[:, :count])


@pytest.mark.parametrize(
    ("name", "setting"),
    [("pathsum", "forecast"), ("pathsum", "today"), ("recurrence", "forecast"), ("trees", "today")],
)
def test_long_records_and_unseen_candidates_score_as_in_plain_batches(name, setting, tmp_path):
    split = uneven_records(tmp_path, 0, [6, 220, 9, 30, 12])
    model, (history, asked) = started(name, split, setting)
    late = asked["test"].where(asked["test"].queries.visit % 20 == 0)
    pairs = zip(batches_for(model, history, late), condensed_batches(model, history, late), strict=True)
    for plain, condensed in pairs:
        entities = torch.arange(plain.candidates.start, plain.candidates.stop)
        found = score(model, condensed)[:, condensed.column_of(entities)]
        torch.testing.assert_close(found, score(model, plain), rtol=0, atol=2e-5)
        assert len(condensed.timelines.fact) < len(plain.timelines.fact)


@pytest.mark.parametrize("seed", range(3))
def test_a_training_step_has_the_loss_and_gradient_of_a_plain_one(seed, tmp_path):
    model, (history, asked) = started("pathsum", uneven_records(tmp_path, seed, [3, 4, 190, 9, 5]))
    some, steps = asked["train"].where(asked["train"].queries.visit % 9 == 2), []
    for columns in (None, columns_for(model, history, some)):
        torch.manual_seed(seed)
        (batch,) = training_batches(history, some, "visit", 256, columns=columns)
        loss = model.loss(batch)
        steps.append((loss, *torch.autograd.grad(loss, list(model.parameters()))))
    assert batch.sizes(batch.parts[0]).max() > 20
    for plain, condensed in zip(*steps, strict=True):
        assert (plain - condensed).norm() <= 2e-5 * plain.norm()


@pytest.mark.parametrize("name", ["pathsum", "recurrence", "popularity"])
def test_a_runs_tables_are_those_of_plain_batches(name, tmp_path):
    model, dataset = trained(name, uneven_records(tmp_path / "split", 1, [3] * 30 + [2] * 400, "3"))
    for folder, condenses in (("condensed", True), ("plain", False)):
        model.condenses = condenses
        (tmp_path / folder).mkdir()
        write_ranks(model, dataset, tmp_path / folder)
    for table in (RANKS, TOP, BETAS, TARGETS, CODES):
        found, expected = (table.read(tmp_path / folder).to_pydict() for folder in ("condensed", "plain"))
        for column, values in expected.items():
            rounded = column in ("probability", "beta") or column.startswith("au")
            assert found[column] == (pytest.approx(values, abs=1e-4) if rounded else values), column


def test_a_frozen_model_passes_on_condensed_batches(tmp_path):
    model, (history, asked) = started("pathsum", uneven_records(tmp_path, 0, [6, 150, 9, 30, 12]))
    frozen = FrozenModel(history.vocabulary, model, history)
    found, expected = (reciprocal_ranks(one, history, asked["test"])[1] for one in (frozen, model))
    assert frozen.condenses
    assert torch.equal(found, expected)


def test_a_gpu_is_not_waited_for_while_condensed_batches_are_ranked(tmp_path, monkeypatch):
    monkeypatch.setattr(folding, "RECENT_VISITS", 2)
    split = uneven_records(tmp_path, 0, [3, 9, 5])
    with simulated_gpu() as gpu:
        history, asked = read_split(split, "forecast", DEVICE)
        model = build_model("pathsum", history.vocabulary, brief("pathsum")).to(DEVICE)
        batch = next(condensed_batches(model, history, asked["test"]))
        gpu.waits.clear()
        scores = score(model, batch)
        answer_ranks(batch, scores), best_candidates(batch, scores, 60)
        assert not gpu.waits
    assert len(batch.timelines.repeats.place)
    assert batch.columns.are_shared(batch.candidates)


def test_a_subclass_is_given_plain_batches():
    class Variant(Pathsum):
        pass

    assert Pathsum.condenses
    assert not Variant.condenses


class Work(TorchDispatchMode):
    """Counts the numbers that torch's operations write."""

    numbers = 0

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        result = operation(*arguments, **(keywords or {}))
        if not operation.is_view:
            self.numbers += sum(leaf.numel() for leaf in tree_leaves(result) if torch.is_tensor(leaf))
        return result


def work_of(name, split):
    dataset = history, asked = read_split(split, "forecast", CPU)
    model = build_model(name, history.vocabulary, brief(name))
    with Work() as training:
        model.start(history, asked["train"], asked["valid"])
        if name == "pathsum":
            run_epoch(model, dataset, model.optimiser(model.settings))
    with Work() as scoring:
        write_ranks(model, dataset, split)
    return np.array([training.numbers, scoring.numbers])


@pytest.mark.parametrize("name", ["pathsum", "recurrence", "trees"])
def test_work_grows_in_step_with_a_records_length(name, tmp_path, monkeypatch):
    monkeypatch.setattr(folding, "RECENT_VISITS", 4)
    short, long = (work_of(name, write_split(tmp_path / str(n), clinic(3, n), "all")) for n in (210, 840))
    assert (long / short < 4.6).all()


def test_candidates_that_training_never_saw_add_little_work(tmp_path):
    tail = [("diagnosis", f"rare {number}") for number in range(5000)]
    few, many = (
        work_of("pathsum", write_split(tmp_path / str(n), clinic(400), entities=tail[:n]))
        for n in (100, 5000)
    )
    assert (many / few < 1.3).all()


def test_unseen_codes_cost_a_step_one_lean_column_per_known_category(tmp_path):
    rng = random.Random(0)
    known = [f"{letter}{number:02}.0" for letter in "ABC" for number in range(100)]
    facts = {(f"p{n}", "diagnosis", rng.choice(known), visit) for n in range(1500) for visit in (1, 2, 3)}
    found = []
    for digits in ("", "123"):
        tail = [("diagnosis", name[:-1] + digit) for name in known for digit in digits]
        split = write_split(tmp_path / f"tail{digits}", facts, "3", entities=tail)
        model, (history, asked) = started("pathsum", split, embedded=50)
        columns = columns_for(model, history, asked["train"])
        batch = next(training_batches(history, asked["train"], "visit", 512, columns=columns))
        with Work() as step:
            model.loss(batch).backward()
        found.append((step.numbers, batch.parts[0].shape.numel()))
    numbers, scores = np.diff(found, axis=0)[0]
    assert scores == len(batch) * len(known)
    assert numbers / scores < 66


def test_a_runs_betas_take_no_pass_of_their_own_over_the_ranked_splits(tmp_path, monkeypatch):
    model, dataset = started("pathsum", write_split(tmp_path, clinic(40)))
    history, asked = dataset
    expected = beta_table(model.eval(), history, {name: one.answered() for name, one in asked.items()})
    read, channels = [], model._channels
    monkeypatch.setattr(model, "_channels", lambda batch: read.append(len(batch)) or channels(batch))
    write_ranks(model, dataset, tmp_path)
    passes = [asked["train"].answered(), asked["valid"], asked["test"], asked["test"]]
    assert sum(read) == sum(len(one.queries.subject) for one in passes)
    for column, values in BETAS.read(tmp_path).to_pydict().items():
        assert values == pytest.approx(expected[column].to_pylist(), abs=1e-6)
