//! Betweenness from a sample of the sources.
//!
//! Flows add, so k solves give the currents of all pairs among k sources. Each group of sources is one unbiased
//! draw of every edge's value, and the spread between groups shows the error. Bridges are counted exactly.

use ctd_core::edges::{self, Cycles};
use ctd_core::flows::{Circuit, Drive, Per};
use ctd_core::{Estimate, Job, Node, Result, Workload, prices, share};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::spread::{Spread, root_mean_square};
use crate::{Reached, Sampled, Sampler, Size};

/// Sources in a group. With this many, all pairs of a larger sample would be little better.
const GROUP: usize = 32;

/// Fewer groups than this say too little about their own spread.
const FIRST_GROUPS: usize = 16;

/// A current may be off by this share of the error over n, since no betweenness is far under 1/n.
const CURRENT_SHARE: f64 = 0.1;

/// A component that is sampled.
struct Population {
    nodes: Vec<Node>,
    /// What its exact values take.
    work: Workload,
}

impl Sampler<'_> {
    /// The betweenness of every node or edge. Its error counts relative to the root mean square of the values.
    ///
    /// All sources are taken wherever that is quicker, even if solves may not answer.
    pub fn betweenness(&self, cycles: &Cycles, per: Per, job: &Job) -> Result<Sampled> {
        self.size.validate()?;
        let (graph, components) = (&cycles.graph, cycles.graph.components());
        let mut wanted = match self.size {
            Size::Error(_) => FIRST_GROUPS,
            Size::Columns(count) => count.div_ceil(GROUP).max(2),
        };
        let populations = self.populations(cycles, wanted);
        let is_sampled = |i: &usize| components.of(cycles.pairs[*i][0]) < populations.len();
        let (sampled, solved): (Vec<usize>, Vec<usize>) = (0..cycles.pairs.len()).partition(is_sampled);
        // An exact error is relative to the largest value, which may be √m times their root mean square.
        let solving = &self.solving(job).tightened((1.0 + graph.edge_count() as f64).sqrt().recip());
        let exactly = || edges::betweenness(self.exact, cycles, per, solving).map(Sampled::solved);
        if sampled.is_empty() {
            return exactly();
        }
        let mut on_cycles = vec![Estimate::default(); cycles.pairs.len()];
        let found = edges::exact_betweenness(self.exact, cycles, &solved, solving)?;
        solved.iter().zip(found).for_each(|(&i, value)| on_cycles[i] = value);
        let mut of_edges = edges::betweenness_from(cycles, on_cycles, Per::Edge);

        let (circuit, mut random) =
            (Circuit::new(self.exact), Xoshiro256PlusPlus::seed_from_u64(self.exact.settings().seed));
        let mut spread = Spread::new(if per == Per::Edge { graph.edge_count() } else { graph.node_count() });
        let group_seconds = self.exact.seconds(
            Workload::solves(GROUP / 2)
                + Workload::seconds((GROUP * graph.edge_count()) as f64 * prices::sorting::CURRENT / 2.0),
        );
        let error = self.size.usual_error();
        let (allowed, drawing) =
            (CURRENT_SHARE * error / populations[0].nodes.len() as f64, job.muted().with_error(error));
        loop {
            // A flow enters each component at once, and leaves at its ground, which drops out of every pair.
            let mut groups = vec![vec![Vec::new(); GROUP]; wanted - spread.draws()];
            for currents in &mut groups {
                for population in &populations {
                    let sources = population.nodes.sample(&mut random, GROUP);
                    currents
                        .iter_mut()
                        .zip(sources)
                        .for_each(|(currents, &source)| currents.push((source, 1.0)));
                }
            }
            let round = ("sampling sources", (per.word(), spread.draws()));
            share::added(round, 0..groups.len(), &mut spread, job, |spread, own| {
                job.monitor.start("sampling sources", own.len(), own.len() as f64 * group_seconds)?;
                for currents in &groups[own] {
                    let drives: Vec<Drive> = currents.iter().cloned().map(Drive::new).collect();
                    let sums = circuit.flows(&drives, allowed, &drawing)?.pair_sums(&drawing.monitor)?;
                    for edge in sampled.iter().map(|&i| cycles.places[i]) {
                        of_edges[edge] = Estimate::exact(sums[edge] / (GROUP * (GROUP - 1) / 2) as f64);
                    }
                    let of_nodes = (per == Per::Node).then(|| edges::betweenness_of_nodes(graph, &of_edges));
                    let values = of_nodes.as_ref().unwrap_or(&of_edges);
                    spread.add(1, |query| [values[query].value]);
                    job.monitor.advance(1)?;
                }
                Ok(())
            })?;
            let values: Vec<Estimate> = spread.estimates().map(Estimate::not_negative).collect();
            let noise = root_mean_square(values.iter().map(|value| value.error));
            // The values' mean square includes that of their errors.
            let signal = root_mean_square(values.iter().map(|value| value.value)).powi(2) - noise * noise;
            let reached = Reached { dim: GROUP * spread.draws(), error: noise / signal.max(0.0).sqrt() };
            if let Size::Error(_) = self.size {
                wanted = self
                    .size
                    .columns_wanted(reached.dim, reached.error, || spread.margin(|_| 1.0))
                    .div_ceil(GROUP);
            }
            if wanted <= spread.draws() {
                return Ok(Sampled { values, reached: Some(reached) });
            }
            let rival = self.exact.seconds(populations.iter().map(|population| population.work).sum());
            if rival <= (wanted - spread.draws()) as f64 * group_seconds
                || wanted * GROUP >= Size::MAX_COLUMNS
            {
                return exactly();
            }
            // The first groups foresee the need only roughly.
            wanted = wanted.min(8 * spread.draws());
        }
    }

    /// The largest components, down to the last that has more nodes than `groups` have sources.
    fn populations(&self, cycles: &Cycles, groups: usize) -> Vec<Population> {
        let (components, works) =
            (cycles.graph.components(), edges::betweenness_work(cycles, self.exact.budget().spare()));
        let members = components.members();
        let (mut rest, mut populations) = (members.as_slice(), Vec::new());
        for (&size, work) in
            components.sizes().iter().zip(works).take_while(|&(&size, _)| size as usize > groups * GROUP)
        {
            let nodes = rest.split_off(..size as usize).expect("the components tile the members").to_vec();
            populations.push(Population { nodes, work });
        }
        populations
    }
}
