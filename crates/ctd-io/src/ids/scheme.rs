//! The nodes' own ids: one list, one for each side of a bipartite graph, or the cells of a grid.

use std::ops::Range;

use ctd_core::Node;

use super::names::Names;
use crate::grid::Grid;
use crate::projection::Projection;
use crate::text::numbers::{push_integer, whole};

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
        projection: Option<Projection>,
    },
}

impl Scheme {
    pub fn len(&self) -> usize {
        match self {
            Self::Plain(names) | Self::Cells { cells: names, .. } => names.len(),
            Self::Sides { sides: [left, right], .. } => left.len() + right.len(),
        }
    }

    pub fn are_integers(&self) -> bool {
        match self {
            Self::Plain(names) => names.are_integers(),
            Self::Sides { sides, bare } => bare.is_some() && sides.iter().all(Names::are_integers),
            Self::Cells { .. } => false,
        }
    }

    #[inline]
    pub fn integer(&self, node: Node) -> Option<i64> {
        let (names, index) = self.locate(node);
        (self.are_integers() && (index as usize) < names.len()).then(|| names.integer(index))?
    }

    pub fn side(&self, side: Side) -> Option<Range<Node>> {
        let Self::Sides { sides: [left, _], .. } = self else { return None };
        Some(if side == Side::Left { 0..left.len() as Node } else { left.len() as Node..self.len() as Node })
    }

    pub fn bare(&self, side: Side) -> Option<Self> {
        let Self::Sides { sides, .. } = self else { return None };
        Some(Self::Sides { sides: sides.clone(), bare: Some(side) })
    }

    /// The cell of `node`, counted along the rows.
    pub fn cell(&self, node: Node) -> Option<usize> {
        let Self::Cells { cells, .. } = self else { return None };
        ((node as usize) < cells.len()).then(|| cells.integer(node))?.map(|cell| cell as usize)
    }

    pub fn node_at(&self, cell: usize) -> Option<Node> {
        let Self::Cells { cells, .. } = self else { return None };
        cells.find_integer(cell as i64)
    }

    /// The ids of the ascending nodes `kept`.
    pub fn select(&self, kept: &[Node]) -> Self {
        match self {
            Self::Plain(names) => Self::Plain(names.select(kept.iter().copied())),
            Self::Sides { sides: [left, right], bare } => {
                let count = left.len() as Node;
                let (lefts, rights) = kept.split_at(kept.partition_point(|&node| node < count));
                let sides = [
                    left.select(lefts.iter().copied()),
                    right.select(rights.iter().map(|node| node - count)),
                ];
                Self::Sides { sides, bare: *bare }
            }
            Self::Cells { grid, cells, projection } => Self::Cells {
                grid: *grid,
                cells: cells.select(kept.iter().copied()),
                projection: projection.clone(),
            },
        }
    }

    #[inline]
    pub fn find(&self, id: &[u8]) -> Option<Node> {
        match self {
            Self::Plain(names) => names.find(id),
            Self::Sides { sides, bare } => {
                let prefixed =
                    || Side::BOTH.into_iter().find_map(|side| Some((side, id.strip_prefix(side.prefix())?)));
                let (side, id) = bare.map(|side| (side, id)).or_else(prefixed)?;
                Some(self.side(side)?.start + sides[side as usize].find(id)?)
            }
            Self::Cells { grid, .. } => {
                let (row, column) = id.split_at(memchr::memchr(b':', id)?);
                let below = |text, count| whole(text).filter(|&at| at < u64::from(count));
                let cell =
                    below(row, grid.rows)? * u64::from(grid.columns) + below(&column[1..], grid.columns)?;
                self.node_at(cell as usize)
            }
        }
    }

    /// Appends the id of `node`.
    #[inline]
    pub fn push(&self, node: Node, out: &mut Vec<u8>) {
        if let Self::Cells { grid, .. } = self {
            let [row, column] = grid.place(self.cell(node).unwrap_or_default());
            push_integer(out, row);
            out.push(b':');
            return push_integer(out, column);
        }
        if let Self::Sides { sides: [left, _], bare: None } = self {
            out.extend_from_slice(Side::BOTH[usize::from(node as usize >= left.len())].prefix());
        }
        let (names, index) = self.locate(node);
        names.push(index, out);
    }

    /// The list that holds `node`, and its index there.
    #[inline]
    fn locate(&self, node: Node) -> (&Names, u32) {
        match self {
            Self::Sides { sides: [left, right], .. } if node as usize >= left.len() => {
                (right, node - left.len() as u32)
            }
            Self::Plain(names) | Self::Cells { cells: names, .. } | Self::Sides { sides: [names, _], .. } => {
                (names, node)
            }
        }
    }
}
