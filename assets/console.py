"""What a run prints: a plain line per stage, and one plain message if it fails.

Dagster's own console log would bury these under its events and stack traces, so it is switched off.
"""

import _thread
import logging
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..schemas.errors import INTERRUPTS

STOPPED = "Stopped. What was finished is kept, and the same command goes on from there."

_LOGGER = logging.getLogger("cgtkg")


@contextmanager
def logging_to(handlers: Sequence[logging.Handler]) -> Iterator[None]:
    """Send all that cgtkg logs to these handlers too, for the length of the block."""
    level, added = _LOGGER.level, [handler for handler in handlers if handler not in _LOGGER.handlers]
    _LOGGER.setLevel(logging.INFO)
    for handler in added:
        _LOGGER.addHandler(handler)
    try:
        yield
    finally:
        _LOGGER.setLevel(level)
        for handler in added:
            _LOGGER.removeHandler(handler)


@contextmanager
def interrupts_kept() -> Iterator[None]:
    """Send Ctrl-C or SIGTERM again if it fell within the garbage collector, where Python would drop it."""
    earlier = sys.unraisablehook

    def send_again(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type.__name__ in INTERRUPTS:
            threading.Timer(0.05, _thread.interrupt_main).start()
        else:
            earlier(dropped)

    sys.unraisablehook = send_again
    try:
        yield
    finally:
        sys.unraisablehook = earlier


def console() -> logging.Handler:
    handler = logging.StreamHandler()
    # Epochs go to the event log alone. The console has a progress bar for them.
    handler.addFilter(
        lambda record: record.levelno > logging.INFO or not record.name.startswith("cgtkg.model")
    )
    return handler
