"""Finding a graph's edges, taking them out and putting others in."""

from dataclasses import replace
from typing import Any

import numpy as np

from ._call import Call
from ._graph import Graph
from ._types import Integers, Nodes


def _in_order(graph: Graph, ends: Nodes) -> Nodes:
    """A row for each pair, which is the same from either end unless the graph is directed."""
    rows = ends.reshape(-1, 2)
    return rows if graph.source.directed else np.sort(rows, axis=1)


def _pair_keys(graph: Graph, ends: Nodes) -> Integers:
    ordered = _in_order(graph, ends).astype(np.int64)
    keys: Integers = ordered[:, 0] << 32 | ordered[:, 1]
    return keys


def find_edges(graph: Graph, wanted: Nodes) -> Integers:
    """The place among the graph's edges of each pair of nodes."""
    own, keys = _pair_keys(graph, graph.source.edges()), _pair_keys(graph, wanted)
    order = np.argsort(own)
    places = np.searchsorted(own, keys, sorter=order)
    is_edge = places < len(own)
    is_edge[is_edge] = own[order[places[is_edge]]] == keys[is_edge]
    if not is_edge.all():
        source, target = graph.names(wanted.reshape(-1, 2)[is_edge.argmin()]).tolist()
        if graph.source.directed:
            raise KeyError(f"the graph has no arc from {source!r} to {target!r}")
        raise KeyError(f"the graph has no edge between {source!r} and {target!r}")
    found: Integers = order[places].astype(np.int64).reshape(wanted.shape[:-1])[()]
    return found


def split_weights(rows: Any) -> tuple[Any, list[float] | None]:
    """The pairs of some edges, and their weights if they are tuples of three."""
    if (
        isinstance(rows, (list, tuple))
        and rows
        and all(isinstance(row, tuple) and len(row) == 3 for row in rows)
    ):
        return [row[:2] for row in rows], [float(row[2]) for row in rows]
    return rows, None


def edited(graph: Graph, call: Call, remove: Any, add: Any) -> Graph:
    """The graph without the edges `remove`, and then with the edges `add`."""
    if remove is None and add is None:
        return graph

    def ends(pairs: Any) -> Nodes:
        if pairs is None or not len(pairs):
            return np.empty((0, 2), np.uint32)
        return graph.find_pairs(call, pairs, None, strict=True).reshape(-1, 2)

    pairs, weights = split_weights(add)
    rows = ends(pairs)
    if weights is None:
        # Without weights, all rows of a pair are one edge.
        added = [(u, v, 1.0) for u, v in dict.fromkeys(map(tuple, _in_order(graph, rows).tolist()))]
    else:
        added = [(u, v, weight) for (u, v), weight in zip(rows.tolist(), weights, strict=True)]
    return replace(graph, source=graph.source.edited(call, find_edges(graph, ends(remove)).tolist(), added))
