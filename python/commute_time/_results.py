"""Answers that have several parts. `pandas.DataFrame(rows._asdict())` makes a table of those with rows."""

from typing import Any, NamedTuple

from ._types import Floats, Ids, Integers


class Ranking(NamedTuple):
    """Rows of nearest nodes: source after source, each one's nearest first. Ranks count from 1."""

    source: Ids
    rank: Integers
    target: Ids
    value: Floats


class Recommendations(NamedTuple):
    """Rows of recommended items: user after user, each one's best first. Ranks count from 1."""

    user: Ids
    rank: Integers
    item: Ids
    value: Floats


class Augmented(NamedTuple):
    """A row for each edge to add, with the Kirchhoff index once it and those before it are there."""

    step: Integers
    source: Ids
    target: Ids
    kirchhoff: Floats


class Written(NamedTuple):
    """What a folder of answers holds."""

    rows: int
    parts: int
    #: The parts that were there already.
    reused: int


class Walks(NamedTuple):
    """A row for each step of each walk. Both count from 0."""

    walk: Integers
    step: Integers
    node: Ids


class Absorption(NamedTuple):
    """Each node's chance of reaching each set first."""

    #: The name of each set.
    sets: Ids
    #: For each node, the place in `sets` of the first of the likeliest, or −1 if none can be reached.
    likeliest: Integers
    #: A row for each node, and a column for each set.
    chances: Floats


class _Division(NamedTuple):
    labels: Integers
    sizes: Integers
    conductances: Floats


class Clusters(_Division):
    """Each node's cluster, and each cluster's size and conductance. They count from 0, largest first.

    It unpacks into those three arrays, and has two numbers besides.
    """

    #: The share of the weight that lies within clusters, less the share that would by chance.
    modularity: float
    #: What was added to every degree; 0 for the textbook method.
    regularization: float


class Report(NamedTuple):
    """How an index has come by its answers."""

    #: Any approximation first, then the solvers; none before the first query that needs one.
    methods: list[str]
    #: The columns of the sketch, or the rank of the low-rank form.
    dim: int | None
    #: The relative error: a bound on exact answers, and a root mean square for approximate ones.
    error: float | None
    #: What was read and how, such as the column of weights and the rows that were merged.
    input: dict[str, Any] | None
