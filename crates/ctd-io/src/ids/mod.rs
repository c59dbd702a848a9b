//! Node ids: the text that users know, and the index that the graph knows.

mod alike;
mod grid;
mod list;
mod names;
mod numbering;
mod stored;
mod table;

use std::ops::Range;

use ctd_core::graph::MAX_NODES;
use ctd_core::{Array, Node};
pub use grid::Grid;
pub(crate) use grid::Sites;
pub use list::IdList;
pub(crate) use names::{Names, distinct};
pub(crate) use numbering::{Numbering, Tokens};
pub(crate) use table::Strings;

use crate::error::excerpt;
use crate::options::setting::SITES;
use crate::{Fault, Result, message};

/// A side of a bipartite graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first column: the users.
    Left,
    /// The second column: the items.
    Right,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub(crate) fn prefix(self) -> &'static [u8] {
        [b"L:", b"R:"][self as usize]
    }
}

/// The id of each node, and the node of each id. Clones share their storage.
#[derive(Clone, Debug)]
pub struct Ids(pub(crate) Scheme);

#[derive(Clone, Debug)]
pub(crate) enum Scheme {
    Plain(Names),
    /// The left nodes come first. With `bare`, ids have no prefix and are looked up on that side.
    Sides {
        sides: [Names; 2],
        bare: Option<Side>,
    },
    /// `cells` are ascending, and count along the rows.
    Cells {
        grid: Grid,
        cells: Names,
        sites: Sites,
        /// The text of the raster's `.prj` file.
        projection: Option<Array<u8>>,
    },
}

/// A way to write a node: its index or, past the nodes, a site.
pub(crate) type Code = u32;

impl Ids {
    /// The ids 0, 1, … for `nodes` nodes.
    pub fn indices(nodes: usize) -> Self {
        Self::counted(0, nodes)
    }

    pub(crate) fn counted(first: i64, nodes: usize) -> Self {
        Self(Scheme::Plain(Names::Counted { first, count: nodes as u32 }))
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
        Ok(Self(Scheme::Plain(names)))
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        match &self.0 {
            Scheme::Plain(names) | Scheme::Cells { cells: names, .. } => names.len(),
            Scheme::Sides { sides: [left, right], .. } => left.len() + right.len(),
        }
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The node of an id or a site.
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

    /// The id of `node`.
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
        match &self.0 {
            Scheme::Plain(names) => names.are_integers(),
            Scheme::Sides { sides, bare } => bare.is_some() && sides.iter().all(Names::are_integers),
            Scheme::Cells { .. } => false,
        }
    }

    /// The id of `node` as an integer, if there is such a node and [ids are integers](Self::are_integers).
    #[inline]
    pub fn integer(&self, node: Node) -> Option<i64> {
        let (names, index) = self.locate(node);
        (self.are_integers() && (index as usize) < names.len()).then(|| names.integer(index))?
    }

    /// The nodes of one side, if the graph is bipartite.
    pub fn side(&self, side: Side) -> Option<Range<Node>> {
        let Scheme::Sides { sides: [left, _], .. } = &self.0 else { return None };
        Some(if side == Side::Left { 0..left.len() as Node } else { left.len() as Node..self.len() as Node })
    }

    /// The same nodes, all written without `L:` or `R:` and looked up on `side`. None unless bipartite.
    pub fn bare(&self, side: Side) -> Option<Self> {
        let Scheme::Sides { sides, .. } = &self.0 else { return None };
        Some(Self(Scheme::Sides { sides: sides.clone(), bare: Some(side) }))
    }

    /// The grid, if the nodes are cells of a raster or an image.
    pub fn grid(&self) -> Option<Grid> {
        if let Scheme::Cells { grid, .. } = self.0 { Some(grid) } else { None }
    }

    /// Where `node` lies on the map, if the nodes are cells.
    pub fn cell_centre(&self, node: Node) -> Option<[f64; 2]> {
        let Scheme::Cells { grid, cells, .. } = &self.0 else { return None };
        Some(grid.centre(((node as usize) < cells.len()).then(|| cells.integer(node))??))
    }

    /// The grid's projection, as the `.prj` file beside its raster gave it.
    pub fn projection(&self) -> Option<&[u8]> {
        if let Scheme::Cells { projection, .. } = &self.0 { projection.as_deref() } else { None }
    }

    /// The ids of the ascending nodes `kept`, such as `Graph::largest_component` returns.
    pub fn select(&self, kept: &[Node]) -> Self {
        Self(match &self.0 {
            Scheme::Plain(names) => Scheme::Plain(names.select(kept.iter().copied())),
            Scheme::Sides { sides: [left, right], bare } => {
                let count = left.len() as Node;
                let (lefts, rights) = kept.split_at(kept.partition_point(|&node| node < count));
                let sides = [
                    left.select(lefts.iter().copied()),
                    right.select(rights.iter().map(|node| node - count)),
                ];
                Scheme::Sides { sides, bare: *bare }
            }
            Scheme::Cells { grid, cells, sites, projection } => {
                let moved = |(node, site)| Some((site, kept.binary_search(node).ok()? as Node));
                let (staying, nodes): (Vec<u32>, Vec<Node>) =
                    sites.nodes.iter().zip(0..).filter_map(moved).unzip();
                let sites = Sites { names: sites.names.select(staying.into_iter()), nodes: nodes.into() };
                Scheme::Cells {
                    grid: *grid,
                    cells: cells.select(kept.iter().copied()),
                    sites,
                    projection: projection.clone(),
                }
            }
        })
    }

    /// Whether some id starts with `#` or `%`.
    pub(crate) fn may_look_like_comments(&self) -> bool {
        let marked = |names: &Names| match names {
            Names::Text { table, .. } => table.strings.iter().any(|id| matches!(id, [b'#' | b'%', ..])),
            _ => false,
        };
        match &self.0 {
            Scheme::Plain(names) | Scheme::Cells { sites: Sites { names, .. }, .. } => marked(names),
            Scheme::Sides { sides, bare } => bare.is_some_and(|side| marked(&sides[side as usize])),
        }
    }

    /// The set that holds `node`, and its index there.
    #[inline]
    fn locate(&self, node: Node) -> (&Names, u32) {
        match &self.0 {
            Scheme::Sides { sides: [left, right], .. } if node as usize >= left.len() => {
                (right, node - left.len() as u32)
            }
            Scheme::Plain(names)
            | Scheme::Cells { cells: names, .. }
            | Scheme::Sides { sides: [names, _], .. } => (names, node),
        }
    }

    /// The cell of `node`, counted along the rows.
    pub(crate) fn cell(&self, node: Node) -> Option<usize> {
        let Scheme::Cells { cells, .. } = &self.0 else { return None };
        cells.integer(node).map(|cell| cell as usize)
    }

    #[inline]
    pub(crate) fn code(&self, id: &[u8]) -> Option<Code> {
        match &self.0 {
            Scheme::Plain(names) => names.find(id),
            Scheme::Sides { sides, bare } => {
                let prefixed =
                    || Side::BOTH.into_iter().find_map(|side| Some((side, id.strip_prefix(side.prefix())?)));
                let (side, id) = bare.map(|side| (side, id)).or_else(prefixed)?;
                Some(self.side(side)?.start + sides[side as usize].find(id)?)
            }
            Scheme::Cells { grid, cells, sites, .. } => match sites.names.find(id) {
                Some(site) => Some(cells.len() as Code + site),
                None => cells.find_integer(grid.parse_cell(id)?),
            },
        }
    }

    #[inline]
    pub(crate) fn integer_code(&self, id: i64) -> Option<Code> {
        match &self.0 {
            Scheme::Plain(names) => names.find_integer(id),
            _ => self.code(itoa::Buffer::new().format(id).as_bytes()),
        }
    }

    pub(crate) fn code_count(&self) -> usize {
        self.len() + if let Scheme::Cells { sites, .. } = &self.0 { sites.nodes.len() } else { 0 }
    }

    #[inline]
    pub(crate) fn node_of(&self, code: Code) -> Option<Node> {
        match (&self.0, (code as usize).checked_sub(self.len())) {
            (_, None) => Some(code),
            (Scheme::Cells { sites, .. }, Some(site)) => sites.nodes.get(site).copied(),
            _ => None,
        }
    }

    /// Appends the text of `code`.
    #[inline]
    pub(crate) fn push(&self, code: Code, out: &mut Vec<u8>) {
        match &self.0 {
            Scheme::Cells { grid, cells, sites, .. } => match code.checked_sub(cells.len() as Code) {
                Some(site) => sites.names.push(site, out),
                None => grid.push_cell(cells.integer(code).unwrap_or_default(), out),
            },
            scheme => {
                if let Scheme::Sides { sides: [left, _], bare: None } = scheme {
                    out.extend_from_slice(Side::BOTH[usize::from(code as usize >= left.len())].prefix());
                }
                let (names, index) = self.locate(code);
                names.push(index, out);
            }
        }
    }

    /// Starts fetching for the [`push`](Self::push) of a node that is soon to come, and of a later one.
    #[inline]
    pub(crate) fn prefetch(&self, nodes: [Node; 2]) {
        if let Scheme::Plain(Names::Text { table, .. }) = &self.0 {
            table.prefetch(nodes);
        }
    }

    pub(crate) fn unknown(&self, id: &[u8]) -> Fault {
        let hint = match self.0 {
            _ if str::from_utf8(id).is_err() => return Fault::Encoding,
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
