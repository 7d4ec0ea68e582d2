"""One trial of a search: a training with some settings, scored on validation. Imports torch late."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import JsonValue

from ..schemas.errors import PluginError, UserError
from ..schemas.store.artifact import Artifact
from ..schemas.store.hashes import hash_code, hash_json
from ..schemas.study.experiment import Device
from ..schemas.study.models.plugins import Plugin, find_model
from ..schemas.tables.runs import RunKey
from .job import ONE_AT_A_TIME, cause_of


class Scores(NamedTuple):
    mrr: float
    mrr_new: float | None
    """None if no answer is new."""
    seconds: float
    remark: str | None
    """What the model says of its training, such as that it fell back on recurrence."""


Outcome = Scores | str
"""A trial's scores, or why it failed."""


@dataclass(frozen=True, eq=False)
class Trial:
    number: int
    key: RunKey
    hyperparameters: dict[str, JsonValue]
    split: Artifact
    code_version: str
    device: Device = "auto"
    threads: int | None = None

    def attempt(self) -> Outcome:
        """Train and score. A cause that would fail every trial is raised."""
        if code_version_of(self.key.model) != self.code_version:
            raise UserError(f"A worker has other code for {self.key.model}. Install the same on each.")
        self.split.verified_manifest()
        try:
            with ONE_AT_A_TIME:
                return self._scores()
        except PluginError:
            raise
        except Exception as error:
            return cause_of(error, self.key.model)

    def _scores(self) -> Scores:
        import torch

        from .devices import choose_device
        from .ranking import mean_reciprocal_ranks
        from .saving import build_model
        from .split import read_split
        from .training import train

        if self.threads:
            torch.set_num_threads(self.threads)
        key = self.key
        history, asked = dataset = read_split(
            self.split.folder, key.setting, choose_device(self.device), without_test=True
        )
        settings = find_model(key.model).settings(self.hyperparameters)
        model = build_model(key.model, history.vocabulary, settings, key.seed)
        progress = train(model, dataset, key.seed, label=f"trial {self.number}")
        mrr, mrr_new = mean_reciprocal_ranks(model, history, asked["valid"])
        remark = str(progress.remark) if progress.remark else None
        return Scores(mrr, mrr_new, progress.seconds, remark)


def code_version_of(model: str) -> str:
    entry = find_model(model)
    own = entry.code.version() if isinstance(entry, Plugin) else hash_code([entry.module])
    return hash_json([hash_code(["model.trial"]), own])


def attempt_here(next_trial: Callable[[], Trial | None]) -> Generator[tuple[Trial, Outcome], None, None]:
    while trial := next_trial():
        yield trial, trial.attempt()
