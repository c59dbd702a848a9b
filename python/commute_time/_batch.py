"""Many small graphs in one call."""

from typing import Any, NamedTuple

import numpy as np

from ._index import Index
from ._tables import indices, is_table
from ._types import EmbeddingKind, Floats, Laplacian


class Encodings(NamedTuple):
    """Positional encodings of many small graphs."""

    #: A square matrix for each graph, among its nodes in their order.
    distances: list[Floats]
    #: A row of coordinates for each node of the whole batch.
    vectors: Floats


def encodings(
    graph: Any,
    batch: Any,
    *,
    measure: str | None = "resistance",
    dim: int = 8,
    kind: EmbeddingKind = "eigenmap",
    laplacian: Laplacian = "combinatorial",
    **options: Any,
) -> Encodings:
    """All pairs' distances and the lowest eigenvectors of each of many small graphs.

    Args:
        graph: All the graphs as one: usually a 2 × E `edge_index`, but anything that `Index` takes.
        batch: Each node's graph, numbered from 0. No edge may join two graphs.
        measure: As for `Index.distance`, or `None` for no distances.
        dim: How many coordinates, or 0 for none. The eigenvector of zero is left out, each component has
            axes of its own, and one with too few nodes is padded with zeros.
        kind: As for `Index.embed`.
        laplacian: As for `Index.embed`.
        **options: `Index`'s, such as `edge_weight` and `threads`.
    """
    labels = indices(batch, "the graphs in batch")
    if labels.ndim != 1:
        raise ValueError(f"batch has a number for each node, not the shape {labels.shape}")
    is_matrix = hasattr(graph, "tocoo") or options.get("format") == "matrix"
    are_edges = isinstance(graph, (list, tuple)) or 2 in getattr(graph, "shape", ())
    if are_edges and not is_matrix and not is_table(graph):
        options.setdefault("num_nodes", len(labels))
    index = Index(graph, **options)
    sizes, numbers = index._index.batch(index._call, labels, measure)
    distances, start = [], 0
    for size in sizes if measure is not None else []:
        distances.append(numbers[start : start + size * size].reshape(size, size))
        start += size * size
    vectors = index.embed(dim, kind=kind, laplacian=laplacian) if dim else np.zeros((len(index), 0))
    return Encodings(distances, vectors)
