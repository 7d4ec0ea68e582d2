"""What an output folder remembers, in study.json: what was last asked of it, and the study in service."""

import os
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from ..cues import DateOrder
from ..study.input import Input, StudyInput
from ..study.study import Study
from .artifact import Artifact
from .files import atomic_write

_FILE = "study.json"
_BUILT_IN_SYNONYMS = Path(__file__).parents[1] / "study/studies/demo-synonyms.csv"


class Request(BaseModel):
    """The --study and --input that the user gave, in a form that holds from any folder."""

    study: str | None = None
    input: StudyInput | None = None

    @property
    def study_name(self) -> str:
        return self.study or ("facts" if self.input else "demo")

    def is_like(self, other: "Request") -> bool:
        return (self.study_name, self.input) == (other.study_name, other.input)


class Memory(BaseModel):
    request: Request
    study: Study
    folder: Path | None = None
    """Where the output folder was when this was written."""
    date_order: DateOrder | None = None
    """The order of day and month that the study's records proved."""

    @classmethod
    def of(cls, request: Request, study: Study, output: Path) -> Self:
        records = Artifact.stage(output, "visit_records").manifest()
        return cls(
            request=request,
            study=study,
            folder=output,
            date_order=records and records.summary.get("date_order"),
        )

    @classmethod
    def read(cls, output: Path) -> Self | None:
        """Read the folder's memory, or give None if it has none that is whole."""
        try:
            memory = cls.model_validate_json((output / _FILE).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValidationError):
            return None
        if "date_order" in memory.model_fields_set:
            return memory._moved_to(output.resolve())
        # Format 1 had the date order in a manifest, and the demo's synonyms in another folder.
        synonyms = [
            _BUILT_IN_SYNONYMS if path.match("schemas/studies/demo-synonyms.csv") else path
            for path in memory.study.synonyms
        ]
        return cls.of(memory.request, memory.study.model_copy(update={"synonyms": synonyms}), output)

    def _moved_to(self, output: Path) -> Self:
        """Follow the study and its records, where they were copied or moved along with the folder."""

        def followed(path: Input | None) -> Input | None:
            if not (isinstance(path, Path) and self.folder and self.folder.anchor == path.anchor):
                return path
            beside = Path(os.path.normpath(output / os.path.relpath(path, self.folder)))
            return beside if beside.exists() else path

        if self.folder == output:
            return self
        study = self.request.study and str(followed(Path(self.request.study)))
        request = Request(study=study, input=followed(self.request.input))
        paths = {"input": followed(self.study.input), "withdrawn": list(map(followed, self.study.withdrawn))}
        moved = self.study.model_copy(update=paths)
        return self.model_copy(update={"request": request, "study": moved, "folder": output})

    def freeze(self, folder: Path) -> None:
        """Write it into a frozen folder, whose place says nothing of where the study's files are."""
        self.model_copy(update={"folder": None}).write(folder)

    def write(self, output: Path) -> None:
        text, file = self.model_dump_json(indent=2, exclude_unset=True, by_alias=True), output / _FILE
        if not file.is_file() or file.read_bytes() != text.encode():
            with atomic_write(file) as draft:
                draft.write_bytes(text.encode())
