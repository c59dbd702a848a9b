"""Commute times, effective resistances and hitting times on graphs of millions of nodes.

>>> import commute_time as ct
>>> index = ct.Index([("a", "b"), ("b", "c")])
>>> index.distance([("a", "c")], measure="commute").round(6)
array([8.])

The modules `commute_time.sklearn` and `commute_time.dask` need the extras of those names.
"""

from . import _native
from ._batch import Encodings, encodings
from ._call import Note
from ._index import Index
from ._results import Absorption, Augmented, Clusters, Ranking, Recommendations, Report, Walks

__version__ = _native.VERSION

__all__ = [
    "Absorption",
    "Augmented",
    "Clusters",
    "Encodings",
    "Index",
    "Note",
    "Ranking",
    "Recommendations",
    "Report",
    "Walks",
    "encodings",
]
