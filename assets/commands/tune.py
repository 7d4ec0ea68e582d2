"""`tune`: a search for a model's settings, on validation alone."""

import json
import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, cast, get_args

import pandas as pd
import pyarrow as pa
import yaml
from pydantic import ValidationError

from ...model.trial import Outcome, Scores, Trial, attempt_here, code_version_of
from ...model.workers import attempt_on_workers
from ...pipelines.formats import points
from ...schemas.errors import UserError
from ...schemas.store.artifact import Artifact
from ...schemas.store.files import atomic_write
from ...schemas.store.hashes import hash_json
from ...schemas.study.models.entry import Entry, Hyperparameters
from ...schemas.study.models.plugins import Plugin, find_model, refuse_clash
from ...schemas.study.models.search import SearchSpace
from ...schemas.study.study import Study
from ...schemas.tables.runs import RunKey, Setting
from ...schemas.tables.splits import ALL, POOL, Cohort, bare_cohort_name, cohort_title
from ...schemas.tables.tuning import TRIALS, Metric
from ..plugins import settings_of
from ..workspace import Workspace

Values = dict[str, Any]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tuning:
    """What a search found."""

    key: RunKey
    metric: Metric
    trials: pd.DataFrame
    """A row per trial, with its validation scores and a column per searched setting."""
    best: int
    """The number of the best trial. Of equals, the first."""
    settings: Values
    """What goes under the model's name in the study's `training`."""
    file: Path

    @property
    def lines(self) -> str:
        """The lines for the study file."""
        return yaml.safe_dump({"training": {self.key.model: self.settings}}, sort_keys=False)

    def summary(self) -> str:
        scores = self.trials.set_index("trial")[self.metric]
        if self.best == 0:
            return (
                f"No trial beat the defaults for {self.key}: validation {self.metric} {points(scores[0])}. "
                f"These lines for the study keep to them:\n\n{self.lines}"
            )
        defaults = "failed" if pd.isna(scores.get(0)) else f"have {points(scores[0])}"
        return (
            f"Trial {self.best} of {len(scores)} is the best for {self.key}: validation {self.metric} "
            f"{points(scores[self.best])}, where the defaults {defaults}. Being the best of many, that score "
            f"flatters. Put these lines in the study, and `cgtkg run` scores them on test:\n\n{self.lines}"
        )


@dataclass(frozen=True)
class Request:
    """What to search for. It is checked before anything is built."""

    entry: Entry
    trials: int
    metric: Metric
    cohort: str | None
    setting: Setting

    @classmethod
    def of(cls, study: Study, model: str, trials: int, metric: str, cohort: object, today: bool) -> "Request":
        from ...model import sampling  # noqa: F401  It says if Optuna is missing.

        refuse_clash(name := model.strip().casefold())
        entry, asked = find_model(name), None if cohort is None else bare_cohort_name(cohort)
        settings_of(study, name)
        if not _space(entry):
            raise UserError(f"{name} has nothing to tune: its settings declare no search_space.")
        if trials < 1:
            raise UserError("Ask for at least one trial.")
        if (metric := metric.strip().casefold()) not in get_args(Metric):
            raise UserError(f"The metric must be one of: {', '.join(get_args(Metric))}.")
        if entry.pooled and POOL not in study.splits:
            raise UserError(f"{name} trains on the pool. Put it in 'models', and a number in 'cohorts'.")
        if entry.pooled and asked not in (None, POOL):
            raise UserError(f"{name} trains once for all cohorts, on the pool. Leave out --cohort.")
        if asked and not entry.pooled and asked not in study.cohorts:
            raise UserError(f"The study has no {cohort_title(asked)}, only {', '.join(study.cohorts)}.")
        setting: Setting = "today" if today else "forecast"
        return cls(entry, trials, cast(Metric, metric), POOL if entry.pooled else asked, setting)


def tune(workspace: Workspace, request: Request) -> Tuning:
    """Bring the search up to the number of trials. The caller holds the folder, whose splits are current."""
    study, entry = workspace.study, request.entry
    search = _Search(workspace, request)
    log.info("Tuning %s: trials done %d of %d", search.key, len(search.rows), request.trials)
    if len(study.split_seed) > 1:
        log.warning(
            "The further split seeds test on some of these validation patients, so tuning flatters them."
        )
    # A class that was registered from Python exists in this process alone.
    scheduler = None if isinstance(entry, Plugin) and not entry.is_installed else study.scheduler
    if len(search.rows) < request.trials:
        with closing(
            attempt_on_workers(Trial.attempt, search.ask, scheduler)
            if scheduler
            else attempt_here(search.ask)
        ) as ended:
            for trial, outcome in ended:
                search.tell(trial, outcome)
    if len(search.rows) < request.trials:
        log.info("No untried settings were found in the search space, so the search ends early.")
    return search.result()


class _Search:
    """The trials so far, in a file whose name follows from all that decides their scores."""

    def __init__(self, workspace: Workspace, request: Request) -> None:
        study, entry = workspace.study, request.entry
        self._study, self._request, self._space = study, request, _space(entry)
        cohort = _choose_cohort(workspace, request)
        seed = study.seeds_by_model.get(entry.name, study.seeds)[0]
        self.key = RunKey(cohort, entry.name, request.setting, seed)
        self._split, self._code = Artifact.split(workspace.output, cohort), code_version_of(entry.name)
        self._own = settings_of(study, entry.name)
        self._defaults = self._searched(entry.defaults)
        self._fixed = self._own.model_dump(mode="json", exclude=set(self._space))
        split = self._split.verified_manifest().content_hash
        name = hash_json(
            [split, self._code, self.key, request.metric, repr(self._space), self._defaults, self._fixed]
        )
        self._file = workspace.output / "tuning" / cohort / entry.name / f"{name[:16]}.parquet"
        self._table = TRIALS.moved_to(self._file.name)
        self._running: dict[int, Values] = {}
        self.rows = self._stored()

    def ask(self) -> Trial | None:
        """The next trial, unless there are enough."""
        taken = {row["trial"]: json.loads(row["settings"]) for row in self.rows} | self._running
        if len(taken) >= self._request.trials:
            return None
        number = next(one for one in count() if one not in taken)
        values = next((one for one in self._candidates(number) if one not in taken.values()), None)
        if values is None:
            return None
        self._running[number] = values
        device, threads = self._study.device, self._study.threads
        return Trial(number, self.key, self._fixed | values, self._split, self._code, device, threads)

    def tell(self, trial: Trial, outcome: Outcome) -> None:
        values, metric = self._running.pop(trial.number), self._request.metric
        row: Values = {"trial": trial.number, "settings": json.dumps(values)}
        row |= outcome._asdict() if isinstance(outcome, Scores) else {"failure": outcome}
        if "failure" not in row and row[metric] is None:
            raise UserError(f"No validation answer of {cohort_title(self.key.cohort)} is new. Aim at mrr.")
        self.rows = sorted(
            [*self.rows, dict.fromkeys(TRIALS.schema.names) | row], key=lambda one: one["trial"]
        )
        with atomic_write(self._file) as draft:
            self._table.write(draft.parent, pa.Table.from_pylist(self.rows, TRIALS.schema))
        state = f"failed: {outcome}" if "failure" in row else f"{metric} {points(row[metric])}"
        tried = ", ".join(f"{key} {value}" for key, value in values.items())
        line = "; ".join(filter(None, [f"trial {trial.number}: {state} ({tried})", row.get("remark")]))
        log.info("  [%d/%d] %s", len(self.rows), self._request.trials, line)

    def result(self) -> Tuning:
        metric = self._request.metric
        if not (scored := [row for row in self.rows if not row["failure"]]):
            first = f" The first: {self.rows[0]['failure']}." if self.rows else ""
            raise UserError(f"No trial of {self.key} succeeded.{first}")
        best = max(scored, key=lambda row: row[metric])
        stated = self._study.training.get(self.key.model, {})
        settings = self._own.model_dump(mode="json", include=set(stated)) | json.loads(best["settings"])
        trials = pa.Table.from_pylist(self.rows, TRIALS.schema).to_pandas()
        values = pd.DataFrame(map(json.loads, trials.pop("settings")))
        return Tuning(
            self.key, metric, pd.concat([trials, values], axis=1), best["trial"], settings, self._file
        )

    def _candidates(self, number: int) -> Iterator[Values]:
        """The defaults, then the study's own values, and then the sampler's."""
        from ...model.sampling import suggestions

        # A failure counts as the worst score, so that the sampler keeps away from it.
        tried: list[tuple[Values, float | None]] = [
            (json.loads(row["settings"]), row[self._request.metric] or 0.0) for row in self.rows
        ]
        tried += [(values, None) for values in self._running.values()]
        drawn = suggestions(self._space, self._own, tried, number)
        for values in chain([self._defaults, self._searched(self._own)], drawn):
            try:
                settings = self._request.entry.settings(self._fixed | values)
            except ValidationError:
                continue  # It breaks a rule between settings, as when the heads do not divide the dimension.
            yield self._searched(settings)

    def _searched(self, settings: Hyperparameters) -> Values:
        return settings.model_dump(mode="json", include=set(self._space))

    def _stored(self) -> list[Values]:
        """The finished trials. None if the file is damaged, or if all failed: that cause may be mended."""
        try:
            rows: list[Values] = self._table.read(self._file.parent).to_pylist()
        except (OSError, pa.ArrowException):
            return []
        return [] if all(row["failure"] for row in rows) else rows


def _space(entry: Entry) -> SearchSpace:
    """The model's search space. An ablation stays ablated."""
    ablated = entry.defaults.model_fields_set if entry.variant_of else ()
    return {key: searched for key, searched in entry.defaults.search_space.items() if key not in ablated}


def _choose_cohort(workspace: Workspace, request: Request) -> str:
    """The cohort that was asked for; else `all`, else the one with most validation patients."""
    names = [request.cohort] if request.cohort else workspace.study.cohorts
    cards = [Cohort.read(Artifact.split(workspace.output, name).folder) for name in names]
    cards = [card.in_setting(request.setting) for card in cards]
    obstacles = {
        card.name: request.entry.cannot_train_on(card.kind)
        or card.not_trained_because
        or card.not_scored_because
        or (request.setting == "today" and not card.known_today and "nothing of a visit is known beforehand")
        for card in cards
    }
    if not (able := [card for card in cards if not obstacles[card.name]]):
        reasons = "; ".join(f"{cohort_title(name)}: {reason}" for name, reason in obstacles.items())
        raise UserError(f"{request.entry.name} cannot be tuned here. {reasons}.")
    return max(able, key=lambda card: (card.name == ALL, card.patients["valid"])).name
