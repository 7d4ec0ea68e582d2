"""From a score to the probability that the fact is recorded at the visit.

Per relation, a logistic regression on piecewise linear ramps of the score and on the logarithm of the rank.
No slope may be negative, so the probabilities keep the order of the candidates, whatever the scores' scale.
"""

from pathlib import Path
from typing import Self

import torch
from pydantic import BaseModel
from torch import Tensor

FEWEST_VISITS = 200
DEPTH = 60
"""The candidates per validation query that the regression sees."""

_FILE = "calibration.json"
_KNOT_QUANTILES = (0.0, 0.3, 0.55, 0.7, 0.8, 0.88, 0.93, 0.96, 0.98, 0.993, 1.0)
_RIDGE = 0.05
_NEWTON_STEPS = 30


class Curve(BaseModel):
    """One relation's map from a score and its rank to a probability."""

    knots: list[float]
    weights: list[float]

    @classmethod
    def fit(cls, scores: Tensor, recorded: Tensor) -> Self:
        """Fit a curve to scores and whether each was recorded. Both are [queries, k], best first."""
        reached = scores[scores.isfinite()].double().sort().values
        places = (torch.tensor(_KNOT_QUANTILES, dtype=torch.float64) * (len(reached) - 1)).long()
        knots = reached[places].unique() if len(reached) else reached
        features, recorded = _features(scores, knots).flatten(0, 1), recorded.flatten().double()
        weights = features.new_zeros(features.shape[1])
        free = torch.ones_like(weights, dtype=torch.bool)
        while True:
            weights[free] = _logistic_regression(features[:, free], recorded)
            if weights[1:].min() >= 0:
                return cls(knots=knots.tolist(), weights=weights.tolist())
            worst = 1 + weights[1:].argmin()
            weights[worst], free[worst] = 0, False

    def probabilities(self, scores: Tensor) -> Tensor:
        knots, weights = (torch.tensor(values, dtype=torch.float64) for values in (self.knots, self.weights))
        return torch.sigmoid(_features(scores, knots) @ weights)


class Calibration(BaseModel):
    """A run's curves, fitted on its validation queries."""

    curves: dict[int, Curve] = {}
    """A curve per dense relation id; empty for a run that is not calibrated."""

    def probabilities(self, relation: Tensor, scores: Tensor) -> Tensor:
        """The probabilities of [queries, k] scores, best first, on the CPU. NaN where there is no curve."""
        probabilities = torch.full(scores.shape, torch.nan, dtype=torch.float64)
        for calibrated in self.curves.keys() & relation.tolist():
            rows = relation == calibrated
            probabilities[rows] = self.curves[calibrated].probabilities(scores[rows])
        return probabilities

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _FILE).read_bytes())

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")


def _features(scores: Tensor, knots: Tensor) -> Tensor:
    """The intercept, and then features that never rise along a row."""
    scores = scores.double()[..., None]
    ramps = ((scores - knots[:-1]) / knots.diff()).clamp(0, 1)
    log_rank = torch.arange(1, scores.shape[1] + 1).double().log()[:, None].expand_as(scores)
    return torch.cat([torch.ones_like(scores), -log_rank, scores.isfinite().double(), ramps], dim=2)


def _logistic_regression(features: Tensor, outcome: Tensor) -> Tensor:
    weights = features.new_zeros(features.shape[1])
    ridge = _RIDGE * torch.eye(len(weights), dtype=weights.dtype)
    for _ in range(_NEWTON_STEPS):
        chance = torch.sigmoid(features @ weights)
        curvature = features.T @ (features * (chance * (1 - chance))[:, None]) + ridge
        step = torch.linalg.solve(curvature, features.T @ (outcome - chance) - ridge @ weights)
        # Newton's full step can overshoot where the outcomes are nearly separable.
        weights += step / max(float(step.abs().max()) / 2, 1)
        if step.abs().max() < 1e-3:
            break
    return weights
