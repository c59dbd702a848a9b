//! The currents from each set to all others, or from all others to it. Every set is short-circuited in every flow,
//! so one solver serves them all, at a solve for each set.

use super::circuit::{Circuit, Found};
use super::potentials::{Drive, Potentials};
use super::sets::Sets;
use super::tally::{CurrentMap, Shorted, Tally, through};
use super::tile::{LANES, Row};
use super::wiring::Role;
use crate::graph::find_root;
use crate::{Error, Graph, Job, Result, Settings, share};

/// How often a set's conductance may prove smaller than it seemed, and its flow be refined for that.
const MOST_TRIES: usize = 4;

/// A column for each measure of `map`, over a unit flow into each of `sets` with all the others at zero.
pub fn one_to_all(
    graph: &Graph,
    sets: &Sets,
    map: CurrentMap<'_>,
    settings: &Settings,
    job: &Job,
) -> Result<Found<Vec<Vec<f64>>>> {
    let roles = sets.as_terminals(graph)?;
    let mut tally = Tally::new(graph, map, settings.simd)?;
    let sources: Vec<usize> = linked(graph, sets).concat();
    let allowed = tally.allowance(sets.iter(), 1, sources.len(), job) / 2.0;
    let mut solver = None;
    share::added(("solving", "one to all"), 0..sources.len(), &mut tally, job, |tally, own| {
        let circuit = Circuit::with_roles(graph, &roles, &[], own.len(), settings, job)?;
        add_raised(tally, &circuit, sets, &sources[own], allowed, job)?;
        solver = circuit.found(()).solver;
        Ok(())
    })?;
    Ok(Found { answer: tally.finish()?, solver })
}

/// Adds a unit flow into each of the sets `sources`, on a `circuit` that holds them all.
fn add_raised(
    tally: &mut Tally<'_>,
    circuit: &Circuit,
    sets: &Sets,
    sources: &[usize],
    allowed: f64,
    job: &Job,
) -> Result<()> {
    let graph = circuit.graph();
    circuit.by_blocks(sources.len(), job, |block, job| {
        // With its set at 1, a flow carries the set's conductance instead of a unit.
        let sources = &sources[block];
        let drives: Vec<Drive> = sources.iter().map(|&set| Drive::raising(set)).collect();
        let mut potentials = circuit.rough_flows(&drives, job)?;
        for _ in 0..MOST_TRIES {
            let conductance = |(column, &set): (usize, &usize)| {
                through(
                    &circuit.wiring,
                    graph.adjacency(),
                    potentials.view(column / LANES),
                    sets.members(set),
                )
                .0[column % LANES]
            };
            let conductances: Vec<f64> = sources.iter().enumerate().map(conductance).collect();
            let is_known = |column: usize| potentials.current_error(column) <= allowed * conductances[column];
            if (0..sources.len()).all(is_known) {
                let scales: Vec<f64> = conductances.iter().map(|conductance| conductance.recip()).collect();
                add_with_sets(tally, &potentials, sets, &scales);
                return Ok(());
            }
            let aim = |column: usize| match is_known(column) {
                true => f64::INFINITY,
                false => allowed * conductances[column].max(potentials.current_error(column)) / 2.0,
            };
            let aims: Vec<f64> = (0..sources.len()).map(aim).collect();
            potentials.refine(&drives, &aims, job)?;
        }
        Err(Error::Inaccurate { what: "a current", wanted: job.error, reached: f64::INFINITY })
    })
}

/// The same over a flow for each of `sets`, in which it is at zero and a unit enters each other set that can reach it.
pub fn all_to_one(
    graph: &Graph,
    sets: &Sets,
    map: CurrentMap<'_>,
    settings: &Settings,
    job: &Job,
) -> Result<Found<Vec<Vec<f64>>>> {
    let mut roles = sets.as_terminals(graph)?;
    let mut tally = Tally::new(graph, map, settings.simd)?;
    let groups = linked(graph, sets);
    // The first set of each group is its ground. A flow takes from its target all that it puts in.
    let mut flows: Vec<(&[usize], usize)> = Vec::new();
    for group in &groups {
        for members in group[1..].iter().map(|&set| sets.members(set)) {
            members.iter().for_each(|&node| roles[node as usize] = Role::Joined(members[0]));
        }
        flows.extend(group.iter().map(|&target| (group.as_slice(), target)));
    }
    let drive = |flow: usize| {
        let (group, target) = flows[flow];
        let amount = |set: usize| if set == target { 1.0 - group.len() as f64 } else { 1.0 };
        Drive::new(group.iter().map(|&set| (sets.members(set)[0], amount(set))).collect())
    };
    let busiest = groups.iter().map(|group| group.len() - 1).max().unwrap_or(0);
    let allowed = tally.allowance(sets.iter(), busiest, flows.len(), job);
    let mut solver = None;
    share::added(("solving", "all to one"), 0..flows.len(), &mut tally, job, |tally, own| {
        let circuit = Circuit::with_roles(graph, &roles, &[], own.len(), settings, job)?;
        circuit.fold(
            own.len(),
            |flow| drive(own.start + flow),
            allowed,
            job,
            |block, potentials| {
                add_with_sets(tally, potentials, sets, &vec![1.0; block.len()]);
                Ok(())
            },
        )?;
        solver = circuit.found(()).solver;
        Ok(())
    })?;
    Ok(Found { answer: tally.finish()?, solver })
}

/// Adds each flow of `potentials` times its entry of `scales`, with every set showing its whole current.
fn add_with_sets(tally: &mut Tally<'_>, potentials: &Potentials<'_>, sets: &Sets, scales: &[f64]) {
    let wiring = potentials.wiring;
    for (tile, scales) in potentials.views().into_iter().zip(scales.chunks(LANES)) {
        let whole = |members| Shorted {
            members,
            currents: through(wiring, wiring.graph.adjacency(), tile, members).0.map(Some),
        };
        let shorted: Vec<Shorted<'_>> = sets.iter().filter(|members| members.len() > 1).map(whole).collect();
        tally.add(wiring, tile, Row::from_fn(|lane| scales.get(lane).copied().unwrap_or(0.0)), &shorted);
    }
}

/// The groups of two or more sets that can reach one another, once each is short-circuited.
fn linked(graph: &Graph, sets: &Sets) -> Vec<Vec<usize>> {
    let components = graph.components();
    let mut parents: Vec<u32> = (0..components.count() as u32).collect();
    for members in sets.iter() {
        for &node in members {
            let [a, b] = [members[0], node].map(|end| find_root(&mut parents, components.of(end) as u32));
            parents[a as usize] = b;
        }
    }
    let mut roots: Vec<(u32, usize)> = sets
        .iter()
        .map(|members| find_root(&mut parents, components.of(members[0]) as u32))
        .zip(0..)
        .collect();
    roots.sort_unstable();
    let groups = roots.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|&(_, set)| set).collect()).collect()
}
