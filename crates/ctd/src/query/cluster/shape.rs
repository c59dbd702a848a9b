//! Telling a network from a graph whose nodes lie in a space, by its edges alone.

use crate::Graph;

/// Where each point chooses K neighbours, at least this share has just K, and the mean is under this many
/// times K, since many choices are mutual. A graph that grows by K edges a node has a mean of 2K.
const SHARE_WITH_FEWEST: f64 = 0.05;
const MOST_OVER_FEWEST: f64 = 1.9;

/// With hubs, the numbers of neighbours have at least this standard deviation beside their mean.
const HUB_SPREAD: f64 = 0.8;

/// With a fringe, at least this share of the nodes are leaves. Under so many nodes that shows nothing, since even
/// a road map is then a small world.
const FRINGE: f64 = 0.01;
const LEAST_FRINGED: usize = 1000;

/// What the largest component looks like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    /// Far across, as roads and meshes are, or made of nearest neighbours.
    Spatial,
    /// A small world with hubs or a fringe.
    Network,
    /// A small world with neither.
    Unclear,
}

impl Shape {
    pub fn of(graph: &Graph) -> Self {
        let mut counts = vec![0u32; graph.node_count()];
        graph.edges().iter().filter(|[u, v]| u != v).flatten().for_each(|&end| counts[end as usize] += 1);
        let mut labels = graph.components().labels().iter();
        counts.retain(|_| labels.next() == Some(&0));
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            counts.iter().map(|&count| term(count.into())).sum::<f64>() / counts.len() as f64
        };
        let (mean, fewest) = (mean_of(&|count| count), f64::from(counts.iter().copied().min().unwrap_or(0)));
        let share_with = |neighbours: f64| mean_of(&|count| f64::from(count == neighbours));
        let is_even = mean <= MOST_OVER_FEWEST * fewest && share_with(fewest) >= SHARE_WITH_FEWEST;
        let has_hubs = mean_of(&|count| (count - mean).powi(2)).sqrt() >= HUB_SPREAD * mean;
        let has_fringe = counts.len() >= LEAST_FRINGED && share_with(1.0) >= FRINGE;
        if is_even || !graph.is_small_world() {
            Self::Spatial
        } else if has_hubs || has_fringe {
            Self::Network
        } else {
            Self::Unclear
        }
    }
}
