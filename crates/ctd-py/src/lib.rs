//! `commute_time._native`: carries arrays and options between Python and the [`ctd`] library.
//!
//! Nodes are indices here. The Python package turns its users' keys into them, and back.

mod arrays;
mod call;
mod failure;
mod flows;
mod headings;
mod ids;
mod index;
mod options;
mod reading;
mod sharing;
mod source;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        ids::unknown_remark,
        index::Index,
        reading::{Layout, array_kind, from_bytes, read_array, read_file, read_matrix, sample_rows},
        sharing::{Part, Shift, fingerprint},
        source::Source,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// How many threads this process can run at once, within its affinity and its control group's quota.
    #[pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    #[pymodule_export]
    const UNKNOWN: ctd::Node = crate::ids::UNKNOWN;

    /// Runs the `ctd` command, and returns its exit status.
    #[pyfunction]
    fn run(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| ctd_cli::run(args))
    }
}
