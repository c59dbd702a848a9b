//! NetworkX's edge attributes, such as `{'weight': 2, 'colour': 'red'}`.

/// Each key with its value's text. `np.float64(2.0)` gives `2.0`.
pub(super) fn entries(field: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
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
