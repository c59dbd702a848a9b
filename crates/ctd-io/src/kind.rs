//! The kinds of column that tables are written with.

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Node ids.
    Id,
    /// Any text.
    Text,
    /// Whole numbers.
    Integer,
    /// Real numbers.
    Float,
}
