//! How many columns a sketch has.

use ctd_core::{BLOCK, Error, Result};

/// What decides the number of columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// As many as it takes to bring the root-mean-square relative error down to this.
    Error(f64),
    /// This many.
    Columns(usize),
}

/// Fewer columns than this say too little about their own spread.
const FIRST_COLUMNS: usize = 2 * BLOCK;

/// The remainder's usual share of a resistance, on graphs that are left to conjugate gradients.
const USUAL_REMAINDER: f64 = 0.35;

/// What a sketch achieved on one batch of queries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reached {
    /// The columns used.
    pub dim: usize,
    /// The root mean square of the relative standard errors.
    pub error: f64,
}

impl Size {
    /// Under this error exact solves are the better way.
    pub const LEAST_ERROR: f64 = 0.005;

    /// The error of a sketch unless another is given.
    pub const DEFAULT_ERROR: f64 = 0.05;

    /// Several times what the least error can take.
    pub const MAX_COLUMNS: usize = 1 << 22;

    /// Enough columns that all pairs of `nodes` nodes are within 1 ± `epsilon` with probability 1 − 1/n.
    pub fn for_all_pairs(epsilon: f64, nodes: usize) -> Self {
        let columns = 6.0 * (nodes.max(2) as f64).ln() / (epsilon.powi(2) / 2.0 - epsilon.powi(3) / 3.0);
        Self::Columns(columns.ceil() as usize)
    }

    /// Fails if it is out of range.
    pub fn validate(self) -> Result<()> {
        match self {
            Self::Error(error) if !(Self::LEAST_ERROR..1.0).contains(&error) => Err(Error::Invalid(format!(
                "a sketch's error must be at least {} and under 1; for less, leave the method to auto",
                Self::LEAST_ERROR
            ))),
            Self::Columns(0) => Err(Error::Invalid("a sketch needs at least one column".into())),
            Self::Columns(count) if count > Self::MAX_COLUMNS => Err(Error::TooMany {
                what: "sketch columns",
                count: count as u64,
                limit: Self::MAX_COLUMNS as u64,
            }),
            _ => Ok(()),
        }
    }

    /// The columns that resistances usually take, for predictions before any has been drawn.
    pub fn usual_columns(self) -> usize {
        match self {
            Self::Error(error) => FIRST_COLUMNS.max((2.0 * (USUAL_REMAINDER / error).powi(2)) as usize),
            Self::Columns(count) => count,
        }
    }

    /// The columns to draw before any error is known.
    #[doc(hidden)]
    pub fn first_columns(self) -> usize {
        match self {
            Self::Error(_) => FIRST_COLUMNS,
            Self::Columns(count) => count,
        }
    }

    /// The columns wanted in all, if `drawn` have `reached` an error and need the `margin` on top.
    #[doc(hidden)]
    pub fn columns_wanted(self, drawn: usize, reached: f64, margin: impl FnOnce() -> f64) -> usize {
        match self {
            Self::Columns(count) => count,
            Self::Error(error) => {
                let wanted = drawn as f64 * margin() * (reached / error).powi(2);
                (wanted.min(Self::MAX_COLUMNS as f64).ceil() as usize).next_multiple_of(BLOCK)
            }
        }
    }

    /// About the error that it gives.
    pub fn usual_error(self) -> f64 {
        match self {
            Self::Error(error) => error,
            Self::Columns(count) => USUAL_REMAINDER * (2.0 / count as f64).sqrt(),
        }
    }
}
