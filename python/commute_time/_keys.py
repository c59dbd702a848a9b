"""Columns of ids. The compiled module knows integers and text, so other keys go by labels."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from . import _native
from ._graph import Graph, objects
from ._tables import as_array


def id_column(column: Any) -> Any:
    """An array of 64-bit integers if the ids are such, and else a list."""
    column = as_array(column)
    if isinstance(column, np.ndarray):
        if column.dtype.kind == "f" and np.all(np.abs(column) <= 2**53) and np.all(column % 1 == 0):
            return column.astype(np.int64)
        if column.dtype.kind in "iu" and np.can_cast(column.dtype, np.int64):
            return np.ascontiguousarray(column, dtype=np.int64)
        column = list(column) if column.dtype.kind in "mM" else column.tolist()
    column = list(column)
    are_integers = all(
        issubclass(kind, (int, np.integer)) and kind is not bool for kind in set(map(type, column))
    )
    if are_integers and min(column, default=0) >= -(2**63) and max(column, default=0) < 2**63:
        return np.array(column, dtype=np.int64)
    return column


def kind_of(column: Any) -> type:
    """`int`, `str` or `object`, for what `id_column` gave."""
    if not isinstance(column, list):
        return int
    return str if all(issubclass(kind, str) for kind in set(map(type, column))) else object


def labels_of(keys: Sequence[Hashable]) -> list[str]:
    """Distinct text for each of the keys, for messages and files."""
    for spell in (str, repr):
        labels = list(map(spell, keys))
        if len(set(labels)) == len(keys):
            return labels
    return [f"{key!r} #{place}" for place, key in enumerate(keys)]


def with_keys(source: _native.Source, labels: list[str], keys: Sequence[Hashable]) -> Graph:
    """Matches `keys` to the nodes, some of which may have been dropped or moved."""
    graph = Graph(source)
    if source.left is not None:
        return graph
    key_of = dict(zip(labels, keys, strict=True))
    names = map(str, graph.names(graph.every()))
    return Graph(source, objects(key_of.get(label, label) for label in names))
