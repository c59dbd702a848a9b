//! Files of cells: rasters, which give a [`Band`] of numbers, and pictures, which give an [`Image`].

mod ascii;
mod band;
#[cfg(feature = "formats")]
mod georeference;
#[cfg(feature = "formats")]
mod geotiff;
#[cfg(feature = "formats")]
mod picture;
mod pixels;

pub(crate) use band::{Band, Meaning};
use ctd_core::Monitor;
#[cfg(feature = "formats")]
pub(crate) use geotiff::TAG_GDAL_METADATA;
pub(crate) use pixels::Image;

use crate::feature::with_formats;
use crate::source::Input;
use crate::{Format, Message, Result};

/// Reads the band that the user has `picked`, from 1. The `remedy` is for several bands and no pick.
pub(crate) fn read_band(
    input: Input,
    format: Format,
    picked: Option<usize>,
    remedy: Message,
    meaning: impl Meaning,
    monitor: &Monitor,
) -> Result<Band> {
    if format == Format::Raster {
        band::pick(picked, 1, remedy)?;
        return ascii::read(input, meaning, monitor);
    }
    with_formats!("GeoTIFF", {
        let tiff = geotiff::Tiff::open(input)?;
        tiff.band(band::pick(picked, tiff.band_count(), remedy)?, meaning)
    })
}

pub(crate) fn read_image(input: Input, format: Format) -> Result<Image> {
    with_formats!(
        "images",
        match format {
            Format::GeoTiff => geotiff::Tiff::open(input)?.image(),
            Format::Jpeg => Ok(picture::jpeg(input.stream)?),
            _ => Ok(picture::png(input.stream)?),
        }
    )
}
