//! Fields as numbers, and numbers as text.

use ctd_core::graph::Precision;

use super::Separator;
use crate::error::excerpt;
use crate::{Fault, Result};

/// Up to here a float holds every whole number.
const EXACT_WHOLE: f64 = (1u64 << 53) as f64;

/// The value of up to 19 digits with no sign and no leading zero.
#[inline(always)]
pub(crate) fn whole(field: &[u8]) -> Option<u64> {
    match (field.len(), field.first()?) {
        (2.., b'0') | (20.., _) => None,
        (length @ 4..=8, _) => {
            // Two overlapping loads put the digits at the top of a word, and three products add them up.
            let digits = |four: &[u8; 4]| u64::from(u32::from_le_bytes(*four) ^ 0x3030_3030);
            let word = digits(field.first_chunk()?) << (64 - 8 * length) | digits(field.last_chunk()?) << 32;
            if (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080 != 0 {
                return None;
            }
            let pairs = (word.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
            Some(fours.wrapping_mul(1 + (10_000 << 32)) >> 32)
        }
        _ => field
            .iter()
            .try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'))),
    }
}

/// The integer that is written exactly as `field`.
#[inline]
pub(crate) fn integer(field: &[u8]) -> Option<i64> {
    match field {
        [b'-', digits @ ..] => 0i64.checked_sub_unsigned(whole(digits).filter(|&size| size > 0)?),
        digits => whole(digits)?.try_into().ok(),
    }
}

/// The whole number in an integer's form or a float's.
#[inline]
pub(crate) fn any_whole(field: &[u8]) -> Option<i64> {
    integer(field).or_else(|| whole_float(field))
}

/// The whole number in a float's form, such as `7.0` or `7e+00`.
fn whole_float(field: &[u8]) -> Option<i64> {
    let padded = matches!(field, [b'0', b'0'..=b'9', ..]);
    let marked = field.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    as_integer(fast_float2::parse(field).ok().filter(|_| marked && !padded)?)
}

pub(crate) fn as_integer(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < EXACT_WHOLE).then_some(value as i64)
}

/// A number in a format that has no decimal commas.
#[inline(always)]
pub(crate) fn number(field: &[u8], what: &'static str) -> Result<f64, Fault> {
    fast_float2::parse(field).or_else(|_| fortran(field).ok_or_else(|| not_a_number(field, what)))
}

/// A number as Fortran writes a double: `2.5D+01`.
#[cold]
fn fortran(field: &[u8]) -> Option<f64> {
    let mut text = field.to_vec();
    *text.iter_mut().find(|byte| byte.eq_ignore_ascii_case(&b'd'))? = b'e';
    fast_float2::parse(text).ok()
}

#[cold]
pub(crate) fn not_a_number(field: &[u8], what: &'static str) -> Fault {
    Fault::NotANumber { what, text: excerpt(field) }
}

#[inline(always)]
pub(crate) fn finite(value: f64, what: &'static str) -> Result<f64, Fault> {
    if value.is_finite() { Ok(value) } else { Err(Fault::NotFinite { what, value }) }
}

/// The precision of numbers that came as text: single if their fractions have no more digits than that keeps.
pub(crate) fn precision_of(values: &[f64]) -> Precision {
    const SAMPLE: usize = 1000;
    let sample = values.iter().filter(|&&value| value != 0.0).take(SAMPLE);
    let mut fractions = sample.filter(|value| value.fract() != 0.0).peekable();
    let is_single = |&value: &f64| {
        let single = value as f32;
        f64::from(single) == value || format!("{value:.8e}").parse() == Ok(value)
    };
    if fractions.peek().is_some() && fractions.all(is_single) { Precision::Single } else { Precision::Double }
}

/// A number with a decimal point or a decimal comma.
pub(crate) fn float(field: &[u8]) -> Option<f64> {
    fast_float2::parse(field).ok().or_else(|| {
        let mut pointed = field.to_vec();
        *pointed.iter_mut().find(|byte| **byte == b',')? = b'.';
        fast_float2::parse(pointed).ok()
    })
}

/// Whether `field` could be a whole number with `mark` before its last three digits.
fn may_be_grouped(field: &[u8], mark: u8) -> bool {
    match field.strip_prefix(b"-").unwrap_or(field) {
        [b'1'..=b'9', more @ .., found, a, b, c] => {
            *found == mark && more.len() <= 2 && [a, b, c].iter().all(|byte| byte.is_ascii_digit())
        }
        _ => false,
    }
}

/// Parses numbers, and remembers their decimal marks so that `1,234` is never misread.
#[derive(Default)]
pub(crate) struct Decimals {
    /// The first number with a point, and the first with a comma, each with its line.
    point: Option<(u64, String)>,
    comma: Option<(u64, String)>,
    /// Whether some comma cannot be a thousands separator.
    sure_comma: bool,
}

impl Decimals {
    #[inline(always)]
    pub fn parse(&mut self, field: &[u8], line: u64, what: &'static str) -> Result<f64, Fault> {
        if let [digit @ b'0'..=b'9'] = field {
            return Ok(f64::from(digit - b'0'));
        }
        let Ok(value) = fast_float2::parse(field) else { return self.parse_comma(field, line, what) };
        if self.point.is_none() && field.contains(&b'.') {
            self.point = Some((line, excerpt(field)));
        }
        Ok(value)
    }

    #[inline(never)]
    fn parse_comma(&mut self, field: &[u8], line: u64, what: &'static str) -> Result<f64, Fault> {
        let value = float(field).ok_or_else(|| not_a_number(field, what))?;
        self.comma.get_or_insert_with(|| (line, excerpt(field)));
        self.sure_comma |= !may_be_grouped(field, b',');
        Ok(value)
    }

    /// Takes in the marks of a chunk that follows `lines` lines.
    pub fn absorb(&mut self, later: Self, lines: u64) {
        let shifted = |(line, text)| (lines + line, text);
        self.point = self.point.take().or(later.point.map(shifted));
        self.comma = self.comma.take().or(later.comma.map(shifted));
        self.sure_comma |= later.sure_comma;
    }

    /// Fails if a mark may have separated thousands. Semicolons between fields vouch for decimal commas.
    pub fn check(self, separator: Separator) -> Result<()> {
        let Some(comma) = self.comma else { return Ok(()) };
        let (line, text) = match self.point {
            Some(point) if self.sure_comma && may_be_grouped(point.1.as_bytes(), b'.') => point,
            None if self.sure_comma || separator == Separator::Semicolon => return Ok(()),
            _ => comma,
        };
        Err(Fault::AmbiguousNumber { text }.on_line(line))
    }
}

#[inline]
pub(crate) fn push_integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The shortest text that reads back as `value`, and as a float: `32.0`, `0.1`, `inf`, `nan`.
#[inline]
pub(crate) fn push_float(out: &mut Vec<u8>, value: f64) {
    let mut buffer = zmij::Buffer::new();
    let text = match value {
        0.0 => "0.0",
        f64::INFINITY => "inf",
        f64::NEG_INFINITY => "-inf",
        _ if value.is_nan() => "nan",
        _ => buffer.format_finite(value),
    };
    out.extend_from_slice(text.as_bytes());
}

/// The same, but a whole number looks like an integer: `32`.
#[inline]
pub(crate) fn push_number(out: &mut Vec<u8>, value: f64) {
    push_float(out, value);
    if out.ends_with(b".0") {
        out.truncate(out.len() - 2);
    }
}
