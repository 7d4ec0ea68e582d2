"""A study and the output folder that it is built into. The folder remembers its study, and keeps it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..pipelines.demo.first_use import DEMO_EXPORT, demo_export
from ..pipelines.records import source_files
from ..pipelines.review.keeping import with_decision_log
from ..schemas.errors import UserError, report_errors_in
from ..schemas.messages import lazy_gettext, paragraph
from ..schemas.store.artifact import Artifact
from ..schemas.store.folder import require_output
from ..schemas.store.hashes import hash_file
from ..schemas.store.memory import Memory, Request
from ..schemas.store.release import RELEASES, release_folders
from ..schemas.study.input import Input, locate_input
from ..schemas.study.loading import load_study, locate_study
from ..schemas.study.study import Study
from .plugins import check_names

Location = str | Path | None


@dataclass(frozen=True)
class Workspace:
    study: Study
    output: Path
    request: Request
    replaces: bool = False
    """Whether the folder holds another study's results, which are to give way."""

    @classmethod
    def open(cls, study: Location, records: Location, output: Location, *, replace: bool = False) -> Self:
        """Resolve the three options. What they leave unsaid comes from the folder's memory."""
        folder = locate_output(study, records, output)
        request = Request(
            study=locate_study(study) if study else None,
            input=locate_input(records) if records else None,
        )
        memory = Memory.read(folder)
        if memory and not study and (output or records):
            request = Request(study=memory.request.study_name, input=request.input or memory.request.input)
        loaded = load_study(request.study, request.input)
        # A study such as `facts` names no records, so the folder's are meant.
        if memory and output and not loaded.input and request.study_name == memory.request.study_name:
            request = memory.request
            loaded = load_study(request.study, request.input)
        check_names(loaded, folder)
        loaded = with_decision_log(loaded, request.study_name, folder)
        workspace = cls(_with_input(loaded, folder), folder, request)
        has_results = Artifact.stage(folder, "quadruples").manifest()
        if not (memory and has_results) or workspace._continues(memory, is_named=bool(output)):
            return workspace
        _refuse_to_replace(folder, memory, is_named=bool(output), replace=replace)
        return cls(workspace.study, folder, request, replaces=True)

    @classmethod
    def from_environment(cls, study: str = "", records: str = "", output: str = "") -> Self:
        """Open it by CGTKG_STUDY, CGTKG_INPUT and CGTKG_OUTPUT, where these three are not given."""
        return cls.open(
            study or os.environ.get("CGTKG_STUDY"),
            records or os.environ.get("CGTKG_INPUT"),
            output or os.environ.get("CGTKG_OUTPUT"),
            replace=os.environ.get("CGTKG_REPLACE", "").casefold() in ("1", "true", "yes"),
        )

    @classmethod
    def in_service(cls, output: Path) -> Self:
        """The study as it stood when the folder's graph was last built or found up to date."""
        require_output(output)
        if not (memory := Memory.read(output)):
            raise UserError(
                lazy_gettext(
                    "{output} does not remember a study. Build it with --study or --input.", output=output
                )
            )
        report_errors_in(memory.study.language, unless_known=True)
        return cls(memory.study, output.resolve(), memory.request)

    def hash_records(self) -> None:
        """Hash the input's files ahead of the first stage, which then finds their hashes in memory."""
        if isinstance(self.study.input, Path) and not self.study.benchmark:
            for file in source_files(self.study):
                hash_file(file)

    def remember(self, *, in_service: bool) -> None:
        """Note what was asked for. The study itself enters service only once its records are accepted."""
        memory = Memory.read(self.output)
        if memory and not in_service:
            memory.model_copy(update={"request": self.request}).write(self.output)
        else:
            Memory.of(self.request, self.study, self.output).write(self.output)

    def remember_if_first(self) -> None:
        """Keep a folder whose first build failed from falling back on the demo."""
        (Memory.read(self.output) or Memory.of(self.request, self.study, self.output)).write(self.output)

    def _continues(self, memory: Memory, *, is_named: bool) -> bool:
        """A folder that is named may change its study or its records. A default one may change neither."""
        # Where the study itself names its records, editing it is the way to ask for others.
        if self.request.is_like(memory.request):
            return True
        is_same_study = _is_remembered(self.request.study_name, memory) or (
            is_named and self.study.name == memory.study.name
        )
        are_same_records = self.study.input == memory.study.input or self._reads_copies_of(memory.study.input)
        return (is_same_study or are_same_records) if is_named else (is_same_study and are_same_records)

    def _reads_copies_of(self, earlier: Input | None) -> bool:
        """Whether the records were only moved, perhaps with the whole project."""
        records, now = Artifact.stage(self.output, "visit_records").manifest(), self.study.input
        if not (records and isinstance(earlier, Path) and isinstance(now, Path)):
            return False
        read = {Path(path): version for path, version in records.recipe.sources.items()}
        moved = {now / old.relative_to(earlier): read[old] for old in read if old.is_relative_to(earlier)}
        return bool(moved) and all(file.is_file() and hash_file(file) == moved[file] for file in moved)


def _refuse_to_replace(output: Path, memory: Memory, *, is_named: bool, replace: bool) -> None:
    keep = paragraph(_holds(output, memory), lazy_gettext("To keep them, name another --output."))
    if not replace:
        how = (
            lazy_gettext("To replace them, add --replace or set CGTKG_REPLACE=1.")
            if is_named
            else lazy_gettext("To replace them, give --output {output}.", output=output)
        )
        raise UserError(paragraph(keep, how))
    # They would go on serving, with the history of another study's patients.
    if release_folders(output):
        raise UserError(
            lazy_gettext(
                "{keep} To replace them, first move {releases}/ out of that folder.",
                keep=keep,
                releases=RELEASES,
            )
        )


def _is_remembered(study: str, memory: Memory) -> bool:
    """Whether this is the folder's study file, or that file moved or copied."""
    earlier, now = Path(memory.request.study_name), Path(study)
    if earlier.name != now.name or not now.is_absolute():
        return earlier == now
    return not earlier.is_file() or hash_file(earlier) == hash_file(now)


def _holds(output: Path, memory: Memory) -> str:
    return lazy_gettext(
        "{output} holds the results of study '{name}' on {records}.",
        output=output,
        name=memory.study.name,
        records=memory.study.input,
    )


def locate_results(study: Location, records: Location, output: Location) -> Path:
    """The folder that a command is to read. It refuses one that holds another study, or other records."""
    folder = locate_output(study, records, output)
    if memory := Memory.read(folder):
        report_errors_in(memory.study.language, unless_known=True)
        named = locate_input(records) if records else memory.study.input
        is_other_study = study and not _is_remembered(locate_study(study), memory)
        if is_other_study or named not in (memory.study.input, memory.request.input):
            raise UserError(
                lazy_gettext(
                    "{holds} To use those, give only --output {folder}.",
                    holds=_holds(folder, memory),
                    folder=folder,
                )
            )
        # Forecasts learn who has withdrawn from the study file that the folder remembers.
        if study and locate_study(study) != memory.request.study_name:
            lists = load_study(study).withdrawn
            if not Path(memory.request.study_name).exists() and set(lists) - set(memory.study.withdrawn):
                raise UserError(
                    lazy_gettext(
                        "{folder} does not know this study file's list of withdrawn patients, since the "
                        "file has moved. Run `cgtkg build` with it first.",
                        folder=folder,
                    )
                )
    return folder


def locate_output(study: Location, records: Location, output: Location) -> Path:
    if output:
        return Path(output).expanduser().resolve()
    return Path("output", load_study(study, records).name).resolve()


def _with_input(study: Study, output: Path) -> Study:
    if study.input is None:
        if study.demo_scale is None:
            raise UserError(
                lazy_gettext(
                    "Study '{name}' names no records. Give --input, or set CGTKG_INPUT.", name=study.name
                )
            )
        return study.model_copy(update={"input": demo_export(study, output)})
    is_inside = isinstance(study.input, Path) and study.input.is_relative_to(output)
    if is_inside and not str(study.input).startswith(str(output / DEMO_EXPORT)):
        raise UserError(
            lazy_gettext("The records lie inside the output folder. Name another --output, or move them.")
        )
    return study
