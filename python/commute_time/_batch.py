"""Many small graphs in one call."""

from typing import Any, NamedTuple

import numpy as np

from ._answers import listed
from ._call import count
from ._edits import split_weights
from ._index import Index
from ._tables import indices, is_table
from ._types import EmbeddingKind, Floats, Ids, Laplacian, Measures, Nodes


class _Positions(NamedTuple):
    #: A square matrix for each graph, among its nodes in their order. A list of measures adds a first axis.
    distances: list[Floats]
    #: A row of coordinates for each node of the whole batch.
    vectors: Floats


class Encodings(_Positions):
    """Positional encodings of many small graphs. It unpacks into `distances` and `vectors`."""

    #: For an eigenmap, the eigenvalue of each entry of `vectors`, and 0 for padding.
    eigenvalues: Floats | None = None
    #: With `edge_measure`, a value for each edge as it was listed, or else for each of `Index.edges`.
    edge_values: Floats | None = None
    #: With `augment`, each graph's edges to add: a row of two ids for each, best first.
    additions: list[Ids] | None = None


def encodings(
    graph: Any,
    batch: Any,
    *,
    measure: Measures | None = "resistance",
    edge_measure: Measures | None = None,
    dim: int = 8,
    kind: EmbeddingKind = "eigenmap",
    laplacian: Laplacian = "combinatorial",
    augment: int = 0,
    augment_weight: float = 1.0,
    **options: Any,
) -> Encodings:
    """Distances, eigenpairs, measures of edges and edges to add, for each of many small graphs.

    Args:
        graph: All the graphs as one: usually a 2 × E `edge_index`, but anything that `Index` takes.
        batch: Each node's graph, numbered from 0. No edge may join two graphs.
        measure: As for `Index.distance`, or `None` for no distances.
        edge_measure: As for `Index.edge_measures`.
        dim: How many coordinates, or 0 for none. The eigenvector of zero is left out, each component has
            axes of its own, and one with too few nodes is padded with zeros.
        kind: As for `Index.embed`.
        laplacian: As for `Index.embed`.
        augment: How many edges to add to each graph, as `Index.augment` would to its largest component.
        augment_weight: The weight of each of those.
        **options: `Index`'s, such as `edge_weight` and `threads`.
    """
    labels = indices(batch, "the graphs in batch")
    if labels.ndim != 1:
        raise ValueError(f"batch has a number for each node, not the shape {labels.shape}")
    is_matrix = hasattr(graph, "tocoo") or options.get("format") == "matrix"
    are_edges = isinstance(graph, (list, tuple)) or 2 in getattr(graph, "shape", ())
    are_edges = are_edges and not is_matrix and not is_table(graph)
    if are_edges:
        options.setdefault("num_nodes", len(labels))
    index = Index(graph, **options)
    distances, values = _distances(index, labels, measure), None
    if not dim:
        vectors = np.zeros((len(index), 0))
    elif kind == "eigenmap":
        both = index._index.eigenmap_with_values(index._call, count("dim", dim), laplacian)
        vectors, values = (numbers.reshape(len(index), dim) for numbers in both)
    else:
        vectors = index.embed(dim, kind=kind, laplacian=laplacian)
    found = Encodings(distances, vectors)
    found.eigenvalues = values
    if edge_measure is not None:
        rows = graph if are_edges else getattr(graph, "edge_index", None)
        found.edge_values = index.edge_measures(edge_measure)[..., _places(index, rows)]
    if augment:
        counts, ends = index._index.batch_additions(
            index._call, labels, count("augment", augment), augment_weight
        )
        found.additions = np.split(index.ids[ends].reshape(-1, 2), np.cumsum(counts))[:-1]
    return found


def _distances(index: Index, labels: Nodes, measure: Measures | None) -> list[Floats]:
    names = [] if measure is None else listed(measure)
    if not names:
        # It still checks the batch.
        index._index.batch(index._call, labels, None)
        return []
    found = [index._index.batch(index._call, labels, name) for name in names]
    numbers = found[0][1] if isinstance(measure, str) else np.stack([own for _, own in found])
    distances, start = [], 0
    for size in found[0][0]:
        distances.append(numbers[..., start : start + size * size].reshape(*numbers.shape[:-1], size, size))
        start += size * size
    return distances


def _places(index: Index, rows: Any) -> Any:
    """Where each listed edge is among the index's own; all of those, if none were listed."""
    if rows is None or not len(index.weights):
        return slice(None)
    return index.find_edges(split_weights(rows)[0])
