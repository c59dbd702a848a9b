//! Generated graphs and ratings to measure ctd on, and the commands of the `ctd-bench` program.
//!
//! Everything generated depends on the seed alone, not on the thread count.
//!
//! ```
//! let graph = ctd_bench::Family::Grid.generate(100, 1)?;
//! assert_eq!((graph.node_count(), graph.edge_count()), (100, 180));
//! # Ok::<(), ctd::Error>(())
//! ```

mod accuracy;
mod calibration;
pub mod commands;
mod comparison;
mod families;
mod links;
mod meter;
mod page;
mod places;
mod random;
mod ratings;

pub use accuracy::{Design, Errors, Estimator, Run, Study, Trial, Verdict};
pub use comparison::{Comparison, RECALL_AT, Scorer, Scores};
pub use families::Family;
pub use links::{LIST, LinkScores, Links, Predictor};
pub use ratings::{Rating, Ratings, RatingsShape};
