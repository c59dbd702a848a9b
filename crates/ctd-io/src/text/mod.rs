//! Delimited text: bytes to chunks of lines, lines to fields, and fields to numbers.

mod file;
pub(crate) mod numbers;
mod rows;
mod sample;

pub(crate) use file::TextFile;
pub(crate) use rows::{Comment, DIRECTED_MARK, Dialect, Rows, Separator, is_plain_comment};
pub(crate) use sample::{Sample, SampleRow};
