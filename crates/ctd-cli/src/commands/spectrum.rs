//! `ctd spectrum`: the smallest eigenvalues of a Laplacian.

use std::path::{Path, PathBuf};

use ctd::io::{Column, Kind, plot};
use ctd::{Laplacian, Workload};

use super::Task;
use crate::Result;
use crate::session::Session;

pub struct Spectrum {
    pub k: usize,
    pub laplacian: Laplacian,
    pub plot: Option<PathBuf>,
}

impl Task for Spectrum {
    fn plot(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let table = session.table(&[("index", Kind::Integer), ("eigenvalue", Kind::Float)])?;
        let values = session.index(Workload::default())?.spectrum(self.k, self.laplacian)?;
        if values.len() < self.k {
            session.console.note(&format!("the graph has only {} eigenvalues", values.len()));
        }
        if let Some(path) = &self.plot {
            plot::eigenvalues(
                path,
                &format!("Lowest eigenvalues of the {} Laplacian", self.laplacian),
                &values,
            )?;
        }
        let indices: Vec<u32> = (0..).take(values.len()).collect();
        table.write_whole(&[Column::Unsigned(&indices), Column::Floats(&values)])
    }
}
