"""Every way to give a graph leads to the same answers, under the files' rules."""

from types import SimpleNamespace

import commute_time as ct
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.neighbors import kneighbors_graph


def edge_arrays(graph):
    entries = sparse.triu(nx.to_scipy_sparse_array(graph)).tocoo()
    return np.stack([entries.row, entries.col]), entries.data


FORMS = {
    "networkx": lambda g: ct.Index(g),
    "directed": lambda g: ct.Index(g.to_directed()),
    "csr": lambda g: ct.Index(nx.to_scipy_sparse_array(g)),
    "triangle": lambda g: ct.Index(sparse.tril(sparse.lil_matrix(nx.to_numpy_array(g)))),
    "laplacian": lambda g: ct.Index(nx.laplacian_matrix(g)),
    "dense": lambda g: ct.Index(nx.to_numpy_array(g)),
    "lists": lambda g: ct.Index(nx.to_numpy_array(g).tolist()),
    "edge_index": lambda g: ct.Index(edge_arrays(g)[0], edge_weight=edge_arrays(g)[1]),
    "lengths": lambda g: ct.Index(
        edge_arrays(g)[0].T, edge_weight=1 / edge_arrays(g)[1], weights="resistance"
    ),
    "data": lambda g: ct.Index(
        SimpleNamespace(edge_index=edge_arrays(g)[0], edge_weight=edge_arrays(g)[1], num_nodes=40)
    ),
    "frame": lambda g: ct.Index(nx.to_pandas_edgelist(g), nodes=list(g)),
    "columns": lambda g: ct.Index(nx.to_pandas_edgelist(g).to_dict("list"), nodes=list(g)),
    "rows": lambda g: ct.Index(g.edges(data="weight"), nodes=list(g)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_resistances(form, graph, resistances):
    assert_allclose(
        FORMS[form](graph).distance_among(measure="resistance"), resistances, rtol=1e-6, atol=1e-12
    )


def test_a_file_and_its_saved_index(graph, tmp_path):
    nx.to_pandas_edgelist(graph).rename(columns={"weight": "a"}).to_csv(tmp_path / "edges.csv")
    with pytest.raises(ValueError, match='pass weight_column="a", or weights="none"'):
        ct.Index(tmp_path / "edges.csv")
    index = ct.Index(tmp_path / "edges.csv", weight_column="a")
    index.save(tmp_path / "graph.ctd")
    expected = nx.resistance_distance(graph, "n1", "n2", weight="weight", invert_weight=False)
    for each in (index, ct.Index(str(tmp_path / "graph.ctd"))):
        assert each.distance("n1", "n2", measure="resistance") == pytest.approx(expected)
    assert index.report().input["weights"] == 'column "a"'
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        ct.Index(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "keys",
    [
        [(0, 0), (0, 1), (1, 1)],
        [1, "1", 2.5],
        [30, -1, 2**40],
        [2**70, 1, 0],
        ["7", "007", "1"],
        ["é", "", "a b"],
        [frozenset("a"), frozenset("b"), True],
    ],
)
def test_keys_come_back_as_they_were(keys):
    frame = pd.DataFrame({"from": pd.Series(keys[:2], dtype=object), "to": pd.Series(keys[1:], dtype=object)})
    for index in (ct.Index(nx.path_graph(keys)), ct.Index(frame, nodes=keys)):
        assert list(map(repr, index.ids.tolist())) == list(map(repr, keys))
        assert index.distance(keys[0], keys[2]) == pytest.approx(8)
        assert_allclose(index.distance([(keys[0], keys[1]), (keys[2], keys[0])]), [4, 8])
        assert index.nearest(keys[0]).target.tolist() == keys[1:]
        assert keys[1] in index and "absent" not in index


def test_a_table_follows_the_rules_for_column_names():
    frame = pd.DataFrame({"year": [2001, 2002], "To": [20, 30], "length (km)": [2.0, 3.0], "From": [10, 20]})
    index = ct.Index(frame)
    assert index.ids.tolist() == [10, 20, 30]
    assert index.distance(10, 30, measure="resistance") == pytest.approx(5)
    assert_allclose(
        index.distance(frame[["To", "From"]], measure="hitting"),
        index.distance([10, 20], [20, 30], measure="hitting"),
    )
    assert ct.Index(pd.DataFrame([[1, 2, 4.0]])).distance(1, 2, measure="resistance") == pytest.approx(0.25)
    with pytest.raises(ValueError, match='whether a weight is in column "score"'):
        ct.Index(frame.rename(columns={"length (km)": "score"}))
    for missing in ([1.0, np.nan], ["a", None], pd.array([1, None], dtype="Int64")):
        with pytest.raises(ValueError, match="an id is missing"):
            ct.Index(pd.DataFrame({"source": missing, "target": missing[::-1]}))


def test_repeated_edges_combine_as_in_files():
    def weight(graph, **options):
        return ct.Index(graph, **options).weights.tolist()

    assert weight([(0, 1), (0, 1)]) == weight(nx.DiGraph([(0, 1), (1, 0)]).edges) == [1]
    assert weight([(0, 1), (0, 1)], duplicates="sum") == [2]
    twice = nx.MultiGraph([(0, 1), (0, 1)])
    assert (
        weight(twice) == weight(twice.edges) == weight(twice.edges(keys=True)) == weight(twice.edges()) == [2]
    )
    assert weight(twice.to_directed()) == [2] and weight(twice, duplicates="max") == [1]
    assert weight(nx.MultiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 3}), (0, 1, {})])) == [6]
    assert weight(nx.Graph([(0, 1, {"length": 4, "name": "High Street"})])) == [0.25]
    unequal = nx.DiGraph([((0, 0), "b", {"weight": 1}), ("b", (0, 0), {"weight": 3})])
    with pytest.raises(ValueError, match=r'from "\(0, 0\)" to "b" is 1, but 3 .* duplicates='):
        ct.Index(unequal)
    assert weight(unequal, duplicates="mean") == [2]


def test_isolated_nodes_and_the_largest_component():
    edges = np.array([[0, 3, 4], [1, 4, 5]])
    index = ct.Index(edges, num_nodes=7)
    assert (len(index), index.info()["isolated_nodes"], index.distance(0, 6)) == (7, 2, np.inf)
    assert ct.Index(edges, largest_component=True).ids.tolist() == [3, 4, 5]
    tuples = nx.Graph([((u,), (v,)) for u, v in edges.T.tolist()])
    assert ct.Index(tuples, largest_component=True).ids.tolist() == [(3,), (4,), (5,)]


def test_a_two_by_two_array_is_never_guessed():
    array = np.array([[0, 1], [2, 3]])
    with pytest.raises(ValueError, match="ambiguous"):
        ct.Index(array)
    assert_array_equal(ct.Index(array, format="edgelist").edges, array)
    assert_array_equal(ct.Index(array, format="edge_index").edges, array.T)
    assert ct.Index([[0, 5], [5, 0]], format="matrix").weights.tolist() == [5]


def test_points_give_the_union_of_nearest_neighbours():
    points = np.random.default_rng(0).normal(size=(200, 3))
    lengths = kneighbors_graph(points, 5, mode="distance")
    expected = lengths.maximum(lengths.T)
    expected.data = np.exp(-((expected.data / 0.7) ** 2))
    found = ct.Index(np.asfortranarray(points), knn=5, sigma=0.7).matrix()
    assert_allclose(found.toarray(), expected.toarray())


def test_edge_attr_may_be_the_weight():
    edge_index = np.array([[0, 1, 1, 2], [1, 0, 2, 1]])
    data = SimpleNamespace(edge_index=edge_index, edge_attr=np.array([4.0, 4, 2, 2]), num_nodes=3)
    with pytest.raises(ValueError, match='weight_column="edge_attr", or weights="none"'):
        ct.Index(data)
    assert ct.Index(data, weight_column="edge_attr").weights.tolist() == [4, 2]
    data.edge_attr = np.column_stack([np.ones(4), data.edge_attr])
    with pytest.warns(ct.Note, match="2 columns of edge_attr are not used"):
        assert ct.Index(data).weights.tolist() == [1, 1]
    assert ct.Index(data, weight_column="edge_attr[1]").weights.tolist() == [4, 2]


def test_values_in_the_order_of_a_two_way_edge_index():
    edge_index = np.array([[2, 1, 0, 1], [1, 0, 1, 2]])
    index = ct.Index(edge_index, edge_weight=[2, 4, 4, 2])
    assert_allclose(index.distance(edge_index, measure="resistance"), [0.5, 0.25, 0.25, 0.5])
    assert index.weights[index.find_edges(edge_index)].tolist() == [2, 4, 4, 2]
    assert index.find_edges(0, 1) == 1
    with pytest.raises(KeyError, match="no edge between 0 and 2"):
        index.find_edges([(0, 1), (0, 2)])


def test_ids_from_one_leave_a_node_zero():
    with pytest.warns(ct.Note, match="node 0 is there with no edges"):
        assert len(ct.Index([(1, 2), (2, 3)])) == 4


def test_doubts_about_the_input_are_warnings():
    with pytest.warns(ct.Note, match='"NA" is a node') as caught:
        ct.Index([("NA", "b")])
    assert caught[0].filename == __file__


PATH = [(0, 1), (1, 2), (2, 3)]


@pytest.mark.parametrize(
    ("graph", "options", "error", "message"),
    [
        (5, {}, TypeError, "cannot be made of int"),
        ([], {}, ValueError, "no edges"),
        ([(0, -1)], {}, ValueError, "-1 is out of range"),
        ([(0, 2**31)], {}, ValueError, "limit"),
        ([("a", "b", -1.0)], {}, ValueError, 'from "a" to "b": the weight is -1'),
        (np.zeros((5, 3)), {}, ValueError, "knn"),
        (np.full((5, 2), 0.5), {}, TypeError, "knn"),
        (np.eye(3) * 1j, {}, TypeError, "real"),
        (sparse.eye(3, 4), {}, ValueError, "bipartite"),
        (np.eye(3), {"num_nodes": 3}, ValueError, "num_nodes is for arrays of edges"),
        (np.eye(3), {"sigma": 3}, ValueError, "sigma does not apply"),
        (pd.DataFrame({"a": [1]}), {}, ValueError, "two columns"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, ValueError, "same name"),
        (pd.DataFrame(nx.to_numpy_array(nx.path_graph(4))), {}, ValueError, 'format="matrix" or'),
        ([(0, 1, 1_600_000_000), (1, 2, 1_600_000_500)], {}, ValueError, 'Unix times; pass weights="none"'),
        (list(nx.MultiGraph([(0, 1), (0, 1)]).edges), {}, ValueError, "multigraph's keys"),
        (nx.DiGraph(PATH).edges, {}, ValueError, "pass directed=False"),
        (PATH, {"directed": True, "bipartite": True}, ValueError, "directed=False"),
        (nx.to_dict_of_lists(nx.complete_graph(3)), {}, ValueError, "named after nodes"),
        (nx.to_dict_of_lists(nx.complete_graph("abc")), {}, ValueError, "named after nodes"),
        (nx.path_graph(3).edges(data=True), {}, TypeError, "weights and costs must be numbers"),
        (PATH, {"num_nodes": 2}, ValueError, "num_nodes must be from 4"),
        (PATH, {"edge_weight": [1]}, ValueError, "3 edges but 1 weights"),
        (PATH, {"weight": "w"}, TypeError, "weight: there is no such option"),
        (PATH, {"method": "lu"}, ValueError, "auto, cg, cholesky"),
        (PATH, {"error": 2}, ValueError, "under 1"),
        (PATH, {"threads": 0}, ValueError, "threads"),
        (PATH, {"max_memory": "much"}, ValueError, "8G"),
    ],
)
def test_bad_input_is_explained(graph, options, error, message):
    with pytest.raises(error, match=message):
        ct.Index(graph, **options)


def test_named_tuples_are_read_by_their_names():
    roads = pd.DataFrame({"length": [2.0, 3.0], "source": [7, 8], "target": [8, 9]})
    for rows in (roads.itertuples(), roads.itertuples(index=False)):
        assert ct.Index(rows).distance(7, 9, measure="resistance") == pytest.approx(5)
