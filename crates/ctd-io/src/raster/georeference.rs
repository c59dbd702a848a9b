//! Where a TIFF lies, and in which coordinates: by its GeoTIFF tags, or else by the files beside it.

use std::path::Path;

use geotiff_core::geokeys::GT_RASTER_TYPE;
use geotiff_core::{GeoTransform, RasterType, tags};
use tiff_reader::Ifd;

use super::band::{projection_beside, sidecar};
use crate::projection::Projection;
use crate::text::numbers::float;
use crate::{Fault, Grid, Result};

/// The value of the raster's type where a tie point is the centre of its cell.
const PIXEL_IS_POINT: u16 = 2;
/// A turn that moves no cell by this share of its size is rounding.
const NEGLIGIBLE_SKEW: f64 = 1e-6;

fn numbers(ifd: &Ifd, tag: u16) -> Vec<f64> {
    ifd.tag(tag).and_then(|tag| tag.value.as_f64_vec()).unwrap_or_default()
}

pub(super) fn projection(ifd: &Ifd, path: &Path) -> Result<Option<Projection>> {
    let directory = ifd.tag(tags::TAG_GEO_KEY_DIRECTORY).and_then(|tag| tag.value.as_u16_slice());
    let Some(directory) = directory else { return projection_beside(path) };
    let text = ifd.tag(tags::TAG_GEO_ASCII_PARAMS).and_then(|tag| tag.value.as_str()).unwrap_or_default();
    Ok(Some(Projection::Keys {
        directory: directory.to_vec().into(),
        numbers: numbers(ifd, tags::TAG_GEO_DOUBLE_PARAMS).into(),
        text: text.as_bytes().to_vec().into(),
    }))
}

/// None if nothing says where it lies.
pub(super) fn grid(ifd: &Ifd, projection: Option<&Projection>, path: &Path) -> Result<Option<Grid>> {
    let is_centred = projection.and_then(|projection| projection.key(GT_RASTER_TYPE)) == Some(PIXEL_IS_POINT);
    let kind = if is_centred { RasterType::PixelIsPoint } else { RasterType::PixelIsArea };
    let [ties, scale, matrix] =
        [tags::TAG_MODEL_TIEPOINT, tags::TAG_MODEL_PIXEL_SCALE, tags::TAG_MODEL_TRANSFORMATION]
            .map(|tag| numbers(ifd, tag));
    let transform = match (ties.first_chunk(), scale.first_chunk(), matrix.first_chunk()) {
        (Some(tie), Some(&[width, height]), _) => {
            GeoTransform::from_tiepoint_and_scale_with_raster_type(tie, &[width, height, 0.0], kind)
        }
        (_, _, Some(matrix)) => GeoTransform::from_transformation_matrix_with_raster_type(matrix, kind),
        _ => match sidecar(path, "tfw")? {
            Some(text) => world_file(&text)?,
            None => return Ok(None),
        },
    };

    let GeoTransform { origin_x: left, origin_y: top, pixel_width, pixel_height, skew_x, skew_y } = transform;
    let (rows, columns) = (ifd.height(), ifd.width());
    let bottom = top + f64::from(rows) * pixel_height;
    if ![left, top, bottom, pixel_width, skew_x, skew_y].iter().all(|number| number.is_finite()) {
        return Err(Fault::malformed("GeoTIFF", "its place on the map is not finite").into());
    }
    let is_upright = skew_x.abs() * f64::from(rows) < NEGLIGIBLE_SKEW * pixel_width
        && skew_y.abs() * f64::from(columns) < NEGLIGIBLE_SKEW * pixel_height.abs();
    if !is_upright {
        let format = "a raster that is turned or mirrored, or whose cells have no size";
        return Err(Fault::Foreign { format, export: "set it upright with gdalwarp" }.into());
    }
    Ok(Some(Grid { rows, columns, left, top, bottom, cell_width: pixel_width, cell_height: -pixel_height }))
}

/// The six numbers of a `.tfw` file, the last two of which are the centre of the first cell.
fn world_file(text: &[u8]) -> Result<GeoTransform, Fault> {
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let numbers: Option<Vec<f64>> = words.map(float).collect();
    let Some(&[pixel_width, skew_y, skew_x, pixel_height, x, y]) = numbers.as_deref() else {
        return Err(Fault::malformed("GeoTIFF", "the .tfw file beside it does not hold six numbers"));
    };
    let (origin_x, origin_y) = (x - (pixel_width + skew_x) / 2.0, y - (pixel_height + skew_y) / 2.0);
    Ok(GeoTransform { origin_x, origin_y, pixel_width, pixel_height, skew_x, skew_y })
}
