"""Pairs, and blocks of a sketch's columns, spread over a `dask.distributed` cluster.

A plugin gives every worker the graph, those that join later too. No task depends on another's result, so
when a worker is lost its tasks simply run on another.
"""

import threading
import uuid
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from distributed import Client, WorkerPlugin, get_client, get_worker

from . import _index, _native
from ._answers import listed, of_pairs, shaped
from ._call import Call, count
from ._types import Floats, Measures, Nodes, Unknown

__all__ = ["Index"]

#: Solvers take pairs in blocks, and a task that fills its blocks wastes none of their lanes.
LANES = 32

#: Tasks of pairs for each worker: enough to even out slow workers, and few enough that pairs share work.
TASKS_A_WORKER = 2

#: The share of a worker's memory limit that solvers may use. Dask pauses a worker at 0.8.
MEMORY_SHARE = 0.7

#: Stands for no limit.
ANY_MEMORY = 2**62

#: A number of pairs, and perhaps the ends and the measures of some like them.
_Work = tuple[int, tuple[Nodes, list[str]] | None]


class _Holder(WorkerPlugin):
    """The graph on one worker, with a solver that its first task prepares.

    Every worker prepares for the same work within the same memory. So all choose the same solver, and
    make the same blocks of a sketch.
    """

    def __init__(self, graph: bytes, accuracy: dict[str, Any], work: _Work) -> None:
        self.graph, self.accuracy, self.work = graph, accuracy, work

    def setup(self, worker: Any) -> None:
        self.call, self.lock = Call(worker.state.nthreads), threading.Lock()
        self.index: _native.Index | None = None

    def prepared(self) -> _native.Index:
        with self.lock:
            if self.index is None:
                index = _native.Index(self.call, _native.from_bytes(self.call, self.graph), self.accuracy)
                index.prepare(self.call, *self.work)
                self.index, self.graph = index, b""
            return self.index


def _ask(holder_name: str, query: str, *arguments: Any) -> Any:
    holder = get_worker().plugins[holder_name]
    assert isinstance(holder, _Holder)
    index = holder.prepared()
    return getattr(index, query)(holder.call, *arguments) if query else None


class Index:
    """A graph on every worker of a cluster, which must each have room for it and its solver.

    Answers match those of `commute_time.Index` for the same seed. A sketch is never held whole: each worker
    makes some of its columns, and keeps only their sums for each pair.

    Args:
        graph: Anything that `commute_time.Index` takes. It is read here, and sent to the workers.
        client: The cluster's client; by default the current one.
        **options: Those of `commute_time.Index`. `max_memory` is for each worker, and by default 70% of the
            smallest one's limit. A worker uses as many threads as Dask gave it.
    """

    def __init__(self, graph: Any, client: Client | None = None, **options: Any) -> None:
        #: The same graph on this machine, for its `ids` and for all other queries.
        self.local = _index.Index(graph, **options)
        self.client = client or get_client()
        self._holder: str | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> "Index":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the graph and the solvers on the workers."""
        with self._lock:
            holder, self._holder = self._holder, None
        if holder is not None and self.client.status == "running":
            self.client.unregister_worker_plugin(holder)

    def prepare(self, pairs: int) -> "Index":
        """Has every worker prepare now for this many pairs in all, rather than for the first query."""
        self.close()
        holder = self._send((count("pairs", pairs, 2**63), None))
        pinned = [{"workers": [worker], "allow_other_workers": True} for worker in self.client.nthreads()]
        self.client.gather([self.client.submit(_ask, holder, "", pure=False, **where) for where in pinned])
        return self

    def distance(
        self,
        pairs: Any,
        targets: Any = None,
        *,
        measure: Measures = "commute",
        with_error: bool = False,
        unknown: Unknown = "error",
    ) -> Floats:
        """As `commute_time.Index.distance`."""

        def answer(rows: Nodes) -> Floats:
            measures = listed(measure)
            parts = [np.empty((len(measures), 2, 0))]
            if len(rows) and measures:
                self._send((len(rows), (rows.reshape(-1), measures)))
                starts = range(0, len(rows), _native.BATCH)
                parts = [self._batch(rows[start : start + _native.BATCH], measures) for start in starts]
            numbers = np.concatenate(parts, axis=2)
            return shaped(numbers if with_error else numbers[:, 0], measure, with_error, len(rows))

        return of_pairs(self.local._graph, self.local._call, pairs, targets, unknown, answer)

    def _send(self, work: _Work) -> str:
        """Gives the workers the graph, unless they have it."""
        with self._lock:
            if self._holder is None:
                self.client.wait_for_workers(1)
                limits = self.client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit)
                memory = int(MEMORY_SHARE * min(limit or ANY_MEMORY for limit in limits.values()))
                accuracy = {
                    **self.local._accuracy,
                    "max_memory": self.local._accuracy["max_memory"] or memory,
                }
                graph = self.local._graph.source.to_bytes(self.local._call)
                name = f"commute-time-{uuid.uuid4()}"
                self.client.register_plugin(_Holder(graph, accuracy, work), name=name)
                self._holder = name
            return self._holder

    def _map(self, query: str, tasks: Iterable[tuple[Any, ...]]) -> list[Any]:
        futures = [self.client.submit(_ask, self._holder, query, *task, pure=False) for task in tasks]
        try:
            return list(self.client.gather(futures))
        except BaseException:
            self.client.cancel(futures)
            raise

    def _workers(self) -> int:
        return max(len(self.client.nthreads()), 1)

    def _batch(self, rows: Nodes, measures: list[str]) -> Floats:
        """Each measure's values and errors: from a sketch if one machine would use it, else from solves."""
        ends, found, sums = rows.reshape(-1), {}, {}
        if any(
            self.local._accuracy[name] not in (None, "auto") for name in ("error", "method", "dim", "epsilon")
        ):
            for measure in measures:
                # Every other measure that a sketch serves follows from the resistance.
                basis = measure == "amplified"
                [blocks] = self._map("blocks_wanted", [(ends, measure, None)])
                if blocks:
                    if basis not in sums:
                        sums[basis] = self._sums(ends, measure, blocks)
                    [numbers] = self._map("estimates_from", [(ends, measure, sums[basis])])
                    found[measure] = numbers.reshape(-1, 2).T
        solved = [measure for measure in measures if measure not in found]
        if solved:
            size = LANES * -(-len(rows) // (LANES * TASKS_A_WORKER * self._workers()))
            tasks = [
                (rows[start : start + size].reshape(-1), None, solved, True)
                for start in range(0, len(rows), size)
            ]
            parts = [numbers.reshape(len(solved), 2, -1) for numbers in self._map("distance", tasks)]
            found.update(zip(solved, np.concatenate(parts, axis=2), strict=True))
        return np.stack([found[measure] for measure in measures])

    def _sums(self, ends: Nodes, measure: str, wanted: int) -> Any:
        """Adds rounds of blocks, a run of them from each worker, until the error is met."""
        sums, made = 0, 0
        while made < wanted:
            shares = min(self._workers(), wanted - made)
            bounds = [made + (wanted - made) * share // shares for share in range(shares + 1)]
            sums = sum(
                self._map("partial_sums", [(ends, measure, blocks) for blocks in pairwise(bounds)]), sums
            )
            made, [wanted] = wanted, self._map("blocks_wanted", [(ends, measure, sums)])
        return sums
