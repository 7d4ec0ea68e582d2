"""Where a study's decision log lies, and the one place that writes to it."""

import logging
import os
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from ...schemas.errors import UserError
from ...schemas.messages import lazy_gettext
from ...schemas.store.files import atomic_write
from ...schemas.study.study import Study
from ...schemas.tables.decisions import LOG_SUFFIX, DecisionLog, Intake
from .decisions import read_decisions
from .handout import BLANKS, archives, discard_blanks, edited_workbooks, workbooks_in_subfolders
from .intake import named_tables, next_intake
from .sealing import SECRET_FILE, keep_secrets, known_secrets

_LAST_KEPT_IN = f"{BLANKS}/decisions-kept-in"

log = logging.getLogger(__name__)


def with_decision_log(study: Study, study_name: str, output: Path) -> Study:
    """Give the study its log's path: beside its file, else beside the output folder, else inside that.

    A log that is there is used wherever it is. A new one goes in the first place that can be written to.
    """
    if study.decisions or study.benchmark:
        return study
    file = Path(study_name)
    # A built-in study has a name, and no file of the user's.
    places = [file.with_name(file.stem + LOG_SUFFIX)] if file.is_absolute() else []
    stem = ".".join(dict.fromkeys((output.name, study.name)))
    places += [output.parent / (stem + LOG_SUFFIX), output / (study.name + LOG_SUFFIX)]
    usable = [*filter(Path.exists, places), *filter(_may_be_made, places), *places]
    return study.model_copy(update={"decisions": usable[0].resolve()})


def _may_be_made(path: Path) -> bool:
    return os.access(next(folder for folder in path.parents if folder.exists()), os.W_OK)


def decision_settings(study: Study, output: Path) -> dict[str, str | int]:
    """The decisions, for a recipe. It says the same straight after `take_in` as it will after the build."""
    waiting = _waiting(study, output, DecisionLog.read(study.decisions)).decisions
    return {"decisions in force": read_decisions(study).version, "decisions to take in": len(waiting)}


def audit_sources(study: Study) -> list[Path]:
    """The user's files that the audit reads. It tells of every decision, not only those in force."""
    return [
        *named_tables(study),
        *([study.decisions] if study.decisions and study.decisions.exists() else []),
    ]


def take_in(study: Study, output: Path) -> None:
    """Add what was handed back to the log. It comes before any stage, so a failed build loses nothing."""
    if not (path := study.decisions):
        return
    _refuse_to_forget(path, output)
    kept = DecisionLog.read(path)
    if not known_secrets(study, output):
        discard_blanks(output)  # Any are sealed with a secret that is lost.
    keep_secrets(study, output, kept.secrets)
    if _waiting(study, output, kept).workbooks:
        try:
            _append(study, output, path)
        except OSError as error:
            raise UserError(
                lazy_gettext(
                    "The new decisions cannot be kept in {path}: {cause}. Copy that file, if it is there, "
                    "to a folder that can be written to, and name the copy under 'decisions' in the study.",
                    path=path,
                    cause=error.strerror,
                )
            ) from None
    if path.exists() and _last_kept_in(output) != str(path):
        with atomic_write(output / _LAST_KEPT_IN) as draft:
            draft.write_text(str(path), encoding="utf-8")
    _name_unread(study, output)
    for archive in archives(output):
        log.warning("audit/%s is not opened. If it holds workbooks, unpack them into audit/.", archive.name)


def _name_unread(study: Study, output: Path) -> None:
    """Tell of answers in a subfolder. They are not taken in, since a folder such as old/ holds discards."""
    if not (files := workbooks_in_subfolders(output)):
        return
    kept, secrets = DecisionLog.read(study.decisions), known_secrets(study, output)

    def may_decide(file: Path) -> bool:
        try:
            return bool(next_intake(study, kept, [file], secrets).decisions)
        except (UserError, OSError):
            return True

    if unread := [file.relative_to(output).as_posix() for file in files if may_decide(file)]:
        log.warning(
            "Workbooks that are not taken in, because they lie in a folder inside audit/: %d (%s). If their "
            "answers should count, move them up into audit/ and build again.",
            len(unread),
            ", ".join(unread),
        )


def _append(study: Study, output: Path, path: Path) -> None:
    # Builds into several output folders may share a study, and so its log.
    with FileLock(path.with_name(f".{path.name}.lock"), mode=0o600):
        kept = DecisionLog.read(path)
        intake = _waiting(study, output, kept)
        intake.taken_at = datetime.now().astimezone()
        kept.intakes.append(intake)
        kept.secrets = sorted({*kept.secrets, *known_secrets(study, output)})
        kept.write(path)
    for workbook in intake.workbooks:
        if workbook.unopened:
            log.warning(
                "%s: keys that are altered, or sealed with a %s that is not here: %d. Their verdicts apply "
                "by the visit's date or number alone. Check them on a fresh worklist.",
                workbook.path.name,
                SECRET_FILE,
                workbook.unopened,
            )
    if intake.decisions:
        withdrawn = sum(decision.choice == "withdraw" for decision in intake.decisions)
        taken = len(intake.decisions) - withdrawn
        log.info("decisions: taken in %d, withdrawn %d; kept in %s", taken, withdrawn, path)


def _waiting(study: Study, output: Path, kept: DecisionLog) -> Intake:
    return next_intake(study, kept, edited_workbooks(output), known_secrets(study, output))


def _last_kept_in(output: Path) -> str | None:
    note = output / _LAST_KEPT_IN
    return note.read_text(encoding="utf-8") if note.is_file() else None


def _refuse_to_forget(path: Path, output: Path) -> None:
    """A study file that is renamed or moved leaves its log behind."""
    if not path.exists() and (earlier := _last_kept_in(output)):
        raise UserError(
            lazy_gettext(
                "The last build used the decisions in {earlier}, and now there is no {path}. Move or "
                "restore them to that path. To go on without them, put an empty file there, and remove the "
                "filled-in workbooks from the output's audit folder.",
                earlier=earlier,
                path=path,
            )
        )
