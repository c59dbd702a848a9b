//! Adding edges one at a time to a graph that is too large for a table of all pairs.
//!
//! An edge gains n B² / (1/w + R). At each step, sketches of B and R nominate a few dozen nodes, and solves find
//! the best pair among them. The runners-up stand again, so a node that a sketch once found is not lost to its noise.

use ctd_core::edges::{self, Addition};
use ctd_core::{
    BLOCK, Error, Exact, Graph, Job, Node, Pair, Prospect, Pseudoinverse, Result, Settings, Workload, prices,
    squared_distance,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::potentials::{Potentials, Signs, Wave};
use crate::{Size, Sketch};

/// Up to this many nodes, each step is the best of all pairs.
pub const MOST_TABULATED: usize = 5000;

/// Columns in each of the two sketches, and the error in energy of those for B.
const COLUMNS: usize = 3 * BLOCK;
const ROUGH: f64 = 0.01;

/// Every node is scored against this many anchors, of which this many are random.
const ANCHORS: usize = 16;
const RANDOM_ANCHORS: usize = 6;

/// Each round has new sketches. Later steps make up for what one misses, so a short list takes several rounds a step.
const LEAST_ROUNDS: usize = 16;
const MOST_ROUNDS_A_STEP: usize = 8;

/// The best node of each of this many stretches of the solver's order makes the short list.
const STRETCHES: usize = 512;

/// Nodes that a round solves for: those nominated, and those that stand again.
const NOMINEES: usize = 32;
const RUNNERS_UP: usize = 16;

/// At most this many nominees lie within this share of B² of one another.
const MOST_ALIKE: usize = 4;
const ALIKE: f32 = 0.05;

/// The error of the gains that decide a step.
const DECIDING: f64 = 1e-2;

/// The `count` edges of this `weight` that, one at a time, lower the Kirchhoff index of a connected graph most.
///
/// Each gain is within `job.error`. There are fewer if the graph lacks fewer.
pub fn augment(
    graph: &Graph,
    count: usize,
    weight: f64,
    settings: &Settings,
    job: &Job,
) -> Result<Vec<Addition>> {
    if let components @ 2.. = graph.components().count() {
        return Err(Error::Disconnected { components });
    }
    match graph.node_count() <= MOST_TABULATED {
        true => edges::best_additions(graph, count, weight, settings, job),
        false => sketched_additions(graph, count, weight, settings, job),
    }
}

/// The work of one round, which prepares a solver of its own.
fn round_work() -> Workload {
    Workload::solves(2 * (NOMINEES + RUNNERS_UP)) + Workload::projections(4 * COLUMNS)
}

/// The same as [`augment`], from sketched candidates whatever the graph's size.
pub fn sketched_additions(
    graph: &Graph,
    count: usize,
    weight: f64,
    settings: &Settings,
    job: &Job,
) -> Result<Vec<Addition>> {
    let mut search =
        Search { weight, standing: Vec::new(), random: Xoshiro256PlusPlus::seed_from_u64(settings.seed) };
    let (mut additions, quiet) = (Vec::new(), &job.muted());
    let rounds = LEAST_ROUNDS.div_ceil(count.max(1)).min(MOST_ROUNDS_A_STEP);
    for step in 0..count {
        let grown = &edges::with_additions(graph, &additions, weight)?;
        for round in 1..=rounds {
            let settings = &Settings { seed: search.random.random(), ..settings.clone() };
            let prospect = Prospect::new(grown, None, &[round_work()], settings, quiet)?;
            if step == 0 && round == 1 {
                let scoring =
                    (grown.node_count() * ANCHORS * COLUMNS) as f64 * prices::augmenting::COORDINATE;
                let each = prospect.seconds(round_work()) + scoring;
                job.monitor.start("choosing edges", count * rounds, (count * rounds) as f64 * each)?;
            }
            let exact = &prospect.build(quiet)?;
            let Some(pair) = search.round(exact, quiet)? else { return Ok(additions) };
            if round == rounds {
                let error = job.error.min(Job::DEFAULT_ERROR) / 4.0;
                additions.push(Addition {
                    pair,
                    gain: gains(exact, &[pair], weight, &quiet.with_error(error))?[0],
                });
            }
            job.monitor.advance(1)?;
        }
    }
    Ok(additions)
}

/// What one round hands to the next.
struct Search {
    weight: f64,
    /// The ends of the best pairs so far, best first.
    standing: Vec<Node>,
    random: Xoshiro256PlusPlus,
}

impl Search {
    /// The best missing edge among new nominees and those that stand again; none if the graph is complete.
    fn round(&mut self, exact: &Exact, job: &Job) -> Result<Option<Pair>> {
        let (graph, map) = (exact.graph(), Map::new(exact, self.weight, job)?);
        // A hub is the best partner wherever R is mostly local.
        let mut anchors = graph.components().largest_by(graph.degrees().iter().copied());
        anchors.extend(self.standing.iter().take(ANCHORS - RANDOM_ANCHORS));
        anchors.resize_with(ANCHORS, || self.random.random_range(graph.nodes()));
        let mut nodes = map.nominate(&anchors);
        if self.standing.is_empty() {
            nodes = map.nominate(&nodes);
        }
        drop(map);
        nodes.append(&mut self.standing);
        let pairs = missing_among(graph, nodes);
        if pairs.is_empty() {
            return Ok(any_missing(graph));
        }
        let found = gains(exact, &pairs, self.weight, &job.with_error(DECIDING))?;
        let mut ranked: Vec<(Pair, f64)> = pairs.into_iter().zip(found).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.standing = first_distinct(ranked.iter().flat_map(|&(pair, _)| pair), RUNNERS_UP);
        Ok(Some(ranked[0].0))
    }
}

fn gains(exact: &Exact, pairs: &[Pair], weight: f64, job: &Job) -> Result<Vec<f64>> {
    let (lengths, resistances) = (exact.biharmonic(pairs, job)?, exact.resistances(pairs, job)?);
    let nodes = exact.graph().node_count() as f64;
    Ok(lengths
        .iter()
        .zip(resistances)
        .map(|(b, r)| nodes * b.value * (b.value / (weight.recip() + r.value)))
        .collect())
}

fn is_missing(graph: &Graph, [u, v]: Pair) -> bool {
    u != v && graph.adjacency().weight([u, v]) == 0.0
}

fn missing_among(graph: &Graph, mut nodes: Vec<Node>) -> Vec<Pair> {
    nodes.sort_unstable();
    nodes.dedup();
    let pairs = nodes.iter().enumerate().flat_map(|(i, &u)| nodes[i + 1..].iter().map(move |&v| [u, v]));
    pairs.filter(|&pair| is_missing(graph, pair)).collect()
}

fn any_missing(graph: &Graph) -> Option<Pair> {
    graph
        .nodes()
        .flat_map(|u| (u..graph.nodes().end).map(move |v| [u, v]))
        .find(|&pair| is_missing(graph, pair))
}

fn first_distinct(nodes: impl Iterator<Item = Node>, count: usize) -> Vec<Node> {
    let mut chosen = Vec::new();
    for node in nodes {
        if chosen.len() < count && !chosen.contains(&node) {
            chosen.push(node);
        }
    }
    chosen
}

/// Coordinates of every node whose squared distances are about B² and R, each up to a common factor.
struct Map<'a> {
    graph: &'a Graph,
    /// The nodes in the solver's order, in which neighbours lie close, and each one's place in that.
    order: &'a [Node],
    places: Vec<u32>,
    /// By place.
    biharmonic: Vec<[f32; COLUMNS]>,
    resistance: Sketch,
    /// 1/w, and what 1 stands for in squared distances of `resistance`.
    new_resistance: f64,
    unit: f64,
}

impl<'a> Map<'a> {
    fn new(exact: &'a Exact, weight: f64, job: &Job) -> Result<Self> {
        let graph = exact.graph();
        let resistance = Sketch::new(exact, Size::Columns(COLUMNS), &[], job)?;
        let potentials = Potentials::new(
            exact,
            Signs::AtNodes,
            (2 * size_of::<[f32; COLUMNS]>() * graph.node_count()) as u64,
        )?;
        let (mut biharmonic, mut scale) = (vec![[0.0; COLUMNS]; graph.node_count()], None);
        let mut wave = Wave::default();
        for first in (0..COLUMNS / BLOCK).step_by(potentials.together) {
            let blocks = first..(COLUMNS / BLOCK).min(first + potentials.together);
            potentials.solve(blocks.clone(), ROUGH, &mut wave, job)?;
            let largest =
                || graph.nodes().map(|place| wave.row(place, 0)[0].abs()).fold(f64::MIN_POSITIVE, f64::max);
            let scale = *scale.get_or_insert_with(|| largest().recip());
            biharmonic.par_iter_mut().enumerate().for_each(|(place, row)| {
                for (block, lanes) in row.as_chunks_mut().0[blocks.clone()].iter_mut().enumerate() {
                    *lanes = wave.row(place as u32, block).map(|z| (z * scale) as f32);
                }
            });
        }
        let (order, unit) = (exact.parts()[0].nodes(), resistance.summary.unit / COLUMNS as f64);
        Ok(Self {
            graph,
            order,
            places: potentials.places.clone(),
            biharmonic,
            resistance,
            new_resistance: weight.recip(),
            unit,
        })
    }

    fn squared_length(&self, [u, v]: Pair) -> f32 {
        let [from, to] = [u, v].map(|node| &self.biharmonic[self.places[node as usize] as usize]);
        squared_distance::<f32, BLOCK>(from, to)
    }

    /// A pair's gain up to a common factor, if it has no edge.
    fn score(&self, [u, v]: Pair) -> f64 {
        let far = f64::from(squared_distance::<f32, BLOCK>(self.resistance.row(u), self.resistance.row(v)));
        let resistance = self.resistance.own[u as usize] + self.resistance.own[v as usize] + self.unit * far;
        // `max` also turns what is not a number into 0.
        (f64::from(self.squared_length([u, v])) / (self.new_resistance + resistance)).max(0.0)
    }

    /// The ends of the best pairs, best first, among the first few `anchors` and their best partners.
    fn nominate(&self, anchors: &[Node]) -> Vec<Node> {
        let anchors = &anchors[..anchors.len().min(ANCHORS)];
        let best_of = |stretch: &[Node]| {
            let mut best = (0.0, stretch[0]);
            for &node in stretch {
                for &anchor in anchors {
                    let score = self.score([anchor, node]);
                    if score > best.0 && is_missing(self.graph, [anchor, node]) {
                        best = (score, node);
                    }
                }
            }
            best.1
        };
        let mut listed: Vec<Node> =
            self.order.par_chunks(self.order.len().div_ceil(STRETCHES)).map(best_of).collect();
        listed.extend(anchors);
        let mut ranked: Vec<(f64, Pair)> =
            missing_among(self.graph, listed).into_par_iter().map(|pair| (self.score(pair), pair)).collect();
        ranked.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut chosen: Vec<Node> = Vec::new();
        for (_, pair) in ranked {
            let near = ALIKE * self.squared_length(pair);
            let is_crowded = |node: Node| {
                !chosen.contains(&node)
                    && chosen.iter().filter(|&&other| self.squared_length([node, other]) < near).count()
                        >= MOST_ALIKE
            };
            if !pair.into_iter().any(is_crowded) {
                chosen = first_distinct(chosen.into_iter().chain(pair), NOMINEES);
            }
            if chosen.len() == NOMINEES {
                break;
            }
        }
        chosen
    }
}
