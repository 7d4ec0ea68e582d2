"""LightGBM (Ke et al., NeurIPS 2017) on hand-made features: the rival that a practical team would build."""

import copy
import platform
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from ...schemas.errors import UserError
from ...schemas.study.models.baselines import TreeSettings
from ..batches import Batch, QuerySet, scoring_batches, training_batches
from ..history import History
from ..interface import Mode, Model
from ..stopping import stop_if_called_off
from ..tensors import bytes_as_tensor, tensor_as_bytes
from ..vocabulary import Vocabulary
from .features import Counts, Features

_FOLDS = 5
_BELOW_THE_SHORTLIST = -100.0


class Trees(Model[TreeSettings]):
    """The trees rank a shortlist: the patient's own facts and the likeliest others. The rest follow it."""

    forest: Tensor
    """The trees, in LightGBM's text format, as bytes."""
    condenses = True

    def __init__(self, vocabulary: Vocabulary, settings: TreeSettings) -> None:
        super().__init__(vocabulary, settings)
        _lightgbm()
        self.features = Features(vocabulary)
        self.counts = Counts(vocabulary.entity_count)
        self.register_buffer("forest", torch.zeros(0, dtype=torch.uint8))
        self.register_load_state_dict_pre_hook(_make_room_for_forest)  # type: ignore[no-untyped-call]
        self._booster: Any = None

    def start(self, history: History, train: QuerySet, valid: QuerySet) -> None:
        lightgbm, settings = _lightgbm(), self.settings
        self.features.choose_common(history.training_facts(), train.answers.entity.to(history.device))
        # Counts that held a query's own answer would give it away, so each fold of patients gets the others'.
        others = [copy.deepcopy(self.counts) for _ in range(_FOLDS)]
        for batch in training_batches(history, train, "visit", 2048, columns=history.columns):
            fold = batch.queries.subject % _FOLDS
            self.features.count(batch, fold >= 0, self.counts)
            for number, counts in enumerate(others):
                self.features.count(batch, fold != number, counts)
        folds = [
            (train.where(train.queries.subject % _FOLDS == n), counts) for n, counts in enumerate(others)
        ]
        parameters = {
            "objective": "binary",
            "learning_rate": settings.learning_rate,
            "num_leaves": settings.leaves,
            "min_sum_hessian_in_leaf": settings.least_leaf_weight,
            "lambda_l2": settings.ridge,
            "feature_fraction": settings.feature_fraction,
            "max_bin": 63,
            "seed": int(torch.randint(2**31, ())),
            "num_threads": torch.get_num_threads(),
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        booster = lightgbm.train(
            parameters,
            self._dataset(history, folds),
            settings.trees,
            valid_sets=[self._dataset(history, [(valid, self.counts)])],
            callbacks=[
                lightgbm.early_stopping(settings.patience, verbose=False),
                lambda _: stop_if_called_off(),
            ],
        )
        self.forest = bytes_as_tensor(booster.model_to_string().encode()).to(history.device)

    def score(self, batch: Batch, mode: Mode = "full") -> Tensor:
        self._booster = self._booster or _lightgbm().Booster(model_str=tensor_as_bytes(self.forest).decode())
        features = self.features(batch, self.counts)
        likelihood, listed = self._shortlist(features)
        logits = self._booster.predict(
            _rows(features, listed).numpy(), raw_score=True, num_threads=torch.get_num_threads()
        )
        scores = likelihood.double() + _BELOW_THE_SHORTLIST
        return scores.masked_scatter(listed, torch.from_numpy(logits).to(scores.device))

    def _shortlist(self, features: list[Tensor]) -> tuple[Tensor, Tensor]:
        popularity, lift, recurrence = features[:3]
        likelihood = popularity + lift / 2
        best = likelihood.topk(min(self.settings.shortlist, likelihood.shape[1])).indices
        return likelihood, (recurrence > 0).scatter(1, best, True)

    def _dataset(self, history: History, groups: list[tuple[QuerySet, Counts]]) -> Any:
        examples = (example for group in groups for example in self._examples(history, *group))
        rows, label, weight = (torch.cat(column).numpy() for column in zip(*examples, strict=True))
        return _lightgbm().Dataset(rows, label, weight=weight)

    def _examples(self, history: History, asked: QuerySet, counts: Counts) -> Iterator[tuple[Tensor, ...]]:
        """Training rows, labels and weights. A weighted sample stands for the many new, unrecorded ones."""
        share = self.settings.negative_share
        for batch in scoring_batches(history, asked, self.scoring_batch_size, history.columns):
            features, recorded = self.features(batch, counts), batch.truth(batch.parts[0])
            sure = recorded | (features[2] > 0)
            kept = self._shortlist(features)[1] & (
                sure | (torch.rand(sure.shape, device=sure.device) < share)
            )
            yield _rows(features, kept), recorded[kept].cpu(), torch.where(sure[kept], 1, 1 / share).cpu()


def _rows(features: list[Tensor], kept: Tensor) -> Tensor:
    cells = kept.nonzero(as_tuple=True)
    return torch.stack([feature.expand(kept.shape)[cells].float() for feature in features], dim=1).cpu()


def _make_room_for_forest(trees: Trees, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    trees.forest = trees.forest.new_empty(state[f"{prefix}forest"].shape)


def _lightgbm() -> ModuleType:
    try:
        import lightgbm
    except ImportError:
        raise UserError(
            "The model 'trees' needs LightGBM, which is cgtkg's extra 'trees': pip install lightgbm"
        ) from None
    if platform.system() == "Darwin":
        # There it loads a second OpenMP beside torch's, whose threads crash: pytorch/pytorch#191933.
        # `num_threads` would not cover the loading of saved trees.
        lightgbm.basic._LIB.LGBM_SetMaxThreads(1)  # type: ignore[attr-defined]
    return lightgbm
