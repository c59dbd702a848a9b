//! x = L⁺b for currents given at every node.

use rayon::prelude::*;

use super::{Exact, SolvedPart, job_for_part};
use crate::solver::Position;
use crate::support::memory::MORE_MEMORY;
use crate::{Error, Estimate, Graph, Job, Node, Result};

/// Currents balance if their sum is under this share of their absolute sum: rounding in a file's digits.
const IMBALANCE: f64 = 1e-9;

/// The solver aims this much beyond the error allowed: first, and if that was not enough.
const MARGINS: [f64; 2] = [1e-3, 1e-7];

/// The most columns that are solved together, and the bytes of each at a node.
const BATCH: u64 = 32;
const BYTES_PER_POTENTIAL: usize = 48;

/// Fails unless one column of `currents` is finite, and sums to zero in each component that `is_closed`.
pub(crate) fn check_balance(
    graph: &Graph,
    currents: &[f64],
    width: usize,
    column: usize,
    is_closed: impl Fn(usize) -> bool,
) -> Result<()> {
    let (components, values) = (graph.components(), || currents.iter().skip(column).step_by(width).copied());
    if let Some(value) = values().find(|value| !value.is_finite()) {
        return Err(Error::Invalid(format!("a current is {value}, but all must be finite")));
    }
    let (sums, sizes) = (components.sums(values()), components.sums(values().map(f64::abs)));
    match (0..sums.len())
        .find(|&component| is_closed(component) && sums[component].abs() > IMBALANCE * sizes[component])
    {
        None => Ok(()),
        Some(component) => {
            let node = components.labels().iter().position(|&label| label as usize == component).unwrap_or(0)
                as Node;
            Err(Error::Unbalanced { column, node, sum: sums[component] })
        }
    }
}

impl SolvedPart {
    /// Writes a solution of Lx = b to `potentials` for each column b of `currents`.
    ///
    /// Both have a row of `width` values for each of [`nodes`](Self::nodes). A component's net current
    /// leaves at its ground, where x is zero. `job.error` is the aim for the relative error in the
    /// norm √(xᵀLx), and the absolute errors reached in that norm are returned.
    pub fn solve(
        &self,
        currents: &[f64],
        potentials: &mut [f64],
        width: usize,
        job: &Job,
    ) -> Result<Vec<f64>> {
        let errors = self.solver.solve(currents, potentials, width, job)?;
        if self.scale != 1.0 {
            potentials.par_iter_mut().with_min_len(1 << 16).for_each(|potential| *potential *= self.scale);
        }
        Ok(errors.into_iter().map(|error| error * self.scale.sqrt()).collect())
    }
}

impl Exact {
    /// L⁺b for each column b of `currents`, which has a row of `width` values for each node.
    ///
    /// Each potential is within `job.error` of the largest in its column. Currents must sum to zero
    /// in every component. The bytes of the currents and of the answer are the caller's to reserve.
    pub fn solve(&self, currents: &[f64], width: usize, job: &Job) -> Result<Vec<f64>> {
        let nodes = self.graph.node_count();
        if Some(currents.len()) != nodes.checked_mul(width) {
            return Err(Error::Invalid(format!(
                "expected {width} currents for each of {nodes} nodes, got {} in all",
                currents.len()
            )));
        }
        (0..width).try_for_each(|column| check_balance(&self.graph, currents, width, column, |_| true))?;
        // Half of what is spare stays for the solvers' threads.
        let each = (BYTES_PER_POTENTIAL * nodes.max(1)) as u64;
        let together = (self.budget().spare() / 2 / each).clamp(1, BATCH);
        let _batch = self.budget().reserve("a column of potentials", together * each, MORE_MEMORY)?;
        let mut potentials = vec![0.0; currents.len()];
        let all: Vec<usize> = (0..width).collect();
        for batch in all.chunks(together as usize) {
            let (mut open, mut reached) = (batch.to_vec(), 0.0);
            for margin in MARGINS {
                let found =
                    self.solve_columns(&self.parts, currents, width, &open, &job.tightened(margin))?;
                let mut failed = Vec::new();
                for (&column, mut estimates) in open.iter().zip(found) {
                    let mut error = self.centre_column(&mut estimates);
                    if error > job.error && margin == MARGINS[1] {
                        error = self.solve_near_currents(
                            currents,
                            width,
                            column,
                            &mut estimates,
                            &job.tightened(margin),
                        )?;
                    }
                    potentials
                        .iter_mut()
                        .skip(column)
                        .step_by(width)
                        .zip(&estimates)
                        .for_each(|(x, found)| *x = found.value);
                    if error > job.error {
                        failed.push(column);
                        reached = error;
                    }
                }
                open = failed;
            }
            if !open.is_empty() {
                return Err(Error::Inaccurate { what: "a potential", wanted: job.error, reached });
            }
        }
        Ok(potentials)
    }

    /// Gb on the nodes of `parts` for each of `columns`, in the graph's order.
    fn solve_columns(
        &self,
        parts: &[SolvedPart],
        currents: &[f64],
        width: usize,
        columns: &[usize],
        job: &Job,
    ) -> Result<Vec<Vec<Estimate>>> {
        let components = self.graph.components();
        let mut found = vec![vec![Estimate::default(); self.graph.node_count()]; columns.len()];
        // L⁺ ignores a component's mean current, whereas G would send it to the ground.
        let sums: Vec<_> = columns
            .iter()
            .map(|&column| components.sums(currents.iter().skip(column).step_by(width).copied()))
            .collect();
        for (number, part) in parts.iter().enumerate().filter(|_| !columns.is_empty()) {
            // Rounding errors go with the potentials of the absolute currents, so those are solved for too.
            let mut block = Vec::with_capacity(part.nodes().len() * 2 * columns.len());
            for &node in part.nodes() {
                let component = components.of(node);
                let size = f64::from(components.sizes()[component]);
                let balanced = columns
                    .iter()
                    .zip(&sums)
                    .map(|(column, sums)| currents[node as usize * width + column] - sums[component] / size);
                block.extend(balanced.clone().chain(balanced.map(f64::abs)));
            }
            let lanes = 2 * columns.len();
            let mut solved = vec![0.0; block.len()];
            let errors = part.solver.solve(&block, &mut solved, lanes, &job_for_part(job, number))?;
            for ((&node, row), position) in
                part.nodes().iter().zip(solved.chunks_exact(lanes)).zip((0..).map(Position))
            {
                for (lane, found) in found.iter_mut().enumerate() {
                    let error =
                        part.solver.potential_error(position, row[columns.len() + lane], errors[lane]);
                    found[node as usize] = Estimate { value: row[lane], error } * part.scale;
                }
            }
        }
        Ok(found)
    }

    /// Solves one column again with each component's ground at its largest current, and returns its error.
    fn solve_near_currents(
        &self,
        currents: &[f64],
        width: usize,
        column: usize,
        estimates: &mut Vec<Estimate>,
        job: &Job,
    ) -> Result<f64> {
        let sizes = currents.iter().skip(column).step_by(width).map(|current| current.abs());
        let grounds = self
            .graph
            .components()
            .largest_by(sizes)
            .into_iter()
            .filter(|&node| currents[node as usize * width + column] != 0.0);
        let parts: Vec<SolvedPart> =
            grounds.map(|ground| self.reground_component(ground, job)).collect::<Result<_>>()?;
        *estimates = self.solve_columns(&parts, currents, width, &[column], job)?.remove(0);
        Ok(self.centre_column(estimates))
    }

    /// Subtracts each component's mean, and returns the largest error relative to the largest potential.
    fn centre_column(&self, potentials: &mut [Estimate]) -> f64 {
        let components = self.graph.components();
        let sums = components.sums(potentials.iter().map(|potential| potential.value));
        let (mut largest, mut worst) = (0.0, 0.0);
        for (potential, &component) in potentials.iter_mut().zip(components.labels()) {
            potential.value -= sums[component as usize] / f64::from(components.sizes()[component as usize]);
            largest = potential.value.abs().max(largest);
            worst = if potential.value.is_finite() { potential.error.max(worst) } else { f64::INFINITY };
        }
        Estimate { value: largest, error: 2.0 * worst }.relative_error()
    }
}
