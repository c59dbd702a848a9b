//! Tables as TSV, CSV and JSON Lines.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::column::{Cells, OutputRows};
use super::output::Output;
use super::{AtomicFile, Kind, Sink};
use crate::{Ids, Result};

/// A table with a separator between its fields.
pub(super) struct Delimited {
    output: Output,
    /// The header, until it is written.
    names: Option<Vec<String>>,
    fields: Fields,
}

/// How text is written so that it stays text.
struct Fields {
    separator: u8,
    /// Whether ids that would read back as comments are quoted.
    for_reading: bool,
    /// Whether any field has been kept from running as a formula.
    has_disarmed: AtomicBool,
}

impl Delimited {
    pub fn new(output: Output, separator: u8, names: Option<Vec<String>>, for_reading: bool) -> Self {
        Self { output, names, fields: Fields { separator, for_reading, has_disarmed: false.into() } }
    }

    /// Ends the table, and gives up its file uncommitted.
    pub fn into_file(mut self) -> Result<Option<AtomicFile>> {
        self.write_header()?;
        self.output.into_file()
    }

    fn write_header(&mut self) -> Result<()> {
        let Some(names) = self.names.take() else { return Ok(()) };
        let mut line = Vec::new();
        for name in names {
            let start = line.len();
            line.extend(name.bytes());
            self.fields.protect(&mut line, start);
            line.push(self.fields.separator);
        }
        end_line(&mut line);
        Ok(self.output.write(&line)?)
    }
}

impl Fields {
    /// Makes the field at `out[start..]` safe for a spreadsheet, and for reading back.
    #[inline]
    fn protect(&self, out: &mut Vec<u8>, start: usize) {
        if self.separator == b',' && is_formula(&out[start..]) {
            out.insert(start, b'\'');
            self.has_disarmed.store(true, Relaxed);
        }
        quote(out, start, self.separator, self.for_reading);
    }
}

/// Whether a spreadsheet would run a field. `-5` and `@ann` can do no harm.
#[inline]
fn is_formula(field: &[u8]) -> bool {
    match field {
        [b'=', ..] => true,
        [b'+' | b'-' | b'@', rest @ ..] => rest.iter().any(|byte| b"(|!".contains(byte)),
        _ => false,
    }
}

impl Sink for Delimited {
    fn write(&mut self, batch: &OutputRows<'_>) -> Result<()> {
        self.write_header()?;
        let (fields, text_ids) = (&self.fields, !batch.ids.are_integers());
        Ok(self.output.write_rows(batch.rows, batch.columns.len(), |row, out| {
            for cells in &batch.columns {
                let start = out.len();
                cells.push(row, batch.ids, out);
                if matches!(cells, Cells::Listed(..) | Cells::Text(_) | Cells::Kept(_))
                    || (text_ids && matches!(cells, Cells::Nodes(..)))
                {
                    fields.protect(out, start);
                }
                out.push(fields.separator);
            }
            end_line(out);
        })?)
    }

    fn notes(&self) -> Vec<String> {
        let note =
            "text that a spreadsheet would run as a formula got a leading '; other formats keep it as it is";
        Vec::from_iter(self.fields.has_disarmed.load(Relaxed).then(|| note.into()))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.into_file()?.map_or(Ok(()), AtomicFile::commit)
    }
}

/// Puts a line end in place of the last separator.
#[inline]
pub(super) fn end_line(out: &mut [u8]) {
    if let Some(last) = out.last_mut() {
        *last = b'\n';
    }
}

/// Quotes the field at `out[start..]` if it would not read back as it is.
#[inline]
fn quote(out: &mut Vec<u8>, start: usize, separator: u8, for_reading: bool) {
    let field = &out[start..];
    let special = |&byte: &u8| byte == separator || matches!(byte, b'"' | b'\n' | b'\r');
    let padded =
        matches!(field, [b' ' | b'\t', ..] | [.., b' ' | b'\t'] | [0xc2, 0xa0, ..] | [.., 0xc2, 0xa0]);
    let misleading =
        || matches!(field, [b'#' | b'%' | b'{', ..]) || field.iter().any(|byte| matches!(byte, b'\t' | b';'));
    if field.iter().any(special) || padded || (for_reading && misleading()) {
        let field = out.split_off(start);
        out.push(b'"');
        field
            .into_iter()
            .for_each(|byte| out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"'))));
        out.push(b'"');
    }
}

/// An object a line. JSON has no infinity or NaN, so they are `"inf"` and `null`.
pub(super) struct JsonLines {
    output: Output,
    /// What comes before each value, such as `,"target":`.
    keys: Vec<Vec<u8>>,
}

impl JsonLines {
    pub fn new(output: Output, names: &[String]) -> Self {
        let key = |(column, name): (usize, &String)| {
            let mut key = vec![if column == 0 { b'{' } else { b',' }];
            push_string(&mut key, |key| key.extend(name.bytes()));
            key.push(b':');
            key
        };
        Self { output, keys: names.iter().enumerate().map(key).collect() }
    }
}

impl Sink for JsonLines {
    fn write(&mut self, batch: &OutputRows<'_>) -> Result<()> {
        let keys = &self.keys;
        Ok(self.output.write_rows(batch.rows, keys.len(), |row, out| {
            for (key, cells) in keys.iter().zip(&batch.columns) {
                out.extend_from_slice(key);
                push_json(cells, row, batch.ids, out);
            }
            out.extend_from_slice(b"}\n");
        })?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.output.finish()
    }
}

fn push_json(cells: &Cells<'_>, row: usize, ids: &Ids, out: &mut Vec<u8>) {
    let is_number = match cells.kind() {
        Kind::Float if cells.float(row).is_nan() => return out.extend_from_slice(b"null"),
        Kind::Integer if cells.integer(row, ids).is_none() => return out.extend_from_slice(b"null"),
        Kind::Float => cells.float(row).is_finite(),
        Kind::Id => ids.are_integers() && cells.integer(row, ids).is_some(),
        kind => kind == Kind::Integer,
    };
    if is_number { cells.push(row, ids, out) } else { push_string(out, |out| cells.push(row, ids, out)) }
}

/// Appends what `fill` writes as a JSON string.
fn push_string(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    out.push(b'"');
    let start = out.len();
    fill(out);
    if out[start..].iter().any(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
        for byte in out.split_off(start) {
            match byte {
                b'"' | b'\\' => out.extend([b'\\', byte]),
                ..b' ' => out.extend(format!("\\u{byte:04x}").bytes()),
                _ => out.push(byte),
            }
        }
    }
    out.push(b'"');
}
