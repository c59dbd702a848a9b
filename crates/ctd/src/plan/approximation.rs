//! What the options allow in place of solves, and the work of each way to meet a demand.

use std::sync::OnceLock;

use ctd_approx::{Size, Sketch, Stored};
use ctd_core::spectrum::LowRank;
use ctd_core::{Error, Graph, Result, Workload, prices};
use ctd_directed::AnyGraph;

use super::demand::Demand;
use crate::options::{Method, Options};

/// A stored sketch covers every node and must meet its error on edges too, which takes this many times as long.
const STORED: f64 = 2.0;

/// Where squared lengths come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Solves,
    /// A sketch that is made for each batch, and keeps no coordinates.
    Streamed,
    Stored,
    LowRank,
}

/// A way, with the work that it leaves to the solvers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer {
    pub way: Way,
    pub work: Workload,
}

#[allow(clippy::large_enum_variant, reason = "an index has just one")]
pub(crate) enum Approximation {
    None,
    Sketch(Sketching),
    LowRank { rank: usize, made: OnceLock<LowRank> },
}

pub(crate) struct Sketching {
    pub size: Size,
    /// Whether it serves even where solves would be faster.
    pub is_forced: bool,
    /// The stored sketch once it is made, or why memory does not hold it.
    pub stored: OnceLock<Result<Box<dyn Stored>>>,
}

impl Sketching {
    /// One that serves where it is faster.
    pub fn allowed(error: f64) -> Self {
        Self { size: Size::Error(error), is_forced: false, stored: OnceLock::new() }
    }

    /// The stored sketch, if there is one already.
    pub fn kept(&self) -> Option<&dyn Stored> {
        self.stored.get()?.as_deref().ok()
    }

    /// The ways open to `demand` if a sketch takes `columns`, and has `spare` bytes to be stored in.
    pub fn offers(&self, demand: &Demand, graph: &Graph, columns: usize, spare: u64) -> Vec<Offer> {
        let besides = demand.solves + demand.draws * columns as f64;
        let offer = |way, sketches: f64, values: f64| {
            let tallying = Workload::seconds(prices::tallying::VALUE * values * columns as f64);
            Offer { way, work: besides + Workload::projections(columns) * sketches + tallying }
        };
        if self.kept().is_some() {
            return vec![Offer { way: Way::Stored, work: besides }];
        }
        let mut offers = Vec::new();
        if !self.is_forced {
            offers.push(Offer { way: Way::Solves, work: demand.solves + demand.lengths });
        }
        if !demand.needs_coordinates {
            offers.push(offer(Way::Streamed, demand.batches, demand.estimates));
        }
        let may_fit = self.stored.get().is_none() && Sketch::bytes(graph, columns) <= spare;
        let would_serve = demand.estimates > 0.0 || demand.draws == Workload::default();
        if (may_fit && would_serve) || demand.needs_coordinates {
            offers.push(offer(Way::Stored, STORED, demand.estimates + graph.node_count() as f64));
        }
        offers
    }
}

impl Approximation {
    pub fn allowed_by(options: &Options, graph: &AnyGraph) -> Result<Self> {
        let size = match (options.method, options.error, options.dim, options.epsilon) {
            (Method::Cg | Method::Cholesky, ..) => return Ok(Self::None),
            (Method::LowRank, ..) if graph.is_directed() => {
                return Err(Error::Directed { what: "the method lowrank".into() });
            }
            (Method::LowRank, _, Some(rank), _) => return Ok(Self::LowRank { rank, made: OnceLock::new() }),
            (_, _, Some(dim), _) => Size::Columns(dim),
            (.., Some(epsilon)) => Size::for_all_pairs(epsilon, graph.node_count()),
            (Method::Sketch, error, ..) => Size::Error(error.unwrap_or(Size::DEFAULT_ERROR)),
            (_, Some(error), ..) if error >= Size::LEAST_ERROR => Size::Error(error),
            _ => return Ok(Self::None),
        };
        size.validate()?;
        let is_forced = options.method == Method::Sketch || matches!(size, Size::Columns(_));
        Ok(Self::Sketch(Sketching { size, is_forced, stored: OnceLock::new() }))
    }

    pub fn sketching(&self) -> Option<&Sketching> {
        if let Self::Sketch(sketching) = self { Some(sketching) } else { None }
    }

    /// The size of its sketch, or of the one that would be suggested.
    pub fn sketch_size(&self) -> Size {
        self.sketching().map_or(Size::Error(Size::DEFAULT_ERROR), |sketching| sketching.size)
    }

    /// The low-rank form, if it has been made.
    pub fn low_rank(&self) -> Option<&LowRank> {
        if let Self::LowRank { made, .. } = self { made.get() } else { None }
    }

    /// The ways open to `demand`; at least one. A sketch is taken to need `columns`, or else the usual number.
    pub fn offers(&self, demand: &Demand, graph: &Graph, columns: Option<usize>, spare: u64) -> Vec<Offer> {
        let mut offers = match self {
            Self::Sketch(sketching) if demand.has_lengths() => {
                sketching.offers(demand, graph, columns.unwrap_or(sketching.size.usual_columns()), spare)
            }
            // It calls for solvers itself, where it needs any.
            Self::LowRank { .. } if demand.has_lengths() => {
                vec![Offer { way: Way::LowRank, work: Workload::default() }]
            }
            _ => vec![Offer { way: Way::Solves, work: demand.solves + demand.lengths }],
        };
        for offer in offers.iter_mut().filter(|offer| offer.work != Workload::default()) {
            offer.work.calls = demand.batches;
        }
        offers
    }
}
