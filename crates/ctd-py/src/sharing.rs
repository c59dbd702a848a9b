//! What a cluster needs: runs of a query that stop at their part, the parts, and which file is which.

use std::path::PathBuf;
use std::sync::Arc;

use ctd::io::IndexFile;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::failure::Failure;

fn raised(error: impl Into<Failure>) -> PyErr {
    error.into().into_exception(None)
}

/// As [`ctd::Shift`]. A `Call` carries it to the query.
#[pyclass(frozen, module = "commute_time._native")]
pub struct Shift(pub Arc<ctd::Shift>);

#[pymethods]
impl Shift {
    #[new]
    fn new(py: Python<'_>, machines: usize, number: usize, known: Vec<PyBackedBytes>) -> PyResult<Self> {
        let known =
            py.detach(|| known.iter().map(|part| ctd::Part::from_bytes(part)).collect::<Result<_, _>>());
        Ok(Self(ctd::Shift::new(machines, number, known.map_err(raised)?).into()))
    }

    fn take_part(&self) -> Option<Part> {
        self.0.take_part().map(Part)
    }
}

/// As [`ctd::Part`].
#[pyclass(module = "commute_time._native")]
pub struct Part(ctd::Part);

#[pymethods]
impl Part {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| ctd::Part::from_bytes(bytes)).map(Self).map_err(raised)
    }

    #[getter]
    fn task(&self) -> &str {
        self.0.task()
    }

    #[getter]
    fn parts(&self) -> usize {
        self.0.parts()
    }

    fn join(&mut self, next: &Self) -> bool {
        self.0.join(&next.0)
    }

    fn to_bytes(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }
}

/// The checksums of the saved index at `path`, without reading its graph; none if it is not one.
#[pyfunction]
pub fn fingerprint(path: PathBuf) -> PyResult<Option<Vec<u8>>> {
    let file = (path.is_file() && IndexFile::is_at(&path)).then(|| IndexFile::open(&path));
    Ok(file.transpose().map_err(raised)?.map(|file| file.fingerprint()))
}
