//! The potentials of random currents, in double precision, and the mean squares of their differences.
//!
//! An iterative solver finds the first block to many digits. It then finds that block again ever less roughly,
//! until no more than a small share of the error is seen in the squares, and the other blocks go as that one did.

use std::ops::Range;

use ctd_core::memory::{MORE_MEMORY, Reserved, Workers};
use ctd_core::share::{self, Columns, Join, Sums};
use ctd_core::{BLOCK, Error, Estimate, Exact, Job, Pair, Pseudoinverse, Result, memory, prefetch};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::draws::{OnSolvers, add_columns};
use crate::spread::{Spread, root_mean_square};
use crate::{GRAIN, Reached, Sampler, Size};

type Lanes = [f64; BLOCK];

/// The first block is solved to the first of these errors, and to the second if that vouches for too few squares.
const REFERENCES: [f64; 2] = [1e-8, 1e-12];

/// The roughest solves that are tried.
const ROUGHEST: f64 = 0.02;

/// The share of the error that rough solves may take, and that an unsure reference or rounding may.
const BIAS_SHARE: f64 = 0.2;
const BLUR_SHARE: f64 = 0.1;

/// A generous bound on a potential's relative rounding error.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// A pair's rows are fetched this many pairs before they are needed.
const AHEAD: usize = 8;

/// Where the random currents enter, and so what a squared difference of potentials estimates.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Signs<'a> {
    /// ±1 at each node, less its component's mean. The square is B².
    AtNodes,
    /// ±√w along each edge. The pairs are the edges at these places, and (q − √w Δz)² is the slack 1 − wR.
    AlongEdges(&'a [usize]),
}

/// A source of blocks of potentials.
pub(crate) struct Potentials<'a> {
    exact: &'a Exact,
    signs: Signs<'a>,
    /// Each node's row.
    pub places: Vec<u32>,
    /// The blocks that are solved together.
    pub together: usize,
    _memory: (Reserved, Workers),
}

/// Some consecutive blocks. Its arrays serve again for the next.
#[derive(Default)]
pub(crate) struct Wave {
    currents: Vec<Lanes>,
    /// A row for each place, with every block's lanes side by side.
    values: Vec<Lanes>,
    /// Each block's signs, a bit for each lane, by place or by edge.
    bits: Vec<Vec<u16>>,
    /// The greatest error in energy of any column.
    error: f64,
}

#[inline(always)]
fn signed(bits: u16, size: f64) -> Lanes {
    std::array::from_fn(|lane| if bits >> lane & 1 == 0 { size } else { -size })
}

impl Wave {
    #[inline(always)]
    pub fn row(&self, place: u32, block: usize) -> &Lanes {
        &self.values[place as usize * self.bits.len() + block]
    }
}

impl<'a> Potentials<'a> {
    /// Fails if memory does not hold a block beside the `kept` bytes that the caller needs.
    pub fn new(exact: &'a Exact, signs: Signs<'a>, kept: u64) -> Result<Self> {
        // A block's currents and potentials, and as much again in the solver.
        let each = (4 * size_of::<Lanes>() * exact.graph().node_count()) as u64;
        let memory = exact.budget().reserve("the sketch", kept + each / 2, MORE_MEMORY)?;
        // Only half of a worker's bytes are set aside here, since the solver asks for its own.
        let most = (exact.budget().spare() / each.max(1)).try_into().unwrap_or(usize::MAX);
        let workers = exact.budget().workers(most, each / 2);
        Ok(Self {
            exact,
            signs,
            places: exact.places(),
            together: workers.count(),
            _memory: (memory, workers),
        })
    }

    /// Solves for `blocks` to a relative `error` in energy. They depend on nothing but these and the solvers' seed.
    pub fn solve(&self, blocks: Range<usize>, error: f64, wave: &mut Wave, job: &Job) -> Result<()> {
        let (graph, count) = (self.exact.graph(), blocks.len());
        let (signs, stream) = match self.signs {
            Signs::AtNodes => (graph.node_count(), 1),
            Signs::AlongEdges(_) => (graph.edge_count(), 2),
        };
        let draw = |block: usize| {
            let key = Xoshiro256PlusPlus::seed_from_u64(self.exact.settings().seed).random::<u64>();
            let mut random = Xoshiro256PlusPlus::seed_from_u64(key ^ (stream << 56 | block as u64));
            (0..signs).map(|_| random.random()).collect()
        };
        let Wave { currents, values, bits, error: worst } = wave;
        *bits = blocks.into_par_iter().map(draw).collect();
        if values.len() != graph.node_count() * count {
            (*currents, *values) = Default::default();
            (*currents, *values) =
                (memory::zeros(graph.node_count() * count)?, memory::zeros(graph.node_count() * count)?);
        }
        match self.signs {
            Signs::AtNodes => self.at_nodes(bits, currents),
            Signs::AlongEdges(_) => self.along_edges(bits, currents),
        }
        let (mut entering, mut solved) = (currents.as_flattened(), values.as_flattened_mut());
        let solving = job.muted().with_error(error);
        *worst = 0.0;
        for part in self.exact.parts() {
            let length = part.nodes().len() * count * BLOCK;
            let (own, potentials) = (entering.split_off(..length), solved.split_off_mut(..length));
            let (own, potentials) = own.zip(potentials).expect("the parts tile the rows");
            *worst = part.solve(own, potentials, count * BLOCK, &solving)?.into_iter().fold(*worst, f64::max);
        }
        Ok(())
    }

    fn at_nodes(&self, bits: &[Vec<u16>], currents: &mut [Lanes]) {
        let components = self.exact.graph().components();
        let nodes = || self.exact.parts().iter().flat_map(|part| part.nodes());
        let labels: Vec<usize> = nodes().map(|&node| components.of(node)).collect();
        let centre = |bits: &Vec<u16>| {
            let mut sums = vec![[0.0; BLOCK]; components.count()];
            for (&label, &bits) in labels.iter().zip(bits) {
                sums[label].iter_mut().zip(signed(bits, 1.0)).for_each(|(sum, sign)| *sum += sign);
            }
            sums.iter()
                .zip(components.sizes())
                .map(|(sums, &size)| sums.map(|sum| sum / f64::from(size)))
                .collect()
        };
        let means: Vec<Vec<Lanes>> = bits.par_iter().map(centre).collect();
        currents.par_chunks_mut(bits.len()).enumerate().with_min_len(GRAIN).for_each(|(place, row)| {
            for (block, lanes) in row.iter_mut().enumerate() {
                let (signs, mean) = (signed(bits[block][place], 1.0), &means[block][labels[place]]);
                *lanes = std::array::from_fn(|lane| signs[lane] - mean[lane]);
            }
        });
    }

    fn along_edges(&self, bits: &[Vec<u16>], currents: &mut [Lanes]) {
        let graph = self.exact.graph();
        currents.fill([0.0; BLOCK]);
        for (edge, (&[u, v], weight)) in graph.edges().iter().zip(graph.weights()).enumerate() {
            for (end, size) in [(u, weight.sqrt()), (v, -weight.sqrt())].into_iter().filter(|_| u != v) {
                let row = &mut currents[self.places[end as usize] as usize * bits.len()..];
                for (lanes, bits) in row.iter_mut().zip(bits) {
                    lanes.iter_mut().zip(signed(bits[edge], size)).for_each(|(sum, current)| *sum += current);
                }
            }
        }
    }
}

/// One pair, as it is read.
#[derive(Clone, Copy)]
struct Query {
    /// Its place in the batch.
    number: u32,
    rows: [u32; 2],
    /// Brings its differences near 1, so that their fourth powers stay in range.
    factor: f64,
    /// About −2 x_u x_v, for the pair's own potentials x. The square has that term times the ends' signs, which is
    /// zero in the mean and much of the spread.
    cross: f64,
}

/// Reads the pairs in the order of their rows.
struct Reader<'a> {
    potentials: Potentials<'a>,
    queries: Vec<Query>,
}

impl<'a> Reader<'a> {
    fn new(exact: &'a Exact, signs: Signs<'a>, pairs: &[Pair]) -> Result<Self> {
        let (graph, kept) = (exact.graph(), 80 * pairs.len() as u64);
        let potentials = Potentials::new(exact, signs, kept)?;
        let adjacency = graph.adjacency();
        let query = |(number, pair): (usize, &Pair)| {
            let [u, v] = pair.map(|node| graph.degrees()[node as usize]);
            let (factor, cross) = match signs {
                Signs::AtNodes => {
                    // Two steps of Jacobi give x_u ≈ (1 − w/d_v)/d_u.
                    let weight = adjacency.weight(*pair);
                    (u.min(v), 2.0 * (1.0 - weight / u) * (1.0 - weight / v) * u.min(v) / u.max(v))
                }
                Signs::AlongEdges(edges) => (graph.weights()[edges[number]].sqrt(), 0.0),
            };
            Query {
                number: number as u32,
                rows: pair.map(|node| potentials.places[node as usize]),
                factor,
                cross,
            }
        };
        let mut queries: Vec<Query> = pairs.par_iter().enumerate().with_min_len(GRAIN).map(query).collect();
        queries.par_sort_unstable_by_key(|query| (query.rows[0].min(query.rows[1]), query.number));
        Ok(Self { potentials, queries })
    }

    #[inline(always)]
    fn squares(&self, wave: &Wave, block: usize, query: usize) -> Lanes {
        for row in self.queries.get(query + AHEAD).iter().flat_map(|coming| coming.rows) {
            prefetch(&wave.values, row as usize * wave.bits.len() + block);
        }
        let (Query { number, rows, factor, cross }, bits) = (self.queries[query], &wave.bits[block]);
        let (own, control) = match self.potentials.signs {
            Signs::AtNodes => ([0.0; BLOCK], signed(bits[rows[0] as usize] ^ bits[rows[1] as usize], cross)),
            Signs::AlongEdges(edges) => (signed(bits[edges[number as usize]], 1.0), [0.0; BLOCK]),
        };
        let (from, to) = (wave.row(rows[0], block), wave.row(rows[1], block));
        std::array::from_fn(|lane| (own[lane] - factor * (from[lane] - to[lane])).powi(2) + control[lane])
    }

    /// Each query's mean square in the first block of `wave`.
    fn means(&self, wave: &Wave) -> Vec<f64> {
        let mean = |query| self.squares(wave, 0, query).iter().sum::<f64>() / BLOCK as f64;
        (0..self.queries.len()).into_par_iter().with_min_len(GRAIN).map(mean).collect()
    }

    /// How far a query's differences may be off in the `reference`, where their mean square is `mean`.
    fn blur(&self, reference: &Wave, query: usize, mean: f64) -> f64 {
        let Query { rows, factor, .. } = self.queries[query];
        let largest = |row| reference.row(row, 0).iter().fold(0f64, |most, z| z.abs().max(most));
        let rounding = ROUNDING * factor * (largest(rows[0]) + largest(rows[1]));
        // An error of energy e² moves a difference by at most e √R, and R ≤ √2 B.
        match self.potentials.signs {
            Signs::AtNodes => rounding + reference.error * (factor * (2.0 * mean).sqrt()).sqrt(),
            Signs::AlongEdges(_) => {
                // What rounding leaves of the strong edges' currents may all cross a weak one.
                let volume: f64 = self.potentials.exact.graph().components().volumes()[0];
                rounding + reference.error + ROUNDING * volume.sqrt() / factor
            }
        }
    }
}

/// How roughly to solve, and what that does to the squares.
#[derive(Default)]
struct Audit {
    tolerance: f64,
    /// The root mean square of their relative changes.
    bias: f64,
    /// The queries that no solve vouches for.
    spoilt: Vec<bool>,
}

impl Audit {
    /// Also adds the first `width` columns to `spread`.
    fn new(reader: &Reader<'_>, error: f64, width: usize, spread: &mut Spread, job: &Job) -> Result<Self> {
        let (potentials, count) = (&reader.potentials, reader.queries.len());
        let (mut best, mut right, mut spoilt) = (0.0, Vec::new(), Vec::new());
        let mut wave = Wave::default();
        for tolerance in REFERENCES {
            potentials.solve(0..1, tolerance, &mut wave, job)?;
            let reference = &wave;
            (best, right) = (tolerance, reader.means(reference));
            let is_sound = |i: usize| {
                let blur = 2.0 * reader.blur(reference, i, right[i]);
                blur < BLUR_SHARE * error * right[i].sqrt() && right[i].powi(2).is_normal()
            };
            spoilt = (0..count).into_par_iter().with_min_len(GRAIN).map(|i| !is_sound(i)).collect();
            // Solves for a few pairs cost less than another block.
            let are_few = spoilt.iter().filter(|&&spoilt| spoilt).count() <= BLOCK;
            if are_few || reference.error == 0.0 || tolerance == REFERENCES[1] {
                spread.add(width, |query| reader.squares(reference, 0, query));
                break;
            }
        }
        let mut tolerance = if potentials.exact.is_rough() { ROUGHEST } else { best };
        while tolerance > best {
            potentials.solve(0..1, tolerance, &mut wave, job)?;
            let rough = reader.means(&wave);
            let changes = (0..count).map(|i| if spoilt[i] { 0.0 } else { rough[i] / right[i] - 1.0 });
            let (bias, allowed) = (root_mean_square(changes), BIAS_SHARE * error);
            if bias <= allowed {
                return Ok(Self { tolerance, bias, spoilt });
            }
            tolerance *= (allowed / bias / 2.0).max(0.01);
        }
        Ok(Self { tolerance: best, bias: 0.0, spoilt })
    }
}

/// One machine makes it for all.
impl Sums for Audit {
    fn joins(&self) -> Vec<Join> {
        vec![Join::Append; 2]
    }

    fn clear(&mut self) {
        *self = Self::default();
    }

    fn to_columns(&self) -> Columns {
        vec![vec![self.tolerance, self.bias], self.spoilt.iter().map(|&spoilt| f64::from(spoilt)).collect()]
    }

    fn absorb(&mut self, columns: &[Vec<f64>]) {
        let spoilt = columns[1].iter().map(|&flag| flag > 0.0).collect();
        *self = Self { tolerance: columns[0][0], bias: columns[0][1], spoilt };
    }
}

/// The root mean squares of a batch of pairs' differences.
pub(crate) struct Lengths {
    /// Unknown where solves must answer.
    pub values: Vec<Estimate>,
    /// For the lengths, whose squares are twice as far off.
    pub reached: Reached,
}

impl Sampler<'_> {
    /// B, or the root of the slack, for each of `pairs`; none if solves that take `rival` seconds are to answer.
    pub(crate) fn lengths(
        &self,
        signs: Signs<'_>,
        pairs: &[Pair],
        rival: f64,
        job: &Job,
    ) -> Result<Option<Lengths>> {
        let is_beaten = |columns| self.may_solve && rival <= self.seconds_to_draw(pairs.len(), columns);
        if pairs.is_empty() || is_beaten(self.usual_length_columns()) {
            return Ok(None);
        }
        let reader = match Reader::new(self.exact, signs, pairs) {
            Err(Error::Memory { .. }) if self.may_solve => return Ok(None),
            reader => reader?,
        };
        let mut wanted = self.size.first_columns();
        let usual_error = match self.size {
            Size::Error(error) => 2.0 * error,
            Size::Columns(count) => (2.0 / count as f64).sqrt(),
        };
        let mut spread = Spread::new(pairs.len());
        let (task, mut audit) = ("checking the sketch's solves", Audit::default());
        let detail = (OnSolvers(self.exact), signs, pairs);
        share::added((task, detail), 0..1, &mut (&mut audit, &mut spread), job, |(audit, spread), _| {
            job.monitor.start(task, 1, self.seconds_to_draw(pairs.len(), 4 * BLOCK))?;
            **audit = Audit::new(&reader, usual_error.min(0.2), wanted.min(BLOCK), spread, job)?;
            Ok(())
        })?;
        let mut wave = Wave::default();
        loop {
            add_columns(
                self.exact,
                (signs, pairs),
                spread.draws()..wanted,
                &mut spread,
                job,
                |spread, columns| {
                    let blocks = columns.start / BLOCK..columns.end.div_ceil(BLOCK);
                    job.monitor.start(
                        "sketching",
                        blocks.len(),
                        self.seconds_to_draw(pairs.len(), columns.len()),
                    )?;
                    for first in blocks.clone().step_by(reader.potentials.together) {
                        let together = first..blocks.end.min(first + reader.potentials.together);
                        reader.potentials.solve(together.clone(), audit.tolerance, &mut wave, job)?;
                        for block in 0..together.len() {
                            let width = BLOCK.min(wanted - (first + block) * BLOCK);
                            spread.add(width, |query| reader.squares(&wave, block, query));
                        }
                        job.monitor.advance(together.len())?;
                    }
                    Ok(())
                },
            )?;
            let square = |i: usize| {
                let square = spread.estimate(i, audit.bias);
                (!audit.spoilt[i] && square.value > 0.0 && square.error.is_finite()).then_some(square)
            };
            let errors =
                (0..pairs.len()).map(|i| square(i).map_or(0.0, |square| square.relative_error() / 2.0));
            let reached = Reached { dim: spread.draws(), error: root_mean_square(errors) };
            let margin = || spread.margin(|i| square(i).map_or(0.0, |square| square.value.recip()));
            wanted = self.size.columns_wanted(reached.dim, reached.error, margin);
            if wanted <= reached.dim {
                let mut values = vec![Estimate::UNKNOWN; pairs.len()];
                for (i, query) in reader.queries.iter().enumerate() {
                    let unit = if matches!(signs, Signs::AtNodes) { query.factor.recip() } else { 1.0 };
                    values[query.number as usize] =
                        square(i).map_or(Estimate::UNKNOWN, |square| square.sqrt() * unit);
                }
                return Ok(Some(Lengths { values, reached }));
            }
            if is_beaten(wanted - reached.dim) {
                return Ok(None);
            }
        }
    }

    /// The columns that lengths usually take: those of the root of a Gaussian's mean square.
    pub(crate) fn usual_length_columns(&self) -> usize {
        match self.size {
            Size::Error(error) => self.size.first_columns().max((0.5 / (error * error)) as usize),
            Size::Columns(count) => count,
        }
    }

    /// The predicted seconds on one core to solve for `columns` and add them to `pairs`.
    pub(crate) fn seconds_to_draw(&self, pairs: usize, columns: usize) -> f64 {
        self.exact.seconds(Self::column_work(pairs) * columns as f64)
    }
}
