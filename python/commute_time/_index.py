"""The front door: a graph that answers the command line's queries."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from . import _native
from ._answers import is_strict, known, listed, of_pairs, shaped, spread
from ._call import Call, count
from ._edits import edited, find_edges
from ._flows import Given, amended, check_disjoint, is_path, named_sets, numbered, packed
from ._graph import LEFT, RIGHT, Graph, objects
from ._reading import EdgeData, read
from ._results import Absorption, Augmented, Clusters, Ranking, Recommendations, Report, Walks
from ._tables import floats
from ._types import (
    EmbeddingKind,
    Floats,
    Ids,
    Integers,
    Laplacian,
    Measures,
    Method,
    Nodes,
    Path,
    Progress,
    Unknown,
)


class Index:
    """A graph, with a solver that is prepared when a query first needs it.

    Every answer is within `error`, or is an exception. Nodes are named by the graph's own ids, and
    answers for all nodes are in the order of `ids`. Threads may share an index.

    Args:
        graph: A path to a graph's file or a saved index; a SciPy sparse matrix or a square array; a
            NetworkX or igraph graph; a DataFrame or a dictionary of columns; a list of `(source, target)`
            or `(source, target, weight)`; an E × 2 or 2 × E array; PyTorch Geometric's `Data`; points,
            with `knn`; an image; or another index, whose graph is then shared.
        error: The relative error allowed, 1e-6 by default. From 0.005 up a sketch may serve, and it is
            then the root mean square over the answers.
        method: Forces the way to the answers. `"sketch"` alone means `error=0.05`.
        dim: Columns of the sketch, or the rank for `"lowrank"`, in place of `error`.
        epsilon: Sketch columns enough to hold all pairs within 1 ± epsilon, in place of `error`.
        seed: Seeds every random choice.
        threads: How many to use; by default one on each core. Answers are the same at any number.
        max_memory: Bytes, or text such as `"8G"`. Work that needs more is refused before it starts.
        progress: Called during long work with a task's name, its steps that are done, and all its steps.
        num_nodes: For arrays of edges, the number of nodes, isolated ones included.
        edge_weight: For arrays of edges, each one's weight.
        edge_cost: For arrays of edges, what a step along each costs.
        weights: What the weights mean: conductances, unless a column's name says otherwise.
        directed: `True` makes each row an arc, as in a transition matrix, or two if the input says that it is
            undirected. `False` makes it an edge, even where the input says that it is an arc.
        duplicates: How all rows of a pair combine: in either direction, or for arcs in each by itself.
        sets: Sets of nodes, so that `"set:NAME"` stands for one in `distance`, `walk` and `current`:
            a mapping from names to ids, an array with a label for each node and 0 for none, or a file.
        remove: Edges to take out: pairs as `distance` takes them, or a file.
        add: Edges to put in after that: pairs, tuples `(source, target, conductance)`, or a file.
        merge: Groups that become one node each: lists of ids, or any form of `sets`.
        **reading: The command line's other options for reading: `format`, `header`, `columns`,
            `weight_column`, `cost_column`, `transpose`, `nodes`, `bipartite`, `largest_component`, `knn`,
            `sigma`, `sites`, `unknown`, `band`, `neighbours` and `average`. `ratings=True` reads as
            `ctd recommend` does.
    """

    def __init__(
        self,
        graph: Any,
        *,
        error: float | None = None,
        method: Method = "auto",
        dim: int | None = None,
        epsilon: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        max_memory: int | str | None = None,
        progress: Progress | None = None,
        num_nodes: int | None = None,
        edge_weight: Any = None,
        edge_cost: Any = None,
        weights: Literal["conductance", "resistance", "none"] | None = None,
        directed: bool | None = None,
        duplicates: Literal["sum", "max", "mean"] | None = None,
        sets: Any = None,
        merge: Any = None,
        remove: Any = None,
        add: Any = None,
        **reading: Any,
    ) -> None:
        call, data = Call.on(threads, progress), EdgeData(num_nodes, edge_weight, edge_cost)
        reading.update(weights=weights, directed=directed, duplicates=duplicates)
        if is_path(remove):
            reading["remove"], remove = remove, None
        if is_path(add):
            reading["add"], add = add, None
        is_edited_first = reading.get("largest_component") or is_path(merge) or "add" in reading
        if is_edited_first and (remove is not None or add is not None):
            raise ValueError(
                "with largest_component or a file for add or merge, remove and add must be files too"
            )
        if is_path(merge):
            reading["merge"], merge = merge, None
        if is_path(sets):
            reading["sets"], sets = sets, None
        if not isinstance(graph, Index):
            limit = {} if reading.get("knn") is None else {"max_memory": max_memory}
            found = read(call, graph, data, reading | limit)
        elif any(value is not None for value in (*reading.values(), *vars(data).values())):
            raise ValueError("options on how to read a graph do not apply to an index")
        else:
            found = graph._graph
        accuracy = dict(
            error=error, method=method, dim=dim, epsilon=epsilon, seed=seed, max_memory=max_memory
        )
        self.__setstate__((amended(edited(found, call, remove, add), call, merge, sets), accuracy, call))

    def __getstate__(self) -> tuple[Graph, dict[str, Any], Call]:
        return self._graph, self._accuracy, replace(self._call, progress=None)

    def __setstate__(self, state: tuple[Graph, dict[str, Any], Call]) -> None:
        self._graph, self._accuracy, self._call = state
        self._index = _native.Index(self._call, self._graph.source, self._accuracy)

    def __sizeof__(self) -> int:
        """The graph and all that is prepared. Dask places and spills its data by this."""
        keys = self._graph.keys
        return self._index.bytes() + (0 if keys is None else keys.nbytes + sum(map(sys.getsizeof, keys)))

    def __len__(self) -> int:
        return len(self._graph.source)

    def __contains__(self, id: object) -> bool:
        return bool(self._graph.find(self._call, [id], strict=False)[0] != _native.UNKNOWN)

    def __repr__(self) -> str:
        counts = self.info()
        if self.directed:
            return "<Index of {nodes} nodes, {edges} arcs and {components} strong components>".format(
                **counts
            )
        return "<Index of {nodes} nodes, {edges} edges and {components} components>".format(**counts)

    @property
    def directed(self) -> bool:
        """Whether the `edges` are arcs."""
        return self._graph.source.directed

    @cached_property
    def ids(self) -> Ids:
        """Each node's id."""
        ids = self._graph.names(self._graph.every())
        ids.flags.writeable = False
        return ids

    @property
    def sets(self) -> list[str]:
        """The ids of the sets in their order or, if there are none, of the sites."""
        return list(self._graph.sets)

    @property
    def edges(self) -> Ids:
        """The ids of each edge's two ends, in the order and direction of its first row."""
        return self.ids[self._graph.source.edges()].reshape(-1, 2)

    @property
    def weights(self) -> Floats:
        """The conductance of each of `edges`."""
        return self._graph.source.weights()

    def find_edges(self, pairs: Any, targets: Any = None) -> Integers:
        """Each pair's place in `edges`, in either order unless they are arcs. Arguments as for `distance`.

        `distance_edges()[find_edges(edge_index)]` has a value for each column of a two-way `edge_index`.
        """
        return find_edges(self._graph, self._graph.find_pairs(self._call, pairs, targets, strict=True))

    def distance(
        self,
        pairs: Any,
        targets: Any = None,
        *,
        measure: Measures = "commute",
        with_error: bool = False,
        unknown: Unknown = "error",
    ) -> Floats:
        """The measure of each pair. Pairs share work, so ask for many at once.

        Args:
            pairs: Two ids a row, or a 2 × E array such as an `edge_index`; a 2 × 2 array is two rows. With
                `targets`, the sources instead: one id, or one for each target.
            targets: One id, or one for each source. Two single ids give a single number.
            measure: `commute`, `resistance`, `euclidean`, `hitting`, `hitting_back`, `cost`,
                `commute_cost`, `pinv`, `cosine`, `amplified` or `biharmonic`. A list adds a first axis.
            with_error: Adds an axis of the values and their absolute errors, after that of the measures.
            unknown: Whether an unknown id raises `KeyError`, gives NaN, or has its pair left out.
        """

        def answer(rows: Nodes) -> Floats:
            numbers = self._distance(rows.reshape(-1), None, measure, with_error)
            return shaped(numbers, measure, with_error, len(rows))

        return of_pairs(self._graph, self._call, pairs, targets, unknown, answer, sets=True)

    def distance_among(
        self,
        nodes: Any = None,
        *,
        measure: Measures = "commute",
        with_error: bool = False,
        unknown: Unknown = "error",
    ) -> Floats:
        """The square matrix from row to column among `nodes`, or among all. The options are `distance`'s."""
        found, mask = self._chosen(nodes, unknown, sets=True)
        if with_error or (found >= len(self)).any():
            numbers = self._distance(found, found, measure, with_error)
        else:
            numbers = self._index.among(self._call, found, listed(measure))
        values = shaped(numbers, measure, with_error, len(found), len(found))
        return spread(spread(values, mask), mask, -2) if unknown == "nan" else values

    def distance_between(
        self,
        sources: Any,
        targets: Any = None,
        *,
        measure: Measures = "commute",
        with_error: bool = False,
        unknown: Unknown = "error",
    ) -> Floats:
        """A row for each of `sources` and a column for each of `targets`, or for each node."""
        (rows, row_mask), (columns, mask) = (
            self._chosen(ids, unknown, sets=True) for ids in (sources, targets)
        )
        numbers = self._distance(rows, columns, measure, with_error)
        values = shaped(numbers, measure, with_error, len(rows), len(columns))
        return spread(spread(values, mask), row_mask, -2) if unknown == "nan" else values

    def distance_edges(self, *, measure: Measures = "commute", with_error: bool = False) -> Floats:
        """The measure of each of `edges`."""
        numbers = self._index.distance(self._call, None, None, listed(measure), with_error)
        return shaped(numbers, measure, with_error, -1 if numbers.size else 0)

    def nodes(self, measure: Measures = "degree", *, with_error: bool = False) -> Floats:
        """A measure of every node.

        It is `degree`, `component`, `stationary`, `return_time`, `return_cost`, `pinv`, `closeness`,
        `betweenness` or `curvature`. A list of measures and `with_error` add axes, as in `distance`.
        """
        return shaped(
            self._index.nodes(self._call, listed(measure), with_error), measure, with_error, len(self)
        )

    def edge_measures(self, measure: Measures, *, with_error: bool = False) -> Floats:
        """A measure of each of `edges`.

        It is `weight`, `resistance`, `spanning`, `curvature`, `criticality` or `betweenness`.
        A list of measures and `with_error` add axes, as in `distance`.
        """
        numbers = self._index.edges(self._call, listed(measure), with_error)
        return shaped(numbers, measure, with_error, -1 if numbers.size else 0)

    def augment(self, k: int, *, weight: float = 1.0) -> Augmented:
        """The `k` missing edges of this `weight` that, one at a time, lower the Kirchhoff index most.

        The graph must be connected. Up to 5,000 nodes each step is the best of all pairs, and beyond that
        the best of those that sketches nominate.
        """
        ends, kirchhoff = self._index.augment(self._call, count("k", k), weight)
        source, target = (self._graph.names(ends[end::2].copy()) for end in (0, 1))
        return Augmented(np.arange(1, len(kirchhoff) + 1, dtype=np.int64), source, target, kirchhoff)

    def info(self, measure: Measures = (), *, with_error: bool = False) -> dict[str, Any]:
        """The graph's counts, and any measures of the whole graph.

        Those are `kirchhoff`, `kemeny`, `connectivity`, `spectral_gap` and `mixing_rate`.
        `with_error` makes each a pair of its value and its absolute error.
        """
        info: dict[str, Any] = {n: x if n == "volume" else int(x) for n, x in self._graph.source.counts()}
        names = listed(measure)
        for name, found in zip(names, self._index.info(self._call, names) if names else [], strict=True):
            info[name] = found if with_error else found[0]
        return info

    def nearest(
        self,
        sources: Any = None,
        k: int = 10,
        *,
        targets: Any = None,
        measure: str | None = None,
        exclude_linked: bool = False,
        refine: bool | None = None,
        unknown: Literal["error", "skip"] = "error",
    ) -> Ranking:
        """The `k` nearest to each of `sources`, or to every node, within its component.

        Args:
            targets: The only nodes to rank.
            measure: By default `commute`, or on an undirected graph `cosine` with `exclude_linked`.
            exclude_linked: Leaves out the nodes that share an edge with the source, or that its arcs lead to.
            refine: Whether an approximate index ranks a longer list by solves; by default, if that is quick.
        """
        options = dict(k=count("k", k), measure=measure, exclude_linked=exclude_linked, refine=refine)
        chosen, pool = (None if ids is None else self._chosen(ids, unknown)[0] for ids in (sources, targets))
        source, rank, target, value = self._index.nearest(self._call, chosen, pool, options)
        return Ranking(self._graph.names(source), rank.astype(np.int64), self._graph.names(target), value)

    def recommend(
        self,
        users: Any = None,
        k: int = 10,
        *,
        items: Any = None,
        measure: str | None = None,
        refine: bool | None = None,
        unknown: Literal["error", "skip"] = "error",
    ) -> Recommendations:
        """The `k` best items that each of `users`, or every user, does not have yet; by default, by cosine.

        On a graph read with `ratings=True` or `bipartite=True`, ids here have no `L:` or `R:`, and `items`
        narrows the choice. On any other graph, `items` says which nodes are items.
        """
        every, left = self._graph.every(), self._graph.source.left
        if left is None and items is None:
            raise ValueError("say which nodes are the items, or read the graph with ratings=True")
        pool = every[left:] if items is None else self._chosen(items, unknown, RIGHT)[0]
        usual = None if left is None else every[:left]
        chosen = usual if users is None else self._chosen(users, unknown, LEFT)[0]
        options = dict(k=count("k", k), measure=measure, exclude_linked=None, refine=refine)
        user, rank, item, value = self._index.nearest(self._call, chosen, pool, options)
        sides = (None, None) if left is None else (LEFT, RIGHT)
        return Recommendations(
            self._graph.names(user, sides[0]), rank.astype(np.int64), self._graph.names(item, sides[1]), value
        )

    def spectrum(self, k: int, *, laplacian: Laplacian = "combinatorial", plot: Path | None = None) -> Floats:
        """The `k` smallest eigenvalues, with a zero for each component. `plot` names an SVG file to draw."""
        return self._index.spectrum(self._call, count("k", k), laplacian, plot)

    def embed(
        self,
        dim: int,
        *,
        kind: EmbeddingKind | None = None,
        laplacian: Laplacian | None = None,
        regularize: float = 0.0,
        plot: Path | None = None,
    ) -> Floats:
        """A row of `dim` coordinates for each node. Each component has axes of its own.

        Squared distances estimate commute times: from below for the kind `"commute"`, and without bias for
        `"sketch"`. An `"eigenmap"` holds the lowest eigenvectors of `laplacian`, with `regularize` added to
        every degree. By default it is the combinatorial Laplacian, or if regularised the normalized one.
        The default kind is `"commute"`, or `"sketch"` if that is the index's method.
        """
        coordinates = self._index.embed(self._call, count("dim", dim), kind, laplacian, regularize, plot)
        return coordinates.reshape(len(self), dim)

    def cluster(
        self,
        k: int,
        *,
        laplacian: Laplacian = "random-walk",
        regularize: float | None = None,
        plot: Path | None = None,
    ) -> Clusters:
        """Divides the nodes into `k` clusters, by k-means on the lowest eigenvectors.

        `regularize` is added to every degree, and 0 gives the textbook method. By default it is the mean
        degree on a network, and 0 on points, roads, meshes and images.
        """
        labels, sizes, conductances, modularity, regularization = self._index.cluster(
            self._call, count("k", k), laplacian, regularize, plot
        )
        clusters = Clusters(labels.astype(np.int64), np.array(sizes, dtype=np.int64), np.array(conductances))
        clusters.modularity, clusters.regularization = modularity, regularization
        return clusters

    def walk(
        self,
        start: Any,
        *,
        steps: int | None = None,
        until: Any = None,
        walks: int = 1,
        seed: int | None = None,
    ) -> Walks:
        """Random walks from `start` that end after `steps` or at `until`; with neither, after 100 steps.

        `seed` is the index's unless given, and the same seed gives the same walks.
        """
        goal = None if until is None else self._members(until)
        steps = None if steps is None else count("steps", steps, 2**63, least=0)
        origin = self._members(start)
        walk, step, node = self._index.walk(self._call, origin, goal, steps, count("walks", walks), seed)
        return Walks(walk, step, self.ids[node] if len(node) > len(self) else self._graph.names(node))

    def solve(self, currents: Any = None, *, grounds: Any = None, fixed: Any = None) -> Floats:
        """The potentials, with a row for each node. Each argument may be a file, as on the command line.

        In a component with no ground and no fixed node they are L⁺b, and the currents must sum to zero.

        Args:
            currents: A number or a row of numbers for each node, or a mapping from ids to those.
            grounds: Conductances to ground: one for each node, or a mapping from ids.
            fixed: Potentials: one for each node and NaN where it is free, or a mapping from ids or sets.
        """
        given = Given.of(self._graph, self._call, currents, grounds, fixed)
        return self._index.solve(self._call, given).reshape(len(self), *given.shape)

    def absorb(self, sets: Any = None) -> Absorption:
        """Each node's chance of reaching each set before any other: label propagation, or segmentation.

        `sets` maps names to ids, or is an array with a label for each node or pixel and 0 for none.
        By default they are the index's own sets or sites. They must not overlap.
        """
        names, members = named_sets(self._graph, self._call, sets)
        check_disjoint(self._graph, names, members)
        likeliest, chances = self._index.absorb(self._call, packed(members))
        return Absorption(names, likeliest, chances.reshape(len(self), len(names)))

    def current(
        self,
        pairs: Any = None,
        targets: Any = None,
        *,
        among: Any = None,
        one_to_all: bool = False,
        all_to_one: bool = False,
        currents: Any = None,
        grounds: Any = None,
        fixed: Any = None,
        per: Literal["node", "edge"] = "node",
        measure: Measures = "current",
        unknown: Literal["error", "skip"] = "error",
    ) -> Floats:
        """The current at each node or edge, added up over some flows.

        By default a unit flows between every two of the index's sets or sites.

        Args:
            pairs, targets: A unit flows from each source to its target, named as for `distance`.
            among: Ids of nodes or sets, or a mapping from names to ids, in place of the index's own.
            one_to_all: A unit flows into each of those in turn, with all the others at potential 0.
            all_to_one: Each in turn is at potential 0, and a unit flows into each of the others.
            currents, grounds, fixed: The one flow that `solve` would find.
            measure: `current`, `max_current` or, for edges, `flow`. A list of them adds a first axis.
        """
        graph, call = self._graph, self._call
        is_given = any(part is not None for part in (currents, grounds, fixed))
        is_among = among is not None or one_to_all or all_to_one
        if is_given + is_among + (pairs is not None or targets is not None) > 1 or (
            one_to_all and all_to_one
        ):
            raise ValueError("choose one way for the current to flow: pairs, among sets, or given currents")
        scheme: Any
        if is_given:
            scheme = Given.of(graph, call, currents, grounds, fixed)
        elif pairs is not None or targets is not None:
            rows = graph.find_pairs(call, pairs, targets, is_strict(unknown), sets=True).reshape(-1, 2)
            scheme = numbered(graph, rows[known(rows, unknown)].reshape(-1))
        else:
            if among is None or isinstance(among, Mapping):
                names, members = named_sets(graph, call, among)
            else:
                codes = self._chosen(among, unknown, sets=True)[0]
                names, members = objects(f"among[{row}]" for row in range(len(codes))), graph.members(codes)
            if one_to_all or all_to_one:
                check_disjoint(graph, names, members)
            scheme = (packed(members), bool(one_to_all), bool(all_to_one))
        numbers = self._index.current(call, scheme, per, listed(measure))
        return shaped(numbers, measure, False, -1 if numbers.size else 0)

    def write(self, path: Path, **columns: Any) -> None:
        """Writes named `columns` of a number for each node, as `-o` does: a table, or on a grid a map."""
        values = [floats(column, name) for name, column in columns.items()]
        if not values or any(column.shape != (len(self),) for column in values):
            raise ValueError(f"give columns by name, each with a number for each of {len(self)} nodes")
        self._graph.source.write(self._call, path, list(columns), np.column_stack(values).reshape(-1))

    def sparsify(self, epsilon: float) -> "Index":
        """An index of a reweighted subgraph, whose resistances are within about 1 ± `epsilon` of these."""
        graph = replace(self._graph, source=self._index.sparsify(self._call, epsilon))
        sparse = Index.__new__(Index)
        sparse.__setstate__((graph, self._accuracy, self._call))
        return sparse

    def matrix(self, kind: Literal["adjacency", "incidence", "transition"] | Laplacian = "adjacency") -> Any:
        """One of the graph's matrices, as a `scipy.sparse.csr_array`. This needs SciPy."""
        from scipy.sparse import csr_array

        values, columns, starts, shape = self._graph.source.matrix(self._call, kind)
        # scikit-learn takes no wider indices.
        narrow = np.int32 if max(len(values), *shape) < 2**31 else np.int64
        return csr_array((values, columns.astype(narrow), starts.astype(narrow)), shape=shape)

    def convert(self, path: Path, *, matrix: str | None = None) -> None:
        """Writes the graph, or one kind of its `matrix`, in the format that the extension names."""
        self._graph.source.convert(self._call, path, matrix)

    def prepare(self, pairs: int | None = None) -> "Index":
        """Prepares the solver now, once and for all, and returns the index.

        It is for this many `pairs` in all or, by default, for queries at length: with a factor wherever one
        is within reach, and any sketch stored.
        """
        self._index.prepare(self._call, None if pairs is None else count("pairs", pairs, 2**63))
        return self

    def save(self, path: Path) -> None:
        """Prepares for queries at length, and writes a file that stands for the graph, here and in `ctd`."""
        self._index.save(self._call, path)

    def report(self) -> Report:
        """What was read, and how the answers so far were found."""
        methods, dim, error = self._index.report()
        return Report(methods, dim, error if methods else None, json.loads(self._graph.source.account()))

    def _chosen(
        self, ids: Any, unknown: Unknown, side: int | None = None, sets: bool = False
    ) -> tuple[Nodes, Any]:
        """The nodes of `ids`, or all, and a mask of the ids that are known."""
        strict = is_strict(unknown)
        nodes = self._graph.every() if ids is None else self._graph.find(self._call, ids, side, strict, sets)
        mask = known(nodes, unknown)
        return nodes[mask], mask

    def _members(self, id: Any) -> list[int]:
        members: list[int] = self._graph.members(self._graph.find(self._call, [id], sets=True))[0].tolist()
        return members

    def _distance(self, first: Nodes, second: Nodes | None, measure: Measures, with_error: bool) -> Floats:
        """The numbers for listed pairs or, with `second`, for each against each. Any end may be a set."""
        codes, sets = first if second is None else np.r_[first, second], None
        if len(codes) and codes.max() >= len(self):
            sets, numbers = numbered(self._graph, codes)
            first, second = numbers[: len(first)], None if second is None else numbers[len(first) :]
        return self._index.distance(self._call, first, second, listed(measure), with_error, sets)
