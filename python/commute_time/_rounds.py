"""Carries the parts of a query to a cluster's workers, and joins them. The compiled module cuts them."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from distributed import Client, Future, as_completed

from . import _native
from ._call import Call
from ._worker import Outcome, Seat, run_shift


class Disagreement(Exception):
    """Workers stopped at different rounds, since earlier queries left them different solvers."""


@dataclass
class Rounds:
    """One query on its way. The scheduler keeps all that its tasks need, so any worker may be lost."""

    client: Client
    seat: Seat
    call: Call
    #: Whether one worker is to do it all.
    is_alone: bool
    notes: list[str] = field(default_factory=list)

    def answer(self, pickled: bytes) -> Any:
        query, known = self._kept(pickled), list[Future[bytes]]()
        while True:
            futures: list[Future[Outcome]] = []
            try:
                outcome = self._round(query, known, futures)
            finally:
                self.client.cancel(futures)
            if outcome.part is None:
                for text in dict.fromkeys(self.notes):
                    self.call.note(text)
                return outcome.answer
            known.append(self._kept(outcome.part))

    def _kept(self, data: bytes) -> "Future[bytes]":
        """Data as a task. If it were scattered, it would be lost with its worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            kept: Future[bytes] = self.client.submit(bytes, data, pure=False)
            return kept

    def _round(self, query: Any, known: list[Any], futures: list[Any]) -> Outcome:
        """The answer, or the whole of the next round. Its tasks are added to `futures`."""
        workers = workers_of(self.client)[: 1 if self.is_alone else None]
        finished, places = as_completed(), {}

        def start(worker: str) -> None:
            task = (self.seat, query, len(workers), len(futures), known)
            futures.append(submit_to(self.client, worker, run_shift, *task))
            places[futures[-1]] = worker
            finished.add(futures[-1])

        for worker in workers:
            start(worker)
        latest = next(finished)
        first = self._fetched(latest)
        if first.part is None:
            return first
        parts = _native.Part(first.part).parts
        while len(futures) < parts:
            start(places[latest])
            latest = next(finished) if len(futures) < parts else latest

        whole = None
        for done, future in enumerate(futures[:parts], 1):
            outcome = self._fetched(future)
            if outcome.part is None:
                return outcome
            part = _native.Part(outcome.part)
            if part.parts != parts or not (whole is None or whole.join(part)):
                raise Disagreement
            whole = whole or part
            self.call.advance(part.task, done, parts)
        assert whole is not None
        return Outcome([], whole.to_bytes())

    def _fetched(self, future: Any) -> Outcome:
        outcome: Outcome = future.result()
        self.notes += outcome.notes
        return outcome


def workers_of(client: Client) -> list[str]:
    """The workers' addresses, once there is one."""
    while not (workers := sorted(client.nthreads())):
        client.wait_for_workers(1)
    return workers


def submit_to(client: Client, worker: str, *task: Any) -> Any:
    """Dask would heap tasks on the worker that has their inputs. Another takes over if this one is lost."""
    return client.submit(*task, pure=False, workers=[worker], allow_other_workers=True)
