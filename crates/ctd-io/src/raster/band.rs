//! One band of a raster, whatever its format.

use std::path::{Path, PathBuf};

use crate::error::in_file;
use crate::projection::Projection;
use crate::source::{SteadyFile, beside, bytes_of};
use crate::{Fault, Grid, Message, Result};

/// Writers round a NODATA such as −3.4028235e38 one way in the header and another in the cells.
const NODATA_SLACK: f64 = 1e-5;

pub(crate) struct Band {
    pub grid: Grid,
    /// Whether the file says where it lies, as a plain TIFF does not.
    pub is_placed: bool,
    pub projection: Option<Projection>,
    /// The cells along the rows, with NaN for NODATA.
    pub values: Vec<f64>,
    pub notes: Vec<Message>,
}

/// Checks the number in a cell that has data, and gives what it stands for.
pub(crate) trait Meaning: Fn(f64) -> Result<f64, Fault> + Sync {}

impl<F: Fn(f64) -> Result<f64, Fault> + Sync> Meaning for F {}

/// Whether a cell has no data. Rasters are mostly kept in single precision, and their NODATA written in double.
pub(super) fn is_nodata(value: f64, nodata: f64) -> bool {
    let is_huge = nodata.is_finite() && nodata.abs() > 1e30;
    value.is_nan()
        || value == nodata
        || (value as f32 == nodata as f32 && (nodata as f32).is_normal())
        || (is_huge && (value - nodata).abs() <= NODATA_SLACK * nodata.abs())
}

/// The small file beside a raster that has this `extension`, in either letter case.
pub(super) fn sidecar(raster: &Path, extension: &str) -> Result<Option<Vec<u8>>> {
    /// Far more than any projection's description.
    const MAX_BYTES: u64 = 1 << 20;
    let is_small =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES);
    let found =
        [beside(raster, extension), beside(raster, &extension.to_uppercase())].into_iter().find(is_small);
    found.map(|path| in_file(&path, || Ok(bytes_of(SteadyFile::open(&path)?)?))).transpose()
}

pub(super) fn projection_beside(raster: &Path) -> Result<Option<Projection>> {
    Ok(sidecar(raster, "prj")?.map(|text| Projection::Text(text.into())))
}

/// The index of the band that the user has `picked` among `count`. A list's raster can have only one.
pub(super) fn pick(picked: Option<usize>, count: usize, remedy: Message) -> Result<usize, Fault> {
    match picked {
        None if count == 1 => Ok(0),
        Some(band) if (1..=count).contains(&band) => Ok(band - 1),
        None => Err(Fault::unclear(format!("the raster has {count} bands"), remedy)),
        Some(band) => {
            let bands = crate::counted(count, "band");
            Err(Fault::unclear(
                format!("there is no band {band}"),
                crate::message!("the raster has {}, from 1", bands),
            ))
        }
    }
}
