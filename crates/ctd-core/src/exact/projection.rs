//! Blocks of random potentials, from which sketches are made.

use rayon::prelude::*;

use super::{Exact, SolvedPart};
use crate::solver::Solver;
use crate::solver::cg::{PROBES, Probes, RoughSolves};
use crate::solver::signs::{BLOCK, Draw, Draws, Signs};
use crate::support::aligned::Aligned;
use crate::support::simd::Lanes;
use crate::{Error, Estimate, Job, Monitor, Node, Pair, Result};

/// The relative error of the first block's solves. Block j is √(j + 1) times finer, so that the bias of
/// a mean over blocks stays under a third of its sampling error, however many there are.
const ROUGHEST: f64 = 0.05;

/// Under this limit on a cut's cells, smoothing does as well.
const LEAST_CELL: usize = 64;

/// A cut leaves at least this many cells; with fewer, the sketch's errors would all move together.
const FEWEST_CELLS: usize = 8;

/// A cut must have this share of the nodes below it, since those above gain nothing.
const LEAST_BELOW: f64 = 0.8;

/// A cut through the elimination trees of factors. Energy below it is cheap to get exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cut(u32);

/// Draws blocks of potentials z such that [`Exact::unit`] · E[(bᵀz)²] = bᵀL⁺b wherever b sums to zero.
///
/// One node in each component is at zero. A potential beyond the reach of its solver, or of `f32`, is
/// not finite or has underflowed. A projector keeps its workspace, and serves one thread.
pub struct Projector<'a> {
    exact: &'a Exact,
    sources: Vec<Source<'a>>,
    potentials: Aligned<Draws>,
    monitor: Monitor,
}

/// A part with a wanted node.
struct Source<'a> {
    part: usize,
    first_place: usize,
    way: Way<'a>,
}

enum Way<'a> {
    Factor(Draw<'a>),
    Iterative(Box<RoughSolves<'a>>),
}

/// Solved currents against which rough solves are checked, for each part that iterates.
pub struct Audit(Vec<Option<Probes>>);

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
    pub fn projector(&self, wanted: &[bool], cut: Option<Cut>, monitor: &Monitor) -> Result<Projector<'_>> {
        let (mut sources, mut first_place, monitor) = (Vec::new(), 0, monitor.muted());
        for (number, part) in self.parts.iter().enumerate() {
            let wanted = &wanted[first_place..][..part.nodes().len()];
            if wanted.contains(&true) {
                let way = match &part.solver {
                    Solver::Direct(factor) => Way::Factor(factor.random_potentials(
                        wanted,
                        cut.map_or(0, |cut| cut.0),
                        monitor.clone(),
                    )),
                    Solver::Iterative(solver) => Way::Iterative(Box::new(RoughSolves::new(solver))),
                };
                sources.push(Source { part: number, first_place, way });
            }
            first_place += wanted.len();
        }
        Ok(Projector { exact: self, sources, potentials: Aligned::zeroed(first_place)?, monitor })
    }

    /// Whether any part's potentials come from rough solves, and so need an [`Audit`].
    pub fn is_rough(&self) -> bool {
        self.parts.iter().any(|part| part.solver.iterative().is_some())
    }

    /// Solves for probes: currents at [places](Self::places) that sum to zero in each component, and whose
    /// potential differences are typical of those that will be read. Their energy should be near 1.
    pub fn audit(
        &self,
        currents: impl Iterator<Item = (u32, [f64; PROBES])>,
        monitor: &Monitor,
    ) -> Result<Audit> {
        let (mut tiles, mut ends) = (Vec::new(), vec![0]);
        for part in self.parts.iter() {
            tiles.push(Aligned::<Lanes<f64, PROBES>>::zeroed(part.nodes().len())?);
            ends.push(ends[ends.len() - 1] + part.nodes().len());
        }
        let mut rows: Vec<_> = tiles.iter_mut().map(|tile| &mut **tile).collect();
        currents.for_each(|(place, current)| {
            let part = ends.partition_point(|&end| end <= place as usize) - 1;
            rows[part][place as usize - ends[part]] += Lanes(current) * self.parts[part].scale.sqrt();
        });
        let job = &Job { error: ROUGHEST, monitor: monitor.muted() };
        let solve = |(part, tile): (&SolvedPart, _)| {
            part.solver.iterative().map(|cg| cg.probes(tile, job)).transpose()
        };
        self.parts.par_iter().zip(tiles).map(solve).collect::<Result<_>>().map(Audit)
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
        let job = &job.muted();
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

    /// The bytes that one projector takes.
    pub fn projector_memory(&self) -> u64 {
        let workspace =
            |part: &SolvedPart| part.solver.iterative().map_or(0, |solver| solver.workspace_rows());
        let rows: usize = self.parts.iter().map(|part| part.nodes().len() + workspace(part)).sum();
        (rows * size_of::<Draws>()) as u64
    }
}

impl Projector<'_> {
    /// The potentials of block number `block`, by [place](Exact::places), and the relative error that
    /// `audit` has measured in them. They depend on nothing but these two and the solvers' seed.
    ///
    /// Without an audit nothing is solved for, and an iterative solver's potentials are only a guess.
    pub fn draw(&mut self, block: usize, audit: Option<&Audit>) -> Result<(&[[f32; BLOCK]], f64)> {
        let signs = Signs(self.exact.settings.seed).branch(0).branch(block as u64);
        let job = &Job { error: ROUGHEST / (1.0 + block as f64).sqrt(), monitor: self.monitor.clone() };
        let mut error = 0.0f64;
        for Source { part: number, first_place, way } in &mut self.sources {
            let (part, signs) = (&self.exact.parts[*number], signs.branch(*number as u64));
            let rows = &mut self.potentials[*first_place..][..part.nodes().len()];
            match (way, audit.and_then(|audit| audit.0[*number].as_ref())) {
                (Way::Factor(draw), _) => draw(signs, rows)?,
                (Way::Iterative(solves), None) => solves.guess(signs.branch(3), rows),
                (Way::Iterative(solves), Some(probes)) => {
                    error = error.max(solves.draw(signs, probes, rows, job)?)
                }
            }
            let ratio = (part.scale.sqrt() / self.exact.unit().sqrt()) as f32;
            if ratio != 1.0 {
                rows.iter_mut().for_each(|row| *row = *row * ratio);
            }
        }
        Ok((bytemuck::cast_slice(&self.potentials), error))
    }
}
