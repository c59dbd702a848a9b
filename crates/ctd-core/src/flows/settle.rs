//! The potential of every node, each within a stated error.
//!
//! Iteration says little of nodes that barely hang on. Those are solved for again, with all the others held where they
//! are. By the maximum principle that passes the others' errors on without making them larger.

use rayon::prelude::*;

use super::circuit::Circuit;
use super::potentials::{Drive, Potentials};
use super::tile::LANES;
use super::wiring::{Role, Wiring};
use crate::{Error, Job, Node, Result, SolvedPart};

/// Columns that are settled together.
const BLOCK: usize = 32;

/// Each round may use half of the error that is left. After this many, nothing more is tried.
const MOST_ROUNDS: i32 = 4;

/// Where nothing better is known, a solve aims this much beyond the error allowed, and each later round as much again.
const MARGIN: f64 = 1e-3;

/// Nodes in one task.
const TASK: usize = 1 << 13;

/// A solve for chances aims at the sensitivity that all but one in this many nodes are within, and the rest wait for
/// the next round. The sample has about this many nodes.
const ONE_IN: usize = 500;
const SAMPLE: usize = 20_000;

/// What the error of a potential is relative to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    /// 1, where only terminals drive the flows.
    One,
    /// The largest in its column.
    Largest,
    /// Itself, where no current is negative.
    Own,
}

/// A row for each node, with its potential in each of `drives`.
pub(super) fn settle(circuit: &Circuit, drives: &[Drive], scale: Scale, job: &Job) -> Result<Vec<f64>> {
    let mut values = crate::memory::zeros(circuit.graph().node_count().saturating_mul(drives.len()))?;
    // A column of both signs takes a second one, for its rounding.
    let width = BLOCK.min(circuit.room() / 2);
    for (first, block) in (0..).step_by(width).zip(drives.chunks(width)) {
        let mut table = Table { values: &mut values, width: drives.len(), first, scale, sizes: Vec::new() };
        let aim = if scale == Scale::One { aim_for_chances(&circuit.wiring, block) } else { MARGIN };
        let mut loose = table.fill(circuit, block, None, job.error / 2.0, &job.tightened(aim))?;
        for round in 2.. {
            if loose.nodes.is_empty() {
                break;
            }
            if round > MOST_ROUNDS || !loose.may_improve {
                return Err(Error::Inaccurate {
                    what: "a potential",
                    wanted: job.error,
                    reached: loose.error,
                });
            }
            let (fringe, drives) = table.fringe(circuit, block, &loose.nodes, job)?;
            let solving = job.muted().tightened(aim * MARGIN.powi(round - 1));
            loose =
                table.fill(&fringe, &drives, Some(&loose.nodes), job.error * 0.5f64.powi(round), &solving)?;
        }
    }
    Ok(values)
}

/// The relative error in energy that leaves nearly every node within half a unit. A column's energy is at most its ties'.
fn aim_for_chances(wiring: &Wiring, drives: &[Drive]) -> f64 {
    let Some(part) = wiring.parts.first() else { return MARGIN };
    let ties = |drive: &Drive| -> f64 {
        drive.held.iter().flat_map(|held| wiring.ties.get(held.0 as usize)).map(|&(_, weight)| weight).sum()
    };
    let energy = drives.iter().map(ties).fold(0.0, f64::max) * part.scale();
    let positions = (0..part.nodes().len() as u32).step_by(1 + part.nodes().len() / SAMPLE);
    let sensitivity = |position| part.solver().potential_error(crate::solver::Position(position), 0.0, 1.0);
    let mut sample: Vec<f64> = positions.map(sensitivity).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let usual = sample[sample.len() - 1 - sample.len() / ONE_IN];
    (0.49 / (usual * energy.sqrt())).min(1.0)
}

/// The nodes whose potentials are not yet within their error.
struct Loose {
    /// Ascending.
    nodes: Vec<Node>,
    /// The worst relative error among them.
    error: f64,
    may_improve: bool,
}

/// Some columns of the answer.
struct Table<'a> {
    values: &'a mut [f64],
    width: usize,
    first: usize,
    scale: Scale,
    /// What each column's errors are relative to, unless to each value's own size.
    sizes: Vec<f64>,
}

impl Table<'_> {
    /// Solves for `drives` and writes their potentials, at all nodes or at `only` some.
    fn fill(
        &mut self,
        circuit: &Circuit,
        drives: &[Drive],
        only: Option<&[Node]>,
        allowed: f64,
        job: &Job,
    ) -> Result<Loose> {
        // Rounding errors go with the potentials of the absolute currents, so those are solved for too.
        let (mut all, mut size_columns) = (drives.to_vec(), Vec::new());
        for (column, drive) in drives.iter().enumerate() {
            let has = |sign: f64| drive.currents.iter().chain(&drive.held).any(|entry| entry.1 * sign > 0.0);
            size_columns.push(if has(1.0) && has(-1.0) { all.len() } else { column });
            if has(1.0) && has(-1.0) {
                let sizes = |list: &[(u32, f64)]| list.iter().map(|&(at, value)| (at, value.abs())).collect();
                all.push(Drive { currents: sizes(&drive.currents), held: sizes(&drive.held) });
            }
        }
        let potentials = circuit.potentials(&all, job)?;
        if self.sizes.is_empty() {
            let size = |column| {
                if self.scale == Scale::Largest {
                    largest(&potentials, column, size_columns[column])
                } else {
                    1.0
                }
            };
            self.sizes = (0..drives.len()).map(size).collect();
        }

        let (wiring, views) = (&circuit.wiring, potentials.views());
        let energy_errors: Vec<f64> =
            (0..drives.len()).map(|column| potentials.energy_error(column)).collect();
        let Self { width, first, scale, ref sizes, .. } = *self;
        let fill_rows = |(task, rows): (usize, &mut [f64])| {
            let (mut loose, mut found) = (Vec::new(), vec![0.0; views.len() * LANES]);
            let nodes = (task * TASK) as Node..(task * TASK + rows.len() / width) as Node;
            let mut fill_row = |node: Node| {
                for (view, found) in views.iter().zip(found.chunks_exact_mut(LANES)) {
                    view.fetch(wiring.row((node + 8).min(nodes.end - 1)));
                    found.copy_from_slice(&view.fall(wiring.row(node), wiring.earth()).0);
                }
                let (exposure, mut worst) = (potentials.exposure(node), 0f64);
                for (column, &size_column) in size_columns.iter().enumerate() {
                    let error = exposure.error(found[size_column], energy_errors[column]);
                    let size = if scale == Scale::Own { found[column] } else { sizes[column] };
                    worst = worst.max(crate::Estimate { value: found[column], error }.error_beside(size));
                }
                rows[(node - nodes.start) as usize * width + first..][..drives.len()]
                    .copy_from_slice(&found[..drives.len()]);
                if worst > allowed {
                    loose.push((node, worst));
                }
            };
            match only {
                None => nodes.clone().for_each(&mut fill_row),
                Some(only) => {
                    let [start, end] =
                        [nodes.start, nodes.end].map(|bound| only.partition_point(|&node| node < bound));
                    only[start..end].iter().for_each(|&node| fill_row(node));
                }
            }
            loose
        };
        let loose: Vec<(Node, f64)> =
            self.values.par_chunks_mut(TASK * width).enumerate().flat_map_iter(fill_rows).collect();
        Ok(Loose {
            error: loose.iter().fold(0.0, |worst, loose| loose.1.max(worst)),
            nodes: loose.into_iter().map(|(node, _)| node).collect(),
            may_improve: wiring.parts.iter().any(|part| part.solver().factor().is_none()),
        })
    }

    /// A circuit of the `loose` nodes, whose neighbours are its terminals, and what `drives` come to on it.
    fn fringe(
        &self,
        circuit: &Circuit,
        drives: &[Drive],
        loose: &[Node],
        job: &Job,
    ) -> Result<(Circuit, Vec<Drive>)> {
        let graph = circuit.graph();
        // Terminal 0 has all the nodes that do not matter.
        let (mut roles, mut neighbours) = (vec![Role::Held(0); graph.node_count()], Vec::new());
        loose.iter().for_each(|&node| roles[node as usize] = Role::Free);
        for &[u, v] in graph.edges() {
            for [own, other] in [[u, v], [v, u]] {
                if roles[own as usize] == Role::Free && roles[other as usize] == Role::Held(0) {
                    neighbours.push(other);
                    roles[other as usize] = Role::Held(neighbours.len() as u32);
                }
            }
        }
        let prepare = |network| SolvedPart::with_every_digit(network, &circuit.settings, job);
        let wiring = Wiring::with_roles(graph, &roles, &circuit.wiring.leaks, prepare)?;
        let on_fringe = |(drive, column): (&Drive, usize)| Drive {
            currents: drive.currents.clone(),
            held: (1..)
                .zip(neighbours.iter().map(|&node| self.values[node as usize * self.width + column]))
                .collect(),
        };
        Ok((
            Circuit { wiring, settings: circuit.settings.clone() },
            drives.iter().zip(self.first..).map(on_fringe).collect(),
        ))
    }
}

/// The least that the largest potential of a column can be.
fn largest(potentials: &Potentials<'_>, column: usize, size_column: usize) -> f64 {
    let least = |node: Node| {
        let error = potentials
            .exposure(node)
            .error(potentials.get(node, size_column), potentials.energy_error(column));
        potentials.get(node, column).abs() - error
    };
    potentials.wiring.graph.nodes().into_par_iter().with_min_len(TASK).map(least).reduce(|| 0.0, f64::max)
}
