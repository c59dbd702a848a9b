//! `commute_time._native`: carries arrays and options between Python and the [`ctd`] library.
//!
//! Nodes are indices here. The Python package turns its users' keys into them, and back.

mod call;
mod failure;
mod ids;
mod index;
mod options;
mod preparation;
mod reading;
mod source;

use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;

/// A copy of an array, so that the work owns its input whatever Python does meanwhile.
fn copied<T: Element + Copy>(array: PyReadonlyArray1<'_, T>) -> PyResult<Vec<T>> {
    if let Ok(items) = array.as_slice() {
        return Ok(items.to_vec());
    }
    // An array that came over a network may be misaligned. NumPy's copy of it is not.
    Ok(array.call_method0("copy")?.extract::<PyReadonlyArray1<'_, T>>()?.as_slice()?.to_vec())
}

/// A copy of sources and targets that alternate.
fn paired(ends: PyReadonlyArray1<'_, ctd::Node>) -> PyResult<Vec<ctd::Pair>> {
    bytemuck::try_cast_vec(copied(ends)?).or_else(|(_, ends)| Ok(ends.as_chunks().0.to_vec()))
}

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        index::Index,
        reading::{Layout, array_kind, from_bytes, read_array, read_file, read_matrix, sample_rows},
        source::{Source, plot_eigenvalues},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const BATCH: usize = ctd::Pairs::BATCH;

    #[pymodule_export]
    const UNKNOWN: ctd::Node = crate::ids::UNKNOWN;

    /// Runs the `ctd` command, and returns its exit status.
    #[pyfunction]
    fn run(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| ctd_cli::run(args))
    }
}
