//! How well each measure predicts held-out edges, beside the usual counts of shared neighbours.
//!
//! One score tells held-out edges from random pairs, most of which are far apart and so easy. The other
//! judges the head of a node's own ranking, which is what `ctd nearest --exclude-linked` prints.

use std::collections::{BTreeMap, HashMap};

use ctd::{Error, Graph, Index, Measure, Nearest, Node, Options, Pair, Result};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::places::{Place, agreement, within};
use crate::random::Random;

/// One edge in this many is held out.
const HELD_OUT: usize = 10;

/// The most held-out edges, and unlinked pairs, that are scored. They give the AUC to about half a percent.
const PAIRS: usize = 2000;

/// The most nodes whose rankings are judged. They give the recall to about one percent.
const SOURCES: usize = 1000;

/// The length of each ranking.
pub const LIST: usize = 10;

/// A way to score a pair of nodes that share no edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predictor {
    /// The number of neighbours that they share.
    CommonNeighbours,
    /// The same, with a neighbour that has d of its own counting 1/ln d.
    AdamicAdar,
    /// One of ctd's measures.
    Walk(Measure),
}

impl Predictor {
    /// Those that are compared.
    pub const ALL: [Self; 6] = [
        Self::CommonNeighbours,
        Self::AdamicAdar,
        Self::Walk(Measure::Commute),
        Self::Walk(Measure::Amplified),
        Self::Walk(Measure::Pinv),
        Self::Walk(Measure::Cosine),
    ];

    /// Its name in a table.
    pub fn word(self) -> &'static str {
        match self {
            Self::CommonNeighbours => "common_neighbours",
            Self::AdamicAdar => "adamic_adar",
            Self::Walk(measure) => measure.word(),
        }
    }
}

/// A predictor's quality, in percent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkScores {
    /// The chance that a held-out edge scores better than a random unlinked pair.
    pub auc: f64,
    /// The share of a node's held-out neighbours among its first [`LIST`], as a mean over nodes.
    pub recall: f64,
}

/// A graph with some of its edges held out, and the samples on which predictions are judged.
#[derive(Clone, Debug)]
pub struct Links {
    /// The largest component of what is left. The other fields number the nodes as it does.
    pub train: Graph,
    /// A sample of the held-out edges.
    pub linked: Vec<Pair>,
    /// Random pairs that never shared an edge.
    pub unlinked: Vec<Pair>,
    /// A sample of the nodes that have lost neighbours, with those.
    pub lost: BTreeMap<Node, Vec<Node>>,
}

impl Links {
    /// Holds out a random tenth of the edges.
    pub fn hold_out(graph: &Graph, seed: u64) -> Result<Self> {
        let random = &mut Random::seed_from_u64(seed);
        let edges = graph.edges().iter().zip(graph.weights()).map(|(&[u, v], &weight)| (u, v, weight));
        let mut edges: Vec<_> = edges.filter(|(u, v, _)| u != v).collect();
        edges.shuffle(random);
        let (held, kept) = edges.split_at(edges.len() / HELD_OUT);
        let (train, nodes) = Graph::from_edges(kept.iter().copied())?.largest_component();
        let in_train = |node| nodes.binary_search(&node).ok().map(|place| place as Node);
        let mut linked: Vec<Pair> =
            held.iter().filter_map(|&(u, v, _)| Some([in_train(u)?, in_train(v)?])).collect();

        let mut unlinked = train.components().random_pairs(PAIRS, 1, seed);
        unlinked.retain(|pair| graph.adjacency().weight(pair.map(|end| nodes[end as usize])) == 0.0);
        if linked.is_empty() || unlinked.is_empty() {
            let reason =
                "no link can be judged: the graph needs edges that it can spare, and pairs without one";
            return Err(Error::Invalid(reason.into()));
        }

        let mut lost = BTreeMap::<_, Vec<_>>::new();
        for &[u, v] in &linked {
            lost.entry(u).or_default().push(v);
            lost.entry(v).or_default().push(u);
        }
        let mut lost = Vec::from_iter(lost);
        lost.shuffle(random);
        linked.truncate(PAIRS);
        Ok(Self { train, linked, unlinked, lost: lost.into_iter().take(SOURCES).collect() })
    }

    /// The scores of each of `predictors`. The measures come from an index with these `options`.
    pub fn scores(&self, predictors: &[Predictor], options: Options) -> Result<Vec<LinkScores>> {
        let index = Index::build(self.train.clone(), &options)?;
        let score = |&predictor: &Predictor| match predictor {
            Predictor::CommonNeighbours => Ok(self.by_neighbours(|_| 1.0)),
            Predictor::AdamicAdar => Ok(self.by_neighbours(|count| (count as f64).ln().recip())),
            Predictor::Walk(measure) => self.by_measure(&index, measure),
        };
        predictors.iter().map(score).collect()
    }

    /// The linked pairs, and then the unlinked.
    fn pairs(&self) -> Vec<Pair> {
        [&self.linked[..], &self.unlinked].concat()
    }

    fn sources(&self) -> Vec<Node> {
        self.lost.keys().copied().collect()
    }

    fn by_measure(&self, index: &Index, measure: Measure) -> Result<LinkScores> {
        let sign = if measure.is_similarity() { 1.0 } else { -1.0 };
        let merits = index.distances(&self.pairs(), measure)?.into_iter().map(|value| sign * value);
        let rows = index.nearest(&self.sources(), &query(measure))?;
        let recall = |(source, target): (&Node, &Node)| {
            f64::from(self.lost[source].contains(target)) / self.lost[source].len() as f64
        };
        Ok(self.judge(merits, rows.sources.iter().zip(&rows.targets).map(recall)))
    }

    /// Scores a pair by the `worth` of each neighbour that it shares, from that one's number of neighbours.
    fn by_neighbours(&self, worth: impl Fn(usize) -> f64 + Sync) -> LinkScores {
        let adjacency = self.train.adjacency();
        let two_steps_from = |source: Node| {
            let mut merits = HashMap::<Node, f64>::new();
            for &shared in adjacency.neighbours(source) {
                let beyond = adjacency.neighbours(shared);
                let worth = worth(beyond.len());
                for &target in beyond.iter().filter(|&&target| target != source) {
                    *merits.entry(target).or_default() += worth;
                }
            }
            merits.retain(|&target, _| adjacency.weight([source, target]) == 0.0);
            merits
        };
        let merit = |[u, v]: Pair| two_steps_from(u).get(&v).copied().unwrap_or(0.0);
        let recall = |source: Node| {
            let (ranked, lost) = (best_first(two_steps_from(source)), &self.lost[&source]);
            let mut places = Place::all(&ranked, |target| lost.contains(target));
            // Those that share no neighbour with it share the last place.
            let unlinked = self.train.node_count() - 1 - adjacency.neighbours(source).len();
            places.resize(lost.len(), Place { before: ranked.len(), tied: unlinked - ranked.len() });
            within(&places, LIST) / lost.len() as f64
        };
        let merits: Vec<f64> = self.pairs().into_par_iter().map(merit).collect();
        let recalls: Vec<f64> = self.sources().into_par_iter().map(recall).collect();
        self.judge(merits, recalls)
    }

    /// From the `merits` of the [`pairs`](Self::pairs), and terms that add up to the sum of the sources' recalls.
    fn judge(
        &self,
        merits: impl IntoIterator<Item = f64>,
        recalls: impl IntoIterator<Item = f64>,
    ) -> LinkScores {
        let ranked = best_first(merits.into_iter().enumerate());
        let places = Place::all(&ranked, |&pair| pair < self.linked.len());
        LinkScores {
            auc: 100.0 * agreement(&places, ranked.len()),
            recall: 100.0 * recalls.into_iter().sum::<f64>() / self.lost.len() as f64,
        }
    }
}

fn query(measure: Measure) -> Nearest {
    Nearest::new(LIST).exclude_linked(true).measure(measure)
}

fn best_first<T>(merits: impl IntoIterator<Item = (T, f64)>) -> Vec<(T, f64)> {
    let mut ranked = Vec::from_iter(merits);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}
