"""Dagster's history of a study. It lies in the study's output folder, so a UI never mixes two studies."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from alembic.config import Config
from alembic.script import ScriptDirectory
from dagster._core.storage.sqlite_storage import DagsterSqliteStorage
from sqlalchemy import Pool, event
from sqlalchemy.exc import DatabaseError

from ...schemas.errors import UserError, guarded
from ...schemas.store.files import atomic_write, make_private_folder
from ...schemas.store.folder import HISTORY, MARKER, make_output
from ..workspace import Workspace
from .event_log import OpenStorage

SETTINGS: dict[str, Any] = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    "python_logs": {"python_log_level": "CRITICAL"},
    "storage": {"custom": {"module": __name__, "class": "StudyHistory"}},
    "compute_logs": {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    },
}
"""The same as the repository's dagster.yaml, which explains them."""


class StudyHistory(DagsterSqliteStorage):
    """Dagster's SQLite storage, in the output folder that the CGTKG_ variables lead to."""

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "StudyHistory":
        try:
            return guarded(lambda: cls(str(history_of(Workspace.from_environment().output)), inst_data))
        except UserError:
            # The run fails on the same error, and says it plainly. It belongs in no study's history.
            scratch = tempfile.TemporaryDirectory()
            storage = cls(scratch.name, inst_data)
            storage.scratch = scratch  # type: ignore[attr-defined]
            return storage


@event.listens_for(Pool, "connect")
def _do_not_wait_for_the_disk(connection: Any, record: Any) -> None:
    """Dagster syncs every event, which doubles a small build's time. A history holds no result to lose."""
    if isinstance(connection, sqlite3.Connection):
        _, _, file = connection.execute("PRAGMA database_list").fetchone()
        if any(folder.name == HISTORY and (folder.parent / MARKER).exists() for folder in Path(file).parents):
            connection.execute("PRAGMA synchronous = OFF")


@contextmanager
def _reading_migrations_once() -> Iterator[None]:
    """Alembic loads all of Dagster's migration scripts whenever it opens or stamps one of the files."""
    usual, read = vars(ScriptDirectory)["from_config"], ScriptDirectory.from_config
    folders: dict[str | None, ScriptDirectory] = {}

    def read_once(config: Config) -> ScriptDirectory:
        return folders.setdefault(config.get_main_option("script_location"), read(config))

    ScriptDirectory.from_config = read_once  # type: ignore[method-assign]
    try:
        yield
    finally:
        ScriptDirectory.from_config = usual  # type: ignore[method-assign]


def history_of(output: Path) -> Path:
    make_output(output)
    make_private_folder(output / HISTORY)
    return output / HISTORY


@contextmanager
def open_history(output: Path) -> Iterator[dg.DagsterInstance]:
    history = str(history_of(output))
    storage = {"module": OpenStorage.__module__, "class": "OpenStorage", "config": {"base_dir": history}}
    try:
        with (
            _reading_migrations_once(),
            dg.DagsterInstance.local_temp(history, SETTINGS | {"storage": {"custom": storage}}) as instance,
        ):
            yield instance
    except (DatabaseError, sqlite3.DatabaseError):
        raise UserError(
            f"Dagster's history in {history} cannot be written. If the disk is full, make room. "
            "Otherwise delete that folder, which holds no result, and run again."
        ) from None


def write_settings(output: Path) -> Path:
    """Make the history's folder a DAGSTER_HOME."""
    with atomic_write(history_of(output) / "dagster.yaml") as draft:
        draft.write_text(yaml.safe_dump(SETTINGS), encoding="utf-8")
    return output / HISTORY


def require_own_history(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Refuse to put a run into the history of another output folder."""
    storage = instance.get_ref().storage_data if instance.is_persistent else None
    if storage and storage.module_name == __name__:
        shown = Workspace.from_environment()
        if shown.output != workspace.output:
            raise UserError(
                f"This history is that of study '{shown.study.name}' in {shown.output}, and shows no other. "
                "For another, start `cgtkg ui` with its --study or --output, or set CGTKG_STUDY."
            )


def make_private(output: Path) -> None:
    for path in (output / HISTORY).rglob("*"):
        with suppress(FileNotFoundError):
            path.chmod(0o700 if path.is_dir() else 0o600)
