//! Decodes PNG and JPEG files.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::pixels::{Image, Samples, check_size};
use crate::Fault;
use crate::source::{Stream, bytes_of};

pub(crate) fn png(stream: Stream) -> Result<Image, Fault> {
    let malformed = |error| Fault::malformed("PNG", error);
    let mut decoder = png::Decoder::new(Cursor::new(bytes_of(stream)?));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(malformed)?;
    check_size(reader.info().height as usize, reader.info().width as usize)?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut bytes).map_err(malformed)?;
    let samples = match frame.bit_depth {
        png::BitDepth::Sixteen => Samples::Numbers(
            bytes.as_chunks().0.iter().map(|&two| f64::from(u16::from_be_bytes(two)) / 257.0).collect(),
        ),
        _ => Samples::Bytes(bytes),
    };
    let (rows, columns) = (frame.height as usize, frame.width as usize);
    Ok(Image { rows, columns, channels: frame.color_type.samples(), samples, note: None })
}

pub(crate) fn jpeg(stream: Stream) -> Result<Image, Fault> {
    let malformed =
        |error: zune_jpeg::errors::DecodeErrors| Fault::malformed("JPEG", error.to_string().trim());
    // Unless it is strict, the decoder fills a file that is cut short with grey.
    let options =
        DecoderOptions::default().set_strict_mode(true).set_max_width(1 << 16).set_max_height(1 << 16);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes_of(stream)?), options);
    decoder.decode_headers().map_err(malformed)?;
    let (columns, rows) = decoder.output_dimensions().unwrap_or_default();
    check_size(rows, columns)?;
    let colours =
        if decoder.input_colorspace() == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colours));
    let (bytes, channels) = (decoder.decode().map_err(malformed)?, colours.num_components());
    if bytes.is_empty() || bytes.len() != rows * columns * channels {
        return Err(Fault::malformed("JPEG", "its pixels do not fit its size"));
    }
    Ok(match decoder.exif().and_then(|exif| orientation(exif)) {
        Some(turn @ 2..=8) => upright(&bytes, [rows, columns], channels, turn),
        _ => Image { rows, columns, channels, samples: Samples::Bytes(bytes), note: None },
    })
}

fn orientation(exif: &[u8]) -> Option<u32> {
    let exif = exif::Reader::new().read_raw(exif.to_vec()).ok()?;
    exif.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
}

/// Turns a photograph as its camera's `orientation` says, so that its rows and columns are those that a viewer shows.
fn upright(bytes: &[u8], [height, width]: [usize; 2], channels: usize, orientation: u32) -> Image {
    let is_transposed = orientation >= 5;
    let (from_bottom, from_right) =
        ([3, 4, 6, 7].contains(&orientation), [2, 3, 7, 8].contains(&orientation));
    let (rows, columns) = if is_transposed { (width, height) } else { (height, width) };
    let mut turned = Vec::with_capacity(bytes.len());
    for row in 0..rows {
        for column in 0..columns {
            let (down, across) = if is_transposed { (column, row) } else { (row, column) };
            let down = if from_bottom { height - 1 - down } else { down };
            let across = if from_right { width - 1 - across } else { across };
            turned.extend_from_slice(&bytes[(down * width + across) * channels..][..channels]);
        }
    }
    let note = Some("the photograph was turned upright, as its EXIF orientation says".into());
    Image { rows, columns, channels, samples: Samples::Bytes(turned), note }
}
