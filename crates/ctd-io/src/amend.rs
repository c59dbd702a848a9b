//! What is done to a graph once it is read, be it from a saved index: edges go and come, nodes merge, and sets get names.

use ctd_core::Node;
use ctd_directed::AnyGraph;

use crate::counted;
use crate::error::{excerpt, in_file};
use crate::ids::NodeSets;
use crate::lists::{read_additions, read_removals, read_sets};
use crate::{Error, Fault, Ids, Message, Place, ReadOptions, Result, Side, message};

/// A graph after [`amend`].
#[derive(Clone, Debug)]
pub struct Amended {
    /// The graph.
    pub graph: AnyGraph,
    /// Its nodes' ids, with any sets.
    pub ids: Ids,
    /// What was done, and what the user should check.
    pub notes: Vec<Message>,
    /// Whether nodes or edges changed, so that nothing prepared for the graph before serves this one.
    pub is_another_graph: bool,
}

/// Applies the options `remove`, `add`, `merge` and `sets`, in that order. [`read_graph`](crate::read_graph) does so itself.
pub fn amend(mut graph: AnyGraph, mut ids: Ids, options: &ReadOptions) -> Result<Amended> {
    let (mut notes, had_costs) = (Vec::new(), graph.has_costs());
    if let Some(path) = &options.remove {
        graph = graph.without_edges(&read_removals(path, &graph, &ids, &mut notes)?)?;
    }
    if let Some(path) = &options.add {
        let added = read_additions(path, &graph, &ids, options, &mut notes)?;
        if added.edge_count() > 0 {
            graph = graph.with_edges(&added)?;
        }
    }
    if had_costs && !graph.has_costs() {
        notes.push(message!(
            "the edited graph has no costs; to keep them, edit the graph's own file and not an index"
        ));
    }
    if let Some(path) = &options.merge {
        let (groups, nodes) = (read_sets(path, &ids, true, options.unknown, &mut notes)?, ids.len());
        (graph, ids) = in_file(path, || contract(&graph, &ids, &groups))?;
        let members = counted(nodes - ids.len() + groups.len(), "node");
        notes.push(message!("{}: {} merged into {}", path.display().to_string(), members, groups.len()));
    }
    if let Some(path) = &options.sets {
        let sets = read_sets(path, &ids, false, options.unknown, &mut notes)?;
        ids = in_file(path, || Ok(ids.with_node_sets(sets)?))?;
    }
    let is_another_graph = options.remove.is_some() || options.add.is_some() || options.merge.is_some();
    Ok(Amended { graph, ids, notes, is_another_graph })
}

/// Makes one node of each of `groups`, which must not overlap. Any member's id then names it.
pub fn merge(graph: &AnyGraph, ids: &Ids, groups: &[impl AsRef<[Node]>]) -> Result<(AnyGraph, Ids)> {
    let named = groups.iter().enumerate().map(|(group, nodes)| (group.to_string(), nodes));
    contract(graph, ids, &ids.node_sets(named)?)
}

fn contract(graph: &AnyGraph, ids: &Ids, groups: &NodeSets) -> Result<(AnyGraph, Ids)> {
    const NO_GROUP: u32 = u32::MAX;
    let mut group_of = vec![NO_GROUP; ids.len()];
    let is_left = |node: Node| ids.side(Side::Left).is_some_and(|left| left.contains(&node));
    for member in groups.memberships() {
        let blame =
            |fault: Fault, line: Option<u64>| Err(Error { place: line.map(Place::Line), ..fault.into() });
        let earlier = std::mem::replace(&mut group_of[member.node as usize], member.set);
        if earlier != NO_GROUP {
            let [id, one, other] = [ids.name(member.node), groups.name(earlier), groups.name(member.set)]
                .map(|name| excerpt(name.as_bytes()));
            return blame(
                Fault::Overlap { id, one, other },
                member.line.max(groups.line(earlier, member.node)),
            );
        }
        if is_left(member.node) != is_left(groups.members(member.set)[0]) {
            let cause = "a group must lie on one side of a bipartite graph";
            return blame(Fault::malformed("as a list of groups", cause), member.line);
        }
    }

    // A group takes the place of its first node.
    let (mut node_of, mut firsts) = (Vec::<Node>::with_capacity(ids.len()), Vec::new());
    for (node, group) in (0..).zip(group_of) {
        let first = if group == NO_GROUP { node } else { groups.members(group)[0] };
        if first == node {
            node_of.push(firsts.len() as Node);
            firsts.push(node);
        } else {
            node_of.push(node_of[first as usize]);
        }
    }
    Ok((graph.contracted(&node_of)?, ids.contracted(&node_of, &firsts)))
}
