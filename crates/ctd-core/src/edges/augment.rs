//! Adding edges one at a time, each the best of all, from dense tables of R and B².
//!
//! A new edge lowers the Kirchhoff index by n c B², with c = w / (1 + wR). If x = L⁺b and y = L⁺x for its own b,
//! it changes the tables by  R ← R − c (Δx)²  and  B² ← B² − 2 Δx Δ(c y − ½ c² B² x).

use rayon::prelude::*;

use crate::exact::piece::Piece;
use crate::support::memory::MORE_MEMORY;
use crate::support::prices;
use crate::{Error, Exact, Graph, Job, Node, Pair, Result, Settings, SolverKind, Workload};

/// Entries are off by this share of the largest that the tables had when they were made.
const NOISE: f64 = 1e-14;

/// The tables are made again once the index has fallen by this factor, since the noise does not fall.
const MOST_FALL: f64 = 100.0;

/// Gains this close are a tie, which goes to the first pair.
const TIE: f64 = 1e-9;

/// The fewest pairs worth a thread's while.
const GRAIN: usize = 1 << 14;

/// One step of a greedy choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Addition {
    /// The new edge, lower node first.
    pub pair: Pair,
    /// How much it lowers the Kirchhoff index.
    pub gain: f64,
}

/// `graph` with an edge of this `weight` for each of `additions`.
pub fn with_additions(graph: &Graph, additions: &[Addition], weight: f64) -> Result<Graph> {
    if additions.is_empty() {
        return Ok(graph.clone());
    }
    graph.with_edges(&Graph::from_edges(
        additions.iter().map(|&Addition { pair: [u, v], .. }| (u, v, weight)),
    )?)
}

/// The `count` best edges of this `weight` to add to a connected graph, or as many as it lacks.
///
/// It always factors, and takes 8n² bytes and the time of n² for each step.
pub fn best_additions(
    graph: &Graph,
    count: usize,
    weight: f64,
    settings: &Settings,
    job: &Job,
) -> Result<Vec<Addition>> {
    let nodes = graph.node_count();
    let _memory = settings.memory.reserve(
        "the table of all pairs",
        (size_of::<f64>() * nodes * nodes) as u64,
        MORE_MEMORY,
    )?;
    let settings = &Settings { solver: Some(SolverKind::Cholesky), ..settings.clone() };
    // An error of 1e-12 leaves no room for a fall.
    let most_fall = (job.error / NOISE / MOST_FALL).sqrt().min(MOST_FALL);
    let mut additions: Vec<Addition> = Vec::new();
    while additions.len() < count && nodes > 2 {
        let grown = with_additions(graph, &additions, weight)?;
        let mut tables = Tables::new(&grown, weight, settings, job)?;
        let steps = count - additions.len();
        job.monitor.start(
            "choosing edges",
            steps,
            (steps * nodes * nodes / 2) as f64 * prices::augmenting::PAIR,
        )?;
        let (mut index, mut change) = (tables.index, None);
        loop {
            let Some(pair) = tables.best(change.as_ref()) else { return Ok(additions) };
            let (gain, next) = tables.add(pair);
            additions.push(Addition { pair: pair.map(|u| u as Node), gain: gain * tables.unit });
            (index, change) = (index - gain, Some(next));
            job.monitor.advance(1)?;
            if additions.len() == count || index * most_fall < tables.index {
                break;
            }
        }
    }
    Ok(additions)
}

/// One node's values with each later node.
#[derive(Default)]
struct Row {
    resistances: Vec<f64>,
    squares: Vec<f64>,
    /// The places of those that it has an edge to, ascending.
    joined: Vec<usize>,
}

/// R and B² of all pairs, in the solver's scale.
struct Tables {
    rows: Vec<Row>,
    score: Score,
    /// The resistance that 1 stands for.
    unit: f64,
    /// The Kirchhoff index when they were made.
    index: f64,
}

/// Ranks pairs by gain, so that none can win by its noise.
#[derive(Clone, Copy)]
struct Score {
    /// 1/w.
    resistance: f64,
    resistance_noise: f64,
    square_noise: f64,
}

/// What an edge does to the tables: c, x, and 2 (c y − ½ c² B² x).
struct Change {
    conductance: f64,
    potentials: Vec<f64>,
    pulls: Vec<f64>,
}

impl Score {
    #[inline(always)]
    fn of(self, resistance: f64, square: f64) -> f64 {
        (square - self.square_noise) / (resistance + self.resistance_noise + self.resistance)
    }
}

impl Row {
    /// The stretches of later nodes that it has no edge to.
    fn free(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let starts = [0].into_iter().chain(self.joined.iter().map(|place| place + 1));
        starts.zip(self.joined.iter().copied().chain([self.squares.len()])).map(|(start, end)| start..end)
    }

    #[inline(always)]
    fn update(&mut self, node: usize, change: &Change) {
        let (potential, pull) = (change.potentials[node], change.pulls[node]);
        let later = change.potentials[node + 1..].iter().zip(&change.pulls[node + 1..]);
        for ((resistance, square), (x, t)) in self.resistances.iter_mut().zip(&mut self.squares).zip(later) {
            *resistance -= change.conductance * (potential - x) * (potential - x);
            *square -= (potential - x) * (pull - t);
        }
    }

    #[inline(always)]
    fn best_score(&self, score: Score) -> f64 {
        let mut best = [f64::NEG_INFINITY; 8];
        let mut raise = |resistances: &[f64], squares: &[f64]| {
            for (best, (&resistance, &square)) in best.iter_mut().zip(resistances.iter().zip(squares)) {
                let own = score.of(resistance, square);
                *best = if own > *best { own } else { *best };
            }
        };
        for free in self.free() {
            let (resistances, last_resistances) = self.resistances[free.clone()].as_chunks::<8>();
            let (squares, last_squares) = self.squares[free].as_chunks::<8>();
            resistances.iter().zip(squares).for_each(|(resistances, squares)| raise(resistances, squares));
            raise(last_resistances, last_squares);
        }
        best.into_iter().fold(f64::NEG_INFINITY, f64::max)
    }
}

impl Tables {
    fn new(graph: &Graph, weight: f64, settings: &Settings, job: &Job) -> Result<Self> {
        let exact = Exact::new(graph, Workload::solves(2 * graph.node_count()), settings, job)?;
        let piece = exact.piece(0, job)?;
        let (mut rows, [inverse, squared]) = Self::entries(&piece, job)?;
        // From the entries of L⁺ and of its square to distances.
        rows.par_iter_mut().enumerate().with_min_len(GRAIN / inverse.len() + 1).for_each(|(u, row)| {
            for (entries, diagonal) in [(&mut row.resistances, &inverse), (&mut row.squares, &squared)] {
                let later = entries.iter_mut().zip(&diagonal[u + 1..]);
                later.for_each(|(entry, own)| *entry = diagonal[u] + own - 2.0 * *entry);
            }
        });
        for &[u, v] in graph.edges().iter().filter(|[u, v]| u != v) {
            rows[u.min(v) as usize].joined.push(u.abs_diff(v) as usize - 1);
        }
        rows.iter_mut().for_each(|row| row.joined.sort_unstable());
        let (unit, noise) =
            (piece.part().scale(), |own: &[f64]| NOISE * own.iter().copied().fold(0.0, f64::max));
        let resistance = (weight * unit).recip();
        if !(squared.iter().sum::<f64>() + resistance).is_finite() {
            return Err(Error::Overflow { what: "the gain of an edge" });
        }
        let score = Score { resistance, resistance_noise: noise(&inverse), square_noise: noise(&squared) };
        Ok(Self { rows, score, unit, index: inverse.len() as f64 * inverse.iter().sum::<f64>() })
    }

    /// The entries of L⁺ and of its square: above the diagonal, and on it.
    fn entries(piece: &Piece<'_>, job: &Job) -> Result<(Vec<Row>, [Vec<f64>; 2])> {
        let nodes = piece.len();
        let positions: Vec<_> = (0..nodes as Node).map(|node| piece.position(node)).collect();
        let (mut rows, mut diagonals) = (Vec::new(), [Vec::new(), Vec::new()]);
        piece.start(2 * nodes, job)?;
        let (width, _memory) = piece.room(nodes)?;
        for sources in positions.chunks(width) {
            let (first, width) = (rows.len(), sources.len());
            let mut currents = vec![-1.0 / nodes as f64; nodes * width];
            sources
                .iter()
                .enumerate()
                .for_each(|(column, source)| currents[source.index() * width + column] += 1.0);
            let mut once = piece.solve(&currents, width, job)?;
            once.centre();
            let mut twice = piece.solve(&once.values, width, job)?;
            twice.centre();
            for (diagonal, block) in diagonals.iter_mut().zip([&once, &twice]) {
                diagonal
                    .extend(sources.iter().enumerate().map(|(column, &source)| block.get(source, column)));
            }
            rows.par_extend((0..width).into_par_iter().with_min_len(GRAIN / nodes + 1).map(|column| {
                let later = positions[first + column + 1..].iter();
                let [resistances, squares] =
                    [&once, &twice].map(|block| later.clone().map(|&v| block.get(v, column)).collect());
                Row { resistances, squares, joined: Vec::new() }
            }));
        }
        Ok((rows, diagonals))
    }

    /// Makes the last `change`, and finds the best pair that has no edge.
    fn best(&mut self, change: Option<&Change>) -> Option<[usize; 2]> {
        let (score, simd, grain) =
            (self.score, crate::InstructionSet::default(), GRAIN / self.rows.len() + 1);
        let sweep = |(node, row): (usize, &mut Row)| {
            simd.run(
                #[inline(always)]
                || {
                    if let Some(change) = change {
                        row.update(node, change);
                    }
                    row.best_score(score)
                },
            )
        };
        let scores: Vec<f64> = self.rows.par_iter_mut().enumerate().with_min_len(grain).map(sweep).collect();
        let best = scores.iter().copied().reduce(f64::max).filter(|best| best.is_finite())?;
        let ties = |own: f64| own >= best - TIE * best.abs();
        let u = scores.into_iter().position(ties)?;
        let row = &self.rows[u];
        let place =
            row.free().flatten().find(|&place| ties(score.of(row.resistances[place], row.squares[place])))?;
        Some([u, u + 1 + place])
    }

    /// R and B² of any two nodes.
    fn get(&self, u: usize, v: usize) -> (f64, f64) {
        let Some(place) = u.abs_diff(v).checked_sub(1) else { return (0.0, 0.0) };
        let row = &self.rows[u.min(v)];
        (row.resistances[place], row.squares[place])
    }

    /// Marks an edge as present, and returns its gain and the change that it calls for.
    fn add(&mut self, [u, v]: [usize; 2]) -> (f64, Change) {
        let (joined, place) = (&mut self.rows[u].joined, v - u - 1);
        joined.insert(joined.partition_point(|&other| other < place), place);
        let (resistance, square) = self.get(u, v);
        let conductance = (resistance.max(0.0) + self.score.resistance).recip();
        let mut change = Change { conductance, potentials: Vec::new(), pulls: Vec::new() };
        for node in 0..self.rows.len() {
            // Up to a constant, x_k = ½ (R_kv − R_ku), and y follows from B² likewise.
            let (near, far) = (self.get(node, u), self.get(node, v));
            let (x, y) = ((far.0 - near.0) / 2.0, (far.1 - near.1) / 2.0);
            change.potentials.push(x);
            change.pulls.push(conductance * (2.0 * y - conductance * square * x));
        }
        (self.rows.len() as f64 * conductance * square.max(0.0), change)
    }
}
