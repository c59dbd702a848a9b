"""A graph with the user's names for its nodes."""

from collections.abc import Hashable, Iterable, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._call import Call
from ._tables import Table, as_array, is_table
from ._types import Ids, Nodes

LEFT, RIGHT = 0, 1


def objects(items: Iterable[Any]) -> Ids:
    """An array with an element for each item, even if the items are tuples."""
    return np.fromiter(items, dtype=object)


class NamedSet(NamedTuple):
    #: Without `set:`.
    name: str
    members: Nodes


def _unpickle(data: bytes, *rest: Any) -> "Graph":
    return Graph(_native.from_bytes(Call(), data), *rest)


@dataclass(frozen=True, eq=False)
class Graph:
    """The compiled module looks up integers and text. Other keys go through a dictionary."""

    source: _native.Source
    #: Each node's key, unless all are integers or all are text.
    keys: Ids | None = None
    #: The type, `int` or `str`, of the ids on each side of a bipartite table.
    sides: tuple[type, type] | None = None
    #: The node of each key that was merged into another.
    aliases: dict[Hashable, int] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.source.to_bytes(Call()), self.keys, self.sides, self.aliases)

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        own = {} if self.keys is None else {key: node for node, key in enumerate(self.keys)}
        return own | (self.aliases or {})

    @cached_property
    def sets(self) -> dict[str, NamedSet]:
        """The sets or, if there are none, the sites, by their ids."""
        return {id: NamedSet(name, members) for id, name, members in self.source.sets()}

    @cached_property
    def _set_codes(self) -> dict[str, int]:
        return {id: code for code, id in enumerate(self.sets, len(self.source))}

    def every(self) -> Nodes:
        return np.arange(len(self.source), dtype=np.uint32)

    def names(self, nodes: Nodes, side: int | None = None) -> Ids:
        """The ids of `nodes`; on a `side`, without `L:` or `R:`."""
        if self.keys is not None:
            return self.keys[nodes]
        found = self.source.names(nodes, side)
        if side is not None and self.sides is not None:
            kind = self.sides[side]
            return np.asarray(found).astype(np.int64) if kind is int else objects(map(str, found))
        return objects(found) if isinstance(found, list) else found

    def is_one(self, ids: Any) -> bool:
        """Whether `ids` is a single id rather than several."""
        if isinstance(ids, (tuple, frozenset)) and self.keys is not None:
            try:
                return ids in self._places
            except TypeError:
                return False
        return isinstance(ids, (str, bytes)) or not isinstance(ids, Iterable) or getattr(ids, "ndim", 1) == 0

    def find(
        self, call: Call, ids: Any, side: int | None = None, strict: bool = True, sets: bool = False
    ) -> Nodes:
        """The nodes of one id or several. An unknown id is an error if `strict`, and else `UNKNOWN`.

        With `sets`, an id may be that of a set. Their codes follow those of the nodes.
        """
        ids = as_array(ids)
        if self.is_one(ids):
            ids = [ids.item() if isinstance(ids, np.ndarray) else ids]
        elif isinstance(ids, np.ndarray) and ids.ndim != 1:
            raise ValueError(f"a list of nodes has one dimension, not the shape {ids.shape}")
        elif isinstance(ids, np.ndarray) and ids.dtype == bool:
            raise TypeError("nodes are named by their ids, not by a mask; pass index.ids[mask]")
        elif not isinstance(ids, (list, np.ndarray)):
            ids = list(ids)

        if self.keys is not None:
            nodes = np.fromiter(map(self._places.get, ids, repeat(_native.UNKNOWN)), np.uint32, len(ids))
        else:
            nodes = self.source.find(call, _for_lookup(ids), side)
        if sets and self.sets:
            for row in np.flatnonzero(nodes == _native.UNKNOWN):
                nodes[row] = self._set_codes.get(str(ids[row]), _native.UNKNOWN)
        if strict and len(nodes) and nodes.max() == _native.UNKNOWN:
            missing = ids[nodes.argmax()]
            missing = missing.item() if isinstance(missing, np.generic) else missing
            if self.keys is None and isinstance(missing, str):
                # Its message says how ids are written in a raster or a bipartite graph.
                self.source.resolve(missing, side)
            raise KeyError(f"the graph has no node {missing!r}")
        return nodes

    def members(self, codes: Nodes) -> list[Nodes]:
        """The nodes of each of the `codes` that `find` gave."""
        sets, first = list(self.sets.values()), len(self.source)
        return [
            sets[code - first].members if code >= first else np.array([code], np.uint32) for code in codes
        ]

    def find_pairs(self, call: Call, pairs: Any, targets: Any, strict: bool, sets: bool = False) -> Nodes:
        """A row of two nodes for each pair, or a single row without that axis for two single ids."""
        if targets is not None:
            ends = [self.find(call, ids, strict=strict, sets=sets) for ids in (pairs, targets)]
            shaped = [n[0] if self.is_one(ids) else n for n, ids in zip(ends, (pairs, targets), strict=True)]
            if all(np.ndim(nodes) for nodes in shaped) and len(ends[0]) != len(ends[1]):
                raise ValueError(f"there are {len(ends[0])} sources but {len(ends[1])} targets")
            return np.stack(np.broadcast_arrays(*shaped), axis=-1)
        if is_table(pairs):
            table = Table.of(pairs)
            source, target = (
                table.columns[at] for at in self.source.pair_columns(table.headings(), table.rows)
            )
            return self.find_pairs(call, source.values, target.values, strict, sets)
        return self.find(call, _flattened(as_array(pairs)), strict=strict, sets=sets).reshape(-1, 2)


def _flattened(pairs: Any) -> Any:
    """The ids of `pairs`, sources and targets in turn."""
    if isinstance(pairs, np.ndarray) and pairs.shape[1:] == (2,):
        return pairs.reshape(-1)
    if isinstance(pairs, np.ndarray) and pairs.ndim == 2 and len(pairs) == 2:
        return pairs.T.reshape(-1)
    if isinstance(pairs, Iterable):
        rows = list(pairs)
        kinds = set(map(type, rows))
        are_rows = all(issubclass(kind, Sized) and not issubclass(kind, (str, bytes)) for kind in kinds)
        if are_rows and set(map(len, rows)) <= {2}:
            return list(chain.from_iterable(rows))
    raise ValueError(
        "pairs have a row of two ids each, or are a 2 × E array; "
        "else pass the sources and the targets separately"
    )


def _for_lookup(ids: Any) -> Any:
    """A list, or the array of integers or of code points that the compiled module reads quickest."""
    if not isinstance(ids, np.ndarray):
        return ids
    if ids.dtype.kind in "iu" and np.can_cast(ids.dtype, np.int64):
        return np.ascontiguousarray(ids, dtype=np.int64)
    if ids.dtype.kind == "U" and ids.dtype.isnative and ids.size and ids.itemsize:
        return np.require(ids, requirements=["C", "A"]).view(np.uint32).reshape(len(ids), -1)
    return ids.tolist()
