//! Sketched curvature.
//!
//! The errors of a node's edges move together, so each column is summed over them before its spread is taken.

use ctd_core::edges::{self, Curvature, Cycles};
use ctd_core::flows::Per;
use ctd_core::{BLOCK, Estimate, Job, Result, Workload, prices};

use crate::blocks::{Blocks, Coordinates};
use crate::draws::{add_columns, lazily};
use crate::queries::{Kind, Queries, Squares};
use crate::spread::{Spread, root_mean_square};
use crate::tally::{Scale, Tally};
use crate::{Reached, Sampled, Sampler, local};

impl Sampler<'_> {
    /// The curvature of every node or edge. Its error counts relative to 1 at a node, and to 1/R on an edge.
    pub fn curvature(&self, cycles: &Cycles, per: Per, job: &Job) -> Result<Sampled> {
        self.size.validate()?;
        match self.sketched_curvature(cycles, per, job)? {
            Some(sampled) => Ok(sampled),
            None => edges::curvature(self.exact, cycles, per, &self.solving(job)).map(Sampled::solved),
        }
    }

    /// None if solves are quicker, or if rounding spoils a resistance.
    fn sketched_curvature(&self, cycles: &Cycles, per: Per, job: &Job) -> Result<Option<Sampled>> {
        let (exact, graph, pairs) = (self.exact, &cycles.graph, &cycles.pairs);
        let tallying = Workload::seconds(2.0 * prices::tallying::VALUE * pairs.len() as f64);
        let seconds = |columns| exact.seconds((Workload::projections(1) + tallying) * columns as f64);
        let is_beaten =
            |columns| self.may_solve && exact.seconds(Workload::edges(pairs.len())) <= seconds(columns);
        if pairs.is_empty() || is_beaten(self.size.usual_columns()) {
            return Ok(None);
        }
        let queries =
            Queries::new(graph, Kind::Resistances(pairs), |pairs| Ok(local::of_pairs(graph, pairs)))?;
        let mut blocks = None;
        let mut tally = Tally::new(queries, Scale { size: self.size, unit: exact.unit() });
        let (mut nodes, mut halves) =
            (Spread::new(graph.node_count()), vec![[0.0; BLOCK]; graph.node_count()]);
        let (kept, mut wanted) =
            ((48 * pairs.len() + 144 * graph.node_count()) as u64, self.size.first_columns());
        loop {
            let columns = tally.columns()..wanted;
            add_columns(
                exact,
                "curvature",
                columns,
                &mut (&mut tally, &mut nodes),
                job,
                |(tally, nodes), columns| {
                    let ends = Some(pairs.as_flattened());
                    let make = || Blocks::new(exact, ends, Coordinates::Smoothed, &[&tally.queries], job);
                    lazily(&mut blocks, make)?.make(columns, kept, |block| {
                        tally.add(block);
                        halves.fill([0.0; BLOCK]);
                        for (&[u, v], weight) in pairs.iter().zip(&cycles.weights) {
                            let (squares, half) =
                                (Squares::between(block.row(u), block.row(v)), weight * exact.unit() / 2.0);
                            for end in [u, v] {
                                halves[end as usize]
                                    .iter_mut()
                                    .zip(squares.each)
                                    .for_each(|(sum, own)| *sum += half * own);
                            }
                        }
                        nodes.add(block.width, |node| halves[node]);
                    })
                },
            )?;
            let resistances = tally.estimates();
            if resistances.contains(&Estimate::UNKNOWN) {
                return Ok(None);
            }
            let mut curvature = Curvature::new(cycles, resistances);
            for (node, own) in curvature.nodes.iter_mut().enumerate() {
                own.error = nodes.estimate(node, tally.bias()).error;
            }
            let error = root_mean_square(curvature.relative_errors(per).into_iter());
            let reached = Reached { dim: tally.columns(), error };
            wanted = self.size.columns_wanted(reached.dim, error, || nodes.margin(|_| 1.0));
            if wanted <= reached.dim {
                return Ok(Some(Sampled { values: curvature.values(per), reached: Some(reached) }));
            }
            if is_beaten(wanted - reached.dim) || wanted >= crate::Size::MAX_COLUMNS {
                return Ok(None);
            }
        }
    }
}
