"""Sets, boundaries and currents, beside NetworkX and dense algebra."""

import pickle
from pathlib import Path

import commute_time as ct
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

DATASETS = Path(__file__).parents[2] / "datasets"
PATH = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]


def test_a_set_stands_wherever_a_node_does():
    index = pickle.loads(pickle.dumps(ct.Index(PATH, sets={"ends": ["a", "e"], "left": ["a", "b"]})))
    assert index.sets == ["set:ends", "set:left"]
    assert_allclose(index.distance("c", "set:ends", measure=["resistance", "hitting"]), [1, 4])
    found = index.distance_among(["c", "set:left", "zed", "set:ends"], measure="resistance", unknown="nan")
    assert_allclose(found[1], [1, 0, np.nan, 0])
    assert_allclose(index.distance_between("set:ends", measure="resistance"), [[0, 0.75, 1, 0.75, 0]])
    assert_allclose(index.current("c", "set:ends"), [1, 0.5, 1, 0.5, 1])
    assert_allclose(index.solve({"c": 2}, fixed={"set:ends": 1}), [1, 2, 3, 2, 1])
    assert {index.walk("c", until="set:ends", seed=seed).node[-1] for seed in range(20)} == {"a", "e"}


@pytest.mark.parametrize("key", [str, lambda letter: (letter, 0)])
def test_any_member_names_a_merged_node(key):
    index = ct.Index([(key(u), key(v)) for u, v in PATH], merge=[[key("e"), key("a")]])
    assert index.ids.tolist() == list(map(key, "abcd"))
    assert_allclose(index.distance(key("e"), key("c"), measure=["resistance", "commute"]), [1, 8])


def test_all_pairs_give_networkx_betweenness(graph):
    index, pairs = ct.Index(graph), len(graph) * (len(graph) - 1) / 2
    theirs = nx.current_flow_betweenness_centrality(graph, normalized=False, weight="weight")
    ours = index.current(among=index.ids) - (len(graph) - 1)
    assert_allclose(ours, [theirs[id] for id in index.ids], atol=1e-6 * pairs)


def test_grounds_add_to_the_diagonal(graph):
    grounds, currents = np.linspace(0, 1, len(graph)), np.cos(np.arange(2 * len(graph))).reshape(-1, 2)
    right = np.linalg.solve(nx.laplacian_matrix(graph).toarray() + np.diag(grounds), currents)
    assert_allclose(ct.Index(graph).solve(currents, grounds=grounds), right, atol=1e-6)


def test_strokes_segment_an_image():
    image, strokes = np.zeros((20, 30)), np.zeros((20, 30), dtype=int)
    image[:, 8:] = 1
    strokes[3, 2], strokes[15, 20:25] = 9, 4
    sets, likeliest, chances = ct.Index(image, format="image").absorb(strokes)
    assert (sets[likeliest].reshape(image.shape) == np.where(image, 4, 9)).all()
    assert_allclose(chances.sum(axis=1), 1)


def test_a_map_is_written_in_its_rasters_place(tmp_path):
    index = ct.Index(DATASETS / "valley.asc", weights="resistance", sites=DATASETS / "sites.txt")
    current = index.current()
    index.write(tmp_path / "current.asc", current=current)
    cells = np.loadtxt(tmp_path / "current.asc", skiprows=6)
    assert_allclose(cells[cells >= 0], current)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (lambda i: i.absorb(), "no sets"),
        (lambda i: i.absorb({"x": ["a"], "y": []}), "'y' is empty"),
        (lambda i: i.absorb({"x": ["a", "b"], "y": ["b"]}), "'b' is in both 'x' and 'y'"),
        (lambda i: i.absorb(np.zeros(5, dtype=int)), "at least one set"),
        (lambda i: i.absorb(np.ones(4, dtype=int)), "each of 5 nodes"),
        (lambda i: i.current(among=["a"]), "two sites or sets"),
        (lambda i: i.current("a", "b", one_to_all=True), "one way"),
        (lambda i: i.current(currents={"a": 1}), "way out"),
        (lambda i: i.solve(grounds={"a": 1}), "nothing drives"),
        (lambda i: i.solve({"a": 1}, grounds={"b": -1}), "not negative"),
    ],
)
def test_refusals(query, words):
    with pytest.raises(ValueError, match=words):
        query(ct.Index(PATH))
