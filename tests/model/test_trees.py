import sys

import pytest

from cgtkg.model.contract.splits import clinic, write_split
from cgtkg.model.ranking import mean_reciprocal_rank
from cgtkg.schemas.errors import UserError
from support.models import trained


def test_trees_learn_what_recurrence_cannot(tmp_path):
    split = write_split(tmp_path, clinic(300))
    mrr = {}
    for name in ("trees", "recurrence"):
        model, (history, asked) = trained(name, split)
        mrr[name] = mean_reciprocal_rank(model, history, asked["test"])
    assert mrr["trees"] > mrr["recurrence"] + 0.02


def test_without_lightgbm_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(UserError, match="extra 'trees': pip install lightgbm"):
        trained("trees", write_split(tmp_path, clinic(4)))
