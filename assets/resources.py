"""The study as a Dagster resource: set in the Launchpad, or by environment variables."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Self, TypeVar

import dagster as dg
from pydantic import Field, PrivateAttr

from ..schemas.errors import UserError, guarded
from ..schemas.store.folder import lock_output
from ..schemas.store.lineage import write_lineage
from .console import say
from .workflows.workspace import Workspace

Result = TypeVar("Result")


class StudyResource(dg.ConfigurableResource["StudyResource"]):
    """Which study to run, on which records, into which folder."""

    study: str = Field(
        default="", description="A built-in study or a study file. Empty: $CGTKG_STUDY, else demo."
    )
    input: str = Field(
        default="", description="The file or folder of records. Empty: $CGTKG_INPUT, else the study's."
    )
    output: str = Field(
        default="", description="Where all is written. Empty: $CGTKG_OUTPUT, else output/<study>."
    )

    _held: ExitStack = PrivateAttr(default_factory=ExitStack)
    _workspace: Workspace | None = PrivateAttr(default=None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with self._held:
            yield self

    def do(self, work: Callable[[Workspace], Result]) -> Result:
        """Work in the output folder, which this run holds from its first step to its last."""
        try:
            return guarded(lambda: self._do(work))
        except UserError as error:
            say(f"Error: {error}")
            raise dg.Failure(str(error), allow_retries=False) from None

    def _do(self, work: Callable[[Workspace], Result]) -> Result:
        if self._workspace is None:
            workspace = Workspace.open(
                self.study or os.environ.get("CGTKG_STUDY"),
                self.input or os.environ.get("CGTKG_INPUT"),
                self.output or os.environ.get("CGTKG_OUTPUT"),
            )
            self._held.enter_context(lock_output(workspace.output))
            workspace.remember_if_first()
            self._workspace = workspace
        try:
            return work(self._workspace)
        finally:
            write_lineage(self._workspace.output)
