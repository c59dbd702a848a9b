"""Distances for the partitions of a Dask DataFrame, each answered whole by one worker."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from . import _native
from ._answers import is_strict, spread
from ._call import note
from ._tables import Table
from ._types import Unknown
from ._worker import Seat, seated


class Answered(NamedTuple):
    frame: Any
    #: The rows with an unknown id.
    unknown: int
    notes: list[str]


@dataclass(frozen=True)
class Question:
    """What is asked of every partition."""

    #: The places of the sources and the targets among a table's columns.
    columns: tuple[int, int]
    measures: tuple[str, ...]
    with_error: bool
    unknown: Unknown

    def ends(self, partition: Any) -> Any:
        """The columns `source` and `target`, with the partition's index."""
        source, target = (Table.of(partition).columns[at].values.array for at in self.columns)
        return pd.DataFrame({"source": source, "target": target}, index=partition.index)

    def names(self) -> list[str]:
        """The columns of numbers, as the command line heads them."""
        return [name + end for name in self.measures for end in ("", "_error")[: 1 + self.with_error]]

    def answer(self, seat: Seat, ends: Any) -> Answered:
        with seated(seat) as (index, call):
            strict = is_strict(self.unknown)
            rows = index._graph.find_pairs(call, ends["source"], ends["target"], strict, sets=True)
            mask = (rows != _native.UNKNOWN).all(axis=1)
            numbers = index._distance(rows[mask].reshape(-1), None, self.measures, self.with_error)
        numbers = numbers.reshape(len(self.names()), np.count_nonzero(mask))
        ends, numbers = (ends[mask], numbers) if self.unknown == "skip" else (ends, spread(numbers, mask))
        frame = ends.assign(**dict(zip(self.names(), numbers, strict=True)))
        return Answered(frame, int(np.count_nonzero(~mask)), call.notes)


def pair_columns(partition: Any, seat: Seat) -> tuple[int, int] | None:
    """Which columns hold the ids, if there are rows to tell by."""
    if not len(partition):
        return None
    table = Table.of(partition)
    with seated(seat) as (index, _):
        source, target = index._graph.source.pair_columns(table.headings(), table.rows)
    return source, target


def answer_partition(partition: Any, seat: Seat, question: Question) -> Any:
    """Its notes are warnings on the worker, since no client waits for them."""
    frame, unknown, notes = question.answer(seat, question.ends(partition))
    for text in notes + ([_native.unknown_remark(unknown, question.unknown)] if unknown else []):
        note(text)
    return frame
