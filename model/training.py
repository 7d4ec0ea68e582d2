"""The training loop that every model shares."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import get_swa_multi_avg_fn
from tqdm import tqdm

from ..schemas.errors import DivergedError
from ..schemas.study.models.training import Training
from .batches import training_batches
from .checkpoint import Checkpoint, Epoch, Progress
from .devices import CPU, keep_off_gpu
from .interface import Model, columns_for
from .ranking import mean_reciprocal_rank
from .returns import checked_loss
from .saving import copy_of_weights
from .split import Dataset
from .stopping import stop_if_called_off

log = logging.getLogger(__name__)


def train(
    model: Model[Any], dataset: Dataset, seed: int, checkpoint: Path | None = None, label: str = "training"
) -> Progress:
    """Train the model, and leave it on the dataset's device with its best weights.

    Training goes on from `checkpoint`, if that file is there.
    """
    began = time.perf_counter()
    history, asked = dataset
    with _deterministic(history.device):
        _reseed(seed, epoch=0)
        model.to(history.device).attach(history)
        with torch.no_grad():
            model.start(history, asked["train"], asked["valid"])
        progress = Progress(seconds=time.perf_counter() - began)
        if isinstance(model.settings, Training):
            progress = _run_epochs(model, dataset, progress, seed, checkpoint, label)
        progress.remark = model.eval().finish(history, asked["valid"])
    return progress


def _run_epochs(
    model: Model[Any], dataset: Dataset, progress: Progress, seed: int, checkpoint: Path | None, label: str
) -> Progress:
    settings: Training = model.settings
    optimiser, best = model.optimiser(settings), copy_of_weights(model)
    first_rates = [group["lr"] for group in optimiser.param_groups]
    if checkpoint and (saved := Checkpoint.read(checkpoint)):
        saved.restore(model, optimiser)
        progress, best = saved.progress, saved.best_weights
    # `disable=None` draws the bar on a terminal only, and keeps it out of log files.
    with tqdm(
        desc=label,
        initial=len(progress.curve),
        total=settings.epochs,
        unit="epoch",
        leave=False,
        disable=None,
    ) as bar:
        while len(progress.curve) < settings.epochs and progress.validations_since_best < settings.patience:
            began, epoch = time.perf_counter(), len(progress.curve) + 1
            _reseed(seed, epoch)
            for group, rate in zip(optimiser.param_groups, first_rates, strict=True):
                group["lr"] = rate * settings.learning_rate_decay ** (epoch - 1)
            loss, mrr = run_epoch(model, dataset, optimiser), None
            if not math.isfinite(loss):
                raise DivergedError(f"it diverged in epoch {epoch}; lower its learning_rate under 'training'")
            if epoch % settings.validate_every == 0 or epoch == settings.epochs:
                mrr = mean_reciprocal_rank(model, dataset.history, dataset.asked["valid"], "quick")
                progress.validations_since_best += 1
                if mrr > progress.best_mrr:
                    progress.best_mrr, progress.validations_since_best, best = mrr, 0, copy_of_weights(model)
                bar.set_postfix_str(f"best validation MRR {progress.best_mrr:.3f}", refresh=False)
            progress.curve.append(Epoch(epoch=epoch, loss=loss, valid_mrr=mrr))
            validated = "" if mrr is None else f", validation MRR {100 * mrr:.1f}"
            log.info("%s: epoch %d, loss %.4f%s", label, epoch, loss, validated)
            progress.seconds += time.perf_counter() - began
            if checkpoint:
                stop_if_called_off()
                Checkpoint.of(progress, model, best, optimiser).write(checkpoint)
            bar.update()
    model.load_state_dict(best)
    return progress


def run_epoch(model: Model[Any], dataset: Dataset, optimiser: torch.optim.Optimizer) -> float:
    """Take a pass over the training queries, and return the mean loss: the one wait for the device."""
    settings: Training = model.settings
    model.train()
    if dataset.history.device == CPU:
        keep_off_gpu(optimiser)
    losses: list[Tensor] = []
    weights = [parameter.detach() for parameter in model.parameters() if settings.average_weights]
    # Not `AveragedModel`, which would copy the history that the model holds, and wait for the device.
    means, update_means = [weight.clone() for weight in weights], get_swa_multi_avg_fn()
    history, asked = dataset
    columns = columns_for(model, history, asked["train"])
    for batch in training_batches(
        history, asked["train"], model.unit, settings.batch_size, settings.fewest_steps, columns
    ):
        stop_if_called_off()
        optimiser.zero_grad()
        loss = checked_loss(model, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), settings.max_gradient_norm)
        optimiser.step()
        if means:
            update_means(means, weights, len(losses))
        losses.append(loss.detach())
    for weight, mean in zip(weights, means, strict=True):
        weight.copy_(mean)
    return float(torch.stack(losses).mean())


def _reseed(seed: int, epoch: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence([seed, epoch]).generate_state(1)[0]))


@contextmanager
def _deterministic(device: torch.device) -> Iterator[None]:
    """Make training repeatable. By default, CPU threads add up a gradient in the order that they arrive."""
    before = torch.get_deterministic_debug_mode()
    if device.type == "cpu":
        torch.set_deterministic_debug_mode("error")
        # That mode would also fill each new tensor with NaN before it is written.
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)
