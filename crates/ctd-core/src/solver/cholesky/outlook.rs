//! What a factor will cost, before the network is ordered: ordering is itself slow where the factor is hopeless.
//!
//! The widest breadth-first level gives a guess that is good on planes and meshes, and far too high on trees
//! of cliques or around hubs. Ordering a few balls around the ground takes longer, and serves on all of them.

use rayon::prelude::*;

use super::symbolic::{Symbolic, prices_by_size};
use crate::Result;
use crate::solver::network::Edge;
use crate::solver::peel::{Peeled, peel};
use crate::solver::{Network, Prices};
use crate::support::prices::{climbing, factoring, ordering, substituting};

/// The worst price of ordering an edge holds at this many edges, and grows with this power of their number.
const WORST_AT_EDGES: f64 = 5e6;
const WORST_GROWTH: f64 = 0.7;

/// A plane's levels hold about this many times √n nodes. Wider ones mean more dimensions, and fill
/// beyond one level by the square of the excess, up to a limit.
const PLANE_WIDTH: f64 = 2.0;
const MOST_CROWDING: f64 = 16.0;

/// With a widest level of w nodes: the operations of factoring over w³, and over w² the entries of the
/// factor and those on a pair's paths. A dense factor of n nodes takes the last times n³ operations.
const LEVEL_FLOPS: f64 = 2.0;
const LEVEL_ENTRIES: f64 = 5.0;
const LEVEL_PATH_ENTRIES: f64 = 2.0;
const DENSE_FLOPS: f64 = 1.0 / 12.0;

/// The first ball has this many cycles, and each next one this many times as many: all together then take
/// at most half the time of the whole.
const FIRST_CYCLES: usize = 2000;
const GROWTH: usize = 3;

/// How long ordering and analysis take.
pub(crate) struct OrderingSeconds {
    pub usual: f64,
    pub worst: f64,
}

pub(crate) fn ordering_seconds(edges: usize) -> OrderingSeconds {
    let edges = edges as f64;
    let usual = ordering::EDGE * edges;
    let worst = ordering::WORST_EDGE * edges * (edges / WORST_AT_EDGES).powf(WORST_GROWTH);
    OrderingSeconds { usual, worst: usual.max(worst) }
}

/// Each breadth-first level separates the network, and the factor is about dense on its widest
/// separator.
pub(crate) fn guess_factor(network: &Network, peeled: &Peeled) -> Prices {
    let mut rest = peeled.rest.as_slice();
    let width =
        |&end: &u32| rest.split_off(..rest.partition_point(|&node| node < end)).map_or(0, <[u32]>::len);
    let widest = network.level_ends.iter().map(width).max().unwrap_or(0) as f64;
    let crowding =
        (widest * widest / (PLANE_WIDTH.powi(2) * peeled.rest.len() as f64)).clamp(1.0, MOST_CROWDING);
    let flops =
        (LEVEL_FLOPS * crowding * widest.powi(3)).min(DENSE_FLOPS * (peeled.rest.len() as f64).powi(3));
    prices_by_size(
        setup_without_fill(peeled) + factoring::FLOP * flops,
        climbing::GUESSED_PAIR + climbing::ENTRY * LEVEL_PATH_ENTRIES * widest * widest,
        network.len() as f64,
        LEVEL_ENTRIES * widest * widest,
    )
}

/// The prices of a factor at its best, with no entries but the edges.
pub(crate) fn best_factor(peeled: &Peeled) -> Prices {
    prices_by_size(
        setup_without_fill(peeled),
        climbing::GUESSED_PAIR,
        peeled.len() as f64,
        peeled.edges.len() as f64,
    )
}

/// The same if its fronts stay as narrow as those of a road map, so that each node costs no more than a supernode's overhead.
pub(crate) fn leanest_factor(peeled: &Peeled) -> Prices {
    Prices { setup: factoring::SUPERNODE * peeled.len() as f64, ..best_factor(peeled) }
}

fn setup_without_fill(peeled: &Peeled) -> f64 {
    factoring::GUESSED_NODE * peeled.len() as f64 + factoring::GUESSED_EDGE * peeled.edges.len() as f64
}

/// What the factor of a breadth-first ball says of the whole network's.
pub(crate) struct Look {
    /// The ball's own prices and bytes, which the whole is all but sure to exceed.
    pub least: Prices,
    pub least_bytes: u64,
    /// The prices of the whole, if they go on growing as they have.
    pub likely: Prices,
    /// The seconds that ordering the next ball, or after the last the whole, may take at worst.
    pub next_risk: f64,
}

/// The first nodes of a peeled network, with the edges among them.
#[derive(Clone, Copy)]
struct Ball {
    nodes: usize,
    edges: usize,
}

impl Ball {
    /// Its independent cycles. Fill comes from these, and a ball in an expander long has few.
    fn cycles(self) -> usize {
        (self.edges + 1).saturating_sub(self.nodes)
    }

    fn analyse(self, peeled: &Peeled) -> Result<Symbolic> {
        let is_inside = |edge: &&Edge| edge.ends.iter().all(|&end| (end as usize) < self.nodes);
        let edges = peeled.edges.par_iter().with_min_len(1 << 16).filter(is_inside).copied().collect();
        let network = Network {
            nodes: (0..self.nodes as u32).collect(),
            edges,
            grounds: vec![0],
            ..Network::default()
        };
        Symbolic::new(&network, &peel(&network))
    }
}

/// Orders ever larger balls around the ground of a connected network, one for each look that is taken.
pub(crate) fn looks(peeled: &Peeled) -> impl Iterator<Item = Result<Look>> {
    let whole = Ball { nodes: peeled.rest.len(), edges: peeled.edges.len() };
    let mut earlier = vec![0u32; whole.nodes];
    peeled.edges.iter().for_each(|&Edge { ends: [a, b], .. }| earlier[a.max(b) as usize] += 1);
    let (mut balls, mut ball, mut wanted) = (Vec::new(), Ball { nodes: 0, edges: 0 }, FIRST_CYCLES);
    for edges in earlier {
        ball = Ball { nodes: ball.nodes + 1, edges: ball.edges + edges as usize };
        if (wanted..=whole.cycles() / GROWTH).contains(&ball.cycles()) {
            balls.push(ball);
            wanted = GROWTH * ball.cycles();
        }
    }
    let mut last: Option<(Ball, Prices)> = None;
    (0..balls.len()).map(move |number| {
        let (ball, next) = (balls[number], balls.get(number + 1).unwrap_or(&whole));
        let symbolic = ball.analyse(peeled)?;
        let (least, before) = (symbolic.prices(), last);
        last = Some((ball, least));
        let grown = |price: fn(Prices) -> f64, [lowest, highest]: [f64; 2]| {
            let power = before.map_or(lowest, |(smaller, prices)| {
                (price(least) / price(prices)).log(ball.cycles() as f64 / smaller.cycles() as f64)
            });
            price(least) * (whole.cycles() as f64 / ball.cycles() as f64).powf(power.clamp(lowest, highest))
        };
        let likely = prices_by_size(
            factoring::GUESSED_NODE * peeled.order.len() as f64 + grown(|prices| prices.setup, [1.0, 3.0]),
            grown(|prices| prices.pair, [0.0, 2.0]),
            peeled.order.len() as f64,
            grown(|prices| prices.solve, [1.0, 2.0]) / substituting::ENTRY,
        );
        Ok(Look {
            least,
            least_bytes: symbolic.memory().peak(),
            likely,
            next_risk: ordering_seconds(next.edges).worst,
        })
    })
}
