"""scikit-learn estimators for the embedding, the clustering and label propagation."""

from numbers import Integral
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from . import _native
from ._index import Index
from ._types import EmbeddingKind, Floats, Laplacian

__all__ = ["CommuteEmbedding", "LabelPropagation", "SpectralClustering"]

Affinity = Literal["nearest_neighbors", "precomputed"]


def _affinities(matrix: Any) -> Any:
    """As in scikit-learn, a matrix stands for the mean of itself and its transpose, without its diagonal."""
    mean = (matrix + matrix.T) / 2
    if isinstance(mean, np.ndarray):
        np.fill_diagonal(mean, 0)
        return mean
    entries = mean.tocoo()
    entries.data[entries.row == entries.col] = 0
    entries.eliminate_zeros()
    return entries


class _OnGraph(BaseEstimator):
    """An estimator that begins by making a graph of the samples."""

    affinity: Affinity
    n_neighbors: int
    sigma: float | None
    random_state: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs, is_matrix = tags.input_tags, self.affinity == "precomputed"
        inputs.pairwise = inputs.sparse = inputs.positive_only = is_matrix
        return tags

    def _checked(self, X: Any, y: Any = "no_validation", reset: bool = True) -> Any:
        """`X` as an array, with `y` if that is given."""
        if self.affinity not in ("nearest_neighbors", "precomputed"):
            raise ValueError(f"affinity is 'nearest_neighbors' or 'precomputed', not {self.affinity!r}")
        is_matrix = self.affinity == "precomputed"
        form = {"accept_sparse": is_matrix and "csr", "dtype": np.float64, "ensure_min_samples": 1 + reset}
        return validate_data(self, X, y, reset=reset, **form)

    def _index(self, X: Any) -> Index:
        options: dict[str, Any] = {"knn": self.n_neighbors, "sigma": self.sigma}
        if self.affinity == "precomputed":
            check_non_negative(X, type(self).__name__)
            X = _affinities(X) if X.shape[0] == X.shape[1] else X
            options = {} if hasattr(X, "tocoo") else {"format": "matrix"}

        seed = self.random_state or 0
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        threads = self.n_jobs
        if threads is not None and threads < 0:
            threads = max(_native.cores() + 1 + threads, 1)
        index = Index(X, seed=int(seed), threads=threads, **options)
        self.affinity_matrix_ = index.matrix()
        return index


class CommuteEmbedding(_OnGraph):
    """Coordinates whose squared distances estimate commute times, or a Laplacian eigenmap.

    Parameters
    ----------
    n_components : int
        How many coordinates.
    kind, laplacian : str
        As for `Index.embed`.
    affinity : {"nearest_neighbors", "precomputed"}
        Whether `X` has a point in each row, or is a matrix of weights, whose diagonal is ignored.
    n_neighbors : int
        Each point is joined to this many nearest others, with the weight exp(−distance²/sigma²).
    sigma : float or None
        By default it comes from the data.
    random_state : int, RandomState or None
        `None` is a fixed seed.
    n_jobs : int or None
        Threads; `None` is one on each core.

    Attributes
    ----------
    embedding_ : array of shape (n_samples, n_components)
        Each connected component has axes of its own.
    affinity_matrix_ : sparse array of shape (n_samples, n_samples)
        The graph.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        kind: EmbeddingKind = "commute",
        laplacian: Laplacian = "combinatorial",
        affinity: Affinity = "nearest_neighbors",
        n_neighbors: int = 10,
        sigma: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components, self.kind, self.laplacian = n_components, kind, laplacian
        self.affinity, self.n_neighbors, self.sigma = affinity, n_neighbors, sigma
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: Any, y: Any = None) -> "CommuteEmbedding":
        """Embeds the samples. `y` is ignored."""
        self.embedding_ = self._index(self._checked(X)).embed(
            self.n_components, kind=self.kind, laplacian=self.laplacian
        )
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Embeds the samples, and returns their coordinates."""
        return self.fit(X).embedding_


class SpectralClustering(ClusterMixin, _OnGraph):
    """k-means on the lowest eigenvectors of the samples' graph.

    Parameters
    ----------
    n_clusters : int
        How many clusters.
    laplacian, regularize
        As for `Index.cluster`.
    affinity, n_neighbors, sigma, random_state, n_jobs
        As for `CommuteEmbedding`.

    Attributes
    ----------
    labels_ : array of shape (n_samples,)
        Each sample's cluster, numbered from 0, largest first.
    conductances_ : array of shape (n_clusters,)
        The weight that leaves each cluster, over the smaller of its volume and the rest's.
    modularity_ : float
        The share of the weight that lies within clusters, less the share that would by chance.
    affinity_matrix_ : sparse array of shape (n_samples, n_samples)
        The graph.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        laplacian: Laplacian = "random-walk",
        regularize: float | None = None,
        affinity: Affinity = "nearest_neighbors",
        n_neighbors: int = 10,
        sigma: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.laplacian, self.regularize = n_clusters, laplacian, regularize
        self.affinity, self.n_neighbors, self.sigma = affinity, n_neighbors, sigma
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: Any, y: Any = None) -> "SpectralClustering":
        """Clusters the samples. `y` is ignored."""
        found = self._index(self._checked(X)).cluster(
            self.n_clusters, laplacian=self.laplacian, regularize=self.regularize
        )
        self.labels_, self.conductances_ = found.labels, found.conductances
        self.modularity_ = found.modularity
        return self


class LabelPropagation(ClassifierMixin, _OnGraph):
    """Each sample takes the class whose labelled samples a random walk from it is likeliest to reach first.

    That is the limit of scikit-learn's estimator of this name, found by a solve rather than by iteration.

    Parameters
    ----------
    affinity, n_neighbors, sigma, random_state, n_jobs
        As for `CommuteEmbedding`.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    label_distributions_ : array of shape (n_samples, n_classes)
        Each sample's chance of reaching each class first; all zero if it can reach none.
    transduction_ : array of shape (n_samples,)
        Each sample's likeliest class, or −1 if it can reach none.
    affinity_matrix_ : sparse array of shape (n_samples, n_samples)
        The graph.
    """

    def __init__(
        self,
        *,
        affinity: Affinity = "nearest_neighbors",
        n_neighbors: int = 10,
        sigma: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.affinity, self.n_neighbors, self.sigma = affinity, n_neighbors, sigma
        self.random_state, self.n_jobs = random_state, n_jobs

    def fit(self, X: Any, y: Any) -> "LabelPropagation":
        """Spreads the labels `y`, in which −1 marks a sample that has none."""
        X, y = self._checked(X, y)
        is_labelled = np.asarray(y != -1)
        if not is_labelled.any():
            raise ValueError("no sample has a label")
        check_classification_targets(y[is_labelled])
        labels = np.zeros(len(y), dtype=np.int64)
        self.classes_, classes = np.unique(y[is_labelled], return_inverse=True)
        labels[is_labelled] = classes + 1
        _, likeliest, self.label_distributions_ = self._index(X).absorb(labels)
        self.transduction_ = y.copy()
        self.transduction_[likeliest >= 0] = self.classes_[likeliest[likeliest >= 0]]
        if self.affinity != "precomputed":
            self._neighbours = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(y))).fit(X)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The mean distribution of each new sample's `n_neighbors` nearest, or the mean by its weights.

        A sample that can reach no class gets equal chances.
        """
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if self.affinity == "precomputed":
            check_non_negative(X, type(self).__name__)
        weights = X if self.affinity == "precomputed" else self._neighbours.kneighbors_graph(X)
        sums: Floats = np.asarray(weights @ self.label_distributions_)
        sums[~sums.any(axis=1)] = 1
        sums /= sums.sum(axis=1, keepdims=True)
        return sums

    def predict(self, X: Any) -> Any:
        """The likeliest class of each new sample."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
