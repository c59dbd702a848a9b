//! Taking arrays from Python.

use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;

/// A copy of an array, so that the work owns its input whatever Python does meanwhile.
pub fn copied<T: Element + Copy>(array: PyReadonlyArray1<'_, T>) -> PyResult<Vec<T>> {
    if let Ok(items) = array.as_slice() {
        return Ok(items.to_vec());
    }
    // An array that came over a network may be misaligned. NumPy's copy of it is not.
    Ok(array.call_method0("copy")?.extract::<PyReadonlyArray1<'_, T>>()?.as_slice()?.to_vec())
}

/// A copy of sources and targets that alternate.
pub fn paired(ends: PyReadonlyArray1<'_, ctd::Node>) -> PyResult<Vec<ctd::Pair>> {
    bytemuck::try_cast_vec(copied(ends)?).or_else(|(_, ends)| Ok(ends.as_chunks().0.to_vec()))
}
