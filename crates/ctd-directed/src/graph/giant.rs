//! All the strong components of a graph, by way of its largest.
//!
//! A depth-first search waits for memory at every node. What leads both to and from a well-joined node is usually most
//! of the graph, and two breadth-first searches find that side by side, fetching ahead.

use ctd_core::lent::Buckets;
use ctd_core::{Node, Pair, prefetch};

use super::search::{ArcRows, Search};

/// How far down its queue a search fetches rows ahead.
const LOOKAHEAD: usize = 8;

/// The strong components, each after all that it leads to.
pub(super) fn strong_components(rows: &ArcRows, ends: &[Pair]) -> Buckets<Node> {
    let nodes = 0..(rows.starts.len() - 1) as Node;
    let tails = Buckets::of(nodes.len(), ends, |&[u, v]| [(v, u)]);
    let passages =
        |&node: &Node| rows.range(node as usize).len() as u64 * tails.range(node as usize).len() as u64;
    let Some(centre) = nodes.clone().max_by_key(passages) else {
        return Buckets { starts: vec![0], items: Vec::new() };
    };
    let (is_ahead, is_behind) =
        rayon::join(|| reach(rows, centre, |(head, _)| head), || reach(&tails, centre, |tail| tail));
    drop(tails);

    let (is_ahead, is_behind) = (|node: Node| is_ahead[node as usize], |node: Node| is_behind[node as usize]);
    let mut search = Search::new(rows);
    let mut found =
        search.components(nodes.clone().filter(|&node| is_ahead(node) && !is_behind(node)), |_| false);
    found.items.extend(nodes.clone().filter(|&node| is_ahead(node) && is_behind(node)));
    let (rest, before) =
        (search.components(nodes.filter(|&node| !is_ahead(node)), is_ahead), found.items.len() as u32);
    found.starts.extend(rest.starts.iter().map(|start| before + start));
    found.items.extend(rest.items);
    found
}

/// Which nodes the `rows` lead to from `start`.
fn reach<T: Copy>(rows: &Buckets<T>, start: Node, end: impl Fn(T) -> Node) -> Vec<bool> {
    let count = rows.starts.len() - 1;
    let (mut is_reached, mut queue) = (vec![false; count], vec![start; count + 1]);
    is_reached[start as usize] = true;
    let (mut done, mut length) = (0, 1);
    while done < length {
        if done + 2 * LOOKAHEAD < length {
            prefetch(&rows.starts, queue[done + 2 * LOOKAHEAD] as usize);
            prefetch(&rows.items, rows.starts[queue[done + LOOKAHEAD] as usize] as usize);
        }
        // Without a branch, since whether a node is new cannot be foreseen.
        for &item in rows.get(queue[done] as usize) {
            queue[length] = end(item);
            length += usize::from(!std::mem::replace(&mut is_reached[end(item) as usize], true));
        }
        done += 1;
    }
    is_reached
}
