"""The one error that users see."""

import errno
import os
import re
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from difflib import get_close_matches
from pathlib import Path
from traceback import extract_tb
from typing import TypeVar

from .gpu_faults import gpu_fault
from .language import Language, speaking
from .messages import lazy_gettext, translated

Result = TypeVar("Result")
INTERRUPTS = ("KeyboardInterrupt", "DagsterExecutionInterruptedError")
# DuckDB's words for a Ctrl-C that falls within a query, or within one of its calls back into Python.
_INTERRUPTED_IN_DUCKDB = re.compile(
    rf"Query interrupted$|Invalid Input Error: .* failed: ({'|'.join(INTERRUPTS)}):"
)
_OUR_FOLDERS = [Path(__file__).parents[1] / name for name in ("assets", "model", "pipelines", "schemas")]
plugin_files: set[Path] = set()
"""Where the code of the plugins in use lies."""
_languages: ContextVar[list[Language] | None] = ContextVar("languages", default=None)
"""Within `guarded`, it holds the study's language as soon as that is known."""
_SYSTEM_CAUSES: dict[str, str] = {
    cause: cause
    for cause in (
        lazy_gettext("No such file or directory"),
        lazy_gettext("Permission denied"),
        lazy_gettext("Read-only file system"),
    )
}


class UserError(Exception):
    """A plain message that names the cause and the fix.

    It reaches the console and Dagster's stores, so it may name a file, row, column or study key, and never
    a patient's value. Libraries quote cells in their own errors: raise this `from None`.
    A message from `lazy_gettext` reaches the user in the study's language.
    """


class RunFailedError(UserError):
    """A run failed, and has logged why."""


class DivergedError(UserError):
    """One run's training diverged, which stops no other."""


class PluginError(UserError):
    """A model that is not cgtkg's own is missing or unfit, which stops no other."""


class NoSuchSheetError(UserError):
    """A workbook lacks the sheet that a source names."""


class UnsettledDateOrderError(UserError):
    """The dates do not show whether the day or the month comes first."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known name, to append to a message; empty if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return lazy_gettext(" Did you mean '{name}'?", name=by_folded[nearest[0]]) if nearest else ""


def without_values(error: Exception) -> str:
    """What went wrong and where, without the error's own text, in which a library may have quoted a cell.

    The places are those in our own code, and in a plugin's.
    """
    places = [*_OUR_FOLDERS, *plugin_files]
    trail = [
        f"{Path(frame.filename).relative_to(folder.parent).as_posix()}:{frame.lineno}"
        for frame in extract_tb(error.__traceback__)
        for folder in places
        if Path(frame.filename).is_relative_to(folder)
    ]
    return f"{type(error).__name__} at {' < '.join(reversed(trail[-3:]))}"


def as_user_error(error: Exception) -> UserError | None:
    """The message for a failure that the user can mend; None for a fault of ours."""
    if isinstance(error, UserError):
        return type(error)(*error.args)
    # DuckDB, Arrow and safetensors wrap the system's error in their own, and keep only its wording.
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)):
        return UserError(
            lazy_gettext("A file could not be written: the disk is full. Make room and run again to go on.")
        )
    if isinstance(error, OSError) and error.strerror and error.filename:
        cause = _SYSTEM_CAUSES.get(error.strerror, error.strerror)
        return UserError(lazy_gettext("{file}: {cause}.", file=error.filename, cause=cause))
    if fault := gpu_fault(error):
        return UserError(fault)
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryException":
        return UserError(
            lazy_gettext(
                "There is not enough memory. Raise the study's 'memory_limit', or lower its 'threads'."
            )
        )
    return None


def report_errors_in(language: Language, *, unless_known: bool = False) -> None:
    """Tell `guarded` the study's language. The work itself goes on in English, and so does all it stores."""
    if (known := _languages.get()) is not None and not (known and unless_known):
        known[:] = [language]


def worded(message: object) -> str:
    """A message or an error in the study's language, or in English while that is unknown."""
    with speaking((_languages.get() or ["en"])[0]):
        return translated(message)


def guarded(work: Callable[[], Result]) -> Result:
    """Do `work`, and let nothing out of it but a UserError. CGTKG_DEBUG=1 lets the original through."""
    known = _languages.get()
    token = _languages.set([] if known is None else known)
    try:
        return work()
    except Exception as error:
        if _INTERRUPTED_IN_DUCKDB.match(str(error)):
            raise KeyboardInterrupt from None
        if os.environ.get("CGTKG_DEBUG"):
            raise
        safe = as_user_error(error) or UserError(
            lazy_gettext(
                "cgtkg met an unexpected {fault}. Its text is withheld, as it may quote a record; set "
                "CGTKG_DEBUG=1 to see it.",
                fault=without_values(error),
            )
        )
        safe = type(safe)(worded(safe))
    finally:
        _languages.reset(token)
    # Raised out here, since Dagster stores even a suppressed `__context__`.
    raise safe
