//! The currents of unit flows between pairs of nodes or sets.
//!
//! Flows add, so pairs of single nodes share a solve for each node. A pair with a larger set takes a solve of its own.

use super::circuit::Circuit;
use super::potentials::Drive;
use super::sets::{Sets, batches, by_component, ends_of};
use super::shorts::{self, Short};
use super::tally::{CurrentMap, Shorted, Tally};
use super::tile::{LANES, Row};
use crate::support::prices::adding;
use crate::{Exact, Job, Node, Pair, Result, share};

/// Listed pairs share solves if there are over this many to each of their ends.
const PAIRS_PER_END: f64 = 1.5;

/// Up to this many sites in a component, their pairs are no more than they are.
const FEW_SITES: usize = 3;

/// A column for each measure of `map`, over a unit flow between every two of `sets`, from the earlier to the later.
pub fn among(exact: &Exact, sets: &Sets, map: CurrentMap<'_>, job: &Job) -> Result<Vec<Vec<f64>>> {
    let circuit = &Circuit::new(exact);
    let graph = circuit.graph();
    sets.check(graph, &[])?;
    let mut tally = Tally::new(graph, map, circuit.settings.simd)?;
    let sites: Vec<Node> =
        sets.iter().filter(|members| members.len() == 1).map(|members| members[0]).collect();
    let (crowds, handfuls): (Vec<_>, Vec<_>) =
        by_component(graph, &sites).into_values().partition(|sites| sites.len() > FEW_SITES);

    let (mut of_nodes, mut of_sets) = (Vec::new(), Vec::new());
    for sites in &handfuls {
        of_nodes.extend((0..sites.len()).flat_map(|j| (0..j).map(move |i| [sites[i], sites[j]])));
    }
    of_nodes.retain(|&[u, v]| u != v);
    for large in (0..sets.len() as u32).filter(|&set| sets.members(set as usize).len() > 1) {
        let is_partner = |&other: &u32| other < large || sets.members(other as usize).len() == 1;
        let pairs =
            (0..sets.len() as u32).filter(is_partner).map(|other| [other.min(large), other.max(large)]);
        of_sets.extend(pairs.filter(|&pair| sets.carry_current(graph, pair)));
    }

    let (mut busiest, mut flows) =
        (busiest(&of_nodes).max(busiest(&of_sets)), of_nodes.len() + of_sets.len());
    for sites in &crowds {
        let others = sites.iter().filter(|&&site| site != sites[0]).count();
        busiest = busiest.max(others * (sites.len() - others));
        flows += sites.len() * (sites.len() - 1) / 2;
    }
    let allowed = tally.allowance(sets.iter(), busiest.max(1), flows, job);
    let mut flows = Flows { circuit, tally: &mut tally, allowed: allowed / 2.0, job };
    crowds.iter().try_for_each(|sites| flows.add_all_pairs(sites))?;
    flows.add_listed(&of_nodes, sets, &of_sets)?;
    tally.finish()
}

/// The same over a unit flow from the first of each of `pairs` of sets to the second.
pub fn between(
    exact: &Exact,
    sets: &Sets,
    pairs: &[Pair],
    map: CurrentMap<'_>,
    job: &Job,
) -> Result<Vec<Vec<f64>>> {
    let circuit = &Circuit::new(exact);
    let graph = circuit.graph();
    sets.check(graph, pairs.as_flattened())?;
    let mut tally = Tally::new(graph, map, circuit.settings.simd)?;
    let (mut of_nodes, mut of_sets) = (Vec::new(), Vec::new());
    for &pair in pairs.iter().filter(|&&pair| sets.carry_current(graph, pair)) {
        match sets.nodes(pair) {
            Some(nodes) => of_nodes.push(nodes),
            None => of_sets.push(pair),
        }
    }
    let busiest = busiest(&of_nodes).max(busiest(&of_sets));
    let allowed = tally.allowance(sets.iter(), busiest, of_nodes.len() + of_sets.len(), job);
    let mut flows = Flows { circuit, tally: &mut tally, allowed: allowed / 2.0, job };
    flows.add_listed(&of_nodes, sets, &of_sets)?;
    tally.finish()
}

/// The most of `pairs` that have one end in common.
fn busiest(pairs: &[Pair]) -> usize {
    let mut ends = pairs.as_flattened().to_vec();
    ends.sort_unstable();
    ends.chunk_by(|a, b| a == b).map(<[u32]>::len).max().unwrap_or(0)
}

/// Where flows are solved and added up.
struct Flows<'a, 'b> {
    circuit: &'a Circuit,
    tally: &'a mut Tally<'b>,
    /// Half of the error allowed in a flow: that of one of its two columns, or of its solve beside its short circuits.
    allowed: f64,
    job: &'a Job,
}

impl Flows<'_, '_> {
    /// Adds the flows between every two of `sites`, which lie in one component.
    ///
    /// If their columns do not fit, or several machines share them, they go in g groups. The flows within every two
    /// groups together are all flows, but those within one group come g − 1 times.
    fn add_all_pairs(&mut self, sites: &[Node]) -> Result<()> {
        let Self { circuit, allowed, job, .. } = *self;
        let add = |tally: &mut Tally<'_>, some: &[Node], times: f64, job: &Job| {
            let drives: Vec<Drive> = some.iter().map(|&site| Drive::between(site, sites[0])).collect();
            tally.add_pairwise(&circuit.flows(&drives, allowed, job)?, some, times, job)
        };
        // g groups take g times the solves, which g (g + 1) / 2 machines do in the time of 2 / g.
        let for_machines = ((8 * job.monitor.machines() + 1).isqrt() - 1) / 2;
        let mut size = sites.len().div_ceil(for_machines).max(LANES);
        if sites.len() > circuit.utmost_room() {
            size = size.min(circuit.room() / 2);
            job.monitor.note(
                "the sites' potentials do not all fit in memory, so some are solved for several times",
            )?;
        } else if sites.len() <= 2 * size {
            return share::added(("solving", sites), 0..1, self.tally, job, |tally, _| {
                add(tally, sites, 1.0, job)
            });
        }
        let groups: Vec<&[Node]> = sites.chunks(size).collect();
        let couples: Vec<[usize; 2]> = (0..groups.len()).flat_map(|j| (0..=j).map(move |i| [i, j])).collect();
        share::added(("solving", &groups), 0..couples.len(), self.tally, job, |tally, own| {
            let seconds = (2 * size * own.len()) as f64 * circuit.prices().solve;
            job.monitor.start("solving", own.len(), seconds)?;
            for &[earlier, later] in &couples[own] {
                match earlier == later {
                    true => add(tally, groups[later], 2.0 - groups.len() as f64, &job.muted())?,
                    false => add(tally, &[groups[earlier], groups[later]].concat(), 1.0, &job.muted())?,
                }
                job.monitor.advance(1)?;
            }
            Ok(())
        })
    }

    /// Adds the flows of the pairs `of_nodes`, and of those `of_sets`.
    fn add_listed(&mut self, of_nodes: &[Pair], sets: &Sets, of_sets: &[Pair]) -> Result<()> {
        let Self { circuit, allowed, job, .. } = *self;
        share::added(("solving", ("nodes", of_nodes)), 0..of_nodes.len(), self.tally, job, |tally, own| {
            Flows { circuit, tally, allowed, job }.add_nodes(&of_nodes[own])
        })?;
        share::added(("solving", ("sets", of_sets)), 0..of_sets.len(), self.tally, job, |tally, own| {
            Flows { circuit, tally, allowed, job }.add_sets(sets, &of_sets[own])
        })
    }

    /// Adds the flow of each of `pairs`, whose ends differ and lie in one component.
    fn add_nodes(&mut self, pairs: &[Pair]) -> Result<()> {
        let Self { circuit, allowed, job, .. } = *self;
        let shares_ends =
            |pairs: &[Pair]| pairs.len() as f64 > PAIRS_PER_END * ends_of(pairs.iter().copied()).len() as f64;
        let mut alone = Vec::new();
        for batch in batches(pairs, |_| 1, circuit.room()) {
            let batch: Vec<Pair> = batch.into_iter().map(|place| pairs[place]).collect();
            if !shares_ends(&batch) {
                alone.extend(batch);
                continue;
            }
            let sites = ends_of(batch.iter().copied());
            let (roots, components) = (by_component(circuit.graph(), &sites), circuit.graph().components());
            let drives: Vec<Drive> =
                sites.iter().map(|&site| Drive::between(site, roots[&components.of(site)][0])).collect();
            let column = |end: Node| sites.partition_point(|&site| site < end);
            let columns: Vec<[usize; 2]> = batch.iter().map(|pair| pair.map(column)).collect();
            let potentials = circuit.flows(&drives, allowed, job)?;
            let tiles = batch.len().div_ceil(LANES);
            job.monitor.start(
                "adding currents",
                tiles,
                adding::EDGE * (batch.len() * circuit.graph().edge_count()) as f64,
            )?;
            potentials.differences(&columns, |tile| {
                self.tally.add(&circuit.wiring, tile, Row::splat(1.0), &[]);
                job.monitor.advance(1)
            })?;
        }
        let drive = |place: usize| Drive::between(alone[place][0], alone[place][1]);
        circuit.fold(alone.len(), drive, allowed, job, |_, potentials| {
            self.tally.add_all(potentials);
            Ok(())
        })
    }

    /// Adds the flow of each of `pairs` of sets, which carry current.
    fn add_sets(&mut self, sets: &Sets, pairs: &[Pair]) -> Result<()> {
        let Self { circuit, allowed, job, .. } = *self;
        let ends = |pair: Pair, lane: usize| {
            let currents = std::array::from_fn(|own| (own == lane).then_some(1.0));
            sets.ends(pair).map(|members| Shorted { members, currents })
        };
        let add_shorts = |shorts: &[(usize, Short)]| {
            let mut failed = Vec::new();
            circuit.fold(
                shorts.len(),
                |i| shorts[i].1.drive.clone(),
                allowed,
                job,
                |block, potentials| {
                    for (tile, shorts) in shorts[block].chunks(LANES).enumerate() {
                        let (mut scales, mut shorted) = (Row::zero(), Vec::new());
                        for (lane, (place, short)) in shorts.iter().enumerate() {
                            if short.error(potentials, tile * LANES + lane) <= allowed {
                                scales.0[lane] = 1.0;
                                shorted.extend(ends(pairs[*place], lane));
                            } else {
                                failed.push(*place);
                            }
                        }
                        self.tally.add(&circuit.wiring, potentials.view(tile), scales, &shorted);
                    }
                    Ok(())
                },
            )?;
            Ok(failed)
        };
        let left = shorts::by_borders(circuit, sets, pairs, job, add_shorts)?;
        shorts::each_afresh(circuit, &left, job, |place, job| {
            let joined = shorts::joined(circuit, sets, pairs[place], job)?;
            let drive = Drive::new(vec![(sets.ends(pairs[place])[0][0], 1.0)]);
            let potentials = joined.flows(&[drive], allowed, job)?;
            self.tally.add(&joined.wiring, potentials.view(0), Row::splat(1.0), &ends(pairs[place], 0));
            Ok(())
        })
    }
}
