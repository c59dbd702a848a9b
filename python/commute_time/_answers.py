"""Shaping the compiled module's rows of numbers, and the rows of unknown ids."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np

from . import _native
from ._call import Call, note
from ._graph import Graph
from ._types import Floats, Measures, Nodes, Unknown


def listed(measure: Measures) -> list[str]:
    return [measure] if isinstance(measure, str) else list(measure)


def shaped(numbers: Floats, measure: Measures, with_error: bool, *shape: int) -> Floats:
    """Gives `numbers` an axis for any list of measures, one for any errors, and then `shape`."""
    measures = [] if isinstance(measure, str) else [len(measure)]
    return numbers.reshape([*measures, *([2] if with_error else []), *shape])


def is_strict(unknown: Unknown) -> bool:
    if unknown not in get_args(Unknown):
        raise ValueError(f"unknown is one of {', '.join(get_args(Unknown))}, not {unknown!r}")
    return unknown == "error"


def known(nodes: Nodes, unknown: Unknown) -> Any:
    """A mask of the rows without an unknown id. The others are counted in a note."""
    mask = nodes != _native.UNKNOWN
    mask = mask.all(axis=1) if mask.ndim == 2 else mask
    if not mask.all():
        note(_native.unknown_remark(int(np.count_nonzero(~mask)), unknown))
    return mask


def spread(values: Floats, mask: Any, axis: int = -1) -> Floats:
    """Puts NaN back for the rows that `mask` left out."""
    if mask.all():
        return values
    moved = np.moveaxis(values, axis, -1)
    full = np.full((*moved.shape[:-1], len(mask)), np.nan)
    full[..., mask] = moved
    return np.moveaxis(full, -1, axis)


def of_pairs(
    graph: Graph,
    call: Call,
    pairs: Any,
    targets: Any,
    unknown: Unknown,
    answer: Callable[[Nodes], Floats],
    sets: bool = False,
) -> Floats:
    """Has `answer` find values along its last axis for the rows of nodes that the user's pairs name."""
    ends = graph.find_pairs(call, pairs, targets, is_strict(unknown), sets)
    rows = ends.reshape(-1, 2)
    if unknown == "error":
        values = answer(rows)
    else:
        mask = known(rows, unknown)
        values = answer(rows[mask])
        if unknown == "skip" and ends.ndim == 2:
            return values
        values = spread(values, mask)
    return values if ends.ndim == 2 else values[..., 0][()]
