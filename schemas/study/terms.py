"""A user's own list of terms."""

from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from .relations import RelationName
from .section import Many, Section, StudyPath


class TermList(Section):
    """A CSV or Excel list of terms to find in text. Its path alone will do, if its headers are usual ones."""

    file: StudyPath
    """The list's path, from the study file's folder."""
    sheet: str | None = None
    """Its sheet, in a workbook. Unset: all that are not hidden."""
    relation: RelationName | None = None
    """The one relation in whose text to look for these terms."""
    name: str | None = None
    """The column with each term's name, which its entity takes."""
    synonyms: Many[str] = Field(default=[])
    """The columns with its other spellings."""
    separator: str | None = None
    """What stands between the synonyms in a cell. Unset: | or a semicolon, and else a comma or 、."""
    code: str | None = None
    """The column with its code."""
    parent: str | None = None
    """The column with the herb that a preparation is made from."""

    @model_validator(mode="before")
    @classmethod
    def _from_path_alone(cls, typed: Any) -> Any:
        return {"file": typed} if isinstance(typed, str | Path) else typed
