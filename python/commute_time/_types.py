"""Names for the types that recur."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
#: Indices of nodes.
Nodes: TypeAlias = NDArray[np.uint32]
#: The user's names for nodes: integers, or else objects.
Ids: TypeAlias = NDArray[Any]
Path: TypeAlias = str | os.PathLike[str]
Measures: TypeAlias = str | Sequence[str]
Laplacian: TypeAlias = Literal["combinatorial", "normalized", "random-walk"]
EmbeddingKind: TypeAlias = Literal["commute", "eigenmap", "sketch"]
Method: TypeAlias = Literal["auto", "cg", "cholesky", "sketch", "lowrank"]
Unknown: TypeAlias = Literal["error", "nan", "skip"]
#: Hears of a task's name, its steps that are done, and all its steps.
Progress: TypeAlias = Callable[[str, int, int], object]
