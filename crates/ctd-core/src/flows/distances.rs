//! Resistances, times and costs between sets.
//!
//! Each is first tried on the graph's own solvers, with currents on the sets' borders in place of the short circuits.
//! What that cannot give cheaply and accurately takes a new solver: one for a resistance, or for all walks to a target.

use std::collections::BTreeMap;

use super::circuit::Circuit;
use super::potentials::{Drive, Potentials};
use super::sets::Sets;
use super::settle::{Scale, settle};
use super::shorts::{self, Border, Green};
use super::wiring::Role;
use crate::support::batch::{gather, scatter};
use crate::{Error, Estimate, Exact, Graph, Job, Mass, Measure, Node, Pair, Pseudoinverse, Result, measures};

/// A passage is a difference of potentials that may be far larger, so those are found this much more accurately.
const PASSAGE_MARGIN: f64 = 1e-5;

/// A column of values for each of `measures`, with one for each of `pairs` of sets.
///
/// A set is short-circuited for the resistance of its own pairs only. A walk to a set ends at its first member, and a
/// walk from a set starts at a member drawn by the stationary distribution.
pub fn distances(
    exact: &Exact,
    sets: &Sets,
    pairs: &[Pair],
    measures: &[Measure],
    job: &Job,
) -> Result<Vec<Vec<Estimate>>> {
    sets.check(exact.graph(), pairs.as_flattened())?;
    let (plain, others): (Vec<usize>, Vec<usize>) =
        (0..pairs.len()).partition(|&i| sets.nodes(pairs[i]).is_some());
    let of_nodes: Vec<Pair> = pairs.iter().filter_map(|&pair| sets.nodes(pair)).collect();
    let (mut columns, of_sets) =
        (vec![vec![Estimate::UNKNOWN; pairs.len()]; measures.len()], gather(pairs, &others));
    if !of_sets.is_empty() {
        let between = Between { exact, circuit: Circuit::new(exact), sets, job };
        for (column, found) in columns.iter_mut().zip(between.measures(&of_sets, measures)?) {
            scatter(column, &others, found);
        }
    }
    for (column, found) in columns.iter_mut().zip(measures::of_pairs(exact, &of_nodes, measures, job)?) {
        scatter(column, &plain, found);
    }
    Ok(columns)
}

/// The walks that a measure of sets adds up: their mass, and whether they go there and back.
fn legs(measure: Measure) -> Result<Option<(Mass, [bool; 2])>> {
    Ok(match measure {
        Measure::Resistance => None,
        Measure::Hitting => Some((Mass::Degree, [true, false])),
        Measure::HittingBack => Some((Mass::Degree, [false, true])),
        Measure::Commute | Measure::Euclidean => Some((Mass::Degree, [true, true])),
        Measure::Cost => Some((Mass::Cost, [true, false])),
        Measure::CommuteCost => Some((Mass::Cost, [true, true])),
        _ => {
            return Err(Error::Invalid(format!(
                "{measure} has no meaning for a set of several nodes; merge them into one"
            )));
        }
    })
}

struct Between<'a> {
    exact: &'a Exact,
    circuit: Circuit,
    sets: &'a Sets,
    job: &'a Job,
}

/// The mean of a walk's mass, for each pair of sets.
type Passages = BTreeMap<Pair, Estimate>;

impl Between<'_> {
    fn measures(&self, pairs: &[Pair], measures: &[Measure]) -> Result<Vec<Vec<Estimate>>> {
        let all_legs: Vec<_> = measures.iter().map(|&measure| legs(measure)).collect::<Result<_>>()?;
        let walks = |[u, v]: Pair, ways: [bool; 2]| {
            [[u, v], [v, u]].into_iter().zip(ways).filter(|walk| walk.1).map(|walk| walk.0)
        };
        let mut columns = vec![Vec::new(); measures.len()];
        for mass in [Mass::Degree, Mass::Cost] {
            let own = || {
                all_legs
                    .iter()
                    .enumerate()
                    .filter_map(|(i, legs)| Some((i, legs.filter(|legs| legs.0 == mass)?.1)))
            };
            let wanted: Vec<Pair> =
                own().flat_map(|(_, ways)| pairs.iter().flat_map(move |&pair| walks(pair, ways))).collect();
            let passages = if wanted.is_empty() { Passages::new() } else { self.passages(wanted, mass)? };
            for (i, ways) in own() {
                let value =
                    |&pair: &Pair| match walks(pair, ways).map(|walk| passages[&walk]).sum::<Estimate>() {
                        sum if measures[i] == Measure::Euclidean && sum.value.is_finite() => sum.sqrt(),
                        sum => sum,
                    };
                columns[i] = pairs.iter().map(value).collect();
            }
        }
        for (column, _) in columns.iter_mut().zip(&all_legs).filter(|(_, legs)| legs.is_none()) {
            *column = self.resistances(pairs)?;
        }
        Ok(columns)
    }

    fn resistances(&self, pairs: &[Pair]) -> Result<Vec<Estimate>> {
        let Self { ref circuit, sets, job, .. } = *self;
        let apart = |&pair: &Pair| Estimate::exact(if sets.overlap(pair) { 0.0 } else { f64::INFINITY });
        let mut values: Vec<Estimate> = pairs.iter().map(apart).collect();
        let open: Vec<usize> =
            (0..pairs.len()).filter(|&i| sets.carry_current(circuit.graph(), pairs[i])).collect();
        let pairs = gather(pairs, &open);
        let left = shorts::by_borders(circuit, sets, &pairs, job, |shorts| {
            shorts.iter().for_each(|(place, short)| values[open[*place]] = short.resistance);
            Ok(shorts
                .iter()
                .filter(|(_, short)| short.resistance.relative_error() > job.error)
                .map(|short| short.0)
                .collect())
        })?;
        shorts::each_afresh(circuit, &left, job, |place, job| {
            let wiring = shorts::joined(circuit, sets, pairs[place], job)?.wiring;
            let (part, source) =
                wiring.locate(wiring.row(sets.ends(pairs[place])[0][0])).expect("the pair carries current");
            let (solver, scale) = (wiring.parts[part].solver(), wiring.parts[part].scale());
            let found = solver.resistances(&[[source, solver.ground(source)]], job)?[0] * scale;
            values[open[place]] = crate::exact::certify("a resistance", vec![found], job)?[0];
            Ok(())
        })?;
        Ok(values)
    }

    fn passages(&self, mut walks: Vec<Pair>, mass: Mass) -> Result<Passages> {
        let Self { exact, ref circuit, sets, job } = *self;
        let (graph, weight) = (circuit.graph(), mass.of(circuit.graph())?);
        walks.sort_unstable_by_key(|&[source, target]| [target, source]);
        walks.dedup();
        let (to_nodes, to_sets): (Vec<Pair>, Vec<Pair>) =
            walks.iter().partition(|&&walk| sets.ends(walk)[1].len() == 1);

        let from_members =
            |&walk: &Pair| sets.ends(walk)[0].iter().map(move |&member| [member, sets.ends(walk)[1][0]]);
        let measure = if mass == Mass::Cost { Measure::Cost } else { Measure::Hitting };
        let pairs: Vec<Pair> = to_nodes.iter().flat_map(from_members).collect();
        let mut found = measures::of_pairs(exact, &pairs, &[measure], job)?.remove(0).into_iter();
        let mut passages = Passages::new();
        for walk in to_nodes {
            passages
                .insert(walk, mean(graph, sets.ends(walk)[0], |_| found.next().unwrap_or(Estimate::UNKNOWN)));
        }

        let targets: Vec<&[Pair]> = to_sets.chunk_by(|a, b| a[1] == b[1]).collect();
        let masses = [Drive::new(graph.nodes().map(|node| (node, weight(node))).collect())];
        let left = self.by_borders(&targets, &masses, &mass.totals(graph)?, &mut passages)?;
        shorts::each_afresh(circuit, &left, job, |place, job| {
            let (mut roles, target) = (vec![Role::Free; graph.node_count()], sets.ends(targets[place][0])[1]);
            target.iter().for_each(|&node| roles[node as usize] = Role::Held(0));
            let grounded = Circuit::with_roles(graph, &roles, &[], 1, &circuit.settings, job)?;
            let values = settle(&grounded, &masses, Scale::Own, job)?;
            let border = shorts::border(graph, target);
            for &walk in targets[place] {
                let passage = |node: Node| Estimate::rounded(values[node as usize], job.error);
                passages.insert(walk, self.arrival(walk, &border, passage));
            }
            Ok(())
        })?;
        Ok(passages)
    }

    /// Finds the passages to those `targets` that the graph's own solvers serve, and returns the places of the others.
    ///
    /// A passage is the potential above the target's, when all mass enters as current and leaves at its border.
    fn by_borders(
        &self,
        targets: &[&[Pair]],
        masses: &[Drive],
        totals: &[f64],
        passages: &mut Passages,
    ) -> Result<Vec<usize>> {
        let Self { ref circuit, sets, job, .. } = *self;
        let quiet = &job.muted();
        let (mut loaded, mut left) = (None::<Potentials<'_>>, Vec::new());
        circuit.by_blocks(targets.len(), job, |block, job| {
            let (mut open, mut drives) = (Vec::new(), Vec::new());
            for place in block {
                let border = shorts::border(circuit.graph(), sets.ends(targets[place][0])[1]);
                let Some(green) = Green::if_cheaper(circuit, &[&border], &[shorts::length(&border)], quiet)?
                else {
                    left.push(place);
                    continue;
                };
                let loaded = match &mut loaded {
                    Some(loaded) => loaded,
                    None => loaded.insert(circuit.potentials(masses, &quiet.tightened(PASSAGE_MARGIN))?),
                };
                let outflow = |(&own, nodes): (&usize, &Vec<Node>)| {
                    green.equalise(&[(nodes, totals[own])], |node| -loaded.get(node, 0))
                };
                match border.iter().map(outflow).collect::<Option<Vec<_>>>() {
                    Some(currents) => {
                        drives.push(Drive::new(currents.concat()));
                        open.push((place, border));
                    }
                    None => left.push(place),
                }
            }
            let Some(loaded) = &loaded else { return Ok(()) };
            let drained = circuit.potentials(&drives, &job.tightened(PASSAGE_MARGIN))?;
            for (column, (place, border)) in open.iter().enumerate() {
                let potential = |node: Node| loaded.estimate(node, 0) - drained.estimate(node, column);
                // By the maximum principle, what the border is off is the most that any other node is.
                let level = |nodes: &Vec<Node>| {
                    let value = potential(nodes[0]).value;
                    let off = |&node: &Node| (potential(node).value - value).abs() + potential(node).error;
                    Estimate { value, error: nodes.iter().map(off).fold(0.0, f64::max) }
                };
                let levels: BTreeMap<usize, Estimate> =
                    border.iter().map(|(&own, nodes)| (own, level(nodes))).collect();
                let passage = |node: Node| potential(node) - levels[&circuit.graph().components().of(node)];
                passages
                    .extend(targets[*place].iter().map(|&walk| (walk, self.arrival(walk, border, passage))));
                if targets[*place].iter().any(|walk| passages[walk].relative_error() > job.error) {
                    left.push(*place);
                }
            }
            Ok(())
        })?;
        Ok(left)
    }

    /// The mean passage of `walk`, given that of any node outside its target that can reach the target's `border`.
    fn arrival(&self, walk: Pair, border: &Border, passage: impl Fn(Node) -> Estimate) -> Estimate {
        let (graph, [sources, targets]) = (self.circuit.graph(), self.sets.ends(walk));
        mean(graph, sources, |node| match targets.binary_search(&node) {
            Ok(_) => Estimate::exact(0.0),
            Err(_) if border.contains_key(&graph.components().of(node)) => passage(node),
            Err(_) => Estimate::exact(f64::INFINITY),
        })
    }
}

/// The mean of `value` over `members`, by their stationary chances.
fn mean(graph: &Graph, members: &[Node], mut value: impl FnMut(Node) -> Estimate) -> Estimate {
    let (mut sum, mut total) = (Estimate::default(), 0.0);
    for &node in members {
        let chance = measures::stationary(graph, node);
        sum = sum + value(node) * chance;
        total += chance;
    }
    sum * total.recip()
}
