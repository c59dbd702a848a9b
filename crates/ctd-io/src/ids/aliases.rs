//! What an id may name beside a node's own: a member of a merged node, a site or a set.

use ctd_core::{Array, Node};

use super::scheme::Scheme;
use super::sets::NodeSets;

/// What stands before the name of a set.
pub(crate) const SET_PREFIX: &str = "set:";

/// The nodes before any were merged.
#[derive(Clone, Debug)]
pub(crate) struct Unmerged {
    pub scheme: Scheme,
    /// The node that each is now.
    pub nodes: Array<Node>,
}

/// The three kinds are numbered from 0, one after another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aliases {
    pub unmerged: Option<Unmerged>,
    pub sites: NodeSets,
    pub sets: NodeSets,
}

pub(super) enum Alias<'a> {
    Member(&'a Unmerged, Node),
    Set { sets: &'a NodeSets, set: u32, prefix: &'static str },
}

impl Aliases {
    #[inline]
    pub fn len(&self) -> usize {
        self.first_set() as usize + self.sets.len()
    }

    #[inline]
    pub fn first_site(&self) -> u32 {
        self.unmerged.as_ref().map_or(0, |unmerged| unmerged.nodes.len() as u32)
    }

    #[inline]
    pub fn first_set(&self) -> u32 {
        self.first_site() + self.sites.len() as u32
    }

    pub(super) fn get(&self, index: u32) -> Option<Alias<'_>> {
        if index < self.first_site() {
            self.unmerged.as_ref().map(|unmerged| Alias::Member(unmerged, index))
        } else if index < self.first_set() {
            Some(Alias::Set { sets: &self.sites, set: index - self.first_site(), prefix: "" })
        } else {
            let set = index - self.first_set();
            ((set as usize) < self.sets.len()).then_some(Alias::Set {
                sets: &self.sets,
                set,
                prefix: SET_PREFIX,
            })
        }
    }

    /// A site or a set.
    pub fn find_named(&self, id: &[u8]) -> Option<u32> {
        let set = || Some(self.first_set() + self.sets.names.find(id.strip_prefix(SET_PREFIX.as_bytes())?)?);
        self.sites.names.find(id).map(|site| self.first_site() + site).or_else(set)
    }

    pub fn find_member(&self, id: &[u8]) -> Option<u32> {
        self.unmerged.as_ref()?.scheme.find(id)
    }

    /// The aliases once each node has `moved`, or has gone.
    pub fn renumbered(&self, moved: impl Fn(Node) -> Option<Node> + Copy) -> Self {
        let unmerged = self.unmerged.as_ref().map(|Unmerged { scheme, nodes }| {
            let staying = (0..).zip(nodes.iter()).filter_map(|(member, &node)| Some((member, moved(node)?)));
            let (members, nodes): (Vec<Node>, Vec<Node>) = staying.unzip();
            Unmerged { scheme: scheme.select(&members), nodes: nodes.into() }
        });
        Self { unmerged, sites: self.sites.renumbered(moved), sets: self.sets.renumbered(moved) }
    }
}

impl<'a> Alias<'a> {
    pub fn nodes(&self) -> &'a [Node] {
        match *self {
            Self::Member(unmerged, member) => std::slice::from_ref(&unmerged.nodes[member as usize]),
            Self::Set { sets, set, .. } => sets.members(set),
        }
    }

    /// Appends it as it is typed.
    pub fn push(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Member(unmerged, member) => unmerged.scheme.push(member, out),
            Self::Set { sets, set, prefix } => {
                out.extend_from_slice(prefix.as_bytes());
                sets.names.push(set, out);
            }
        }
    }
}
