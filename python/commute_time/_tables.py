"""Other libraries' tables as columns. What each is for is for the compiled module to say."""

import datetime
from collections.abc import Mapping, Sized
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._types import Floats, Nodes


def as_array(values: Any) -> Any:
    """NumPy's form of a Series, a tensor or the like. Anything else stays as it is."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        # NumPy has no bfloat16.
        values = values.float() if str(values.dtype).endswith("bfloat16") else values
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.where(np.ma.getmaskarray(values), None, np.asarray(values).astype(object))  # type: ignore[call-overload]
    return np.asarray(values) if hasattr(values, "__array__") else values


def floats(values: Any, what: str) -> Floats:
    """`values` as a contiguous array."""
    values = as_array(values)
    if getattr(values, "dtype", np.dtype(float)).kind in "cmM":
        raise TypeError(f"{what} must be real numbers")
    try:
        return np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{what} must be numbers: {error}") from None


def indices(values: Any, what: str) -> Nodes:
    """`values` as a contiguous array, if none would change on the way."""
    array = np.asarray(as_array(values))
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{what} must be integers, not {array.dtype}")
    if array.size and not 0 <= array.min() <= array.max() < _native.UNKNOWN:
        wrong = array.min() if array.min() < 0 else array.max()
        raise ValueError(f"{what} are indices from 0, and {wrong} is out of range")
    return np.ascontiguousarray(array, dtype=np.uint32)


def is_missing(value: Any) -> bool:
    """Whether it is None, or unequal to itself as NaN and its like are."""
    if isinstance(value, (str, list, tuple, np.ndarray)):
        return False
    same = value == value
    return value is None or not (isinstance(same, (bool, np.bool_)) and same)


class Traits(NamedTuple):
    """What a graph object says of its edges."""

    is_directed: bool | None = None
    is_multigraph: bool = False


class Heading(NamedTuple):
    """What the compiled module needs to know of a column to choose among them."""

    name: str
    stored: str
    is_index: bool
    sample: list[str]


@dataclass
class Column:
    name: str
    #: Anything that can be sliced by position, and that NumPy can make an array of.
    values: Any
    is_index: bool = False

    def heading(self, rows: int) -> Heading:
        first = as_array(getattr(self.values, "iloc", self.values)[:rows])
        dtype = getattr(first, "dtype", np.dtype(object))
        sample = first.tolist() if isinstance(first, np.ndarray) and dtype.kind not in "mM" else list(first)
        filled = [value for value in sample if not is_missing(value)]
        if not filled:
            filled = [value for value in as_array(self.values) if not is_missing(value)][:rows]
        stored = _stored(dtype, filled) if np.ndim(first[:0]) < 2 else "lists"
        return Heading(self.name, stored, self.is_index, [_text(value, stored) for value in sample])


def _stored(dtype: np.dtype[Any], values: list[Any]) -> str:
    """The type of a column whose first `values` that are not missing these are."""
    if not values:
        return "blank"
    if dtype.kind == "f":
        return f"float{min(8 * dtype.itemsize, 64)}"
    if dtype.kind in "mM":
        return "times"
    types: dict[str, Any] = {
        "flags": (bool, np.bool_),
        "integers": Integral,
        "float32": np.float32,
        "float64": (Real, Decimal),
        "text": str,
        "times": (datetime.date, datetime.time, datetime.timedelta),
        "lists": (list, np.ndarray),
    }
    fitting = (name for name, kind in types.items() if all(isinstance(value, kind) for value in values))
    return next(fitting, "other")


def _text(value: Any, stored: str) -> str:
    if stored == "lists" or is_missing(value):
        return ""
    return str(int(value) if stored == "flags" else value)


def is_table(candidate: Any) -> bool:
    """Whether it is a DataFrame of any library, a dictionary of columns or an array of records."""
    # Polars warns if a lazy frame is asked for its columns.
    has_columns = hasattr(candidate, "collect_schema") or hasattr(candidate, "columns")
    has_fields = bool(getattr(getattr(candidate, "dtype", None), "names", None))
    is_grouped = (
        hasattr(candidate, "to_frame") and getattr(getattr(candidate, "index", None), "nlevels", 1) > 1
    )
    return has_columns or isinstance(candidate, dict) or has_fields or is_grouped


@dataclass
class Table:
    columns: list[Column]

    @classmethod
    def of(cls, table: Any) -> "Table":
        """Other libraries' objects are known by their attributes, so that none needs importing."""
        if isinstance(table, dict):
            return cls([Column(str(name), _sliceable(values)) for name, values in table.items()])
        if isinstance(table, np.ndarray):
            return cls([Column(name, table[name]) for name in table.dtype.names or ()])
        if hasattr(table, "npartitions"):
            table = table.compute()
        if hasattr(table, "collect_schema"):
            table = table.lazy().collect()
        if not hasattr(table, "columns"):
            table = table.to_frame()
        names = list(table.column_names if hasattr(table, "column_names") else table.columns)
        if len(set(names)) < len(names):
            raise ValueError("two columns have the same name; rename one")
        columns = [Column(str(name), table[name]) for name in names]
        return cls(columns + (_index_columns(table.index, names) if hasattr(table, "iloc") else []))

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def headings(self) -> list[Heading]:
        for column in self.columns:
            if len(column.values) != self.rows:
                raise ValueError(f"there are {self.rows} edges but {len(column.values)} in {column.name!r}")
        rows = _native.sample_rows(len(self.columns))
        return [column.heading(rows) for column in self.columns]


def _sliceable(values: Any) -> Any:
    if isinstance(values, (Mapping, str)) or not isinstance(values, Sized):
        raise TypeError(
            f"a dictionary holds columns, not {type(values).__name__}; "
            "pass lists of neighbours as a NetworkX graph"
        )
    return values if hasattr(values, "__getitem__") else list(values)  # type: ignore[call-overload]


def _index_columns(index: Any, names: list[Any]) -> list[Column]:
    """The levels of pandas' index, but for its default and any that are columns too."""
    if hasattr(index, "step") and (index.name, index.start, index.step) == (None, 0, 1):
        return []
    return [
        Column("" if name is None else str(name), index.get_level_values(level), is_index=True)
        for level, name in enumerate(index.names)
        if name is None or name not in names
    ]
