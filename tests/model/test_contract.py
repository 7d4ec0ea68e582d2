"""Every model of the catalogue keeps to the contract that a plugin is held to."""

from cgtkg.model.contract import Contract
from cgtkg.schemas.study.models import CATALOGUE
from cgtkg.schemas.study.models.walk import fixed_alphas
from support.models import BRIEFLY

EXPLAINERS = ["rl4tkgr", "titer", "uniform-walk", "pathsum", "recurrence", "trans"]


class TestCatalogue(Contract):
    # The finer alphas differ from these in one number.
    models = tuple(name for name in CATALOGUE if name in fixed_alphas(4) or name not in fixed_alphas())
    explainers = EXPLAINERS
    training = BRIEFLY
