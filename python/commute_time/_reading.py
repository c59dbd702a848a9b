"""From whatever holds a graph to a `Graph`. What the data means is for the compiled module to say."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from . import _native
from ._call import Call, count, note
from ._graph import Graph
from ._keys import id_column, kind_of, labels_of, with_keys
from ._networks import View, of_igraph, of_networkx, of_view
from ._tables import Column, Table, Traits, as_array, floats, indices, is_missing, is_table
from ._types import Nodes

FORMATS = ("edgelist", "edge_index", "matrix", "image")

#: The value of white in the types of image whose range is not 0 to 255, but is fixed.
WHITE = {np.dtype(bool): 1.0, np.dtype(np.uint16): 65535.0}


@dataclass(frozen=True)
class EdgeData:
    """What may be given beside arrays of edges."""

    num_nodes: int | None = None
    edge_weight: Any = None
    edge_cost: Any = None

    def is_given(self) -> bool:
        return any(value is not None for value in vars(self).values())

    def refuse(self, what: str) -> None:
        for field in fields(self):
            if getattr(self, field.name) is not None:
                raise ValueError(f"{field.name} is for arrays of edges, and does not apply to {what}")


@dataclass(frozen=True)
class Edges:
    """Edges whose sources and targets are given as such."""

    ends: Sequence[Any]
    data: EdgeData
    traits: Traits = Traits()
    #: The third items of tuples, which only their place makes weights.
    thirds: Any = None
    attributes: Sequence[Column] = ()


def read(call: Call, graph: Any, data: EdgeData, options: dict[str, Any]) -> Graph:
    """Other libraries' objects are known by their attributes, so that none needs importing."""
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(graph, (str, os.PathLike)):
        data.refuse("a file")
        found = Graph(_native.read_file(call, graph, options))
    elif hasattr(graph, "is_multigraph") or hasattr(graph, "get_edgelist"):
        data.refuse("a NetworkX or igraph graph")
        found = (of_networkx if hasattr(graph, "is_multigraph") else of_igraph)(graph).read(call, options)
    elif hasattr(graph, "tocoo") and "knn" not in options:
        data.refuse("a matrix")
        entries = graph.tocoo()
        found = _from_matrix(call, entries.shape, (entries.row, entries.col), entries.data, options)
    elif (view := of_view(graph)) is not None:
        found = _from_view(call, view, data, options)
    elif hasattr(graph, "edge_index") and not is_table(graph):
        found = _from_edges(call, _of_geometric(graph, data, options), options)
    elif is_table(graph) and not hasattr(graph, "tocoo"):
        data.refuse("a table")
        found = _from_table(call, graph, options)
    else:
        found = _from_array(call, graph, data, options)
    for text in found.source.notes():
        note(text)
    return found


def _alternating(ends: Sequence[Any]) -> Nodes:
    return np.column_stack([indices(end, "the nodes in arrays") for end in ends]).reshape(-1)


def _from_matrix(call: Call, shape: Any, ends: Sequence[Any], values: Any, options: dict[str, Any]) -> Graph:
    if len(shape) != 2:
        raise ValueError(f"a matrix has two dimensions, not the shape {shape}")
    size = values.dtype.itemsize if values.dtype.kind == "f" else 8
    return Graph(
        _native.read_matrix(call, shape, _alternating(ends), floats(values, "weights"), size, options)
    )


def _from_array(call: Call, graph: Any, data: EdgeData, options: dict[str, Any]) -> Graph:
    if hasattr(graph, "getbands"):
        # Pillow's palettes and other colour spaces are not colours as they stand.
        graph = graph if graph.mode in ("1", "L", "LA", "I", "I;16", "F", "RGB") else graph.convert("RGBA")
        graph, options = np.asarray(graph), {**options, "format": "image"}
    told = options.get("format")
    if told not in (None, *FORMATS):
        raise ValueError(f"the format of an array is one of {', '.join(FORMATS)}, not {told!r}")
    if not isinstance(graph, Iterable) and not hasattr(graph, "__array__"):
        raise TypeError(f"a graph cannot be made of {type(graph).__name__}")
    if hasattr(graph, "toarray"):
        graph = graph.toarray()
    elif not hasattr(graph, "__array__"):
        may_be_rows = not isinstance(graph, tuple) and told in (None, "edgelist") and "knn" not in options
        graph = list(graph)
        if may_be_rows and all(isinstance(row, tuple) for row in graph):
            # Named tuples say what their items are, as a table's header does.
            if graph and hasattr(graph[0], "_fields") and not data.is_given():
                columns = zip(graph[0]._fields, map(list, zip(*graph, strict=True)), strict=True)
                return _from_table(call, dict(columns), options)
            return _from_edges(call, _of_rows(graph, data), options)

    array = graph if isinstance(graph, np.ma.MaskedArray) else np.asarray(as_array(graph))
    kind = None if told == "edge_index" else _native.array_kind(array.shape, options)
    if kind is None:
        options.pop("format", None)
        return _from_edges(call, Edges(_ends_in(array, told), data), options)
    data.refuse({"matrix": "a matrix", "points": "points", "image": "an image"}[kind])
    if kind == "matrix":
        # A masked entry is no edge.
        array = np.ma.filled(array, 0)
        ends = array.nonzero()
        return _from_matrix(call, array.shape, ends, array[ends], options)
    values = floats(array, "coordinates" if kind == "points" else "pixels").reshape(-1)
    return Graph(_native.read_array(call, array.shape, values, WHITE.get(array.dtype), options))


def _ends_in(array: Any, told: str | None) -> list[Any]:
    """The sources and the targets in an E × 2 or 2 × E array."""
    if told is None and array.shape == (2, 2):
        raise ValueError('a 2 × 2 array is ambiguous; pass format="edgelist", "edge_index" or "matrix"')
    if told is None and (array.ndim != 2 or 2 not in array.shape):
        raise ValueError(
            f"an array of shape {array.shape} is not E × 2 or 2 × E edges, nor a square matrix; "
            'pass weights as edge_weight, points with knn, a bipartite graph with format="matrix", '
            'or pixels with format="image"'
        )
    ends = array if told == "edge_index" or (told is None and len(array) == 2) else array.T
    if ends.ndim != 2 or len(ends) != 2:
        raise ValueError(f"the shape {array.shape} does not fit the format {told}")
    if array.dtype.kind in "fb" and array.size:
        raise TypeError("the nodes in an array of edges are integers or text; for points, pass knn")
    return list(ends)


def _of_rows(rows: list[tuple[Any, ...]], data: EdgeData) -> Edges:
    widths = set(map(len, rows))
    has_thirds = widths == {3} and data.edge_weight is None
    if widths - {2} and not has_thirds:
        raise ValueError(
            "edges are all (source, target) or, without edge_weight, all (source, target, weight)"
        )
    thirds = floats([row[2] for row in rows], "weights and costs") if has_thirds else None
    return Edges([[row[end] for row in rows] for end in (0, 1)], data, thirds=thirds)


def _from_view(call: Call, view: View, data: EdgeData, options: dict[str, Any]) -> Graph:
    """The attribute that a view shows is the weight, and its name says what that means."""
    edges = replace(_of_rows(view.rows, data), traits=view.traits)
    if view.attribute is not None and edges.thirds is not None and options.get("weights") != "none":
        edges = replace(edges, thirds=None, attributes=[Column(view.attribute, edges.thirds)])
        options = {"weight_column": view.attribute, **options}
    return _from_edges(call, edges, options)


def _of_geometric(graph: Any, data: EdgeData, options: dict[str, Any]) -> Edges:
    """PyTorch Geometric's `Data`. One `edge_attr` for each edge may be a weight; several are features."""
    weights = getattr(graph, "edge_weight", None) if data.edge_weight is None else data.edge_weight
    data = EdgeData(data.num_nodes or graph.num_nodes, weights, data.edge_cost)
    edges = Edges(_ends_in(np.asarray(as_array(graph.edge_index)), "edge_index"), data)
    if getattr(graph, "edge_attr", None) is None or not len(graph.edge_attr):
        return edges
    features = np.asarray(as_array(graph.edge_attr)).reshape(len(graph.edge_attr), -1).T
    if len(features) == 1:
        return replace(edges, attributes=[Column("edge_attr", features[0])])
    if weights is None and not options.keys() & {"weights", "weight_column"}:
        note(
            f"the {len(features)} columns of edge_attr are not used; "
            'weight_column="edge_attr[0]" takes the first'
        )
    asked = [options.get("weight_column"), options.get("cost_column")]
    columns = [Column(f"edge_attr[{at}]", values) for at, values in enumerate(features)]
    return replace(edges, attributes=[column for column in columns if column.name in asked])


def _from_edges(call: Call, edges: Edges, options: dict[str, Any]) -> Graph:
    """Integers are indices from 0, unless the options make them ids."""
    data, ends = edges.data, [id_column(end) for end in edges.ends]
    weights = data.edge_weight if edges.thirds is None else edges.thirds
    if isinstance(weights, np.ma.MaskedArray):
        weights = weights.filled(0)
    columns = [Column("source", ends[0]), Column("target", ends[1])]
    for name, given in (("weight", weights), ("cost", data.edge_cost)):
        if given is not None:
            columns.append(Column(name, _one_for_each(given, f"{name}s", len(ends[0]))))
    if data.edge_cost is not None:
        options = {"cost_column": "cost", **options}
    table, nodes = Table([*columns, *edges.attributes]), _listed_nodes(options)
    layout = _native.Layout.of_edges(table.headings(), table.rows, edges.thirds is None, options)

    are_ids = options.get("bipartite") or options.get("ratings") or "nodes" in options or nodes is not None
    if are_ids or any(isinstance(end, list) for end in ends):
        EdgeData(data.num_nodes).refuse("nodes with ids; list those as nodes")
        return _read_columns(call, layout, table, nodes, edges.traits)
    pairs, size = _alternating(ends), None
    if data.num_nodes is not None:
        size = count("num_nodes", data.num_nodes, least=int(pairs.max()) + 1 if len(pairs) else 0)
    numbers = {at: floats(table.columns[at].values, "weights and costs") for at in layout.numbers}
    return Graph(layout.read_numbered(call, pairs, size, numbers, edges.traits))


def _one_for_each(given: Any, what: str, edges: int) -> Any:
    """A number for each edge, in its own precision."""
    values = as_array(given)
    if getattr(values, "dtype", np.dtype(object)).kind != "f":
        values = floats(values, "weights and costs")
    if values.shape[1:] not in ((), (1,)):
        raise ValueError(f"weights and costs are a number for each edge, not the shape {values.shape}")
    if values.size != edges:
        raise ValueError(f"there are {edges} edges but {values.size} {what}")
    return values.reshape(-1)


def _listed_nodes(options: dict[str, Any]) -> Any:
    """Takes `nodes` out of the options if it is a list rather than a path."""
    is_listed = not isinstance(options.get("nodes", ""), (str, os.PathLike))
    return id_column(options.pop("nodes")) if is_listed else None


def _from_table(call: Call, graph: Any, options: dict[str, Any]) -> Graph:
    if isinstance(graph, dict) and not options.keys() & {"columns", "knn"} and _has_nodes_for_keys(graph):
        raise ValueError(
            "these columns seem to be named after nodes; pass lists of neighbours as a NetworkX graph, "
            "or a table of edges with columns=(source, target)"
        )
    table, nodes = Table.of(graph), _listed_nodes(options)
    layout = _native.Layout.of_table(table.headings(), table.rows, options)
    return _read_columns(call, layout, table, nodes, Traits())


def _has_nodes_for_keys(mapping: dict[Any, Any]) -> bool:
    """Whether a dictionary may hold each node's neighbours, and so be no table at all."""
    if not all(isinstance(name, str) for name in mapping):
        return True
    firsts = (id for values in mapping.values() if isinstance(values, Iterable) for id in islice(values, 1))
    return any(isinstance(id, str) and id in mapping for id in firsts)


def _numbers(column: Column) -> Any:
    """A column of numbers, or a row of them for each of its cells."""
    values = as_array(column.values)
    holds_lists = len(values) and np.ndim(values[0]) and getattr(values, "ndim", 1) == 1
    return floats(list(values) if holds_lists else values, f"the values in column {column.name!r}")


def _read_columns(call: Call, layout: _native.Layout, table: Table, nodes: Any, traits: Traits) -> Graph:
    """Hands over the columns that the `layout` has chosen."""
    columns: dict[int, Any] = {at: _numbers(table.columns[at]) for at in layout.numbers}
    if layout.direction is not None:
        columns[layout.direction] = list(map(str, as_array(table.columns[layout.direction].values)))
    ids = {at: id_column(table.columns[at].values) for at in layout.ids}
    kinds = [kind_of(column) for column in ids.values()]
    is_uniform = len({*kinds, *([] if nodes is None else [kind_of(nodes)])}) <= 1
    if object not in kinds and (is_uniform or layout.is_bipartite):
        listed = None if nodes is None else list(map(str, nodes))
        source = layout.read(call, columns | ids, listed, traits)
        return Graph(source, sides=(kinds[0], kinds[1]) if len(kinds) == 2 else None)

    lists = [column if isinstance(column, list) else column.tolist() for column in ids.values()]
    nodes = nodes.tolist() if isinstance(nodes, np.ndarray) else nodes
    keys = list(dict.fromkeys(chain(*lists, nodes or [])))
    if any(map(is_missing, keys)):
        raise ValueError("an id is missing; drop such rows, or fill them in")
    labels = labels_of(keys)
    label_of = dict(zip(keys, labels, strict=True))
    columns |= {at: [label_of[key] for key in column] for at, column in zip(ids, lists, strict=True)}
    listed = None if nodes is None else [label_of[key] for key in nodes]
    return with_keys(layout.read(call, columns, listed, traits), labels, keys)
