//! A social network: Chung and Lu's model, with most links kept inside communities.

use std::iter::repeat_n;
use std::ops::Range;

use ctd::{EdgeRows, Node};
use rand::RngExt;

use crate::random::{Random, draw, pareto};

/// Links drawn for each node. Repeats merge, which leaves a mean degree near eight.
const LINKS_PER_NODE: usize = 5;

/// The tail of the degrees: a density exponent of 2.4, as in measured networks.
const DEGREE_SHAPE: f64 = 1.4;

/// The tail of the communities' sizes.
const COMMUNITY_SHAPE: f64 = 1.2;

/// The size of the smallest community.
const SMALLEST_COMMUNITY: f64 = 8.0;

struct Community {
    stubs: Range<usize>,
    /// The chance that a link from here may end anywhere.
    openness: f64,
}

pub(super) fn social(nodes: usize, random: &mut Random) -> EdgeRows {
    // A node has stubs in proportion to its pull, so a uniform stub is a node drawn by pull.
    let pulls = draw(nodes, random, |_, random| {
        let pull = pareto(DEGREE_SHAPE, random).min(1.0 + nodes as f64 / 50.0);
        [(pull + random.random::<f64>()) as usize]
    });
    let (mut stubs, mut communities) = (Vec::new(), Vec::new());
    let mut members = pulls.into_iter().zip(0..);
    while members.size_hint().0 > 0 {
        let size = SMALLEST_COMMUNITY * pareto(COMMUNITY_SHAPE, random);
        let size = size.min(SMALLEST_COMMUNITY + nodes as f64 / 100.0) as usize;
        let first = stubs.len();
        stubs.extend(members.by_ref().take(size).flat_map(|(pull, node)| repeat_n::<Node>(node, pull)));
        // Beta(1, 4), whose mean is a fifth.
        let openness = 1.0 - random.random::<f64>().powf(0.25);
        communities.push(Community { stubs: first..stubs.len(), openness });
    }

    let links = LINKS_PER_NODE * nodes;
    let ends = draw(links, random, |link, random| {
        let from = (link as u64 * stubs.len() as u64 / links as u64) as usize;
        let home = &communities[communities.partition_point(|community| community.stubs.end <= from)];
        let range = if random.random_bool(home.openness) { 0..stubs.len() } else { home.stubs.clone() };
        let (u, v) = (stubs[from], stubs[random.random_range(range)]);
        (u != v).then_some([u, v])
    });
    EdgeRows { ends, ..EdgeRows::default() }
}
