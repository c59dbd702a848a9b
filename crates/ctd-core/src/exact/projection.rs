//! Blocks of random potentials, from which sketches are made.

use super::Exact;
use crate::aligned::Aligned;
use crate::solver::signs::{BLOCK, Draw, Draws, Signs};
use crate::{Error, Estimate, Job, Node, Pair, Result};

/// Under this limit on a cut's cells, smoothing does as well.
const LEAST_CELL: usize = 64;

/// A cut leaves at least this many cells; with fewer, the sketch's errors would all move together.
const FEWEST_CELLS: usize = 8;

/// A cut must have this share of the nodes below it, since those above gain nothing.
const LEAST_BELOW: f64 = 0.8;

/// A cut through the elimination trees of factors. Energy below it is cheap to get exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut(u32);

/// Draws blocks of potentials z such that [`Exact::unit`] · E[(bᵀz)²] = bᵀL⁺b wherever b sums to zero.
///
/// One node in each component is at zero. A potential beyond the reach of its solver, or of `f32`, is
/// not finite or has underflowed. A projector keeps its workspace, and serves one thread.
pub struct Projector<'a> {
    exact: &'a Exact,
    /// For each part with a wanted node: its number, its first place and its solver's way to draw.
    draws: Vec<(usize, usize, Draw<'a>)>,
    potentials: Aligned<Draws>,
}

impl Exact {
    /// The resistance that a squared difference of 1 in random potentials stands for.
    pub fn unit(&self) -> f64 {
        self.parts.first().map_or(1.0, |part| part.scale)
    }

    /// Each node's row in a block of random potentials. Neighbours tend to have nearby rows.
    pub fn places(&self) -> Vec<u32> {
        let mut places = vec![0; self.graph.node_count()];
        let nodes = self.parts.iter().flat_map(|part| part.nodes());
        nodes.zip(0..).for_each(|(&node, place): (&Node, u32)| places[node as usize] = place);
        places
    }

    /// A projector for the rows that are `wanted`; other rows hold anything. With a `cut` it
    /// leaves out the [energies below](Self::energies_below) that.
    ///
    /// `job.error` bounds the relative error of its solves, in the energy norm and between far nodes.
    pub fn projector(&self, wanted: &[bool], cut: Option<Cut>, job: &Job) -> Result<Projector<'_>> {
        let (mut draws, mut start) = (Vec::new(), 0);
        let job = Job { error: job.error, monitor: job.monitor.muted() };
        for (number, part) in self.parts.iter().enumerate() {
            let wanted = &wanted[start..][..part.nodes().len()];
            if wanted.contains(&true) {
                draws.push((
                    number,
                    start,
                    part.solver.projector(wanted, cut.map_or(0, |cut| cut.0), job.clone()),
                ));
            }
            start += wanted.len();
        }
        Ok(Projector { exact: self, draws, potentials: Aligned::zeroed(start)? })
    }

    /// The highest cut below which a pair's energy takes at most `seconds`, if there is a useful one.
    pub fn cut(&self, seconds: f64) -> Option<Cut> {
        let factors: Vec<_> = self.parts.iter().map(|part| part.solver.factor()).collect::<Option<_>>()?;
        let prices = factors.first()?.cut_prices();
        let highest = (self.parts[0].nodes().len() / FEWEST_CELLS).checked_ilog2()?;
        let power = (LEAST_CELL.ilog2()..=highest).rfind(|&power| prices[power as usize].0 <= seconds)?;
        (prices[power as usize].1 >= LEAST_BELOW).then_some(Cut(1 << power))
    }

    /// The part of each pair's resistance that is spent below `cut`.
    pub fn energies_below(&self, pairs: &[Pair], cut: Cut, job: &Job) -> Result<Vec<Estimate>> {
        let job = &Job { error: job.error, monitor: job.monitor.muted() };
        self.by_part(pairs, job, &|part, pairs, job| {
            let factor =
                part.solver.factor().ok_or_else(|| Error::Invalid("only a factor has a cut".into()))?;
            Ok(factor
                .energies_below(pairs, cut.0, job)?
                .into_iter()
                .map(|energy| energy * part.scale)
                .collect())
        })
    }

    /// The bytes that one projector takes, and those that the solvers leave free.
    pub fn projector_memory(&self) -> (u64, u64) {
        let rows: usize =
            self.parts.iter().map(|part| part.nodes().len() + part.solver.workspace_rows()).sum();
        ((rows * size_of::<Draws>()) as u64, self.spare_memory)
    }
}

impl Projector<'_> {
    /// The potentials of block number `block`, by [place](Exact::places). They depend on nothing but
    /// that number, the solvers' seed and the accuracy.
    pub fn draw(&mut self, block: usize) -> Result<&[[f32; BLOCK]]> {
        let signs = Signs(self.exact.settings.seed).branch(0).branch(block as u64);
        for (number, start, draw) in &mut self.draws {
            let part = &self.exact.parts[*number];
            let rows = &mut self.potentials[*start..][..part.nodes().len()];
            draw(signs.branch(*number as u64), rows)?;
            let ratio = (part.scale.sqrt() / self.exact.unit().sqrt()) as f32;
            if ratio != 1.0 {
                rows.iter_mut().for_each(|row| *row = *row * ratio);
            }
        }
        Ok(bytemuck::cast_slice(&self.potentials))
    }
}
