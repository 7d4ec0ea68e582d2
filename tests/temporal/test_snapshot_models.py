import pytest
import torch

from cgtkg.model.batches import QuerySet, training_batches
from cgtkg.model.contract.splits import clinic, events, write_benchmark_split, write_split
from cgtkg.model.history import Queries
from cgtkg.model.ranking import batches_for, mean_reciprocal_rank, score
from cgtkg.model.saving import load_model
from cgtkg.model.split import read_split
from cgtkg.model.static.dropout import ByteDropout
from cgtkg.model.temporal.static_graph import StaticGraph
from cgtkg.model.temporal.tirgn import earlier_relations
from support.models import CPU, run_folder, scores_of, trained

FACTS = clinic(patients=30)
ENTITIES = sorted({(fact.relation, fact.entity) for fact in FACTS})


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return write_split(tmp_path_factory.mktemp("split"), FACTS)


@pytest.mark.parametrize("name", ["regcn", "cen", "tirgn", "cenet", "daemon", "sacn"])
def test_it_learns_more_than_what_is_common(name, split):
    def mrr(name, **changes):
        model, dataset = trained(name, split, **changes)
        return mean_reciprocal_rank(model, dataset.history, dataset.asked["test"])

    longer = {"epochs": 20, "validate_every": 5, "learning_rate": 0.01}
    assert mrr(name, **longer) > mrr("popularity") + 0.05


def test_a_patients_second_node_evolves_as_their_node_in_the_graph(split):
    model, dataset = trained("regcn", split)
    batch = next(batches_for(model, dataset.history, dataset.asked["test"]))
    evolved = model.evolve(batch)
    torch.testing.assert_close(evolved.subject, evolved.nodes[batch.queries.subject])


@pytest.mark.parametrize("name", ["regcn", "cen", "tirgn", "daemon"])
def test_todays_symptoms_change_that_patients_scores_and_no_others(name, split, tmp_path):
    model, dataset = trained(name, split, "today")
    kept = [fact for fact in FACTS if (fact.patient, fact.relation, fact.visit) != ("p0001", "symptom", 4)]
    without = read_split(write_split(tmp_path, kept, entities=ENTITIES), "today", CPU)
    before, after = scores_of(model, dataset), scores_of(model, without)
    changed = {query[0] for query in before if not torch.allclose(before[query], after[query], atol=1e-5)}
    assert changed == {model.vocabulary.entity_count + 1}


@pytest.mark.parametrize(("setting", "visit"), [("forecast", 5), ("forecast", 9), ("today", 1)])
@pytest.mark.parametrize("name", ["cen", "tirgn", "daemon"])
def test_it_scores_a_visit_number_that_training_never_had(name, setting, visit, split):
    model, dataset = trained(name, split, setting, epochs=1)
    subject, relation, visits = dataset.asked["test"].queries
    queries = Queries(subject, relation, torch.full_like(visits, visit))
    asked = QuerySet.of(dataset.asked["test"].facts().take(slice(0)), queries)
    for batch in batches_for(model, dataset.history, asked):
        torch.testing.assert_close(score(model, batch).exp().sum(1), torch.ones(len(batch)))


@pytest.mark.parametrize("name", ["tirgn", "cenet", "sacn"])
def test_a_batch_of_one_query_can_be_learnt(name, tmp_path):
    model, _ = trained(name, write_split(tmp_path, clinic(3), targets=["diagnosis"]), batch_size=1, epochs=1)
    assert all(weights.isfinite().all() for weights in model.state_dict().values())


def test_every_length_of_cen_is_trained_though_the_history_is_shorter(split):
    model, dataset = trained("cen", split, epochs=1, history_length=5)
    model.zero_grad()
    model.loss(next(training_batches(dataset.history, dataset.asked["train"], "time", 99))).backward()
    assert all(decoder.convolve[2].weight.grad.any() for decoder in model.decoders)


def test_tirgn_knows_which_relations_joined_a_pair_on_earlier_days(tmp_path):
    dataset = read_split(write_benchmark_split(tmp_path, events()), "forecast", CPU)
    facts = torch.stack(dataset.history.facts, 1).tolist()
    for batch in training_batches(dataset.history, dataset.asked["train"], "time", 99):
        pairs = torch.stack([batch.queries.subject[batch.answers.row], batch.answers.entity], 1).tolist()
        expected = [
            {r for s, r, o, day in facts if [s, o] == pair and day < batch.last_visit} for pair in pairs
        ]
        assert [set(row.nonzero()[:, 0].tolist()) for row in earlier_relations(batch)] == expected


@pytest.mark.parametrize("name", ["regcn", "cen", "tirgn"])
def test_mixed_precision_gives_nearly_the_same_loss_and_a_gradient(name, tmp_path):
    benchmark = write_benchmark_split(tmp_path, events())
    model, (history, asked) = trained(name, benchmark)
    batch = next(training_batches(history, asked["train"], "time", 512))
    exact = model.eval().loss(batch)
    model.settings = model.settings.model_copy(update={"mixed_precision": True})
    model.zero_grad()
    (rounded := model.loss(batch)).backward()
    assert 0 < abs(rounded.item() - exact.item()) < 0.02 * exact.item()
    assert model.nodes.grad.abs().sum() > 0


@pytest.mark.parametrize("name", ["regcn", "tirgn"])
def test_the_loss_is_that_of_the_scores(name, split):
    model, (history, asked) = trained(name, split)
    batch = next(training_batches(history, asked["train"], "time", 512))
    logs = model.eval().log_probabilities(batch)
    at_answers = torch.cat([cells[batch.truth(part)] for part, cells in zip(batch.parts, logs, strict=True)])
    torch.testing.assert_close(model.loss(batch), -at_answers.mean())


@pytest.mark.parametrize("rate", [0.1, 0.25, 0.7, 0.999])
def test_byte_dropout_drops_its_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    ones = torch.ones(999, 1001)
    dropped = ByteDropout(rate)(ones)
    assert (dropped == 0).float().mean(0).mean().item() == pytest.approx(rate, abs=0.005)
    assert dropped.mean().item() == pytest.approx(1, abs=0.05)
    assert ByteDropout(rate).eval()(ones) is ones


def test_a_static_graph_shares_the_parts_of_names():
    names = ["Police_(Kenya)", "Police (Peru)", "Citizen_(Kenya)", "Citizen_(Peru)", "Peru"]
    graph = StaticGraph(names, width=4)
    assert graph.part_count == 4
    vectors = graph(torch.randn(4, 4))
    torch.testing.assert_close(vectors[0] - vectors[1], vectors[2] - vectors[3])
    assert len(vectors.unique(dim=0)) == len(names)


def test_a_model_with_a_static_graph_loads_as_it_was_trained(tmp_path):
    benchmark = write_benchmark_split(tmp_path, events())
    loaded = load_model(run_folder("regcn", benchmark, tmp_path / "run", static_graph=True))
    model, dataset = trained("regcn", benchmark, static_graph=True)
    loaded.attach(dataset.history)
    assert loaded.static_graph
    torch.testing.assert_close(scores_of(loaded, dataset), scores_of(model, dataset))
