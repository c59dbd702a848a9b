//! The planner: the one place that chooses between solves and a sketch, prices the work, and forecasts it.
//!
//! A query states its [`Demand`]. The options' [`approximation`] makes an offer for each way to meet it,
//! the [`solvers`] price those, and the cheapest becomes the query's [`Route`]. A directed graph's solvers
//! keep their own account, so [`arcs`] has only to choose between them and a sketch.

pub(crate) mod approximation;
mod arcs;
mod demand;
pub(crate) mod engine;
mod narrator;
mod part;
mod route;
mod shift;
pub(crate) mod solvers;

pub use demand::Demand;
pub use narrator::{Narrator, Remark};
pub use part::Part;
pub use route::{Query, Route, Rows};
pub use shift::Shift;
