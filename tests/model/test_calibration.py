import pytest
import torch

from cgtkg.model.calibration import Curve


def drawn(seed):
    generator = torch.Generator().manual_seed(seed)
    probabilities = (torch.rand(1500, 20, generator=generator) ** 4).sort(descending=True).values
    return probabilities, torch.rand(probabilities.shape, generator=generator) < probabilities


@pytest.mark.parametrize("scale", [torch.log, torch.logit, lambda chance: 1000 * chance - 7])
def test_true_chances_are_recovered_from_scores_of_any_scale(scale):
    (probabilities, recorded), (fresh, _) = drawn(0), drawn(1)
    found = Curve.fit(scale(probabilities), recorded).probabilities(scale(fresh))
    assert (found - fresh).abs().mean() < 0.012


def test_chances_never_rise_down_the_ranking():
    probabilities, recorded = drawn(0)
    scores = probabilities.log().masked_fill(probabilities < 0.01, -torch.inf)
    found = Curve.fit(scores, recorded.flip(1)).probabilities(scores)
    assert (found.diff(dim=1) <= 1e-12).all()


@pytest.mark.parametrize("score", [0.0, -torch.inf])
def test_a_relation_that_is_never_recorded_gets_chances_near_zero(score):
    scores = torch.full((300, 5), score)
    assert Curve.fit(scores, torch.zeros(300, 5, dtype=torch.bool)).probabilities(scores).max() < 0.002
