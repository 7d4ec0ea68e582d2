"""An asset per family of models. Each trains those of its models that the study names."""

import dagster as dg

from ..schemas.store.artifact import Artifact
from ..schemas.store.hashes import hash_json
from ..schemas.study.models import CATALOGUE
from ..schemas.study.models.entry import Family
from ..schemas.tables.runs import RANKS, RunCard
from .console import say
from .metadata import code_version, columns_of, data_version, table
from .resources import StudyResource
from .workflows.audit import require_fit_records
from .workflows.experiment import train_family
from .workflows.workspace import Workspace


def _family_asset(family: Family, description: str) -> dg.AssetsDefinition:
    modules = [entry.module for entry in CATALOGUE.values() if entry.family == family]

    @dg.asset(
        name=f"{family}_models",
        description=f"{description} A folder per run holds its weights, and a row per query with its rank.",
        group_name="models",
        deps=["cgtkg_splits", "quality_report"],
        metadata=columns_of(RANKS.moved_to(f"models/<cohort>/<model>/seed-<n>/{RANKS.path}")),
        code_version=code_version("model.run", *modules),
    )
    def models(study: StudyResource) -> dg.MaterializeResult[None]:
        def train(workspace: Workspace) -> dg.MaterializeResult[None]:
            require_fit_records(workspace)
            runs = [Artifact.run(workspace.output, key) for key in train_family(workspace, family, say)]
            cards = [RunCard.read(run.folder) for run in runs]
            rows = [
                card.key._asdict() | {"epochs": card.epochs, "validation MRR": round(card.valid_mrr, 4)}
                for card in cards
            ]
            return dg.MaterializeResult(
                value=None,
                data_version=data_version(hash_json([run.verified_manifest().content_hash for run in runs])),
                metadata={"runs": len(runs)} | ({"trained": table(rows)} if rows else {}),
            )

        return study.do(train)

    return models


MODEL_ASSETS = [
    _family_asset("rl4tkgr", "RL4TKGR and its ablations."),
    _family_asset("pathsum", "The model for new patients: the same two channels, summed exactly."),
    _family_asset("trans", "TRANS, its ablations and its sequence baselines."),
    _family_asset("baseline", "The rivals, from recurrence and popularity up."),
]
