"""Many small graphs in one call, against a loop over them."""

import commute_time as ct
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose


def test_each_graph_gets_its_own_resistances_and_eigenvectors():
    random = np.random.default_rng(0)
    graphs = [nx.path_graph(1), nx.path_graph(3)]
    graphs += [nx.connected_watts_strogatz_graph(size, 4, 0.4, seed=size) for size in (12, 30, 150)]
    whole = nx.disjoint_union_all(graphs)
    nx.set_edge_attributes(whole, {edge: random.uniform(0.5, 2) for edge in whole.edges}, "weight")
    # The graphs' nodes are interleaved, and each edge is listed both ways.
    order = random.permutation(len(whole))
    batch = np.repeat(range(len(graphs)), list(map(len, graphs)))[order]
    entries = nx.to_scipy_sparse_array(whole, order.tolist(), format="coo")
    found = ct.encodings(np.stack([entries.row, entries.col]), batch, edge_weight=entries.data)

    assert len(found.distances) == len(graphs)
    for number, distances in enumerate(found.distances):
        laplacian = nx.laplacian_matrix(whole, order.tolist()).toarray()[batch == number][:, batch == number]
        pinv, vectors = np.linalg.pinv(laplacian, 1e-10), np.linalg.eigh(laplacian)[1][:, 1:9]
        assert_allclose(distances, np.add.outer(pinv.diagonal(), pinv.diagonal()) - 2 * pinv, rtol=1e-6)
        padded = np.pad(vectors, [(0, 0), (0, 8 - vectors.shape[1])])
        assert_allclose(abs(found.vectors[batch == number]), abs(padded), atol=1e-5)


def test_components_other_measures_and_wide_weights():
    [hitting] = ct.encodings([(0, 1), (1, 2)], [0] * 4, measure="hitting", dim=0).distances
    assert_allclose(hitting[:3], [[0, 1, 4, np.inf], [3, 0, 3, np.inf], [4, 1, 0, np.inf]])
    lengths = np.array([1e-12, 1e9, 1e-12, 1.0, 1e9, 1e-9])
    [found] = ct.encodings([(u, u + 1, 1 / length) for u, length in enumerate(lengths)], [0] * 7).distances
    assert_allclose(
        found, [[lengths[min(u, v) : max(u, v)].sum() for u in range(7)] for v in range(7)], rtol=1e-6
    )


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ([0, 0, 1], "joins node 1 of graph 0 to node 2"),
        ([0, 0], "num_nodes must be from 3"),
        ([10**9] * 3, "3 nodes"),
    ],
)
def test_a_wrong_batch_is_explained(batch, message):
    with pytest.raises(ValueError, match=message):
        ct.encodings([(0, 1), (1, 2)], batch)
