"""What a stage is: its inputs, its settings and the function that writes it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Protocol

from pydantic_core import to_jsonable_python

from ...pipelines.audit.check import Check
from ...schemas.language import speaking
from ...schemas.store.artifact import Artifact
from ...schemas.store.manifest import Manifest, Recipe, Summary
from ...schemas.study.study import Study
from ...schemas.tables.plan import Plan
from ...schemas.tables.splits import Cohort
from ...schemas.tables.table import Table

Writer = Callable[..., Summary]
"""Takes the study, the output folder to read from, an empty folder to fill, and its task's arguments."""
Details = dict[str, str | int | float]


class Task(Protocol):
    """One artifact to make, by one recipe."""

    @property
    def artifact(self) -> Artifact: ...
    @property
    def recipe(self) -> Recipe: ...
    @property
    def failure(self) -> str | None: ...
    def run(self) -> None: ...


@dataclass(frozen=True)
class WriterTask:
    artifact: Artifact
    recipe: Recipe
    write: Callable[[Path], Summary]
    failure: None = None

    def run(self) -> None:
        self.artifact.produce(self.recipe, self.write)


@dataclass(frozen=True)
class Planner:
    """What a stage has to plan its tasks with."""

    stage: "Stage"
    study: Study
    output: Path
    inputs: list[Manifest]
    failures: list[str]
    """What failed among the stages that this one reports on."""
    plans: Callable[[], dict[str, Plan]]
    """Gives the runs that each split folder gets, with the plugins as they are today."""

    def cohorts(self) -> list[Cohort]:
        """The cohorts of every split seed, without the pools."""
        cards = (Cohort.read(Artifact.split(self.output, name).folder) for name in self.study.splits)
        return [card for card in cards if card.kind != "pool"]

    def reading(self, *names: str) -> "Planner":
        """Narrow the inputs to these artifacts, for a task that reads no others."""
        return replace(self, inputs=[manifest for manifest in self.inputs if manifest.name in names])

    def task(
        self,
        artifact: Artifact | None = None,
        *,
        sources: Iterable[Path] = (),
        depends_on: dict[str, Any] | None = None,
        **arguments: Any,
    ) -> Task:
        """A call of the stage's writer. It sees only the study keys that are in its recipe."""
        stage, study = self.stage, self.study
        writer = (study.benchmark and stage.benchmark_writer) or stage.writer
        assert writer, f"{stage.name} has no writer"
        settings = study.model_dump(mode="json", include=set(stage.settings))
        settings |= to_jsonable_python(arguments | (depends_on or {}))
        recipe = Recipe.of(
            _module_of(writer), *stage.modules, inputs=self.inputs, sources=sources, settings=settings
        )
        write: Callable[[Path], Summary] = partial(
            writer, study.only(stage.settings), self.output, **arguments
        )
        if "language" in stage.settings:
            write = speaking(study.language)(write)
        return WriterTask(artifact or Artifact.stage(self.output, stage.name), recipe, write)


def counts(artifact: Artifact, manifest: Manifest) -> Details:
    """The whole numbers in a writer's summary."""
    summary = manifest.summary.items()
    return {name.replace("_", " "): count for name, count in summary if isinstance(count, int)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Stage:
    name: str
    description: str
    job: Literal["build", "forecast", "run"] = "build"
    """The smallest job that it is part of. `run` takes in `forecast`, and that takes in `build`."""

    inputs: Sequence["Stage"] = ()
    """The stages whose files it reads."""
    after: Sequence["Stage"] = ()
    """Other stages that must be up to date, with no failed check, before it runs."""
    reports_on: Sequence["Stage"] = ()
    """The stages whose failure does not hold it back, since it is there to tell of that."""
    settings: Sequence[str] = ()
    """The study keys that it reads."""
    writer: Writer | None = None
    benchmark_writer: Writer | None = None
    modules: Sequence[str] = ()
    """Code that decides its result, and that its writer does not import."""

    plan: Callable[[Planner], Sequence[Task]] = lambda planner: [planner.task()]
    """Lists its tasks. It may read, and never writes."""
    run_tasks: Callable[[Study, Sequence[Any]], None] | None = None
    """Runs the tasks that are not up to date, where one after another will not do."""
    side_by_side: bool = False
    """Its tasks may run in threads at the same time."""
    meanwhile: Callable[[], None] | None = None
    """Gets something ready for a later stage, in a thread while this one is made."""
    afterwards: Callable[[Study, Path], None] | None = None
    """Writes the files that people edit, which no manifest may hold to their hash."""
    prunes: str | None = None
    """A pattern of artifact names. Those that it no longer plans are deleted."""
    withdrawn_when_stale: bool = False
    """Its files are deleted as soon as an input changes, lest they be passed on as new."""
    refreshes_upstream: bool = False
    """Materialised alone, it first brings earlier stages up to date. Any other stage refuses."""

    table: Table | None = None
    """The table that the UI shows the columns of."""
    checks: Sequence[Check] = ()
    """The checks whose results it writes to `table`."""
    page: str | None = None
    details: Callable[[Artifact, Manifest], Details] = counts
    """What the console and the UI say of one of its artifacts."""

    @property
    def upstream(self) -> list["Stage"]:
        return [*self.inputs, *self.after]

    @property
    def ancestors(self) -> set["Stage"]:
        return set(self.upstream).union(*(stage.ancestors for stage in self.upstream))

    @property
    def code(self) -> list[str]:
        """The modules that any of its recipes may name."""
        return [*map(_module_of, filter(None, (self.writer, self.benchmark_writer))), *self.modules]


def _module_of(writer: Writer) -> str:
    return writer.__module__.removeprefix("cgtkg.")
