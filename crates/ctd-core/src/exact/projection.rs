//! Blocks of random potentials, from which sketches are made.

use super::Exact;
use crate::simd::Aligned;
use crate::solver::signs::{BLOCK, Draw, Draws, Signs};
use crate::{Job, Node, Result};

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

    /// A projector for the rows that are `wanted`; other rows hold anything.
    ///
    /// `job.error` bounds the relative error of its solves in the energy norm.
    pub fn projector(&self, wanted: &[bool], job: &Job) -> Result<Projector<'_>> {
        let (mut draws, mut start) = (Vec::new(), 0);
        let job = Job { error: job.error, monitor: job.monitor.muted() };
        for (number, part) in self.parts.iter().enumerate() {
            let wanted = &wanted[start..][..part.nodes().len()];
            if wanted.contains(&true) {
                draws.push((number, start, part.solver.projector(wanted, job.clone())));
            }
            start += wanted.len();
        }
        Ok(Projector { exact: self, draws, potentials: Aligned::zeroed(start)? })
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
