"""The output folder as a whole: that it is ours, and that one run at a time writes to it."""

import json
import os
import re
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import UserError
from ..messages import lazy_gettext
from .files import atomic_write
from .manifest import FORMAT_VERSION, refuse_newer_format
from .release_marks import CARD

MARKER = "cgtkg.json"
HISTORY = ".dagster"
DESK = "audit"
"""The folder in which people fill in workbooks, and to which they may return copies under any name."""
WORKBOOK_SUFFIX = re.compile(r"\.(xls.*|ods|et|csv)$", re.IGNORECASE)
"""What Excel, LibreOffice and WPS save a workbook as."""
_LOCK = ".lock"
_HOLDER = ".lock-holder"
_SCRATCH = ".scratch-"
_UNFINISHED = (".writing-", ".staging-", _SCRATCH)
_ABANDONED_AFTER_SECONDS = 24 * 3600
_LEFT_BY_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", "._")


def require_output(output: Path) -> None:
    """Refuse a folder that no run has written to, for a command that reads one."""
    if not (output / MARKER).is_file():
        raise UserError(
            lazy_gettext(
                "{output} holds no cgtkg output. Run `cgtkg run` first, or name the right --output.",
                output=output,
            )
        )
    refuse_newer(output)


@contextmanager
def lock_output(output: Path) -> Iterator[None]:
    """Be the only writer. The system frees the lock when its process dies; the same thread may nest it."""
    make_output(output)
    lock = FileLock(output / _LOCK, timeout=0, mode=0o600, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(
            lazy_gettext(
                "{output} is in use by {holder}. Wait, or choose another --output.",
                output=output,
                holder=_holder(output),
            )
        ) from None
    try:
        if lock.lock_counter == 1:
            _move_in(output)
        yield
    finally:
        lock.release()


def make_output(output: Path) -> None:
    """Create the folder, or accept one that is ours or empty."""
    if (output / CARD).is_file():
        raise UserError(
            lazy_gettext(
                "{output} is a release, which is never changed. Name another --output.", output=output
            )
        )
    if (output / MARKER).is_file():
        refuse_newer(output)
    elif output.is_file() or not all(map(_is_harmless, output.glob("*"))):
        raise UserError(
            lazy_gettext(
                "{output} holds files that cgtkg did not write. Name a new or empty --output folder.",
                output=output,
            )
        )
    output.mkdir(parents=True, exist_ok=True)


def _is_harmless(path: Path) -> bool:
    # Whoever deleted the output while a workbook was out makes its folder again, to hand it back.
    if path.name == DESK and path.is_dir():
        return all(WORKBOOK_SUFFIX.search(one.name) or is_clutter(one.name) for one in path.iterdir())
    return path.name.startswith((_LOCK, HISTORY)) or is_clutter(path.name)


def mark_as_output(folder: Path) -> None:
    with atomic_write(folder / MARKER) as draft:
        draft.write_text(json.dumps({"format_version": FORMAT_VERSION}), encoding="utf-8")


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is scratch, or what a file manager leaves behind."""
    return name.startswith((*_UNFINISHED, *_LEFT_BY_FILE_MANAGERS))


def refuse_newer(output: Path) -> None:
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        refuse_newer_format(json.loads((output / MARKER).read_bytes())["format_version"], output)


def _holder(output: Path) -> str:
    with suppress(OSError):
        return (output / _HOLDER).read_text(encoding="utf-8")
    return "another run"


def _move_in(output: Path) -> None:
    _sweep(output)
    holder = f"process {os.getpid()} on {socket.gethostname()}, since {datetime.now():%H:%M:%S}"
    mark_as_output(output)
    with atomic_write(output / _HOLDER) as draft:
        draft.write_text(holder, encoding="utf-8")


def _sweep(folder: Path) -> None:
    """Delete what killed runs left. Recent scratch may be a forecast's at work, which holds no lock."""
    for inner in folder.iterdir():
        with suppress(FileNotFoundError, PermissionError):
            if not inner.name.startswith(_UNFINISHED):
                if inner.is_dir() and not inner.is_symlink() and inner.name != HISTORY:
                    _sweep(inner)
            elif not inner.name.startswith(_SCRATCH) or _is_abandoned(inner):
                shutil.rmtree(inner, ignore_errors=True)


def _is_abandoned(scratch: Path) -> bool:
    return time.time() - scratch.stat().st_mtime > _ABANDONED_AFTER_SECONDS
