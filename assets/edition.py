"""Which results a command uses: a release, or the folder's last trained models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .workspace import Workspace


@dataclass(frozen=True)
class Edition:
    trained: Workspace
    """The study, graph, terms, splits and models as they were at training, laid out as an output folder."""
    current: Workspace
    """The folder as it stands now. It has the patients' latest history, and says who has withdrawn."""
    release: str | None
    """The release's name, or None for the last trained models."""

    @classmethod
    def open(cls, output: Path, release: str | None = None) -> Self:
        workspace = Workspace.in_service(output)
        return cls(workspace, workspace, None)
