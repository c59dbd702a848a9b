"""From whatever holds a graph to a `Graph`. The rules for weights and repeats are the compiled module's."""

import os
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np

from . import _native
from ._call import Call, count, note
from ._graph import Graph, as_array, objects
from ._types import Floats, Nodes

LAYOUTS = ("edgelist", "edge_index", "matrix")


@dataclass(frozen=True)
class EdgeData:
    """What may be given beside arrays of edges."""

    num_nodes: int | None = None
    edge_weight: Any = None
    edge_cost: Any = None

    def refuse(self, what: str) -> None:
        for field in fields(self):
            if getattr(self, field.name) is not None:
                raise ValueError(f"{field.name} is for arrays of edges, and does not apply to {what}")


def read(call: Call, graph: Any, data: EdgeData, options: dict[str, Any]) -> Graph:
    """Other libraries' objects are known by their attributes, so that none needs importing."""
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(graph, (str, os.PathLike)):
        data.refuse("a file")
        found = Graph(_native.read_file(call, graph, options))
    elif "knn" in options:
        data.refuse("points")
        found = _from_points(call, graph, options)
    elif hasattr(graph, "tocoo"):
        data.refuse("a matrix")
        entries = graph.tocoo()
        found = _from_matrix(call, entries.shape, (entries.row, entries.col), entries.data, options)
    elif hasattr(graph, "is_multigraph"):
        data.refuse("a NetworkX graph")
        found = _from_networkx(call, graph, options)
    elif hasattr(graph, "columns") or isinstance(graph, dict):
        data.refuse("a table")
        names = _column_names(graph, "columns" in options)
        found = _from_table(call, names, [graph[name] for name in names], options)
    elif hasattr(graph, "edge_index"):
        weights = getattr(graph, "edge_weight", None) if data.edge_weight is None else data.edge_weight
        data = EdgeData(data.num_nodes or graph.num_nodes, weights, data.edge_cost)
        found = _from_array(call, graph.edge_index, data, {**options, "format": "edge_index"})
    else:
        found = _from_array(call, graph, data, options)
    for text in found.source.notes():
        note(text)
    return found


def floats(values: Any, what: str) -> Floats:
    """`values` as a contiguous array."""
    if np.iscomplexobj(values):
        raise TypeError(f"{what} must be real numbers")
    try:
        return np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must be numbers: {error}") from None


def indices(values: Any, what: str) -> Nodes:
    """`values` as a contiguous array, if none would change on the way."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{what} must be integers, not {array.dtype}")
    if array.size and not 0 <= array.min() <= array.max() < _native.UNKNOWN:
        wrong = array.min() if array.min() < 0 else array.max()
        raise ValueError(f"{what} are indices from 0, and {wrong} is out of range")
    return np.ascontiguousarray(array, dtype=np.uint32)


def _alternating(ends: Sequence[Any]) -> Nodes:
    return np.column_stack([indices(end, "the nodes in arrays") for end in ends]).reshape(-1)


def _from_points(call: Call, points: Any, options: dict[str, Any]) -> Graph:
    coordinates = floats(points.toarray() if hasattr(points, "toarray") else points, "coordinates")
    if coordinates.ndim > 2:
        raise ValueError(f"points have a row each, not the shape {coordinates.shape}")
    dimensions = coordinates.shape[1] if coordinates.ndim == 2 else 1
    return Graph(_native.read_points(call, coordinates.reshape(-1), dimensions, options))


def _from_matrix(call: Call, shape: Any, ends: Sequence[Any], values: Any, options: dict[str, Any]) -> Graph:
    if len(shape) != 2:
        raise ValueError(f"a matrix has two dimensions, not the shape {shape}")
    return Graph(_native.read_matrix(call, shape, _alternating(ends), floats(values, "weights"), options))


def _from_array(call: Call, graph: Any, data: EdgeData, options: dict[str, Any]) -> Graph:
    layout = options.pop("format", None)
    if layout not in (None, *LAYOUTS):
        raise ValueError(f"the format of an array is one of {', '.join(LAYOUTS)}, not {layout!r}")
    if not isinstance(graph, Iterable) and not hasattr(graph, "__array__"):
        raise TypeError(f"a graph cannot be made of {type(graph).__name__}")
    if not hasattr(graph, "__array__"):
        is_listed, graph = not isinstance(graph, tuple), list(graph)
        if is_listed and layout in (None, "edgelist") and all(isinstance(row, tuple) for row in graph):
            return _from_rows(call, graph, data, options)

    array = np.asarray(graph)
    layout = layout or _layout(array)
    if layout == "matrix":
        data.refuse("a matrix")
        ends = array.nonzero()
        return _from_matrix(call, array.shape, ends, array[ends], options)
    columns = array if layout == "edge_index" else array.T
    if columns.ndim != 2 or len(columns) != 2:
        raise ValueError(f"the shape {array.shape} does not fit the format {layout}")
    return _from_edges(call, list(columns), data, options)


def _layout(array: Any) -> str:
    """The one layout that fits the shape."""
    rows, columns = array.shape if array.ndim == 2 else (0, 1)
    fitting = [
        name for name, fits in zip(LAYOUTS, (columns == 2, rows == 2, rows == columns), strict=True) if fits
    ]
    if len(fitting) > 1:
        raise ValueError("a 2 × 2 array is ambiguous; pass format='edgelist', 'edge_index' or 'matrix'")
    if not fitting:
        raise ValueError(
            f"an array of shape {array.shape} is not E × 2 or 2 × E edges, nor a square matrix; pass "
            "weights as edge_weight, points with knn, or a bipartite graph with format='matrix'"
        )
    return fitting[0]


def _from_rows(call: Call, rows: list[tuple[Any, ...]], data: EdgeData, options: dict[str, Any]) -> Graph:
    widths = set(map(len, rows))
    if widths == {3} and data.edge_weight is None:
        data = EdgeData(data.num_nodes, [row[2] for row in rows], data.edge_cost)
    elif widths - {2}:
        raise ValueError(
            "edges are all (source, target) or, without edge_weight, all (source, target, weight)"
        )
    return _from_edges(call, [[row[end] for row in rows] for end in (0, 1)], data, options)


def _from_edges(call: Call, ends: list[Any], data: EdgeData, options: dict[str, Any]) -> Graph:
    """Integers are indices from 0, unless the options make them ids."""
    if any(getattr(end, "dtype", np.dtype(int)).kind in "fb" and len(end) for end in ends):
        raise TypeError("the nodes in an array of edges are integers or text; for points, pass knn")
    given = {"weight": data.edge_weight, "cost": data.edge_cost}
    given = {name: values for name, values in given.items() if values is not None}
    options = {"cost_column": "cost" if "cost" in given else None, **options}
    names, ends = ["source", "target", *given], [_id_column(end) for end in ends]
    columns = [*ends, *given.values()]
    are_ids = any(options.get(name) for name in ("bipartite", "ratings")) or "nodes" in options
    if are_ids or any(isinstance(end, list) for end in ends):
        EdgeData(data.num_nodes).refuse("nodes with ids; list those as nodes")
        return _from_table(call, names, columns, options)

    nodes = _alternating(ends)
    least = int(nodes.max()) + 1 if len(nodes) else 0
    size = least if data.num_nodes is None else count("num_nodes", data.num_nodes, least=least)
    chosen = _native.Columns(names, [True] * len(names), options)
    return Graph(chosen.read_nodes(call, nodes, _values(chosen, columns), size, None))


def _values(chosen: _native.Columns, columns: Sequence[Any]) -> tuple[Floats | None, Floats | None]:
    """The weights and the costs."""
    weights, costs = (
        None if at is None else floats(columns[at], "weights and costs") for at in chosen.values
    )
    for values in (weights, costs):
        if values is not None and values.ndim != 1:
            raise ValueError(f"weights and costs are a number for each edge, not the shape {values.shape}")
    return weights, costs


def _id_column(column: Any) -> Any:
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


def _kind(column: Any) -> type:
    """`int`, `str` or `object`, for what `_id_column` gave."""
    if not isinstance(column, list):
        return int
    return str if all(issubclass(kind, str) for kind in set(map(type, column))) else object


def _labels(keys: Sequence[Hashable]) -> list[str]:
    """Distinct text for each of the keys, for messages and files."""
    for spell in (str, repr):
        labels = list(map(spell, keys))
        if len(set(labels)) == len(keys):
            return labels
    return [f"{key!r} #{place}" for place, key in enumerate(keys)]


def _with_keys(source: _native.Source, labels: list[str], keys: Sequence[Hashable]) -> Graph:
    """Matches `keys` to the nodes, some of which may have been dropped or moved."""
    graph = Graph(source)
    if source.left is not None:
        return graph
    key_of = dict(zip(labels, keys, strict=True))
    return Graph(source, objects(key_of[label] for label in graph.names(graph.every())))


def _is_missing(key: Any) -> bool:
    """Whether it is None, or unequal to itself as NaN and its like are."""
    same = key == key
    return key is None or not (isinstance(same, (bool, np.bool_)) and same)


def _column_names(table: Any, are_picked: bool) -> list[Any]:
    """Refuses a matrix or lists of neighbours, whose first two columns would pass for edges."""
    names = list(getattr(table, "column_names", getattr(table, "columns", table)))
    if len(set(names)) < len(names):
        raise ValueError("two columns have the same name; rename one")
    if isinstance(table, dict):
        is_doubtful = not all(isinstance(name, str) for name in names) or any(
            isinstance(id, str) and id in table for column in table.values() for id in islice(column, 1)
        )
    else:
        is_doubtful = len(getattr(table, "index", ())) == len(names) and list(table.index) == names
    if is_doubtful and not are_picked:
        raise ValueError(
            "these columns seem to be named after nodes; pass an adjacency matrix as an array, lists of "
            "neighbours as a NetworkX graph, or a table of edges with columns=(source, target)"
        )
    return names


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _holds_numbers(column: Any) -> bool:
    if hasattr(getattr(column, "dtype", None), "kind"):
        return column.dtype.kind in "iuf"
    return any(map(_is_number, as_array(column[:1])))


def _from_table(call: Call, names: list[Any], columns: list[Any], options: dict[str, Any]) -> Graph:
    is_listed = not isinstance(options.get("nodes", ""), (str, os.PathLike))
    nodes = _id_column(options.pop("nodes")) if is_listed else None
    # pandas numbers the columns of a table that has no header.
    is_picked = options.keys() & {"columns", "weight_column", "cost_column"}
    titles = None if names == list(range(len(names))) and not is_picked else list(map(str, names))
    chosen = _native.Columns(titles, list(map(_holds_numbers, columns)), options)
    ends, values = [_id_column(columns[at]) for at in chosen.ids], _values(chosen, columns)
    sides = _kind(ends[0]), _kind(ends[1])
    is_bipartite = options.get("bipartite") or options.get("ratings")
    if object not in sides and (is_bipartite or {*sides} == {_kind(ends[0] if nodes is None else nodes)}):
        listed = None if nodes is None else list(map(str, nodes))
        return Graph(chosen.read_ids(call, ends[0], ends[1], values, listed), sides=sides)

    given: list[Any] = [*ends, [] if nodes is None else nodes]
    lists: list[list[Any]] = [ids if isinstance(ids, list) else ids.tolist() for ids in given]
    keys = list(dict.fromkeys(chain(*lists)))
    if any(map(_is_missing, keys)):
        raise ValueError("an id is missing; drop such rows, or fill them in")
    labels = _labels(keys)
    label_of = dict(zip(keys, labels, strict=True))
    sources, targets, listed = ([label_of[key] for key in ids] for ids in lists)
    return _with_keys(
        chosen.read_ids(call, sources, targets, values, None if nodes is None else listed), labels, keys
    )


def _from_networkx(call: Call, graph: Any, options: dict[str, Any]) -> Graph:
    """The edges' attributes are a table's columns. As in NetworkX, a missing weight is 1."""
    keys = list(graph)
    place = {key: node for node, key in enumerate(keys)}
    ends: list[int] = []
    rows = []
    for source, target, attributes in graph.edges(data=True):
        ends += (place[source], place[target])
        rows.append(attributes)
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    samples = [next(row[name] for row in rows if name in row) for name in names]
    numeric = [_is_number(sample) for sample in samples]
    titles = ["", "", *map(str, names)]
    chosen = _native.Columns(titles, [False, False, *numeric], {**options, "columns": ["1", "2"]})
    columns: list[Any] = [None] * len(titles)
    for at, absent in zip(chosen.values, (1.0, np.nan), strict=True):
        if at is not None and at >= 2:
            columns[at] = [row.get(names[at - 2], absent) for row in rows]

    nodes, values, ids = np.array(ends, dtype=np.uint32), _values(chosen, columns), _id_column(keys)
    if _kind(ids) is not object:
        return Graph(chosen.read_nodes(call, nodes, values, len(keys), ids))
    labels = _labels(keys)
    return _with_keys(chosen.read_nodes(call, nodes, values, len(keys), labels), labels, keys)
