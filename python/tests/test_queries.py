"""Each query against NetworkX, SciPy or plain linear algebra."""

import commute_time as ct
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from scipy.spatial.distance import cdist


@pytest.mark.parametrize("method", ["auto", "cg", "cholesky"])
def test_measures_agree_with_networkx(graph, method):
    index, weighted = ct.Index(graph, method=method), {"weight": "weight"}
    expected = nx.resistance_distance(graph, "n0", invert_weight=False, **weighted)
    assert_allclose(
        index.distance("n0", list(expected), measure="resistance"), list(expected.values()), rtol=1e-6
    )
    closeness = nx.current_flow_closeness_centrality(graph, **weighted)
    assert_allclose(index.nodes("closeness") / 39, [closeness[node] for node in index.ids], rtol=1e-6)
    info = index.info(["kirchhoff", "kemeny", "connectivity"])
    assert info["kirchhoff"] == pytest.approx(
        nx.effective_graph_resistance(graph, invert_weight=False, **weighted)
    )
    assert info["kemeny"] == pytest.approx(nx.kemeny_constant(graph, **weighted))
    assert info["connectivity"] == pytest.approx(nx.algebraic_connectivity(graph, seed=0))
    assert (info["nodes"], info["edges"], info["volume"]) == pytest.approx((40, 80, 2 * graph.size("weight")))


def test_hitting_times_and_costs_solve_the_walks_equations(graph):
    nx.set_edge_attributes(graph, 3.0, "toll")
    index = ct.Index(graph, cost_column="toll")
    hitting, back, cost = index.distance_among(measure=["hitting", "hitting_back", "cost"])
    away = ~np.eye(40, dtype=bool)
    assert_allclose(hitting[away], (1 + index.matrix("transition") @ hitting)[away], rtol=1e-6)
    assert_allclose(back, hitting.T, rtol=1e-6)
    assert_allclose(cost, 3 * hitting, rtol=1e-6)


def test_every_way_to_choose_pairs(graph, resistances):
    index, keys, close = ct.Index(graph), np.array(graph), {"rtol": 1e-6, "atol": 1e-12}
    rows = np.random.default_rng(0).integers(40, size=(20_000, 2))
    for pairs in (keys[rows], keys[rows].astype(object), keys[rows].tolist(), pd.DataFrame(keys[rows])):
        assert_allclose(index.distance(pairs, measure="resistance"), resistances[tuple(rows.T)], **close)
    assert_allclose(index.distance_between(keys[:3], measure="resistance"), resistances[:3], **close)
    assert_allclose(
        index.distance_among(keys[5:2:-1], measure="resistance"), resistances[5:2:-1, 5:2:-1], **close
    )
    assert index.distance_edges(measure="resistance") @ index.weights == pytest.approx(39)
    assert_allclose(index.distance(graph.edges), index.distance_edges(), **close)
    assert index.distance([]).shape == (0,)


def test_measures_and_errors_add_axes(graph):
    index = ct.Index(graph)
    assert isinstance(index.distance("n0", "n1"), float)
    (values, errors), (roots, _) = index.distance(
        "n0", ["n1", "n2", "n3"], measure=["commute", "euclidean"], with_error=True
    )
    assert_allclose(roots**2, values)
    assert np.all((errors > 0) & (errors < 1e-6 * values))
    assert index.nodes(["degree", "pinv", "stationary"], with_error=True).shape == (3, 2, 40)


def test_unknown_ids():
    index, pairs = ct.Index([(0, 1), (1, 2)]), np.array([[0, 2], [0, 2**32], [-1, 1]])
    with pytest.raises(KeyError, match="no node 4294967296"):
        index.distance(pairs)
    with pytest.raises(KeyError, match="no node 1.5"):
        index.distance(1.0, 1.5)
    with pytest.warns(ct.Note, match="with an unknown id"):
        assert_allclose(index.distance(pairs, unknown="nan"), [8, np.nan, np.nan])
        assert_allclose(index.distance(pairs, unknown="skip"), [8])
        assert_allclose(index.distance_between([0, 9], [7, 1], unknown="nan"), [[np.nan, 4], [np.nan] * 2])
        assert index.nearest([9, 0], k=1, unknown="skip").target.tolist() == [1]


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        (lambda index: index.distance(("ab", "cd")), ValueError, "two ids each"),
        (lambda index: index.distance([("ab", "cd", "ef")]), ValueError, "two ids each"),
        (lambda index: index.distance(["ab"], ["ab", "cd"]), ValueError, "1 sources but 2 targets"),
        (lambda index: index.distance("ab", "zz"), KeyError, "zz"),
        (lambda index: index.distance("ab", "cd", measure="far"), ValueError, "commute, resistance"),
        (lambda index: index.distance("ab", "cd", measure="cost"), ValueError, "no costs"),
        (lambda index: index.distance_among(np.ones(4, dtype=bool)), TypeError, "mask"),
        (lambda index: index.solve({"ef": 1}), ValueError, 'component of "ef"'),
        (lambda index: index.solve([1, -1]), ValueError, "each of 4 nodes"),
        (lambda index: index.walk("ab", until="ef"), ValueError, 'from "ab" reaches "ef"'),
        (lambda index: index.nearest("ab", k=-1), ValueError, "k must be"),
        (lambda index: index.recommend(), ValueError, "ratings=True"),
        (lambda index: index.embed(2**32 - 1), MemoryError, "max_memory"),
        (lambda index: ct.Index(index, max_memory=100).distance_among(), MemoryError, "max_memory"),
    ],
)
def test_a_wrong_query_is_explained(query, error, message):
    with pytest.raises(error, match=message):
        query(ct.Index([("ab", "cd"), ("ef", "gh")]))


def test_nearest(graph, resistances):
    index = ct.Index(graph)
    ranking = index.nearest(k=3, measure="resistance")
    assert_array_equal(ranking.target, index.ids[resistances.argsort()[:, 1:4]].ravel())
    assert_array_equal(ranking.source, index.ids.repeat(3))
    assert ranking.rank[:4].tolist() == [1, 2, 3, 1]
    assert set(index.nearest("n0", k=99, exclude_linked=True).target) == set(nx.non_neighbors(graph, "n0"))


def test_recommend_ranks_unrated_items_by_cosine():
    ratings = pd.DataFrame({"user": [1, 1, 2, 2, 3, 3, 3], "item": list("1223345"), "rating": range(1, 8)})
    graph = nx.from_pandas_edgelist(ratings, "user", "item")
    pinv = pd.DataFrame(np.linalg.pinv(nx.laplacian_matrix(graph).toarray()), list(graph), list(graph))
    cosines = {item: pinv[item].iloc[0] / np.sqrt(pinv.iloc[0, 0] * pinv[item][item]) for item in "345"}
    for found in (
        ct.Index(ratings, ratings=True).recommend(1),
        ct.Index(graph).recommend(1, items=list("12345")),
    ):
        assert (found.user.tolist(), found.item.tolist()) == ([1] * 3, ["3", "4", "5"])
        assert_allclose(found.value, list(cosines.values()), atol=1e-6)
    with pytest.raises(KeyError, match="L: or R:"):
        ct.Index(ratings, ratings=True).distance("1", "2")


def test_spectra_agree_with_scipy(graph, resistances, tmp_path):
    index, laplacian = ct.Index(graph), nx.laplacian_matrix(graph).toarray()
    values, vectors = linalg.eigh(laplacian, np.diag(laplacian.diagonal()))
    assert_allclose(
        index.spectrum(5, laplacian="random-walk", plot=tmp_path / "a.svg"), values[:5], atol=1e-9
    )
    assert_allclose(
        abs(index.embed(3, kind="eigenmap", laplacian="random-walk")), abs(vectors[:, 1:4]), atol=1e-7
    )
    points = index.embed(39, plot=tmp_path / "b.svg")
    assert_allclose(cdist(points, points, "sqeuclidean"), laplacian.trace() * resistances, atol=1e-6)
    assert all("<svg" in (tmp_path / name).read_text() for name in ("a.svg", "b.svg"))


def test_clusters_of_a_ring_of_cliques():
    graph = nx.ring_of_cliques(4, 6)
    clusters = ct.Index(graph).cluster(4)
    assert_array_equal(clusters.labels, np.array(graph) // 6)
    assert_allclose(clusters.conductances, nx.conductance(graph, range(6)))


def test_a_network_is_regularised_and_its_modularity_is_networkxs(tmp_path):
    graph = nx.disjoint_union(*(nx.barabasi_albert_graph(200, 3, seed=seed) for seed in (0, 1)))
    graph.add_edges_from((node, node + 200) for node in range(0, 200, 4))
    nx.add_path(graph, [0, *range(400, 415)])
    index = ct.Index(graph)
    found = index.cluster(2, plot=tmp_path / "c.svg")
    parts = [np.flatnonzero(found.labels == label).tolist() for label in (0, 1)]
    assert 0.45 < found.modularity == pytest.approx(nx.community.modularity(graph, parts))
    assert found.regularization == pytest.approx(2 * graph.size() / len(graph))
    assert "cluster 1" in (tmp_path / "c.svg").read_text()
    with pytest.warns(ct.Note, match="nearly everything is in one cluster"):
        assert index.cluster(2, regularize=0).modularity < 0.05

    weights = nx.to_numpy_array(graph)
    scale = (weights.sum(axis=1) + 5) ** -0.5
    vectors = linalg.eigh(-scale[:, None] * weights * scale)[1]
    assert_allclose(abs(index.embed(3, kind="eigenmap", regularize=5)), abs(vectors[:, 1:4]), atol=1e-6)


def test_links_are_predicted_by_cosine_and_a_ranking_by_degree_is_remarked():
    index = ct.Index(nx.barabasi_albert_graph(500, 4, seed=0))
    cosine = index.nearest(k=5, exclude_linked=True, measure="cosine")
    assert_array_equal(index.nearest(k=5, exclude_linked=True).target, cosine.target)
    with pytest.warns(ct.Note, match="the degrees decide"):
        index.nearest(k=5, exclude_linked=True, measure="commute")


def test_walks_follow_edges_and_average_to_the_hitting_time(graph):
    index = ct.Index(graph)
    nodes = index.walk("n0").node
    assert len(nodes) == 101 and nx.is_path(graph, nodes.tolist())
    walks = index.walk("n0", until="n1", walks=5000)
    assert walks.step[walks.node == "n1"].mean() == pytest.approx(
        index.distance("n0", "n1", measure="hitting"), rel=0.05
    )


def test_solve(graph, pinv):
    index, currents = ct.Index(graph), np.random.default_rng(0).normal(size=(3, 40)).T
    currents -= currents.mean(axis=0)
    assert_allclose(index.solve(currents), pinv @ currents, atol=1e-6)
    two = {index.ids[5]: 1, index.ids[0]: -1}
    for given in (two, pd.Series(two)):
        assert_allclose(index.solve(given), pinv[5] - pinv[0], atol=1e-6)


def test_matrices_and_files(graph, tmp_path):
    index = ct.Index(graph)
    assert_allclose(index.matrix("normalized").toarray(), nx.normalized_laplacian_matrix(graph).toarray())
    index.convert(tmp_path / "edges.parquet")
    assert_array_equal(ct.Index(tmp_path / "edges.parquet").edges, index.edges)


def test_a_sparsifier_keeps_resistances():
    sparse = ct.Index(1 - np.eye(400)).sparsify(0.7)
    assert len(sparse.edges) < 400 * 399 / 2
    assert_allclose(sparse.distance_between(0, range(1, 400), measure="resistance"), 2 / 400, rtol=0.5)


def test_a_sketch_meets_its_error_and_is_kept_once_queries_repeat(graph):
    exact, index = ct.Index(graph).distance_among(), ct.Index(graph, method="sketch", error=0.1)
    for _ in range(6):
        errors = index.distance_among()[exact > 0] / exact[exact > 0] - 1
        assert 1e-4 < np.sqrt(np.mean(errors**2)) < 0.12
    assert index.report().methods[0] == "sketch"
    tasks = []
    kept = ct.Index(index, method="sketch", progress=lambda *news: tasks.append(news)).prepare()
    tasks.clear()
    assert kept.distance("n0", "n1") == kept.distance("n0", ["n1", "n2"])[0]
    assert not tasks


def test_the_solver_changes_as_the_work_grows(lattice):
    index = ct.Index(lattice)
    assert index.report().methods == []
    first = index.distance(0, 999)
    assert index.report().methods == ["cg"]
    pairs = np.random.default_rng(0).integers(len(index), size=(5000, 2))
    assert index.distance([(0, 999), *pairs])[0] == pytest.approx(first)
    assert index.report().methods == ["cholesky"]
