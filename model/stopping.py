"""Stopping work that Ctrl-C cannot reach, since it runs on a worker's thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_called_off: ContextVar[Callable[[], bool]] = ContextVar("is_called_off", default=lambda: False)


class CalledOff(BaseException):
    """Nobody waits for the work any more. Like Ctrl-C, it passes every `except Exception`."""


@contextmanager
def stopping_when(is_called_off: Callable[[], bool]) -> Iterator[None]:
    token = _is_called_off.set(is_called_off)
    try:
        yield
    finally:
        _is_called_off.reset(token)


def stop_if_called_off() -> None:
    """Call this for each batch, and before a file is put in place."""
    if _is_called_off.get()():
        raise CalledOff
