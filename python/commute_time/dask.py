"""Long queries spread over a `dask.distributed` cluster.

A plugin gives every worker the graph, those that join later too. No worker holds anything that another could
not make again, so when one is lost its tasks simply run elsewhere.
"""

import copy
import os
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, KeysView, ValuesView
from dataclasses import replace
from functools import cached_property, wraps
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from dask.base import is_dask_collection
from dask.delayed import delayed
from distributed import Client, as_completed, get_client

from . import _index, _native, _types, _worker
from ._answers import is_strict, listed
from ._call import count
from ._flows import is_path
from ._results import Written
from ._rounds import Disagreement, Rounds, submit_to, workers_of
from ._types import Measures, Unknown
from ._worker import Holder, Query, Seat

if TYPE_CHECKING:
    from ._frames import Question

__all__ = ["Index", "Written"]

#: The share of a worker's memory limit that solvers may use. Dask pauses a worker at 0.8.
MEMORY_SHARE = 0.7

#: Stands for no limit.
ANY_MEMORY = 2**62

#: The options that leave a saved index's graph as it is.
_ON_ANY_GRAPH = {"error", "method", "dim", "epsilon", "seed", "threads", "max_memory", "progress"}

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def _spread(
    method: Callable[Concatenate[_index.Index, _Arguments], _Answer],
) -> Callable[Concatenate["Index", _Arguments], _Answer]:
    """A method of `commute_time.Index`, on the cluster. Ids are looked up where the graph is."""

    def spread(self: "Index", /, *args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Answer:
        if self._path is not None:
            named = {name: _portable(value) for name, value in keywords.items()}
            answer: _Answer = self._ask(Query(method.__name__, False, tuple(map(_portable, args)), named))
            return answer
        front = copy.copy(self.local)
        vars(front)["_index"] = _Compiled(self._ask)
        return method(front, *args, **keywords)

    wraps(method, assigned=("__name__", "__doc__"))(spread)
    return spread


def _portable(argument: Any) -> Any:
    if is_dask_collection(argument):
        return argument.compute()
    if isinstance(argument, (Iterator, KeysView, ValuesView)):
        return list(argument)
    return argument


class _Compiled:
    """Stands for the compiled index, and has the cluster answer in its place."""

    def __init__(self, ask: Callable[[Query], Any]) -> None:
        self._ask = ask

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda _call, *args: self._ask(Query(name, True, args, {}))


class Index:
    """A graph on every worker of a cluster, which must each have room for it and its solver.

    Answers match those of a first query to `commute_time.Index` with the same seed, within their error.

    Args:
        graph: A saved index, which the workers open themselves if they all see it. Or anything else that
            `commute_time.Index` takes, which is read here and sent to them.
        client: The cluster's client; by default the current one.
        **options: Those of `commute_time.Index`. `max_memory` is for each worker, and by default 70% of the
            smallest one's limit. A worker uses as many threads as Dask gave it.
    """

    def __init__(self, graph: Any, client: Client | None = None, **options: Any) -> None:
        self.client = client or get_client()
        self._read: Callable[[], _index.Index] | None = lambda: _index.Index(graph, **options)
        self._seat: Seat | None = None
        self._lock = threading.Lock()
        #: Where the workers open the graph, and what they must find there.
        self._path: str | None = None
        self._fingerprint = ""
        if is_path(graph) and set(options) <= _ON_ANY_GRAPH:
            self._find(os.path.abspath(graph))
        # Any graph serves to check the options.
        checked = self.local if self._path is None else _index.Index([(0, 1)], **options)
        self._accuracy, self._call = checked._accuracy, checked._call

    def __enter__(self) -> "Index":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def local(self) -> _index.Index:
        """The same graph on this machine, for its `ids` and all other queries. A saved one is opened now."""
        assert self._read is not None
        local, self._read = self._read(), None
        return local

    def close(self) -> None:
        """Frees the graph and the solvers on the workers."""
        with self._lock:
            seat, self._seat = self._seat, None
        if seat is not None and self.client.status == "running":
            self.client.unregister_worker_plugin(seat.plugin)

    def prepare(self, pairs: int) -> "Index":
        """Has every worker prepare now, once and for all, for this many pairs in all."""
        seat = self._renewed(count("pairs", pairs, 2**63))
        tasks = [submit_to(self.client, worker, _worker.prepare, seat) for worker in workers_of(self.client)]
        self._tell(text for notes in self.client.gather(tasks) for text in notes)
        return self

    distance = _spread(_index.Index.distance)
    distance_among = _spread(_index.Index.distance_among)
    distance_between = _spread(_index.Index.distance_between)
    distance_edges = _spread(_index.Index.distance_edges)
    nodes = _spread(_index.Index.nodes)
    edge_measures = _spread(_index.Index.edge_measures)
    nearest = _spread(_index.Index.nearest)
    recommend = _spread(_index.Index.recommend)
    current = _spread(_index.Index.current)

    def distance_frame(
        self,
        pairs: Any,
        *,
        measure: Measures = "commute",
        with_error: bool = False,
        unknown: Unknown = "error",
    ) -> Any:
        """A lazy Dask DataFrame of `source`, `target` and each measure, for a Dask DataFrame of `pairs`.

        It keeps their partitions and their index. Compute it before this index is closed.
        """
        from ._frames import answer_partition

        seat, question = self._question(pairs, measure, with_error, unknown)
        meta = question.ends(pairs._meta).assign(**dict.fromkeys(question.names(), 0.0))
        return pairs.map_partitions(answer_partition, seat, question, meta=meta)

    def write_distances(
        self,
        pairs: Any,
        folder: _types.Path,
        *,
        measure: Measures = "commute",
        with_error: bool = False,
        unknown: Unknown = "error",
        overwrite: bool = False,
    ) -> Written:
        """Writes `distance_frame` to a `folder` that all workers see, as a Parquet file for each partition.

        A part that is there already is kept if it answers the same pairs, graph and query. Parts for another
        graph or query are an error, unless `overwrite` allows their removal.
        """
        from ._folder import Folder

        if "://" in os.fspath(folder):
            raise ValueError(f"{folder} is a URL; answers go to a folder that every worker has mounted")
        seat, question = self._question(pairs, measure, with_error, unknown)
        accuracy = {name: value for name, value in self._accuracy.items() if name != "max_memory"}
        job = (_native.VERSION, self._fingerprint, accuracy, question.measures, question.with_error, unknown)
        parts = Folder(Path(os.path.abspath(folder)), sha256(repr(job).encode()).hexdigest())
        self.client.submit(parts.begin, overwrite, pure=False).result()

        write = delayed(parts.write, pure=False)
        partitions = enumerate(pairs.to_delayed())
        futures = self.client.compute([write(own, number, seat, question) for number, own in partitions])
        try:
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                self._call.advance("writing", done, len(futures))
            found = self.client.gather(futures)
        finally:
            self.client.cancel(futures)
        labels = [part.label for part in found]
        self.client.submit(parts.finish, labels, pure=False).result()

        self._tell(text for part in found for text in part.notes)
        if missing := sum(label.unknown for label in labels):
            self._call.note(_native.unknown_remark(missing, unknown))
        reused = sum(not part.is_new for part in found)
        return Written(sum(label.rows for label in labels), len(labels), reused)

    def _find(self, path: str) -> None:
        """Settles on `path`, if every worker sees one saved index there and this machine sees no other."""
        seen = {_worker.fingerprint(path)} if os.path.exists(path) else set()
        if None not in seen:
            workers_of(self.client)
            seen.update(self.client.run(_worker.fingerprint, path).values())
        if len(seen) == 1 and (fingerprint := seen.pop()):
            self._path, self._fingerprint = path, fingerprint

    def _seated(self) -> Seat:
        """Gives the workers the graph or its path, unless they have it."""
        with self._lock:
            if self._seat is None:
                workers_of(self.client)
                limits = self.client.run(lambda dask_worker: dask_worker.memory_manager.memory_limit)
                memory = int(MEMORY_SHARE * min(limit or ANY_MEMORY for limit in limits.values()))
                accuracy = {**self._accuracy, "max_memory": self._accuracy["max_memory"] or memory}
                graph = self._path or self.local._graph.source.to_bytes(self._call)
                if isinstance(graph, bytes):
                    self._fingerprint = sha256(graph).hexdigest()
                seat = Seat(f"commute-time-{uuid.uuid4()}", 0, None)
                self.client.register_plugin(Holder(graph, self._fingerprint, accuracy), name=seat.plugin)
                self._seat = seat
            return self._seat

    def _renewed(self, pairs: int | None) -> Seat:
        """Has the workers drop their solvers, and prepare for `pairs` if those are known."""
        seat = self._seated()
        self._seat = replace(seat, generation=seat.generation + 1, pairs=pairs)
        return self._seat

    def _ask(self, query: Query) -> Any:
        pickled, seat = pickle.dumps(query), self._seated()
        for _ in range(2):
            try:
                return Rounds(self.client, seat, self._call, is_alone=False).answer(pickled)
            except Disagreement:
                seat = self._renewed(seat.pairs)
        self._call.note(
            "the workers cut this query differently, so one does it all; do their versions match?"
        )
        return Rounds(self.client, seat, self._call, is_alone=True).answer(pickled)

    def _question(
        self, pairs: Any, measure: Measures, with_error: bool, unknown: Unknown
    ) -> tuple[Seat, "Question"]:
        """The first partition that has rows says which columns hold the ids."""
        from ._frames import Question, pair_columns

        if not (hasattr(pairs, "map_partitions") and hasattr(pairs, "columns")):
            raise TypeError(f"these pairs must be a Dask DataFrame, not {type(pairs).__name__}")
        if self._path is None and self.local._graph.keys is not None:
            raise TypeError("a Dask DataFrame can name nodes only if their ids are all integers or all text")
        if len(pairs.columns) + pairs._meta.index.nlevels < 2 or not listed(measure):
            raise ValueError("give two columns of ids and at least one measure")
        is_strict(unknown)
        seat, choose = self._seated(), delayed(pair_columns, pure=False)
        chosen = (self.client.compute(choose(own, seat)).result() for own in pairs.to_delayed())
        columns = next(filter(None, chosen), (0, 1))
        return seat, Question(columns, tuple(dict.fromkeys(listed(measure))), bool(with_error), unknown)

    def _tell(self, notes: Iterator[str]) -> None:
        for text in dict.fromkeys(notes):
            self._call.note(text)
