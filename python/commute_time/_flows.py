"""Sets, groups, currents and boundaries, from the user's ids and arrays."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from ._call import Call
from ._graph import Graph, objects
from ._tables import as_array, floats
from ._types import Floats, Ids, Nodes

#: The size of each set, and their members in a row.
Packed: TypeAlias = tuple[Nodes, Nodes]

NO_NODES: Nodes = np.empty(0, np.uint32)


def is_path(given: Any) -> bool:
    return isinstance(given, (str, os.PathLike))


def packed(sets: list[Nodes]) -> Packed:
    return np.array(list(map(len, sets)), np.uint32), np.concatenate([NO_NODES, *sets])


def numbered(graph: Graph, codes: Nodes) -> tuple[Packed, Nodes]:
    """The different nodes and sets among `codes`, and the number of each code among those."""
    different, numbers = np.unique(codes, return_inverse=True)
    first_set = np.searchsorted(different, len(graph.source))
    sizes, members = packed(graph.members(different[first_set:]))
    sizes, members = np.r_[np.ones(first_set, np.uint32), sizes], np.r_[different[:first_set], members]
    return (sizes, members), numbers.astype(np.uint32)


def named_sets(graph: Graph, call: Call, given: Any) -> tuple[Ids, list[Nodes]]:
    """The name and the members of each set in a mapping or an array of labels, or else of the graph's own."""
    if given is None:
        if not graph.sets:
            raise ValueError("there are no sets; pass some, or read the graph with sets or sites")
        return objects(own.name for own in graph.sets.values()), [own.members for own in graph.sets.values()]
    if isinstance(given, Mapping):
        sets = [graph.find(call, ids) for ids in given.values()]
        for name, members in zip(given, sets, strict=True):
            if not len(members):
                raise ValueError(f"the set {name!r} is empty")
        return objects(given), sets
    if is_path(given) or hasattr(given, "iloc"):
        raise TypeError("sets map names to ids, or are an array of labels; a file goes to Index(sets=…)")
    labels = np.asarray(as_array(given)).reshape(-1)
    if labels.dtype.kind not in "iu" or len(labels) != len(graph.source):
        raise ValueError(
            f"labels are an integer for each of {len(graph.source)} nodes, and 0 where there is none"
        )
    nodes = np.flatnonzero(labels > 0).astype(np.uint32)
    nodes = nodes[np.argsort(labels[nodes], kind="stable")]
    names, starts = np.unique(labels[nodes], return_index=True)
    return names, np.split(nodes, starts[1:])[: len(names)]


def check_disjoint(graph: Graph, names: Ids, sets: list[Nodes]) -> None:
    sets = [np.unique(members) for members in sets]
    nodes, counts = np.unique(np.concatenate([NO_NODES, *sets]), return_counts=True)
    if (counts > 1).any():
        shared = nodes[counts > 1][:1]
        owners = [name for name, members in zip(names.tolist(), sets, strict=True) if shared[0] in members]
        id = graph.names(shared).tolist()[0]
        raise ValueError(f"{id!r} is in both {owners[0]!r} and {owners[1]!r}, which must not overlap")


def amended(graph: Graph, call: Call, merge: Any, sets: Any) -> Graph:
    """The graph with the groups of `merge` as one node each, and then with `sets`."""
    if merge is not None:
        groups = merge if isinstance(merge, Mapping) or hasattr(merge, "dtype") else dict(enumerate(merge))
        members = [group.tolist() for group in named_sets(graph, call, groups)[1]]
        graph = _merged(graph, call, members)
    if sets is not None:
        named = [(str(name), own.tolist()) for name, own in zip(*named_sets(graph, call, sets), strict=True)]
        graph = replace(graph, source=graph.source.with_sets(call, named))
    return graph


def _merged(graph: Graph, call: Call, groups: list[list[int]]) -> Graph:
    merged = replace(graph, source=graph.source.merged(call, groups))
    if graph.keys is None:
        return merged
    nodes = Graph(merged.source).find(call, Graph(graph.source).names(graph.every()))
    firsts = np.unique(nodes, return_index=True)[1]
    aliases = {graph.keys[node]: int(nodes[node]) for group in groups for node in group}
    return replace(merged, keys=graph.keys[firsts], aliases=aliases)


@dataclass(frozen=True)
class Given:
    """Currents, with a row for each of `nodes` or else for every node, and a boundary."""

    currents: Floats
    nodes: Nodes | None
    #: The shape of one node's currents.
    shape: tuple[int, ...]
    grounds: tuple[Nodes, Floats]
    fixed: tuple[Nodes, Floats]

    @property
    def width(self) -> int:
        return math.prod(self.shape)

    @classmethod
    def of(cls, graph: Graph, call: Call, currents: Any, grounds: Any, fixed: Any) -> "Given":
        if currents is None and fixed is None:
            raise ValueError("nothing drives a flow; give currents or fixed")
        nodes: Nodes | None
        if is_path(currents):
            nodes, array, width = graph.source.read_currents(call, currents)
            array = array if width == 1 else array.reshape(-1, width)
        else:
            nodes, array = _rows(graph, call, {} if currents is None else currents, "currents")
        boundary = _boundary(graph, call, grounds, "grounds"), _boundary(graph, call, fixed, "fixed")
        return cls(array.reshape(-1), nodes, array.shape[1:], *boundary)


def _rows(graph: Graph, call: Call, given: Any, what: str) -> tuple[Nodes | None, Floats]:
    """The nodes that `given` names, unless it has a row for every node, and its numbers."""
    nodes, count = None, len(graph.source)
    if isinstance(given, Mapping):
        nodes, given = graph.find(call, list(given), sets=what == "fixed"), list(given.values())
    elif hasattr(given, "iloc"):
        nodes = graph.find(call, given.index, sets=what == "fixed")
    array = floats(given, what)
    if array.ndim not in ((1, 2) if what == "currents" else (1,)) or (nodes is None and len(array) != count):
        raise ValueError(f"{what} have a row for each of {count} nodes, not the shape {array.shape}")
    return nodes, array


def _boundary(graph: Graph, call: Call, given: Any, what: str) -> tuple[Nodes, Floats]:
    if is_path(given):
        return graph.source.read_boundary(call, given, what == "fixed")
    nodes, values = _rows(graph, call, {} if given is None else given, what)
    if nodes is None:
        nodes = np.flatnonzero(~np.isnan(values)).astype(np.uint32)
        return nodes, values[nodes]
    if what == "fixed" and len(nodes):
        sets = graph.members(nodes)
        check_disjoint(graph, objects(given.keys()), sets)
        sizes, nodes = packed(sets)
        values = np.repeat(values, sizes)
    return nodes, values
