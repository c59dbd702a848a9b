//! Maps as a GeoTIFF: a named band for each, in deflated strips, with the raster's place and projection.

use std::io::{self, Cursor};

use geotiff_core::geokeys::{GT_MODEL_TYPE, GT_RASTER_TYPE, PROJ_CITATION};
use geotiff_core::tags;
use rayon::prelude::*;
use tiff_core::{ByteOrder, Compression, ExtraSample, PlanarConfiguration, Predictor, Tag, TagValue};
use tiff_writer::compress::{BlockEncodingOptions, compress_block};
use tiff_writer::{ImageBuilder, TiffWriteSample, TiffWriter, WriteOptions};

use super::layer::{Content, Layer, nodata};
use crate::projection::{Projection, TEXT_MARK, USER_DEFINED};
use crate::raster::TAG_GDAL_METADATA;
use crate::write::output::Output;
use crate::{Grid, Ids};

/// A strip is compressed by one task, and read whole by a viewer.
const CELLS_PER_STRIP: usize = 1 << 16;
/// The low digits of a measure are noise, on which a higher level gains nothing.
const DEFLATE_LEVEL: u32 = 2;
/// The value of the raster's type where a tie point is the corner of its cell.
const PIXEL_IS_AREA: u16 = 1;

pub(super) fn write(layers: &[Layer], grid: &Grid, ids: &Ids, output: &mut Output) -> io::Result<()> {
    let fits = |value: f64| value.abs() < f64::from(i32::MAX / 2);
    let are_whole =
        layers.iter().all(|layer| layer.content != Content::Measure && layer.finite_values().all(fits));
    let bytes = match are_whole {
        true => encode_as(layers, grid, ids, Predictor::Horizontal, |value| value as i32),
        false => encode_as(layers, grid, ids, Predictor::FloatingPoint, |value| value),
    };
    output.write(&bytes.map_err(io::Error::other)?)
}

fn encode_as<T: TiffWriteSample>(
    layers: &[Layer],
    grid: &Grid,
    ids: &Ids,
    predictor: Predictor,
    sample: impl Fn(f64) -> T + Sync,
) -> tiff_writer::Result<Vec<u8>> {
    let (nodata, width) = (nodata(layers), grid.columns as usize);
    let strip_rows = (CELLS_PER_STRIP / width).clamp(1, grid.rows as usize);
    let planes = if layers.len() > 1 { PlanarConfiguration::Planar } else { PlanarConfiguration::Chunky };
    let image = ImageBuilder::new(grid.columns, grid.rows)
        .sample_type::<T>()
        .samples_per_pixel(layers.len() as u16)
        .extra_samples(vec![ExtraSample::Unspecified; layers.len() - 1])
        .planar_configuration(planes)
        .compression(Compression::Deflate)
        .predictor(predictor)
        .strips(strip_rows as u32)
        .tag(Tag::new(tags::TAG_GDAL_NODATA, TagValue::Ascii(nodata.to_string())))
        .tag(band_names(layers));
    let geotags = place(grid).into_iter().chain(ids.projection().map(keys).unwrap_or_default());
    let mut writer = TiffWriter::new(Cursor::new(Vec::new()), WriteOptions::default())?;
    let image = writer.add_image(geotags.fold(image, ImageBuilder::tag))?;

    let encoding = BlockEncodingOptions {
        byte_order: ByteOrder::LittleEndian,
        compression: Compression::Deflate,
        predictor,
        samples_per_pixel: 1,
        row_width_pixels: width,
        jpeg_options: None,
        jpeg_sampling: None,
        deflate_level: Some(DEFLATE_LEVEL),
    };
    let compress = |(strip, cells): (usize, &[f64])| {
        compress_block(&cells.iter().map(|&value| sample(value)).collect::<Vec<T>>(), encoding, strip)
    };
    for (band, layer) in layers.iter().enumerate() {
        let cells = layer.cells(grid, ids, nodata);
        let strips: Vec<Vec<u8>> =
            cells.par_chunks(strip_rows * width).enumerate().map(compress).collect::<Result<_, _>>()?;
        for (strip, bytes) in strips.iter().enumerate() {
            writer.write_block_raw(&image, band * strips.len() + strip, bytes)?;
        }
    }
    Ok(writer.finish()?.into_inner())
}

fn band_names(layers: &[Layer]) -> Tag {
    let mut xml = String::from("<GDALMetadata>");
    for (band, layer) in layers.iter().enumerate() {
        // GDAL unescapes a value twice, and the tag must be ASCII.
        let name = quick_xml::escape::escape(quick_xml::escape::escape(&layer.name));
        let ascii = |letter: char| match letter {
            ' '..='~' => letter.to_string(),
            _ => format!("&#{};", u32::from(letter.max(' '))),
        };
        let name: String = name.chars().map(ascii).collect();
        xml += &format!("<Item name=\"DESCRIPTION\" sample=\"{band}\" role=\"description\">{name}</Item>");
    }
    Tag::new(TAG_GDAL_METADATA, TagValue::Ascii(xml + "</GDALMetadata>"))
}

fn place(grid: &Grid) -> Vec<Tag> {
    let Grid { left, top, cell_width, cell_height, .. } = *grid;
    let doubles = |tag, numbers: &[f64]| Tag::new(tag, TagValue::Double(numbers.into()));
    if cell_height > 0.0 {
        return vec![
            doubles(tags::TAG_MODEL_PIXEL_SCALE, &[cell_width, cell_height, 0.0]),
            doubles(tags::TAG_MODEL_TIEPOINT, &[0.0, 0.0, 0.0, left, top, 0.0]),
        ];
    }
    let matrix =
        [[cell_width, 0.0, 0.0, left], [0.0, -cell_height, 0.0, top], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    vec![doubles(tags::TAG_MODEL_TRANSFORMATION, matrix.as_flattened())]
}

fn keys(projection: &Projection) -> Vec<Tag> {
    // A tag is ASCII, and keys point at its bytes.
    let ascii = |text: &[u8]| -> String {
        text.iter().map(|&byte| if (b' '..=b'~').contains(&byte) { byte.into() } else { ' ' }).collect()
    };
    let (mut directory, numbers, text) = match projection {
        Projection::Keys { directory, numbers, text } => (directory.to_vec(), numbers.to_vec(), ascii(text)),
        Projection::Text(known) => {
            let text = format!("{TEXT_MARK}{}|", ascii(known).trim());
            let Ok(length) = u16::try_from(text.len()) else { return Vec::new() };
            let header = [1, 1, 0, 3];
            let model = [GT_MODEL_TYPE, 0, 1, USER_DEFINED];
            let kind = [GT_RASTER_TYPE, 0, 1, PIXEL_IS_AREA];
            let citation = [PROJ_CITATION, tags::TAG_GEO_ASCII_PARAMS, length, 0];
            ([header, model, kind, citation].concat(), Vec::new(), text)
        }
    };
    // The place is written by its corner, whichever way the raster had it.
    for [id, _, _, value] in directory.as_chunks_mut().0.iter_mut().skip(1) {
        if *id == GT_RASTER_TYPE {
            *value = PIXEL_IS_AREA;
        }
    }
    let all = [
        Tag::new(tags::TAG_GEO_KEY_DIRECTORY, TagValue::Short(directory)),
        Tag::new(tags::TAG_GEO_DOUBLE_PARAMS, TagValue::Double(numbers)),
        Tag::new(tags::TAG_GEO_ASCII_PARAMS, TagValue::Ascii(text)),
    ];
    all.into_iter().filter(|tag| tag.value.encoded_len() > 1).collect()
}
