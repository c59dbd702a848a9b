//! `ctd spectrum`: the smallest eigenvalues of a Laplacian.

use std::path::{Path, PathBuf};

use clap::Args;
use ctd::Laplacian;
use ctd::io::{Column, Kind, plot};

use crate::command::Command;
use crate::failure::Result;
use crate::flags::Common;
use crate::session::Session;
use crate::values::{count, one_of};

/// The smallest eigenvalues of a Laplacian, zeros included
#[derive(Args)]
#[command(after_help = "Examples:
  ctd spectrum edges.csv -k 10
  ctd spectrum edges.csv -k 30 --laplacian normalized --plot spectrum.svg")]
pub struct Spectrum {
    /// How many eigenvalues
    #[arg(short, value_parser = count(u32::MAX.into()))]
    k: usize,
    /// Which Laplacian
    #[arg(long, value_name = "KIND", default_value_t = ctd::Spectrum::DEFAULT_LAPLACIAN, value_parser = one_of!(Laplacian))]
    laplacian: Laplacian,
    /// Draw the eigenvalues
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

impl Command for Spectrum {
    fn plot(&self) -> Option<&Path> {
        self.plot.as_deref()
    }

    fn run(&self, session: &mut Session) -> Result<()> {
        let table = session.table(&[("index", Kind::Integer), ("eigenvalue", Kind::Float)])?;
        let values = session.index.spectrum(self.k, self.laplacian)?;
        self.plot.iter().try_for_each(|path| plot::eigenvalues(path, self.laplacian, &values))?;
        let indices: Vec<u32> = (0..).take(values.len()).collect();
        table.write_whole(&[Column::Unsigned(&indices), Column::Floats(&values)])
    }
}
