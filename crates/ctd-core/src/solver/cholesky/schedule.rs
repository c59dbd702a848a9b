//! Visiting the supernodes in parallel, children before parents or the reverse.
//!
//! The tree is cut into tasks that do not depend on the thread count: runs of whole subtrees, and
//! the single supernodes above them. Each task owns its panels, and passes dense blocks to the next.

use std::ops::Range;

use rayon::prelude::*;

use super::elimination_tree::ROOT;
use super::symbolic::Supernode;
use crate::{Monitor, Result};

/// The tree is cut into about this many runs of subtrees, if each still has this many seconds of work.
const RUNS: f64 = 96.0;
const SHORTEST_RUN: f64 = 2e-4;

/// Steps of progress in a second of predicted work.
const STEPS_PER_SECOND: f64 = 1e4;

/// A dense block for each of `S` sides, on its way from one supernode to a neighbour in the tree.
pub(super) struct Parcel<const S: usize> {
    pub from: u32,
    pub to: u32,
    pub values: [Vec<f64>; S],
}

/// Takes the parcels for `supernode` off the top of `stack`.
pub(super) fn collect<const S: usize>(
    stack: &mut Vec<Parcel<S>>,
    supernode: usize,
) -> impl Iterator<Item = Parcel<S>> {
    std::iter::from_fn(move || stack.pop_if(|parcel| parcel.to as usize == supernode))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Up,
    Down,
}

struct Task<'a, const S: usize> {
    supernodes: Range<usize>,
    /// Tasks of one wave are independent.
    wave: u32,
    steps: usize,
    panels: [&'a mut [f64]; S],
}

/// Takes a supernode's number, its panels and the stack of parcels.
type Visit<'a, const S: usize> = dyn Fn(usize, [&mut [f64]; S], &mut Vec<Parcel<S>>) + Sync + 'a;

/// Calls `visit` on each supernode; a parcel pushed reaches its addressee.
pub(super) fn sweep<const S: usize>(
    supernodes: &[Supernode],
    panels: [&mut [f64]; S],
    direction: Direction,
    (task_name, seconds, monitor): (&str, f64, &Monitor),
    visit: &Visit<'_, S>,
) -> Result<()> {
    let mut tasks = cut(supernodes, panels);
    monitor.start(task_name, tasks.iter().map(|task| task.steps).sum(), seconds)?;
    let starts: Vec<usize> = tasks.iter().map(|task| task.supernodes.start).collect();
    let task_of = |supernode: usize| starts.partition_point(|&start| start <= supernode) - 1;
    let mut inboxes: Vec<Vec<Parcel<S>>> = starts.iter().map(|_| Vec::new()).collect();
    tasks.sort_by_key(|task| if direction == Direction::Up { task.wave } else { !task.wave });

    let run = |(task, mut stack): (&mut Task<'_, S>, Vec<Parcel<S>>)| {
        let offset = supernodes[task.supernodes.start].panel().start;
        let one = |number: usize| {
            let panel = supernodes[number].panel();
            let own = task.panels.each_mut().map(|side| &mut side[panel.start - offset..panel.end - offset]);
            visit(number, own, &mut stack);
        };
        match direction {
            Direction::Up => task.supernodes.clone().for_each(one),
            Direction::Down => task.supernodes.clone().rev().for_each(one),
        }
        monitor.advance(task.steps).map(|()| stack)
    };
    for wave in tasks.chunk_by_mut(|a, b| a.wave == b.wave) {
        let stacks = wave.iter().map(|task| std::mem::take(&mut inboxes[task_of(task.supernodes.start)]));
        let stacks: Vec<_> = stacks
            .map(|mut stack| {
                stack.sort_by_key(|parcel| parcel.to);
                stack
            })
            .collect();
        let sent: Vec<_> = wave.par_iter_mut().zip(stacks).with_max_len(1).map(run).collect::<Result<_>>()?;
        sent.into_iter().flatten().for_each(|parcel| inboxes[task_of(parcel.to as usize)].push(parcel));
    }
    Ok(())
}

fn cut<'a, const S: usize>(supernodes: &[Supernode], mut panels: [&'a mut [f64]; S]) -> Vec<Task<'a, S>> {
    let mut subtree: Vec<f64> = supernodes.iter().map(Supernode::factor_seconds).collect();
    let limit = (subtree.iter().sum::<f64>() / RUNS).max(SHORTEST_RUN);
    for (number, supernode) in supernodes.iter().enumerate().filter(|(_, supernode)| supernode.parent != ROOT)
    {
        subtree[supernode.parent as usize] += subtree[number];
    }
    let is_top = |number: usize| subtree.get(number).is_none_or(|&seconds| seconds > limit);

    let (mut tasks, mut waves) = (Vec::new(), vec![1; supernodes.len()]);
    let (mut start, mut seconds) = (0, 0.0);
    for (number, supernode) in supernodes.iter().enumerate() {
        seconds += supernode.factor_seconds();
        let parent = supernode.parent as usize;
        if is_top(number) || is_top(number + 1) || (is_top(parent) && seconds > limit) {
            let wave = if is_top(number) { waves[number] } else { 0 };
            if let Some(above) = waves.get_mut(parent) {
                *above = (wave + 1).max(*above);
            }
            let length = supernode.panel().end - supernodes[start].panel().start;
            let panels = panels
                .each_mut()
                .map(|side| side.split_off_mut(..length).expect("the tasks tile the panels"));
            tasks.push(Task {
                supernodes: start..number + 1,
                wave,
                steps: (seconds * STEPS_PER_SECOND) as usize,
                panels,
            });
            (start, seconds) = (number + 1, 0.0);
        }
    }
    tasks
}
