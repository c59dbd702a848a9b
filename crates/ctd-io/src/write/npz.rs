//! A sparse matrix as SciPy saves it.

use std::io::Write;
use std::path::Path;

use sprs::CsMat;

use super::AtomicFile;
use super::npy::{VALUES_PER_WRITE, header};
use super::output::Output;
use crate::Result;

/// The arrays of `scipy.sparse.save_npz`, uncompressed.
pub(super) fn write(path: &Path, matrix: &CsMat<f64>) -> Result<Output> {
    let mut archive = zip::ZipWriter::new(AtomicFile::create(path)?);
    let (starts, shape) = (matrix.proper_indptr(), [matrix.rows(), matrix.cols()]);
    for (name, values) in [("indices", matrix.indices()), ("indptr", &starts), ("shape", &shape)] {
        let length = [values.len()];
        match matrix.nnz().max(matrix.rows()) > i32::MAX as usize {
            true => {
                add_array(&mut archive, name, header("<i8", &length), values, |x| (x as i64).to_le_bytes())
            }
            false => {
                add_array(&mut archive, name, header("<i4", &length), values, |x| (x as i32).to_le_bytes())
            }
        }?;
    }
    add_array(&mut archive, "format", header("|S3", &[]), b"csr", |letter| [letter])?;
    add_array(&mut archive, "data", header("<f8", &[matrix.nnz()]), matrix.data(), f64::to_le_bytes)?;
    Ok(Output::Plain(archive.finish().map_err(std::io::Error::from)?))
}

fn add_array<T: Copy, const SIZE: usize>(
    archive: &mut zip::ZipWriter<AtomicFile>,
    name: &str,
    header: Vec<u8>,
    values: &[T],
    encode: impl Fn(T) -> [u8; SIZE],
) -> std::io::Result<()> {
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file(format!("{name}.npy"), options.large_file(true))?;
    archive.write_all(&header)?;
    values.chunks(VALUES_PER_WRITE).try_for_each(|values| {
        archive.write_all(Vec::from_iter(values.iter().map(|&value| encode(value))).as_flattened())
    })
}
