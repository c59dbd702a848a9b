//! A new solver with its ground moved, for values that cancel too much around the usual one.

use std::collections::HashMap;

use super::choice::Choice;
use super::{Exact, SolvedPart};
use crate::solver::Network;
use crate::support::memory::{Budget, MORE_MEMORY};
use crate::{Job, Node, Result, Settings, SolverKind, Workload};

/// Only a factor keeps every digit, so here it is taken for this many nodes or fewer without a look
/// at its cost, and beyond that if it costs no more than this many iterative solves.
const ALWAYS_FACTOR: usize = 2000;
const WORTH_SOLVES: usize = 300;

impl SolvedPart {
    /// A solver for `network`, which is connected.
    pub(crate) fn of_network(
        network: Network,
        workload: Workload,
        settings: &Settings,
        job: &Job,
    ) -> Result<Self> {
        let choice = Choice::new(network, &[workload], settings, job)?;
        let reserved = settings.memory.reserve("the solver", choice.peak, MORE_MEMORY)?;
        Self::new(choice, reserved, settings, job)
    }

    /// A solver for a `network` on which iteration has proved too rough.
    pub(crate) fn with_every_digit(network: Network, settings: &Settings, job: &Job) -> Result<Self> {
        let settings = Settings {
            solver: (network.len() <= ALWAYS_FACTOR).then_some(SolverKind::Cholesky),
            // Several may be made at once, and none must see what the others take.
            memory: Budget::new(settings.memory.spare()),
            ..*settings
        };
        Self::of_network(network, Workload::columns(WORTH_SOLVES), &settings, &job.muted())
    }
}

impl Exact {
    /// A solver grounded at `ground`, for the nodes that can be reached from `sources` without passing it.
    pub(super) fn regrounded(&self, sources: &[Node], ground: Node, job: &Job) -> Result<SolvedPart> {
        self.enclosed(sources, ground, |node| node == ground, job)
    }

    /// The same where every node that `is_boundary` is tied to the ground.
    pub(super) fn enclosed(
        &self,
        sources: &[Node],
        ground: Node,
        is_boundary: impl Fn(Node) -> bool,
        job: &Job,
    ) -> Result<SolvedPart> {
        self.graph.verify()?;
        let adjacency = self.graph.adjacency();
        let (mut nodes, mut numbers) = (vec![ground], HashMap::from([(ground, 0)]));
        let mut number = |node: Node, nodes: &mut Vec<Node>| {
            *numbers.entry(node).or_insert_with(|| {
                nodes.push(node);
                nodes.len() as Node - 1
            })
        };
        sources.iter().for_each(|&source| _ = number(source, &mut nodes));
        let (mut ends, mut weights, mut own) = (Vec::new(), Vec::new(), 1);
        while let Some(&node) = nodes.get(own as usize) {
            // A network has one edge for a pair, so those to the boundary add up.
            let mut to_ground = 0.0;
            for (neighbour, weight) in adjacency.row(node) {
                if is_boundary(neighbour) {
                    to_ground += weight;
                    continue;
                }
                let other = number(neighbour, &mut nodes);
                if other < own {
                    ends.push([other, own]);
                    weights.push(weight);
                }
            }
            if to_ground > 0.0 {
                ends.push([0, own]);
                weights.push(to_ground);
            }
            own += 1;
        }

        let mut network = Network::around(nodes.len(), &ends, &weights, &[&[0]])?.remove(0);
        network.nodes.iter_mut().for_each(|node| *node = nodes[*node as usize]);
        SolvedPart::with_every_digit(network, &self.settings, job)
    }

    /// A solver for the whole component of `ground`, grounded there.
    pub(super) fn reground_component(&self, ground: Node, job: &Job) -> Result<SolvedPart> {
        self.regrounded(self.graph.adjacency().neighbours(ground), ground, job)
    }
}
