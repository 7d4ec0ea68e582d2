"""Which settings to try next, by Optuna's tree-structured Parzen estimator."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from ..schemas.errors import UserError
from ..schemas.study.models.entry import Hyperparameters
from ..schemas.study.models.search import Between, SearchSpace

try:
    import optuna
    from optuna.distributions import (
        BaseDistribution,
        CategoricalDistribution,
        FloatDistribution,
        IntDistribution,
    )
except ImportError:
    raise UserError("Tuning needs Optuna, which is cgtkg's extra 'tune': pip install optuna") from None

Values = dict[str, Any]
_RANDOM_TRIALS = 6
_MOST_DRAWS = 300
_DIGITS = 3


def suggestions(
    space: SearchSpace, base: Hyperparameters, tried: Sequence[tuple[Values, float | None]], number: int
) -> Iterator[Values]:
    """Values for trial `number`: the sampler's choice, and then random ones, should that be of no use.

    `tried` has each trial's values and score, which is None while it runs. They and `number` alone decide
    the result, so a search that is resumed goes on as if it had never stopped.
    """
    distributions = {key: _distribution(one, getattr(base, key)) for key, one in space.items()}
    # Or each of these short-lived studies would be announced.
    logging.getLogger("optuna.storages._in_memory").setLevel(logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=number, n_startup_trials=_RANDOM_TRIALS)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for values, score in tried:
        if all(values[key] in one for key, one in space.items()):
            state = optuna.trial.TrialState.RUNNING if score is None else optuna.trial.TrialState.COMPLETE
            study.add_trial(
                optuna.trial.create_trial(
                    state=state, value=score, params=values, distributions=distributions
                )
            )
    for draw in range(_MOST_DRAWS):
        drawn = study.ask(distributions).params
        yield {key: _rounded(drawn[key], one) for key, one in space.items()}
        study.sampler = optuna.samplers.RandomSampler(seed=number * _MOST_DRAWS + draw)


def _distribution(searched: Any, default: object) -> BaseDistribution:
    if not isinstance(searched, Between):
        return CategoricalDistribution(searched)
    # A default of None leaves it to the bounds to say whether the setting is whole.
    if all(isinstance(one, int) for one in ((searched.low, searched.high) if default is None else [default])):
        return IntDistribution(int(searched.low), int(searched.high), log=searched.log)
    return FloatDistribution(searched.low, searched.high, log=searched.log)


def _rounded(value: Any, searched: Any) -> Any:
    """Cut a number short before it is tried, so that the lines for the study are short and exact."""
    if isinstance(searched, Between) and isinstance(value, float):
        return min(max(float(f"{value:.{_DIGITS}g}"), searched.low), searched.high)
    return value
