//! What the first bytes of a file say that it is.

use crate::source::{Input, bytes_of, decoded};
use crate::{Fault, Format};

/// The first bytes of binary formats.
const SIGNATURES: [(&[u8], Format); 9] = [
    (b"PAR1\x15", Format::Parquet),
    (b"PK\x03\x04", Format::Npz),
    (b"\x93NUMPY", Format::Npy),
    (b"\x89PNG", Format::Image),
    (b"\xff\xd8\xff", Format::Jpeg),
    (b"II*\0", Format::GeoTiff),
    (b"MM\0*", Format::GeoTiff),
    (b"II+\0", Format::GeoTiff),
    (b"MM\0+", Format::GeoTiff),
];

pub(crate) const fn foreign(format: &'static str, export: &'static str) -> Fault {
    Fault::Foreign { format, export }
}

/// The format of a list of ids: Parquet, or else text.
pub(crate) fn of_list(input: &Input) -> Result<Format, Fault> {
    refuse_binary(&input.head)?;
    match by_signature(input) {
        None if !["parquet", "pq"].contains(&input.extension.as_str()) => Ok(Format::EdgeList),
        None | Some(Format::Parquet) => Ok(Format::Parquet),
        Some(other) => {
            Err(Fault::malformed("as a list", format!("it is a .{other} file; write it as text or Parquet")))
        }
    }
}

pub(crate) fn by_signature(input: &Input) -> Option<Format> {
    let signed = SIGNATURES.iter().find(|(signature, _)| input.head.starts_with(signature));
    if input.path.is_dir() { Some(Format::Parquet) } else { signed.map(|&(_, format)| format) }
}

/// Names the binary formats that people bring and ctd does not read.
pub(crate) fn refuse_binary(head: &[u8]) -> Result<(), Fault> {
    const AS_PNG: &str = "save it as PNG";
    const AS_GEOTIFF: &str = "convert it to GeoTIFF with gdal_translate";
    const UNPACK: &str = "unpack it first";
    Err(match head {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Fault::EXCEL,
        _ if head.starts_with(b"MATLAB 5.0 MAT") || head.starts_with(b"MATLAB 7.3 MAT") => foreign(
            "a MATLAB file",
            "export the matrix with writematrix, or with scipy.io.loadmat and scipy.io.mmwrite",
        ),
        [0x89, b'H', b'D', b'F', ..] => foreign(
            "an HDF5 file",
            "load it with h5py or pandas, and export it with scipy.sparse.save_npz, numpy.save or to_parquet",
        ),
        _ if head.starts_with(b"ARROW1\0") => foreign("an Arrow or Feather file", "export it as Parquet"),
        _ if head.starts_with(b"SQLite format 3\0") => {
            foreign("an SQLite database", "export the table as CSV")
        }
        [0x80, 2..=5, ..] => {
            foreign("a Python pickle", "load it in Python, and hand the object to commute_time.Index")
        }
        [b'R', b'D', b'X', b'2' | b'3', b'\n', ..] | [b'X', b'\n', 0, 0, ..] => {
            foreign("an R data file", "export it with write.csv, Matrix::writeMM or igraph's write_graph")
        }
        [_, _, _, _, 0, 0, 0, 0, b'{', b'"', ..] => {
            foreign("a safetensors file", "export the array with numpy.save")
        }
        [0, 0, 0x27, 0x0a, 0, 0, ..] => foreign(
            "a shapefile",
            "export points as CSV with their x and y, or make a raster with gdal_rasterize",
        ),
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => foreign("a NetCDF file", AS_GEOTIFF),
        _ if head.starts_with(b"EHFA_HEADER_TAG\0") => foreign("an ERDAS raster", AS_GEOTIFF),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if head.contains(&0) => {
            foreign("a GIF image", AS_PNG)
        }
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => foreign("a WebP image", AS_PNG),
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => foreign("a BMP image", AS_PNG),
        [0, 0, 0, _, b'f', b't', b'y', b'p', ..] => foreign("an HEIF image or a video", AS_PNG),
        [b'7', b'z', 0xbc, 0xaf, ..] => foreign("a 7z archive", UNPACK),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => foreign("a RAR archive", UNPACK),
        [0x04, 0x22, 0x4d, 0x18, ..] => foreign("an LZ4 archive", UNPACK),
        _ => return Ok(()),
    })
}

/// The format of a raster or a picture, where a list of ids may stand too.
pub(crate) fn of_cells(input: &Input) -> Result<Option<Format>, Fault> {
    if let Some(format) = by_signature(input) {
        return Ok(matches!(format, Format::GeoTiff | Format::Image | Format::Jpeg).then_some(format));
    }
    let text = bytes_of(decoded(&input.head[..]))?;
    Ok(is_raster_start(&String::from_utf8_lossy(&text)).then_some(Format::Raster))
}

/// Whether `text` opens as an ESRI raster does.
pub(crate) fn is_raster_start(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let [first, second] = [lines.next(), lines.next()].map(|line| line.unwrap_or_default().to_lowercase());
    match first.split_whitespace().collect::<Vec<_>>()[..] {
        ["ncols", _] => true,
        ["nrows", _] => second.starts_with("ncols"),
        _ => false,
    }
}
