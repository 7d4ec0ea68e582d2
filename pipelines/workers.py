"""Processes that share the reading of much text, which Python would otherwise do on one core.

loky starts them afresh on every system, and never runs the user's script in them. All goes through pipes.
"""

import gc
import math
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, Generic, NamedTuple, Self, TypeVar

from .garbage import NEW_OBJECTS
from .threads import short_turns

Reader = TypeVar("Reader")
Text = TypeVar("Text")
Result = TypeVar("Result")
Work = Callable[[Reader, Sequence[Text]], Result]

WORTH_WORKERS = 500_000
"""The characters of text from which workers are started. Fewer are read about as soon as one is ready."""
MOST_WORKERS = 4
"""Each holds its own libraries and caches, outside the study's `memory_limit`."""
CHARACTERS_A_SHARE = 50_000
SHARES_IN_HAND = 2
"""So many lie with each worker, so that it need not wait for the next."""

_readers: list[Any] = []
"""In a worker, its copy of the reader, once that has come."""


class Share(NamedTuple, Generic[Result]):
    """Some texts, which are read by whichever process comes to them first."""

    in_worker: Future[Result]
    here: Callable[[], Result]
    """Reads them in this process, once."""

    def result(self) -> Result:
        """One that fails in a worker is read again here.

        So an error is raised as if there were no workers, and one that the system kills loses nothing.
        """
        return (
            self.here() if self.in_worker.cancel() or self.in_worker.exception() else self.in_worker.result()
        )


def read_the_rest(shares: Sequence[Share[Any]]) -> None:
    """Read what no worker has begun. From the last on, since texts that are alike then meet one cache."""
    for share in reversed(shares):
        if share.in_worker.cancel():
            share.here()


class Workers(Generic[Reader]):
    """Workers with a copy each of `reader`. They start once enough text has come, and end with the block."""

    def __init__(self, reader: Reader, threads: int | None) -> None:
        self._reader, self._threads = reader, threads
        self._characters = 0
        self._were_wanted = False
        self._hand_over: Callable[..., Future[Any]] | None = None
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hand_over = None
        self._closing.close()

    @property
    def are_started(self) -> bool:
        return bool(self._hand_over)

    def expect(self, characters: int) -> None:
        """Start the workers if so much text is worth it. They take a second or two to get ready."""
        if characters >= WORTH_WORKERS and not self._were_wanted:
            self._were_wanted = True
            self._start()

    def share_out(
        self, work: Work[Reader, Text, Result], texts: Sequence[Text], characters: int
    ) -> list[Share[Result]]:
        """Queue `work(reader, some_texts)` for all the texts, whose length is `characters`."""
        self._characters += characters
        self.expect(self._characters)
        if not (hand_over := self._hand_over):
            return [self.keep(work, texts)]
        size = math.ceil(len(texts) * CHARACTERS_A_SHARE / max(characters, 1))
        return [
            self.keep(work, some)._replace(in_worker=hand_over(work, some))
            for some in (texts[first : first + size] for first in range(0, len(texts), size))
        ]

    def keep(self, work: Work[Reader, Text, Result], texts: Sequence[Text]) -> Share[Result]:
        """The texts as a share that no worker gets."""
        return Share(Future(), cache(partial(work, self._reader, texts)))

    def _start(self) -> None:
        import loky

        cores = loky.cpu_count()
        count = min(cores - 1, (self._threads or cores) - 1, MOST_WORKERS)
        if not count or multiprocessing.current_process().daemon:  # A daemon may have no children.
            return
        lifeline, _held = map(self._closing.enter_context, multiprocessing.Pipe(duplex=False))
        # The reader goes later: loky would hang if a worker died before it had read a long `initargs`.
        pool = loky.ProcessPoolExecutor(count, initializer=_set_up, initargs=(lifeline,))
        self._closing.enter_context(short_turns())
        # The shares wait in the threads' queue and not in the pool's, from which none can be taken back.
        carriers = ThreadPoolExecutor(count * SHARES_IN_HAND, initializer=_hold_off_interrupts)
        self._closing.callback(carriers.shutdown, cancel_futures=True)
        self._closing.callback(pool.shutdown, kill_workers=True)
        reader = pickle.dumps(self._reader)
        self._hand_over = lambda work, texts: carriers.submit(_carry, pool, reader, work, texts)
        for _ in range(count * SHARES_IN_HAND):  # No thread takes a share before a worker is ready.
            self._hand_over(lambda *_: None, ())


class _NoReaderError(Exception):
    """The worker that took a share has yet to be sent the reader."""


def _carry(pool: Executor, reader: bytes, work: Work[Any, Text, Result], texts: Sequence[Text]) -> Result:
    try:
        return pool.submit(_work_in_worker, work, texts).result()
    except _NoReaderError:
        return pool.submit(_work_in_worker, work, texts, reader).result()


def _hold_off_interrupts() -> None:
    """A worker takes this over from the thread that starts it, and so is safe until `_set_up`."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # Or it starts with the first worker, and lifts the block.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _set_up(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    gc.set_threshold(NEW_OBJECTS)


def _end_with_parent(lifeline: Connection) -> None:
    """Nothing is sent on this pipe. The system closes it when the parent ends, even by a kill."""
    wait([lifeline])
    os._exit(1)


def _work_in_worker(work: Work[Any, Text, Result], texts: Sequence[Text], reader: bytes = b"") -> Result:
    if reader and not _readers:
        _readers.append(pickle.loads(reader))
    if not _readers:
        raise _NoReaderError
    return work(_readers[0], texts)
