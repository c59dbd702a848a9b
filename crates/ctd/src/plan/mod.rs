//! The planner: the one place that chooses between solves and a sketch, prices the work, and forecasts it.
//!
//! A query states its [`Demand`]. The options' [`approximation`] makes an offer for each way to meet it,
//! the [`solvers`] price those, and the cheapest becomes the query's [`Route`].

pub(crate) mod approximation;
mod demand;
mod narrator;
mod route;
pub(crate) mod solvers;

pub use demand::Demand;
pub use narrator::{Narrator, Remark};
pub use route::{Query, Route, Rows};
