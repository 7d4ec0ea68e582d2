"""Runs and trials on the workers of a Dask scheduler."""

import logging
import time
from collections.abc import Callable, Collection, Generator
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from ..schemas.errors import UserError
from ..schemas.study.experiment import Device
from .stopping import CalledOff, stop_if_called_off, stopping_when

if TYPE_CHECKING:
    from distributed import Client, Future, Worker

WORKERS_DIED = "every worker that took it up died"
_CONNECT_SECONDS = 20
_POLL_SECONDS = 0.5

log = logging.getLogger(__name__)


class OnDevice(Protocol):
    @property
    def device(self) -> Device: ...


Work = TypeVar("Work", bound=OnDevice)
Outcome = TypeVar("Outcome")


def attempt_on_workers(
    attempt: Callable[[Work], Outcome], next_work: Callable[[], Work | None], scheduler: str
) -> Generator[tuple[Work, Outcome | str], None, None]:
    """Keep each worker at one piece of work, and give each piece with its outcome as soon as it ends.

    The next is asked for only once an outcome has been taken. Close the generator while the output folder is
    still held: that stops what the workers are doing, and waits until they have.
    """
    with _connect(scheduler) as client:
        cluster = _Cluster(client, scheduler, attempt)
        try:
            while True:
                workers = cluster.count_workers()
                while len(cluster.running) < max(workers, 1) and (work := next_work()):
                    cluster.submit(work)
                if not cluster.running:
                    return
                if ended := cluster.take_outcome():
                    yield ended
        finally:
            cluster.call_off()


def _connect(scheduler: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "'scheduler' needs Dask, which is cgtkg's extra 'dask': pip install distributed"
        ) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        if not client.nthreads():
            log.warning("No worker has joined %s yet. Waiting up to %d s.", scheduler, _CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler with a worker answers at {scheduler}. Start them first."
        ) from None
    return client


class _Cluster(Generic[Work, Outcome]):
    """A scheduler, and the work that it has been given."""

    def __init__(self, client: "Client", address: str, attempt: Callable[[Work], Outcome]) -> None:
        self.running: dict[Future[Outcome], Work] = {}
        self._client, self._address, self._attempt = client, address, attempt
        self._ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
        self._had_workers = True
        self._topic = f"cgtkg-warnings-{client.id}"
        self._warnings: set[str] = set()

    def submit(self, work: Work) -> None:
        # The scheduler hands a lost worker's task to another, and a run resumes there from its checkpoint.
        future = self._client.submit(_attempt_on_worker, self._attempt, work, self._topic, pure=False)
        self.running[future] = work
        future.add_done_callback(self._ended.put)

    def count_workers(self) -> int:
        """Count the workers, and pass on their warnings. Having none left is one more."""
        try:
            workers, events = len(self._client.nthreads()), self._client.get_events(self._topic)
        except (OSError, RuntimeError, CancelledError):
            raise self._lost() from None
        for _, event in events:
            if (warning := f"On {event['host']}: {event['warning']}") not in self._warnings:
                self._warnings.add(warning)
                log.warning("%s", warning)
        if self._had_workers and not workers:
            log.warning("No worker is left at %s. Waiting for one to join; Ctrl-C stops.", self._address)
        elif workers and not self._had_workers:
            log.warning("A worker has joined, and the work goes on.")
        self._had_workers = workers > 0
        return workers

    def take_outcome(self) -> tuple[Work, Outcome | str] | None:
        """A piece of work with its outcome, if one ends within a moment."""
        from distributed import KilledWorker

        try:
            future = self._ended.get(timeout=_POLL_SECONDS)
            outcome: Outcome | str = future.result()
        except Empty:
            return None
        except KilledWorker:
            outcome = WORKERS_DIED
        except CancelledError:
            raise self._lost() from None
        return self.running.pop(future), outcome

    def call_off(self) -> None:
        """Cancel what is running, and wait until no worker is at it."""
        if not (futures := [future for future in self.running if not future.done()]):
            return
        log.warning("Waiting for the workers to stop.")
        keys, busy = [future.key for future in futures], True
        # Without its scheduler a worker closes, which stops its task too.
        with suppress(OSError, RuntimeError, CancelledError):
            self._client.cancel(futures)
            while busy:
                time.sleep(_POLL_SECONDS)
                busy = any(self._client.run(_is_executing, keys, on_error="ignore").values())

    def _lost(self) -> UserError:
        return UserError(
            f"The Dask scheduler at {self._address} has gone. Start it again; the same command then goes on."
        )


def _attempt_on_worker(attempt: Callable[[Work], Outcome], work: Work, topic: str) -> Outcome:
    from distributed import Reschedule, Status, get_worker

    from .devices import why_gpu_is_unused

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    if work.device == "auto" and (warning := why_gpu_is_unused()):
        worker.log_event(topic, {"host": worker.ip, "warning": str(warning)})
    # Dask cannot stop a thread. It only marks the task, as it also does when the client has been killed.
    with stopping_when(lambda: task.state == "cancelled" or worker.status in (Status.closing, Status.closed)):
        try:
            stop_if_called_off()
            return attempt(work)
        except CalledOff:
            raise Reschedule from None  # For another worker, if the task is still wanted.


def _is_executing(keys: Collection[object], dask_worker: "Worker") -> bool:
    return any(task.key in keys for task in dask_worker.state.executing)
