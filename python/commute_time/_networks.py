"""NetworkX and igraph graphs: numbered nodes, and edges whose attributes are a table's columns."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._call import Call
from ._graph import Graph
from ._keys import id_column, kind_of, labels_of, with_keys
from ._tables import Column, Traits, floats
from ._types import Nodes


@dataclass
class Network:
    keys: Sequence[Hashable]
    #: Sources and targets in turn, as places in `keys`.
    ends: Nodes
    attributes: list[Any]
    #: An attribute's value for each edge, or None where the edge has none.
    values_of: Callable[[Any], Any]
    traits: Traits

    def read(self, call: Call, options: dict[str, Any]) -> Graph:
        """As in NetworkX, a weight that is left out is 1."""
        columns = [Column("source", []), Column("target", [])]
        rows = _native.sample_rows(len(self.attributes))
        for name in self.attributes:
            present = (value for value in self.values_of(name) if value is not None)
            columns.append(Column(str(name), list(islice(present, rows))))
        headings = [column.heading(rows) for column in columns]
        layout = _native.Layout.of_edges(headings, len(self.ends) // 2, True, options)
        numbers = {}
        for at in layout.numbers:
            absent = 1.0 if at == layout.weight else np.nan
            values = self.values_of(self.attributes[at - 2]) if at >= 2 else []
            numbers[at] = floats([absent if x is None else x for x in values], "weights and costs")

        ids = id_column(list(self.keys))
        if kind_of(ids) is not object:
            return Graph(layout.read_numbered(call, self.ends, ids, numbers, self.traits))
        labels = labels_of(self.keys)
        return with_keys(
            layout.read_numbered(call, self.ends, labels, numbers, self.traits), labels, self.keys
        )


def of_networkx(graph: Any) -> Network:
    keys = list(graph)
    place = {key: node for node, key in enumerate(keys)}
    ends: list[int] = []
    rows = []
    for source, target, attributes in graph.edges(data=True):
        ends += (place[source], place[target])
        rows.append(attributes)
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    nodes = np.array(ends, dtype=np.uint32)
    return Network(
        keys,
        nodes,
        names,
        lambda name: (row.get(name) for row in rows),
        Traits(graph.is_directed(), graph.is_multigraph()),
    )


def of_igraph(graph: Any) -> Network:
    """Its nodes go by their `name` if they have one. Any igraph graph may have parallel edges."""
    keys = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
    keys = [node if key is None else key for node, key in enumerate(keys)]
    if len(set(keys)) < len(keys):
        raise ValueError("two vertices have the same name; rename one, or delete the attribute")
    ends = np.array(graph.get_edgelist(), dtype=np.uint32).reshape(-1)
    traits = Traits(graph.is_directed(), is_multigraph=True)
    return Network(keys, ends, graph.es.attributes(), lambda name: graph.es[name], traits)


class View(NamedTuple):
    """A NetworkX graph's `edges`."""

    #: Without a multigraph's keys.
    rows: list[tuple[Any, ...]]
    traits: Traits
    #: The attribute in each row's third place, if there is one.
    attribute: str | None


def of_view(view: Any) -> View | None:
    if not type(view).__module__.startswith("networkx."):
        return None
    # From NetworkX 3.7 a view may outlive its graph, so its class must say what kind that was.
    kinds = {kind.__name__ for kind in type(getattr(view, "_viewer", view)).__mro__}
    if "OutEdgeView" not in kinds:
        return None
    is_directed, is_multigraph = kinds.isdisjoint({"EdgeView", "MultiEdgeView"}), "OutMultiEdgeView" in kinds
    has_keys = is_multigraph and bool(getattr(view, "keys", False))
    rows = [row[:2] + row[3:] for row in view] if has_keys else list(view)
    attribute = getattr(view, "_data", None)
    return View(rows, Traits(is_directed, is_multigraph), attribute if isinstance(attribute, str) else None)
