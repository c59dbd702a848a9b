//! Short-circuiting sets without a new solver.
//!
//! A short circuit is the same as currents on the set's *border* that bring it to one potential. The block of G on the
//! borders gives those by a small dense solve. Where borders are too long for that, the set is joined in a new solver.

use std::collections::BTreeMap;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use rayon::prelude::*;

use super::circuit::Circuit;
use super::potentials::{Drive, Potentials};
use super::sets::{Sets, batches, by_component, ends_of};
use super::wiring::Role;
use crate::solver::{Ends, Position};
use crate::support::prices::factoring;
use crate::{Estimate, Graph, Job, Node, Pair, Result};

/// The most border nodes whose block of G is held at once, and the bytes that finding an entry takes.
const MOST_BORDER: usize = 6000;
const BYTES_PER_ENTRY: f64 = 32.0;

/// Entries of G are subtracted from one another, so they are found this much more accurately.
const ENTRY_MARGIN: f64 = 1e-5;

/// The pairs whose currents on the borders are held at once.
const SHORTS_AT_ONCE: usize = 1024;

/// A new solver and its first solve take about this many times the set-up that is predicted for it.
const NEW_SOLVER: f64 = 2.0;

/// The members of a set that have a neighbour outside it, in each component.
pub(super) type Border = BTreeMap<usize, Vec<Node>>;

pub(super) fn border(graph: &Graph, members: &[Node]) -> Border {
    let is_outside = |neighbour: &Node| members.binary_search(neighbour).is_err();
    let is_on_border =
        |&node: &Node| members.len() == 1 || graph.adjacency().neighbours(node).iter().any(is_outside);
    by_component(graph, &members.iter().copied().filter(is_on_border).collect::<Vec<_>>())
}

pub(super) fn length(border: &Border) -> usize {
    border.values().map(Vec::len).sum()
}

/// G on some nodes, between any two in one component.
pub(super) struct Green {
    /// Ascending.
    nodes: Vec<Node>,
    entries: Mat<f64>,
    /// The most that an entry of each column is off.
    errors: Vec<f64>,
}

impl Green {
    /// G on `borders`, unless `systems` dense solves on it would take longer than a new solver for each.
    pub fn if_cheaper(
        circuit: &Circuit,
        borders: &[&Border],
        systems: &[usize],
        job: &Job,
    ) -> Result<Option<Self>> {
        let mut nodes: Vec<Node> =
            borders.iter().flat_map(|border| border.values()).flatten().copied().collect();
        nodes.sort_unstable();
        nodes.dedup();
        let prices = circuit.prices();
        let is_factored = circuit.wiring.parts[0].solver().factor().is_some();
        let each_node = if is_factored { 2.0 * prices.pair } else { prices.column };
        let dense: f64 = systems.iter().map(|&side| factoring::FLOP * (side as f64).powi(3) / 3.0).sum();
        let afresh = systems.len() as f64 * NEW_SOLVER * prices.setup;
        if nodes.len() > Self::most_nodes(circuit) || nodes.len() as f64 * each_node + dense > afresh {
            return Ok(None);
        }
        Self::new(circuit, nodes, &job.tightened(ENTRY_MARGIN)).map(Some)
    }

    fn most_nodes(circuit: &Circuit) -> usize {
        MOST_BORDER.min((circuit.settings.memory.spare() as f64 / BYTES_PER_ENTRY).sqrt() as usize)
    }

    fn new(circuit: &Circuit, nodes: Vec<Node>, job: &Job) -> Result<Self> {
        let (wiring, count) = (&circuit.wiring, nodes.len());
        let mut green = Self { nodes, entries: Mat::zeros(count, count), errors: vec![0.0; count] };
        for mut own in by_component(circuit.graph(), &green.nodes).into_values() {
            own.sort_unstable_by_key(|&node| wiring.row(node));
            let located: Vec<_> = own.iter().filter_map(|&node| wiring.locate(wiring.row(node))).collect();
            let part = &wiring.parts[located[0].0];
            let positions: Vec<Position> = located.iter().map(|&(_, position)| position).collect();
            let triangle = || (0..own.len()).flat_map(|i| (i..own.len()).map(move |j| (i, j)));
            let places: Vec<usize> = own.iter().map(|&node| green.place(node)).collect();
            let mut enter = |(i, j): (usize, usize), entry: Estimate| {
                let (i, j, entry) = (places[i], places[j], entry * part.scale());
                (green.entries[(i, j)], green.entries[(j, i)]) = (entry.value, entry.value);
                green.errors[i] = green.errors[i].max(entry.error);
            };
            if let Some(factor) = part.solver().factor() {
                let (block, rounding) =
                    (factor.block(&positions, job)?, part.solver().potential_error(positions[0], 1.0, 0.0));
                triangle().for_each(|(i, j)| enter((i, j), Estimate::rounded(block[(j, i)], rounding)));
            } else {
                let pairs: Vec<Ends> = triangle().map(|(i, j)| [positions[i], positions[j]]).collect();
                triangle().zip(part.solver().entries(&pairs, job)?).for_each(|(at, entry)| enter(at, entry));
            }
        }
        Ok(green)
    }

    fn place(&self, node: Node) -> usize {
        self.nodes.partition_point(|&other| other < node)
    }

    /// Currents that sum to its total on each of `groups`, and that bring each to one potential together with the
    /// potentials `background`. `None` if rounding hides them.
    ///
    /// They are the currents of least energy. Each total enters at its group's first node, and the unknowns are what
    /// moves from there to each other one.
    pub fn equalise(
        &self,
        groups: &[(&[Node], f64)],
        background: impl Fn(Node) -> f64,
    ) -> Option<Vec<(Node, f64)>> {
        let mut currents: Vec<(Node, f64)> = groups.iter().map(|&(nodes, total)| (nodes[0], total)).collect();
        let mut moves = Vec::new();
        for (group, &(nodes, _)) in groups.iter().enumerate() {
            moves.extend(nodes[1..].iter().map(|&node| (group, [node, nodes[0]].map(|end| self.place(end)))));
        }
        let g = &self.entries;
        let energies = Mat::from_fn(moves.len(), moves.len(), |i, j| {
            let ([to, from], [other_to, other_from]) = (moves[i].1, moves[j].1);
            (g[(to, other_to)] - g[(from, other_to)]) - (g[(to, other_from)] - g[(from, other_from)])
        });
        let potential = |place: usize| {
            let own: f64 = currents.iter().map(|&(node, total)| g[(place, self.place(node))] * total).sum();
            own + background(self.nodes[place])
        };
        let gaps = Mat::from_fn(moves.len(), 1, |i, _| potential(moves[i].1[1]) - potential(moves[i].1[0]));
        let amounts = energies.llt(Side::Lower).ok()?.solve(gaps);
        for (i, &(group, [to, _])) in moves.iter().enumerate() {
            currents[group].1 -= amounts[(i, 0)];
            currents.push((self.nodes[to], amounts[(i, 0)]));
        }
        currents.iter().all(|current| current.1.is_finite()).then_some(currents)
    }

    /// qᵀGq, as an estimate of the least energy of a unit current between two sets.
    fn energy(&self, currents: &[(Node, f64)]) -> Estimate {
        let placed: Vec<(usize, f64)> =
            currents.iter().map(|&(node, amount)| (self.place(node), amount)).collect();
        let (mut value, mut size, mut worst) = (0.0, 0.0, 0f64);
        for &(j, amount) in &placed {
            value += amount * placed.iter().map(|&(i, other)| self.entries[(i, j)] * other).sum::<f64>();
            size += amount.abs();
            worst = worst.max(self.errors[j]);
        }
        // The true currents have a size of 2, and their energy may be off as well.
        Estimate { value, error: worst * (size * size + 4.0) }
    }

    /// The unit flow between two sets with these borders. The components that both touch conduct side by side.
    fn short(&self, [sources, targets]: [&Border; 2]) -> Option<Short> {
        let (mut conductance, mut currents, mut groups) = (Estimate::default(), Vec::new(), Vec::new());
        for (from, to) in sources.iter().filter_map(|(component, from)| Some((from, targets.get(component)?)))
        {
            let unit = self.equalise(&[(from, 1.0), (to, -1.0)], |_| 0.0)?;
            let own = Estimate::exact(1.0) / self.energy(&unit);
            currents.extend(unit.into_iter().map(|(node, amount)| (node, amount * own.value)));
            conductance = conductance + own;
            groups.extend([from.clone(), to.clone()]);
        }
        currents.iter_mut().for_each(|current| current.1 /= conductance.value);
        let resistance = Estimate::exact(1.0) / conductance;
        (resistance.value > 0.0).then_some(Short { resistance, drive: Drive::new(currents), groups })
    }
}

/// A unit flow between two short-circuited sets, as currents on their borders.
pub(super) struct Short {
    pub resistance: Estimate,
    pub drive: Drive,
    /// The lists of nodes that should each be at one potential.
    groups: Vec<Vec<Node>>,
}

impl Short {
    /// The most that a current is off in its `column`, for the short circuits not being perfect.
    pub fn error(&self, potentials: &Potentials<'_>, column: usize) -> f64 {
        let (wiring, mut falls) = (potentials.wiring, vec![0.0; potentials.width()]);
        // Several components share the unit by their conductances.
        let mut error = if self.groups.len() > 2 { 2.0 * self.resistance.relative_error() } else { 0.0 };
        for group in &self.groups {
            let mut offset = |&node: &Node| {
                potentials.falls([node, group[0]], &mut falls);
                falls[column]
            };
            let offsets: Vec<f64> = group.iter().map(&mut offset).collect();
            let mean = offsets.iter().sum::<f64>() / group.len() as f64;
            // Holding one node δ higher drives at most δ times its degree.
            for (&node, offset) in group.iter().zip(offsets) {
                error += 2.0 * (offset - mean).abs() * wiring.degrees[wiring.row(node)];
            }
        }
        error
    }
}

/// Has `take` use the flows of `pairs`, which must carry current, a batch at a time. It gets each one's place in
/// `pairs`, and returns the places of those that were not good enough.
///
/// Returns those, and the places of the pairs that are cheaper to have [`joined`].
pub(super) fn by_borders(
    circuit: &Circuit,
    sets: &Sets,
    pairs: &[Pair],
    job: &Job,
    mut take: impl FnMut(&[(usize, Short)]) -> Result<Vec<usize>>,
) -> Result<Vec<usize>> {
    let of_set = |set: u32| (set, border(circuit.graph(), sets.members(set as usize)));
    let borders: BTreeMap<u32, Border> = ends_of(pairs.iter().copied()).into_iter().map(of_set).collect();
    let size = |set: u32| length(&borders[&set]);
    let mut left = Vec::new();
    for batch in batches(pairs, size, Green::most_nodes(circuit)) {
        let own: Vec<&Border> =
            ends_of(batch.iter().map(|&i| pairs[i])).iter().map(|set| &borders[set]).collect();
        let systems: Vec<usize> = batch.iter().map(|&i| size(pairs[i][0]) + size(pairs[i][1])).collect();
        let Some(green) = Green::if_cheaper(circuit, &own, &systems, job)? else {
            left.extend(batch);
            continue;
        };
        for batch in batch.chunks(SHORTS_AT_ONCE) {
            let short =
                |&i: &usize| job.monitor.check().map(|()| green.short(pairs[i].map(|set| &borders[&set])));
            let mut shorts = Vec::new();
            for (&i, short) in batch.iter().zip(batch.par_iter().map(short).collect::<Result<Vec<_>>>()?) {
                match short {
                    Some(short) => shorts.push((i, short)),
                    None => left.push(i),
                }
            }
            left.extend(take(&shorts)?);
        }
    }
    Ok(left)
}

/// A new solver on which the first set of `pair` is one node, and the second is at zero.
pub(super) fn joined(circuit: &Circuit, sets: &Sets, pair: Pair, job: &Job) -> Result<Circuit> {
    let [sources, targets] = sets.ends(pair);
    let mut roles = vec![Role::Free; circuit.graph().node_count()];
    sources.iter().for_each(|&node| roles[node as usize] = Role::Joined(sources[0]));
    targets.iter().for_each(|&node| roles[node as usize] = Role::Held(0));
    Circuit::with_roles(circuit.graph(), &roles, &[], 1, &circuit.settings, job)
}

/// Runs `work` on each of `places`, which makes a new solver for it, and reports the progress.
pub(super) fn each_afresh(
    circuit: &Circuit,
    places: &[usize],
    job: &Job,
    mut work: impl FnMut(usize, &Job) -> Result<()>,
) -> Result<()> {
    if !places.is_empty() {
        let seconds = places.len() as f64 * NEW_SOLVER * circuit.prices().setup;
        job.monitor.start("short-circuiting", places.len(), seconds)?;
    }
    let quiet = job.muted();
    places.iter().try_for_each(|&place| work(place, &quiet).and_then(|()| job.monitor.advance(1)))
}
