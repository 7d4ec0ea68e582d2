"""What an output was made from, and what it holds."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Self

from pydantic import BaseModel, JsonValue, field_validator

from ..errors import UserError
from .hashes import hash_code, hash_json

FORMAT_VERSION = 1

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
        sources: Mapping[str, str] | None = None,
        settings: Mapping[str, JsonValue] | None = None,
    ) -> Self:
        return cls(
            inputs={manifest.name: manifest.content_hash for manifest in inputs},
            sources=dict(sources or {}),
            settings=dict(settings or {}),
            modules=list(modules),
            code_version=hash_code(modules),
        )


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    recipe: Recipe
    files: dict[str, str]
    """The hash of each file, by its path in the output's folder."""
    summary: dict[str, JsonValue]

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
        """None if it is missing or damaged."""
        try:
            fields = json.loads(path.read_bytes())
            refuse_newer_format(fields["format_version"], path)
            return cls.model_validate(fields)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None


def refuse_newer_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path} was written by a newer cgtkg (format {version}; this one reads up to {FORMAT_VERSION}). "
            "Upgrade cgtkg, or choose another output folder."
        )
