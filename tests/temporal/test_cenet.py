"""CENET against values worked out from its paper's equations."""

import math

import pytest
import torch

from cgtkg.model.contract.splits import write_split
from cgtkg.model.temporal.cenet import contrastive_loss
from support.models import scores_of, trained


def test_the_contrastive_loss_is_equation_12():
    vectors = torch.tensor([[1.0, 0.0], [0.6, 0.8], [0.0, 1.0]])
    # Over the temperature of 0.1, the products are 6, 0 and 8. The third query has none of its kind.
    first, second = math.log(1 + math.exp(0 - 6)), math.log(1 + math.exp(8 - 6))
    loss = contrastive_loss(vectors, torch.tensor([True, True, False]))
    assert float(loss) == pytest.approx((first + second) / 3)


@pytest.mark.parametrize("guess", [1, -1], ids=["historical", "new"])
def test_the_soft_mask_is_equation_17(tmp_path, guess):
    facts = [(patient, "diagnosis", "a", visit) for patient in "pq" for visit in range(1, 5)]
    split = write_split(tmp_path, facts, entities=[("diagnosis", "b"), ("diagnosis", "c")])
    model, dataset = trained("cenet", split, copy_weight=2)
    with torch.no_grad():
        model.nodes.zero_()
        model.classifier.weight.zero_()
        model.classifier.bias.fill_(guess)
    # With no similarity, equations 6 and 7 leave (2, -2, -2) and (-2, 2, 2) for a, b and c.
    e = math.e
    old = (e**2 / (e**2 + 2 * e**-2) + e**-2 / (e**-2 + 2 * e**2)) / 2
    new = (1 - old) / 2
    masked = torch.tensor([old * e, new, new] if guess > 0 else [old, new * e, new * e])
    (scores,) = scores_of(model, dataset).values()
    torch.testing.assert_close(scores.exp(), masked / masked.sum())
