//! Parsers for the values of options.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

/// A parser for one of the library's enums of words, which lists them in help and completions.
macro_rules! one_of {
    ($kind:ty) => {
        $crate::values::words::<$kind>(<$kind>::ALL.iter().map(|value| value.word()))
    };
}
pub(crate) use one_of;

/// A parser for an enum whose values are `all` these words.
pub fn words<T>(all: impl Iterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = ctd::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(all).try_map(|word| word.parse::<T>())
}

/// A whole number from 1 to `most`.
pub fn count(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

/// Bytes, as in `8G`, `1.5GB` or `512MiB`. Units are powers of 1000, as in messages, or of 1024 with an `i`.
pub fn size(text: &str) -> Result<u64, &'static str> {
    const HINT: &str = "give a size such as 500M or 8G";
    let text = text.to_ascii_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix).ok_or(HINT)?;
    let bytes = number.trim().parse::<f64>().or(Err(HINT))? * base.powi(power as i32);
    if bytes >= 1.0 { Ok(bytes as u64) } else { Err(HINT) }
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_take_decimal_and_binary_units() {
        let sizes = ["8G", "1.5 gb", "512MiB", "2000", "3k"].map(|text| size(text).unwrap());
        assert_eq!(sizes, [8_000_000_000, 1_500_000_000, 512 << 20, 2000, 3000]);
        for wrong in ["", "G", "0", "-1G", "8X", "nan", "inf", "8Gé"] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
