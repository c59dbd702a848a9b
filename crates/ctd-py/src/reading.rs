//! The ways to a [`Source`].

use std::collections::HashMap;
use std::path::PathBuf;

use ctd::io::memory::{self, ArrayKind, Dense, Precision, Traits, Values};
use ctd::io::{Ids, ReadOptions};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyDict;

use crate::arrays::{copied, paired};
use crate::call::Call;
use crate::failure::Failure;
use crate::headings::{Described, headings_of};
use crate::options;
use crate::source::Source;

type Numbers<'py> = PyReadonlyArray1<'py, f64>;

/// Reads a graph's file, or maps a saved index.
#[pyfunction]
pub fn read_file(call: Call<'_>, path: PathBuf, reading: &Bound<'_, PyDict>) -> PyResult<Source> {
    let options = options::reading(reading)?;
    call.run(None, move |monitor| Ok(Source(ctd::Source::read(path, &options.monitor(monitor))?)))
}

/// Reads what `Source.to_bytes` gave.
#[pyfunction]
pub fn from_bytes(call: Call<'_>, bytes: PyBackedBytes) -> PyResult<Source> {
    call.run(None, move |_| Ok(Source(ctd::Source::from_bytes(&bytes)?)))
}

/// The graph of a sparse matrix's entries, which were floats of `float_bytes` bytes.
#[pyfunction]
pub fn read_matrix(
    call: Call<'_>,
    shape: [usize; 2],
    ends: PyReadonlyArray1<'_, u32>,
    values: Numbers<'_>,
    float_bytes: usize,
    reading: &Bound<'_, PyDict>,
) -> PyResult<Source> {
    let (ends, values, options) = (paired(ends)?, copied(values)?, options::reading(reading)?);
    let precision = Precision::of_float(float_bytes);
    call.run(None, move |_| Ok(Source(memory::read_matrix(shape, ends, values, precision, &options)?.into())))
}

/// What an array of this `shape` holds, unless that may be edges.
#[pyfunction]
pub fn array_kind(shape: Vec<usize>, reading: &Bound<'_, PyDict>) -> PyResult<Option<&'static str>> {
    Ok(ArrayKind::of(&shape, &options::reading(reading)?).map(|kind| match kind {
        ArrayKind::Points => "points",
        ArrayKind::Matrix => "matrix",
        ArrayKind::Image => "image",
    }))
}

/// The graph of a dense array of points or pixels. `white` is the top of its type's range.
#[pyfunction]
pub fn read_array(
    call: Call<'_>,
    shape: Vec<usize>,
    values: Numbers<'_>,
    white: Option<f64>,
    reading: &Bound<'_, PyDict>,
) -> PyResult<Source> {
    let array = Dense { shape, values: copied(values)?, precision: Precision::Double, white };
    let options = options::reading(reading)?;
    call.run(None, move |monitor| Ok(Source(memory::read_array(array, &options.monitor(monitor))?.into())))
}

/// How many of its first rows describe a table of so many `columns`.
#[pyfunction]
pub fn sample_rows(columns: usize) -> usize {
    memory::sample_rows(columns)
}

#[derive(FromPyObject)]
enum Cells<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    Floats(Numbers<'py>),
    Lists(PyReadonlyArray2<'py, f64>),
    Text(Vec<PyBackedStr>),
}

impl Cells<'_> {
    fn into_values(self) -> PyResult<Values> {
        Ok(match self {
            Self::Integers(values) => Values::integers(copied(values)?),
            Self::Floats(values) => Values::floats(copied(values)?),
            Self::Lists(values) => Values::lists(values.as_slice()?.to_vec(), values.shape()[1]),
            Self::Text(values) => Values::text(values.iter().map(|text| text.as_bytes())),
        })
    }
}

/// Each of `columns` at its number.
fn placed(columns: HashMap<usize, Cells<'_>>) -> PyResult<Vec<Option<Values>>> {
    let mut places = vec![None; columns.keys().max().map_or(0, |last| last + 1)];
    for (column, cells) in columns {
        places[column] = Some(cells.into_values()?);
    }
    Ok(places)
}

/// The ids of numbered nodes, or their number.
#[derive(FromPyObject)]
enum Named<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    Text(Vec<String>),
    Count(u32),
}

/// As `_tables.Traits`.
#[derive(FromPyObject)]
struct Said {
    is_directed: Option<bool>,
    is_multigraph: bool,
}

impl From<Said> for Traits {
    fn from(Said { is_directed, is_multigraph }: Said) -> Self {
        Self { is_directed, is_multigraph }
    }
}

/// What each column of a table holds.
#[pyclass(frozen, module = "commute_time._native")]
pub struct Layout {
    layout: memory::Layout,
    options: ReadOptions,
}

impl Layout {
    fn new(
        reading: &Bound<'_, PyDict>,
        choose: impl FnOnce(&ReadOptions) -> ctd::io::Result<memory::Layout>,
    ) -> PyResult<Self> {
        let options = options::reading(reading)?;
        Ok(Self {
            layout: choose(&options).map_err(|error| Failure::from(error).into_exception(None))?,
            options,
        })
    }
}

#[pymethods]
impl Layout {
    #[staticmethod]
    fn of_table(headings: Vec<Described>, rows: usize, reading: &Bound<'_, PyDict>) -> PyResult<Self> {
        let headings = headings_of(headings)?;
        Self::new(reading, |options| memory::Layout::of_table(&headings, rows, options))
    }

    #[staticmethod]
    fn of_edges(
        headings: Vec<Described>,
        rows: usize,
        are_named: bool,
        reading: &Bound<'_, PyDict>,
    ) -> PyResult<Self> {
        let headings = headings_of(headings)?;
        Self::new(reading, |options| memory::Layout::of_edges(&headings, rows, are_named, options))
    }

    #[getter]
    fn ids(&self) -> Vec<usize> {
        self.layout.id_columns()
    }

    #[getter]
    fn numbers(&self) -> Vec<usize> {
        self.layout.number_columns()
    }

    #[getter]
    fn is_bipartite(&self) -> bool {
        self.options.bipartite || self.options.ratings
    }

    #[getter]
    fn weight(&self) -> Option<usize> {
        self.layout.weight_column()
    }

    #[getter]
    fn direction(&self) -> Option<usize> {
        self.layout.direction_column()
    }

    fn read(
        &self,
        call: Call<'_>,
        columns: HashMap<usize, Cells<'_>>,
        nodes: Option<Vec<String>>,
        traits: Said,
    ) -> PyResult<Source> {
        let (columns, layout, options) = (placed(columns)?, self.layout.clone(), self.options.clone());
        call.run(None, move |monitor| {
            let options = options.monitor(monitor);
            Ok(Source(layout.read(columns, nodes.as_deref(), traits.into(), &options)?.into()))
        })
    }

    /// Without `nodes`, they are the indices up to the largest in `ends`.
    fn read_numbered(
        &self,
        call: Call<'_>,
        ends: PyReadonlyArray1<'_, u32>,
        nodes: Option<Named<'_>>,
        columns: HashMap<usize, Cells<'_>>,
        traits: Said,
    ) -> PyResult<Source> {
        let ids = match nodes {
            None => None,
            Some(Named::Count(count)) => Some(Ok(Ids::indices(count as usize))),
            Some(Named::Integers(ids)) => Some(Ids::from_integers(copied(ids)?)),
            Some(Named::Text(ids)) => Some(Ids::from_strings(ids)),
        };
        let (ends, columns) = (paired(ends)?, placed(columns)?);
        let (layout, options) = (self.layout.clone(), self.options.clone());
        call.run(None, move |_| {
            Ok(Source(layout.read_numbered(ends, ids.transpose()?, columns, traits.into(), &options)?.into()))
        })
    }
}
