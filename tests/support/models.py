"""Models trained briefly on a small split folder."""

import torch

from cgtkg.model.ranking import batches_for, score
from cgtkg.model.run import write_run
from cgtkg.model.saving import build_model
from cgtkg.model.split import read_split
from cgtkg.model.training import train
from cgtkg.schemas.study.models import CATALOGUE
from cgtkg.schemas.study.models.training import Training
from cgtkg.schemas.tables.runs import RunKey
from cgtkg.schemas.tables.splits import Cohort

CPU = torch.device("cpu")


def brief(name, **changes):
    """The model's defaults, cut to two epochs and keeping what those taught it."""
    defaults = CATALOGUE[name].defaults
    short = {"epochs": 2} if isinstance(defaults, Training) else {}
    if name == "pathsum":
        short |= {"margin": 0, "fewest_steps": 2}
    return defaults.model_validate(defaults.model_dump() | short | changes)


def trained(name, split, setting="forecast", seed=0, **changes):
    dataset = read_split(split, setting, CPU)
    model = build_model(name, dataset.history.vocabulary, brief(name, **changes), seed)
    train(model, dataset, seed)
    return model, dataset


def run_folder(name, split, folder, setting="forecast", seed=0, **changes):
    key = RunKey(Cohort.read(split).name, name, setting, seed)
    write_run(split, folder, key, brief(name, **changes), "cpu", folder.with_suffix(".checkpoint"))
    return folder


def scores_of(model, dataset, split="test"):
    """{(subject, relation, visit): its row of scores}, in dense ids."""
    model.attach(dataset.history)
    rows = {}
    for batch in batches_for(model, dataset.history, dataset.asked[split]):
        rows |= zip(map(tuple, torch.stack(batch.queries, 1).tolist()), score(model, batch), strict=True)
    return rows
