"""The beam and REINFORCE, against every walk of a small graph taken one at a time."""

from collections import defaultdict
from itertools import product

import pytest
import torch

from cgtkg.model.batches import scoring_batches, training_batches
from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.ranking import best_candidates, score
from cgtkg.model.saving import build_model
from cgtkg.model.split import read_split
from cgtkg.model.walk.beam import PATHS_SHOWN, Walks
from cgtkg.model.walk.edges import NO_EDGE, Actions, Position
from cgtkg.model.walk.memory import Memory
from cgtkg.model.walk.products import linear, row_products
from support.models import brief, trained

SMALL = {"entity_dimension": 4, "relation_dimension": 4, "time_dimension": 2, "hidden_dimension": 4}


@pytest.fixture(scope="module", params=product(["rl4tkgr", "titer"], [True, False]), ids=str)
def walker(request, tmp_path_factory):
    split = write_split(tmp_path_factory.mktemp("split"), clinic(patients=6))
    name, peers = request.param
    changes = SMALL | {"actions": 6, "same_relation": 3, "learning_rate": 0.1, "peers": peers}
    model, (history, asked) = trained(name, split, **changes)
    return model, next(scoring_batches(history, asked["test"].answered(), 2))


def every_walk(model, batch, row):
    """(trail, end, probability, reward) of each. A trail has each hop's slot and edge."""

    def continued(walks, trail, so_far, hops_left):
        actions = model.edges.actions(batch.queries.take(walks.row), walks.position, hops_left)
        step = model.step(walks.state, walks.position, actions, batch.last_visit)
        probabilities = step.probabilities()
        for choice in actions.allowed[0].nonzero():
            longer = (*trail, (int(choice), int(actions.edge[0, choice])))
            probability = so_far * probabilities[0, choice[0]]
            if hops_left:
                moved = walks._replace(state=step.state).move(actions, torch.tensor([0]), choice)
                yield from continued(moved, longer, probability, hops_left - 1)
            else:
                reward = model.reward(batch, walks.row, actions)[0, choice[0]]
                yield longer, int(actions.node[0, choice]), probability, reward

    query = batch.queries.take(slice(row, row + 1))
    start = Walks.start(query, model.begin(query, "full"), model.edges.stay)
    return list(continued(start._replace(row=torch.tensor([row])), (), 1.0, model.settings.hops - 1))


def change(model, monkeypatch, **settings):
    monkeypatch.setattr(model, "settings", model.settings.model_copy(update=settings))


@torch.no_grad()
@pytest.mark.parametrize("beam", [100, 7])
def test_a_score_sums_the_walks_that_the_beam_keeps(walker, beam, monkeypatch):
    model, batch = walker
    change(model, monkeypatch, beam=beam)
    expected = torch.zeros(len(batch), model.vocabulary.node_count)
    for row in range(len(batch)):
        walks, beginnings = every_walk(model, batch, row), defaultdict(float)
        assert sum(walk[2] for walk in walks) == pytest.approx(1)
        for trail, _, probability, _ in walks:
            beginnings[trail[:2]] += probability
        assert 7 < len(beginnings) <= 100
        kept = sorted(beginnings, key=beginnings.get)[-beam:]
        for trail, end, probability, _ in walks:
            expected[row, end] += probability * (trail[:2] in kept)
    torch.testing.assert_close(score(model, batch).exp(), expected[:, batch.candidates])


@torch.no_grad()
@pytest.mark.parametrize("asked_before", ["full", "without_history", "quick"])
def test_the_other_decoder_takes_each_candidates_likeliest_walk(walker, asked_before, monkeypatch):
    model, batch = walker
    change(model, monkeypatch, validation_beam=1)
    expected = torch.zeros(len(batch), model.vocabulary.node_count)
    for row in range(len(batch)):
        for _, end, probability, _ in every_walk(model, batch, row):
            expected[row, end] = max(expected[row, end], probability)
    score(model, batch, asked_before)
    torch.testing.assert_close(score(model, batch, "best_path").exp(), expected[:, batch.candidates])


@torch.no_grad()
def test_reasons_are_the_likeliest_paths_and_lead_from_the_patient_to_the_answer(walker):
    model, batch = walker
    facts = batch.history.facts
    candidates = best_candidates(batch, score(model, batch), 3).entity
    attributions = model.explain(batch, candidates)
    for row, own in enumerate(candidates.tolist()):
        paths = defaultdict(lambda: defaultdict(float))
        for trail, end, probability, _ in every_walk(model, batch, row):
            paths[end][tuple(edge for _, edge in trail if edge != NO_EDGE)] += float(probability)
        for candidate in own:
            weights = []
            for path in attributions.path[
                (attributions.row == row) & (attributions.candidate == candidate)
            ].unique():
                hops, at = attributions.path == path, batch.queries.subject[row]
                for fact, backwards in zip(
                    attributions.fact[hops], attributions.backwards[hops], strict=True
                ):
                    head, tail = (facts.subject[fact], facts.object[fact])[:: -1 if backwards else 1]
                    assert head == at
                    at = tail
                assert at == candidate
                weights.append(float(attributions.weight[hops][0]))
            assert weights == pytest.approx(sorted(paths[candidate].values(), reverse=True)[:PATHS_SHOWN])


def test_the_sampled_gradient_is_that_of_the_expected_reward(walker, monkeypatch):
    model, batch = walker
    change(model, monkeypatch, rollouts=20_000, entropy_weight=0)

    def direction(value):
        gradients = torch.autograd.grad(value, list(model.parameters()))
        return torch.nn.functional.normalize(torch.cat([part.flatten() for part in gradients]), dim=0)

    walks = [walk for row in range(len(batch)) for walk in every_walk(model, batch, row)]
    exact = direction(sum(probability * reward for _, _, probability, reward in walks))
    torch.manual_seed(0)
    assert direction(-model.loss(batch)) @ exact > 0.995


def whole_actions(embedding, position):
    relation, node, lag = position
    nodes = embedding.nodes[embedding.row_of[node]]
    return torch.cat([embedding.relations[relation], nodes, embedding.time(lag)], dim=1)


def with_gradients(result, inputs):
    return [result, *torch.autograd.grad(result.sin().sum(), inputs)]


def test_shared_memories_and_actions_give_what_torchs_lstm_gives_each_walk(walker):
    embedding, lstm = walker[0].embedding, walker[0].lstm
    torch.manual_seed(0)
    position = Position(*torch.randint(3, (3, 40)))
    path, cell = (torch.randn(5, lstm.hidden_size, requires_grad=True) for _ in range(2))
    memory = Memory(path, cell, torch.randint(5, (40,)))
    found = memory.after(lstm, embedding.action(position)).of_walks()
    expected = lstm(whole_actions(embedding, position), memory.of_walks())
    inputs = [path, cell, *lstm.parameters(), *embedding.parameters()]
    results = [with_gradients(torch.cat(state), inputs) for state in (found, expected)]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(memory.after(lstm, embedding.action(position)).of_walks(), expected)


def test_a_large_product_is_the_linear_layers():
    torch.manual_seed(0)
    inputs = [(torch.randn(shape) / 10).requires_grad_() for shape in [(515, 100), (220, 100), (220,)]]
    results = [with_gradients(layer(*inputs), inputs) for layer in (linear, torch.nn.functional.linear)]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("short_table", [0, 1000])
def test_matching_through_tables_equals_the_dot_product_with_each_action(walker, short_table, monkeypatch):
    monkeypatch.setattr("cgtkg.model.walk.products.SHORT_TABLE", short_table)
    model, batch = walker
    embedding = model.embedding
    torch.manual_seed(0)
    highest = (model.edges.stay + 1, model.vocabulary.node_count, batch.last_visit + 1, 1, 1, 1)
    actions = Actions(*(torch.randint(high, (70, 5)) for high in highest))
    wanted = torch.randn(70, 2, embedding.width, requires_grad=True)
    every = whole_actions(embedding, actions.take(torch.arange(350) // 5, torch.arange(350) % 5))
    every = every.view(70, 5, -1)
    results = []
    for scores in (sum(embedding.match(wanted.unbind(1), actions, batch.last_visit)), wanted @ every.mT):
        results.append([scores, *torch.autograd.grad(scores.sin().sum(), [wanted, *embedding.parameters()])])
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("short_table", [0, 1000])
@pytest.mark.parametrize("walks", [9, 700])
def test_a_beams_shared_step_equals_the_step_of_training(walker, walks, short_table, monkeypatch):
    monkeypatch.setattr("cgtkg.model.walk.products.SHORT_TABLE", short_table)
    model, batch = walker
    torch.manual_seed(0)
    highest = (len(batch), 2, model.vocabulary.node_count, 2)
    row, *position = (torch.randint(high, (walks,)) for high in highest)
    position = Position(*position)
    results = []
    for learning in (True, False):
        with torch.set_grad_enabled(learning):
            actions = model.edges.actions(batch.queries.take(row), position, 2)
            actions = actions._replace(lag=actions.lag.clamp(0, batch.last_visit))
            state = model.begin(batch.queries, "full").take(row)
            results.append(model.step(state, position, actions, batch.last_visit).channels)
    torch.testing.assert_close(*results)


def test_long_tables_give_a_step_the_same_dense_gradients(walker, monkeypatch):
    model, batch = walker
    results = []
    for short_table in (0, 1000):
        monkeypatch.setattr("cgtkg.model.walk.products.SHORT_TABLE", short_table)
        torch.manual_seed(0)
        results.append(torch.autograd.grad(model.loss(batch), list(model.parameters())))
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("picked", [1, 199, 200, 300])
def test_rows_may_be_picked_in_any_order_and_more_often_than_the_table_has_rows(picked):
    torch.manual_seed(0)
    inputs = vectors, table = [torch.randn(shape, requires_grad=True) for shape in [(3, 2, 20), (200, 20)]]
    rows = torch.randint(200, (3, picked))
    products = row_products(vectors, table, rows), vectors @ table[rows].mT
    torch.testing.assert_close(*(with_gradients(one, inputs) for one in products), rtol=1e-4, atol=1e-4)


def test_a_step_with_long_tables_keeps_to_the_models_device(tmp_path, monkeypatch):
    monkeypatch.setattr("cgtkg.model.walk.products.SHORT_TABLE", 0)
    history, asked = read_split(write_split(tmp_path, clinic(patients=6)), "today", torch.device("meta"))
    model = build_model("rl4tkgr", history.vocabulary, brief("rl4tkgr", peers=False)).to("meta")
    model.attach(history)
    model.loss(next(training_batches(history, asked["train"], model.unit, 8))).backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters())
