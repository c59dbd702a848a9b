//! From an id to its nodes, and back.

use std::ops::Range;
use std::sync::Arc;

use ctd_core::Node;
use ctd_core::graph::MAX_NODES;

use super::aliases::{Alias, Aliases, SET_PREFIX, Unmerged};
use super::names::{Names, distinct};
use super::scheme::{Scheme, Side};
use super::sets::{Membership, NodeSets};
use crate::error::{excerpt, listed, quoted};
use crate::options::setting::{SETS, SITES};
use crate::projection::Projection;
use crate::text::numbers::integer;
use crate::{Fault, Grid, Result, message};

/// The id of each node, and the node of each id. Clones share their storage.
#[derive(Clone, Debug)]
pub struct Ids {
    pub(crate) scheme: Scheme,
    pub(super) aliases: Arc<Aliases>,
    /// Whether a set of several nodes may stand where a node does.
    admits_sets: bool,
}

/// A way to write a node or a set: the node's index or, past the nodes, an alias.
pub(crate) type Code = u32;

impl Ids {
    pub(crate) fn new(scheme: Scheme) -> Self {
        Self::with_aliases(scheme, Aliases::default())
    }

    pub(super) fn with_aliases(scheme: Scheme, aliases: Aliases) -> Self {
        Self { scheme, aliases: Arc::new(aliases), admits_sets: false }
    }

    /// The ids 0, 1, … for `nodes` nodes.
    pub fn indices(nodes: usize) -> Self {
        Self::counted(0, nodes)
    }

    pub(crate) fn counted(first: i64, nodes: usize) -> Self {
        Self::new(Scheme::Plain(Names::Counted { first, count: nodes as u32 }))
    }

    /// Each node's id, in node order. A repeat is an error.
    pub fn from_integers(ids: impl IntoIterator<Item = i64>) -> Result<Self> {
        Self::plain(Names::integers(ids.into_iter().collect())?)
    }

    /// Each node's id, in node order. A repeat is an error.
    pub fn from_strings(ids: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let table = distinct(ids.into_iter().map(|id| id.as_ref().as_bytes().to_vec()))?;
        Self::plain(Names::Text { table, integers: false })
    }

    /// The same ids as text, even if they are all digits.
    pub(crate) fn into_strings(self) -> Result<Self> {
        if self.are_integers() {
            Self::from_strings((0..self.len() as Node).map(|node| self.name(node)))
        } else {
            Ok(self)
        }
    }

    fn plain(names: Names) -> Result<Self> {
        Fault::limit("nodes", names.len() as u64, MAX_NODES)?;
        Ok(Self::new(Scheme::Plain(names)))
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.scheme.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The node of an id, or of a site or a set that has only one.
    pub fn find(&self, id: &str) -> Option<Node> {
        self.node_of(self.code(id.as_bytes())?)
    }

    /// The node whose id is the integer `id`.
    pub fn find_integer(&self, id: i64) -> Option<Node> {
        self.node_of(self.integer_code(id)?)
    }

    /// As [`find`](Self::find), with an error that says how ids are written here.
    pub fn resolve(&self, id: &str) -> Result<Node> {
        self.find(id).ok_or_else(|| self.unknown(id.as_bytes()).into())
    }

    /// The id of `node`. That of a merged node is its first member's.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn name(&self, node: Node) -> String {
        assert!((node as usize) < self.len(), "node {node} is out of range");
        let mut text = Vec::new();
        self.push(node, &mut text);
        String::from_utf8_lossy(&text).into()
    }

    /// Whether every id is an integer.
    pub fn are_integers(&self) -> bool {
        self.scheme.are_integers() && !(self.admits_sets && self.aliases.sets.len() > 0)
    }

    /// The id of `node` as an integer, if there is such a node and the nodes' ids are integers.
    #[inline]
    pub fn integer(&self, node: Node) -> Option<i64> {
        self.scheme.integer(node)
    }

    /// The nodes of one side, if the graph is bipartite.
    pub fn side(&self, side: Side) -> Option<Range<Node>> {
        self.scheme.side(side)
    }

    /// The same nodes, all written without `L:` or `R:` and looked up on `side`. None unless bipartite.
    pub fn bare(&self, side: Side) -> Option<Self> {
        let mut aliases = Aliases::default();
        if let Some(Unmerged { scheme, nodes }) = &self.aliases.unmerged {
            aliases.unmerged = Some(Unmerged { scheme: scheme.bare(side)?, nodes: nodes.clone() });
        }
        Some(Self::with_aliases(self.scheme.bare(side)?, aliases))
    }

    /// The grid, if the nodes are cells of a raster or an image.
    pub fn grid(&self) -> Option<Grid> {
        if let Scheme::Cells { grid, .. } = self.scheme { Some(grid) } else { None }
    }

    /// Where `node` lies on the map, if the nodes are cells.
    pub fn cell_centre(&self, node: Node) -> Option<[f64; 2]> {
        Some(self.grid()?.centre(self.scheme.cell(node)?))
    }

    pub(crate) fn projection(&self) -> Option<&Projection> {
        if let Scheme::Cells { projection, .. } = &self.scheme { projection.as_ref() } else { None }
    }

    /// The node that a cell is, or is part of.
    pub(crate) fn node_at(&self, cell: usize) -> Option<Node> {
        match &self.aliases.unmerged {
            Some(Unmerged { scheme, nodes }) => scheme.node_at(cell).map(|member| nodes[member as usize]),
            None => self.scheme.node_at(cell),
        }
    }

    /// Each cell that is a node or part of one, and that node.
    pub(crate) fn cells(&self) -> impl Iterator<Item = (usize, Node)> {
        let unmerged = self.aliases.unmerged.as_ref();
        let scheme = unmerged.map_or(&self.scheme, |unmerged| &unmerged.scheme);
        let node = move |member: Node| unmerged.map_or(member, |unmerged| unmerged.nodes[member as usize]);
        (0..scheme.len() as Node).filter_map(move |member| Some((scheme.cell(member)?, node(member))))
    }

    /// The ids of the ascending nodes `kept`, such as `Graph::largest_component` returns. A set keeps its members among them.
    pub fn select(&self, kept: &[Node]) -> Self {
        let moved = |node| kept.binary_search(&node).ok().map(|at| at as Node);
        Self::with_aliases(self.scheme.select(kept), self.aliases.renumbered(moved))
    }

    /// The ids once each node u is `node_of[u]`, which are numbered in the order of their `firsts`.
    pub(crate) fn contracted(&self, node_of: &[Node], firsts: &[Node]) -> Self {
        let mut aliases = self.aliases.renumbered(|node| Some(node_of[node as usize]));
        (aliases.unmerged)
            .get_or_insert_with(|| Unmerged { scheme: self.scheme.clone(), nodes: node_of.to_vec().into() });
        Self::with_aliases(self.scheme.select(firsts), aliases)
    }

    /// The same ids with these sets in place of any earlier ones. Each then goes by `set:NAME`.
    ///
    /// ```
    /// let ids = ctd_io::Ids::indices(4).with_sets([("west", vec![0, 1]), ("east", vec![3])])?;
    /// assert_eq!((ids.sets().name(0), ids.sets().members(0)), ("set:west".into(), &[0, 1][..]));
    /// # Ok::<(), ctd_io::Error>(())
    /// ```
    pub fn with_sets(
        &self,
        sets: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[Node]>)>,
    ) -> Result<Self> {
        Ok(self.with_node_sets(self.node_sets(sets)?)?)
    }

    /// Checks the names and the nodes of some sets.
    pub(crate) fn node_sets(
        &self,
        sets: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[Node]>)>,
    ) -> Result<NodeSets> {
        let (mut names, mut members) = (Vec::new(), Vec::new());
        for (set, (name, nodes)) in (0..).zip(sets) {
            let (name, nodes) = (name.as_ref(), nodes.as_ref());
            if nodes.is_empty() {
                return Err(Fault::EmptySet { name: excerpt(name.as_bytes()) }.into());
            }
            if let Some(&node) = nodes.iter().find(|&&node| node as usize >= self.len()) {
                return Err(ctd_core::Error::NoSuchNode { node: node.into(), nodes: self.len() }.into());
            }
            members.extend(nodes.iter().map(|&node| Membership { set, node, line: None }));
            names.push(name.to_owned());
        }
        Ok(NodeSets::new(&Names::listed(&names, integer)?, members, None))
    }

    pub(crate) fn with_node_sets(&self, sets: NodeSets) -> Result<Self, Fault> {
        let mut aliases = Aliases { sets: NodeSets::default(), ..Aliases::clone(&self.aliases) };
        let without_sets = Self::with_aliases(self.scheme.clone(), aliases.clone());
        let mut typed = (0..sets.len() as u32).map(|set| format!("{SET_PREFIX}{}", sets.name(set)));
        if let Some(id) = typed.find(|id| without_sets.knows(id.as_bytes())) {
            return Err(Fault::unclear(
                format!("{} would name both a set and a node", quoted(&id)),
                message!("rename the set"),
            ));
        }
        aliases.sets = sets;
        Ok(Self::with_aliases(self.scheme.clone(), aliases))
    }

    pub(crate) fn with_sites(&self, sites: NodeSets) -> Self {
        Self::with_aliases(self.scheme.clone(), Aliases { sites, ..Aliases::clone(&self.aliases) })
    }

    /// The same ids, in whose lists a set of several nodes may stand. Elsewhere that is an error.
    pub fn admitting_sets(&self) -> Self {
        Self { admits_sets: true, ..self.clone() }
    }

    /// The number of sites and sets.
    pub(crate) fn set_count(&self) -> usize {
        self.aliases.sites.len() + self.aliases.sets.len()
    }

    /// Whether some id starts with `#` or `%`.
    pub(crate) fn may_look_like_comments(&self) -> bool {
        let marked = |names: &Names| match names {
            Names::Text { table, .. } => table.strings.iter().any(|id| matches!(id, [b'#' | b'%', ..])),
            _ => false,
        };
        match self.aliases.unmerged.as_ref().map_or(&self.scheme, |unmerged| &unmerged.scheme) {
            Scheme::Plain(names) => marked(names),
            Scheme::Cells { .. } => marked(&self.aliases.sites.names),
            Scheme::Sides { sides, bare } => bare.is_some_and(|side| marked(&sides[side as usize])),
        }
    }

    /// Whether `id` names anything, be it a set that is not admitted.
    pub(crate) fn knows(&self, id: &[u8]) -> bool {
        self.any_code(id).is_some()
    }

    #[inline]
    pub(crate) fn code(&self, id: &[u8]) -> Option<Code> {
        if self.aliases.len() == 0 {
            return self.scheme.find(id);
        }
        self.any_code(id).filter(|&code| self.admits_sets || self.node_of(code).is_some())
    }

    fn any_code(&self, id: &[u8]) -> Option<Code> {
        let past_nodes = |alias| self.len() as Code + alias;
        (self.aliases.find_named(id).map(past_nodes))
            .or_else(|| self.scheme.find(id))
            .or_else(|| self.aliases.find_member(id).map(past_nodes))
    }

    #[inline]
    pub(crate) fn integer_code(&self, id: i64) -> Option<Code> {
        match &self.scheme {
            Scheme::Plain(names) if self.aliases.unmerged.is_none() => names.find_integer(id),
            _ => self.code(itoa::Buffer::new().format(id).as_bytes()),
        }
    }

    #[inline]
    pub(crate) fn code_count(&self) -> usize {
        self.len() + self.aliases.len()
    }

    #[inline]
    pub(super) fn alias(&self, code: Code) -> Option<Alias<'_>> {
        self.aliases.get(code.checked_sub(self.len() as Code)?)
    }

    /// The nodes that `code` stands for.
    pub(crate) fn members_of<'a>(&'a self, code: &'a Code) -> &'a [Node] {
        if (*code as usize) < self.len() {
            return std::slice::from_ref(code);
        }
        self.alias(*code).map_or(&[], |alias| alias.nodes())
    }

    #[inline]
    pub(crate) fn node_of(&self, code: Code) -> Option<Node> {
        if let &[node] = self.members_of(&code) { Some(node) } else { None }
    }

    #[inline]
    pub(crate) fn integer_of(&self, code: Code) -> Option<i64> {
        match self.alias(code) {
            Some(Alias::Member(unmerged, member)) => unmerged.scheme.integer(member),
            _ => self.scheme.integer(code),
        }
    }

    /// Appends the text of `code`.
    #[inline]
    pub(crate) fn push(&self, code: Code, out: &mut Vec<u8>) {
        match self.alias(code) {
            Some(alias) => alias.push(out),
            None => self.scheme.push(code, out),
        }
    }

    /// Starts fetching for the [`push`](Self::push) of a node that is soon to come, and of a later one.
    #[inline]
    pub(crate) fn prefetch(&self, nodes: [Node; 2]) {
        if let Scheme::Plain(Names::Text { table, .. }) = &self.scheme {
            table.prefetch(nodes);
        }
    }

    /// Why `id` names no node.
    pub(crate) fn unknown(&self, id: &[u8]) -> Fault {
        if let Some(code) = self.any_code(id) {
            return Fault::SetForNode { id: excerpt(id), nodes: self.members_of(&code).len() };
        }
        let sets = &self.aliases.sets;
        let is_set = id.starts_with(SET_PREFIX.as_bytes());
        let hint = match self.scheme {
            _ if str::from_utf8(id).is_err() => return Fault::Encoding,
            _ if is_set && sets.len() == 0 => message!("; sets are named by {}", SETS),
            _ if is_set || sets.names.find(id).is_some() => {
                let typed = |set| quoted(&format!("{SET_PREFIX}{}", sets.name(set)));
                message!("; the sets are {}", listed((0..sets.len() as u32).map(typed)))
            }
            Scheme::Plain(_) => message!(""),
            Scheme::Sides { bare: Some(Side::Left), .. } => message!(" in its first column"),
            Scheme::Sides { bare: Some(Side::Right), .. } => message!(" in its second column"),
            Scheme::Sides { bare: None, .. } => message!("; ids in a bipartite graph start with L: or R:"),
            Scheme::Cells { .. } => {
                message!("; a node is ROW:COL of a cell that has data, or an id from {}", SITES)
            }
        };
        Fault::UnknownId { id: excerpt(id), hint }
    }
}
