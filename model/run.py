"""One run: from a split folder to a model folder."""

import shutil
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.errors import UserError
from ..schemas.store.manifest import Summary
from ..schemas.study.experiment import Device
from ..schemas.study.models.entry import Hyperparameters
from ..schemas.study.models.plugins import find_model
from ..schemas.tables.remarks import Remark
from ..schemas.tables.runs import BETAS, CURVE, RANKS, TOP, RunCard, RunKey
from ..schemas.tables.splits import Split
from .batches import QuerySet
from .calibration import FEWEST_VISITS, Calibration
from .classification import write_classification
from .devices import choose_device, serving_device
from .interface import Model
from .pooled import Known, unread_facts
from .run_tables import beta_table, calibrate, rank_split, top_table, with_ranked_betas
from .saving import build_model, load_model, save_model
from .split import Dataset, read_split
from .stopping import stop_if_called_off
from .tensors import run_starts
from .thresholds import Thresholds
from .training import train
from .vetting import vet


def write_run(
    split: Path,
    staging: Path,
    key: RunKey,
    hyperparameters: Hyperparameters,
    device: Device,
    checkpoint: Path,
) -> Summary:
    """Train, rank validation and test, and fill `staging`. `checkpoint` must belong to these very inputs."""
    dataset = read_split(split, key.setting, choose_device(device))
    _refuse_untrainable(dataset, key)
    model = build_model(key.model, dataset.history.vocabulary, hyperparameters, key.seed)
    progress = train(model, dataset, key.seed, checkpoint, label=str(key))
    stop_if_called_off()
    save_model(model, staging)
    if model.is_plugin:
        vet(key.model, model, dataset, staging)
    CURVE.write(staging, pa.Table.from_pylist([epoch.model_dump() for epoch in progress.curve], CURVE.schema))
    card = RunCard(
        key=key,
        epochs=len(progress.curve),
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        device=dataset.history.device.type,
        training_seconds=progress.seconds,
        remark=progress.remark,
        **write_ranks(model, dataset, staging),
    )
    return _write_card(card, staging)


def write_pooled_run(trained: Path, split: Path, staging: Path, key: RunKey, device: Device) -> Summary:
    """Fill `staging` with the pool's run `trained`, calibrated on a cohort's validation and ranked there."""
    dataset = read_split(split, key.setting, serving_device(device))
    _refuse_untrainable(dataset, key)
    pooled, card = load_model(trained), RunCard.read(trained)
    if card.remark == Remark.of("ranks_as_recurrence"):
        # The cohort's own recurrence orders ties and new answers by other counts.
        card.remark = Remark.of("ranks_as_recurrence_on_pool")
    save_model(pooled, staging)
    dataset.history.vocabulary.named_by(pooled.vocabulary).save(staging)
    Known.of(pooled.vocabulary).write(staging)
    shutil.copyfile(trained / CURVE.path, staging / CURVE.path)
    card.write(staging)
    model = load_model(staging).to(dataset.history.device)
    model.attach(dataset.history)
    return _write_card(card.model_copy(update={"key": key, **write_ranks(model, dataset, staging)}), staging)


def write_ranks(model: Model[Any], dataset: Dataset, staging: Path) -> dict[str, Any]:
    """Rank the held-out visits, calibrate, and write both. Gives the fields of the card that tell of that."""
    history, asked = dataset.history, _parts(dataset)
    began = time.perf_counter()
    held_out: list[Split] = [name for name in asked if name != "train"]
    ranked = {name: rank_split(model, history, asked[name], name) for name in held_out}
    ranking_seconds = time.perf_counter() - began
    uncalibrated_because = _why_uncalibrated(dataset)
    calibration = Calibration() if uncalibrated_because else calibrate(ranked["valid"].shortlists)

    calibration.write(staging)
    RANKS.write(staging, pa.concat_tables([part.ranks for part in ranked.values()]))
    TOP.write(staging, top_table(history.vocabulary, ranked, calibration))
    thresholds = Thresholds.fit(history.vocabulary, ranked["valid"].shortlists)
    thresholds.write(staging)
    if "test" in asked:
        write_classification(staging, model, history, asked["test"], ranked["test"], thresholds)
    of_training = beta_table(model, history, {"train": asked["train"].answered()})
    BETAS.write(staging, with_ranked_betas(of_training, ranked))
    return {
        "valid_mrr": pc.mean(pc.divide(1.0, ranked["valid"].ranks["rank"])).as_py(),
        "ranking_seconds": ranking_seconds,
        "uncalibrated_because": uncalibrated_because,
        "unread_facts": unread_facts(model, history, [asked[name].queries for name in held_out]),
    }


def _write_card(card: RunCard, staging: Path) -> Summary:
    stop_if_called_off()
    card.write(staging)
    return card.model_dump(mode="json", include={"valid_mrr", "epochs", "parameters", "device"})


def _parts(dataset: Dataset) -> dict[Split, QuerySet]:
    """The queries of each split that the folder has. The pool has no test."""
    is_pool = dataset.history.vocabulary.cohort.kind == "pool"
    return {split: asked for split, asked in dataset.asked.items() if not (is_pool and split == "test")}


def _refuse_untrainable(dataset: Dataset, key: RunKey) -> None:
    cohort = dataset.history.vocabulary.cohort
    if reason := cohort.not_trained_because or find_model(key.model).cannot_train_on(cohort.kind):
        raise UserError(f"{key} cannot be trained: {reason}.")
    for split, asked in _parts(dataset).items():
        if not len(asked.answers.row):
            raise UserError(
                f"{key} cannot be trained: no {split} visit has a fact of the targets. "
                "Choose other `targets` or `cohorts`."
            )


def _why_uncalibrated(dataset: Dataset) -> Remark | None:
    if dataset.history.vocabulary.is_benchmark:
        return Remark.of("no_visits_to_calibrate")
    queries = dataset.asked["valid"].queries
    visits = int(run_starts(queries.subject, queries.visit).sum())
    if visits < FEWEST_VISITS:
        return Remark.of("too_few_to_calibrate", fewest=FEWEST_VISITS)
    return None
