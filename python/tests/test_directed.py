"""Directed graphs and Markov chains, from whatever holds them."""

import pickle
import warnings

import commute_time as ct
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def chain() -> np.ndarray:
    """A transition matrix that is far from reversible."""
    random = np.random.default_rng(1)
    weights = random.random((30, 30)) * (random.random((30, 30)) < 0.2) + np.roll(np.eye(30), 1, axis=1)
    return weights / weights.sum(axis=1, keepdims=True)


def passage_times(chain):
    """From the fundamental matrix of Kemeny and Snell."""
    shares = np.linalg.solve(np.eye(len(chain)) - chain.T + 1, np.ones(len(chain)))
    fundamental = np.linalg.inv(np.eye(len(chain)) - chain + shares)
    return (fundamental.diagonal() - fundamental) / shares


def test_every_holder_of_arcs_gives_the_chains_times(chain):
    rows, columns = chain.nonzero()
    weights = chain[rows, columns]
    for graph, options in [
        (chain, {}),
        (chain.T, {"transpose": True}),
        (sp.csc_array(chain), {}),
        (pd.DataFrame(chain), {}),
        (nx.from_numpy_array(chain, create_using=nx.DiGraph), {}),
        (pd.DataFrame({"source": rows, "target": columns, "weight": weights}), {}),
        (list(zip(rows.tolist(), columns.tolist(), weights, strict=True)), {}),
        (np.stack([rows, columns]), {"edge_weight": weights}),
    ]:
        index = ct.Index(graph, directed=True, **options)
        assert_allclose(index.distance_among(measure="hitting"), passage_times(chain), rtol=1e-6)
        assert_array_equal(index.matrix().toarray(), chain)


def test_the_questions_name_the_keywords(chain):
    with pytest.raises(ValueError, match=r"directed=True.*directed=False"):
        ct.Index(chain)
    with pytest.raises(ValueError, match=r"transpose=True.*transpose=False"):
        ct.Index(chain.T, directed=True)
    with pytest.raises(ValueError, match="directed=False"):
        ct.encodings(chain, np.zeros(30, int), directed=True, dim=0)


def test_an_undirected_graph_keeps_its_times(graph):
    with pytest.warns(ct.Note, match="arc both ways"):
        arcs = ct.Index(graph, directed=True)
    assert len(arcs.edges) == 2 * graph.number_of_edges()
    assert_allclose(arcs.distance_among(measure="hitting"), ct.Index(graph).distance_among(measure="hitting"))


def test_copies_stay_directed(chain, tmp_path):
    index = ct.Index(chain, directed=True)
    index.save(tmp_path / "chain.ctd")
    saved = ct.Index(tmp_path / "chain.ctd")
    for copy in (
        pickle.loads(pickle.dumps(index)),
        saved,
        pickle.loads(pickle.dumps(saved)),
        ct.Index(index),
    ):
        assert copy.directed and "arcs" in repr(copy)
        assert_allclose(copy.distance_among(measure="hitting"), passage_times(chain), rtol=1e-6)


def test_edits_name_arcs():
    arcs = [("a", "b"), ("b", "a"), ("b", "c"), ("c", "a")]
    index = ct.Index(arcs, directed=True, remove=[("b", "a")], add=[("c", "b"), ("c", "b")])
    assert index.edges.tolist() == [["a", "b"], ["b", "c"], ["c", "a"], ["c", "b"]]
    assert index.weights.tolist() == [1] * 4
    assert index.find_edges([("c", "b"), ("b", "c")]).tolist() == [3, 1]
    with pytest.raises(KeyError, match="no arc from 'b' to 'a'"):
        index.find_edges("b", "a")


def test_absorption_is_the_gamblers_ruin():
    steps = [(u, u + way, odds) for u in range(1, 10) for way, odds in ((1, 0.4), (-1, 0.6))]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        found = ct.Index(steps, directed=True).absorb({"broke": [0], "rich": [10]})
    assert_allclose(found.chances[:, 1], (1.5 ** np.arange(11) - 1) / (1.5**10 - 1), atol=1e-6)
