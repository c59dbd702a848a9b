//! NetworkX's edge attributes, such as `{'weight': 2, 'colour': 'red'}`.

use crate::table::{Profile, Schema};
use crate::text::SampleRow;

/// The field that holds them, after the two ids. Their keys stand for the columns from here on.
pub(super) const FIELD: usize = 2;

/// Two columns of ids, and one for each attribute in `rows`.
pub(super) fn schema(rows: &[SampleRow]) -> Schema {
    const MAX_KEYS: usize = 100;
    let ids = [(0, "source"), (1, "target")];
    let mut columns =
        Vec::from(ids.map(|(end, name)| Profile::of_text(name, rows.iter().map(|row| row.field(end)))));
    let seen = rows.iter().flat_map(|row| entries(row.field(FIELD).as_bytes())).map(|(key, _)| key);
    // The first rows may all be without a weight.
    for key in seen.take(MAX_KEYS * rows.len()).chain([&b"weight"[..]]) {
        let name = String::from_utf8_lossy(key);
        if columns.len() < MAX_KEYS && columns.iter().all(|column| column.name != name) {
            let values = rows.iter().filter_map(|row| value(row.field(FIELD).as_bytes(), key));
            let values = values.filter_map(|value| str::from_utf8(value).ok());
            columns.push(Profile { is_optional: true, ..Profile::of_text(&name, values) });
        }
    }
    Schema::of_attributes(columns)
}

pub(super) fn value<'a>(field: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    entries(field).find(|entry| entry.0 == key).map(|(_, value)| value)
}

/// Each key with its value's text. `np.float64(2.0)` gives `2.0`.
fn entries(field: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let inside = field.strip_prefix(b"{").unwrap_or_default();
    let (mut quote, mut depth) = (None, 0usize);
    let ends_entry = move |&byte: &u8| {
        match (quote, byte) {
            (Some(open), _) if byte == open => quote = None,
            (Some(_), _) => {}
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b',' | b'}') if depth == 0 => return true,
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        false
    };
    inside.split(ends_entry).filter_map(|entry| {
        let (key, value) = entry.split_at(memchr::memchr(b':', entry)?);
        let value = value[1..].trim_ascii();
        let wrapped =
            || value.strip_prefix(b"np.")?.strip_suffix(b")")?.splitn(2, |&byte| byte == b'(').nth(1);
        Some((unquoted(key.trim_ascii()), unquoted(wrapped().unwrap_or(value))))
    })
}

fn unquoted(text: &[u8]) -> &[u8] {
    if let [b'\'', inside @ .., b'\''] | [b'"', inside @ .., b'"'] = text { inside } else { text }
}
