"""A set of files that are made together, and made again only when their recipe changes."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from ..errors import UserError
from ..tables.runs import RunKey
from ..tables.splits import cohort_title
from .files import atomic_write, make_private_folder, move_into_place
from .hashes import hash_file
from .manifest import Manifest, Recipe, Summary, installed_versions

SHAREABLE_FOLDER = "reports/"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Artifact:
    name: str
    folder: Path
    manifest_path: Path

    @classmethod
    def stage(cls, output: Path, name: str) -> Self:
        """An artifact whose files lie anywhere in the output folder."""
        return cls(name, output, output / "manifests" / f"{name}.json")

    @classmethod
    def portable(cls, name: str, folder: Path) -> Self:
        """An artifact with a folder to itself and its manifest inside, to be copied between machines."""
        return cls(name, folder, folder / MANIFEST)

    @classmethod
    def split(cls, output: Path, cohort: str) -> Self:
        name = f"splits/{cohort_title(cohort)}"
        return cls.portable(name, output / name)

    @classmethod
    def run(cls, output: Path, key: RunKey) -> Self:
        return cls.portable(key.path, output / key.path)

    def manifest(self) -> Manifest | None:
        return Manifest.read(self.manifest_path)

    def altered_files(self, manifest: Manifest) -> list[str]:
        """The files that are missing, or no longer what was written."""
        return [
            file
            for file, recorded in manifest.files.items()
            if not (self.folder / file).is_file() or hash_file(self.folder / file) != recorded
        ]

    def verified_manifest(self) -> Manifest:
        """The manifest, for a reader that is about to trust the files."""
        manifest = self.manifest()
        if manifest is None or self.altered_files(manifest):
            raise UserError(f"{self.name} is missing or damaged in {self.folder}. `cgtkg run` rebuilds it.")
        return manifest

    def current(self, recipe: Recipe) -> Manifest | None:
        """The manifest, if the files are intact and were made by this very recipe."""
        manifest = self.manifest()
        return (
            manifest if manifest and manifest.recipe == recipe and not self.altered_files(manifest) else None
        )

    def produce(self, recipe: Recipe, write: Callable[[Path], Summary]) -> Manifest:
        """Unless the files are current, have `write` fill an empty folder, and move its files into place.

        A failure in `write` leaves the earlier files as they were. The manifest is written last, so a crash
        among the moves leaves files that match no manifest, and those are made again.
        """
        if manifest := self.current(recipe):
            return manifest
        staging = self.folder / f".staging-{self.manifest_path.stem}"
        shutil.rmtree(staging, ignore_errors=True)
        make_private_folder(staging)
        try:
            summary = write(staging)
            for source, version in recipe.sources.items():
                if hash_file(Path(source)) != version:
                    raise UserError(f"{source} changed while it was read. Run again once it is whole.")
            written = sorted(path for path in staging.rglob("*") if path.is_file())
            files = {path.relative_to(staging).as_posix(): hash_file(path) for path in written}
            manifest = Manifest(
                name=self.name,
                recipe=recipe,
                files=files,
                summary=dict(summary),
                versions=installed_versions(),
                written_at=None if self.manifest_path.name == MANIFEST else datetime.now().astimezone(),
            )
            self._delete_files(keep=set(files))
            for file in files:
                move_into_place(
                    staging / file, self.folder / file, shareable=file.startswith(SHAREABLE_FOLDER)
                )
            with atomic_write(self.manifest_path) as draft:
                draft.write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        return manifest

    def remove(self) -> None:
        """Delete what the manifest lists, and nothing else."""
        self._delete_files(keep=set())
        self.manifest_path.unlink(missing_ok=True)
        self._delete_if_empty(self.manifest_path.parent)

    def _delete_files(self, keep: set[str]) -> None:
        if earlier := self.manifest():
            for file in earlier.files.keys() - keep:
                (self.folder / file).unlink(missing_ok=True)
                self._delete_if_empty((self.folder / file).parent)

    def _delete_if_empty(self, folder: Path) -> None:
        with suppress(OSError):
            while folder.is_relative_to(self.folder):
                folder.rmdir()
                folder = folder.parent
