//! The cells of a TIFF, as GDAL takes them: with its NODATA, absent blocks, masks, and scale and offset.

use std::path::PathBuf;

use ctd_core::graph::MAX_NODES;
use geotiff_core::tags::{TAG_GDAL_NODATA, TAG_NEW_SUBFILE_TYPE};
use quick_xml::events::Event;
use rayon::prelude::*;
use tiff_reader::{ExtraSample, Ifd, OpenOptions, RasterLayout, TiffError, TiffFile};

use super::band::{Band, Meaning, is_nodata, sidecar};
use super::georeference;
use super::pixels::{Image, check_size};
use crate::error::in_file;
use crate::source::{Input, bytes_of, unpack_limit};
use crate::text::numbers::float;
use crate::{Fault, Grid, Result, message};

/// The tag in which GDAL keeps XML about each band.
pub(crate) const TAG_GDAL_METADATA: u16 = 42112;
/// Any file may claim this many cells,
const FREE_CELLS: usize = 20_000_000;
/// and this many more for each of its bytes: zstd shrinks blocks of one value about two thousand times.
const CELLS_PER_BYTE: usize = 4096;

/// What a further image in the file is to the first.
const PAGE: [u64; 2] = [0, 2];
const MASK: u64 = 4;

/// TIFF's kinds of number.
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

fn malformed(cause: TiffError) -> Fault {
    let export = "save it again with gdal_translate -ot Float32 -co COMPRESS=DEFLATE";
    match cause {
        TiffError::UnsupportedCompression(_) => {
            Fault::Foreign { format: "a TIFF with a rare compression", export }
        }
        TiffError::UnsupportedBitsPerSample(_) | TiffError::UnsupportedSampleFormat(_) => {
            Fault::Foreign { format: "a TIFF with a rare kind of number", export }
        }
        _ => Fault::malformed("TIFF", cause),
    }
}

pub(super) struct Tiff {
    file: TiffFile,
    path: PathBuf,
    ifd: Ifd,
    layout: RasterLayout,
}

impl Tiff {
    pub fn open(input: Input) -> Result<Self, Fault> {
        let bytes = bytes_of(input.stream)?;
        let most_cells = MAX_NODES.min(bytes.len().saturating_mul(CELLS_PER_BYTE).saturating_add(FREE_CELLS));
        let decode_output_bytes = unpack_limit(bytes.len() as u64).try_into().unwrap_or(usize::MAX);
        // Each block is read once, so a cache would only take memory.
        let options = OpenOptions { block_cache_bytes: 0, decode_output_bytes, ..OpenOptions::default() };
        let file = TiffFile::from_bytes_with_options(bytes, options).map_err(malformed)?;
        let ifd = file.ifd(0).map_err(malformed)?.clone();
        let layout = ifd.raster_layout().map_err(malformed)?;
        Fault::limit("cells", u64::from(ifd.width()) * u64::from(ifd.height()), most_cells)?;
        Ok(Self { file, path: input.path, ifd, layout })
    }

    /// The bands, but for a last one of transparency.
    pub fn band_count(&self) -> usize {
        let last = self.ifd.extra_samples().ok().and_then(|mut extras| extras.pop());
        let has_alpha = matches!(last, Some(ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha));
        (self.layout.samples_per_pixel - usize::from(has_alpha)).max(1)
    }

    /// The band at `index`. Under a palette its numbers are the classes, and not their colours.
    pub fn band(&self, index: usize, meaning: impl Meaning) -> Result<Band> {
        let projection = georeference::projection(&self.ifd, &self.path)?;
        let placed = georeference::grid(&self.ifd, projection.as_ref(), &self.path)?;
        let grid = placed.unwrap_or(Grid::of_pixels(self.ifd.height(), self.ifd.width()));

        let mut values = self.numbers(&self.ifd, index)?;
        if let Some(nodata) = self.nodata(index)? {
            values
                .par_iter_mut()
                .filter(|value| is_nodata(**value, nodata))
                .for_each(|value| *value = f64::NAN);
            self.blank_absent_blocks(index, &mut values);
        }
        for mask in self.masks(index)? {
            values
                .iter_mut()
                .zip(mask)
                .filter(|(_, shown)| *shown == 0.0)
                .for_each(|(value, _)| *value = f64::NAN);
        }

        let mut notes = Vec::new();
        let scale = self.metadata(index, "scale").unwrap_or(1.0);
        let offset = self.metadata(index, "offset").unwrap_or(0.0);
        if (scale, offset) != (1.0, 0.0) {
            values.par_iter_mut().for_each(|value| *value = *value * scale + offset);
            notes.push(
                format!("each cell is its stored number times {scale} plus {offset}, as the file says")
                    .into(),
            );
        }
        if let pages @ 1.. = self.others().filter(|(kind, _)| PAGE.contains(kind)).count() {
            notes.push(message!("only the first of the file's {} pages was read", pages + 1));
        }
        for (cell, value) in values.iter_mut().enumerate().filter(|(_, value)| !value.is_nan()) {
            *value = meaning(*value)
                .map_err(|cause| Fault::InCell { cell: grid.cell_name(cell), cause: cause.into() })?;
        }
        Ok(Band { grid, is_placed: placed.is_some(), projection, values, notes })
    }

    /// The file as a picture, in grey or in colour.
    pub fn image(&self) -> Result<Image> {
        let layout = self.ifd.decoded_raster_layout().map_err(malformed)?;
        check_size(layout.height, layout.width)?;
        let values = to_numbers(&self.file.read_decoded_image_bytes(0).map_err(malformed)?, &layout)?;
        let white =
            (layout.bytes_per_sample == 2 && layout.sample_format < SIGNED).then_some(u16::MAX.into());
        Ok(Image::of_array(&[layout.height, layout.width, layout.samples_per_pixel], values, white)?)
    }

    fn numbers(&self, ifd: &Ifd, band: usize) -> Result<Vec<f64>, Fault> {
        let bytes = self.file.read_band_bytes_from_ifd(ifd, band).map_err(malformed)?;
        to_numbers(&bytes, &ifd.raster_layout().map_err(malformed)?)
    }

    /// From the file's own tag, or else from the `.aux.xml` in which ArcGIS and GDAL may keep it.
    fn nodata(&self, band: usize) -> Result<Option<f64>> {
        let mut text = self.ifd.tag(TAG_GDAL_NODATA).and_then(|tag| tag.value.as_str()).map(String::from);
        if text.is_none()
            && let Some(xml) = sidecar(&self.path, &self.suffixed("aux.xml"))?
        {
            let number = (band + 1).to_string();
            text = xml_text(&String::from_utf8_lossy(&xml), "NoDataValue", &[("band", &number)]);
        }
        let parse = |text: &str| {
            float(text.as_bytes())
                .ok_or_else(|| Fault::malformed("TIFF", "its NODATA is not a number").into())
        };
        text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(parse).transpose()
    }

    /// The extension of a file that is named by adding to this one's name, such as `tif.msk`.
    fn suffixed(&self, suffix: &str) -> String {
        format!("{}.{suffix}", self.path.extension().unwrap_or_default().display())
    }

    /// The further images of the full size, each with its kind.
    fn others(&self) -> impl Iterator<Item = (u64, &Ifd)> {
        let size = |ifd: &Ifd| (ifd.width(), ifd.height());
        let kind = |ifd: &Ifd| ifd.tag(TAG_NEW_SUBFILE_TYPE).and_then(|tag| tag.value.as_u64()).unwrap_or(0);
        self.file.ifds()[1..]
            .iter()
            .filter(move |ifd| size(ifd) == size(&self.ifd))
            .map(move |ifd| (kind(ifd), ifd))
    }

    /// The band of transparency and the mask, inside the file or beside it, where there are any. Zero hides a cell.
    fn masks(&self, band: usize) -> Result<Vec<Vec<f64>>> {
        let mut masks = Vec::new();
        if self.band_count() < self.layout.samples_per_pixel {
            masks.push(self.numbers(&self.ifd, self.band_count())?);
        }
        let outside = self.path.with_extension(self.suffixed("msk"));
        if let Some((_, ifd)) = self.others().find(|&(kind, _)| kind == MASK) {
            masks.push(self.numbers(ifd, 0)?);
        } else if outside.is_file() {
            masks.push(in_file(&outside, || {
                let mask = Self::open(Input::open(&outside)?)?;
                if (mask.layout.width, mask.layout.height) != (self.layout.width, self.layout.height) {
                    return Err(Fault::malformed("as a mask", "it has another size than its raster").into());
                }
                Ok(mask.numbers(&mask.ifd, band.min(mask.band_count() - 1))?)
            })?);
        }
        Ok(masks)
    }

    /// A sparse file leaves out the blocks that are all NODATA, and the decoder gives zeros for them.
    fn blank_absent_blocks(&self, band: usize, values: &mut [f64]) {
        let (ifd, RasterLayout { width, height, .. }) = (&self.ifd, self.layout);
        let (offsets, sizes, block_width, block_height) = match ifd.tile_width().zip(ifd.tile_height()) {
            Some((across, down)) => (ifd.tile_offsets(), ifd.tile_byte_counts(), across, down),
            None => (ifd.strip_offsets(), ifd.strip_byte_counts(), ifd.width(), ifd.rows_per_strip()),
        };
        let (block_width, block_height) = (block_width.max(1) as usize, block_height.max(1) as usize);
        let in_row = width.div_ceil(block_width);
        let in_band = in_row * height.div_ceil(block_height);
        let has_planes = self.layout.planar_configuration == 2;
        let blocks = offsets.into_iter().flatten().zip(sizes.into_iter().flatten());
        for (block, (offset, size)) in
            blocks.skip(if has_planes { band * in_band } else { 0 }).take(in_band).enumerate()
        {
            if offset == 0 || size == 0 {
                let (top, left) = (block / in_row * block_height, block % in_row * block_width);
                for row in values.chunks_mut(width).skip(top).take(block_height) {
                    row[left..width.min(left + block_width)].fill(f64::NAN);
                }
            }
        }
    }

    /// The number in `<Item sample="0" role="scale">0.1</Item>`.
    fn metadata(&self, band: usize, role: &str) -> Option<f64> {
        let xml = self.ifd.tag(TAG_GDAL_METADATA)?.value.as_str()?;
        float(xml_text(xml, "Item", &[("role", role), ("sample", &band.to_string())])?.trim().as_bytes())
    }
}

/// The text of the first element called `name` that has these `attributes`, or lies in one that has.
fn xml_text(xml: &str, name: &str, attributes: &[(&str, &str)]) -> Option<String> {
    let (mut reader, mut open) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().ok()? {
            Event::Start(element) => {
                let has = |&(key, value): &(&str, &str)| {
                    element.try_get_attribute(key).ok().flatten().is_some_and(|found| *found.value == *value)
                };
                let fits = open.last() == Some(&true) || attributes.iter().all(has);
                open.push(fits);
                if fits && element.name().as_ref() == name {
                    let Event::Text(text) = reader.read_event().ok()? else { return None };
                    return Some(text.to_string());
                }
            }
            Event::End(_) => _ = open.pop(),
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn to_numbers(bytes: &[u8], layout: &RasterLayout) -> Result<Vec<f64>, Fault> {
    fn each<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f64 + Sync) -> Vec<f64> {
        bytes.as_chunks().0.par_iter().map(|&sample| number(sample)).collect()
    }
    Ok(match (layout.sample_format, layout.bytes_per_sample) {
        (FLOAT, 4) => each(bytes, |sample| f32::from_ne_bytes(sample).into()),
        (FLOAT, 8) => each(bytes, f64::from_ne_bytes),
        (SIGNED, 1) => each(bytes, |sample| i8::from_ne_bytes(sample).into()),
        (SIGNED, 2) => each(bytes, |sample| i16::from_ne_bytes(sample).into()),
        (SIGNED, 4) => each(bytes, |sample| i32::from_ne_bytes(sample).into()),
        (SIGNED, 8) => each(bytes, |sample| i64::from_ne_bytes(sample) as f64),
        (_, 1) => each(bytes, |[sample]| sample.into()),
        (_, 2) => each(bytes, |sample| u16::from_ne_bytes(sample).into()),
        (_, 4) => each(bytes, |sample| u32::from_ne_bytes(sample).into()),
        (_, 8) => each(bytes, |sample| u64::from_ne_bytes(sample) as f64),
        _ => return Err(malformed(TiffError::UnsupportedBitsPerSample(layout.bits_per_sample))),
    })
}
