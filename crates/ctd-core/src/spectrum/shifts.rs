//! Shifts, for eigenvalues that lie too close together for iteration, as on a path whose nodes share a hub.
//!
//! (L − σM)⁻¹M has the eigenvalues θ = 1/(λ − σ), which lie far apart if σ is just under the λ. Each shift
//! takes a factor, whose negative pivots count the eigenvalues under σ and so prove that none was passed over.

use bytemuck::cast_slice_mut;

use super::basis;
use super::block::{Block, WIDTH_STEP, gram};
use super::operator::Operator;
use super::pencil::{Pencil, Request};
use crate::solver::cholesky::outlook::{guess_factor, ordering_seconds};
use crate::solver::cholesky::{Hubless, Pattern, Shifted};
use crate::solver::{Prices, Solver};
use crate::support::simd::Lanes;
use crate::{Estimate, Job, Result};

/// The usual number of shifts, and of products with each.
const USUAL_SHIFTS: f64 = 3.0;
const USUAL_PRODUCTS: f64 = 12.0;

/// A factor that is guessed to be hopeless is ordered after all once the work at stake is this many
/// times the longest that ordering may take. The guess is wrong on such graphs as trees of cliques.
const DOUBT: f64 = 10.0;

/// A new shift leaves between these shares of the last one's distance to the eigenvalue.
const NEAREST: f64 = 1e-3;
const FARTHEST: f64 = 0.5;

/// A shift stays this share of the eigenvalue under it, which is some hundreds of roundings.
const LEAST_DISTANCE: f64 = 1e-13;

/// A shift that turns out to lie over an eigenvalue is taken this many times as far back.
const RETREAT: f64 = 8.0;

/// Factors in all. A shift gains a factor of a hundred or so, and a cluster needs a few.
const MOST_FACTORS: usize = 100;

/// The error of any solve may be this many times the one that was measured.
const MARGIN: f64 = 4.0;

/// Solves are refined if they are off by over this share of what is allowed, and by under this share of themselves.
const NEGLIGIBLE: f64 = 0.01;
const REFINABLE: f64 = 0.1;

/// L − σM, factored.
pub(super) struct Shift {
    pub sigma: f64,
    pub prices: Prices,
    factor: Shifted,
    operator: Operator<f64, WIDTH_STEP>,
}

/// How a search solves with a shift.
#[derive(Clone, Copy, Default)]
pub(super) struct Precision {
    pub refines: bool,
    /// How far a product with (L − σM)⁻¹M may be off.
    pub noise: f64,
}

impl Shift {
    /// Replaces the currents b in `tile` by (L − σM)⁻¹b.
    pub fn solve(&self, tile: &mut Block<f64>, refines: bool, job: &Job) -> Result<()> {
        let currents = refines.then(|| tile.values.to_vec());
        self.factor.solve_tile(cast_slice_mut(&mut tile.values), job)?;
        if let Some(currents) = currents {
            let fault = self.fault(tile, &currents, job)?;
            tile.values.iter_mut().zip(fault.values.iter()).for_each(|(x, fault)| *x -= fault);
        }
        Ok(())
    }

    /// The error of a solution x: (L − σM)⁻¹((L − σM)x − b).
    fn fault(&self, solution: &Block<f64>, currents: &[f64], job: &Job) -> Result<Block<f64>> {
        let mut fault = Block::zeroed(solution.rows(), WIDTH_STEP)?;
        self.operator.apply(solution, Lanes::splat(self.sigma), &mut fault);
        fault.values.iter_mut().zip(currents).for_each(|(fault, current)| *fault -= current);
        self.factor.solve_tile(cast_slice_mut(&mut fault.values), job).map(|()| fault)
    }

    /// Measures the solves on the first vectors of `block`, and refines them if `request` gains by it.
    pub fn precision(&self, pencil: &Pencil<'_>, block: &Block<f64>, request: Request) -> Result<Precision> {
        let job = &Job { monitor: pencil.monitor.muted(), ..Job::default() };
        let longest = |tile: &Block<f64>| {
            let squares = gram(&[tile], &[(tile, Some(&pencil.masses))], pencil.settings.simd);
            if squares.is_all_finite() { squares.norm_max().sqrt() } else { f64::INFINITY }
        };
        let mut tile = Block::zeroed(block.rows(), WIDTH_STEP)?;
        tile.weigh(block, 0, &pencil.masses);
        let currents = tile.values.to_vec();
        self.solve(&mut tile, false, job)?;
        let fault = self.fault(&tile, &currents, job)?;
        let (theta, noise) = (longest(&tile), MARGIN * longest(&fault));
        let excess = request.excess(noise / theta / (1.0 + self.sigma * theta).abs(), noise / theta);
        if !(excess > NEGLIGIBLE && noise < REFINABLE * theta) {
            return Ok(Precision { refines: false, noise });
        }
        tile.values.iter_mut().zip(fault.values.iter()).for_each(|(x, fault)| *x -= fault);
        drop(fault);
        Ok(Precision { refines: true, noise: MARGIN * longest(&self.fault(&tile, &currents, job)?) })
    }
}

/// How much is known of the factor. Each stage costs more than the last, and is reached only if it may pay.
enum Knowledge {
    Nothing,
    /// The seconds that must be at stake before it is ordered.
    Guessed(f64),
    Analysed(Pattern),
    Hopeless,
}

/// Decides whether shifts would pay, and makes them.
pub(super) struct Shifter<'a> {
    pencil: &'a Pencil<'a>,
    /// A factor of L, if there is one. The nodes are then in a good order already.
    factor: Option<&'a Solver>,
    count: usize,
    knowledge: Knowledge,
    factors: usize,
}

impl<'a> Shifter<'a> {
    pub fn new(pencil: &'a Pencil<'a>, solver: Option<&'a Solver>, request: Request) -> Self {
        let factor = solver.filter(|solver| solver.factor().is_some());
        Self { pencil, factor, count: request.count, knowledge: Knowledge::Nothing, factors: 0 }
    }

    /// Whether any shift has been made.
    pub fn was_used(&self) -> bool {
        self.factors > 0
    }

    /// Rules out further shifts.
    pub fn give_up(&mut self) {
        self.knowledge = Knowledge::Hopeless;
    }

    /// The bytes that shifts hold.
    pub fn memory(&self) -> u64 {
        match &self.knowledge {
            Knowledge::Analysed(pattern) => pattern.memory() + self.working_memory(),
            _ => 0,
        }
    }

    /// The operator that measures the solves, the list that it is made from, and three tiles for each solve.
    fn working_memory(&self) -> u64 {
        (48 * self.pencil.edge_count + 24 * basis::width(self.count) * self.pencil.masses.len()) as u64
    }

    /// Whether shifts fit in memory, and would take less than the `stake`: the seconds of going on without.
    pub fn would_pay(&mut self, stake: f64) -> Result<bool> {
        let (pencil, nodes) = (self.pencil, self.pencil.masses.len());
        let mut hubless = None;
        if let Knowledge::Nothing = self.knowledge {
            let price = match self.factor {
                Some(solver) => self.seconds(solver.prices()),
                // Even a factor without fill would not pay.
                None if stake < self.seconds(Prices::default()) => return Ok(false),
                None => self.guess(hubless.insert(Hubless::new(nodes, &(pencil.edges)())?)),
            };
            self.knowledge = Knowledge::Guessed(price);
        }
        if matches!(self.knowledge, Knowledge::Guessed(price) if stake >= price) {
            pencil.monitor.check()?;
            let edges = (pencil.edges)();
            let order = match (self.factor, hubless) {
                (Some(_), _) => (0..nodes as u32).collect(),
                (None, Some(hubless)) => hubless.order()?,
                (None, None) => Hubless::new(nodes, &edges)?.order()?,
            };
            let taken = basis::memory(nodes, self.count, basis::LEAST_BLOCKS) + self.working_memory();
            let pattern = Pattern::new(order, edges, pencil.settings.memory.spare().saturating_sub(taken));
            self.knowledge = pattern.map_or(Knowledge::Hopeless, Knowledge::Analysed);
        }
        Ok(matches!(&self.knowledge, Knowledge::Analysed(pattern) if stake >= self.seconds(pattern.prices())))
    }

    fn guess(&self, Hubless { network, peeled, .. }: &Hubless) -> f64 {
        let ordering = ordering_seconds(peeled.edges.len());
        let likely = ordering.usual + self.seconds(guess_factor(network, peeled));
        likely.min(DOUBT * ordering.worst)
    }

    /// The predicted seconds of the shifts to come: several at first, and then one at a time.
    fn seconds(&self, prices: Prices) -> f64 {
        let step = basis::step_seconds(self.pencil.masses.len(), basis::width(self.count), prices.column);
        (prices.setup + USUAL_PRODUCTS * step) * if self.was_used() { 1.0 } else { USUAL_SHIFTS }
    }

    /// Whether a shift could lie much nearer to the eigenvalue `next` than `sigma` does.
    pub fn can_approach(sigma: f64, next: Estimate) -> bool {
        FARTHEST * (next.value - sigma) > LEAST_DISTANCE * next.value
    }

    /// A shift between `sigma` and the `next` eigenvalue, with none under it but those `found`.
    /// `None` if shifts are ruled out or used up.
    pub fn shift(&mut self, sigma: f64, next: Estimate, found: &[Estimate]) -> Result<Option<Shift>> {
        let Knowledge::Analysed(pattern) = &mut self.knowledge else { return Ok(None) };
        let Pencil { masses, leak, settings, monitor, .. } = self.pencil;
        let job = &Job { monitor: monitor.muted(), ..Job::default() };
        let before = next.value - sigma;
        let mut distance =
            next.error.min(FARTHEST * before).max(NEAREST * before).max(LEAST_DISTANCE * next.value);
        while self.factors < MOST_FACTORS {
            self.factors += 1;
            let sigma = next.value - distance;
            let factor = pattern.factor(|node| leak - sigma * masses[node], settings, job)?;
            let known = found.iter().filter(|found| found.value - found.error < sigma).count();
            if factor.negative_eigenvalues().is_some_and(|count| count <= known + self.pencil.zeros()) {
                let operator = Operator::new(self.pencil);
                return Ok(Some(Shift { sigma, prices: pattern.prices(), factor, operator }));
            }
            distance *= RETREAT;
        }
        Ok(None)
    }
}
