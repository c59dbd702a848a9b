//! Johnson–Lindenstrauss sketches of L⁺ with a measured error, and spectral sparsifiers.
//!
//! With random potentials z for which E[zzᵀ] = L⁺, any b that sums to zero has
//!
//! ```text
//! bᵀL⁺b = bᵀ(D⁻¹ + D⁻¹WD⁻¹)b + E[(bᵀPz)²]
//! ```
//!
//! The first term is *local* and exact. Only the second, the *remainder*, is estimated, as a mean over
//! columns of the *coordinates* Pz. The spread between the columns gives its standard error. Where
//! the pairs are known and there is a Cholesky factor, a larger part is exact: all the energy below a
//! cut of the elimination tree.
//!
//! Without a factor z comes from rough solves. Each goes on until solves for a few random sums of the
//! queries show it good enough, and what they measure is part of the error that is stated.
//!
//! A [`Sketcher`] answers known queries a block of columns at a time, and keeps none of them. A
//! [`Sketch`] stores the columns for queries to come. Most programs should use the `ctd` crate.

mod augment;
mod betweenness;
mod blocks;
mod columns;
mod criticality;
mod curvature;
mod draws;
mod embedding;
mod local;
mod margin;
mod potentials;
mod probes;
mod queries;
mod sampler;
mod saved;
mod size;
mod sketcher;
mod sparsify;
mod spread;
mod stored;
mod tally;

pub use augment::{MOST_TABULATED, augment, sketched_additions};
pub use embedding::commute_coordinates;
pub use sampler::{Sampled, Sampler};
pub use saved::SavedSketch;
pub use size::{Reached, Size};
pub use sketcher::{Host, Sketcher, Turn};
pub use sparsify::sparsify;
#[doc(hidden)]
pub use spread::{Spread, root_mean_square};
pub use stored::{Sketch, Stored, Summary};

/// The fewest items worth a thread's while.
const GRAIN: usize = 1 << 11;
