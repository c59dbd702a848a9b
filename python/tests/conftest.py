"""Graphs that the tests share."""

import networkx as nx
import numpy as np
import pytest


@pytest.fixture
def graph() -> nx.Graph:
    """Connected and weighted, with text for keys, in no sorted order."""
    random = np.random.default_rng(1)
    graph = nx.connected_watts_strogatz_graph(40, 4, 0.3, seed=1)
    nx.set_edge_attributes(graph, {edge: random.uniform(0.2, 5) for edge in graph.edges}, "weight")
    return nx.relabel_nodes(graph, {node: f"n{node * 7 % 40}" for node in graph})


@pytest.fixture
def pinv(graph: nx.Graph) -> np.ndarray:
    return np.linalg.pinv(nx.laplacian_matrix(graph).toarray(), hermitian=True)


@pytest.fixture
def resistances(pinv: np.ndarray) -> np.ndarray:
    return np.add.outer(pinv.diagonal(), pinv.diagonal()) - 2 * pinv


@pytest.fixture(scope="session")
def lattice() -> np.ndarray:
    """The edges of a cube of 27,000 nodes: large enough that the choice of method matters."""
    nodes = np.arange(30**3).reshape(30, 30, 30)
    ends = [[np.delete(nodes, last, axis).ravel() for last in (-1, 0)] for axis in range(3)]
    return np.concatenate(ends, axis=1).T
