"""The estimators, by scikit-learn's own checks and beside its own estimators."""

import networkx as nx
import numpy as np
import pytest
from commute_time.sklearn import CommuteEmbedding, LabelPropagation, SpectralClustering
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import cluster, datasets, manifold, metrics, semi_supervised
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::commute_time.Note")


@parametrize_with_checks(
    [CommuteEmbedding(), CommuteEmbedding(affinity="precomputed"), SpectralClustering(), LabelPropagation()]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_an_eigenmap_is_scikit_learns(graph):
    weights = nx.to_numpy_array(graph)
    ours = CommuteEmbedding(3, kind="eigenmap", laplacian="random-walk", affinity="precomputed")
    theirs = manifold.SpectralEmbedding(3, affinity="precomputed", random_state=0)
    assert_allclose(ours.fit_transform(weights), theirs.fit_transform(weights), atol=1e-6)


def test_clusters_are_scikit_learns():
    weights = nx.to_numpy_array(nx.planted_partition_graph(3, 50, 0.4, 0.02, seed=0))
    ours, theirs = (
        kind(3, affinity="precomputed", random_state=0)
        for kind in (SpectralClustering, cluster.SpectralClustering)
    )
    assert metrics.adjusted_rand_score(ours.fit_predict(weights), theirs.fit_predict(weights)) == 1


def test_a_pipeline_parts_two_moons():
    points, moons = datasets.make_moons(400, noise=0.05, random_state=0)
    labels = make_pipeline(StandardScaler(), SpectralClustering(2, n_jobs=-1)).fit_predict(points)
    assert metrics.adjusted_rand_score(labels, moons) == 1


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_kernels_diagonal_is_ignored(form):
    kernel = np.array([[9.0, 2, 1], [2, 9, 3], [1, 3, 9]])
    found = SpectralClustering(2, affinity="precomputed").fit(form(kernel)).affinity_matrix_
    assert found.toarray().tolist() == [[0, 2, 1], [2, 0, 3], [1, 3, 0]]
    assert kernel[0, 0] == 9 and found.indices.dtype == np.int32


def test_label_propagation_is_the_limit_of_scikit_learns(graph):
    weights, labels = nx.to_numpy_array(graph), np.full(len(graph), -1)
    labels[[0, 9, 20, 31]] = 7, 3, 5, 3
    ours = LabelPropagation(affinity="precomputed").fit(weights, labels)
    theirs = semi_supervised.LabelPropagation(kernel=lambda *_: weights.copy(), tol=1e-12, max_iter=10**5)
    theirs.fit(weights, labels)
    assert_allclose(ours.label_distributions_, theirs.label_distributions_, atol=1e-6)
    assert ours.transduction_.tolist() == theirs.transduction_.tolist()
    assert (ours.predict(weights) == ours.transduction_)[labels == -1].all()


def test_two_labels_fill_two_moons_but_not_an_island():
    points, moons = datasets.make_moons(400, noise=0.05, random_state=0)
    island, labels = 100 + points[:20], np.full(420, -1)
    labels[[moons.argmin(), moons.argmax()]] = 0, 1
    fitted = LabelPropagation().fit(np.r_[points, island], labels)
    assert fitted.transduction_.tolist() == [*moons, *[-1] * 20]
    assert fitted.score(*datasets.make_moons(100, noise=0.05, random_state=1)) == 1
