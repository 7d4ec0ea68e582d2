from types import SimpleNamespace

import torch

from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.history import History
from cgtkg.model.ranking import batches_for
from cgtkg.model.split import visit_details
from cgtkg.model.temporal.neighbourhoods import Neighbourhoods
from cgtkg.pipelines.releases.without_patients import _serving_runs
from cgtkg.schemas.tables.runs import RunKey
from cgtkg.schemas.tables.splits import SPLIT_VISITS
from support.models import CPU, scores_of, trained


def test_a_graph_holds_the_nearest_other_records_as_they_were_before_the_visit(tmp_path):
    # The first patient is for validation, the second for test, and the rest train.
    records = {
        "a": ["z", "z"],
        "b": ["pq", "z"],
        "c": ["pqr", "x"],
        "d": ["pst", "x"],
        "e": ["u", "pqy"],
    }
    facts = [
        (patient, "diagnosis", code, visit)
        for patient, visits in records.items()
        for visit, codes in enumerate(visits, start=1)
        for code in codes
    ]
    model, dataset = trained("daemon", write_split(tmp_path, facts, "all"))
    batch = next(batches_for(model, dataset.history, dataset.asked["test"]))
    names = model.vocabulary.entities["name"].to_pylist()

    def reached(peers):
        graphs = Neighbourhoods(dataset.history, model.training_facts.numpy(), 10, peers, 0).of(batch)
        linked = graphs.snapshots[0].degree.flatten()[graphs.node_of[0]] > 1
        return "".join(name for name, is_linked in zip(names, linked, strict=True) if is_linked)

    assert [reached(peers) for peers in (1, 2, 3)] == ["pqr", "pqrst", "pqrst"]


def test_sampled_peers_lead_to_what_the_nearest_never_had(tmp_path):
    records = [["z", "z"], ["pqs", "z"], *[["pq", "z"]] * 6, *[["pr", "z"]] * 20, *[["u", "z"]] * 20]
    facts = [
        (f"{patient:03}", "diagnosis", code, visit)
        for patient, visits in enumerate(records)
        for visit, codes in enumerate(visits, start=1)
        for code in codes
    ]
    model, dataset = trained("daemon", write_split(tmp_path, facts, "all"))
    names = model.vocabulary.entities["name"].to_pylist()
    batch = next(batches_for(model, dataset.history, dataset.asked["test"]))

    def reached(sampled_share):
        near = Neighbourhoods(dataset.history, model.training_facts.numpy(), 10, 4, sampled_share)
        graphs = near.of(batch)
        linked = graphs.snapshots[0].degree.flatten()[graphs.node_of[0]] > 1
        return "".join(name for name, is_linked in zip(names, linked, strict=True) if is_linked)

    assert (reached(0), reached(0.5)) == ("pqs", "pqrs")


def test_new_patients_records_alone_give_the_scores_of_the_evaluation(tmp_path):
    model, dataset = trained("daemon", write_split(tmp_path, clinic(30, visits=range(2, 6)), "all"))
    facts = dataset.history.facts
    facts = facts.take(torch.isin(facts.subject, dataset.asked["test"].queries.subject))
    none = torch.zeros(len(facts.subject), dtype=torch.bool)
    visits = visit_details(model.vocabulary, SPLIT_VISITS.read(tmp_path))
    alone = History(model.vocabulary, "forecast", facts, visits, training=none, late=none, device=CPU)
    torch.testing.assert_close(scores_of(model, dataset._replace(history=alone)), scores_of(model, dataset))


def test_a_release_without_patients_leaves_it_out_as_its_weights_hold_records(tmp_path):
    keys = [RunKey("4", name, "forecast", 0) for name in ("daemon", "popularity")]
    release = SimpleNamespace(folder=tmp_path, card=SimpleNamespace(runs=[key.path for key in keys]))
    study = SimpleNamespace(cohorts=["4"], run_keys=lambda cohort: keys, benchmark=False, plugins=[])
    assert _serving_runs(release, study) == keys[1:]
