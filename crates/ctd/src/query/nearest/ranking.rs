//! What a ranking gives back.

use crate::Node;

/// Rows of a ranking, as columns of equal length: source after source, each one's nearest first.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// The source, or user.
    pub sources: Vec<Node>,
    /// The rank, from 1.
    pub ranks: Vec<u32>,
    /// The node, or item, of that rank.
    pub targets: Vec<Node>,
    /// The measure from the source to the target.
    pub values: Vec<f64>,
}

/// One row of a [`Ranking`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// The source, or user.
    pub source: Node,
    /// The rank, from 1.
    pub rank: u32,
    /// The node, or item, of that rank.
    pub target: Node,
    /// The measure from the source to the target.
    pub value: f64,
}

impl<'a> IntoIterator for &'a Ranking {
    type Item = Ranked;
    type IntoIter = Box<dyn ExactSizeIterator<Item = Ranked> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl IntoIterator for Ranking {
    type Item = Ranked;
    type IntoIter = std::vec::IntoIter<Ranked>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.iter()).into_iter()
    }
}

impl Ranking {
    pub(super) const ROW_BYTES: u64 = (3 * size_of::<Node>() + size_of::<f64>()) as u64;

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Ranked> {
        let Self { sources, ranks, targets, values } = self;
        (0..self.len()).map(|row| Ranked {
            source: sources[row],
            rank: ranks[row],
            target: targets[row],
            value: values[row],
        })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    pub(super) fn push(&mut self, source: Node, rank: u32, target: Node, value: f64) {
        self.sources.push(source);
        self.ranks.push(rank);
        self.targets.push(target);
        self.values.push(value);
    }

    pub(super) fn extend(&mut self, more: &Self) {
        self.sources.extend(&more.sources);
        self.ranks.extend(&more.ranks);
        self.targets.extend(&more.targets);
        self.values.extend(&more.values);
    }
}
