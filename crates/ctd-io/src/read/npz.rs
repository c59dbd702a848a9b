//! SciPy's sparse matrices, as `save_npz` writes them in CSR, CSC or COO form.

use std::io::{Cursor, Read};

use ctd_core::graph::MAX_EDGES;
use ctd_core::{Node, Pair};
use zip::ZipArchive;

use super::counted::{Entries, check_claim};
use super::draft::Draft;
use super::matrix::SparseMatrix;
use super::npy::Array;
use crate::source::{Input, unpack_limit};
use crate::{Fault, ReadOptions, Result};

fn malformed(cause: impl ToString) -> Fault {
    Fault::malformed("as a SciPy sparse matrix", cause)
}

/// Clones share the bytes, so that arrays unpack side by side.
#[derive(Clone)]
struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    limit: u64,
}

impl Archive<'_> {
    fn array(&mut self, name: &str) -> Result<Array<impl Read>, Fault> {
        let missing = |error| malformed(format!("{name}.npy: {error}; write it with scipy.sparse.save_npz"));
        let member = self.zip.by_name(&format!("{name}.npy")).map_err(missing)?;
        Fault::limit("unpacked bytes", member.size(), self.limit as usize)?;
        Array::open(member.take(self.limit))
    }

    fn indices(&mut self, name: &str) -> Result<Vec<u32>, Fault> {
        self.array(name)?.values(index)
    }

    fn places(&mut self, format: &str, shape: [usize; 2]) -> Result<Vec<Pair>, Fault> {
        let by_rows = match format {
            "coo" if self.zip.index_for_name("coords.npy").is_some() => {
                let array = self.array("coords")?;
                let ([2, count], is_paired) = (&array.shape[..], array.column_major) else {
                    return Err(misfit());
                };
                let (count, coords) = (*count, array.values(index)?);
                let place =
                    |at| if is_paired { [2 * at, 2 * at + 1] } else { [at, count + at] }.map(|at| coords[at]);
                return Ok((0..count).map(place).collect());
            }
            "coo" => {
                let (rows, columns) = (self.indices("row")?, self.indices("col")?);
                let equal = rows.len() == columns.len();
                return equal
                    .then(|| rows.into_iter().zip(columns).map(Into::into).collect())
                    .ok_or_else(misfit);
            }
            "csr" => true,
            "csc" => false,
            other => return Err(malformed(format!("its format is {other}; save it after .tocsr()"))),
        };
        let (starts, indices) = (self.indices("indptr")?, self.indices("indices")?);
        let tiles = starts.len() == shape[usize::from(!by_rows)] + 1 && starts[0] == 0 && starts.is_sorted();
        if !tiles || starts[starts.len() - 1] as usize != indices.len() {
            return Err(misfit());
        }
        let mut places = Vec::with_capacity(indices.len());
        for (range, outer) in starts.windows(2).zip(0 as Node..) {
            let inner = indices[range[0] as usize..range[1] as usize].iter();
            places.extend(inner.map(|&inner| if by_rows { [outer, inner] } else { [inner, outer] }));
        }
        Ok(places)
    }
}

/// Anything negative or huge becomes an index that is out of range.
fn index(value: f64) -> u32 {
    if value < 0.0 { u32::MAX } else { value as u32 }
}

fn misfit() -> Fault {
    malformed("its arrays do not fit each other or its shape")
}

pub(super) fn read(input: Input, options: &ReadOptions) -> Result<Draft> {
    let whole = input.into_bytes()?;
    let bytes = whole.as_ref();
    let zip = ZipArchive::new(Cursor::new(bytes)).map_err(malformed)?;
    let mut archive = Archive { zip, limit: unpack_limit(bytes.len() as u64) };
    let format = archive.array("format")?.word()?;
    let [rows, columns] = archive.array("shape")?.values(|length| length as u64)?[..] else {
        return Err(misfit().into());
    };
    let shape = [check_claim(rows, MAX_EDGES)?, check_claim(columns, MAX_EDGES)?];

    let precision = archive.array("data")?.precision();
    let mut twin = archive.clone();
    let (ends, values) =
        rayon::join(|| archive.places(&format, shape), || twin.array("data")?.values(|value| value));
    let entries = Entries { ends: ends?, values: values? };
    let outside = |&[row, column]: &Pair| row as usize >= shape[0] || column as usize >= shape[1];
    if entries.ends.len() != entries.values.len() || entries.ends.iter().any(outside) {
        return Err(misfit().into());
    }
    SparseMatrix::new(shape, entries, precision).into_draft(options)
}
