"""What still holds withdrawn patients in an output folder: deleting what may go, and naming the rest."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from ..pipelines.formats import count
from ..pipelines.records.withdrawn import Withdrawn
from ..pipelines.releases.leftovers import find_leftovers
from ..pipelines.results.asked import subjects_by_code
from ..pipelines.review.handout import edited_workbooks
from ..schemas.errors import UserError
from ..schemas.store.artifact import Artifact
from ..schemas.store.folder import DESK
from ..schemas.store.lineage import find_artifacts
from ..schemas.store.parts import is_run, trained_parts, whole_graph
from ..schemas.store.release import CASES, LAST_TRAINED, RELEASES, case_page_name, release_folders
from ..schemas.store.release_marks import is_release
from ..schemas.study.study import Study
from ..schemas.tables.decisions import DecisionLog, Fact
from ..schemas.tables.runs import VOCABULARY
from ..schemas.tables.splits import SPLIT_ENTITIES
from .edition import withdrawn_from
from .set_aside import LAST_GRAPH
from .workspace import Workspace

log = logging.getLogger(__name__)


@contextmanager
def honouring_withdrawals(workspace: Workspace) -> Iterator[None]:
    """Before a run, delete their case pages and forecasts. After it, say what still holds them."""
    study, output = workspace.study, workspace.output
    if not study.withdrawn:
        yield
        return
    # A list that cannot be read fails the records stage, which says why.
    with suppress(UserError), tempfile.TemporaryDirectory(prefix=".scratch-", dir=output) as scratch:
        _delete_leftovers(output, withdrawn_from(study, output, Path(scratch)), Path(scratch))
    yield
    with suppress(UserError), tempfile.TemporaryDirectory(prefix=".scratch-", dir=output) as scratch:
        for sentence in still_holding(study, output, Path(scratch)):
            log.warning("%s", sentence)


def _delete_leftovers(output: Path, withdrawn: Withdrawn, scratch: Path) -> None:
    codes = {
        *withdrawn.codes,
        *(code for one in _graphs(output) for code in withdrawn.among(subjects_by_code(one))),
    }
    pages = [page for code in codes if (page := output / CASES / case_page_name(code)).exists()]
    # A workbook that is as it was handed out holds nobody's work, and the build hands out a new one.
    blanks = set((output / DESK).glob("*.xlsx")) - set(edited_workbooks(output))
    tables = [
        one.file
        for one in find_leftovers(output, scratch)
        if withdrawn.among(one.codes) and (one.is_forecast or one.file in blanks)
    ]
    for file in (*pages, *tables):
        file.unlink()
    if pages:
        log.warning("Deleted the case pages of withdrawn patients: %s.", count(len(pages)))
    for file in tables:
        log.warning("Deleted %s, which held a withdrawn patient.", file.relative_to(output).as_posix())


def still_holding(study: Study, output: Path, scratch: Path) -> list[str]:
    """A sentence for each release, model and file that holds withdrawn patients. None names a patient."""
    withdrawn = withdrawn_from(study, output, scratch)
    sentences = []
    for folder in _graphs(output):
        patients = subjects_by_code(folder)
        if subjects := {patients[code] for code in withdrawn.beside(patients).among(patients)}:
            sentences.append(_of_graph(output, folder, len(subjects)))
            if runs := _runs_with(folder, subjects):
                sentences.append(f"  Its models whose cohort had one of them: {_folders(runs)}.")
    if withdrawn and (runs := _runs_without_graph(output)):
        sentences.append(
            f"These models are from earlier records, and may hold withdrawn patients: {_folders(runs)}. "
            "They serve no forecast. Train them again, or delete them."
        )
    for one in find_leftovers(output, scratch):
        if held := withdrawn.among(one.codes):
            file, patients_held = one.file.relative_to(output).as_posix(), _patients(len(held))
            sentences.append(
                f"{file} still holds {patients_held}. Delete it once you have no more use for it."
            )
    subjects_decided = (
        one.about for each in DecisionLog.read(study.decisions).intakes for one in each.decisions
    )
    if held := withdrawn.among({about.code for about in subjects_decided if isinstance(about, Fact)}):
        sentences.append(
            f"The decision log {study.decisions} still holds verdicts on {_patients(len(held))}."
        )
    return sentences


def _graphs(output: Path) -> list[Path]:
    folders = dict.fromkeys([*release_folders(output), output / LAST_TRAINED, output / LAST_GRAPH, output])
    return [folder for folder in folders if whole_graph(folder)]


def _of_graph(output: Path, folder: Path, held: int) -> str:
    patients = _patients(held)
    if is_release(folder):
        return (
            f"Release '{folder.name}' still holds {patients}. It serves none of them. To erase them, make a "
            f"new release, then delete {RELEASES}/{folder.name} and its copies."
        )
    if folder == output / LAST_TRAINED:
        return f"{LAST_TRAINED}/ still holds {patients}. It goes when `cgtkg run` has trained newer models."
    return f"The graph in service still holds {patients}. They leave it with the next build that succeeds."


def _runs_with(folder: Path, subjects: set[int]) -> list[str]:
    """The runs that learned from one of these patients, in their cohort or in its pool."""

    @cache
    def holds_one(split: str) -> bool:
        return not subjects.isdisjoint(SPLIT_ENTITIES.read(folder / split)["entity_id"].to_pylist())

    return [
        run.name
        for run, manifest in trained_parts(folder).items()
        if is_run(run) and (run.folder / VOCABULARY.path).exists()  # Scores from outside have none.
        if any(map(holds_one, manifest.recipe.inputs))
    ]


def _runs_without_graph(output: Path) -> list[str]:
    """The folder's models whose patients' numbers no graph of it can turn back into codes."""

    def version(run: Artifact) -> tuple[str, str | None]:
        manifest = run.manifest()
        return run.name, manifest.content_hash if manifest else None

    known = {version(run) for folder in (output, output / LAST_TRAINED) for run in trained_parts(folder)}
    return [run.name for run in find_artifacts(output) if is_run(run) and version(run) not in known]


def _patients(number: int) -> str:
    return count(number, "withdrawn patient")


def _folders(runs: list[str]) -> str:
    """Their folders, without the seeds."""
    return ", ".join(dict.fromkeys(run.rpartition("/")[0] for run in runs))
