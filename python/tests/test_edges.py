"""The measures of edges and the edges to add, against NetworkX and dense NumPy."""

import commute_time as ct
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose


def weighted(graph, seed=0):
    random = np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {edge: random.uniform(0.2, 5) for edge in graph.edges}, "weight")
    return graph


def pinv(graph):
    return np.linalg.pinv(nx.laplacian_matrix(graph, sorted(graph)).toarray(), 1e-10, hermitian=True)


def gaps(matrix):
    return np.add.outer(matrix.diagonal(), matrix.diagonal()) - 2 * matrix


def greedy(graph, k, weight):
    graph, nodes = graph.copy(), sorted(graph)
    for _ in range(k):
        inverse = pinv(graph)
        gains = gaps(inverse @ inverse) / (1 + weight * gaps(inverse))
        gains[nx.to_numpy_array(graph, nodes) > 0] = 0
        u, v = sorted(nodes[end] for end in np.unravel_index(gains.argmax(), gains.shape))
        graph.add_edge(u, v, weight=weight)
        yield u, v, len(graph) * pinv(graph).trace()


@pytest.mark.parametrize("method", ["cg", "cholesky"])
def test_betweenness_is_that_of_networkx(method):
    graph = weighted(nx.compose(nx.barabasi_albert_graph(90, 2, seed=1), nx.path_graph(range(89, 100))))
    index, n = ct.Index(graph, method=method), len(graph)
    right = nx.current_flow_betweenness_centrality(graph, weight="weight")
    assert_allclose(index.nodes("betweenness"), [right[node] for node in index.ids], atol=1e-7)
    # NetworkX divides an edge's sum by (n − 1)(n − 2), where the pairs number n (n − 1) / 2.
    of_edges = nx.edge_current_flow_betweenness_centrality(graph, weight="weight")
    found = index.edge_measures("betweenness")[index.find_edges(list(of_edges))]
    assert_allclose(found * n / (n - 2) / 2, list(of_edges.values()), atol=1e-7)


def test_biharmonic_serves_wherever_a_distance_does():
    graph = weighted(nx.connected_watts_strogatz_graph(150, 4, 0.2, seed=1))
    index, right = ct.Index(graph), np.sqrt(gaps(pinv(graph) @ pinv(graph)))
    assert_allclose(index.distance_among(range(150), measure="biharmonic"), right, rtol=1e-6)
    assert index.nearest(7, 5, measure="biharmonic").target.tolist() == right[7].argsort()[1:6].tolist()
    rough = ct.Index(graph, method="sketch").distance_between(7, range(8, 150), measure="biharmonic")
    assert 0.001 < np.sqrt(np.mean((rough / right[7, 8:] - 1) ** 2)) < 0.06


def test_augment_is_the_dense_greedy_choice():
    graph = weighted(nx.connected_watts_strogatz_graph(80, 4, 0.1, seed=2))
    found = ct.Index(graph).augment(6, weight=0.5)
    assert_allclose(np.column_stack(found[1:]), list(greedy(graph, 6, 0.5)), rtol=1e-6)


def test_beyond_the_table_each_index_is_still_exact():
    edges = list(nx.convert_node_labels_to_integers(nx.grid_2d_graph(60, 90)).edges)
    found = ct.Index(edges).augment(2)
    for step in (1, 2):
        grown = ct.Index(edges + list(zip(found.source[:step].tolist(), found.target.tolist(), strict=False)))
        assert_allclose(found.kirchhoff[step - 1], grown.info("kirchhoff")["kirchhoff"], rtol=2e-6)


def test_a_batch_gets_several_measures_edge_values_eigenvalues_and_additions():
    graphs = [weighted(nx.connected_watts_strogatz_graph(size, 4, 0.4, seed=size)) for size in (12, 70, 9)]
    whole = nx.disjoint_union_all([*graphs, nx.path_graph(2), nx.path_graph(1)])
    batch = np.repeat(range(5), [12, 70, 9, 2, 1])
    entries = nx.to_scipy_sparse_array(whole, format="coo")
    found = ct.encodings(
        np.stack([entries.row, entries.col]),
        batch,
        edge_weight=entries.data,
        measure=["resistance", "biharmonic"],
        edge_measure=["resistance", "spanning"],
        dim=3,
        augment=2,
    )
    distances, vectors = found
    resistances = gaps(pinv(whole))[entries.row, entries.col]
    assert_allclose(found.edge_values, [resistances, resistances * entries.data], rtol=1e-6)
    assert_allclose(nx.laplacian_matrix(whole) @ vectors, found.eigenvalues * vectors, atol=1e-5)
    assert_allclose(found.eigenvalues[-3:], [[2, 0, 0], [2, 0, 0], [0, 0, 0]])
    assert [len(pairs) for pairs in found.additions] == [2, 2, 2, 0, 0]
    for number, (graph, first) in enumerate(zip(graphs, (0, 12, 82), strict=True)):
        inverse = pinv(graph)
        assert_allclose(distances[number], [gaps(inverse), np.sqrt(gaps(inverse @ inverse))], rtol=1e-6)
        assert (found.additions[number] - first).tolist() == [[u, v] for u, v, _ in greedy(graph, 2, 1.0)]


def test_edge_values_follow_a_list_of_weighted_edges():
    found = ct.encodings(
        [(0, 1, 2.0), (2, 1, 4.0), (1, 0, 2.0), (1, 2, 4.0)], [0] * 3, edge_measure="resistance"
    )
    assert_allclose(found.edge_values, [0.5, 0.25, 0.5, 0.25])


def test_edits_keep_the_ids_and_come_from_memory_or_files(tmp_path):
    square = ct.Index([("d", "c"), ("c", "b"), ("b", "a"), ("a", "d")])
    square.save(tmp_path / "square.ctd")
    (tmp_path / "out.txt").write_text("c d\n")
    (tmp_path / "in.txt").write_text("b d 4\n")
    in_memory = ct.Index(square, remove=[("c", "d")], add=[("b", "d", 4)])
    from_files = ct.Index(tmp_path / "square.ctd", remove=tmp_path / "out.txt", add=tmp_path / "in.txt")
    for edited in (in_memory, from_files):
        assert edited.ids.tolist() == ["d", "c", "b", "a"]
        assert_allclose(edited.distance("c", "d", measure="resistance"), 1 + 1 / 4.5)
    assert ct.Index(square, add=[("a", "c"), ("c", "a")]).weights.tolist() == [1] * 5
    with pytest.raises(KeyError, match="no edge between 'a' and 'c'"):
        ct.Index(square, remove=[("a", "c")])
