"""One run as a unit of work: the same here, on a GPU host and on a Dask worker. Imports torch late."""

import os
import re
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from ..schemas.errors import DivergedError, PluginError, UserError, as_user_error, without_values
from ..schemas.gpu_faults import NO_GPU_MEMORY, gpu_fault
from ..schemas.store.artifact import MANIFEST, Artifact
from ..schemas.store.files import atomic_write
from ..schemas.store.hashes import hash_json
from ..schemas.store.manifest import Recipe, Summary
from ..schemas.study.experiment import Device
from ..schemas.study.models import CATALOGUE
from ..schemas.study.models.plugins import Plugin, find_model
from ..schemas.tables.plan import PlannedRun
from ..schemas.tables.runs import RunKey
from ..schemas.tables.splits import Cohort
from .stopping import stop_if_called_off

# torch's random state belongs to the process, so two runs on a worker's threads would disturb each other.
ONE_AT_A_TIME = threading.Lock()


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

    @property
    def training(self) -> "Job | None":
        """For a pooled model on a cohort, the job on the pool that must have run before it."""
        if not self.planned.needs_pool:
            return None
        planned = self.planned.on_pool()
        return replace(self, planned=planned, split=Artifact.split(self.output, planned.key.cohort))

    @property
    def is_current(self) -> bool:
        return self.artifact.current(self.recipe) is not None

    @property
    def recipe(self) -> Recipe:
        """What the run depends on. The device is left out, so that a model trained elsewhere is accepted."""
        settings = self.key._asdict() | {"hyperparameters": self.planned.hyperparameters}
        inputs = [job.split.verified_manifest() for job in (self, self.training) if job]
        return Recipe.of("model.run", CATALOGUE[self.key.model].module, inputs=inputs, settings=settings)

    @property
    def failure(self) -> str | None:
        """Why the last attempt at this very recipe failed, if it did."""
        note = self._work_file("failure", ".txt")
        return f"{self.key} failed: {note.read_text(encoding='utf-8')}." if note.is_file() else None

    def note_failure(self, cause: str) -> None:
        with atomic_write(self._work_file("failure", ".txt")) as draft:
            draft.write_text(cause, encoding="utf-8")

    def run(self) -> None:
        checkpoint = self._work_file("checkpoint", ".safetensors")
        with ONE_AT_A_TIME:
            stop_if_called_off()
            self.artifact.produce(self.recipe, lambda staging: self._train(staging, checkpoint))
        for pattern in ("checkpoint-*.safetensors", "failure-*.txt"):
            for spent in self.artifact.folder.glob(pattern):
                spent.unlink()

    def _work_file(self, kind: str, suffix: str) -> Path:
        """A file named by the recipe, so that other records, settings or code never take it up."""
        return self.artifact.folder / f"{kind}-{hash_json(self.recipe.model_dump())[:16]}{suffix}"

    def _train(self, staging: Path, checkpoint: Path) -> Summary:
        import torch

        from .run import write_pooled_run, write_run

        if self.threads:
            torch.set_num_threads(self.threads)
        if training := self.training:
            return write_pooled_run(
                training.artifact.folder, self.split.folder, staging, self.key, self.device
            )
        hyperparameters = find_model(self.key.model).settings(self.planned.hyperparameters)
        return write_run(self.split.folder, staging, self.key, hyperparameters, self.device, checkpoint)


def split_folder(folder: Path) -> Artifact:
    """A split folder that a user names, which may be a copy under any name."""
    if not (folder / MANIFEST).is_file():
        raise UserError(
            f"{folder} is not a split folder. Name an output's splits/CG-TKG-<cohort>, or a whole copy of it."
        )
    return Artifact.portable(f"splits/{Cohort.read(folder).title}", folder)


def attempt(job: Job) -> str | None:
    """Run it, and say what went wrong, if anything. A cause that the user must mend stops every run."""
    if job.training and not job.training.is_current:
        return "its training on the pool did not finish"
    try:
        job.run()
    except Exception as error:
        return cause_of(error, job.key.model)
    return None


def cause_of(error: Exception, model: str) -> str:
    """Why one training failed, in words that quote no record. What would fail every other too is raised."""
    if isinstance(error, DivergedError | PluginError):
        return str(error).removesuffix(".")
    if os.environ.get("CGTKG_DEBUG"):
        raise error
    if gpu_fault(error) is NO_GPU_MEMORY:
        return (
            "the GPU has too little free memory; end the other programs that use it (`nvidia-smi` lists "
            "them), lower its batch_size under 'training', or set the device to cpu"
        )
    # torch's allocator raises a bare RuntimeError on the CPU.
    if isinstance(error, MemoryError) or re.search("out of memory|DefaultCPUAllocator", str(error)):
        return "there is not enough memory; lower its batch_size under 'training'"
    if mendable := as_user_error(error):
        raise mendable from None
    if isinstance(find_model(model), Plugin):
        return f"{without_values(error)}; set CGTKG_DEBUG=1 to see its text"
    return without_values(error)
