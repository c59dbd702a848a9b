//! What is known of one column before it is read: its name, its type and its first values.

use std::collections::HashSet;
use std::ops::Range;

use ctd_core::graph::Precision;

use super::vocabulary::Role;
use crate::text::numbers::float;

/// How spreadsheets, R and pandas write a missing number.
const MISSING: [&str; 9] = ["", "NA", "N/A", "#N/A", "null", "None", "-", "nan", "NaN"];

/// From 1990 to the end of 2030.
const UNIX_SECONDS: Range<f64> = 631_152_000.0..1_924_992_000.0;

pub(crate) fn is_missing(text: &str) -> bool {
    MISSING.contains(&text)
}

/// Whether all `values` are whole numbers that would be recent Unix times, in seconds or in milliseconds.
pub(crate) fn are_unix_times(values: &[f64]) -> bool {
    let in_unit =
        |unit: f64| values.iter().all(|value| value.fract() == 0.0 && UNIX_SECONDS.contains(&(value / unit)));
    !values.is_empty() && (in_unit(1.0) || in_unit(1000.0))
}

/// The type of a column in Parquet or in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// Integers that fit 64 bits with a sign.
    Integers,
    /// Integers that may not.
    Unsigned,
    /// Real numbers.
    Floats(Precision),
    /// Strings, which stay text even if they are all digits.
    Text,
    /// Dates or times.
    Times,
    /// A list of numbers in each row.
    Lists,
    /// Truth values, as 0 and 1.
    Flags,
    /// Anything else that can be written as text.
    Other,
    /// Structures that cannot.
    Nested,
    /// Nothing: every cell is blank.
    Blank,
}

/// Where a column is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// In the table.
    Table,
    /// In pandas' index. Without a name, it numbers the rows.
    Index,
    /// In the names of a table's folders.
    Partition,
}

/// What a column's first values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Empty,
    /// Numbers, or mostly numbers, none of which has a fraction.
    Whole,
    Fractions,
    Flags,
    Dates,
    Text,
    Lists,
    Nested,
}

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// Empty if it has none.
    pub name: String,
    pub role: Role,
    pub content: Content,
    /// The first values as text; a blank is empty.
    pub sample: Vec<String>,
    /// None in text.
    pub stored: Option<Stored>,
    pub origin: Origin,
    /// Whether the format lets a row leave it out, so that a blank weight is 1.
    pub is_optional: bool,
}

impl Profile {
    pub fn of_text<'a>(name: &str, sample: impl IntoIterator<Item = &'a str>) -> Self {
        let sample: Vec<String> = sample.into_iter().map(Into::into).collect();
        let (role, content) = (Role::of(name), content_of(&sample));
        Self {
            name: name.into(),
            role,
            content,
            sample,
            stored: None,
            origin: Origin::Table,
            is_optional: false,
        }
    }

    pub fn typed(name: &str, stored: Stored, origin: Origin, sample: &[String]) -> Self {
        let shown = Self::of_text(name, sample.iter().map(String::as_str));
        let content = match (stored, shown.content) {
            (Stored::Floats(_), Content::Fractions) => Content::Fractions,
            (Stored::Integers | Stored::Unsigned | Stored::Floats(_), _) => Content::Whole,
            (Stored::Times, _) | (Stored::Text, Content::Dates) => Content::Dates,
            (Stored::Text | Stored::Other, _) => Content::Text,
            (Stored::Flags, _) => Content::Flags,
            (Stored::Lists, _) => Content::Lists,
            (Stored::Nested, _) => Content::Nested,
            (Stored::Blank, _) => Content::Empty,
        };
        Self { content, stored: Some(stored), origin, ..shown }
    }

    /// A wholly empty column is not there.
    pub fn is_present(&self) -> bool {
        self.content != Content::Empty
    }

    pub fn is_numbers(&self) -> bool {
        matches!(self.content, Content::Whole | Content::Fractions)
    }

    /// Whether it has numbers, among which any text would be a mistake.
    pub fn has_a_number(&self) -> bool {
        self.is_numbers() || !self.numbers().is_empty()
    }

    pub fn numbers(&self) -> Vec<f64> {
        self.filled().filter_map(|value| float(value.as_bytes())).collect()
    }

    pub fn is_unix_times(&self) -> bool {
        self.content == Content::Whole && are_unix_times(&self.numbers())
    }

    /// Whether it rises by one from `first`, over two rows or more.
    pub fn counts_from(&self, first: u64) -> bool {
        self.sample.len() > 1
            && self.sample.iter().zip(first..).all(|(value, count)| value.parse() == Ok(count))
    }

    pub fn counts_up(&self) -> bool {
        self.counts_from(0) || self.counts_from(1)
    }

    pub fn distinct(&self) -> HashSet<&str> {
        self.filled().collect()
    }

    /// Whether some value is in both columns.
    pub fn shares_with(&self, other: &Self) -> bool {
        !self.distinct().is_disjoint(&other.distinct())
    }

    pub fn precision(&self) -> Option<Precision> {
        self.stored
            .map(|stored| if let Stored::Floats(precision) = stored { precision } else { Precision::Double })
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.sample.iter().map(String::as_str).filter(|value| !is_missing(value))
    }
}

fn content_of(sample: &[String]) -> Content {
    let filled: Vec<&String> = sample.iter().filter(|value| !is_missing(value)).collect();
    let numbers: Vec<f64> = filled.iter().filter_map(|value| float(value.as_bytes())).collect();
    if sample.iter().all(String::is_empty) {
        Content::Empty
    } else if 2 * numbers.len() > filled.len() {
        let has_fractions = numbers.iter().any(|value| value.is_finite() && value.fract() != 0.0);
        if has_fractions { Content::Fractions } else { Content::Whole }
    } else if !filled.is_empty() && filled.iter().all(|value| is_date(value)) {
        Content::Dates
    } else {
        Content::Text
    }
}

/// Whether `text` is like `2024-03-01`, `1/3/2024` or `01.03.2024`, with or without a time of day.
fn is_date(text: &str) -> bool {
    let day = text.split([' ', 'T']).next().unwrap_or_default();
    let lengths: Vec<usize> = day.split(['-', '/', '.']).take(4).map(str::len).collect();
    day.bytes().all(|byte| byte.is_ascii_digit() || b"-/.".contains(&byte))
        && matches!(lengths[..], [4, 2, 2] | [1..=2, 1..=2, 4])
}
