"""The folder that `cgtkg evaluate` writes to. Only an earlier evaluation's files are ever replaced there."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from ...schemas.errors import UserError
from ...schemas.store.artifact import MANIFEST, Artifact
from ...schemas.store.manifest import Recipe, Summary

_NAME = "evaluation on other records"


def check_destination(folder: Path, files: list[str], *, outside: Iterable[Path]) -> None:
    """Refuse a folder that cannot take these files, before the work is done."""
    for other in outside:
        if folder.is_relative_to(other):
            raise UserError(f"{folder} would mix the evaluation with {other}. Name a folder outside that.")
    _refuse_to_replace(folder, files)


def publish(sources: Iterable[Path], folder: Path, recipe: Recipe, summary: Summary) -> None:
    """Copy what the folders `sources` hold into `folder`, with a manifest that lists it."""

    def write(staging: Path) -> Summary:
        for source in sources:
            shutil.copytree(source, staging, dirs_exist_ok=True)
        files = [path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file()]
        _refuse_to_replace(folder, files)
        return summary

    Artifact.portable(_NAME, folder).produce(recipe, write)


def _refuse_to_replace(folder: Path, files: list[str]) -> None:
    """An earlier evaluation's file that has been edited since is the user's, too."""
    artifact, ours = Artifact.portable(_NAME, folder), set()
    if folder.is_dir() and (earlier := artifact.manifest()) and earlier.name == _NAME:
        ours = {MANIFEST, *earlier.files} - set(artifact.altered_files(earlier))
        files = [*files, *earlier.files]
    paths = [folder / file for file in (MANIFEST, *files) if file not in ours]
    parents = {parent for path in [folder / MANIFEST, *paths] for parent in path.parents}
    if in_the_way := [*filter(Path.is_file, parents), *filter(Path.exists, paths)]:
        raise UserError(
            f"{in_the_way[0]} exists, and is not as an earlier evaluation left it. "
            "Move it, or name another folder."
        )
