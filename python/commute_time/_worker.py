"""The index on a worker of a Dask cluster, and the tasks that use it."""

import pickle
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from distributed import WorkerPlugin, get_worker

from . import _native
from ._call import KEPT_NOTES, Call
from ._graph import Graph
from ._index import Index


def fingerprint(path: str) -> str | None:
    """What tells the saved index at `path` from any other; `None` if there is none."""
    checksums = _native.fingerprint(path)
    return None if checksums is None else sha256(checksums).hexdigest()


@dataclass(frozen=True)
class Seat:
    """Names the index that a task is to use."""

    plugin: str
    #: A higher one has a worker drop its solvers.
    generation: int
    #: The pairs to prepare for, once and for all.
    pairs: int | None


@dataclass(frozen=True)
class Query:
    """A call of a method of `Index`, or of the compiled index, for which ids are nodes already."""

    name: str
    is_compiled: bool
    args: tuple[Any, ...]
    keywords: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """A query's answer, unless it stopped at a part."""

    notes: list[str]
    part: bytes | None = None
    answer: Any = None


@dataclass(frozen=True)
class TaskCall(Call):
    """Has a task's notes, and stops work that the client no longer wants."""

    notes: list[str] = field(default_factory=list)

    def advance(self, task: str, done: int, steps: int) -> None:
        worker = get_worker()
        if getattr(worker.state.tasks.get(worker.get_current_task()), "state", None) == "cancelled":
            raise CancelledError


class Holder(WorkerPlugin):
    """The graph on one worker. Its first task opens it."""

    def __init__(self, graph: str | bytes, fingerprint: str, accuracy: dict[str, Any]) -> None:
        #: A saved index's path, or the graph itself.
        self.graph = graph
        self.fingerprint, self.accuracy = fingerprint, accuracy

    def setup(self, worker: Any) -> None:
        self.lock, self.generation = threading.Lock(), -1
        self.opened: Graph | None = None
        self.index: Index | None = None

    def prepared(self, seat: Seat, call: Call) -> Index:
        if self.opened is None:
            self.opened, self.graph = Graph(self._open(call)), b""
        if self.index is None or seat.generation > self.generation:
            self.index, index = None, Index.__new__(Index)
            index.__setstate__((self.opened, self.accuracy, call))
            self.index = index if seat.pairs is None else index.prepare(seat.pairs)
            self.generation = seat.generation
        return self.index

    def _open(self, call: Call) -> _native.Source:
        if isinstance(self.graph, bytes):
            return _native.from_bytes(call, self.graph)
        source = _native.read_file(call, self.graph, {})
        if fingerprint(self.graph) != self.fingerprint:
            raise OSError(f"{self.graph} is not the index that the other workers opened; open it again")
        return source


@contextmanager
def seated(seat: Seat, shift: _native.Shift | None = None) -> Iterator[tuple[Index, TaskCall]]:
    """This worker's index, for one task at a time: each uses all of its threads and memory."""
    worker = get_worker()
    holder = worker.plugins.get(seat.plugin)
    if not isinstance(holder, Holder):
        raise ValueError("the index was closed before this was computed")
    with holder.lock:
        call = TaskCall(worker.state.nthreads)
        token = KEPT_NOTES.set(call.notes)
        try:
            index = holder.prepared(seat, call)
            index._call = replace(call, shift=shift)
            yield index, index._call
        finally:
            KEPT_NOTES.reset(token)
            if holder.index is not None:
                # The shift holds the query's parts.
                holder.index._call = call


def prepare(seat: Seat) -> list[str]:
    with seated(seat) as (_, call):
        return call.notes


def run_shift(seat: Seat, pickled: bytes, machines: int, number: int, known: list[bytes]) -> Outcome:
    """Runs a query as far as its part `number` of the first round that is not `known`."""
    query, shift = pickle.loads(pickled), _native.Shift(machines, number, known)
    with seated(seat, shift) as (index, call):
        try:
            if query.is_compiled:
                return Outcome(call.notes, answer=getattr(index._index, query.name)(call, *query.args))
            return Outcome(call.notes, answer=getattr(index, query.name)(*query.args, **query.keywords))
        except ValueError:
            part = shift.take_part()
            if part is None:
                raise
            return Outcome(call.notes, part=part.to_bytes())
