//! The ways to a [`Source`].

use std::path::PathBuf;

use ctd::io::memory::{self, EdgeColumns, IdColumn};
use ctd::io::{Ids, ReadOptions};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::call::Call;
use crate::failure::Failure;
use crate::source::Source;
use crate::{copied, options, paired};

type Numbers<'py> = PyReadonlyArray1<'py, f64>;

/// Reads a graph's file, or maps a saved index.
#[pyfunction]
pub fn read_file(call: Call<'_>, path: PathBuf, reading: &Bound<'_, PyDict>) -> PyResult<Source> {
    let options = options::reading(reading)?;
    call.run(None, move |monitor| Ok(Source(ctd::Source::read(path, &ReadOptions { monitor, ..options })?)))
}

/// Reads what `Source.to_bytes` gave.
#[pyfunction]
pub fn from_bytes(call: Call<'_>, bytes: PyBackedBytes) -> PyResult<Source> {
    call.run(None, move |_| Ok(Source(ctd::Source::from_bytes(&bytes)?)))
}

/// The graph of a matrix's entries.
#[pyfunction]
pub fn read_matrix(
    call: Call<'_>,
    shape: [usize; 2],
    ends: PyReadonlyArray1<'_, u32>,
    values: Numbers<'_>,
    reading: &Bound<'_, PyDict>,
) -> PyResult<Source> {
    let (ends, values, options) = (paired(ends)?, copied(values)?, options::reading(reading)?);
    call.run(None, move |_| Ok(Source(memory::read_matrix(shape, ends, values, &options)?.into())))
}

/// The nearest-neighbour graph of points.
#[pyfunction]
pub fn read_points(
    call: Call<'_>,
    coordinates: Numbers<'_>,
    dimensions: usize,
    reading: &Bound<'_, PyDict>,
) -> PyResult<Source> {
    let (coordinates, options) = (copied(coordinates)?, options::reading(reading)?);
    call.run(None, move |monitor| {
        Ok(Source(memory::read_points(coordinates, dimensions, &ReadOptions { monitor, ..options })?.into()))
    })
}

#[derive(FromPyObject)]
enum Listed<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    Text(Vec<String>),
}

impl Listed<'_> {
    fn into_column(self) -> PyResult<IdColumn> {
        Ok(match self {
            Self::Integers(ids) => IdColumn::Integers(copied(ids)?),
            Self::Text(ids) => IdColumn::Text(ids),
        })
    }
}

/// The weights and the costs.
type Values<'py> = (Option<Numbers<'py>>, Option<Numbers<'py>>);

fn copied_values((weights, costs): Values<'_>) -> PyResult<[Option<Vec<f64>>; 2]> {
    Ok([weights.map(copied).transpose()?, costs.map(copied).transpose()?])
}

/// Which columns of a table of edges hold what.
#[pyclass(frozen, module = "commute_time._native")]
pub struct Columns {
    chosen: EdgeColumns,
    options: ReadOptions,
}

#[pymethods]
impl Columns {
    #[new]
    fn new(names: Option<Vec<String>>, numeric: Vec<bool>, reading: &Bound<'_, PyDict>) -> PyResult<Self> {
        let options = options::reading(reading)?;
        let chosen = EdgeColumns::choose(names, numeric, &options);
        Ok(Self { chosen: chosen.map_err(|error| Failure::from(error).into_exception(None))?, options })
    }

    #[getter]
    fn ids(&self) -> [usize; 2] {
        self.chosen.ids()
    }

    #[getter]
    fn values(&self) -> (Option<usize>, Option<usize>) {
        (self.chosen.weight(), self.chosen.cost())
    }

    fn read_ids(
        &self,
        call: Call<'_>,
        sources: Listed<'_>,
        targets: Listed<'_>,
        values: Values<'_>,
        nodes: Option<Vec<String>>,
    ) -> PyResult<Source> {
        let (ids, values) = ([sources.into_column()?, targets.into_column()?], copied_values(values)?);
        let (chosen, options) = (self.chosen.clone(), self.options.clone());
        call.run(None, move |_| Ok(Source(chosen.read_ids(&ids, values, nodes.as_deref(), &options)?.into())))
    }

    /// Without `ids`, the `count` nodes are known by their indices.
    fn read_nodes(
        &self,
        call: Call<'_>,
        ends: PyReadonlyArray1<'_, u32>,
        values: Values<'_>,
        count: u32,
        ids: Option<Listed<'_>>,
    ) -> PyResult<Source> {
        let (ends, values) = (paired(ends)?, copied_values(values)?);
        let ids = ids.map(Listed::into_column).transpose()?;
        let (chosen, options) = (self.chosen.clone(), self.options.clone());
        call.run(None, move |_| {
            let ids = match ids {
                None => Ids::indices(count as usize),
                Some(IdColumn::Integers(ids)) => Ids::from_integers(ids)?,
                Some(IdColumn::Text(ids)) => Ids::from_strings(ids)?,
            };
            Ok(Source(chosen.read_nodes(ends, values, ids, &options)?.into()))
        })
    }
}
