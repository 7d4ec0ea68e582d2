"""What an output was made from, and what it holds."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cache
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Self

from pydantic import BaseModel, JsonValue, field_validator

from .. import __version__
from ..errors import UserError
from ..messages import lazy_gettext
from .hashes import hash_code, hash_file, hash_json

FORMAT_VERSION = 5
_LIBRARIES = ("duckdb", "lightgbm", "numpy", "pandas", "pyarrow", "python_calamine", "scipy", "torch")

Summary = Mapping[str, JsonValue]
"""Counts and the like that a stage reports. They reach logs and Dagster, so never a patient's value."""


class Recipe(BaseModel):
    """All that an output depends on. The same recipe is never followed twice."""

    inputs: dict[str, str]
    """The content hash of each output that it reads, by name."""
    sources: dict[str, str]
    """The hash of each of the user's files that it reads, by path."""
    settings: dict[str, JsonValue]
    modules: list[str]
    code_version: str

    @classmethod
    def of(
        cls,
        *modules: str,
        inputs: Iterable["Manifest"] = (),
        sources: Iterable[Path] = (),
        settings: Mapping[str, JsonValue] | None = None,
    ) -> Self:
        return cls(
            inputs={manifest.name: manifest.content_hash for manifest in inputs},
            sources={str(path): hash_file(path) for path in sources},
            settings=dict(settings or {}),
            modules=list(modules),
            code_version=hash_code(modules),
        )

    def changes_since(self, earlier: "Recipe") -> list[str]:
        """Say how this recipe differs from an earlier one."""
        changes: list[str] = [_changed(name) for name in _differing(earlier.inputs, self.inputs)]
        for path in _differing(earlier.sources, self.sources):
            name = Path(path).name
            changes.append(
                _changed(name) if path in earlier.sources else lazy_gettext("{name} is new", name=name)
            )
        if keys := _differing(earlier.settings, self.settings):
            changes.append(lazy_gettext("its {keys} changed", keys=", ".join(keys)))
        if earlier.code_version != self.code_version:
            changes.append(lazy_gettext("the code that made it has changed"))
        return changes


def _changed(name: str) -> str:
    return lazy_gettext("{name} has changed or is gone", name=name)


def _differing(earlier: Mapping[str, JsonValue], now: Mapping[str, JsonValue]) -> list[str]:
    return [key for key in {**earlier, **now} if earlier.get(key, ...) != now.get(key, ...)]


@cache
def installed_versions() -> dict[str, str]:
    """The versions of cgtkg and of the libraries that compute results."""
    versions = {"cgtkg": __version__}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    recipe: Recipe
    files: dict[str, str]
    """The hash of each file, by its path in the output's folder."""
    summary: dict[str, JsonValue]
    versions: dict[str, str] = {}
    """Outside the recipe, so that a model trained on a host with another build of torch is accepted."""
    written_at: datetime | None = None
    """Unset in a split or model folder, so that the same records give the same bytes there."""

    @field_validator("files")
    @classmethod
    def _inside_its_folder(cls, files: dict[str, str]) -> dict[str, str]:
        # Model folders travel between machines, and what a manifest lists is later replaced or deleted.
        if any(Path(file).anchor or ".." in PurePosixPath(file.replace("\\", "/")).parts for file in files):
            raise ValueError("a file lies outside the manifest's folder")
        return files

    @property
    def content_hash(self) -> str:
        return hash_json(self.files)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Read a manifest, or give None if it is missing or damaged."""
        try:
            fields = json.loads(path.read_bytes())
            refuse_newer_format(fields["format_version"], path)
            return cls.model_validate(fields)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None


def refuse_newer_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise UserError(
            lazy_gettext(
                "{path} was written by a newer cgtkg (format {version}; this one reads up to "
                "{format_version}). Upgrade cgtkg, or choose another output folder.",
                path=path,
                version=version,
                format_version=FORMAT_VERSION,
            )
        )
