"""One run as a unit of work: the same here, on a GPU host and on a Dask worker. Imports torch late."""

import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from ..schemas.errors import as_user_error, without_values
from ..schemas.store.artifact import Artifact, Produced
from ..schemas.store.hashes import hash_json
from ..schemas.store.manifest import Manifest, Recipe, Summary
from ..schemas.study.experiment import Device
from ..schemas.study.models import CATALOGUE
from ..schemas.tables.plan import PlannedRun
from ..schemas.tables.runs import RunKey

# torch's random state belongs to the process, so two runs on a worker's threads would disturb each other.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True, eq=False)
class Job:
    planned: PlannedRun
    split: Artifact
    output: Path
    device: Device = "auto"
    threads: int | None = None

    @property
    def key(self) -> RunKey:
        return self.planned.key

    @property
    def artifact(self) -> Artifact:
        return Artifact.run(self.output, self.key)

    def recipe(self, split: Manifest) -> Recipe:
        """It leaves out the device, so that a model trained elsewhere is accepted here."""
        settings = self.key._asdict() | {"hyperparameters": self.planned.hyperparameters}
        return Recipe.of("model.run", CATALOGUE[self.key.model].module, inputs=[split], settings=settings)

    def run(self) -> Produced:
        recipe = self.recipe(self.split.verified_manifest())
        # Named by the recipe, so that training never resumes from other records, settings or code.
        checkpoint = self.artifact.folder / f"checkpoint-{hash_json(recipe.model_dump())[:16]}.safetensors"
        with _ONE_AT_A_TIME:
            produced = self.artifact.produce(recipe, lambda staging: self._train(staging, checkpoint))
        for spent in self.artifact.folder.glob("checkpoint-*.safetensors"):
            spent.unlink()
        return produced

    def _train(self, staging: Path, checkpoint: Path) -> Summary:
        import torch

        from .run import write_run

        if self.threads:
            torch.set_num_threads(self.threads)
        hyperparameters = type(CATALOGUE[self.key.model].defaults).model_validate(
            self.planned.hyperparameters
        )
        return write_run(self.split.folder, staging, self.key, hyperparameters, self.device, checkpoint)


def attempt(job: Job) -> str | None:
    """Run it, and say what went wrong, if anything. A cause that the user must mend stops every run."""
    try:
        job.run()
    except Exception as error:
        if os.environ.get("CGTKG_DEBUG"):
            raise
        # torch's allocator raises a bare RuntimeError on the CPU.
        if isinstance(error, MemoryError) or re.search("out of memory|can't allocate memory", str(error)):
            return "there is not enough memory; lower its batch_size under 'training'"
        if (mendable := as_user_error(error)) is None:
            return without_values(error)
    else:
        return None
    raise mendable
